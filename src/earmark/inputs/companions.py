"""Tell which of a folder's files belong to one recording, and which of them to read.

Captions that Zoom saves on a computer keep the time of day, so they are read only if there is no recording.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import TypeAlias

from earmark.core.errors import InputError
from earmark.core.scripts import UNSPACED_LETTERS
from earmark.system.files import folded_name
from earmark.transcripts import read_transcript, sniff

Kind: TypeAlias = str
"""What `sniff` gives; or "unreadable"; or, for a file that was not opened, "known" or "export"."""
Pair: TypeAlias = tuple[Path | None, Path | None]
"""A recording and its transcript, of which either may be missing."""
WordPairs: TypeAlias = Counter[tuple[str, str]]

_FINEST_FIRST = ("words", "cues", "text")
_LEAST_SHARED = 0.8
_WORD = re.compile(rf"[{UNSPACED_LETTERS}]|\w+")

# What follows a recording's name in the names of its other files.
_LANGUAGE = r"[a-z]{2}(?:[-_][a-z0-9]+)*|eng|deu|ger|fra|fre|spa|por|ita|nld|dut|rus|zho|chi|jpn"
_TAG = re.compile(
    r"(?:\.|_|-| - | (?=transcript))(?P<role>cc|sdh|transcript|captions|subtitles|labels)$"
    r"|(?:\.| - |new)(?P<aside>(?:live_)?chat|chapters)$"
    rf"|\.(?P<language>{_LANGUAGE})$"
)
_VIEW = re.compile(r"(?:_(?:as|avo|gvo|gallery))?_\d{3,4}x\d{3,4}$")
_DOWNLOADED_AGAIN = re.compile(r" ?\(\d+\)$")

_ZOOM_CLOUD = re.compile(r"gmt\d{8}-\d{6}")
# What Zoom saves on a computer has fixed names, in a folder for each meeting.
_ZOOM_RECORDING = re.compile(r"(?:audio|video)(\d{9,})|audio_only(?:_(\d+))?|zoom_(\d+)")
_ZOOM_CAPTIONS = re.compile(r"(?:meeting_saved_)?closed_caption")
_ZOOM_CHAT = re.compile(r"(?:meeting_saved|(?P<meeting>.*?))[ ._-]*(?:new_?)?chat(?: ?\(\d+\))?\.txt")
_ZOOM_SUBTITLES = re.compile(r".*\.(?:cc|transcript)(?: ?\(\d+\))?\.vtt")


def pair_up(
    recordings: Sequence[Path], transcripts: Mapping[Path, Kind], language: str | None
) -> tuple[list[Pair], dict[Path, str]]:
    """What to read, and why each of the other files is passed over."""
    passed_over = dict(_zoom_asides(recordings, transcripts))
    owners: dict[str, list[Path]] = defaultdict(list)
    beside: dict[Path, list[Path]] = {}
    for recording, *views in _one_list_for_each_recording(recordings):
        passed_over |= dict.fromkeys(views, f"is another view of {recording.name}")
        beside[recording] = []
        for name in {name for file in (recording, *views) for name in _recording_names(file)}:
            owners[name].append(recording)

    alone: dict[str, list[Path]] = defaultdict(list)
    for path in (path for path in transcripts if path not in passed_over):
        names = list(_names(path))
        name, tags = next((named for named in names if named[0] in owners), names[-1])
        if name not in owners:
            alone["closed_caption" if _ZOOM_CAPTIONS.fullmatch(name) else name].append(path)
        elif "aside" in tags:
            passed_over[path] = f"goes with {owners[name][0].name}, and is not what was said"
        else:
            for recording in owners[name]:
                beside[recording].append(path)

    pairs: list[Pair] = []
    for recording, rivals in beside.items():
        best = next(iter(_best_first(_as_spoken(rivals, recording, language), transcripts)), None)
        pairs.append((recording, best))
        reason = f"{best.name} is used" if best else "it may be a translation"
        passed_over |= {path: f"goes with {recording.name}, and {reason}" for path in rivals if path != best}
    for rivals in alone.values():
        same = dict(_repeats(rivals, transcripts, language))
        pairs += ((None, path) for path in rivals if path not in same)
        passed_over |= {path: f"goes with {best.name}, which is read" for path, best in same.items()}
    return pairs, passed_over


def holds_parts_of(folder: Path, recordings: Sequence[Path]) -> bool:
    """Whether a subfolder holds Zoom's separate tracks of a meeting that is among `recordings`."""
    return folder.name == "Audio Record" and any(map(_zoom_number, recordings))


def _zoom_asides(recordings: Sequence[Path], transcripts: Mapping[Path, Kind]) -> Iterator[tuple[Path, str]]:
    """A chat bears its meeting's name, or none. Elsewhere, "chat" may be the title of a talk."""
    recorded = {_stem(path)[0] for path in recordings}
    meetings: dict[str, Path] = {}
    for path in filter(_is_from_zoom, (*recordings, *transcripts)):
        name, _ = list(_names(path))[-1]
        meetings.setdefault("", path)
        meetings.setdefault(_DOWNLOADED_AGAIN.sub("", name), path)
    recording = next(filter(_zoom_number, recordings), None)
    for path in (path for path in transcripts if _stem(path)[0] not in recorded):
        chat = _ZOOM_CHAT.fullmatch(folded_name(path.name))
        if chat and (meeting := meetings.get(chat["meeting"] or "")):
            yield path, f"goes with {meeting.name}, and is not what was said"
        elif recording and _ZOOM_CAPTIONS.fullmatch(path.stem):
            yield path, f"goes with {recording.name}, but keeps another clock"


def _is_from_zoom(path: Path) -> bool:
    name = folded_name(path.name)
    if _ZOOM_CHAT.fullmatch(name):
        return False
    is_from_cloud = _ZOOM_CLOUD.match(name) or _ZOOM_SUBTITLES.fullmatch(name)
    return bool(is_from_cloud or _zoom_number(path) or _ZOOM_CAPTIONS.fullmatch(path.stem))


def _zoom_number(recording: Path) -> str | None:
    found = _ZOOM_RECORDING.fullmatch(recording.stem)
    return found and next(filter(None, found.groups()), "0")


def _one_list_for_each_recording(recordings: Sequence[Path]) -> Iterator[list[Path]]:
    """Files that their names show to be views of one recording, the one with only its sound first."""
    named = defaultdict(list)
    for recording in recordings:
        number = _zoom_number(recording)
        named[f"/{number}" if number else _recording_names(recording)[-1]].append(recording)
    for files in named.values():
        views = [file for file in files if _zoom_number(file) or _VIEW.search(_stem(file)[0])]
        first, *others = [file for file in files if file not in views] or [views.pop(0)]
        yield [first, *views]
        yield from ([other] for other in others)


def _recording_names(recording: Path) -> list[str]:
    stem, copy = _stem(recording)
    return [folded_name(recording.name), stem + copy, _VIEW.sub("", stem) + copy]


def _names(transcript: Path) -> Iterator[tuple[str, dict[str, str]]]:
    """The names of the recordings that it may belong to, longest first, each with the tags that follow."""
    stem, copy = _stem(transcript)
    tags: dict[str, str] = {}
    yield stem + copy, tags
    while (tag := _TAG.search(stem, 1)) and tag.lastgroup not in tags:
        assert tag.lastgroup is not None
        stem, tags = stem[: tag.start()], tags | {tag.lastgroup: tag[tag.lastgroup]}
        yield stem + copy, tags


def _stem(path: Path) -> tuple[str, str]:
    """The name without its extension, and apart from it any " (2)" that a browser added."""
    stem = folded_name(path.stem)
    bare = _DOWNLOADED_AGAIN.sub("", stem)
    return bare, stem.removeprefix(bare)


def _tags(transcript: Path, recording: Path | None = None) -> dict[str, str]:
    names = list(_names(transcript))
    own = _recording_names(recording) if recording else ()
    return next((tags for name, tags in names if name in own), names[-1][1])


def _as_spoken(rivals: Sequence[Path], recording: Path | None, language: str | None) -> list[Path]:
    """Those that their names do not show to be translations, which hold words that were never said."""
    tags = {path: _tags(path, recording).get("language", "") for path in rivals}
    original = [path for path, tag in tags.items() if not tag or tag.endswith("-orig")]
    if language:
        return [path for path, tag in tags.items() if path in original or tag[:2] == language[:2].lower()]
    return list(rivals) if len({tag[:2] for tag in tags.values()} - {""}) <= 1 else original


def _best_first(rivals: Sequence[Path], kinds: Mapping[Path, Kind]) -> list[Path]:
    def faults(path: Path) -> tuple[int, ...]:
        kind: Kind | None = kinds[path]
        if kind in ("known", "export"):
            with suppress(InputError):
                kind = sniff(path)
        role = _tags(path).get("role")
        return (
            kind not in _FINEST_FIRST,
            kinds[path] == "export",
            role == "labels",
            _FINEST_FIRST.index(kind) if kind in _FINEST_FIRST else 0,
            role == "cc",  # Live captions are rougher than a transcript that is made afterwards.
            kinds[path] != "known",
            -path.stat().st_size if os.path.exists(path) else 0,  # noqa: PTH110
        )

    return sorted(rivals, key=faults) if len(rivals) > 1 else list(rivals)


def _repeats(
    rivals: Sequence[Path], kinds: Mapping[Path, Kind], language: str | None
) -> Iterator[tuple[Path, Path]]:
    """Among transcripts of one name and no recording, each that adds nothing, with the one that is read."""
    if len(rivals) == 1 or all(kinds[path] == "known" for path in rivals):
        return
    said = [path for path in rivals if "aside" not in _tags(path)]
    words = {path: found for path in _best_first(said, kinds) if (found := _word_pairs(path)) is not None}
    if not words:
        return
    most = max(counts.total() for counts in words.values())
    # One that is empty or cut off must not stand for the rest.
    ranked = sorted(words, key=lambda path: words[path].total() < _LEAST_SHARED * most)
    read: list[Path] = []
    for path in ranked:
        if same := next((other for other in read if _is_same(path, other, words)), None):
            yield path, same
        else:
            read.append(path)
    spoken = _as_spoken(read, None, language)
    if spoken and (language or any(_tags(path).get("language", "").endswith("-orig") for path in spoken)):
        yield from ((path, spoken[0]) for path in read if path not in spoken)
    yield from ((path, (spoken or read)[0]) for path in rivals if path not in said)


def _is_same(path: Path, other: Path, words: Mapping[Path, WordPairs]) -> bool:
    """A shared name may be chance, so the words decide, unless the names say that it is one meeting."""
    roles = {_tags(file).get("role") for file in (path, other)}
    if _ZOOM_CLOUD.match(folded_name(path.name)) or roles == {"cc", "transcript"}:
        return True
    return (words[path] & words[other]).total() >= _LEAST_SHARED * words[path].total()


def _word_pairs(path: Path) -> WordPairs | None:
    """None if the file cannot be read. Pairs, since any two long texts share most of their single words."""
    try:
        words = _WORD.findall(read_transcript(path).text.casefold())
    except InputError:
        return None
    return Counter(pairwise(["", *words]))
