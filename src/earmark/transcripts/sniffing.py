"""A cheap look at a file, for the search of a folder."""

import re
from pathlib import Path
from typing import Literal, TypeAlias

from earmark.core.errors import InputError
from earmark.core.records import Transcript
from earmark.core.types import StrPath
from earmark.system.files import HEAD_BYTES, naming, read_head
from earmark.transcripts.kinds import MARKDOWN_EXTENSIONS, TRANSCRIPT_XML, Kind, kind_of
from earmark.transcripts.reading import load
from earmark.transcripts.values import TierError, UnknownFormatError

Timing: TypeAlias = Literal["words", "cues", "text"]

# Source code and logs are text too, and may have times or names on their lines.
_PROSE = (".txt", ".text", ".srt", ".vtt")
_DOCUMENTS = (*MARKDOWN_EXTENSIONS, ".docx", ".html", ".htm")
_TIMED = (*_PROSE, *_DOCUMENTS, ".lrc", ".sbv", ".sub", ".csv", ".tsv", "")
_LONGEST_WORD = 20
_KEY = re.compile(r'"([\w ]{1,40})"\s*:')
_SPEECH_LISTS = {"segments", "chunks", "transcript", "transcripts", "transcription", "utterances"}
_WORD_LISTS = {"word", "words", "tokens", "items", "elements", "alternatives", "tOffsetMs", "Items"}
_BEFORE_WHISPERS_SEGMENTS = {"task", "language", "duration", "text"}


def sniff(path: StrPath) -> str | None:
    """What a folder's search should make of a file.

    "words" has a time for each word, "cues" has times for cues, lines or turns, "text" is untimed prose,
    and None is no transcript. Raises InputError for a transcript that cannot be read.
    """
    file, extension = Path(path), Path(path).suffix.lower()
    if (head := read_head(path)) is None:
        if extension != ".docx":
            return None
        text = load(path)
        head, whole = text[:HEAD_BYTES], len(text) <= HEAD_BYTES
    else:
        whole = file.stat().st_size <= HEAD_BYTES
    with naming(path):
        return _timing(head, file, whole=whole)


def _timing(head: str, file: Path, *, whole: bool) -> Timing | None:
    from earmark.transcripts.parsing import parse

    extension = file.suffix.lower()
    kind = kind_of(head, file)
    if not head.strip() or (kind in ("text", "html") and extension not in _TIMED):
        return None
    # These cannot be read in part.
    nested = kind in ("json", "xml", "textgrid")
    if nested and not whole:
        return _timing_by_names(head + _later_parts(file), kind)
    try:
        transcript = parse(head if whole else head.rpartition("\n")[0] or head, file)
    except UnknownFormatError:
        return None
    except TierError:
        return "cues"
    except InputError:
        if nested and not _timing_by_names(head, kind):
            return None
        raise
    timing = _finest_times(transcript)
    if timing != "text" or kind not in ("text", "html") or extension in _PROSE:
        return timing
    # Most documents are not transcripts. One that is, without times, at least has speakers throughout.
    speakers = [word.speaker for word in transcript.words]
    dialogue = len(set(speakers) - {None}) > 1 and speakers.count(None) < len(speakers) / 4
    return "text" if dialogue and extension in _DOCUMENTS else None


def _finest_times(transcript: Transcript) -> Timing:
    words = transcript.words
    if words and words[0].start is None:
        return "text"
    # In a script without spaces, a whole cue may be one long word.
    guessed = sum(word.estimated or len(word.text) > _LONGEST_WORD for word in words)
    return "words" if guessed < len(words) / 2 else "cues"


def _later_parts(file: Path) -> str:
    """The middle and the end, well enough to show names in ASCII. JSON may open with one very long text."""
    with file.open("rb") as stream:
        stream.seek(file.stat().st_size // 2)
        middle = stream.read(HEAD_BYTES // 4)
        stream.seek(-HEAD_BYTES // 4, 2)
        return (middle + stream.read()).replace(b"\0", b"").decode("latin-1")


def _timing_by_names(text: str, kind: Kind) -> Timing | None:
    from earmark.transcripts.fields import fields_of

    if kind != "json":
        return "words" if kind == "textgrid" else "cues" if re.search(f"(?i){TRANSCRIPT_XML}", text) else None
    keys = tuple(dict.fromkeys(_KEY.findall(text)))
    fields = fields_of(keys[:500])
    timed = fields.text and fields.start and (fields.end or fields.duration or fields.speaker)
    listed = _SPEECH_LISTS.intersection(keys) and (fields.text or fields.start)
    if not (timed or listed or (fields.text and _BEFORE_WHISPERS_SEGMENTS.issuperset(keys))):
        return None
    return "words" if _WORD_LISTS.intersection(keys) else "cues"
