"""What the encoder is given: tokens as word pieces, with their punctuation, in passages."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from earmark.core.records import Word
from earmark.text.arrays import (
    Array,
    Flags,
    Indexes,
    counts_within,
    following,
    preceding,
    prefix_sums,
    spread,
)
from earmark.text.encoder.wordpieces import WordPieces
from earmark.text.tokens import Form, Tokens

LONGEST_SPAN = 4
HINTS = (3, 8, 2, 2)
"""How many values each hint takes: capitals, repetition nearby, a word's first use, and a new speaker."""
_SHORTEST_PASSAGE, _USUAL_PASSAGE, _LONGEST_PASSAGE = 50, 90, 110
_SHORTEST_REMAINDER = 20
_MOST_PIECES = 254
_NEARBY = 1500
_REPETITION_STEPS = (1, 2, 3, 5, 8, 14, 26)


@dataclass(frozen=True)
class Script:
    pieces: Array
    hints: Array
    """For each piece, what lower-case pieces in a short passage cannot show. A column for each of `HINTS`."""
    starts: Indexes
    """Each token's first piece, and then the number of pieces."""
    stops: Indexes
    """Where each token's own pieces stop, and any punctuation begins."""
    ends_sentence: Flags
    """For each token, as written: a paragraph or a turn also ends one."""
    ends_run: Flags
    brackets: tuple[int, int]
    """The pieces that open and close a passage."""

    def passages(self) -> Iterator[slice]:
        """Of the tokens. Each ends with a sentence if it can, or else at a comma or a pause."""
        start, size = 0, len(self.stops)
        while start < size:
            room = int(np.searchsorted(self.starts, self.starts[start] + _MOST_PIECES, "right")) - 1
            if room == size and size - start < _LONGEST_PASSAGE + _SHORTEST_REMAINDER:
                stop = size
            else:
                stop = self._cut(start, min(room, start + _LONGEST_PASSAGE))
            yield slice(start, stop)
            start = stop

    def inputs(self, passage: slice) -> dict[str, Array]:
        """The encoder's inputs. They ask about the spans of every length that open at each token."""
        own = slice(self.starts[passage.start], self.starts[passage.stop])
        first = np.arange(passage.start, passage.stop).repeat(LONGEST_SPAN)
        last = np.minimum(first + np.arange(len(first)) % LONGEST_SPAN, passage.stop - 1)
        return {
            "pieces": np.r_[self.brackets[0], self.pieces[own], self.brackets[1]].astype(np.int64),
            "hints": np.pad(self.hints[own], ((1, 1), (0, 0))).astype(np.int64),
            "first": self.starts[first].astype(np.int64) - own.start + 1,
            "last": self.stops[last].astype(np.int64) - own.start,
        }

    def _cut(self, start: int, furthest: int) -> int:
        for ends in (self.ends_sentence, self.ends_run):
            if len(places := np.flatnonzero(ends[start + _SHORTEST_PASSAGE : furthest])):
                return start + _SHORTEST_PASSAGE + int(places[-1]) + 1
        return min(start + _USUAL_PASSAGE, furthest)


def make_script(tokens: Tokens, words: Sequence[Word], wordpieces: WordPieces) -> Script:
    speakers = np.array([word.speaker for word in words], object)[tokens.word]
    opens_turn = np.r_[False, speakers[1:] != speakers[:-1]][: len(tokens)]
    is_last_of_word = following(tokens.word, -1) != tokens.word
    ends_paragraph = np.array([word.break_after for word in words], bool)[tokens.last_word] & is_last_of_word
    ends_sentence = tokens.ends_sentence | ends_paragraph | following(opens_turn, True)
    asks = np.array(["?" in word.text for word in words], bool)[tokens.last_word]

    numbers = wordpieces.numbers
    marks = np.select([ends_sentence & asks, ends_sentence], [numbers["?"], numbers["."]], numbers[","])
    is_marked = ends_sentence | tokens.ends_run
    spelt = [wordpieces.of(form.folded) for form in tokens.forms]
    sizes = np.fromiter(map(len, spelt), np.intp)
    items, token = spread(sizes, tokens.form)
    unmarked = np.fromiter(chain.from_iterable(spelt), np.int32)[items]
    mark_places = np.cumsum(sizes[tokens.form])[is_marked]
    starts = prefix_sums(sizes[tokens.form] + is_marked)
    return Script(
        pieces=np.insert(unmarked, mark_places, marks[is_marked]),
        hints=np.insert(_hints(tokens, opens_turn)[token], mark_places, 0, axis=0),
        starts=starts,
        stops=starts[1:] - is_marked,
        ends_sentence=ends_sentence,
        ends_run=tokens.ends_run,
        brackets=(numbers["[CLS]"], numbers["[SEP]"]),
    )


def plain_inputs(text: str, wordpieces: WordPieces) -> dict[str, Array]:
    """The encoder's inputs for a text that is no part of a transcript. Only its opening is read."""
    words = text.lower().split(maxsplit=_MOST_PIECES)[:_MOST_PIECES]
    pieces = [piece for word in words for piece in wordpieces.of(word)][:_MOST_PIECES]
    one = np.ones(1, np.int64)
    return {
        "pieces": np.array([wordpieces.numbers["[CLS]"], *pieces, wordpieces.numbers["[SEP]"]], np.int64),
        "hints": np.zeros((len(pieces) + 2, len(HINTS)), np.int64),
        "first": one,
        "last": one,
    }


def _hints(tokens: Tokens, opens_turn: Flags) -> Array:
    places = np.arange(len(tokens))
    capitals = tokens.column(_capitals)
    # A text all in capitals, or with one on every word, says no more than one with none.
    if (capitals[~preceding(tokens.ends_sentence, True)] > 0).sum() > 0.8 * len(tokens):
        capitals = np.zeros_like(capitals)
    repetition = np.digitize(counts_within(tokens.stem, places, -_NEARBY, _NEARBY), _REPETITION_STEPS)
    is_new = tokens.stem_starts[tokens.stem] == places
    columns = (capitals, repetition * tokens.is_content, is_new & tokens.is_content, opens_turn)
    return np.stack(columns, axis=1).astype(np.int8)


def _capitals(form: Form) -> int:
    return 2 if form.text[1:] != form.text[1:].lower() else int(form.text[0].isupper())
