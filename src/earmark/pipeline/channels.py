"""Joining the sides of a call, each recognised alone, into one transcript."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from earmark.core.records import Transcript

_SAME_SPEECH = 0.75
"""The share of words that two channels have at the same second. The two ends of a call have almost none."""
_ONE_SIDE = (
    "its channels do not part the speakers; if several people talk, use --speakers in place of --channel"
)


def channel_speakers(count: int) -> dict[str, int]:
    """A speaker's name for each channel, with the channel's number."""
    return {f"Channel {number}": number for number in range(1, count + 1)}


def join_channels(sides: Sequence[Transcript]) -> Transcript:
    """Each channel is a speaker."""
    from earmark.transcripts.drafts import interleave

    said = [Counter((word.text, round(word.start or 0)) for word in side.words) for side in sides]
    words = interleave(
        [replace(word, speaker=speaker) for word in side.words]
        for index, (side, speaker) in enumerate(zip(sides, channel_speakers(len(sides)), strict=True))
        if not any(_is_copy(said[index], earlier) for earlier in said[:index])
    )
    warnings = tuple(warning for side in sides for warning in side.warnings)
    if len({word.speaker for word in words}) == 1:
        warnings += (_ONE_SIDE,)
    return replace(max(sides, key=lambda side: len(side.words)), words=words, warnings=warnings)


def _is_copy(one: Counter[tuple[str, int]], other: Counter[tuple[str, int]]) -> bool:
    """Mono is often saved as two channels, and a lossy codec leaves them only nearly equal."""
    return (one & other).total() >= _SAME_SPEECH * max(one.total(), other.total())
