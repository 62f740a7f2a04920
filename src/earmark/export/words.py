"""The words alone, as plain text or CTM."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from earmark.core.records import Result, Word, joined, time_span
from earmark.formatting.display import one_line

SENTENCE_END = re.compile(r"[.?!…。？！][\"'”’»)」]*$")
_PARAGRAPH_PAUSE = 1.5
_PARAGRAPH_WORDS = 120


def text(result: Result) -> str:
    """Paragraphs, each on one line, with the speaker's name where the speaker changes."""
    paragraphs = []
    speaker = None
    for words in _paragraphs(result.words):
        label = speaker_label(words[0].speaker) if words[0].speaker != speaker else ""
        speaker = words[0].speaker
        paragraphs.append(one_line(label + joined(word.text for word in words)) + "\n")
    return "\n".join(paragraphs)


def ctm(result: Result) -> str:
    recording = "_".join(one_line(PurePath(result.source or "").stem).lstrip(";#").split()) or "recording"
    lines = []
    for word in sorted(result.words, key=lambda word: time_span(word)[0]):
        start, end = time_span(word)
        confidence = "" if word.confidence is None else f" {word.confidence:.3f}"
        spelling = "_".join(one_line(word.text).split())
        lines.append(f"{recording} 1 {start:.3f} {end - start:.3f} {spelling}{confidence}\n")
    return "".join(lines)


def speaker_label(speaker: str | None) -> str:
    """What opens a turn: "Ann: ", "Speaker 2: ", or ">> " for someone unknown."""
    if speaker is None:
        return ">> "
    return f"Speaker {speaker}: " if speaker.isdigit() else f"{speaker}: "


def _paragraphs(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    first = 0
    for stop, word in enumerate(words, 1):
        following = words[stop] if stop < len(words) else None
        if (
            following is None
            or word.break_after
            or following.speaker != word.speaker
            or (following.start or 0.0) - (word.end or following.start or 0.0)
            >= _PARAGRAPH_PAUSE * (1 if SENTENCE_END.search(word.text) else 2)
            or (stop - first >= _PARAGRAPH_WORDS and SENTENCE_END.search(word.text))
        ):
            yield words[first:stop]
            first = stop
