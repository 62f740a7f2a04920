"""A multilingual Whisper and its English-only twin, which makes fewer errors, as one recogniser.

Encoding every window with both would cost half as much again. So the twin hears first wherever English is
expected, and the other is asked only about speech that those words do not account for.
"""

from collections.abc import Sequence

from earmark.audio import Samples
from earmark.audio.frames import frames_in
from earmark.audio.windows import Window
from earmark.core.records import Transcript
from earmark.core.types import Seconds
from earmark.recognition.protocol import Passage, as_transcript
from earmark.recognition.whisper.recogniser import Whisper
from earmark.recognition.whisper.thinning import FOR_WORDS
from earmark.recognition.whisper.unexplained import from_pause_to_pause, least_explained, spliced
from earmark.text import language_for

_DOUBTFUL: Seconds = 1.0
_VERY_DOUBTFUL: Seconds = 3.0
_LIKELY = 0.5
_SURE = 0.75
_SAMPLE = frames_in(6)


class Pair:
    uses_vocabulary = False

    def __init__(self, name: str, multilingual: Whisper, english: Whisper) -> None:
        self.name = name
        self.fingerprint = multilingual.fingerprint + english.fingerprint
        self.concurrency = english.concurrency
        self._multilingual, self._english = multilingual, english

    def specialist(self, language: str | None) -> Whisper:
        return self._english if language and language_for(language).code == "en" else self._multilingual

    def recognise(self, samples: Samples, language: str | None, vocabulary: Sequence[str] = ()) -> Transcript:
        passages = self.passages(Window.of(0.0, samples), language) if len(samples) else []
        return as_transcript(passages, language)

    def rescore(self, samples: Samples, texts: Sequence[str], language: str) -> Sequence[float]:
        return self.specialist(language).rescore(samples, texts, language)

    def rescore_prompted(
        self, samples: Samples, prompt: str, texts: Sequence[str], language: str
    ) -> Sequence[float]:
        return self.specialist(language).rescore_prompted(samples, prompt, texts, language)

    def get_ready(self, language: str | None) -> None:
        self.specialist(language or "en").get_ready()

    def expect(self, window: Window) -> str:
        """An accent can mislead in a short sample, so another language is checked on the whole."""
        first = int(window.activity.clear_speech.argmax())
        guess = self._multilingual.guess(window.between(first, first + _SAMPLE))
        if guess.language == "en" or guess.probability < _LIKELY:
            return "en"
        return self._multilingual.guess(window, FOR_WORDS).language

    def passages(
        self, window: Window, language: str | None, vocabulary: Sequence[str] = (), expected: str = "en"
    ) -> list[Passage]:
        """The multilingual model keeps a window in which it finds another language, unless it does worse."""
        if language:
            return self.specialist(language).passages(window, language)
        if expected != "en" and (others := self._multilingual.passages_unless("en", window)) is not None:
            return others
        return self._checked(window, self._english.passages(window, "en"), is_unasked=expected == "en")

    def _checked(self, window: Window, passages: list[Passage], *, is_unasked: bool) -> list[Passage]:
        """The twin's words, unless what they leave unexplained is in another language.

        `is_unasked` says that the multilingual model has not yet taken the whole window for English.
        """
        unexplained = least_explained(window, passages)
        if unexplained.seconds < _DOUBTFUL:
            return passages

        def is_better(others: Sequence[Passage]) -> bool:
            """One foreign turn can lead Whisper to drop or translate the English around it."""
            is_worse = least_explained(window, others).seconds > unexplained.seconds + _DOUBTFUL
            return _has_foreign(others) and not (is_worse and any(p.confidence >= _SURE for p in passages))

        # A turn that the first step misses shows as a gap among the words, so these are asked for too.
        is_gap = unexplained.seconds >= _VERY_DOUBTFUL
        if is_gap and is_better(others := self._multilingual.passages(window, None)):
            return others
        stretch = window.between(*from_pause_to_pause(window, unexplained.frames))
        guess = self._multilingual.guess(stretch)
        if guess.language == "en" and guess.probability >= _SURE:
            return passages
        whole = self._multilingual.passages_unless("en", window) if is_unasked and not is_gap else None
        if whole and is_better(whole):
            return whole
        # The English around a short turn hides it, so it is heard alone.
        turn = self._multilingual.passages_unless("en", stretch) if guess.probability >= _SURE else None
        if turn and _has_foreign(turn) and least_explained(stretch, turn).seconds < unexplained.seconds:
            return spliced(passages, turn)
        return passages


def _has_foreign(passages: Sequence[Passage]) -> bool:
    return any(passage.language != "en" for passage in passages)
