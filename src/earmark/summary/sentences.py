"""Where sentences start: as they are written, or by a guess where there is no punctuation."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from earmark.summary.wording import Wording
from earmark.text import TextView
from earmark.text.arrays import Array, Flags, Indexes

FEWEST_TOKENS, MOST_TOKENS = 5, 48
"""In a sentence that can be quoted."""
_SHORTEST_GUESSED, _LONGEST_GUESSED = 7, 34


def token_at(view: TextView) -> Indexes:
    """For each word, and for the end, the first token from there on."""
    return np.searchsorted(view.tokens.word, np.arange(len(view.transcript.words) + 1))


def find_sentences(view: TextView, wording: Wording) -> tuple[list[int], Flags]:
    """The first word of each and then the number of words; and which words are in guessed ones."""
    tokens, first_token, size = view.tokens, token_at(view), len(wording.bare)
    is_bare = np.zeros(size, bool)
    if not len(tokens):
        return [], is_bare
    # A sentence runs up to the next token, so it holds any full stop that stands alone.
    full_stops = np.r_[tokens.word[1:], size][tokens.ends_sentence]
    full_stops = full_stops[[not _is_initial(wording, stop - 1) for stop in full_stops.tolist()]]
    # Among punctuation, a break before a small letter is only the end of a prosodic phrase.
    runs_on = np.array([text[:1].islower() for text in wording.written]) & view.is_punctuated
    breaks = np.flatnonzero((view.break_after[:-1] & ~runs_on[1:]) | view.speaker_changes) + 1
    written = np.unique(np.r_[0, full_stops, breaks, size])
    for start, stop in pairwise(written.tolist()):
        if first_token[stop] - first_token[start] > MOST_TOKENS or not wording.closes(stop - 1):
            is_bare[start:stop] = ~view.is_punctuated[start:stop]
    if wording.is_english:
        guessed, gaps = view.reading.sentences.starts[:-1], np.roll(view.reading.of_tokens("closes"), 1)
    else:
        guessed, gaps = np.zeros(0, np.intp), _gaps(view)
    parts = np.fromiter(_parts(np.union1d(first_token[written], guessed), gaps), np.intp)
    more = tokens.word[np.r_[guessed, parts]]
    return np.union1d(written, more[is_bare[more]]).tolist(), is_bare


def part_run_ons(
    view: TextView, wording: Wording, starts: list[int], is_bare: Flags
) -> tuple[list[int], Flags]:
    """A recogniser may write commas but no full stops. What is too long is then parted at its capitals."""
    first_token, is_bare, more = token_at(view), is_bare.copy(), []
    is_likely = np.r_[False, view.reading.of_tokens("closes") > 0][first_token]
    common = {bare for bare, text in zip(wording.bare, wording.written, strict=True) if text.islower()}

    def opens_sentence(place: int) -> bool:
        if wording.is_marked(place - 1) or not wording.written[place][:1].isupper():
            return False
        is_common = wording.bare[place] in common or wording.kinds[place] is not None
        is_in_name = _is_titled(wording, place + 1)
        return bool(is_likely[place]) or (is_common and _is_titled(wording, place) and not is_in_name)

    for start, stop in pairwise(starts):
        if first_token[stop] - first_token[start] > MOST_TOKENS:
            fresh = list(filter(opens_sentence, range(start + 1, stop - 1)))
            is_bare[start:stop] |= bool(fresh)
            more += fresh
    return sorted([*starts, *more]), is_bare


def _is_titled(wording: Wording, place: int) -> bool:
    """It has a capital that "I" or an acronym would not explain."""
    stem = wording.written[place].replace("’", "'").partition("'")[0].rstrip(",")
    return stem.istitle() and stem != "I"


def _is_initial(wording: Wording, place: int) -> bool:
    """As in "Arthur C. Clarke"."""
    name = wording.written[max(place - 1, 0) : place + 2]
    is_letter = len(wording.written[place]) == 2 and wording.bare[place].isalpha()
    return is_letter and len(name) == 3 and all(map(str.istitle, name)) and not wording.kinds[place + 1]


def _gaps(view: TextView) -> Array:
    """The pause before each token. Without times, a stop word after a content word is the best guess."""
    tokens = view.tokens
    gaps: Array = np.nan_to_num(np.r_[0, view.pauses])[tokens.word]
    gaps[1:] += 0.01 * (tokens.is_content[:-1] & ~tokens.is_content[1:])
    return gaps


def _parts(starts: Indexes, gaps: Array) -> Iterator[int]:
    """The tokens at which to part each stretch that is too long: those with the widest gaps before them."""
    for first, stop in pairwise(starts.tolist()):
        while stop - first > _LONGEST_GUESSED:
            earliest, latest = first + _SHORTEST_GUESSED, min(first + _LONGEST_GUESSED, stop - FEWEST_TOKENS)
            first = earliest + int(np.argmax(gaps[earliest:latest]))
            yield first
