"""What about this machine's processor decides how graphs are built."""

import platform
from pathlib import Path

import numpy as np
import onnxruntime

PROBE_SIZE = 64


def instruction_sets() -> list[str]:
    """Part of the cache's key, since unlike machines may share a home folder."""
    return [platform.machine(), *np.show_config("dicts")["SIMD Extensions"].get("found", [])]


def weight_limit(probe: Path) -> int:
    """Without VNNI, x86 adds pairs of 8-bit products in 16 bits, which only 7-bit weights cannot overflow."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(probe, options, ["CPUExecutionProvider"])
    products = [session.run(None, {"x": np.full((rows, PROBE_SIZE), 255, np.uint8)})[0] for rows in (1, 16)]
    return 127 if all((product == PROBE_SIZE * 255 * 127).all() for product in products) else 63
