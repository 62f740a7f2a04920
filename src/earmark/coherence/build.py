"""Build a background model from a corpus, alone or on top of another model."""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from earmark.coherence.background import Background
from earmark.coherence.pairs import Table, count_pairs, passage_table
from earmark.coherence.shards import count_shard
from earmark.coherence.storage import LARGE, Counts
from earmark.core.errors import InputError
from earmark.system.cores import available_cores
from earmark.text import language_for
from earmark.text.languages import fold
from earmark.workers import run_tasks

SHARD_CHARACTERS = 8_000_000
# The most of each thing that a model of scale 1 holds, which makes about 24 MB.
_STEMS = 150_000
_SPELLINGS = 200_000
_ROWS = 1 << 16
_PAIRS = 2_900_000


def build_background(
    texts: Iterable[str],
    language: str,
    *,
    base: Background | None = None,
    sources: Sequence[str] = (),
    scale: float = 1.0,
    scheduler: str | None = None,
    processes: int | None = None,
    shard_characters: int = SHARD_CHARACTERS,
    progress: Callable[[float], None] = lambda _: None,
) -> Background:
    """Count the words and pairs in `texts`. Save the result with `storage.write_counts(model.stored, path)`.

    `scale` multiplies the room for rare words and pairs. That room is all for `texts`: the counts of `base`
    are added after pruning. `progress` hears the share of the pairs that are counted.
    """
    language = language_for(language).code
    if base is not None and base.language.code != language:
        raise InputError(f"a corpus in {language!r} cannot be added to a model of {base.language.code!r}")
    words = 0
    spellings: Counter[str] = Counter()
    stems, tallies = np.zeros(0, np.uint64), np.zeros((2, 0), np.int64)
    shards = _shards(texts, shard_characters)
    count = partial(count_shard, language_code=language)
    # Windows cannot delete a shard that a failure has left mapped, and that must not hide the failure.
    with tempfile.TemporaryDirectory(prefix="earmark-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        with closing(run_tasks(count, shards, scheduler=scheduler, processes=processes)) as outcomes:
            for number, (_, shard) in enumerate(outcomes):
                if isinstance(shard, Exception):
                    raise shard
                words += shard.words
                spellings.update(shard.spellings)
                both = np.stack([shard.stem_counts, np.bincount(shard.content, minlength=len(shard.stems))])
                stems, tallies = _add(stems, tallies, shard.stems, both)
                np.savez(
                    folder / f"{number}",
                    stems=shard.stems,
                    content=shard.content,
                    starts=shard.passage_starts,
                )
        if not tallies[1].any():
            raise InputError("the corpus holds no content words")
        spelt = _commonest_spellings(spellings, round(scale * _SPELLINGS))
        del spellings
        paired = _commonest(tallies[1], round(scale * _ROWS))
        size = int(paired.sum())
        rows = np.where(paired, paired.cumsum() - 1, -1).astype(np.int32)
        tables = (_passages(path, stems, rows, size) for path in sorted(folder.glob("*.npz")))
        threads = processes or available_cores()
        pairs, totals = count_pairs(tables, size, round(scale * _PAIRS), folder, threads, progress)
    kept = paired | _commonest(tallies[0], round(scale * _STEMS))
    tallies = np.stack([tallies[0], paired, np.zeros_like(paired)])[:, kept]
    tallies[2, paired[kept]] = totals
    model = Background(_packed(language, sources, words, stems[kept], tallies, pairs, spelt))
    return model if base is None else merge(base, model)


def merge(first: Background, second: Background) -> Background:
    """The sum of two models of one language. A pair that one of them has pruned counts 0 there."""
    one, other = first.stored, second.stored
    stems, tallies = _add(one.stems, _tallies(one), other.stems, _tallies(other))
    paired = stems[tallies[1] > 0]
    pairs = _pairs(one, paired) + _pairs(other, paired)
    spellings = Counter(first.spellings)
    spellings.update(second.spellings)
    spelt = _commonest_spellings(spellings, len(spellings))
    sources = (*one.sources, *other.sources)
    return Background(_packed(one.language, sources, one.words + other.words, stems, tallies, pairs, spelt))


def _shards(texts: Iterable[str], characters: int) -> Iterator[list[str]]:
    shard: list[str] = []
    size = 0
    for text in texts:
        start = 0
        while start < len(text):
            # A huge text is cut at the same places whatever the shards' size.
            limit = start + SHARD_CHARACTERS
            gap = max(text.rfind(space, start, limit) for space in " \n")
            end = gap if limit < len(text) and gap > start else limit
            shard.append(text[start:end])
            size += len(shard[-1])
            start = end
            if size >= characters:
                yield shard
                shard, size = [], 0
    if shard:
        yield shard


def _add(
    stems: NDArray[np.uint64],
    tallies: NDArray[np.int64],
    more_stems: NDArray[np.uint64],
    more: NDArray[np.int64],
) -> tuple[NDArray[np.uint64], NDArray[np.int64]]:
    """Add up two tables that have a column for each stem."""
    union, places = np.unique(np.concatenate([stems, more_stems]), return_inverse=True)
    total = np.zeros((len(tallies), len(union)), np.int64)
    total[:, places[: len(stems)]] = tallies
    total[:, places[len(stems) :]] += more
    return union, total


def _commonest(counts: NDArray[np.int64], limit: int) -> NDArray[np.bool_]:
    """Which counts are among the `limit` highest and above 0. Of equals, the earlier win."""
    chosen = np.zeros(len(counts), np.bool_)
    chosen[np.argsort(-counts, kind="stable")[: max(1, limit)]] = True
    return chosen & (counts > 0)


def _commonest_spellings(spellings: Mapping[str, int], limit: int) -> dict[str, int]:
    totals: Counter[str] = Counter()
    best: dict[str, str] = {}
    for spelling, times in spellings.items():
        folded = fold(spelling)
        totals[folded] += times
        rival = best.setdefault(folded, spelling)
        if (times, spelling) > (spellings[rival], rival):
            best[folded] = spelling
    commonest = sorted(sorted(totals), key=totals.__getitem__, reverse=True)[:limit]
    return {best[folded]: totals[folded] for folded in commonest}


def _passages(path: Path, stems: NDArray[np.uint64], rows: NDArray[np.int32], size: int) -> Table:
    with np.load(path) as shard:
        table = passage_table(
            rows[np.searchsorted(stems, shard["stems"])][shard["content"]], shard["starts"], size
        )
    path.unlink()
    return table


def _tallies(counts: Counts) -> NDArray[np.int64]:
    """For each stem: its count, whether it has a row, and the row's total."""
    paired = counts.stem_rows >= 0
    return np.stack(
        [counts.stem_counts, paired, counts.row_totals[counts.stem_rows] * paired], dtype=np.int64
    )


def _pairs(counts: Counts, paired: NDArray[np.uint64]) -> Table:
    """A model's pairs in a table with a row for each of `paired`."""
    moved = np.searchsorted(paired, counts.stems[counts.stem_rows >= 0])
    places = np.repeat(moved, np.diff(counts.row_starts)), moved[counts.columns]
    return sparse.csr_array(
        (counts.counts_at(np.arange(len(counts.columns))), places), shape=(len(paired),) * 2
    )


def _packed(
    language: str,
    sources: Sequence[str],
    words: int,
    stems: NDArray[np.uint64],
    tallies: NDArray[np.int64],
    pairs: Table,
    spellings: Mapping[str, int],
) -> Counts:
    pairs.sort_indices()
    paired = tallies[1] > 0
    large = np.flatnonzero(pairs.data >= LARGE)
    return Counts(
        language,
        tuple(sources),
        words,
        stems=stems,
        stem_counts=_narrow(tallies[0]),
        stem_rows=np.where(paired, paired.cumsum() - 1, -1).astype(np.int32),
        row_totals=tallies[2, paired],
        row_starts=pairs.indptr.astype(np.int64),
        columns=_narrow(pairs.indices),
        pair_counts=np.minimum(pairs.data, LARGE).astype(np.uint8),
        large_places=_narrow(large),
        large_counts=_narrow(pairs.data[large]),
        spellings=np.frombuffer(
            "".join(f"{word}\n" for word in spellings).encode(errors="replace"), np.uint8
        ),
        spelling_counts=_narrow(np.fromiter(spellings.values(), np.int64)),
    )


def _narrow(values: NDArray[Any]) -> NDArray[Any]:
    return values.astype(np.min_scalar_type(values.max(initial=0)))
