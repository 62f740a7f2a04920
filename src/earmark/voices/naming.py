"""Putting speakers' names on a transcript's words, and telling the user what could not be done."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import count as numbers_from

from earmark.core.records import Transcript, Word
from earmark.corrections.speakers import is_label
from earmark.voices.records import Voices
from earmark.voices.words import speakers_of

_ESTIMATED = "the words' times are estimated, so a change of speaker may be a few words off"


def annotate(transcript: Transcript, voices: Voices, count: int | None) -> Transcript:
    """`count` is how many people speak, if the user knows. Names that the words have already are not lost."""
    words = transcript.words
    named = {word.speaker for word in words if word.speaker}
    keeps_names = len(named) == count if count else len(named) > 1
    if not words:
        return transcript
    if keeps_names and all(word.speaker for word in words):
        return _noting(transcript, f"kept the transcript's own {_speakers(len(named))}")
    if all(word.start is None for word in words):
        return _noting(transcript, "voices were not told apart, as the transcript has no times")
    if not len(voices.vectors):
        return _noting(transcript, "voices were not told apart, as none was heard in the sound")
    timed = [word for word in words if word.start is not None]
    heard = _with_untimed(words, speakers_of(timed, voices, count).tolist())
    names = _names(words, heard, keeps_names)
    spoken = tuple(
        word if keeps_names and word.speaker else replace(word, speaker=names[voice])
        for word, voice in zip(words, heard, strict=True)
    )
    transcript, found = replace(transcript, words=spoken), len({word.speaker for word in spoken})
    if named and not keeps_names:
        transcript = _noting(transcript, f"the voices replace the transcript's own {_speakers(len(named))}")
    if count and found < count:
        transcript = _noting(transcript, f"found {_speakers(found)}, not {count}")
    if found > 1 and sum(word.estimated for word in words) > len(words) / 2:
        transcript = _noting(transcript, _ESTIMATED)
    return transcript


def _with_untimed(words: Sequence[Word], of_timed: Sequence[int]) -> list[int]:
    """A word with no time goes with the one before it."""
    voices, reached = [], 0
    for word in words:
        reached += word.start is not None
        voices.append(of_timed[max(reached - 1, 0)])
    return voices


def _names(words: Sequence[Word], heard: Sequence[int], keeps_names: bool) -> dict[int, str]:
    """A voice takes the name that most of its words had. The others are numbered in order of appearance."""
    names: dict[int, str] = {}
    shared = Counter((voice, word.speaker) for word, voice in zip(words, heard, strict=True) if word.speaker)
    judged = set()
    for (voice, name), _ in shared.most_common():
        is_free = keeps_names or not (name in names.values() or is_label(name))
        if voice not in judged and is_free:
            names[voice] = name
        judged.add(voice)
    taken = {name for _, name in shared} if keeps_names else set()
    unused = (name for number in numbers_from(1) if (name := f"Speaker {number}") not in taken)
    return {voice: names.get(voice) or next(unused) for voice in dict.fromkeys(heard)}


def _speakers(count: int) -> str:
    return f"{count} speaker{'s' * (count != 1)}"


def _noting(transcript: Transcript, notice: str) -> Transcript:
    return replace(transcript, warnings=(*transcript.warnings, notice))
