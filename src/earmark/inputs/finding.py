"""Turn the paths that users name into items of work."""

import glob
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from earmark.core.errors import InputError
from earmark.core.types import StrPath
from earmark.inputs import companions
from earmark.system import manifest
from earmark.system.files import content_type, read_head
from earmark.transcripts import is_transcript, sniff
from earmark.transcripts.kinds import MEDIA_EXTENSIONS

_SHARED_WITH_SOURCE_CODE = (".ts", ".mts")
_ONLY_FOR_TRANSCRIPTS = (".srt", ".vtt", ".sbv", ".ass", ".ttml", ".dfxp", ".ctm", ".textgrid", ".eaf")
_UNOPENED = {
    "is hidden": r"\..*",
    "is kept by the system or another program": r"~\$.*|__macosx|@eadir|\$recycle\.bin",
    "is a backup or an unfinished download": r".*(?:\.part|\.crdownload|\.bak|~)",
    # On Unix, closing a library's file would drop SQLite's locks.
    "is a database": r".*\.sqlite(?:-wal|-shm|-journal)?",
}
_ABOUT_THE_FOLDER = ("readme", "license", "licence", "copying", "changelog", "requirements")
_WINDOWS_HIDDEN = 2


@dataclass(frozen=True, slots=True)
class Item:
    """A recording, a transcript, or the two together."""

    media: Path | None
    transcript: Path | None
    name: str
    """What results and messages call it."""
    folder: Path = Path()
    """Where it lies within the folder that was searched."""

    @property
    def files(self) -> list[Path]:
        return [file for file in (self.media, self.transcript) if file is not None]


class Skipped(NamedTuple):
    """Something in a folder that is part of no item."""

    path: Path
    reason: str


class NotAFileError(InputError, OSError):
    """A pipe or a device, which cannot be read twice and may never end."""


def refuse_stream(path: StrPath) -> None:
    if _is_stream(Path(path)):
        raise NotAFileError(f"{path}: is a pipe or a device: save it as a file first")


def item_for(path: StrPath) -> Item:
    """One file, as a recording or a transcript by its content."""
    file = Path(path)
    refuse_stream(path)
    try:
        text = is_transcript(file)
    except InputError:
        # Reading it will fail again, in its turn among the other inputs.
        text = True
    return Item(None, file, str(path)) if text else Item(file, None, str(path))


def find_items(
    paths: Iterable[StrPath],
    *,
    language: str | None = None,
    known: Collection[Path] | None = None,
    skipped: Callable[[Skipped], object] = lambda _: None,
) -> list[Item]:
    """The items in files, folders and patterns such as "*.mp3", each once and in order.

    What cannot be read is an item too, so that it is reported. `language` chooses among subtitles.
    `known` transcripts are unchanged since they were read, and are opened only if they have a rival.
    """
    items: dict[str, Item] = {}
    for pattern in paths:
        for path in _expand(pattern):
            if os.path.isdir(path):  # noqa: PTH112  (Path.is_dir raises in a folder that is closed to us)
                found = _in_tree(Path(path), language, known or (), skipped)
            elif path != pattern and _is_stream(Path(path)):
                found = []
                skipped(Skipped(Path(path), "is a pipe or a device"))
            else:
                found = [item_for(path)]
            for item in found:
                items.setdefault(os.path.realpath(item.name), item)
    return list(items.values())


def never_read(skipped: Iterable[Skipped], read: Iterable[Path]) -> list[Skipped]:
    """Each once, and none that was read after all, as when it was also named by itself."""
    files = set(read)
    return [entry for entry in dict.fromkeys(skipped) if entry.path not in files]


def looks_like_media(path: Path) -> bool:
    """Whether a file is named, or starts, as audio or video is."""
    return path.suffix.lower() in MEDIA_EXTENSIONS or content_type(path).startswith(("audio/", "video/"))


def _is_stream(path: Path) -> bool:
    return os.path.exists(path) and not (path.is_file() or path.is_dir())  # noqa: PTH110


def _expand(pattern: StrPath) -> Sequence[StrPath]:
    """Windows' shells leave wildcards to the program."""
    text = os.fspath(pattern)
    if os.path.lexists(text) or not re.search(r"[*?]", text):
        return [pattern]
    # Brackets are common in names, and no wildcard on Windows.
    escaped = Path(text.replace("[", "[[]"))
    if "**" not in escaped.parts:
        return sorted(glob.glob(str(escaped))) or [pattern]  # noqa: PTH207
    # Unlike glob's, pathlib's "**" follows no links, which may loop. But it finds hidden files.
    deep = escaped.parts.index("**")
    rest = [part if part == "**" else re.sub(r"\*+", "*", part) for part in escaped.parts[deep:]]
    dotted = [part for part in rest if part.startswith(".")]
    matches = (
        str(match)
        for top in map(Path, glob.glob(str(Path(*escaped.parts[:deep]))))  # noqa: PTH207
        for match in top.glob("/".join(rest))
        if all(
            not part.startswith(".") or any(fnmatch(part, wanted) for wanted in dotted)
            for part in match.relative_to(top).parts
        )
    )
    return sorted(matches) or [pattern]


@dataclass(slots=True)
class _Folder:
    """What lies directly in one folder."""

    path: Path
    is_readable: bool = True
    recordings: list[Path] = field(default_factory=list)
    transcripts: dict[Path, companions.Kind] = field(default_factory=dict)
    exports: list[Path] = field(default_factory=list)
    """Transcripts that Earmark wrote, and nobody has changed."""
    subfolders: list[Path] = field(default_factory=list)
    skipped: dict[Path, str] = field(default_factory=dict)


def _in_tree(
    root: Path, language: str | None, known: Collection[Path], skipped: Callable[[Skipped], object]
) -> list[Item]:
    folders = list(_walk(root, known))
    # A folder of nothing but Earmark's own transcripts was named in order to have them read.
    only_ours = all(
        not folder.recordings and all(map(manifest.role_of, folder.transcripts)) for folder in folders
    )
    items: list[Item] = []
    for folder in folders:
        if not folder.is_readable:
            items.append(Item(None, folder.path, str(folder.path)))
            continue
        if only_ours:
            folder.transcripts |= dict.fromkeys(folder.exports, "export")
        else:
            folder.skipped |= dict.fromkeys(folder.exports, "is an output of Earmark's")
        pairs, passed_over = companions.pair_up(folder.recordings, folder.transcripts, language)
        place = folder.path.relative_to(root)
        found = (Item(media, words, str(media or words), place) for media, words in pairs)
        items += sorted(found, key=lambda item: item.name)
        for path, reason in sorted((folder.skipped | passed_over).items()):
            skipped(Skipped(path, reason))
    return items


def _walk(root: Path, known: Collection[Path]) -> Iterator[_Folder]:
    pending = [root]
    while pending:
        folder = _Folder(pending.pop())
        try:
            with os.scandir(folder.path) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError:
            folder.is_readable, entries = False, []
        for entry in entries:
            if not entry.name.startswith(manifest.NAME) and (reason := _admit(entry, folder, known)):
                folder.skipped[Path(entry)] = reason
        for subfolder in reversed(folder.subfolders):
            if companions.holds_parts_of(subfolder, folder.recordings):
                folder.skipped[subfolder] = "holds each speaker's part of the recording beside it"
            else:
                pending.append(subfolder)
        yield folder


def _admit(entry: os.DirEntry[str], folder: _Folder, known: Collection[Path]) -> str | None:
    """Add an entry to what the folder holds, or say why not."""
    for reason, names in _UNOPENED.items():
        if re.fullmatch(names, entry.name, re.IGNORECASE | re.DOTALL):
            return reason
    try:
        if os.name == "nt" and getattr(entry.stat(), "st_file_attributes", 0) & _WINDOWS_HIDDEN:
            return "is hidden"
        if entry.is_dir(follow_symlinks=False):
            folder.subfolders.append(Path(entry))
            return None
        if entry.is_file():
            return _admit_file(Path(entry), folder, known)
        entry.stat()
    except OSError as error:
        return f"cannot be opened: {error.strerror}"
    return "is a link to a folder" if entry.is_dir() else "is a pipe or a device"


def _admit_file(path: Path, folder: _Folder, known: Collection[Path]) -> str | None:
    extension = path.suffix.lower()
    if path in known:
        folder.transcripts[path] = "known"
    elif manifest.is_ours(path):
        if manifest.role_of(path) == "report":
            return "is an output of Earmark's"
        folder.exports.append(path)
    elif extension in MEDIA_EXTENSIONS and extension not in _SHARED_WITH_SOURCE_CODE:
        folder.recordings.append(path)
    elif manifest.role_of(path) == "report":
        return "is a changed output of Earmark's, of a kind that holds no speech"
    else:
        return _admit_by_content(path, folder)
    return None


def _admit_by_content(path: Path, folder: _Folder) -> str | None:
    if not path.stat().st_size:
        return "is empty"
    try:
        kind = sniff(path)
        is_binary = kind is None and read_head(path) is None
        if is_binary and looks_like_media(path):
            folder.recordings.append(path)
            return None
    except InputError:
        kind = "unreadable"
    if kind == "text" and path.stem.lower() in _ABOUT_THE_FOLDER:
        return "is a note on its folder"
    if kind is None and path.suffix.lower() not in _ONLY_FOR_TRANSCRIPTS:
        return "is not sound, plain text or a Word file" if is_binary else "does not look like a transcript"
    folder.transcripts[path] = kind or "unreadable"
    return None
