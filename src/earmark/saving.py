"""Put an output in its place, unless that would destroy something of the user's."""

import os
from contextlib import suppress
from pathlib import Path

from earmark import manifest
from earmark.errors import InputError, OutputError
from earmark.files import read_head
from earmark.options import StrPath
from earmark.writing import atomic_write


def save(content: bytes, path: StrPath, role: manifest.Role, *, replace: bool) -> None:
    """Write a file and note it in its folder's manifest. Raises as `check_place` does."""

    def when_whole() -> None:
        manifest.record(Path(os.path.realpath(path)), content, role)
        # The user may have saved a file there while this one was written.
        check_place(path, replace=replace)

    check_place(path, replace=replace)
    with atomic_write(path, when_whole=when_whole) as file:
        file.write(content)


def check_place(path: StrPath, *, replace: bool) -> None:
    """Raise OutputError unless `path` is free or holds an unchanged output.

    With `replace`, the user has named the file, and anything there may go but a recording.
    """
    file = Path(path)
    if not os.path.lexists(file) or manifest.is_ours(file):
        return
    if not replace:
        whose = "has been changed since Earmark wrote it" if manifest.role_of(file) else "is your own file"
        raise OutputError(f"{path}: {whose}, and is never overwritten: move it, or choose another folder")
    if os.path.isfile(file) and _is_recording(file):  # noqa: PTH113  (Path.is_file raises in closed folders)
        raise OutputError(f"{path}: is a recording, and is never overwritten: choose another name")


def _is_recording(file: Path) -> bool:
    """By its name, which also covers a damaged one, or by its content."""
    from earmark.inputs import looks_like_media

    try:
        return looks_like_media(file.resolve()) or (read_head(file) is None and _has_sound_track(file))
    except InputError as error:
        raise OutputError(f"{error}, so it is not overwritten") from error


def _has_sound_track(file: Path) -> bool:
    from earmark.audio import open_container

    with suppress(InputError), open_container(file) as container:
        return bool(container.streams.audio)
    return False
