"""Make one item of an upload: the one that the library holds already, one that it completes, or a new one."""

import filecmp
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from earmark.core.errors import InputError
from earmark.library import IndexReport, Library, copies, store
from earmark.library.choices import choices_from
from earmark.library.database import reading
from earmark.library.dates import changed_at
from earmark.library.store import Stored
from earmark.server.uploads.likeness import say_the_same
from earmark.server.uploads.names import belong_together, is_recording

if TYPE_CHECKING:
    from earmark.library.indexing import Progress


class Added(NamedTuple):
    recording: int
    duplicate: bool
    notices: list[str]

    def without(self, unused: Sequence[Path]) -> "Added":
        notices = [f"{file.name} was not used; the library keeps the words that it has" for file in unused]
        return self._replace(notices=[*notices, *self.notices])


class Adding:
    """`options` came with the upload, and `defaults` are the server's."""

    def __init__(
        self, library: Library, options: Mapping[str, Any], defaults: Mapping[str, Any], progress: "Progress"
    ) -> None:
        self._library, self._options, self._defaults, self._progress = library, options, defaults, progress

    def add(self, files: Sequence[Path]) -> Added:
        """The recording comes first. Raises what refused the files."""
        main, *captions = files
        if not main.stat().st_size:
            raise InputError(f"{main.name}: is empty")
        others = self._others(main)
        if is_recording(main.name):
            added = self._with_held_recording(others, main, captions) or self._with_held_captions(
                others, main, captions
            )
        else:
            added = self._with_held_transcript(others, files)
        return added or (self._new(files) if captions else self._alone(main))

    def _with_held_recording(
        self, others: Sequence[Stored], main: Path, captions: Sequence[Path]
    ) -> Added | None:
        if not (twin := _holder(others, main)):
            return None
        new = [file for file in captions if not _holder([twin], file)]
        return (self._join(twin, new) if new else None) or self._again(twin).without(new)

    def _with_held_captions(
        self, others: Sequence[Stored], main: Path, captions: Sequence[Path]
    ) -> Added | None:
        for file in captions:
            if (half := _holder(others, file)) and (added := self._join(half, [main])):
                return added.without([other for other in captions if other != file])
        return None

    def _with_held_transcript(self, others: Sequence[Stored], files: Sequence[Path]) -> Added | None:
        """Of transcripts that share a name with one that is here, those that say something else are new."""
        holders = {file: _holder(others, file) for file in files}
        if not (twin := next(filter(None, holders.values()), None)):
            return None
        new, repeats = [], []
        for file in (file for file in files if not holders[file]):
            added = self._new([file])
            own, other = self._library.result(added.recording), self._library.result(twin.source.path)
            if not added.duplicate and say_the_same(own, other):
                self._library.remove(file)
                repeats.append(file)
            else:
                new.append(added)
        return (new[0] if new else self._again(twin)).without(repeats)

    def _alone(self, file: Path) -> Added:
        """A name such as "lecture" may be shared by chance, so the words decide what its other half is."""
        added = self._new([file])
        named = (item for item in self._others(file) if _are_halves(item.source.path.name, file.name))
        namesakes = list(filter(self._is_half, named))
        if added.duplicate or not namesakes:
            return added
        own = self._library.result(added.recording)
        for half in sorted(namesakes, key=lambda item: -changed_at(item.stamp.modified)):
            other = self._library.result(half.source.path)
            if say_the_same(own, other):
                self._library.remove(file)  # The earlier half keeps its address.
                return self._join(half, [file]) or self._new([file])
        nearest = namesakes[0].source.path
        is_heard = own.words and self._library.recording(nearest).words
        cause = "their words differ" if is_heard else "no word was heard to match"
        apart = f"kept apart from {nearest.name}, as {cause}; to join them, upload both at once"
        return added._replace(notices=[*added.notices, apart])

    def _is_half(self, item: Stored) -> bool:
        """An uploaded recording without a transcript, or the reverse."""
        place = item.source.path
        return not item.files_read[1:] and copies.is_copy(self._library.path, place) and place.exists()

    def _new(self, files: Sequence[Path]) -> Added:
        report = self._index(files[0].parent if files[1:] else files[0], self._defaults)
        added = self._added(files, report)
        if added is None:
            raise InputError(f"{files[0].name}: holds no recording or transcript")
        about = self._library.recording(added.recording)
        if not (about.media or about.words or added.duplicate):
            self._library.discard(about)
            raise InputError(f"{files[0].name}: has no words")
        return added

    def _join(self, half: Stored, files: Sequence[Path]) -> Added | None:
        """Give an uploaded recording its transcript, or the reverse. None if they make no one item."""
        place = half.source.path
        if not self._is_half(half) or half.source.has_media == is_recording(files[0].name):
            return None
        try:
            joining = [_copy_beside(place, file) for file in files]
            for copy in joining:
                self._take_over(copy)
            report = self._index(place.parent, {**self._defaults, **half.options})
            return self._added(joining, report)
        finally:
            self._clear(place.parent)

    def _take_over(self, copy: Path) -> None:
        """If these bytes were uploaded by themselves, that item moves here, with its name and corrections."""
        if (alone := _holder(self._others(copy), copy)) and self._is_half(alone):
            self._library.relocate(alone.source.path, copy)
            self._clear(alone.source.path.parent)

    def _clear(self, folder: Path) -> None:
        with reading(self._library.path) as db:
            copies.clear_unread(db, folder)

    def _again(self, twin: Stored) -> Added:
        notices = []
        if self._options:
            kept = {**choices_from(self._defaults).passing, **twin.options}
            if self._index(twin.source.path, kept).updated:
                notices.append("it was made again with the new settings")
        about = self._library.recording(twin.source.path)
        return Added(about.id, True, [*notices, *about.warnings])

    def _index(self, path: Path, earlier: Mapping[str, Any]) -> IndexReport:
        options = {**earlier, **self._options}
        if "vocabulary" in self._options:
            known = choices_from(earlier).kept.get("vocabulary", [])
            options["vocabulary"] = list(dict.fromkeys([*known, *self._options["vocabulary"]]))
        report = self._library.index(path, progress=self._progress, **options)
        # The run also catches up on other items, whose failures are not this upload's.
        for failure in report.failed:
            if failure.startswith(str(path)):
                raise InputError(failure)
        return report

    def _added(self, files: Sequence[Path], report: IndexReport) -> Added | None:
        """The item that was made from any of these files."""
        for number, item in self._items().items():
            if not set(files).isdisjoint(item.files_read):
                notices = [
                    f"{entry.path.name} {entry.reason}" for entry in report.skipped if entry.path in files
                ]
                if report.moved:
                    notices.append("its file was missing, and this copy now stands for it")
                return Added(
                    number, bool(report.moved), [*notices, *self._library.recording(number).warnings]
                )
        return None

    def _others(self, file: Path) -> list[Stored]:
        """Those of other uploads and folders. After a restart, the upload's own may be there already."""
        return [item for item in self._items().values() if item.source.path.parent != file.parent]

    def _items(self) -> dict[int, Stored]:
        with reading(self._library.path) as db:
            return store.stored_items(db)


def _holder(items: Sequence[Stored], file: Path) -> Stored | None:
    """The item that was made from the same bytes. One whose file is gone is left for `index` to know."""
    size = file.stat().st_size
    for item in items:
        for own, own_size in zip(item.files_read, item.stamp.sizes, strict=False):
            with suppress(OSError):
                if own_size == size and filecmp.cmp(own, file, shallow=False):
                    return item
    return None


def _are_halves(*names: str) -> bool:
    transcript, recording = sorted(names, key=is_recording)
    return is_recording(recording) and not is_recording(transcript) and belong_together(recording, transcript)


def _copy_beside(half: Path, file: Path) -> Path:
    """Under a name that pairs the two. A file that has the name already stays as it is."""
    target = half.with_name(file.name if _are_halves(half.name, file.name) else half.stem + file.suffix)
    if not os.path.lexists(target):
        with file.open("rb") as content:
            copies.put(content, target)
    elif not filecmp.cmp(target, file, shallow=False):
        raise InputError(f"{file.name}: another file of that name lies beside the copy of {half.name}")
    return target
