"""A transcript in Earmark's own JSON, written and read."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import groupby
from typing import Any, get_args

from earmark.core.edits import reconciled, spread
from earmark.core.errors import InputError
from earmark.core.language_codes import language_code
from earmark.core.records import Author, Edit, Tone, Transcript, Word
from earmark.transcripts.values import clean, probability, seconds, speaker_name

FORMAT = 1
_TONES = (None, *get_args(Tone))


def is_own(document: Any) -> bool:
    """Earmark's results have a whole number for a format; in one that is newer, the rest may differ."""
    if not isinstance(document, dict) or type(document.get("format")) is not int:
        return False
    return "words" in document or (document["format"] > FORMAT and "source" in document)


def read_own(document: Mapping[str, Any]) -> Transcript:
    if document["format"] != FORMAT:
        raise InputError(
            f"written in format {document['format']!r}, and this Earmark reads format {FORMAT}: upgrade it"
        )
    transcript = Transcript(
        words=tuple(word for word in map(_word, document["words"]) if word.text),
        language=language_code(document.get("language")),
        duration=seconds(document.get("duration")),
        source=_text(document.get("source")),
        recogniser=_text(document.get("recogniser")),
        warnings=tuple(map(clean, document.get("warnings") or ())),
        captions=_text(document.get("captions")),
    )
    edits = map(_edit, document["edits"]) if "edits" in document else _implied_edits(transcript, document)
    return reconciled(replace(transcript, edits=tuple(edits)))


def transcript_members(transcript: Transcript) -> dict[str, Any]:
    """The long lists are made only as they are read, so that their entries need not all exist at once."""
    return {
        "format": FORMAT,
        "source": transcript.source,
        "duration": rounded(transcript.duration),
        "language": transcript.language,
        "recogniser": transcript.recogniser,
        "captions": transcript.captions,
        "warnings": list(transcript.warnings),
        "edits": map(_edit_entry, transcript.edits),
        "words": map(_word_entry, transcript.words),
    }


def with_lists_made(members: Mapping[str, Any]) -> dict[str, Any]:
    return {key: list(value) if isinstance(value, map) else value for key, value in members.items()}


def tone(value: Any) -> Tone | None:
    if value not in _TONES:
        raise InputError(f"the tone {str(value)[:20]!r} is not one of {', '.join(get_args(Tone))}")
    known: Tone | None = value
    return known


def finite(value: Any) -> float | None:
    return None if value is None or not math.isfinite(value) else float(value)


def _text(value: Any) -> str | None:
    return None if value is None else clean(value)


def _word(entry: Mapping[str, Any]) -> Word:
    get = entry.get
    start, end = seconds(get("start")), seconds(get("end"))
    if start is not None:
        end = max(start, end or 0.0)
    return Word(
        text=" ".join(clean(entry["text"]).split()),
        start=start,
        end=end,
        confidence=probability(get("confidence")),
        speaker=speaker_name(get("speaker")),
        tone=tone(get("tone")),
        prominence=finite(get("prominence")),
        heard=_text(get("heard")),
        pitch=tuple(finite(reading) or 0.0 for reading in entry["pitch"]) if get("pitch") else None,
        break_after=bool(get("break_after")),
        estimated=bool(get("estimated")),
    )


def rounded(number: float | None, digits: int = 3) -> float | None:
    return None if number is None or not math.isfinite(number) else round(float(number), digits)


def _word_entry(word: Word) -> dict[str, Any]:
    entry: dict[str, Any] = {
        "text": word.text,
        "start": rounded(word.start),
        "end": rounded(word.end),
        "confidence": rounded(word.confidence, 4),
        "speaker": word.speaker,
        "tone": word.tone,
        "prominence": rounded(word.prominence, 4),
        "heard": word.heard,
    }
    if word.pitch:
        entry["pitch"] = [rounded(reading, 2) for reading in word.pitch]
    if word.break_after:
        entry["break_after"] = True
    if word.estimated:
        entry["estimated"] = True
    return entry


def _edit_entry(edit: Edit) -> dict[str, Any]:
    return {
        "span": list(edit.span),
        "text": edit.text,
        "author": edit.author,
        "confidence": rounded(edit.confidence, 4),
        "heard": list(map(_word_entry, edit.heard)),
    }


def _edit(entry: Mapping[str, Any]) -> Edit:
    (first, stop), text, heard = entry["span"], clean(entry["text"]), tuple(map(_word, entry["heard"]))
    if entry["author"] not in get_args(Author) or not text.strip() or not heard:
        raise InputError(f"an edit needs a text, what was heard, and one of {', '.join(get_args(Author))}")
    return Edit((first, stop), text, entry["author"], probability(entry.get("confidence")), heard)


def _implied_edits(transcript: Transcript, document: Mapping[str, Any]) -> Iterator[Edit]:
    """The first release kept only `heard`, on each word of an edit. `reconciled` finds the spans."""
    settings = document.get("settings")
    terms = {part.lower() for term in (settings or {}).get("vocabulary") or () for part in term.split()}
    for heard, group in groupby(transcript.words, lambda word: word.heard):
        if not heard or not heard.strip():
            continue
        run = list(group)
        is_repeated = len({word.text for word in run}) == 1
        for words in [[word] for word in run] if is_repeated else [run]:
            # Only a result has settings, and only a result had repairs.
            is_term = settings is None or any(words[0].text.lower().startswith(term) for term in terms)
            covered = [replace(word, heard=None) for word in spread(heard.split(), words)]
            text = " ".join(word.text for word in words)
            yield Edit((0, 0), text, "vocabulary" if is_term else "repair", heard=tuple(covered))
