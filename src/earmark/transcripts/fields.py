"""The usual names of a transcript's fields, and the usual ways to write a time, in JSON and in tables."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, NamedTuple

from earmark.core.errors import InputError

# In each list the better name comes first.
_TEXT = """punctuatedword display displaytext text word content body transcript transcription utterance
sentence caption subtitle dialogue speech spokentext transcripttext rawtext token value words line lines
phrase lexical message"""
_SPEAKER = """speakername speakerdisplayname speaker speakerlabel speakerid speakertag speakerindex spk spkid
who participantname participantrole participant talker voice character actor person username author role"""
_OTHER_SPEAKER = re.compile(r"speaker(?!s|.*(?:conf|score|prob|count|turn|change|type))\w+")
_CHANNEL = "channel channeltag channellabel channelindex channelid channelnumber"
_CONFIDENCE = "confidence probability conf prob score p"
_LANGUAGE = "language languagecode detectedlanguage lang locale"

_PER_SECOND = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0),
    **dict.fromkeys(("ms", "msec", "milli", "millis", "millisec", "millisecond", "milliseconds"), 1e3),
    **dict.fromkeys(("us", "micros", "microseconds"), 1e6),
    **dict.fromkeys(("ns", "nanos", "nanoseconds"), 1e9),
    "ticks": 1e7,
}
# whisper.cpp's bindings count hundredths; AssemblyAI counts milliseconds in all but the recording's length.
_OWN_UNIT = {"t0": ("start", 100), "t1": ("end", 100), "audioduration": ("duration", 1)}
_CLOCK_WORD = "timestamp|timecode|timespan|time|offset|position|ts|tc|at"
_TIME_NAME = re.compile(
    rf"""(?P<of>{_CLOCK_WORD}|[td]|audio|segment|word|result|relative)??
    (?: (?P<start>start(?:ed|s)?|begin|from|onset|in|[tx]min|st|bg)
    | (?P<end>end(?:ed|s)?|to|stop|finish|out|[tx]max|et|ed)
    | (?P<duration>duration|dur|length|d) | (?P<time>{_CLOCK_WORD}|t) )
    (?P<clock>(?:{_CLOCK_WORD}){{0,2}}) (?:in)? (?P<unit>{"|".join(_PER_SECOND)})? (?:hhmmss|mmss)?""",
    re.VERBOSE,
)
_NUMERAL = re.compile(r"(-?\d{1,18}(?:[.,]\d{0,20})?(?:e[-+]?\d\d?)?) ?(ms|s|sec|seconds?)?")
_CLOCK = re.compile(r"(?:(\d{1,5}):)?(\d{1,5}):(\d\d?(?:[.,]\d{1,9})?)(?:[:;]\d\d)?")
_ISO_DURATION = re.compile(r"(?:pt)?(?=\d)(?:(\d{1,5})h ?)?(?:(\d{1,9})m ?)?(?:(\d{1,9}(?:\.\d{1,12})?)s)?")


class TimeField(NamedTuple):
    rank: tuple[bool, bool, bool]
    """The lowest is the likeliest to hold the time: Gentle's "startOffset" counts characters."""
    key: str
    per_second: float | None
    """The unit, if the name gives one."""


class Fields(NamedTuple):
    """The keys of an item, by what they hold."""

    text: tuple[str, ...]
    speaker: tuple[str, ...]
    channel: tuple[str, ...]
    confidence: tuple[str, ...]
    language: tuple[str, ...]
    start: tuple[TimeField, ...]
    end: tuple[TimeField, ...]
    duration: tuple[TimeField, ...]


@lru_cache(maxsize=4096)
def plain_name(key: str) -> str:
    """ "starttime" from "startTime", "start_time" or "Start Time"."""
    return "".join(filter(str.isalnum, key[:100].lower()))


@lru_cache(maxsize=1024)
def fields_of(keys: tuple[str, ...]) -> Fields:
    names = {plain_name(key): key for key in keys}
    times: dict[str, list[TimeField]] = {"start": [], "end": [], "duration": []}
    for name, key in names.items():
        if name in _OWN_UNIT:
            role, unit = _OWN_UNIT[name]
            times[role].append(TimeField((False, False, role == "duration"), key, unit))
        elif found := _TIME_NAME.fullmatch(name):
            role = next((role for role in times if found[role]), "start")
            per_second = _PER_SECOND.get(found["unit"])
            rank = (bool(found["time"]), per_second is None, bool(found["clock"] or found["of"]))
            times[role].append(TimeField(rank, key, per_second))

    def among(usual: str) -> tuple[str, ...]:
        return tuple(names[name] for name in usual.split() if name in names)

    text = among(_TEXT)
    speaker = among(_SPEAKER) or tuple(key for name, key in names.items() if _OTHER_SPEAKER.fullmatch(name))
    return Fields(
        text,
        speaker or (among("name user") if text else ()),
        among(_CHANNEL),
        among(_CONFIDENCE),
        among(_LANGUAGE),
        *(tuple(sorted(fields)) for fields in times.values()),
    )


def read_time(value: Any, per_second: float = 1) -> float | None:
    """Seconds from "1.5s", "0:01.5", "PT1.5S", {"seconds": 1, "nanos": 5e8}, a date or a bare number."""
    if type(value) in (float, int):
        return float(value) / per_second
    if value is None or value == "":
        return None
    if isinstance(value, dict):
        parts = {plain_name(key): part for key, part in value.items()}
        if "relative" in parts:
            return read_time(parts["relative"], per_second)
        if parts.keys() <= _PER_SECOND.keys():
            return sum(float(part) / _PER_SECOND[unit] for unit, part in parts.items())
    written = value.strip().lower() if isinstance(value, str) else ""
    if found := _NUMERAL.fullmatch(written):
        return float(found[1].replace(",", ".")) / _PER_SECOND.get(found[2], per_second)
    if found := _CLOCK.fullmatch(written) or _ISO_DURATION.fullmatch(written):
        hours, minutes, rest = (float(part.replace(",", ".")) for part in found.groups("0"))
        return hours * 3600 + minutes * 60 + rest
    with suppress(ValueError):
        moment = datetime.fromisoformat(written.upper())
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    raise InputError(f"{str(value)[:20]!r} is not a time such as 1500, 1.5 or 0:01.5")


def is_time(value: Any) -> bool:
    try:
        return read_time(value) is not None
    except (ArithmeticError, TypeError, ValueError):
        return False
