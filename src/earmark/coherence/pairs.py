"""Count the passages that each pair of words shares, in memory that does not grow with the corpus.

The passages wait on disk. Rows of the table are counted a block at a time over all of them, so every count
is exact before any is pruned.
"""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Table: TypeAlias = Any
"""A SciPy sparse array."""

_VOLUME = 1 << 24
"""Words in one file of passages."""
_BLOCK = 1 << 24
"""The most pairs being counted at once, over all threads."""


def passage_table(rows: NDArray[np.int32], starts: NDArray[np.int64], size: int) -> Table:
    """Which words each passage holds, given the rows of a run of words; -1 leaves a word out."""
    kept = rows >= 0
    starts = np.append(0, kept.cumsum())[starts].astype(np.int32)
    table = sparse.csr_array(
        (np.ones(kept.sum(), np.int32), rows[kept], starts), shape=(len(starts) - 1, size)
    )
    table.sum_duplicates()
    table.data[:] = 1
    return table


def count_pairs(
    tables: Iterable[Table],
    size: int,
    limit: int,
    folder: Path,
    threads: int,
    progress: Callable[[float], None],
) -> tuple[Table, NDArray[np.int64]]:
    """The symmetric table of the `limit` best-attested pairs at most, and each row's total before pruning."""
    totals = np.zeros(size, np.int64)
    volumes = []
    for number, volume in enumerate(_volumes(tables)):
        totals += volume.T @ (np.diff(volume.indptr).astype(np.int64) - 1)
        volumes.append((folder / f"passages-{number}", folder / f"words-{number}", volume.shape[0]))
        _save(volume, volumes[-1][0])
        _save(volume.T.tocsr(), volumes[-1][1])
    ones = np.ones(2 * _VOLUME, np.int32)
    # A common word meets many others by chance, so its pairs need more sightings to earn their room.
    weights = (np.maximum(totals, 1) ** -0.25).astype(np.float32)
    floor = 0.0

    def count_block(span: tuple[int, int]) -> NDArray[np.int32]:
        block = sparse.csr_array((span[1] - span[0], size), dtype=np.int32)
        for by_passage, by_word, passages in volumes:
            block += _load(by_word, passages, ones, span) @ _load(by_passage, size, ones)
        rows = np.repeat(np.arange(*span, dtype=np.int32), np.diff(block.indptr))
        upper = block.indices > rows
        return above_floor(np.stack([rows[upper], block.indices[upper], block.data[upper]], dtype=np.int32))

    def strengths(pairs: NDArray[np.int32]) -> NDArray[np.float32]:
        strength: NDArray[np.float32] = np.maximum(weights[pairs[0]], weights[pairs[1]])
        strength *= pairs[2]
        return strength

    def above_floor(pairs: NDArray[np.int32]) -> NDArray[np.int32]:
        return pairs[:, strengths(pairs) > floor]

    work = np.minimum(totals + 1, size).cumsum() // (_BLOCK // threads)
    spans = list(pairwise([0, *(np.flatnonzero(np.diff(work)) + 1).tolist(), size]))
    kept = np.zeros((3, 0), np.int32)
    with ThreadPoolExecutor(threads) as pool:
        for done in range(0, len(spans), threads):
            kept = np.hstack([kept, *pool.map(count_block, spans[done : done + threads])])
            if kept.shape[1] > limit:
                floor = np.partition(strengths(kept), -limit - 1)[-limit - 1]
                kept = above_floor(kept)
            progress(min(1.0, (done + threads) / len(spans)))
    upper_half = sparse.csr_array((kept[2].astype(np.int64), (kept[0], kept[1])), shape=(size, size))
    return upper_half + upper_half.T, totals


def _volumes(tables: Iterable[Table]) -> Iterator[Table]:
    waiting: list[Table] = []
    for table in tables:
        waiting.append(table)
        if sum(part.nnz for part in waiting) >= _VOLUME:
            yield sparse.vstack(waiting, format="csr")
            waiting = []
    if waiting:
        yield sparse.vstack(waiting, format="csr")


def _save(table: Table, path: Path) -> None:
    np.save(path.with_suffix(".starts.npy"), table.indptr.astype(np.int32))
    np.save(path.with_suffix(".columns.npy"), table.indices.astype(np.int32))


def _load(path: Path, width: int, ones: NDArray[np.int32], span: tuple[int, int] | None = None) -> Table:
    starts = np.load(path.with_suffix(".starts.npy"), mmap_mode="r")
    if span:
        starts = starts[span[0] : span[1] + 1]
    columns = np.load(path.with_suffix(".columns.npy"), mmap_mode="r")[starts[0] : starts[-1]]
    values = ones[: len(columns)] if len(columns) <= len(ones) else np.ones(len(columns), np.int32)
    table = sparse.csr_array((len(starts) - 1, width), dtype=np.int32)
    # The constructor would copy these, to free the larger arrays that they are views of.
    table.data, table.indices, table.indptr = values, columns, starts - starts[0]
    return table
