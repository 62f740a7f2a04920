"""Each speaker's lane, colour and turns on the page."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from earmark.core.clock import clock
from earmark.core.records import Result, Word
from earmark.core.talk import Stretches, merged, talk_of
from earmark.core.types import Seconds
from earmark.export.gist import shown_name, talkers
from earmark.formatting.display import percent

_FIRST_HUE, _GOLDEN_ANGLE = 245, 137.5
"""Each further hue falls into the widest gap that is left, however many speakers there are."""
_LANE_PIXELS = 400
_NUMBERED = re.compile(r"(?<!\d)\d{1,3}$")


@dataclass(frozen=True, slots=True)
class Lane:
    number: int
    name: str
    badge: int
    hue: int
    amount: str
    keyphrases: tuple[str, ...]
    stretches: Stretches


def lanes_of(result: Result, starts: Sequence[Seconds], length: Seconds) -> dict[str, Lane]:
    """By the name that the words carry. `starts` places the words that have no times."""
    talk = talk_of(
        replace(word, start=start, end=end) if word.speaker and word.start is None else word
        for word, start, end in zip(result.words, starts, [*starts[1:], length], strict=False)
    )
    speakers = talkers(result)
    badges = _badges([speaker.name for speaker in speakers])
    return {
        speaker.name: Lane(
            number=number,
            name=shown_name(speaker.name),
            badge=badges[number],
            hue=round(_FIRST_HUE + number * _GOLDEN_ANGLE) % 360,
            amount=" · ".join(filter(None, (clock(speaker.seconds), percent(speaker.share)))),
            keyphrases=speaker.keyphrases,
            stretches=merged(talk.get(speaker.name, []), length / _LANE_PIXELS),
        )
        for number, speaker in enumerate(speakers)
    }


def _badges(names: Sequence[str]) -> Sequence[int]:
    """Names that are numbered keep their own numbers: a 1 beside "Channel 2" would mislead."""
    own = [int(found[0]) for name in names if (found := _NUMBERED.search(name))]
    return own if len(set(own)) == len(names) else range(1, len(names) + 1)


def turns_of(words: Sequence[Word], lanes: Mapping[str, Lane]) -> dict[str, list[int]]:
    """Each turn's first word, and the number of its speaker or -1."""
    firsts = [at for at, word in enumerate(words) if not at or word.speaker != words[at - 1].speaker]
    owners = (lanes.get(words[first].speaker or "") for first in firsts)
    return {"firsts": firsts, "speakers": [lane.number if lane else -1 for lane in owners]}
