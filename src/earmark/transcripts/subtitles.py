"""Read SRT, WebVTT and ASS.

pysubs2 reads ASS. Its SRT and WebVTT reader is not used: it takes a line with two inline times for a
new cue, and keeps cue names and notes as text.
"""

import re
import warnings
from collections.abc import Sequence

from earmark.errors import InputError
from earmark.language_codes import language_code
from earmark.records import Transcript
from earmark.transcripts.cues import Cue, cue_words
from earmark.transcripts.values import clean, clock_seconds, expecting, seconds, speaker_name

_CLOCK = r"(?:\d{1,9}:)?\d{1,3}:\d{1,2}(?:[.,]\d{1,9})?"
# The comma is YouTube's SBV, and the brackets are what Whisper prints while it runs.
TIMING = re.compile(rf"\[?({_CLOCK})(?:\s*(?:[-–—]{{1,3}} ?>|→)\s*|,(?=\d:))({_CLOCK})(?:\](.*)|\s.*)?")
_DAMAGED_TIMING = re.compile(r".{0,20}\d[:,.]\d.{0,20}-->.*|.{0,30}-->.{0,10}\d[:,.]\d.*")
# Teams pads nothing, so its "0:0:2.90" is 90 milliseconds past the second.
_UNPADDED = re.compile(r"--> \d:\d:\d\d?\.\d")
_MILLISECONDS = re.compile(r"\b(\d\d?:\d\d?:\d\d?)\.(\d\d?)\b")
_CUE_NUMBER = re.compile(r"[#-]?\d+[a-z.)]?")
_NOT_A_CUE = re.compile(r"(?:NOTE|STYLE|REGION|WEBVTT)\b|[\d:,. >-]+$")
_LANGUAGE = re.compile(r"^(?:note )?language *: *(\S+)", re.IGNORECASE | re.MULTILINE)
# pysubs2's own ways to find these take time that grows with the square of a line's length.
_ASS_TAGS = re.compile(r"\{[^{}]*\}")
_ASS_SPACE = re.compile(r"\\[hn]")
_ASS_DRAWING = re.compile(r"\\p[1-9]")
_ASS_FIELDS = "layer,start,end,style,name,marginl,marginr,marginv,effect,text"


def read_cues(text: str) -> Transcript:
    """SRT or WebVTT."""
    if _UNPADDED.search(text):
        text = _MILLISECONDS.sub(lambda time: f"{time[1]}.{time[2]:0>3}", text)
    rows = [row.strip() for row in clean(text).split("\n")]
    # A doubled line end leaves an empty line after every line.
    if not any(rows[1::2]):
        rows = rows[::2]
    starts = [
        index
        for index, row in enumerate(rows)
        if row and (TIMING.fullmatch(row) or ("-->" in row and _DAMAGED_TIMING.fullmatch(row)))
    ]
    header = rows[: starts[0]] if starts else rows
    numbered = bool(header and _CUE_NUMBER.fullmatch(header[-1]))
    cues, damaged = [], []
    for first, stop in zip(starts, [*starts[1:], len(rows)], strict=False):
        body = _cue_text(rows[first + 1 : stop], numbered=numbered, last=stop == len(rows))
        if timing := TIMING.fullmatch(rows[first]):
            cues.append(Cue(clock_seconds(timing[1]), clock_seconds(timing[2]), (timing[3] or "") + body))
        else:
            cues.append(Cue(None, None, body))
            damaged.append(first + 1)
    language = _LANGUAGE.search("\n".join(header))
    return Transcript(
        cue_words(cues),
        language=language_code(language and language[1]),
        duration=max((cue.end for cue in cues if cue.end), default=None),
        warnings=(f"damaged cue times, first at line {damaged[0]}, were estimated",) if damaged else (),
    )


def read_ass(text: str) -> Transcript:
    import pysubs2

    events = []
    for row in text.split("\n"):
        kind, _, rest = (part.strip() for part in row.partition(":"))
        fields = "".join(rest.lower().split()).replace("marked", "layer").replace("actor", "name")
        if kind.lower() == "format" and fields.endswith("text") and fields != _ASS_FIELDS:
            raise InputError("ASS whose events have other than the ten standard fields")
        if kind.lower() == "dialogue":
            events.append("Dialogue: " + ",".join(field.strip() for field in rest.split(",", 9)))
    with expecting("ASS"), warnings.catch_warnings(action="ignore"):
        parsed = pysubs2.SSAFile.from_string("[Events]\n" + "\n".join(events), format_="ass")
        # Effects are drawn as copies of one line on several layers.
        distinct = {
            (event.start, event.end, _ASS_TAGS.sub("", _ASS_SPACE.sub(" ", event.text))): event.name
            for event in parsed
            if not _ASS_DRAWING.search(event.text)
        }
    cues = [
        Cue(seconds(start, 1000), seconds(end, 1000), line, speaker_name(name))
        for (start, end, line), name in distinct.items()
    ]
    return Transcript(cue_words(cues), duration=max((cue.end for cue in cues if cue.end), default=None))


def _cue_text(rows: Sequence[str], *, numbered: bool, last: bool) -> str:
    """What stands between two timing lines, without notes and the next cue's name."""
    named = len(rows) > 1 and not rows[-2]
    if not last and rows and (named or (numbered and _CUE_NUMBER.fullmatch(rows[-1]))):
        rows = rows[:-1]
    text, *blocks = "\n".join(rows).split("\n\n")
    return "\n".join([text, *(block for block in blocks if not _NOT_A_CUE.match(block.strip()))])
