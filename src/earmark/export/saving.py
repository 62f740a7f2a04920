"""Put an output in its place, unless that would destroy something of the user's."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from earmark.core.errors import InputError, OutputError
from earmark.core.types import StrPath
from earmark.system import manifest
from earmark.system.files import folded_name, read_head
from earmark.system.writing import atomic_write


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


def distinct_stems(inputs: Sequence[Path]) -> list[str]:
    """For each input's outputs, a name that no other has, even on a disk that ignores case.

    Inputs that would share one keep their extensions, and then get a number.
    """
    plain = [str(path.parent / path.stem) for path in inputs]
    counts = Counter(map(folded_name, plain))
    taken = {name for name, count in counts.items() if count == 1}
    copies: Counter[Path] = Counter()
    stems = []
    for path, stem in zip(inputs, plain, strict=True):
        if counts[folded_name(stem)] > 1:
            stem = str(path)
            while folded_name(stem) in taken:
                copies[path] += 1
                stem = f"{path}-{copies[path] + 1}"
            taken.add(folded_name(stem))
        stems.append(stem)
    return stems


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
