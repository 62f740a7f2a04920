"""Where a recording's sentences, turns and sections begin, so that a hit needs no whole result."""

import json
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from sqlite3 import Connection
from typing import NamedTuple

import numpy as np

from earmark.core.records import Section
from earmark.text import TextView

_LONGEST_SENTENCE = 45


class Outline(NamedTuple):
    """Each is known by its first word."""

    sentences: Sequence[int] = ()
    turns: Sequence[int] = ()
    speakers: Sequence[str | None] = ()
    """One for each turn."""
    sections: Sequence[int] = ()
    titles: Sequence[str] = ()

    def speaker_at(self, word: int) -> str | None:
        turn = bisect_right(self.turns, word)
        return self.speakers[turn - 1] if turn else None

    def turn_start(self, word: int) -> int:
        turn = bisect_right(self.turns, word)
        return self.turns[turn - 1] if turn else 0

    def turns_within(self, first: int, stop: int) -> dict[int, str | None]:
        """The speaker who takes over at each of the words after `first`."""
        later = slice(bisect_right(self.turns, first), bisect_left(self.turns, stop))
        return dict(zip(self.turns[later], self.speakers[later], strict=True))

    def title_at(self, word: int) -> str | None:
        section = bisect_right(self.sections, word)
        return self.titles[section - 1] or None if section else None

    def sentences_between(self, first: int, stop: int) -> Sequence[int]:
        return self.sentences[bisect_right(self.sentences, first) : bisect_right(self.sentences, stop)]

    def packed(self) -> bytes:
        # Lengths pack far better than places.
        sentences, turns = (np.diff([0, *starts]).tolist() for starts in (self.sentences, self.turns))
        return zlib.compress(json.dumps(self._replace(sentences=sentences, turns=turns)).encode())


def even_pieces(sentence: tuple[int, int]) -> Iterator[tuple[int, int]]:
    """The sentence, cut up if it is too long to be one moment."""
    first, stop = sentence
    pieces = 1 + (stop - first - 1) // _LONGEST_SENTENCE
    return pairwise(first + (stop - first) * piece // pieces for piece in range(pieces + 1))


def outline_of(view: TextView, sections: Sequence[Section]) -> Outline:
    words = view.transcript.words
    if not words:
        return Outline()
    turns = np.r_[0, np.flatnonzero(view.speaker_changes) + 1]
    ends = np.r_[view.tokens.last_word[view.tokens.ends_sentence], np.flatnonzero(view.break_after)]
    sentences = np.union1d(turns, ends[ends < len(words) - 1] + 1)
    return Outline(
        sentences.tolist(),
        turns.tolist(),
        [words[first].speaker for first in turns],
        [int(section.span[0]) for section in sections],
        [section.title for section in sections],
    )


def read_outline(db: Connection, recording: int) -> Outline:
    """Empty for an item whose result was damaged before it could be given one."""
    row = db.execute("SELECT json_zlib FROM outlines WHERE recording = ?", (recording,)).fetchone()
    if row is None:
        return Outline()
    packed = Outline(*json.loads(zlib.decompress(row[0])))
    return packed._replace(sentences=[*accumulate(packed.sentences)], turns=[*accumulate(packed.turns)])
