"""Joining the sides of a call, each recognised alone, into one transcript."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from earmark.core.records import Transcript, Word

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

    own = [_own_words(side.words, sides[:index]) for index, side in enumerate(sides)]
    words = interleave(
        [replace(word, speaker=speaker) for word in said]
        for said, speaker in zip(own, channel_speakers(len(sides)), strict=True)
    )
    warnings = tuple(warning for side in sides for warning in side.warnings)
    has_copy = len(words) < sum(len(side.words) for side in sides)
    if has_copy or len({word.speaker for word in words}) == 1:
        warnings += (_ONE_SIDE,)
    return replace(max(sides, key=lambda side: len(side.words)), words=words, warnings=warnings)


def _own_words(words: Sequence[Word], earlier: Sequence[Transcript]) -> Sequence[Word]:
    """Of a channel that repeats an earlier one, only the words that it adds."""
    from rapidfuzz.distance import Levenshtein

    for other in earlier:
        if _is_copy(words, other.words):
            edits = Levenshtein.editops([word.text for word in other.words], [word.text for word in words])
            return [words[edit.dest_pos] for edit in edits if edit.tag == "insert"]
    return words


def _is_copy(one: Sequence[Word], other: Sequence[Word]) -> bool:
    """Mono is often saved as two channels, and a lossy codec leaves them only nearly equal."""
    ours, theirs = (Counter((word.text, round(word.start or 0)) for word in words) for words in (one, other))
    return (ours & theirs).total() >= _SAME_SPEECH * max(len(one), len(other))
