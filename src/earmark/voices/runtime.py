"""Running the two networks on ONNX Runtime."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import onnxruntime

from earmark.core.errors import ModelError


def open_network(model: Path) -> onnxruntime.InferenceSession:
    """On one thread: it runs beside the recogniser, which takes the others."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


@contextmanager
def usable(file: Path, kind: str) -> Iterator[None]:
    """Around the loading and first run of a user's model."""
    try:
        yield
    except Exception as error:  # Those of ONNX Runtime and protobuf have no closer base.
        cause = " ".join(str(error).split())[:200]
        raise ModelError(f"model {file} is damaged, or is not {kind}: {cause}") from error
