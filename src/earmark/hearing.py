"""From sources to words with their intonation. Later sources are decoded while earlier ones finish."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from os import PathLike, fspath
from pathlib import Path
from queue import Empty, Queue
from threading import Event, Lock, Thread
from typing import TypeAlias

from numpy.typing import ArrayLike

from earmark import intonation
from earmark.audio import RATE, Recording, Samples
from earmark.audio.tracks import choose_track, sample_windows, speech_in
from earmark.audio.windows import cut_windows
from earmark.captions import mismatch
from earmark.channels import join_channels
from earmark.errors import EarmarkError, InputError, ModelError, OptionError
from earmark.inputs import Item, item_for
from earmark.options import Options, StrPath
from earmark.recognition import Recogniser, speech_cache
from earmark.recognition.session import Session
from earmark.records import Seconds, Transcript
from earmark.transcripts import read_transcript

Source: TypeAlias = StrPath | Transcript | Item | tuple[ArrayLike, int]
Progress: TypeAlias = Callable[[int, float], object]
"""Told the index of a source and how much of it is done, from any thread."""

_SOURCES_AHEAD = 48
_OVERRUN: Seconds = 5.0
_LANGUAGE_SAMPLES = 3


@dataclass(frozen=True)
class Heard:
    transcript: Transcript
    recording: Recording | None = None
    contour: "intonation.Intonation | None" = None
    recogniser: Recogniser | None = None
    """None if the words were given."""
    captions: Path | None = None
    """The file that gave the recording's words."""


_Pending: TypeAlias = Callable[[], Heard]
"""Waits for what has been started, and finishes it."""


def hear_many(
    sources: Iterable[Source],
    options: Options,
    vocabulary: Sequence[str],
    progress: Progress | None,
    meanwhile: Callable[[], object] = lambda: None,
) -> Iterator[Heard | EarmarkError]:
    """One outcome for each source, in order. `meanwhile` is called when there is a recogniser to wait for."""
    starter = _Starter(options, vocabulary)
    started: Queue[_Pending | BaseException | None] = Queue(_SOURCES_AHEAD)
    starting = Lock()

    def start_all() -> None:
        try:
            for index, source in enumerate(sources):
                with starting:
                    if starter.abandoned.is_set():
                        return
                    try:
                        started.put(starter.start(source, partial(progress or (lambda *_: None), index)))
                    except InputError as error:
                        started.put(error)
                if starter.abandoned.is_set():
                    return
            started.put(None)
        except (
            BaseException
        ) as error:  # A fault of the model or the options; no other source would do better.
            started.put(error)

    thread = Thread(target=start_all, name="earmark-decoding", daemon=True)
    thread.start()
    try:
        while (pending := started.get()) is not None:
            try:
                if isinstance(pending, BaseException):
                    raise pending
                if starter.is_recognising:
                    meanwhile()
                yield pending()
            except InputError as error:
                yield error
    finally:
        starter.abandoned.set()
        with suppress(Empty):
            while True:
                started.get_nowait()
        # The thread itself is not waited for: it may be held up in the caller's `sources`.
        with starting:
            starter.close()


class _Starter:
    def __init__(self, options: Options, vocabulary: Sequence[str]) -> None:
        self.abandoned = Event()
        self._options = options
        self._vocabulary = vocabulary

    @cached_property
    def _session(self) -> Session:
        model = self._options.model
        if isinstance(model, str | PathLike):
            from earmark.recognition.whisper import load_whisper

            model = load_whisper(fspath(model), self._options.threads)
        elif not isinstance(model, Recogniser):
            raise OptionError("model must be a hub id, a folder, or an object with `name` and `recognise`")
        return Session(model, self._options.language, self._vocabulary, self.abandoned)

    @property
    def is_recognising(self) -> bool:
        return "_session" in vars(self)

    def close(self) -> None:
        if self.is_recognising:
            self._session.close()

    def start(self, source: Source, report: Callable[[float], object]) -> _Pending:
        recording, given, name = _parts(source)
        options, found, choices = self._options, None, []
        if recording is not None:
            recording = replace(recording, track=options.track)
            recording, notice = choose_track(recording, options.language, self._languages_of)
            choices.append(notice)
            if isinstance(given, Path) and options.transcript is None:
                found, notice = self._with_captions(given, recording)
                given = given if found else None
                choices.append(notice)
        if options.transcript is not None:
            if recording is None:
                raise InputError(f"{name or 'the source'}: it is a transcript already, so it takes no other")
            given = options.transcript
        if given is None:
            assert recording is not None
            pending = self._start_channels(recording, report)
        else:
            pending = partial(self._with_words, given, recording)

        def finish() -> Heard:
            heard = found or pending()
            notices = (*filter(None, choices), *heard.transcript.warnings)
            if not heard.transcript.words:
                notices = (*notices, "no speech found" if given is None else "no words found")
            transcript = replace(heard.transcript, source=name, warnings=tuple(dict.fromkeys(notices)))
            return replace(heard, transcript=transcript)

        return finish

    def _languages_of(self, recording: Recording) -> list[str]:
        fullest = sorted(sample_windows(recording), key=speech_in, reverse=True)[:_LANGUAGE_SAMPLES]
        try:
            return self._session.languages_in(fullest)
        except ModelError:  # Captions serve on a machine that has no model.
            return []

    def _with_captions(self, captions: Path, recording: Recording) -> tuple[Heard | None, str]:
        """Captions that were found beside the recording, if they stand for its speech, and a notice."""
        options = self._options
        recording = replace(recording, channel=None if options.channel == "each" else options.channel)
        try:
            transcript = read_transcript(captions, tier=options.tier)
        except InputError as error:
            return None, f"recognised the speech, as its captions cannot be read: {error}"
        sound = _Pass(recording, self.abandoned, listen=options.intonation)
        speech = [span for window in cut_windows(sound) for span in window.speech]
        fault = mismatch(transcript, speech, options.language)
        if not fault and not options.language:
            faults = [mismatch(transcript, speech, language) for language in self._languages_of(recording)]
            fault = faults[0] if faults and all(faults) else None
        if fault:
            return None, f"recognised the speech, as {captions.name} {fault}"
        transcript = sound.describe(replace(transcript, language=options.language or transcript.language))
        heard = sound.joined_to(_checked_against_length(transcript))
        return replace(heard, captions=captions), f"used the words in {captions.name}"

    def _with_words(self, given: StrPath | Transcript, recording: Recording | None) -> Heard:
        options = self._options
        transcript = given if isinstance(given, Transcript) else read_transcript(given, tier=options.tier)
        transcript = replace(transcript, language=options.language or transcript.language)
        if recording is None:
            return Heard(transcript)
        recording = replace(recording, channel=None if options.channel == "each" else options.channel)
        if options.intonation:
            sound = _Pass(recording, self.abandoned, listen=True)
            sound.run()
            heard = sound.joined_to(sound.describe(transcript))
        else:
            heard = Heard(replace(transcript, duration=recording.info().duration), recording)
        return replace(heard, transcript=_checked_against_length(heard.transcript))

    def _start_channels(self, recording: Recording, report: Callable[[float], object]) -> _Pending:
        info = recording.info()
        choice = self._options.channel
        done = 0.0

        def advance(length: Seconds) -> None:
            nonlocal done
            done += length / (info.channels if choice == "each" else 1)
            report(min(done / info.duration, 1.0) if info.duration else 0.0)

        if choice != "each":
            return self._start_recognition(replace(recording, channel=choice), advance)
        sides = [
            self._start_recognition(replace(recording, channel=number + 1), advance)
            for number in range(info.channels)
        ]
        recogniser = self._session.recogniser
        return lambda: Heard(
            join_channels([side().transcript for side in sides]), recording, None, recogniser
        )

    def _start_recognition(self, recording: Recording, advance: Callable[[Seconds], None]) -> _Pending:
        options, session = self._options, self._session
        sound = _Pass(recording, self.abandoned, listen=options.intonation)
        key = None
        if options.cache:
            model = getattr(session.recogniser, "fingerprint", session.recogniser.name)
            version = recording.stamp(), recording.digest()
            key = speech_cache.cache_key(
                version[1],
                recording.track,
                recording.channel,
                model,
                options.language,
                list(self._vocabulary),
            )
            if (known := speech_cache.recall(key)) is not None:
                if options.intonation:
                    sound.run()
                return partial(sound.joined_to, known, session.recogniser)
        passages = session.start(sound, advance)

        def finish() -> Heard:
            transcript = sound.describe(session.finish(passages, recording))
            if key is not None and _is_unchanged(recording, version):
                transcript = speech_cache.remember(key, transcript)
            return sound.joined_to(transcript, session.recogniser)

        return finish


class _Pass:
    """One pass through a recording's blocks, which notes its length, its faults and its pitch."""

    def __init__(self, recording: Recording, abandoned: Event, *, listen: bool) -> None:
        self._recording = recording
        self._abandoned = abandoned
        self._listen = listen
        self._length = 0
        self._warnings: list[str] = []
        self._contour: intonation.Intonation | None = None

    def __iter__(self) -> Iterator[Samples]:
        listener = intonation.Listener() if self._listen else None
        for block in self._recording.blocks(self._warnings.append):
            if self._abandoned.is_set():
                return
            self._length += len(block)
            yield block
            if listener is not None:
                listener.feed(block)
        self._contour = listener.finish() if listener else None

    def run(self) -> None:
        for _ in self:
            pass

    def describe(self, transcript: Transcript) -> Transcript:
        warnings = (*transcript.warnings, *self._warnings)
        return replace(transcript, duration=round(self._length / RATE, 3), warnings=warnings)

    def joined_to(self, transcript: Transcript, recogniser: Recogniser | None = None) -> Heard:
        if self._contour is not None:
            transcript = intonation.annotate(transcript, self._contour)
        return Heard(transcript, self._recording, self._contour, recogniser)


def _is_unchanged(recording: Recording, version: tuple[tuple[int, ...], str]) -> bool:
    """Whether what was decoded is what was hashed. A stamp alone can be too coarse to tell."""
    try:
        return (recording.stamp(), recording.digest()) == version
    except InputError:
        return False


def _checked_against_length(transcript: Transcript) -> Transcript:
    """Words long after the sound has ended are probably another recording's."""
    last = max((word.start or 0.0 for word in transcript.words), default=0.0)
    if transcript.duration is None or last <= transcript.duration + _OVERRUN:
        return transcript
    notice = f"the transcript runs to {last:.0f} s, but the sound ends at {transcript.duration:.0f} s"
    return replace(transcript, warnings=(*transcript.warnings, notice))


def _parts(source: Source) -> tuple[Recording | None, StrPath | Transcript | None, str | None]:
    """The source's sound, its words and its name."""
    if isinstance(source, Transcript):
        return None, source, source.source
    if isinstance(source, tuple) and len(source) == 2:
        return Recording.from_samples(*source), None, None
    if isinstance(source, str | PathLike):
        source = item_for(source)
    if not isinstance(source, Item):
        raise InputError(f"a source is a path, a Transcript or (samples, rate), not {type(source).__name__}")
    return Recording(source.media) if source.media else None, source.transcript, source.name
