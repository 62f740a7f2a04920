"""Tell the markup of captions from text that only looks like it, such as "<nav>" or "List<String>"."""

import html
import re

from earmark.core.types import Seconds

INLINE_TIME = re.compile(r"<((?:\d{1,5}:)?\d\d:\d\d[.,]\d{1,3})>")
VOICE = re.compile(r"<v(?:\.[\w.-]{1,80})?\s([^<>]{1,200})>", re.IGNORECASE)
# The tags of WebVTT, and those of HTML that players honour in SRT and SAMI.
TAG = re.compile(
    r"""<rt>[^<]* | </v> | \{\\[^{}]*\} | \{y:[ibu]+\}
    | </? (?:[bius]|c|p|em|strong|span|font|ruby|rt|rp|lang|sub|sup|small|big) (?:[.\s][^<>\n]{0,200})? >""",
    re.IGNORECASE | re.VERBOSE,
)
_CLOSED = re.compile(r"</(?:[biuc]|em|strong|span|font)>", re.IGNORECASE)
_LINE_BREAK = re.compile(r"(?i:<br ?/?>|\[br\])|\\N")
_ENTITY = re.compile(r"&#?\w{1,30};")


def without_tags(text: str, *, subtitles: bool) -> str:
    """Outside subtitles, a tag that is never closed is being talked about."""
    if subtitles or _CLOSED.search(text):
        return TAG.sub("", _LINE_BREAK.sub("\n", text))
    return text


def unescaped(text: str) -> str:
    """Only whole entities: HTML's own rules would find one in "?a=1&copy=2"."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def inline_time(time: Seconds) -> str:
    """A word's time within a cue, as WebVTT writes it."""
    minutes, rest = divmod(round(time, 3), 60)
    return f"<{minutes // 60:.0f}:{minutes % 60:02.0f}:{rest:06.3f}>"
