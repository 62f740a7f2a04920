"""One pass through a recording's sound, shared by the recogniser and any listeners."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from threading import Event
from typing import Protocol

from earmark import intonation
from earmark.audio import RATE, Recording, Samples
from earmark.core.edits import with_edits
from earmark.core.records import Transcript
from earmark.pipeline.heard import Heard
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


@dataclass(frozen=True, kw_only=True)
class Listening:
    """Chooses what is measured beside the words."""

    intonation: bool

    def listeners(self, recording: Recording) -> list[Listener]:
        return [PitchListener()] if self.intonation else []


open_listening = Stage(Listening)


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
        heard = Heard(with_edits(transcript, ()), self.recording)
        for listener in self.listeners:
            heard = listener.annotate(heard)
        return replace(heard, transcript=with_edits(heard.transcript, transcript.edits))
