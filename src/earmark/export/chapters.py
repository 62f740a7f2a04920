"""Sections as chapters, in the formats that players and platforms read."""

import json
import re
from html import escape
from typing import NamedTuple

from earmark.core.clock import clock, timestamp
from earmark.core.errors import OutputError
from earmark.core.records import Result
from earmark.core.types import Seconds
from earmark.formatting.display import one_line

SHORTEST_ON_YOUTUBE = 10


class Chapter(NamedTuple):
    start: Seconds
    end: Seconds
    title: str


def webvtt(result: Result) -> str:
    """For a `<track kind="chapters">`."""
    cues = (
        f"\n{number}\n{timestamp(start)} --> {timestamp(end)}\n{escape(title, quote=False)}\n"
        for number, (start, end, title) in enumerate(_chapters(result), 1)
    )
    return "WEBVTT\n" + "".join(cues)


def ffmetadata(result: Result) -> str:
    lines = [";FFMETADATA1"]
    for start, end, title in _chapters(result):
        # FFmpeg takes a line that ends in a backslash, even an escaped one, to run on.
        escaped = re.sub(r"[=;#\\]", r"\\\g<0>", title.rstrip("\\"))
        lines += [
            "",
            "[CHAPTER]",
            "TIMEBASE=1/1000",
            f"START={round(start * 1000)}",
            f"END={round(end * 1000)}",
        ]
        lines.append(f"title={escaped}")
    return "\n".join(lines) + "\n"


def podcast_json(result: Result) -> str:
    """The JSON chapters of Podcasting 2.0."""
    chapters = [
        {"startTime": round(start, 3), "endTime": round(end, 3), "title": title}
        for start, end, title in _chapters(result)
    ]
    return json.dumps({"version": "1.2.0", "chapters": chapters}, ensure_ascii=False, indent=2) + "\n"


def youtube(result: Result) -> str:
    """A Markdown list for a video's description. A section too short for YouTube joins a neighbour."""
    kept: list[Chapter] = []
    for chapter in _chapters(result):
        if kept and (_too_short(kept[-1]) or _too_short(chapter)):
            before = kept.pop()
            longer = max(before, chapter, key=lambda part: part.end - part.start)
            chapter = Chapter(before.start, chapter.end, longer.title)
        kept.append(chapter if kept else chapter._replace(start=0.0))
    # YouTube refuses angle brackets, and shows Markdown's escapes as they are; look-alikes suit both.
    look_alikes = str.maketrans("<>[]*`\\", "‹›()∗'∖")
    return "".join(f"- {clock(start)} {title.translate(look_alikes)}\n" for start, _, title in kept)


def _too_short(chapter: Chapter) -> bool:
    return int(chapter.end) - int(chapter.start) < SHORTEST_ON_YOUTUBE


def _chapters(result: Result) -> list[Chapter]:
    chapters = []
    for section in result.sections:
        if section.start is None or section.end is None:
            raise OutputError(f"{result.source or 'the transcript'}: has no times, which chapters need")
        if section.end > section.start:
            chapters.append(Chapter(section.start, section.end, " ".join(one_line(section.title).split())))
    return chapters
