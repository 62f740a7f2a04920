"""Take off the "So, yeah, and" that leads into a sentence, and the ", you know" with which it trails off."""

from collections.abc import Sequence

from earmark.summary import english
from earmark.summary.wording import Wording

_LONGEST_OPENER = 4
_LEADING_MARKS = "-–—>.…,"
"""Captions open a turn with these."""


def trimmed(wording: Wording, places: Sequence[int]) -> Sequence[int]:
    places = without_openers(wording, places)
    while size := _closer_size(wording, places):
        places = places[:-size]
    return places


def without_openers(wording: Wording, places: Sequence[int]) -> Sequence[int]:
    start = 0
    while size := _opener_size(wording, places[start : start + _LONGEST_OPENER + 1]):
        start += size
    return places[start:]


def _opener_size(wording: Wording, places: Sequence[int]) -> int:
    if len(places) < 2:
        return 0
    said = tuple(wording.bare[place] for place in places)
    if not wording.written[places[0]].strip(_LEADING_MARKS):
        return 1
    if not wording.is_english:
        kind = wording.kinds[places[0]]
        return int(kind == "other" and wording.has_comma(places[0]))
    for size in range(len(places) - 1, 0, -1):
        opener, is_set_off = said[:size], wording.has_comma(places[size - 1])
        next_kind = wording.kinds[places[size]]
        if opener in english.OPENERS:
            return size * (is_set_off or not _is_of_degree(said, next_kind))
        if opener in english.OPENERS_BEFORE_A_STOP_WORD:
            return size * (is_set_off or next_kind is not None)
        if opener in english.OPENERS_BEFORE_A_CLAUSE:
            return size * (is_set_off or said[size] in english.SUBJECTS or (said[size],) in english.OPENERS)
        if opener in english.OPENERS_BEFORE_A_COMMA and is_set_off:
            return size
    return 0


def _is_of_degree(said: Sequence[str], next_kind: str | None) -> bool:
    """As in "so many" and "however large", where the word belongs to the statement."""
    if said[0] == "however":
        return next_kind in (None, "other")
    return said[0] == "so" and said[1] in english.AFTER_SO_OF_DEGREE


def _closer_size(wording: Wording, places: Sequence[int]) -> int:
    if len(places) > 1 and wording.is_english and wording.bare[places[-1]] == "yeah":
        return 1
    for size in (1, 2):
        is_set_off = len(places) > size and wording.is_english and wording.has_comma(places[-size - 1])
        if is_set_off and tuple(wording.bare[place] for place in places[-size:]) in english.CLOSERS:
            return size
    return 0
