"""Read YouTube's captions as JSON."""

from typing import Any

from earmark.records import Transcript
from earmark.transcripts.cues import Cue, cue_words
from earmark.transcripts.values import seconds


def read_json3(document: Any) -> Transcript:
    """What yt-dlp saves as ".json3". Each word's offset becomes an inline time, as in WebVTT."""
    cues = []
    for event in document["events"]:
        start = seconds(event.get("tStartMs", 0), 1000) or 0.0
        text = "".join(_inline_time(start, part) + part.get("utf8", "") for part in event.get("segs", ()))
        if text.strip():
            cues.append(Cue(start, seconds(start + float(event.get("dDurationMs", 0)) / 1000), text))
    return Transcript(cue_words(cues))


def read_snippets(document: Any) -> Transcript:
    """The list that youtube-transcript-api gives."""
    cues = (
        Cue(seconds(cue["start"]), seconds(float(cue["start"]) + float(cue["duration"])), cue["text"])
        for cue in document
    )
    return Transcript(cue_words(cues))


def _inline_time(start: float, part: Any) -> str:
    if not (offset := seconds(part.get("tOffsetMs"), 1000)):
        return ""
    minutes, rest = divmod(start + offset, 60)
    return f"<{minutes // 60:.0f}:{minutes % 60:02.0f}:{rest:06.3f}>"
