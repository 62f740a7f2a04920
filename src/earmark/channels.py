"""Joining the sides of a call, each recognised alone, into one transcript."""

from collections.abc import Sequence
from dataclasses import replace

from earmark.records import Transcript
from earmark.transcripts.drafts import interleave


def speaker_of(channel: int) -> str:
    return f"Channel {channel}"


def join_channels(sides: Sequence[Transcript]) -> Transcript:
    """Each channel is a speaker."""
    said = [(side.text, [round(word.start or 0) for word in side.words[:1]]) for side in sides]
    words = interleave(
        [replace(word, speaker=speaker_of(index + 1)) for word in side.words]
        for index, side in enumerate(sides)
        if said.index(said[index]) == index  # Mono is often saved as two equal channels.
    )
    return replace(max(sides, key=lambda side: len(side.words)), words=words)
