"""From matched letters to the times of a script's words, and to which of them were never said."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import NamedTuple, TypeAlias

from earmark.audio.spans import Span
from earmark.core.records import Word, time_span
from earmark.core.types import Seconds
from earmark.recognition.alignment.letters import Border, Letters
from earmark.recognition.alignment.matching import match_letters

FindSpeech: TypeAlias = Callable[[Sequence[Span]], list[list[Span]]]
"""Gives the speech within each of some stretches, which are in order."""

SURE = 0.7
"""From this confidence up, the recogniser is believed when it heard something else than the script."""

# In letters.
_SNAP = 2
_SLACK, _ABBREVIATED = 4, 10
_SLIP = 30
"""As much as may be misheard, or put in other words, and still belong where the script has it."""
_REMARK = 8
_AD_LIB = 20

_FEW_WORDS = 3
_LETTER: Seconds = 0.08
_QUICKEST_LETTER: Seconds = 0.045
_SLOWEST_LETTER: Seconds = 0.2
_SHORTEST_WORD: Seconds = 0.04
_PAUSE: Seconds = 2.0


@dataclass(frozen=True)
class Placed:
    words: list[Word]
    unscripted: list[Span]
    """Where something is said that the script lacks."""
    matched: int
    """How many letters the script and the speech share."""


class _Found(NamedTuple):
    """A word of the script, and the letters of the speech that it is."""

    word: int
    first: int
    stop: int


class _Gap(NamedTuple):
    """What lies between two found words: in the script, in the speech's letters, and in time."""

    words: range
    letters: range
    start: Seconds
    end: Seconds


def place_words(script: Letters, heard: Letters, duration: Seconds, find_speech: FindSpeech) -> Placed:
    placer = _Placer(script, heard)
    found = placer.found()
    for one in found:
        placer.put_at(one, estimated=False)
    gaps = list(placer.gaps(found, duration))
    gaps = [gap for gap in gaps if not placer.put_over_other_words(gap)]
    roomy = [gap for gap in gaps if placer.has_room(gap)]
    speech = find_speech([(gap.start, gap.end) for gap in roomy])
    filled = {gap for gap, spans in zip(roomy, speech, strict=True) if placer.put_over_speech(gap, spans)}
    gaps = [gap for gap in gaps if gap not in filled]
    for gap in gaps:
        placer.put_loose_ends(gap)
    unscripted = [
        placer.span(gap.letters.start, gap.letters.stop) for gap in gaps if len(gap.letters) >= _AD_LIB
    ]
    return Placed(placer.words, unscripted, sum(one.stop - one.first for one in found))


def spread(words: Sequence[Word], spans: Sequence[Span]) -> list[Word]:
    """The words sharing these stretches by their lengths, as estimates."""
    passed = list(accumulate((end - start for start, end in spans), initial=0.0))
    lengths = list(accumulate((len(word.text) + 1 for word in words), initial=0))

    def time_at(length: int, side: Callable[[list[float], float], int]) -> Seconds:
        spoken = passed[-1] * length / lengths[-1]
        index = min(max(side(passed, spoken) - 1, 0), len(spans) - 1)
        return round(spans[index][0] + spoken - passed[index], 3)

    starts = [time_at(length, bisect_right) for length in lengths[:-1]]
    return [
        replace(word, start=start, end=max(start, time_at(length, bisect_left)), estimated=True)
        for word, start, length in zip(words, starts, lengths[1:], strict=True)
    ]


class _Placer:
    def __init__(self, script: Letters, heard: Letters) -> None:
        self._script, self._heard = script, heard
        self.words = [replace(word, start=None, end=None, estimated=False) for word in script.words]

    def found(self) -> list[_Found]:
        """The words that were heard, or at least half of their letters."""
        places = match_letters(self._script, self._heard.text)
        cores, margins = [], []
        for word, (first, stop) in enumerate(pairwise(self._script.offsets)):
            matched = [(at, place) for at, place in enumerate(places[first:stop].tolist()) if place >= 0]
            if (
                matched
                and 2 * len(matched) >= stop - first
                and matched[-1][1] - matched[0][1] < 3 * (stop - first)
            ):
                cores.append(_Found(word, matched[0][1], matched[-1][1] + 1))
                margins.append((matched[0][0], stop - first - 1 - matched[-1][0]))
        limits = [*(core.first for core in cores), len(self._heard.text)][1:]
        found, reached = [], 0
        for core, (lead, tail), limit in zip(cores, margins, limits, strict=True):
            first = self._snapped(core.first - lead, reached, core.first)
            reached = self._snapped(core.stop + tail, core.stop, limit)
            found.append(_Found(core.word, first, reached))
        return found

    def gaps(self, found: Sequence[_Found], duration: Seconds) -> Iterator[_Gap]:
        edges = [_Found(-1, 0, 0), *found, _Found(len(self.words), len(self._heard.text), 0)]
        for before, after in pairwise(edges):
            words, letters = range(before.word + 1, after.word), range(before.stop, after.first)
            if words or letters:
                start = time_span(self.words[before.word])[1] if words.start else 0.0
                end = time_span(self.words[after.word])[0] if words.stop < len(self.words) else duration
                yield _Gap(words, letters, start, max(start, end))

    def put_at(self, one: _Found, *, estimated: bool) -> None:
        start, end = self.span(one.first, one.stop)
        self.words[one.word] = replace(self.words[one.word], start=start, end=end, estimated=estimated)

    def put_over_other_words(self, gap: _Gap) -> bool:
        """Where about as much was heard as is written: names, numbers, and what the recogniser doubts."""
        written, said = self._length(gap.words), len(gap.letters)
        if (
            not written
            or said < len(gap.words)
            or not (written - _SLACK) / 2 <= said <= 2 * written + _ABBREVIATED
        ):
            return False
        start, end = self.span(gap.letters.start, gap.letters.stop)
        if end - start > said * _SLOWEST_LETTER + _PAUSE:
            return False
        if min(written, said) > _SLIP and not self._may_be_misheard(gap):
            return False
        first = gap.letters.start
        for word in gap.words:
            share = self._script.count(gap.words.start, word + 1) / written
            latest = gap.letters.stop - (gap.words.stop - word - 1)
            stop = self._snapped(gap.letters.start + round(share * said), first + 1, latest)
            self.put_at(_Found(word, first, stop), estimated=True)
            first = stop
        return True

    def has_room(self, gap: _Gap) -> bool:
        """Whether the recogniser may have missed these words."""
        written = self._length(gap.words)
        return written > 2 * len(gap.letters) and gap.end - gap.start >= written * _QUICKEST_LETTER

    def put_over_speech(self, gap: _Gap, speech: Sequence[Span]) -> bool:
        pace = sum(end - start for start, end in speech) / self._length(gap.words)
        if fits := _QUICKEST_LETTER <= pace <= _SLOWEST_LETTER:
            self._spread(gap.words, speech)
        return fits

    def put_loose_ends(self, gap: _Gap) -> None:
        """A few words stay with the rest of their sentence, and so does a remark such as "Yes."."""
        if not (words := gap.words):
            return
        borders = self._script.borders
        cuts = [cut for cut in range(words.start, words.stop + 1) if borders[cut] >= Border.SENTENCE]
        if not cuts and len(words) > _FEW_WORDS:
            return
        cuts = cuts or [max(range(words.start, words.stop + 1), key=borders.__getitem__)]
        head, middle, tail = (
            range(words.start, cuts[0]),
            range(cuts[0], cuts[-1]),
            range(cuts[-1], words.stop),
        )
        if middle and self._is_remark(middle) and len(tail) <= _FEW_WORDS:
            tail = range(middle.start, words.stop)
        head, tail = (part if len(part) <= _FEW_WORDS + 1 else range(0) for part in (head, tail))
        if not (count := len(head) + len(tail)):
            return
        start = self._room_before(gap, count * _SHORTEST_WORD)
        needs = [self._length(part) * _LETTER + len(part) * _SHORTEST_WORD for part in (head, tail)]
        scale = min((gap.end - start) / sum(needs), 1.0)
        self._spread(head, [(start, start + needs[0] * scale)])
        self._spread(tail, [(gap.end - needs[1] * scale, gap.end)])

    def span(self, first: int, stop: int) -> Span:
        """The time of some letters of the speech."""
        offsets = self._heard.offsets
        opening, closing = bisect_right(offsets, first) - 1, bisect_left(offsets, stop) - 1
        return self._time_in(opening, first), self._time_in(closing, stop)

    def _time_in(self, word: int, letter: int) -> Seconds:
        start, end = time_span(self._heard.words[word])
        share = (letter - self._heard.offsets[word]) / self._heard.count(word, word + 1)
        return round(start + share * (end - start), 3)

    def _snapped(self, letter: int, least: int, most: int) -> int:
        """A place among the speech's letters, moved to the border of a word if one is near."""
        offsets, letter = self._heard.offsets, min(max(letter, least), most)
        near = offsets[
            bisect_left(offsets, max(letter - _SNAP, least)) : bisect_right(
                offsets, min(letter + _SNAP, most)
            )
        ]
        return min(near, key=lambda border: abs(border - letter), default=letter)

    def _length(self, words: range) -> int:
        return self._script.count(words.start, words.stop)

    def _may_be_misheard(self, gap: _Gap) -> bool:
        """The recogniser is unsure, or one side is mostly numerals."""
        offsets = self._heard.offsets
        heard = self._heard.words[
            bisect_right(offsets, gap.letters.start) - 1 : bisect_left(offsets, gap.letters.stop)
        ]
        written = self.words[gap.words.start : gap.words.stop]
        return mean_confidence(heard) < SURE or _has_numerals(heard) or _has_numerals(written)

    def _is_remark(self, words: range) -> bool:
        """A heading has no full stop, or is only a number."""
        last = self.words[words[-1]].text
        return self._length(words) <= _REMARK and not last[-1:].isalnum() and last[:1].isalpha()

    def _room_before(self, gap: _Gap, needed: Seconds) -> Seconds:
        """Where the gap starts, once the word before has given up some of its time if need be."""
        if not gap.words.start or gap.end - gap.start >= needed:
            return gap.start
        before = self.words[gap.words.start - 1]
        start = round(max(gap.end - needed, sum(time_span(before)) / 2), 3)
        self.words[gap.words.start - 1] = replace(before, end=start)
        return start

    def _spread(self, words: range, spans: Sequence[Span]) -> None:
        self.words[words.start : words.stop] = spread(self.words[words.start : words.stop], spans)


def mean_confidence(words: Sequence[Word]) -> float:
    return sum(1.0 if word.confidence is None else word.confidence for word in words) / max(len(words), 1)


def _has_numerals(words: Sequence[Word]) -> bool:
    return 3 * sum(any(map(str.isdigit, word.text)) for word in words) >= len(words)
