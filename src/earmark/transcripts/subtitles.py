"""Read SRT, WebVTT, ASS and SAMI."""

import re
from collections.abc import Sequence

from earmark.core.language_codes import language_code
from earmark.core.records import Transcript
from earmark.transcripts.cues import cue_words
from earmark.transcripts.markup import TAG, VOICE, unescaped
from earmark.transcripts.values import Draft, clean, clock_seconds, expecting, padded, seconds, speaker_name

_CLOCK = r"(?:\d{1,9}:)?\d{1,3}:\d{1,2}(?:[.,]\d{1,9})?"
# Settings may follow, of which a download may have cut off the last.
_TIMING = re.compile(rf"({_CLOCK})\s*(?:[-–—]{{1,3}} ?>|→)\s*({_CLOCK})(?:\s+\w+:\S+)*(?:\s+[a-z]+:?$)?")
_DAMAGED_TIMING = re.compile(r"(?![^\W\d]{2})(?:.{0,20}\d[:,.]\d.{0,20}-->|.{0,30}-->.{0,10}\d[:,.]\d).*")
_CUE_NUMBER = re.compile(r"[#-]?\d+[a-z.)]?")
_WEBEX_CUE_NAME = re.compile(r'\d+ +"(.*)" +\(\d+\)')
_NOT_A_CUE = re.compile(r"(?:NOTE|STYLE|REGION|WEBVTT)\b|[\d:,. >-]+$")
_LANGUAGE = re.compile(r"^(?:note )?language *: *(\S+)", re.IGNORECASE | re.MULTILINE)
_ASS_TAGS = re.compile(r"\{[^{}]*\}")
_ASS_SPACE = re.compile(r"\\[hn]")
_ASS_DRAWING = re.compile(r"\\p[1-9]")
_ASS_FIELDS = ["layer", "start", "end", "style", "name", "marginl", "marginr", "marginv", "effect", "text"]

_CUT_OFF_TAG = re.compile(r"<[/\w:.]{0,20}\Z")
_SAMI_SYNC = re.compile(r"<sync\s[^<>]{0,200}?start\s*=\s*[\"']?(\d+)[^<>]{0,200}>", re.IGNORECASE)
_SAMI_PARAGRAPH = re.compile(r"<p(\s[^<>]{0,200})?>", re.IGNORECASE)
_SAMI_CLASS = re.compile(r"class\s*=\s*[\"']?([\w-]+)", re.IGNORECASE)
_SAMI_TAG = re.compile(r"<!--[^<>]*>|<(?!br\b)/?[a-z][^<>]{0,300}>", re.IGNORECASE)


def are_cues(rows: Sequence[str]) -> bool:
    """Cues that have neither numbers nor markup are timed text like any other."""
    first = next((index for index, row in enumerate(rows[:12]) if _TIMING.fullmatch(row)), None)
    marked = (TAG.search(row) or VOICE.search(row) for row in rows)
    return first is not None and bool(_CUE_NUMBER.fullmatch(rows[first - 1]) or any(marked))


def read_cues(text: str) -> Transcript:
    """SRT or WebVTT."""
    rows = [row.strip() for row in _CUT_OFF_TAG.sub("", padded(clean(text)).rstrip()).split("\n")]
    # A doubled line end leaves an empty line after every line.
    if not any(rows[1::2]):
        rows = rows[::2]
    starts = [
        index
        for index, row in enumerate(rows)
        if row and (_TIMING.match(row) or ("-->" in row and _DAMAGED_TIMING.fullmatch(row)))
    ]
    header = rows[: starts[0]] if starts else rows
    numbered = bool(header and _CUE_NUMBER.fullmatch(header[-1]))
    cues, damaged = [], []
    for first, stop in zip(starts, [*starts[1:], len(rows)], strict=False):
        body = _cue_text(rows[first + 1 : stop], numbered=numbered, last=stop == len(rows))
        if timing := _TIMING.match(rows[first]):
            named = _WEBEX_CUE_NAME.fullmatch(rows[first - 1])
            if any(map(str.isalpha, beside := rows[first][timing.end() :])):
                body = f"{beside}\n{body}"
            start, end = map(clock_seconds, timing.groups())
            cues.append(Draft(body, start, end, speaker=speaker_name(named and named[1])))
        else:
            cues.append(Draft(body))
            damaged.append(first + 1)
    language = _LANGUAGE.search("\n".join(header))
    return Transcript(
        cue_words(cues),
        language=language_code(language and language[1]),
        duration=max((cue.end for cue in cues if cue.end), default=None),
        warnings=(f"damaged cue times, first at line {damaged[0]}, were estimated",) if damaged else (),
    )


def read_ass(text: str) -> Transcript:
    fields = _ASS_FIELDS
    # Effects are drawn as copies of one line on several layers.
    distinct = {}
    with expecting("ASS"):
        for row in text.split("\n"):
            kind, _, rest = (part.strip() for part in row.partition(":"))
            if kind.lower() == "format" and rest.lower().endswith("text"):
                fields = "".join(rest.lower().replace("actor", "name").split()).split(",")
            elif kind.lower() == "dialogue" and not _ASS_DRAWING.search(rest):
                event = dict(zip(fields, rest.split(",", len(fields) - 1), strict=False))
                start, end = clock_seconds(event["start"]), clock_seconds(event["end"])
                line = _ASS_TAGS.sub("", _ASS_SPACE.sub(" ", event["text"]))
                distinct[start, end, line] = Draft(line, start, end, speaker=speaker_name(event.get("name")))
    cues = distinct.values()
    return Transcript(cue_words(cues), duration=max((cue.end for cue in cues if cue.end), default=None))


def read_sami(text: str) -> Transcript:
    """Each class of paragraph is a language. The first is the one that players show."""
    _, *syncs = _SAMI_SYNC.split(text)
    languages: dict[str, list[Draft]] = {}
    for time, body in zip(syncs[::2], syncs[1::2], strict=True):
        start, speaker = seconds(time, 1000), None
        bare, *paragraphs = _SAMI_PARAGRAPH.split(body)
        paragraphs = paragraphs or ["", bare]
        for attributes, words in zip(paragraphs[::2], paragraphs[1::2], strict=True):
            words = _SAMI_TAG.sub("", " ".join(words.split()))
            if "source" in (attributes or "").lower():
                speaker = speaker_name(unescaped(words).strip(" :\xa0"))
                continue
            named = _SAMI_CLASS.search(attributes or "")
            cues = languages.setdefault(named[1].lower() if named else next(iter(languages), ""), [])
            if cues and cues[-1].start != start:
                cues[-1].end = start
            cues.append(Draft(words, start, speaker=speaker))
    shown = next(iter(languages.values()), [])
    return Transcript(cue_words(cue for cue in shown if unescaped(cue.text.lower()).strip()))


def _cue_text(rows: Sequence[str], *, numbered: bool, last: bool) -> str:
    """What stands between two timing lines, without notes and the next cue's name."""
    named = len(rows) > 1 and not rows[-2]
    if not last and rows and (named or (numbered and _CUE_NUMBER.fullmatch(rows[-1]))):
        rows = rows[:-1]
    text, *blocks = "\n".join(rows).split("\n\n")
    return "\n".join([text, *(block for block in blocks if not _NOT_A_CUE.match(block.strip()))])
