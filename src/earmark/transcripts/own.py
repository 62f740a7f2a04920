"""Read the words of Earmark's own JSON."""

import math
from collections.abc import Mapping
from typing import Any, get_args

from earmark.errors import InputError
from earmark.language_codes import language_code
from earmark.records import Tone, Transcript, Word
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
    return Transcript(
        words=tuple(word for word in map(_word, document["words"]) if word.text),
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
