"""Which words are fillers and false starts. In doubt, a word stays: a quote must mean what was said."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from earmark.summary import english
from earmark.summary.wording import Wording
from earmark.text import TextView
from earmark.text.arrays import Flags, Indexes
from earmark.text.lexicon import shipped_lexicon

_LONGEST_RESTART = 5
_FRAGMENT_REACH = 3
_LEADING = ("article", "genitive", "preposition", "conjunction", "auxiliary")
"""Kinds of word that seldom end a clause, so one that is said twice was a false start."""
_SHARE_OF_FRAGMENTS, _FEWEST_FRAGMENTS = 0.2, 4
_WORD_ZIPF = 3.5
"""Rarer letters than this, before a word that opens with them, are taken for no word."""


def fluent_words(view: TextView, wording: Wording) -> Flags:
    """For each word, whether a quote keeps it."""
    kept: Flags = ~_fillers(view, wording) & np.array([bool(text) for text in wording.written], bool)
    finders = (_cut_off, _padding, _fragments, _restarts, _restarts) if wording.is_english else (_cut_off,)
    for find in finders:
        kept[list(find(wording, np.flatnonzero(kept).tolist()))] = False
    return kept


def read_words(view: TextView) -> Flags:
    """For each word, whether it is part of a token."""
    return _covered(view, view.tokens.word, view.tokens.last_word)


def _covered(view: TextView, first: Indexes, last: Indexes) -> Flags:
    size = len(view.transcript.words) + 1
    opened = np.bincount(first, minlength=size) - np.bincount(last + 1, minlength=size)
    return np.cumsum(opened)[:-1] > 0


def _fillers(view: TextView, wording: Wording) -> Flags:
    placed = view.pieces
    is_filler = placed.where(lambda piece: piece.folded in piece.language.fillers)
    # The tokeniser has told "ER" from "er".
    fillers = _covered(view, placed.word[is_filler], placed.last_word[is_filler]) & ~read_words(view)
    for place in np.flatnonzero(fillers[1:]).tolist():
        is_unit = wording.bare[place + 1] == "mm" and _is_number(wording.bare[place])
        fillers[place + 1] = not is_unit or wording.is_marked(place)
    return fillers


def _padding(wording: Wording, places: Sequence[int]) -> Iterator[int]:
    for at, before in enumerate(places):
        if wording.has_comma(before):
            for run in (places[at + 1 : at + 2], places[at + 1 : at + 3]):
                if tuple(wording.bare[place] for place in run) in english.PADDING and wording.has_comma(
                    run[-1]
                ):
                    yield from run


def _cut_off(wording: Wording, places: Sequence[int]) -> Iterator[int]:
    """As in "bud- budget"."""
    for place, after in pairwise(places):
        bare = wording.bare[place]
        if wording.written[place].endswith("-") and bare and wording.bare[after].startswith(bare):
            yield place


def _fragments(wording: Wording, places: Sequence[int]) -> Iterator[int]:
    """The beginnings of words that are then said whole, in a transcript that writes them with no dash."""
    bare = wording.bare

    def is_begun(at: int, reach: int) -> bool:
        later = (bare[place] for place in places[at + 1 : at + 1 + reach])
        return any(word.startswith(bare[places[at]]) and word != bare[places[at]] for word in later)

    strays = [at for at, place in enumerate(places) if is_stray(wording, place)]
    begun = [at for at in strays if is_begun(at, _FRAGMENT_REACH)]
    # In a lecture on algebra, a letter is seldom the start of the next word.
    if len(begun) < max(_FEWEST_FRAGMENTS, _SHARE_OF_FRAGMENTS * len(strays)):
        return
    longer = [at for at, place in enumerate(places) if wording.written[place].islower() and is_begun(at, 1)]
    longer = [at for at in longer if wording.written[places[at]].isalpha() and not wording.kinds[places[at]]]
    zipfs = shipped_lexicon().zipf([bare[places[at]] for at in longer])
    begun += [
        at for at, zipf in zip(longer, zipfs, strict=True) if zipf < _WORD_ZIPF or len(bare[places[at]]) < 3
    ]
    yield from (places[at] for at in begun)


def is_stray(wording: Wording, place: int) -> bool:
    """Small letters that spell no English word."""
    written = wording.written[place]
    if len(written) > 2 or not (written.isalpha() and written.islower()) or wording.kinds[place]:
        return False
    return len(written) == 1 or written in ("th", "wh", "sh", "ch") or written[1] in "lr"


def _restarts(wording: Wording, places: Sequence[int]) -> Iterator[int]:
    """Words that are said again at once: "we need to, we need to go"."""
    said = [wording.bare[place] for place in places]
    at = 0
    while at < len(said):
        size = next(_repeat_sizes(said, at), 0)
        if size and _is_restart(wording, places[at : at + size], places[at + size]):
            yield from places[at : at + size]
            at += size
        else:
            at += 1


def _repeat_sizes(said: Sequence[str], at: int) -> Iterator[int]:
    for size, word in enumerate(said[at + 1 : at + 1 + _LONGEST_RESTART], 1):
        if word == said[at] and said[at : at + size] == said[at + size : at + 2 * size]:
            yield size


def _is_restart(wording: Wording, run: Sequence[int], again: int) -> bool:
    """Not so in "if you open the door, the door sticks", "Bora Bora" or "nine nine one"."""
    first, last = wording.bare[run[0]], wording.bare[run[-1]]
    if any(wording.closes(place) or _is_number(wording.bare[place]) for place in run):
        return False
    if first in english.SUBJECTS:
        return True
    if wording.has_comma(run[-1]):
        return wording.kinds[run[-1]] in _LEADING and last not in ("this", "these", "those", "her")
    is_name = wording.written[again][:1].isupper() and not wording.kinds[again]
    return bool(last) and not is_name and not wording.is_marked(run[-1]) and (first, len(run)) != ("had", 1)


def _is_number(bare: str) -> bool:
    return bare[-1:].isdigit() or bare in english.NUMBERS
