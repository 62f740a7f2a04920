"""Read YouTube's own captions, json3 and srv3. Each word's offset becomes an inline time, as in WebVTT."""

import html
from collections.abc import Iterable
from typing import Any
from xml.etree.ElementTree import Element

from earmark.core.records import Transcript
from earmark.transcripts.cues import cue_words
from earmark.transcripts.markup import inline_time
from earmark.transcripts.values import Draft, seconds


def read_json3(document: Any) -> Transcript:
    return _transcript(
        _cue(
            event.get("tStartMs"),
            event.get("dDurationMs"),
            ((part.get("tOffsetMs"), part.get("utf8")) for part in event.get("segs", ())),
        )
        for event in document["events"]
    )


def read_srv3(root: Element) -> Transcript:
    def parts(paragraph: Element) -> Iterable[tuple[Any, str | None]]:
        yield None, paragraph.text
        for word in paragraph:
            yield word.get("t"), "\n" if word.tag == "br" else word.text
            yield None, word.tail

    return _transcript(_cue(line.get("t"), line.get("d"), parts(line)) for line in root.iter("p"))


def _transcript(cues: Iterable[Draft]) -> Transcript:
    return Transcript(cue_words(cue for cue in cues if cue.text.strip()))


def _cue(start_ms: Any, length_ms: Any, parts: Iterable[tuple[Any, str | None]]) -> Draft:
    start = seconds(start_ms, 1000) or 0.0
    text = "".join(
        (inline_time(start + offset) if (offset := seconds(offset_ms, 1000)) else "")
        + html.escape(html.unescape(words or ""), quote=False)
        for offset_ms, words in parts
    )
    return Draft(text, start, seconds(start + float(length_ms) / 1000) if length_ms else None)
