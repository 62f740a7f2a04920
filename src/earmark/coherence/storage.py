"""A background model's file: flat arrays in the safetensors layout, read by mapping them into memory."""

import json
import mmap
from dataclasses import dataclass, fields
from hashlib import blake2b
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from earmark.core.errors import ModelError
from earmark.core.types import StrPath
from earmark.system.writing import atomic_write

FORMAT = 1
LARGE = 255
"""A pair count from here up does not fit its byte, and stands in `large_counts`."""

_KIND = "earmark background"
_LONGEST_HEADER = 2**20
_TYPES = {"U8": "<u1", "U16": "<u2", "U32": "<u4", "U64": "<u8", "I32": "<i4", "I64": "<i8"}


@dataclass(frozen=True, eq=False)
class Counts:
    """What a corpus says about words. Stems with pair counts have a row and a column of one sparse table."""

    language: str
    sources: tuple[str, ...]
    words: int
    """The size of the corpus."""
    stems: NDArray[np.uint64]
    """The `fingerprint` of each stem, ascending."""
    stem_counts: NDArray[Any]
    stem_rows: NDArray[np.int32]
    """Each stem's row, or -1 for a stop word or a rare word."""
    row_totals: NDArray[np.int64]
    """The sum of each row before pruning."""
    row_starts: NDArray[np.int64]
    columns: NDArray[Any]
    pair_counts: NDArray[np.uint8]
    large_places: NDArray[Any]
    large_counts: NDArray[Any]
    spellings: NDArray[np.uint8]
    """UTF-8 words, commonest first, with a line feed after each."""
    spelling_counts: NDArray[Any]

    def counts_at(self, places: NDArray[np.intp]) -> NDArray[np.int64]:
        """The true counts of the pairs at these places in `columns`."""
        counts = self.pair_counts[places].astype(np.int64)
        large = np.flatnonzero(counts == LARGE)
        found = np.searchsorted(self.large_places, places[large].astype(self.large_places.dtype))
        counts[large] = self.large_counts.take(found, mode="clip")
        return counts


_ARRAYS = [field.name for field in fields(Counts) if field.name not in ("language", "sources", "words")]


def fingerprint(stem: str) -> int:
    """Sorted fingerprints can be searched as they lie on disk, with no dictionary to build."""
    return int.from_bytes(blake2b(stem.encode(errors="replace"), digest_size=8).digest())


def write_counts(counts: Counts, path: StrPath) -> None:
    import safetensors.numpy

    about = {"format": FORMAT, "language": counts.language, "words": counts.words, "sources": counts.sources}
    arrays = {name: getattr(counts, name) for name in _ARRAYS}
    with atomic_write(path) as file:
        file.write(safetensors.numpy.save(arrays, {_KIND: json.dumps(about)}))


def read_counts(path: StrPath) -> Counts:
    # The safetensors library would copy every array; a lookup touches only a few rows.
    try:
        with Path(path).open("rb") as file:
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        start = 8 + min(int.from_bytes(data[:8], "little"), _LONGEST_HEADER)
        header = json.loads(data[8:start])
        about = json.loads(header["__metadata__"][_KIND])
        version = about["format"]
    except OSError as error:
        raise ModelError(f"{path}: {error.strerror}") from error
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise ModelError(f"{path}: not a background model: make one with earmark background build") from error
    if version != FORMAT:
        raise ModelError(f"{path}: has format {version}, but this Earmark reads {FORMAT}: upgrade Earmark")
    try:
        arrays = {name: _array(data, start, header[name]) for name in _ARRAYS}
        counts = Counts(about["language"], tuple(about["sources"]), about["words"], **arrays)
        _check(counts)
    except (ValueError, LookupError, TypeError) as error:
        raise ModelError(f"{path}: the background model is damaged or cut off") from error
    return counts


def _array(data: mmap.mmap, start: int, entry: dict[str, Any]) -> NDArray[Any]:
    return np.frombuffer(data, _TYPES[entry["dtype"]], entry["shape"][0], start + entry["data_offsets"][0])


def _check(counts: Counts) -> None:
    if not (
        0 < len(counts.stems) == len(counts.stem_counts) == len(counts.stem_rows)
        and counts.stem_rows.max() < len(counts.row_totals) == len(counts.row_starts) - 1
        and counts.row_starts[-1] == len(counts.columns) == len(counts.pair_counts)
        and (np.diff(counts.row_starts, prepend=0) >= 0).all()
        and len(counts.large_places) == len(counts.large_counts)
    ):
        raise ValueError("the arrays do not fit together")
