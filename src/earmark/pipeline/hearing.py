"""The first half of the job: from a source to its words, be they given, found beside it or recognised."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from pathlib import Path
from threading import Event
from typing import Literal, TypeAlias

from earmark.audio import Recording
from earmark.audio.spans import list_spans
from earmark.audio.tracks import choose_track
from earmark.audio.windows import speech_spans
from earmark.core.edits import reconciled
from earmark.core.errors import InputError
from earmark.core.records import Transcript
from earmark.core.types import Seconds, StrPath
from earmark.inputs.captions import mismatch, uncovered
from earmark.pipeline.channels import channel_speakers, join_channels
from earmark.pipeline.heard import Heard
from earmark.pipeline.listening import Listening, Pass
from earmark.pipeline.recognising import Transcriber
from earmark.pipeline.sources import Source, parts_of
from earmark.pipeline.stage import Stage
from earmark.text import detect_language
from earmark.transcripts import read_transcript

Pending: TypeAlias = Callable[[], Heard]
"""Waits for what has been started, and finishes it."""

_OVERRUN: Seconds = 5.0


@dataclass(frozen=True)
class Hearing:
    transcriber: Transcriber
    listening: Listening
    abandoned: Event
    _: KW_ONLY
    transcript: StrPath | Transcript | None
    tier: str | None
    language: str | None
    track: int | None
    channel: int | Literal["each"] | None

    def start(self, source: Source, report: Callable[[float], object]) -> Pending:
        """`report` is told how much of the source is done, from any thread."""
        recording, words, name = parts_of(source)
        if recording is None:
            if self.transcript is not None or words is None:
                raise InputError(f"{name or 'the source'}: it is a transcript already, so it takes no other")
            return lambda: _finished(Heard(self._read(words)), name, [])
        recording = replace(recording, track=self.track)
        recording, notice = choose_track(
            recording, self.language, self.transcriber.language_of, abandoned=self.abandoned
        )
        recording = replace(recording, channel=None if self.channel == "each" else self.channel)
        notices = [notice] if notice else []
        if (given := self.transcript) is not None:
            return lambda: _finished(self._with_words(given, recording), name, notices)
        if isinstance(words, Path):
            try:
                return partial(_finished, self._with_captions(words, recording), name, notices)
            except _UnfitCaptionsError as error:
                notices.append(f"recognised the speech, as {error}")
        pending = self._recognise(recording, report)
        return lambda: _finished(pending(), name, notices)

    def _pass(self, recording: Recording) -> Pass:
        return Pass(recording, self.listening.listeners(recording), self.abandoned)

    def _read(self, words: StrPath | Transcript) -> Transcript:
        transcript = (
            reconciled(words) if isinstance(words, Transcript) else read_transcript(words, tier=self.tier)
        )
        return replace(transcript, language=self.language or transcript.language)

    def _with_words(self, words: StrPath | Transcript, recording: Recording) -> Heard:
        transcript, sound = self._read(words), self._pass(recording)
        if sound.listeners:
            sound.run()
            transcript = sound.describe(transcript)
        else:
            transcript = replace(transcript, duration=recording.info().duration)
        return sound.annotate(_as_captions(transcript, words))

    def _with_captions(self, captions: Path, recording: Recording) -> Heard:
        """The user did not choose these, so they must stand for the speech."""
        try:
            transcript = self._read(captions)
        except InputError as error:
            raise _UnfitCaptionsError(f"its captions cannot be read: {error}") from error
        sound = self._pass(recording)
        speech = speech_spans(sound)
        fault = mismatch(transcript, speech, self.language)
        if not fault and not self.language:
            fault = mismatch(transcript, speech, self.transcriber.language_of(recording))
        if fault:
            raise _UnfitCaptionsError(f"{captions.name} {fault}")
        if missed := uncovered(transcript.words, speech):
            notice = f"{captions.name} has no words for the speech {list_spans(missed)}"
            transcript = replace(transcript, warnings=(*transcript.warnings, notice))
        return sound.annotate(_as_captions(sound.describe(transcript), captions))

    def _recognise(self, recording: Recording, report: Callable[[float], object]) -> Pending:
        info = recording.info()
        channels = channel_speakers(info.channels) if self.channel == "each" else {}
        sides = [replace(recording, channel=number) for number in channels.values()] or [recording]
        done = 0.0

        def advance(length: Seconds) -> None:
            nonlocal done
            done += length / len(sides)
            report(min(done / info.duration, 1.0) if info.duration else 0.0)

        started = [(sound, self.transcriber.start(sound, advance)) for sound in map(self._pass, sides)]

        def finish() -> Heard:
            heard = [sound.annotate(words()) for sound, words in started]
            if channels:
                joined = join_channels([side.transcript for side in heard])
                heard = [Heard(joined, recording, channels=channels)]
            return replace(heard[0], recogniser=self.transcriber.recogniser)

        return finish


open_hearing = Stage(Hearing)


class _UnfitCaptionsError(Exception):
    """Says why, in words that can follow "as"."""


def _as_captions(transcript: Transcript, origin: StrPath | Transcript) -> Transcript:
    """Named after their file. Words long after the sound has ended are probably another recording's."""
    if not isinstance(origin, Transcript):
        transcript = replace(transcript, captions=Path(origin).name)
    last = max((word.start or 0.0 for word in transcript.words), default=0.0)
    if transcript.duration is None or last <= transcript.duration + _OVERRUN:
        return transcript
    notice = f"the transcript runs to {last:.0f} s, but the sound ends at {transcript.duration:.0f} s"
    return replace(transcript, warnings=(*transcript.warnings, notice))


def _finished(heard: Heard, name: str | None, notices: list[str]) -> Heard:
    transcript = heard.transcript
    notices = [*notices, *transcript.warnings]
    if not transcript.words:
        notices.append("no speech found" if heard.recogniser else "no words found")
    elif transcript.language is None:
        transcript = replace(transcript, language=detect_language(transcript))
    return replace(heard, transcript=replace(transcript, source=name, warnings=tuple(dict.fromkeys(notices))))
