"""Recognising whole recordings, with enough windows in flight to keep the recogniser's batches full."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from dataclasses import replace
from threading import Event, Semaphore
from typing import NamedTuple

from earmark.audio import Recording, Samples
from earmark.audio.spans import Span, list_spans
from earmark.audio.windows import Window, cut_windows
from earmark.core.records import Transcript
from earmark.core.types import Seconds
from earmark.recognition.coverage import wordless
from earmark.recognition.protocol import ABANDONED, Ensemble, Multilingual, Passage, Recogniser

_FOREIGN_MARGIN = 0.1
_SURE_OF_LANGUAGE = 0.9
_LEAST_TEXT = 0.5
_USUAL_LANGUAGE = "en"
# The windows at which an ensemble is asked what to expect: not the first, so that it starts at once.
_ASKED_EVERY = 24
_AFTER_THE_OPENING = 5  # Which may be music, or in another language.


class Started(NamedTuple):
    """A window that is being recognised."""

    passages: Future[list[Passage]]
    speech: list[Span]
    asides: list[Span]


class Session:
    """One recogniser at work on any number of recordings."""

    def __init__(
        self, recogniser: Recogniser, language: str | None, vocabulary: Sequence[str], abandoned: Event
    ) -> None:
        self.recogniser = recogniser
        self._language = language
        self._vocabulary = vocabulary
        self._abandoned = abandoned
        concurrency = getattr(recogniser, "concurrency", 1)
        self._room = Semaphore(concurrency + 1)
        self._pool = ThreadPoolExecutor(concurrency, "earmark", ABANDONED.set, (abandoned,))

    def start(self, blocks: Iterable[Samples], heard: Callable[[Seconds], None]) -> list[Started]:
        """Returns once the last window is under way. `heard` is told the length of each that finishes."""
        if isinstance(self.recogniser, Ensemble):
            self.recogniser.get_ready(self._language)
        started = []
        reached, expected = 0.0, _USUAL_LANGUAGE
        for number, window in enumerate(cut_windows(blocks)):
            if number % _ASKED_EVERY == 1 or number == _AFTER_THE_OPENING:
                expected = self._expect(window)
            future = self._submit(window, self._language, expected)
            future.add_done_callback(lambda _, length=window.end - reached: heard(length))  # type: ignore[misc]
            started.append(Started(future, window.speech, window.asides))
            reached = window.end
        return started

    def finish(self, started: Sequence[Started], recording: Recording) -> Transcript:
        """Join the windows. The transcript's language is that of most of the speech."""
        passages = [passage for window in started for passage in window.passages.result() if passage.words]
        language = self._language or _main_language(passages)
        if not self._language:
            passages = self._with_strays_checked(passages, language, recording)
        words = tuple(word for passage in passages for word in passage.words)
        speech = [span for window in started for span in window.speech]
        missed = wordless(speech, words, [span for window in started for span in window.asides])
        notices = [f"what sounds like speech gave no words {list_spans(missed)}"] if missed else []
        author = self.recogniser
        if isinstance(author, Ensemble):
            author = author.specialist(language)
        return Transcript(words, language, recogniser=author.name, warnings=tuple(notices))

    def language_of(self, windows: Iterable[Window]) -> str | None:
        """That of most of the speech in some samples of a recording."""
        futures = [self._submit(window, None) for window in windows]
        passages = [passage for future in futures for passage in future.result() if passage.words]
        return _main_language(passage for passage in passages if passage.language)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _with_strays_checked(
        self, passages: Sequence[Passage], language: str | None, recording: Recording
    ) -> list[Passage]:
        """An accent or a noise can pass for another language, so such passages get a try in the main one."""
        strays = [index for index, passage in enumerate(passages) if passage.language != language]
        sounds = recording.excerpts([(passages[index].start, passages[index].end) for index in strays])
        retries = {
            index: self._submit(Window.of(passages[index].start, samples), language)
            for index, samples in zip(strays, sounds, strict=True)
            if len(samples)
        }
        checked = list(passages)
        for index, future in retries.items():
            words = tuple(word for passage in future.result() for word in passage.words)
            retry = replace(passages[index], words=words, language=language)
            if not _is_foreign(passages[index], retry):
                checked[index] = retry
        return checked

    def _expect(self, window: Window) -> str:
        if self._language or not isinstance(self.recogniser, Ensemble):
            return _USUAL_LANGUAGE
        return self.recogniser.expect(window)

    def _submit(
        self, window: Window, language: str | None, expected: str = _USUAL_LANGUAGE
    ) -> Future[list[Passage]]:
        self._room.acquire()
        if self._abandoned.is_set():
            raise CancelledError
        future = self._pool.submit(self._recognise, window, language, expected)
        future.add_done_callback(lambda _: self._room.release())
        return future

    def _recognise(self, window: Window, language: str | None, expected: str) -> list[Passage]:
        if not isinstance(self.recogniser, Multilingual):
            heard = self.recogniser.recognise(window.samples, language, self._vocabulary)
            return [_placed(Passage(window.start, window.end, heard.words, heard.language), window.start)]
        hints = (expected,) if isinstance(self.recogniser, Ensemble) else ()
        passages = self.recogniser.passages(window, language, self._vocabulary, *hints)
        return [_placed(passage, 0.0) for passage in passages]


def _main_language(passages: Iterable[Passage]) -> str | None:
    votes: Counter[str | None] = Counter()
    for passage in passages:
        votes[passage.language] += round(1000 * passage.confidence * (passage.end - passage.start)) + 1
    return max(votes, key=votes.__getitem__, default=None)


def _is_foreign(passage: Passage, in_main_language: Passage) -> bool:
    """Whisper translates with confidence, so where the sound is clearly foreign it need only come close."""
    # A few sure words are no match for many. Bytes, so that a dense script is not taken for a short text.
    if len(_text(in_main_language).encode()) < _LEAST_TEXT * len(_text(passage)):
        return True
    margin = -_FOREIGN_MARGIN if passage.language_probability >= _SURE_OF_LANGUAGE else _FOREIGN_MARGIN
    return passage.confidence >= in_main_language.confidence + margin


def _text(passage: Passage) -> str:
    return "".join(word.text for word in passage.words)


def _placed(passage: Passage, shift: Seconds) -> Passage:
    """Rounded as the cache rounds, so that a second run gives the same result."""
    words = tuple(
        replace(
            word,
            start=None if word.start is None else round(shift + word.start, 3),
            end=None if word.end is None else round(shift + word.end, 3),
            confidence=word.confidence and round(word.confidence, 4),
        )
        for word in passage.words
    )
    return replace(passage, words=words)
