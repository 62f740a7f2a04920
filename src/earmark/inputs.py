"""Turn the paths that users name into items of work."""

import glob
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from earmark.errors import InputError
from earmark.export.stamp import is_export, is_report
from earmark.files import HEAD_BYTES, content_type, folded_name, parse_json, read_head
from earmark.options import StrPath
from earmark.transcripts import is_transcript, read_transcript
from earmark.transcripts.kinds import MEDIA_EXTENSIONS, kind_of
from earmark.transcripts.vendors import SIGNATURE, shape_of

# The kinds of transcript that a folder is searched for; those with the finest times come first.
_PREFERENCE = ("json", "ctm", "textgrid", "cues", "ass", "text")
_TEXT_EXTENSIONS = (".txt", ".text", ".srt", ".vtt")
_SHARED_WITH_SOURCE_CODE = (".ts", ".mts")
# A library among the files is never even opened: on Unix, closing it would drop SQLite's locks.
_CLUTTER = re.compile(
    r"[.~].*|__macosx|@eadir|\$recycle\.bin|.*(?:\.part|\.crdownload|\.bak|~|\.sqlite(?:-wal|-shm|-journal)?)",
    re.IGNORECASE,
)
_NOT_SPEECH = re.compile(r"(?:readme|licen[cs]e|copying|changelog|requirements)\b", re.IGNORECASE)
_WINDOWS_HIDDEN = 2
_TAG = re.compile(
    r"\.(?:[a-z]{2}(?:[-_][a-z0-9]+)*|eng|deu|ger|fra|fre|spa|por|ita|nld|dut|rus|zho|chi|jpn|sdh|transcript)$"
)
_FEWEST_WORDS_A_SECOND = 0.4
_UNOPENED = "unopened"

Known: TypeAlias = Mapping[Path, Path | None]
"""Transcripts that are unchanged since they were read, each with its recording. They need not be opened."""


@dataclass(frozen=True, slots=True)
class Item:
    """A recording, a transcript, or the two together."""

    media: Path | None
    transcript: Path | None
    name: str
    """What results and messages call it."""
    folder: Path = Path()
    """Where it lies within the folder that was searched."""


def item_for(path: StrPath) -> Item:
    """One file, as a recording or a transcript by its content."""
    file = Path(path)
    try:
        text = is_transcript(file)
    except InputError:
        # Reading it will fail again, in its turn among the other inputs.
        text = True
    return Item(None, file, str(path)) if text else Item(file, None, str(path))


def find_items(
    paths: Iterable[StrPath], *, language: str | None = None, known: Known | None = None
) -> list[Item]:
    """The items in files, folders and patterns such as "*.mp3", each once and in order.

    What cannot be read is an item too, so that it is reported. `language` chooses among subtitles.
    """
    items: dict[str, Item] = {}
    for path in (match for pattern in paths for match in _expand(pattern)):
        for item in _in_tree(Path(path), language, known or {}) if os.path.isdir(path) else [item_for(path)]:  # noqa: PTH112
            items.setdefault(os.path.realpath(item.name), item)
    return list(items.values())


def _expand(pattern: StrPath) -> Sequence[StrPath]:
    """Windows' shells leave wildcards to the program."""
    text = os.fspath(pattern)
    if os.path.lexists(text) or not re.search(r"[*?]", text):
        return [pattern]
    # Brackets are common in names, and no wildcard on Windows.
    return sorted(glob.glob(text.replace("[", "[[]"), recursive=True)) or [pattern]  # noqa: PTH207


def _in_tree(root: Path, language: str | None, known: Known) -> list[Item]:
    items: list[Item] = []
    exports: list[Item] = []
    pending = [root]
    while pending:
        folder = pending.pop()
        try:
            with os.scandir(folder) as listing:
                entries = sorted(filter(_is_visible, listing), key=lambda entry: entry.name)
            pending += (Path(entry) for entry in reversed(entries) if entry.is_dir(follow_symlinks=False))
            kinds = _kinds([Path(entry) for entry in entries if entry.is_file()], known)
        except OSError:
            items.append(Item(None, folder, str(folder)))
            continue
        ours = [
            path for path, kind in kinds.items() if kind not in (None, "media", _UNOPENED) and is_export(path)
        ]
        place = folder.relative_to(root)
        exports += (Item(None, path, str(path), place) for path in ours if ".chapters." not in path.name)
        kinds.update(dict.fromkeys(ours))
        items += _paired({path: kind for path, kind in kinds.items() if kind}, place, language)
    # A folder of nothing but Earmark's own transcripts was named in order to have them read.
    only_ours = (not item.media and Path(item.name) in known and is_export(Path(item.name)) for item in items)
    return items + exports if exports and all(only_ours) else items


def _is_visible(entry: os.DirEntry[str]) -> bool:
    hidden = os.name == "nt" and getattr(entry.stat(), "st_file_attributes", 0) & _WINDOWS_HIDDEN
    return not hidden and not _CLUTTER.fullmatch(entry.name)


def _kinds(files: Sequence[Path], known: Known) -> dict[Path, str | None]:
    """A known transcript is opened after all if its recording, or a rival for that recording, is new."""
    kinds = {path: _UNOPENED if path in known else _kind(path) for path in files}
    recordings = _by_name(path for path, kind in kinds.items() if kind == "media")
    owners = {path: _owners(path, recordings) for path, kind in kinds.items() if kind not in (None, "media")}
    claims = Counter(recording for owned in owners.values() for recording in owned)
    for path, owned in owners.items():
        if path in known and owned and (known[path] not in owned or max(map(claims.__getitem__, owned)) > 1):
            kinds[path] = _kind(path)
    return kinds


def _by_name(recordings: Iterable[Path]) -> dict[str, list[Path]]:
    named = defaultdict(list)
    for recording in recordings:
        for name in {recording.stem, recording.name}:
            named[folded_name(name)].append(recording)
    return named


def _owners(transcript: Path, recordings: Mapping[str, list[Path]]) -> list[Path]:
    """The recordings that a transcript is named after."""
    stem = folded_name(transcript.stem)
    return recordings.get(stem) or recordings.get(_TAG.sub("", stem), [])


def _kind(path: Path) -> str | None:
    """ "media", a kind of transcript, or None for a file that is neither."""
    extension = path.suffix.lower()
    if extension in MEDIA_EXTENSIONS and extension not in _SHARED_WITH_SOURCE_CODE:
        return "media"
    try:
        if (head := read_head(path)) is None:
            sounds = extension in MEDIA_EXTENSIONS or content_type(path).startswith(("audio/", "video/"))
            return "media" if sounds else None
        kind = kind_of(head, path)
        if kind == "text":
            prose = head.strip() and not is_report(head) and not _NOT_SPEECH.match(path.name)
            wanted = bool(prose) and extension in _TEXT_EXTENSIONS
        elif kind == "json":
            wanted = _holds_words(head, whole=path.stat().st_size <= HEAD_BYTES)
        else:
            wanted = kind in _PREFERENCE and not is_report(head)
    except (InputError, OSError):
        return "text" if extension in (*_TEXT_EXTENSIONS, ".json", ".ctm", ".ass", ".textgrid") else None
    return kind if wanted else None


def _holds_words(head: str, *, whole: bool) -> bool:
    try:
        return shape_of(parse_json(head)) is not None if whole else bool(SIGNATURE.search(head))
    except InputError:
        return bool(SIGNATURE.search(head))


def _paired(kinds: dict[Path, str], place: Path, language: str | None) -> Iterator[Item]:
    """One folder's items. Transcripts named after a recording go with it."""
    recordings = _by_name(path for path, kind in kinds.items() if kind == "media")
    owners = {path: _owners(path, recordings) for path, kind in kinds.items() if kind != "media"}
    beside: dict[Path, dict[Path, str]] = defaultdict(dict)
    for path, owned in owners.items():
        for recording in owned:
            beside[recording][path] = kinds[path]
    for path, kind in kinds.items():
        if kind == "media":
            yield Item(path, _best_transcript(path, beside[path], language), str(path), place)
        elif not owners[path]:
            yield Item(None, path, str(path), place)


def _best_transcript(recording: Path, choices: dict[Path, str], language: str | None) -> Path | None:
    tags = {path: _language_tag(path, recording) for path in choices}
    original = [path for path, tag in tags.items() if not tag or tag.endswith("-orig")]
    if language:
        usable = [path for path, tag in tags.items() if tag[:2] == language[:2].lower()] + original
    else:
        # Among several languages all but one are translations, which hold words that were never said.
        usable = list(choices) if len({tag[:2] for tag in tags.values()} - {""}) <= 1 else original
    best = min(usable, key=lambda path: (_UNOPENED, *_PREFERENCE).index(choices[path]), default=None)
    return None if best and choices[best] == "text" and _is_notes(best, recording) else best


def _language_tag(transcript: Path, recording: Path) -> str:
    tag = folded_name(transcript.stem).removeprefix(folded_name(recording.stem)).lstrip(".")
    return "" if tag in ("cc", "sdh", "transcript", recording.suffix[1:].lower()) else tag


def _is_notes(text: Path, recording: Path) -> bool:
    """Show notes are named after their recording too, but are far too short to be what was said."""
    from earmark.audio import probe

    try:
        spoken = read_transcript(text).text
        duration = probe(recording).duration or 0.0
    except InputError:
        return False
    # Counted in bytes, since not every script has spaces.
    return len(spoken.encode()) / 6 < max(_FEWEST_WORDS_A_SECOND * duration, 0.1)
