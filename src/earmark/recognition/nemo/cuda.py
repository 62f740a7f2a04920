"""Making sure of the GPU. Left alone, ONNX Runtime runs on the CPU whenever CUDA fails to load."""

import io
import re
from collections.abc import Iterable
from contextlib import redirect_stdout
from functools import cache

import numpy as np
import onnxruntime

from earmark.core.errors import OptionError

_PROVIDER = "CUDAExecutionProvider"
# Each window has a length of its own, for which cuDNN would by default time every algorithm anew.
SESSION = {
    "providers": [(_PROVIDER, {"cudnn_conv_algo_search": "HEURISTIC"}), "CPUExecutionProvider"],
    "enable_fallback": 0,
}
"""The keywords of a session on the GPU. The CPU keeps the arithmetic on shapes."""


@cache
def require_cuda() -> None:
    """Run a convolution on the GPU, which takes the driver, CUDA and cuDNN."""
    if _PROVIDER not in onnxruntime.get_available_providers():
        # The two packages share one folder, so the one installed last spoils the other.
        raise OptionError(
            "device cuda needs ONNX Runtime's GPU build, and no other beside it: run "
            'pip uninstall onnxruntime onnxruntime-gpu, then pip install "onnxruntime-gpu[cuda,cudnn]"'
        )
    with redirect_stdout(io.StringIO()):  # It prints advice where the results go.
        onnxruntime.preload_dlls()
    ones = np.ones((1, 1, 1, 1), np.float32)
    try:
        session = onnxruntime.InferenceSession(_convolution(), **SESSION)
        session.run(None, {"signal": ones, "kernel": ones})
    except Exception as error:  # ONNX Runtime's errors share no narrower base.
        raise _unusable(_cause(error)) from error
    check_on_gpu([session])


def check_on_gpu(sessions: Iterable[onnxruntime.InferenceSession]) -> None:
    if {session.get_providers()[0] for session in sessions} != {_PROVIDER}:
        raise _unusable("ONNX Runtime could not load NVIDIA's driver, CUDA or cuDNN")


def _unusable(cause: str) -> OptionError:
    return OptionError(
        f"device cuda cannot be used: {cause}: check that nvidia-smi shows a GPU, that CUDA_VISIBLE_DEVICES "
        'does not hide it, and run pip install "onnxruntime-gpu[cuda,cudnn]"'
    )


def _cause(error: Exception) -> str:
    """What NVIDIA's library said, without the C++ signatures around it."""
    message = " ".join(str(error).split())
    said = re.search(r"\w+ failure \d+: [^;]+", message)
    return said[0].strip() if said else message


def _convolution() -> bytes:
    from onnx.parser import parse_model

    text = """<ir_version: 8, opset_import: ["" : 17]>
        probe (float[1,1,1,1] signal, float[1,1,1,1] kernel) => (float[1,1,1,1] out) {
            out = Conv(signal, kernel)
        }"""
    return bytes(parse_model(text).SerializeToString())
