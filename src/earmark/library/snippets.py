"""Find a query's words, or the sentence that answers it, in a passage; and cut the text around them."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, pairwise
from operator import attrgetter
from sqlite3 import Connection

from earmark.core.records import joined
from earmark.core.scripts import UNSPACED_TEXT
from earmark.core.types import Seconds
from earmark.library.database import PART_BITS, parts_of
from earmark.library.outline import Outline, even_pieces
from earmark.library.rows import OVERLAP_WORDS, PASSAGE_WORDS, unpack_times
from earmark.library.terms import Part, parts_of_word
from earmark.text.arrays import Array

Span = tuple[int, int]

SPELLING, TERM, LEMMA = map(attrgetter, Part._fields)
"""Three ways for two words to be the same."""

_WORDS_BEFORE = 9
_WORDS_AFTER = 14
_FEWEST_SHOWN = 24
_UNSPACED = re.compile(f"[{UNSPACED_TEXT}]")
_CLINGING = "\"'“”‘’«».,;:!?¿¡()[]。、，！？"


@dataclass(frozen=True, slots=True)
class Stretch:
    """A passage with its neighbours. Spans count from the start of the recording."""

    offset: int
    own: range
    words: list[str]
    times: list[float]
    """Each word's start and end in turn, in milliseconds, or -1."""
    _parts: dict[str, tuple[list[Part], list[int]]] = field(default_factory=dict)

    @property
    def stop(self) -> int:
        return self.offset + len(self.words)

    def clock(self, span: Span) -> tuple[Seconds | None, Seconds | None]:
        """Of those words that have times. A script's unsaid words have none."""
        times = self.times[2 * (span[0] - self.offset) : 2 * (span[1] - self.offset)]
        starts, ends = ([time / 1000 for time in some if time >= 0] for some in (times[::2], times[1::2]))
        return starts[0] if starts else None, ends[-1] if ends else None

    def is_timed(self, span: Span) -> bool:
        return self.clock(span)[0] is not None

    def text_of(self, span: Span) -> str:
        return joined(self.words[span[0] - self.offset : span[1] - self.offset]).strip(_CLINGING)

    def parts(self, language: str) -> tuple[list[Part], list[int]]:
        """Of all the words, and the word that each belongs to."""
        if language not in self._parts:
            each = [parts_of_word(word, language) for word in self.words]
            owners = [index for index, own in enumerate(each, self.offset) for _ in own]
            self._parts[language] = [part for own in each for part in own], owners
        return self._parts[language]

    def find(self, run: Sequence[str], language: str, key: Callable[[Part], str] = TERM) -> list[Span]:
        """Wherever the words' parts have these keys, in a row."""
        parts, owners = self.parts(language)
        keys, run = list(map(key, parts)), list(run)
        starts = [at for at, found in enumerate(keys) if found == run[0]] if run[0] in keys else []
        return [
            (owners[at], owners[at + len(run) - 1] + 1) for at in starts if keys[at : at + len(run)] == run
        ]

    def sentences(self, starts: Iterable[int]) -> Iterator[Span]:
        """Those that reach into the passage. One that is too long to play is cut into even pieces."""
        cuts = sorted({self.offset, self.stop, *(at for at in starts if self.offset < at < self.stop)})
        for span in chain.from_iterable(map(even_pieces, pairwise(cuts))):
            if span[1] > self.own.start and span[0] < self.own.stop + OVERLAP_WORDS:
                yield span


def read_stretch(db: Connection, passage: int, reach: int = 0) -> Stretch:
    """`reach` is how many words after the passage are needed."""
    base, _ = parts_of(passage >> PART_BITS)
    first, last = max(base, passage - 1), passage + 1 + (reach + OVERLAP_WORDS) // PASSAGE_WORDS
    rows = db.execute("SELECT words, times FROM passages WHERE rowid BETWEEN ? AND ?", (first, last))
    words: list[str] = []
    times: list[float] = []
    for lines, packed in rows:
        words += (own_words := lines.split("\n"))
        times += unpack_times(packed, len(own_words))
    start = (passage - base) * PASSAGE_WORDS
    own = range(start, start + PASSAGE_WORDS)
    return Stretch((first - base) * PASSAGE_WORDS, own, words, times)


def may_hold(db: Connection, passages: Array, parts: Sequence[Part], language: str) -> list[bool]:
    """For each passage, whether it and the next have the spellings of the opening parts, in any order."""
    wanted = {part.spelling for part in parts[:OVERLAP_WORDS]}
    seen: set[str] = set()
    spellings: dict[str, set[str]] = {}
    found = []
    for passage in passages.tolist():
        rows = db.execute("SELECT words FROM passages WHERE rowid BETWEEN ? AND ?", (passage, passage + 1))
        words = {word for (lines,) in rows for word in lines.split("\n")}
        for word in words - seen:
            if own := wanted.intersection(map(SPELLING, parts_of_word(word, language))):
                spellings[word] = own
        seen |= words
        found.append(set().union(*(spellings[word] for word in words & spellings.keys())) == wanted)
    return found


def has_start(spans: Sequence[Span], within: Span) -> bool:
    return any(within[0] <= first < within[1] for first, _ in spans)


def around_words(span: Span) -> Span:
    """What to show of an exact match."""
    return span[0] - _WORDS_BEFORE, span[1] + _WORDS_AFTER


def from_sentence(span: Span) -> Span:
    """What to show of an answer."""
    return span[0], max(span[1], span[0] + _FEWEST_SHOWN)


def cut(
    stretch: Stretch, outline: Outline, shown: Span, marks: Iterable[Span]
) -> tuple[str, tuple[Span, ...]]:
    """The text of some words, and the slices of it to mark. Whoever takes over is named."""
    marked = {index for first, stop in marks for index in range(first, stop)}
    first = max(stretch.offset, shown[0])
    turns = outline.turns_within(first, shown[1])
    text = ""
    slices: list[Span] = []
    for index, word in enumerate(stretch.words[first - stretch.offset : shown[1] - stretch.offset], first):
        if index in turns:
            text += f" – {turns[index]}: " if turns[index] else " – "
        elif text and not (_UNSPACED.match(text[-1]) and _UNSPACED.match(word)):
            text += " "
        if index in marked and word.strip(_CLINGING):
            start = len(text) + len(word) - len(word.lstrip(_CLINGING))
            if slices and index - 1 in marked and index not in turns:
                start = slices.pop()[0]
            slices.append((start, len(text) + len(word.rstrip(_CLINGING))))
        text += word
    return text, tuple(slices)


def mid_sentence(stretch: Stretch, outline: Outline, shown: Span) -> tuple[bool, bool]:
    first, stop = max(stretch.offset, shown[0]), min(stretch.stop, shown[1])
    borders = {0, stretch.stop, *outline.sentences_between(first - 1, stop)}
    return first not in borders, stop not in borders
