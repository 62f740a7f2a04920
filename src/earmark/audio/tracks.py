"""Choosing among a file's sound tracks."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from dataclasses import replace
from threading import Event
from typing import TypeVar

from earmark.audio.container import Track
from earmark.audio.recording import Recording
from earmark.audio.windows import Window, cut_windows
from earmark.core.language_codes import nearest_code
from earmark.core.types import Seconds

_SAMPLES = 16
_SAMPLE: Seconds = 6.0
_LEAST_SPEECH: Seconds = 1.0
_ENOUGH_TO_ESTIMATE: Seconds = 2 * _SAMPLE
_NEARLY_AS_MUCH = 0.6

T = TypeVar("T")


def choose_track(
    recording: Recording,
    language: str | None = None,
    language_of: Callable[[Recording], str | None] = lambda _: None,
    *,
    abandoned: Event | None = None,
) -> tuple[Recording, str | None]:
    """The track with speech, in `language` if there is one, and a notice that names the others.

    `language_of` is asked only where the tracks' tags do not settle it.
    Raises `CancelledError` once `abandoned` is set.
    """
    tracks = recording.info().tracks
    if len(tracks) < 2 or recording.track is not None:
        return recording, None
    versions = {track: replace(recording, track=track.number) for track in tracks}
    speech = {track: _speech(version, abandoned) for track, version in versions.items()}
    spoken = [track for track in tracks if speech[track] >= _LEAST_SPEECH]
    fitting = spoken
    if language and len(spoken) > 1:
        fitting = [track for track in spoken if _is_same(language, track.language)]
        fitting = fitting or [track for track in spoken if _is_same(language, language_of(versions[track]))]
    chosen = _first_with_most(fitting or spoken or tracks, speech)
    others = (
        f"{track}{'' if track in spoken else ', with no speech'}" for track in tracks if track != chosen
    )
    return versions[chosen], f"used sound track {chosen}; --track chooses another: {'; '.join(others)}"


def sample_windows(recording: Recording) -> Iterator[Window]:
    """Short stretches from all through a long recording, or the whole of a short one."""
    duration = recording.info().duration or 0.0
    if duration <= _SAMPLES * _SAMPLE:
        return cut_windows(recording.blocks())
    starts = [(index + 0.5) * duration / _SAMPLES - _SAMPLE / 2 for index in range(_SAMPLES)]
    sounds = recording.excerpts([(start, start + _SAMPLE) for start in starts])
    return (Window.of(start, sound) for start, sound in zip(starts, sounds, strict=True) if len(sound))


def speech_in(window: Window) -> Seconds:
    return sum(end - start for start, end in window.speech)


def _is_same(language: str, other: str | None) -> bool:
    return bool(other and nearest_code(language, [other]))


def _speech(recording: Recording, abandoned: Event | None) -> Seconds:
    """In the whole track. Samples can show that there is much, but never that there is little or none."""
    duration = recording.info().duration or 0.0
    if duration > _SAMPLES * _SAMPLE:
        sampled = sum(map(speech_in, _until(abandoned, sample_windows(recording))))
        if sampled >= _ENOUGH_TO_ESTIMATE:
            return sampled * duration / (_SAMPLES * _SAMPLE)
    return sum(map(speech_in, cut_windows(_until(abandoned, recording.blocks()))))


def _until(abandoned: Event | None, items: Iterable[T]) -> Iterator[T]:
    for item in items:
        if abandoned is not None and abandoned.is_set():
            raise CancelledError
        yield item


def _first_with_most(tracks: Sequence[Track], speech: dict[Track, Seconds]) -> Track:
    """A player's choice stands, unless another track has much more speech."""
    most = max(speech[track] for track in tracks)
    return next(track for track in tracks if speech[track] >= _NEARLY_AS_MUCH * most)
