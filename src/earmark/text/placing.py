"""Lay a transcript's pieces out in order. Each distinct word of a language is cut only once."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count

import numpy as np

from earmark.core.records import Word
from earmark.text.arrays import Flags, Indexes, first_seen, following, spread
from earmark.text.languages import Language
from earmark.text.pieces import Piece, ends_sentence, split_word
from earmark.text.stretches import Stretch
from earmark.text.unspaced import is_unspaced, split_unspaced

_LONE_LETTER = re.compile(r"[(\[]?[^\W\d_]\.")


@dataclass(frozen=True)
class Placed:
    pieces: Sequence[Piece]
    """Each distinct piece."""
    piece: Indexes
    """At each place, the index in `pieces`."""
    word: Indexes
    last_word: Indexes
    ends_run: Flags
    ends_sentence: Flags

    def each(self, values: Indexes) -> Indexes:
        """A value for each distinct piece as one for each place."""
        return values[self.piece]

    def where(self, test: Callable[[Piece], bool]) -> Flags:
        """At each place, whether its piece passes."""
        return np.fromiter(map(test, self.pieces), bool)[self.piece]


def place_pieces(words: Sequence[Word], stretches: Sequence[Stretch], breaks: Flags) -> Placed:
    """`breaks` says after which words no phrase runs on, whatever the punctuation."""
    numbers: dict[Piece, int] = defaultdict(count().__next__)
    breaks = breaks.copy()
    parts = [np.zeros((3, 0), np.intp)]
    for start, stop, language in stretches:
        breaks[stop - 1] = True
        if is_unspaced(language):
            found = split_unspaced(words[start:stop], breaks[start:stop].tolist(), language)
            rows = chain.from_iterable((numbers[piece], first, last) for piece, first, last in found)
            columns = np.fromiter(rows, np.intp).reshape(-1, 3).T
        else:
            columns = _split_spaced([word.text for word in words[start:stop]], language, numbers)
        columns[1:] += start
        parts.append(columns)
    piece, first, last = np.concatenate(parts, axis=1, dtype=np.int32)

    pieces = list(numbers)
    marks = [(each.marked_before, each.marked_after, each.ends_sentence) for each in pieces]
    marked_before, ends_run, final = np.array(marks, dtype=bool).reshape(-1, 3)[piece].T
    ends_word = following(first, -1) != last
    ends_run = ends_run | following(marked_before, True) | (ends_word & breaks[last])
    return Placed(pieces, piece, first, last, ends_run, final)


def _split_spaced(texts: list[str], language: Language, numbers: dict[Piece, int]) -> Indexes:
    """Three rows: each place's piece, its first word and its last."""
    cut = {text: split_word(text, language) for text in dict.fromkeys(texts)}
    changed = dict(_abbreviations(texts, cut, language))
    for index, text in changed.items():
        texts[index] = text
    cut = {text: split_word(text, language) for text in dict.fromkeys(texts)} if changed else cut

    written = first_seen(texts)
    sizes = np.fromiter(map(len, cut.values()), np.intp)
    items, word = spread(sizes, written)
    flat = [piece for pieces in cut.values() for piece in pieces]
    piece = np.array([numbers[each] for each in flat], np.intp)[items]

    # Punctuation that stands alone belongs to the piece before it.
    for index in np.flatnonzero(sizes[written] == 0).tolist():
        if texts[index].strip() and (place := int(np.searchsorted(word, index)) - 1) >= 0:
            before = flat[items[place]]
            final = before.ends_sentence or ends_sentence(texts[index])
            flat.append(before._replace(marked_after=True, ends_sentence=final))
            items[place], piece[place] = len(flat) - 1, numbers[flat[-1]]
    return np.stack([piece, word, word])


def _abbreviations(
    texts: Sequence[str], cut: dict[str, tuple[Piece, ...]], language: Language
) -> Iterator[tuple[int, str]]:
    """New texts for the words of abbreviations that are written with a space, such as German "z. B."."""
    letters = set(filter(_LONE_LETTER.fullmatch, cut))
    for index, text in enumerate(texts[:-1] if letters else ()):
        if text in letters:
            pieces = split_word(joined := text + texts[index + 1], language)
            are_initials = joined.isupper() and language.fold(joined).strip(".") not in language.abbreviations
            if len(pieces) == 1 and pieces[0].is_stop and not are_initials:
                yield from ((index, language.fold(joined)), (index + 1, ""))
