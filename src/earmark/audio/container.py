"""Opening a media file, and nothing but that file."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from earmark.audio.lengths import corrected_size, stated_length
from earmark.core.errors import InputError
from earmark.core.language_codes import language_code
from earmark.core.types import Seconds, StrPath

if TYPE_CHECKING:
    from av import AudioStream
    from av.container import InputContainer

MAX_HOURS = 100


@dataclass(frozen=True)
class Track:
    number: int
    """Among the file's sound tracks, counted from 1."""
    title: str | None
    language: str | None
    """As the file tags it."""

    def __str__(self) -> str:
        labels = ", ".join(filter(None, (self.title, self.language)))
        return f"{self.number} ({labels})" if labels else str(self.number)


@dataclass(frozen=True)
class MediaInfo:
    duration: Seconds | None
    """As the file states it, which may be an estimate."""
    channels: int
    has_video: bool
    tracks: tuple[Track, ...] = ()
    """Those that can be decoded, in the order in which a player would choose them."""


class _WatchedFile(io.FileIO):
    """Keeps a read error for later, since FFmpeg would take it for the end of the file."""

    failure: OSError | None = None
    correction: tuple[int, bytes] | None = None
    """A place in the header, and the bytes to show there instead."""

    def read(self, size: int | None = -1, /) -> bytes:
        try:
            content = b"" if self.failure else self._read(size)
        except OSError as error:
            self.failure = error
            return b""
        if self.correction is None:
            return content
        place, replacement = self.correction
        place -= self.tell() - len(content)
        if 0 <= place <= len(content) - len(replacement):
            return content[:place] + replacement + content[place + len(replacement) :]
        return content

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
            file.correction = corrected_size(file)
            file.seek(0)
            with av.open(
                file, "r", container_options={"protocol_whitelist": "none"}, metadata_errors="replace"
            ) as container:
                yield container
        except av.FFmpegError as error:
            raise InputError(f"{path}: cannot be read as audio or video ({error.strerror})") from error
        finally:
            if file.failure:
                raise InputError(f"{path}: reading failed ({file.failure.strerror})") from file.failure


def sound_track(container: "InputContainer", path: StrPath, number: int | None = None) -> "AudioStream":
    """The track of that number, counted from 1, or else the one that a player would choose."""
    streams, playable = container.streams.audio, _playable(container)
    if not streams:
        raise InputError(f"{path}: it has no sound track")
    if number is not None and number > len(streams):
        raise InputError(f"{path}: there is no sound track {number}; it has {len(streams)}")
    if not playable or (number is not None and number not in playable):
        raise InputError(f"{path}: its sound is in an unknown format")
    stream = streams[(number or playable[0]) - 1]
    check_length(path, stated_length(container, stream))
    return stream


def check_length(path: StrPath, length: Seconds) -> None:
    if length > MAX_HOURS * 3600:
        raise InputError(f"{path}: it is longer than the limit of {MAX_HOURS} hours")


def probe(path: StrPath, track: int | None = None) -> MediaInfo:
    with open_container(path) as container:
        tags = {number: container.streams.audio[number - 1].metadata for number in _playable(container)}
        return MediaInfo(
            duration=container.duration / 1e6 if container.duration else None,
            channels=sound_track(container, path, track).channels,
            has_video=any(
                not video.disposition & video.disposition.attached_pic for video in container.streams.video
            ),
            tracks=tuple(
                Track(number, tag.get("title") or tag.get("name"), language_code(tag.get("language", "")))
                for number, tag in tags.items()
            ),
        )


def _playable(container: "InputContainer") -> list[int]:
    """The numbers of the sound tracks that can be decoded, with those marked as default first."""
    streams = {n: stream for n, stream in enumerate(container.streams.audio, 1) if stream.codec_context}
    return sorted(streams, key=lambda n: not streams[n].disposition & streams[n].disposition.default)
