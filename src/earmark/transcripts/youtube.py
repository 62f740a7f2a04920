"""Read YouTube's own captions, json3 and srv3. Each word's offset becomes an inline time, as in WebVTT."""

import html
from typing import Any
from xml.etree.ElementTree import Element

from earmark.core.records import Transcript
from earmark.transcripts.cues import cue_words
from earmark.transcripts.markup import inline_time
from earmark.transcripts.values import Draft, seconds


def read_json3(document: Any) -> Transcript:
    cues = (_cue(event) for event in document["events"])
    return Transcript(cue_words(cue for cue in cues if cue.text.strip()))


def read_srv3(root: Element) -> Transcript:
    """The same events as json3's, in XML."""
    events = []
    for line in root.iter("p"):
        parts = [{"utf8": line.text}]
        for word in line:
            parts.append({"tOffsetMs": word.get("t"), "utf8": "\n" if word.tag == "br" else word.text})
            parts.append({"utf8": word.tail})
        events.append({"tStartMs": line.get("t"), "dDurationMs": line.get("d"), "segs": parts})
    return read_json3({"events": events})


def _cue(event: Any) -> Draft:
    start, length = seconds(event.get("tStartMs"), 1000) or 0.0, seconds(event.get("dDurationMs"), 1000)
    parts = []
    for part in event.get("segs", ()):
        if offset := seconds(part.get("tOffsetMs"), 1000):
            parts.append(inline_time(start + offset))
        parts.append(html.escape(html.unescape(part.get("utf8") or ""), quote=False))
    return Draft("".join(parts), start, seconds(start + length) if length else None)
