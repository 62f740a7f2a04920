"""One pass through a recording's sound, shared by the recogniser and any listeners."""

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from threading import Event
from typing import Any, Literal, Protocol

from earmark import intonation, voices
from earmark.audio import RATE, Recording, Samples
from earmark.core.edits import with_edits
from earmark.core.records import Transcript
from earmark.core.types import StrPath
from earmark.pipeline.heard import Heard
from earmark.pipeline.options import Options
from earmark.pipeline.stage import Stage


class Listener(Protocol):
    """Measures something in the sound. It knows nothing of the recogniser, or of other listeners."""

    def feed(self, block: Samples) -> None:
        """Takes every block in order, on the decoding thread."""

    def finish(self) -> None:
        """There are no more blocks. Buffers should go now, as the words may be long in coming."""

    def annotate(self, heard: Heard) -> Heard:
        """Adds what it measured to the words, which have no edits over them."""


class PitchListener:
    def __init__(self) -> None:
        self._tracker: intonation.Listener | None = None

    def feed(self, block: Samples) -> None:
        self._tracker = self._tracker or intonation.Listener()
        self._tracker.feed(block)

    def finish(self) -> None:
        self._contour, self._tracker = (self._tracker or intonation.Listener()).finish(), None

    def annotate(self, heard: Heard) -> Heard:
        annotated = intonation.annotate(heard.transcript, self._contour)
        return replace(heard, transcript=annotated, contour=self._contour)


class VoiceListener:
    """Listens only if the cache does not know the recording."""

    def __init__(self, recording: Recording, models: "voices.Models", count: int | None, cache: bool) -> None:
        self._count = count
        self._entry = voices.Entry(recording, models) if cache else None
        self._voices = self._entry.recall() if self._entry else None
        self._is_new = self._voices is None
        self._listener = voices.Listener(models) if self._is_new else None

    def feed(self, block: Samples) -> None:
        if self._listener:
            self._listener.feed(block)

    def finish(self) -> None:
        if self._listener:
            self._voices, self._listener = self._listener.finish(), None

    def annotate(self, heard: Heard) -> Heard:
        assert self._voices is not None
        if self._entry and self._is_new:
            self._entry.remember(self._voices)
        return replace(heard, transcript=voices.annotate(heard.transcript, self._voices, self._count))


@dataclass(frozen=True)
class Listening:
    """Chooses what is measured beside the words."""

    cache: bool
    _: KW_ONLY
    intonation: bool
    speakers: int | Literal["auto"] | None
    speaker_model: StrPath | None

    def listeners(self, recording: Recording) -> list[Listener]:
        """Speakers come first, as a word's prominence is judged within its speaker's turn."""
        listeners: list[Listener] = []
        if self.speakers is not None:
            count = None if self.speakers == "auto" else self.speakers
            listeners.append(VoiceListener(recording, self._models, count, self.cache))
        return [*listeners, PitchListener()] if self.intonation else listeners

    def without_sound(self) -> list[str]:
        """The notices for a transcript that has no recording."""
        return [] if self.speakers is None else ["voices were not told apart, as there is no recording"]

    @cached_property
    def _models(self) -> "voices.Models":
        return voices.Models(self.speaker_model)


class _ListeningStage(Stage[Listening]):
    """It also heeds `cache`, which changes no result, and so is no setting."""

    def __call__(self, options: Options, *inputs: object) -> Listening:
        return Listening(options.cache, **super().settings(options))

    def settings(self, options: Options) -> dict[str, Any]:
        model = options.speaker_model
        return super().settings(options) | {"speaker_model": model and voices.public_name(model)}


open_listening = _ListeningStage(Listening)


class Pass:
    """Iterating it decodes the recording, feeds the listeners, and notes the length and any faults."""

    def __init__(self, recording: Recording, listeners: Sequence[Listener], abandoned: Event) -> None:
        self.recording = recording
        self.listeners = listeners
        self._abandoned = abandoned
        self._length = 0
        self._warnings: list[str] = []

    def __iter__(self) -> Iterator[Samples]:
        for block in self.recording.blocks(self._warnings.append):
            if self._abandoned.is_set():
                break
            self._length += len(block)
            yield block
            for listener in self.listeners:
                listener.feed(block)
        for listener in self.listeners:
            listener.finish()

    def run(self) -> None:
        for _ in self:
            pass

    def describe(self, transcript: Transcript) -> Transcript:
        warnings = (*transcript.warnings, *self._warnings)
        return replace(transcript, duration=round(self._length / RATE, 3), warnings=warnings)

    def annotate(self, transcript: Transcript) -> Heard:
        if self._abandoned.is_set():  # What was measured of a part must not be cached as the whole.
            return Heard(transcript, self.recording)
        heard = Heard(with_edits(transcript, ()), self.recording)
        for listener in self.listeners:
            heard = listener.annotate(heard)
        return replace(heard, transcript=with_edits(heard.transcript, transcript.edits))
