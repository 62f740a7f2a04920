"""The background model: how often words occur in a large corpus, alone and near each other."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from earmark.coherence.storage import Counts, fingerprint, read_counts
from earmark.core.errors import ModelError
from earmark.core.types import StrPath
from earmark.text import Language, language_for

SHIPPED = Path(__file__).parent.parent / "data" / "english.background"
ENOUGH_EVIDENCE = 10
"""A word seen less often than this has had no fair chance to meet its neighbours."""


class Background:
    """Looks words up as they are written; case and inflection are ignored. Safe to share between threads."""

    def __init__(self, counts: Counts) -> None:
        self.stored = counts
        self.language = language_for(counts.language)
        self._pair_total = max(1, int(counts.row_totals.sum()))

    def count(self, word: str) -> int:
        """How often the word occurs in any form; 0 if the model lacks it."""
        return int(self.counts([word])[0])

    def counts(self, words: Iterable[str]) -> NDArray[np.int64]:
        places, found = self._find(words)
        return np.where(found, self.stored.stem_counts[places].astype(np.int64), 0)

    def knows(self, words: Iterable[str]) -> NDArray[np.bool_]:
        """For each word, whether it is a content word seen often enough for a low PMI to mean something."""
        places, found = self._find(words)
        evident = self.stored.stem_counts[places] >= ENOUGH_EVIDENCE
        known: NDArray[np.bool_] = found & evident & (self.stored.stem_rows[places] >= 0)
        return known

    def pmi(self, words: Sequence[str], others: Sequence[str]) -> NDArray[np.float32]:
        """Smoothed PMI, log(1 + seen / (expected + 1)), with a row for each of `words`.

        It nears plain PMI for strong pairs, is about 0.7 for common words that meet by chance, and is 0 for
        words never seen together, unknown words and two forms of one word. Give the shorter list first.
        """
        seen, expected = self.pair_counts(words, others)
        smoothed: NDArray[np.float32] = np.log1p(seen / (expected + 1))
        return smoothed

    def pair_counts(
        self, words: Sequence[str], others: Sequence[str]
    ) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """The passages that each pair shares, and the number that chance would give."""
        stored = self.stored
        rows, columns = self._rows(words), self._rows(others)
        wanted, repeats = np.unique(columns, return_inverse=True)
        # The last slot stays -1, for what is out of range in a damaged file.
        slots = np.full(len(stored.row_totals) + 1, -1, np.int32)
        slots[wanted[wanted >= 0]] = np.flatnonzero(wanted >= 0)
        seen = np.zeros((len(rows), len(wanted)), np.float32)
        for line, row in zip(seen, rows.tolist(), strict=True):
            if row >= 0:
                start, end = stored.row_starts[row : row + 2]
                slot = slots.take(stored.columns[start:end], mode="clip")
                hits = np.flatnonzero(slot >= 0)
                line[slot[hits]] = stored.counts_at(hits + start)
        expected = np.outer(self._totals(rows) / self._pair_total, self._totals(columns))
        return seen[:, repeats], expected.astype(np.float32, copy=False)

    @cached_property
    def spellings(self) -> Mapping[str, int]:
        """Every known word, inflections apart, in its commonest capitals, with its count. Commonest first."""
        words = self.stored.spellings.tobytes().decode(errors="replace").split("\n")
        return dict(zip(words, self.stored.spelling_counts.tolist(), strict=False))

    def _find(self, words: Iterable[str]) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
        stems = self.stored.stems
        sought = np.fromiter((_word_fingerprint(word, self.language) for word in words), np.uint64)
        places = np.minimum(np.searchsorted(stems, sought), len(stems) - 1)
        return places, stems[places] == sought

    def _rows(self, words: Iterable[str]) -> NDArray[np.int32]:
        places, found = self._find(words)
        return np.where(found, self.stored.stem_rows[places], -1)

    def _totals(self, rows: NDArray[np.int32]) -> NDArray[np.float32]:
        totals = np.zeros(len(rows), np.float32)
        totals[rows >= 0] = self.stored.row_totals[rows[rows >= 0]]
        return totals


def load_background(path: StrPath | None = None, language: str = "en") -> Background | None:
    """The model at `path`, or the shipped one. None if it is for another language."""
    file = SHIPPED if path is None else Path(path)
    try:
        status = file.stat()
    except OSError as error:
        raise ModelError(f"{file}: {error.strerror}") from error
    background = _load(file.absolute(), status.st_mtime_ns, status.st_size)
    return background if background.language.list_code == language_for(language).list_code else None


@lru_cache(maxsize=4)
def _load(path: Path, _modified: int, _size: int) -> Background:
    return Background(read_counts(path))


@lru_cache(maxsize=1 << 16)
def _word_fingerprint(word: str, language: Language) -> int:
    return fingerprint(language.stem(word))
