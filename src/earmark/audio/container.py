"""Opening a media file, and nothing but that file."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from earmark.errors import InputError
from earmark.options import StrPath
from earmark.records import Seconds

if TYPE_CHECKING:
    from av import AudioStream
    from av.container import InputContainer


@dataclass(frozen=True)
class MediaInfo:
    duration: Seconds | None
    """As the file states it, which may be an estimate."""
    channels: int
    has_video: bool


class _WatchedFile(io.FileIO):
    """Keeps a read error for later, since FFmpeg would take it for the end of the file."""

    failure: OSError | None = None

    def read(self, size: int | None = -1, /) -> bytes:
        try:
            return b"" if self.failure else self._read(size)
        except OSError as error:
            self.failure = error
            return b""

    _read = io.FileIO.read

    def seek(self, offset: int, whence: int = 0, /) -> int:
        try:
            return super().seek(offset, whence)
        except OSError:
            return -1  # FFmpeg probes impossible offsets in short and damaged files.


@contextmanager
def open_container(path: StrPath) -> Iterator["InputContainer"]:
    """Open `path` with PyAV. A playlist or reference inside it cannot reach a URL or another file."""
    import av

    try:
        file = _WatchedFile(path)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    with file:
        try:
            with av.open(
                file, "r", container_options={"protocol_whitelist": "none"}, metadata_errors="replace"
            ) as container:
                yield container
        except av.FFmpegError as error:
            raise InputError(f"{path}: cannot be read as audio or video ({error.strerror})") from error
        finally:
            if file.failure:
                raise InputError(f"{path}: reading failed ({file.failure.strerror})") from file.failure


def sound_track(container: "InputContainer", path: StrPath) -> "AudioStream":
    """The track that a player would choose: the one marked as default, or else the first."""
    tracks = [track for track in container.streams.audio if track.codec_context is not None]
    if not tracks:
        cause = "its sound is in an unknown format" if container.streams.audio else "it has no sound track"
        raise InputError(f"{path}: {cause}")
    return max(tracks, key=lambda track: bool(track.disposition & track.disposition.default))


def probe(path: StrPath) -> MediaInfo:
    with open_container(path) as container:
        return MediaInfo(
            duration=container.duration / 1e6 if container.duration else None,
            channels=sound_track(container, path).channels,
            has_video=any(
                not track.disposition & track.disposition.attached_pic for track in container.streams.video
            ),
        )
