"""Joining the sides of a call, each recognised alone, into one transcript."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from earmark.records import Transcript, Word

_TURN_PAUSE = 0.5


def speaker_of(channel: int) -> str:
    return f"Channel {channel}"


def join_channels(sides: Sequence[Transcript]) -> Transcript:
    """Each channel is a speaker. Turns stay whole, so that talking over someone breaks no phrase."""
    texts = [side.text for side in sides]
    turns = [
        turn
        for index, side in enumerate(sides)
        if texts.index(texts[index]) == index  # Mono is often saved as two equal channels.
        for turn in _turns(side.words, speaker_of(index + 1))
    ]
    turns.sort(key=lambda turn: turn[0].start or 0.0)
    return replace(
        max(sides, key=lambda side: len(side.words)), words=tuple(word for turn in turns for word in turn)
    )


def _turns(words: Sequence[Word], speaker: str) -> Iterator[list[Word]]:
    turn: list[Word] = []
    for word in words:
        if turn and (word.start or 0.0) - (turn[-1].end or 0.0) > _TURN_PAUSE:
            yield turn
            turn = []
        turn.append(replace(word, speaker=speaker))
    if turn:
        yield turn
