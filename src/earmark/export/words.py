"""The words and their speakers alone, as plain text, CTM or RTTM."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from earmark.core.errors import OutputError
from earmark.core.records import Result, Word, joined, time_span
from earmark.core.talk import Stretches, talk_of
from earmark.export.gist import shown_name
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
    recording = _recording(result)
    lines = []
    for word in by_time(result.words):
        start, end = time_span(word)
        confidence = "" if word.confidence is None else f" {word.confidence:.3f}"
        lines.append(f"{recording} 1 {start:.3f} {end - start:.3f} {_field(word.text)}{confidence}\n")
    return "".join(lines)


def rttm(result: Result) -> str:
    """Who spoke when, with a line for each stretch of talk."""
    talk = talk_of(result.words)
    if result.words and not talk:
        raise OutputError(
            f"{result.source or 'the transcript'}: has no speakers, which rttm needs: "
            "give the recording with --speakers auto or --channel each"
        )
    labelled: dict[str, Stretches] = {}
    for name, stretches in talk.items():
        label = _field(name)
        while label in labelled:  # "Ann Lee" and "Ann_Lee" stay two people.
            label += "_"
        labelled[label] = stretches
    recording = _recording(result)
    rows = sorted((start, end, label) for label, own in labelled.items() for start, end in own)
    # Scoring tools refuse a turn that has no length.
    return "".join(
        f"SPEAKER {recording} 1 {start:.3f} {max(end - start, 0.001):.3f} <NA> <NA> {label} <NA> <NA>\n"
        for start, end, label in rows
    )


def by_time(words: Sequence[Word]) -> list[Word]:
    """Without those of a script that were never said."""
    return sorted((word for word in words if word.start is not None), key=lambda word: time_span(word)[0])


def speaker_label(speaker: str | None) -> str:
    """What opens a turn: "Ann: ", "Speaker 2: ", or ">> " for someone unknown."""
    return ">> " if speaker is None else f"{shown_name(speaker)}: "


def _recording(result: Result) -> str:
    return _field(PurePath(result.source or "").stem).lstrip(";#") or "recording"


def _field(text: str) -> str:
    """For NIST's formats, which part their fields with spaces."""
    return "_".join(one_line(text).split())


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
