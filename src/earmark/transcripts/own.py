"""Read the words of Earmark's own JSON."""

import math
from collections.abc import Mapping
from typing import Any, get_args

from earmark.errors import InputError
from earmark.records import Tone, Transcript, Word
from earmark.transcripts.values import clean, language_code, probability, seconds, speaker_name

FORMAT = 1
_TONES = (None, *get_args(Tone))


def read_own(document: Mapping[str, Any]) -> Transcript:
    if document["format"] != FORMAT:
        raise InputError(
            f"written in format {document['format']!r}, and this Earmark reads format {FORMAT}: upgrade it"
        )
    return Transcript(
        words=tuple(map(_word, document["words"])),
        language=language_code(document.get("language")),
        duration=seconds(document.get("duration")),
        source=_text(document.get("source")),
        recogniser=_text(document.get("recogniser")),
        warnings=tuple(map(clean, document.get("warnings") or ())),
    )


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
    return Word(
        text=clean(entry["text"]),
        start=seconds(get("start")),
        end=seconds(get("end")),
        confidence=probability(get("confidence")),
        speaker=speaker_name(get("speaker")),
        tone=tone(get("tone")),
        prominence=finite(get("prominence")),
        heard=_text(get("heard")),
        pitch=tuple(finite(reading) or 0.0 for reading in entry["pitch"]) if get("pitch") else None,
        break_after=bool(get("break_after")),
        estimated=bool(get("estimated")),
    )
