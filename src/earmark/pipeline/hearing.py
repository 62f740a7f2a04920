"""The first half of the job: from a source to its words, be they given, found beside it or recognised."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from pathlib import Path
from threading import Event
from typing import Literal, TypeAlias

from earmark import recognition
from earmark.audio import Recording
from earmark.audio.spans import list_spans
from earmark.audio.spots import speech_within
from earmark.audio.tracks import choose_track
from earmark.audio.windows import speech_spans
from earmark.core.edits import reconciled
from earmark.core.errors import InputError, ModelError, OptionError
from earmark.core.records import Transcript, time_span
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
_Report: TypeAlias = Callable[[float], object]

_OVERRUN: Seconds = 5.0
_LEAST_COVERAGE = 0.5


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

    def start(self, source: Source, report: _Report) -> Pending:
        """`report` is told how much of the source is done, from any thread."""
        recording, words, name = parts_of(source)
        if recording is None:
            if self.transcript is not None or words is None:
                raise InputError(f"{name or 'the source'}: it is a transcript already, so it takes no other")
            return lambda: _finished(Heard(self._read(words)), name, self.listening.without_sound())
        recording = replace(recording, track=self.track)
        recording, notice = choose_track(
            recording, self.language, self.transcriber.language_of, abandoned=self.abandoned
        )
        recording = replace(recording, channel=None if self.channel == "each" else self.channel)
        notices = [notice] if notice else []
        pending = None
        if self.transcript is not None:
            pending = self._with_given(self.transcript, recording, report)
        elif isinstance(words, Path):
            try:
                pending = self._with_found(words, recording, report)
            except _UnfitCaptionsError as error:
                notices.append(f"recognised the speech, as {error}")
        pending = pending or self._recognise(recording, report)
        return lambda: _finished(pending(), name, notices)

    def _pass(self, recording: Recording) -> Pass:
        return Pass(recording, self.listening.listeners(recording), self.abandoned)

    def _read(self, words: StrPath | Transcript) -> Transcript:
        transcript = (
            reconciled(words) if isinstance(words, Transcript) else read_transcript(words, tier=self.tier)
        )
        return replace(transcript, language=self.language or transcript.language)

    def _with_given(self, origin: StrPath | Transcript, recording: Recording, report: _Report) -> Pending:
        transcript = _named(self._read(origin), origin)
        if recognition.needs_times(transcript):
            try:
                return self._with_script(transcript, recording, report, is_chosen=True)
            except ModelError as error:
                transcript = _unaligned(transcript, error)
        return partial(self._with_words, transcript, recording)

    def _with_found(self, path: Path, recording: Recording, report: _Report) -> Pending:
        """The user did not choose these words, so they must stand for the speech."""
        try:
            transcript = _named(self._read(path), path)
        except InputError as error:
            raise _UnfitCaptionsError(f"its captions cannot be read: {error}") from error
        if recognition.needs_times(transcript):
            try:
                return self._with_script(transcript, recording, report, is_chosen=False)
            except ModelError as error:
                transcript = _unaligned(transcript, error)
        heard = self._with_captions(transcript, recording)
        return lambda: heard

    def _with_words(self, transcript: Transcript, recording: Recording) -> Heard:
        sound = self._pass(recording)
        if sound.listeners:
            sound.run()
            transcript = sound.describe(transcript)
        else:
            transcript = replace(transcript, duration=recording.info().duration)
        return sound.annotate(_checked_for_length(transcript))

    def _with_captions(self, transcript: Transcript, recording: Recording) -> Heard:
        sound = self._pass(recording)
        speech = speech_spans(sound)
        fault = mismatch(transcript, speech, self.language)
        if not fault and not self.language:
            fault = mismatch(transcript, speech, self.transcriber.language_of(recording))
        if fault:
            raise _UnfitCaptionsError(f"{transcript.captions} {fault}")
        if missed := uncovered(transcript.words, speech):
            transcript = _noting(transcript, f"has no words for the speech {list_spans(missed)}")
        return sound.annotate(_checked_for_length(sound.describe(transcript)))

    def _with_script(
        self, script: Transcript, recording: Recording, report: _Report, *, is_chosen: bool
    ) -> Pending:
        """The speech is recognised, and lends its times to the script's words."""
        sound = self._pass(recording)
        words = self.transcriber.start(sound, _advance(report, recording.info().duration))

        def finish() -> Heard:
            try:
                recognised = words()
            except OptionError as error:  # The model lacks the language.
                return sound.annotate(sound.describe(_unaligned(script, error)))
            alignment = recognition.align_script(script, recognised, partial(speech_within, recording))
            if not is_chosen and (fault := _fault_of(script, alignment, recognised)):
                notice = f"recognised the speech, as {script.captions} {fault}"
                heard = sound.annotate(replace(recognised, warnings=(notice, *recognised.warnings)))
                return replace(heard, recogniser=self.transcriber.recogniser)
            aligned = _noting(alignment.transcript, *alignment.notices)
            warnings = (*aligned.warnings, *recognised.warnings)
            return sound.annotate(replace(aligned, duration=recognised.duration, warnings=warnings))

        return finish

    def _recognise(self, recording: Recording, report: _Report) -> Pending:
        info = recording.info()
        channels = channel_speakers(info.channels) if self.channel == "each" else {}
        sides = [replace(recording, channel=number) for number in channels.values()] or [recording]
        advance = _advance(report, info.duration and info.duration * len(sides))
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


def _advance(report: _Report, whole: Seconds | None) -> Callable[[Seconds], None]:
    """Adds up the stretches that are recognised, and reports their share."""
    done = 0.0

    def advance(length: Seconds) -> None:
        nonlocal done
        done += length
        report(min(done / whole, 1.0) if whole else 0.0)

    return advance


def _named(transcript: Transcript, origin: StrPath | Transcript) -> Transcript:
    return transcript if isinstance(origin, Transcript) else replace(transcript, captions=Path(origin).name)


def _noting(transcript: Transcript, *remarks: str) -> Transcript:
    """With notices that start with its name."""
    notices = (f"{transcript.captions or 'the transcript'} {remark}" for remark in remarks)
    return replace(transcript, warnings=(*transcript.warnings, *notices))


def _unaligned(script: Transcript, error: Exception) -> Transcript:
    return _noting(script, f"was not aligned with the sound: {error}")


def _fault_of(script: Transcript, alignment: "recognition.Alignment", recognised: Transcript) -> str | None:
    """Why a script that was found beside the recording cannot stand for its speech."""
    if fault := mismatch(script, [time_span(word) for word in recognised.words], recognised.language):
        return fault
    if not alignment.is_sure or alignment.coverage >= _LEAST_COVERAGE:
        return None
    return (
        f"has only {alignment.coverage:.0%} of what is said" if alignment.coverage else "is not what is said"
    )


def _checked_for_length(transcript: Transcript) -> Transcript:
    """Words long after the sound has ended are probably another recording's."""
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
