"""When each speaker talks, and for how long."""

from collections.abc import Iterable
from typing import TypeAlias

from earmark.core.records import Word, time_span
from earmark.core.types import Seconds

Stretches: TypeAlias = list[tuple[Seconds, Seconds]]

PAUSE = 0.5
"""A shorter silence between two words of one turn counts as talk."""


def talk_of(words: Iterable[Word]) -> dict[str, Stretches]:
    """For each speaker in order of appearance, their stretches in order. Words without times give none."""
    talk: dict[str, Stretches] = {}
    speaker = None
    for word in words:
        if word.speaker:
            own = talk.setdefault(word.speaker, [])
            start, end = time_span(word)
            if word.start is not None:
                goes_on = own and word.speaker == speaker and 0 < start - own[-1][1] < PAUSE
                own.append((own[-1][1] if goes_on else start, end))
        speaker = word.speaker
    return {name: merged(own) for name, own in talk.items()}


def merged(stretches: Stretches, gap: Seconds = 0.0) -> Stretches:
    """In order, with those that lie within `gap` of each other made one."""
    kept: Stretches = []
    for start, end in sorted(stretches):
        if kept and start <= kept[-1][1] + gap:
            kept[-1] = (kept[-1][0], max(kept[-1][1], end))
        else:
            kept.append((start, end))
    return kept


def talk_time(stretches: Stretches) -> Seconds | None:
    return round(sum(end - start for start, end in stretches), 3) if stretches else None
