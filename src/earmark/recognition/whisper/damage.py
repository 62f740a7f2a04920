"""Notice damaged weights, which would otherwise load well and hear nothing."""

import re
from hashlib import file_digest
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

_SHA256 = re.compile(r"[0-9a-f]{64}")
_TORN_VALUES = 16
_DENSE = 0.99
_SPARE_TOKENS = 0.02
"""The share of a vocabulary that may be padding, with no embedding."""


def check_download(path: Path) -> None:
    """The hub's cache links each file of weights to a blob that is named by its SHA-256."""
    blob = path.readlink() if path.is_symlink() else path
    if blob.parent.name == "blobs" and _SHA256.fullmatch(blob.name):
        with path.open("rb") as file:
            if file_digest(file, "sha256").hexdigest() != blob.name:
                raise ValueError(
                    f"its {path.name} is damaged, for the checksum is wrong: "
                    f"delete {path.resolve()} and run again with a network"
                )


def check_tensor(path: Path, name: str, tensor: NDArray[np.float32]) -> None:
    """A plain folder has no checksums, so look for what neither training nor pruning leaves."""
    if not np.isfinite(tensor).all():
        fault = "holds values that are not numbers"
    elif _has_hole(name, tensor):
        fault = "has been overwritten with zeros"
    else:
        return
    raise ValueError(f"{path} is damaged, for {name} {fault}: copy or download it again")


def _has_hole(name: str, tensor: NDArray[np.float32]) -> bool:
    if tensor.ndim < 2:
        return name.endswith("norm.weight") and not tensor.any()
    rows = tensor.reshape(len(tensor), -1)
    is_live = rows.any(axis=1)
    if is_live.all():
        return False
    if "embed_tokens" in name and 1 - is_live.mean() > _SPARE_TOKENS:
        return True
    # Pruning clears whole rows, whole columns or scattered values. A hole begins or ends in mid-row.
    is_torn = is_live & ~(rows[:, :_TORN_VALUES].any(axis=1) & rows[:, -_TORN_VALUES:].any(axis=1))
    return bool(is_torn.any() and np.count_nonzero(rows) > _DENSE * is_live.sum() * rows.shape[1])
