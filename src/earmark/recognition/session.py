"""Recognising whole recordings, with enough windows in flight to keep the recogniser's batches full."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from threading import Event, Semaphore

from earmark.audio import Recording, Samples
from earmark.audio.windows import Window, cut_windows
from earmark.recognition.protocol import ABANDONED, Recogniser
from earmark.records import Seconds, Transcript, Word

_FOREIGN_MARGIN = 0.1


@dataclass(frozen=True)
class Passage:
    """What was heard in one window, on the recording's clock."""

    start: Seconds
    end: Seconds
    words: tuple[Word, ...]
    language: str | None

    @property
    def confidence(self) -> float:
        return sum(word.confidence or 0.0 for word in self.words) / max(len(self.words), 1)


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

    def start(self, blocks: Iterable[Samples], heard: Callable[[Seconds], None]) -> list[Future[Passage]]:
        """Returns once the last window is under way. `heard` is told the length of each that finishes."""
        passages = []
        reached = 0.0
        for window in cut_windows(blocks):
            passages.append(self._submit(window, self._language))
            passages[-1].add_done_callback(lambda _, length=window.end - reached: heard(length))  # type: ignore[misc]
            reached = window.end
        return passages

    def finish(self, started: Sequence[Future[Passage]], recording: Recording) -> Transcript:
        """Join the windows, in the language of most of the speech."""
        passages = [passage for future in started if (passage := future.result()).words]
        votes: Counter[str | None] = Counter()
        for passage in passages:
            votes[passage.language] += round(1000 * passage.confidence * (passage.end - passage.start)) + 1
        language = self._language or max(votes, key=votes.__getitem__, default=None)
        strays = [
            (index, passage)
            for index, passage in enumerate(passages)
            if not self._language and passage.language != language
        ]
        sounds = recording.excerpts([(passage.start, passage.end) for _, passage in strays])
        retries = [
            self._submit(Window(passage.start, samples), language)
            for (_, passage), samples in zip(strays, sounds, strict=True)
        ]
        for (index, passage), retry in zip(strays, retries, strict=True):
            # What really is in another language is heard clearly better in its own, and stays so.
            if passage.confidence < retry.result().confidence + _FOREIGN_MARGIN:
                passages[index] = retry.result()
        words = tuple(word for passage in passages for word in passage.words)
        return Transcript(words, language, recogniser=self.recogniser.name)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _submit(self, window: Window, language: str | None) -> Future[Passage]:
        self._room.acquire()
        if self._abandoned.is_set():
            raise CancelledError
        future = self._pool.submit(self._recognise, window, language)
        future.add_done_callback(lambda _: self._room.release())
        return future

    def _recognise(self, window: Window, language: str | None) -> Passage:
        heard = self.recogniser.recognise(window.samples, language, self._vocabulary)
        # Rounded as the cache rounds them, so that a second run gives the same result.
        words = tuple(
            replace(
                word,
                start=None if word.start is None else round(window.start + word.start, 3),
                end=None if word.end is None else round(window.start + word.end, 3),
                confidence=word.confidence and round(word.confidence, 4),
            )
            for word in heard.words
        )
        return Passage(window.start, window.end, words, heard.language)
