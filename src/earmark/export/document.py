"""Earmark's own JSON, written and read back."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from earmark.core.errors import InputError
from earmark.core.records import (
    Keyphrase,
    Mention,
    Rejection,
    Result,
    Section,
    Sentence,
    Speaker,
    Transcript,
    Word,
)
from earmark.transcripts.own import finite, read_own, rounded, tone, transcript_members, with_lists_made
from earmark.transcripts.values import clean, expecting, probability, seconds, speaker_name

_ENTRIES_AT_ONCE = 1000
_FIRST_KEYS = {
    "sections": "start",
    "edits": "span",
    "overruled": "span",
    "corrections": "rule",
    "speakers": "name",
}
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, default=str).encode


def to_json(result: Result | Transcript) -> dict[str, Any]:
    """JSON values that `from_json` turns back into the result. Times are kept to the millisecond."""
    return with_lists_made(_members(result))


def _members(result: Result | Transcript) -> dict[str, Any]:
    document = transcript_members(result.transcript if isinstance(result, Result) else result)
    if isinstance(result, Result):
        document["settings"] = dict(result.settings)
        document["summary"] = map(_sentence_entry, result.summary)
        document["keyphrases"] = map(_keyphrase_entry, result.keyphrases)
        document["rejected"] = map(_rejection_entry, result.rejected)
        document["sections"] = map(_section_entry, result.sections)
        document["speakers"] = map(_speaker_entry, result.speakers)
    document["words"] = document.pop("words")  # The longest list comes last.
    return document


def json_text(result: Result | Transcript) -> str:
    """One word or phrase to a line: easy to read and to compare, and several times quicker than indenting."""
    parts: list[str] = []
    for key, value in _members(result).items():
        parts.append(f',\n  "{key}": ' if parts else f'{{\n  "{key}": ')
        opening = f'{{"{_FIRST_KEYS.get(key, "text")}": '
        parts += _list_text(value, opening) if isinstance(value, map) else [_encode(value)]
    return "".join([*parts, "\n}\n"])


def _list_text(entries: Iterator[dict[str, Any]], opening: str) -> list[str]:
    parts: list[str] = []
    while batch := list(islice(entries, _ENTRIES_AT_ONCE)):
        # Quotes inside strings are escaped, so this pattern is only ever found between two objects.
        lines = _encode(batch)[1:-1].replace("}, " + opening, "},\n    " + opening)
        parts += [",\n    " if parts else "[\n    ", lines]
    return [*parts, "\n  ]"] if parts else ["[]"]


def from_json(document: Mapping[str, Any]) -> Result:
    """The result that `to_json` wrote. A span that is left out is found from the times."""
    with expecting("Earmark's JSON"):
        transcript = read_own(document)
        words = transcript.words
        return Result(
            transcript=transcript,
            keyphrases=tuple(_keyphrase(entry, words) for entry in document.get("keyphrases") or ()),
            rejected=tuple(_rejection(entry, words) for entry in document.get("rejected") or ()),
            sections=tuple(_section(entry, words) for entry in document.get("sections") or ()),
            settings=dict(document.get("settings") or {}),
            summary=_summary(document, words),
            speakers=tuple(map(_speaker, document.get("speakers") or ())),
        )


def _mention_entries(mentions: Iterable[Mention]) -> list[dict[str, Any]]:
    return [
        {
            "start": rounded(mention.start),
            "end": rounded(mention.end),
            "text": mention.text,
            "speaker": mention.speaker,
            "tone": mention.tone,
            "introduces": bool(mention.introduces),
            "span": list(map(int, mention.span)),
        }
        for mention in mentions
    ]


def _sentence_entry(sentence: Sentence) -> dict[str, Any]:
    return {
        "text": sentence.text,
        "start": rounded(sentence.start),
        "end": rounded(sentence.end),
        "speaker": sentence.speaker,
        "span": list(map(int, sentence.span)),
    }


def _keyphrase_entry(keyphrase: Keyphrase) -> dict[str, Any]:
    return {
        "text": keyphrase.text,
        "score": rounded(keyphrase.score, 4),
        "confidence": rounded(keyphrase.confidence, 4),
        "quote": keyphrase.quote and _sentence_entry(keyphrase.quote),
        "mentions": _mention_entries(keyphrase.mentions),
        "evidence": {name: rounded(value, 4) for name, value in keyphrase.evidence.items()},
    }


def _rejection_entry(rejection: Rejection) -> dict[str, Any]:
    return {
        "text": rejection.text,
        "reason": rejection.reason,
        "score": rounded(rejection.score, 4),
        "mentions": _mention_entries(rejection.mentions),
    }


def _section_entry(section: Section) -> dict[str, Any]:
    return {
        "start": rounded(section.start),
        "end": rounded(section.end),
        "title": section.title,
        "keyphrases": list(section.keyphrases),
        "span": list(map(int, section.span)),
        "summary": list(map(_sentence_entry, section.summary)),
    }


def _speaker_entry(speaker: Speaker) -> dict[str, Any]:
    return {"name": speaker.name, "seconds": rounded(speaker.seconds), "keyphrases": list(speaker.keyphrases)}


def _span(entry: Mapping[str, Any], words: Sequence[Word]) -> tuple[int, int]:
    if "span" in entry:
        first, stop = map(int, entry["span"])
        if not 0 <= first <= stop <= len(words):
            raise InputError(f"the span [{first}, {stop}] lies outside the {len(words)} words")
        return first, stop
    start, end = seconds(entry.get("start")) or 0.0, seconds(entry.get("end")) or 0.0
    inside = [
        index for index, word in enumerate(words) if word.start is not None and start <= word.start < end
    ]
    return (inside[0], inside[-1] + 1) if inside else (0, 0)


def _mentions(entry: Mapping[str, Any], words: Sequence[Word]) -> tuple[Mention, ...]:
    return tuple(
        Mention(
            text=clean(mention.get("text", entry["text"])),
            start=seconds(mention.get("start")),
            end=seconds(mention.get("end")),
            span=_span(mention, words),
            speaker=speaker_name(mention.get("speaker")),
            tone=tone(mention.get("tone")),
            introduces=bool(mention.get("introduces")),
        )
        for mention in entry.get("mentions") or ()
    )


def _sentence(entry: Mapping[str, Any], words: Sequence[Word]) -> Sentence:
    return Sentence(
        text=clean(entry["text"]),
        start=seconds(entry.get("start")),
        end=seconds(entry.get("end")),
        span=_span(entry, words),
        speaker=speaker_name(entry.get("speaker")),
    )


def _summary(entry: Mapping[str, Any], words: Sequence[Word]) -> tuple[Sentence, ...]:
    return tuple(_sentence(sentence, words) for sentence in entry.get("summary") or ())


def _keyphrase(entry: Mapping[str, Any], words: Sequence[Word]) -> Keyphrase:
    if not (mentions := _mentions(entry, words)):
        raise InputError(f"the keyphrase {entry['text']!r} has no mentions")
    return Keyphrase(
        text=clean(entry["text"]),
        score=finite(entry["score"]) or 0.0,
        mentions=mentions,
        confidence=probability(entry.get("confidence")),
        evidence={name: finite(value) or 0.0 for name, value in entry.get("evidence", {}).items()},
        quote=_sentence(entry["quote"], words) if entry.get("quote") else None,
    )


def _rejection(entry: Mapping[str, Any], words: Sequence[Word]) -> Rejection:
    score = finite(entry.get("score"))
    return Rejection(clean(entry["text"]), clean(entry["reason"]), score, _mentions(entry, words))


def _section(entry: Mapping[str, Any], words: Sequence[Word]) -> Section:
    return Section(
        start=seconds(entry.get("start")),
        end=seconds(entry.get("end")),
        title=clean(entry["title"]),
        keyphrases=tuple(map(clean, entry.get("keyphrases") or ())),
        span=_span(entry, words),
        summary=_summary(entry, words),
    )


def _speaker(entry: Mapping[str, Any]) -> Speaker:
    keyphrases = tuple(map(clean, entry.get("keyphrases") or ()))
    return Speaker(speaker_name(entry["name"]) or "", seconds(entry.get("seconds")), keyphrases)
