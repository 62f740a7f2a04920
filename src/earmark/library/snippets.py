"""Find a query's words inside a passage, and cut the snippet around them."""

import re
from dataclasses import dataclass
from sqlite3 import Connection

from earmark.core.scripts import UNSPACED_TEXT
from earmark.core.types import Seconds
from earmark.library.database import PART_BITS, parts_of
from earmark.library.query import Query
from earmark.library.rows import OVERLAP_WORDS, PASSAGE_WORDS, unpack_times
from earmark.library.terms import terms_of_word

Span = tuple[int, int]

_WORDS_BEFORE = 9
_WORDS_AFTER = 14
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

    def clock(self, span: Span) -> tuple[Seconds | None, Seconds | None]:
        times = self.times[2 * (span[0] - self.offset) : 2 * (span[1] - self.offset)]
        start, end = (None if time < 0 else time / 1000 for time in (times[0], times[-1]))
        return start, end


def read_stretch(db: Connection, passage: int) -> Stretch:
    base, _ = parts_of(passage >> PART_BITS)
    first = max(base, passage - 1)
    rows = db.execute("SELECT words, times FROM passages WHERE rowid BETWEEN ? AND ?", (first, passage + 1))
    words: list[str] = []
    times: list[float] = []
    for lines, packed in rows:
        words += (own_words := lines.split("\n"))
        times += unpack_times(packed, len(own_words))
    start = (passage - base) * PASSAGE_WORDS
    own = range(start, start + PASSAGE_WORDS)
    return Stretch((first - base) * PASSAGE_WORDS, own, words, times)


def locate(stretch: Stretch, query: Query) -> tuple[Span, list[Span]] | None:
    """The tightest match that starts in the passage itself, and all the spans to mark."""
    indexed = stretch.words[stretch.own.start - stretch.offset :][: PASSAGE_WORDS + OVERLAP_WORDS]
    terms, owners = [], []
    for index, word in enumerate(indexed, stretch.own.start):
        for term in terms_of_word(word, query.language):
            terms.append(term)
            owners.append(index)

    def find(run: tuple[str, ...]) -> list[Span]:
        starts = (at for at, term in enumerate(terms) if term == run[0])
        return [
            (owners[at], owners[at + len(run) - 1] + 1)
            for at in starts
            if tuple(terms[at : at + len(run)]) == run
        ]

    whole = find(query.phrase)
    each = [sorted(span for form in word.forms for span in find(form)) for word in query.words]
    marks = whole + [span for spans in each for span in spans]
    windows = whole[:1]
    if not whole:
        for start, _ in marks:
            ends = [next((stop for first, stop in spans if first >= start), 0) for spans in each]
            if all(ends):
                windows.append((start, max(ends)))
    best = min(windows, key=lambda span: (span[1] - span[0], span[0]), default=None)
    return (best, marks) if best and best[0] in stretch.own else None


def cut(stretch: Stretch, span: Span, marks: list[Span]) -> tuple[str, tuple[Span, ...]]:
    """The text around a span, and the slices of it to mark."""
    marked = {index for first, stop in marks for index in range(first, stop)}
    first = max(stretch.offset, span[0] - _WORDS_BEFORE)
    words = stretch.words[first - stretch.offset : span[1] + _WORDS_AFTER - stretch.offset]
    text = ""
    slices: list[Span] = []
    for index, word in enumerate(words, first):
        if text and not (_UNSPACED.match(text[-1]) and _UNSPACED.match(word)):
            text += " "
        if index in marked and word.strip(_CLINGING):
            start = len(text) + len(word) - len(word.lstrip(_CLINGING))
            if slices and index - 1 in marked:
                start = slices.pop()[0]
            slices.append((start, len(text) + len(word.rstrip(_CLINGING))))
        text += word
    return text, tuple(slices)
