"""Going back to the sound, to weigh other spellings of a word against the one that was heard."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from earmark.audio import Recording, Samples
from earmark.core.records import Transcript, Word
from earmark.core.types import Seconds
from earmark.recognition.protocol import Promptable, Rescorer
from earmark.text.arrays import Array
from earmark.text.respelling import Respelling, written_over

_AFTER = 2
_MARGIN = 0.1
_CLIPS_A_THREAD = 4


class _Context(NamedTuple):
    """How much is heard with the words in question. Whatever is fitted on the answers depends on it."""

    words_before: int
    reach: Seconds
    strongest_logit: float


_FOR_SPELLINGS = _Context(4, 2.5, 12.0)
_FOR_TERMS = _Context(10, 5.0, 20.0)


class Question(NamedTuple):
    word: int
    """The index in `transcript.words`."""
    spellings: Sequence[str]
    length: int = 1
    """How many words each spelling would replace."""


class Hearing(NamedTuple):
    """What the sound says of a term in one place, as logarithms of probabilities and of their ratios."""

    lead: float
    """Over the words as heard."""
    fit: float
    """Of the term alone. It holds even if the heard words took in more or less speech than the term."""


class _Clip(NamedTuple):
    channel: int | None
    span: tuple[Seconds, Seconds]
    before: str
    middles: list[str]
    """The words as heard, and then each spelling."""
    after: str


@dataclass(frozen=True)
class AcousticRescorer:
    recording: Recording
    rescorer: Rescorer
    channels: Mapping[str, int] = field(default_factory=dict)
    """The channel of each speaker who has one to themselves."""

    def logits(self, transcript: Transcript, questions: Sequence[Question]) -> list[Array]:
        """How much likelier the sound makes each spelling than the words as heard. Words need times."""
        clips = [self._clip(transcript.words, question, _FOR_SPELLINGS) for question in questions]
        texts = [[_joined(clip.before, middle, clip.after) for middle in clip.middles] for clip in clips]
        language, limit = transcript.language or "en", _FOR_SPELLINGS.strongest_logit
        scores = self._scores(clips, lambda at, sound: self.rescorer.rescore(sound, texts[at], language))
        return [(row[1:] - row[0]).clip(-limit, limit) for row in scores]

    def hearings(self, transcript: Transcript, changes: Sequence[Respelling]) -> list[Hearing]:
        """A recogniser that can be is prompted with each term, or it counts a new spelling against it."""
        questions = (Question(change.first, [change.text], change.last - change.first) for change in changes)
        clips = [self._clip(transcript.words, question, _FOR_TERMS) for question in questions]
        language, limit = transcript.language or "en", _FOR_TERMS.strongest_logit

        def score(number: int, sound: Samples) -> Sequence[float]:
            clip, term = clips[number], changes[number].text
            heard, meant = clip.middles
            endings = ["", _joined(heard, clip.after), meant.rstrip(".,;:!?"), _joined(meant, clip.after)]
            texts = [_joined(clip.before, ending) for ending in endings]
            if not isinstance(self.rescorer, Promptable):
                return self.rescorer.rescore(sound, texts, language)
            # A prompt that says the term twice parts right from wrong better than one that says it once.
            return self.rescorer.rescore_prompted(sound, f"{term}, {term}.", texts, language)

        return [
            Hearing(*np.clip([with_term - as_heard, to_term - before], -limit, limit))
            for before, as_heard, to_term, with_term in self._scores(clips, score)
        ]

    def _scores(
        self, clips: Sequence[_Clip], score: Callable[[int, Samples], Sequence[float]]
    ) -> list[Array]:
        def answer(number: int, sound: Samples) -> tuple[int, Array]:
            return number, np.array(score(number, sound))

        answers: dict[int, Array] = {}
        sounds, threads = self._sounds(clips), getattr(self.rescorer, "concurrency", 1)
        with ThreadPoolExecutor(threads) as pool:
            # A few at a time, as the clips of a long recording would fill the memory.
            while batch := list(islice(sounds, _CLIPS_A_THREAD * threads)):
                answers.update(pool.map(answer, *zip(*batch, strict=True)))
        return [answers[number] for number in range(len(clips))]

    def _sounds(self, clips: Sequence[_Clip]) -> Iterator[tuple[int, Samples]]:
        for channel in {clip.channel for clip in clips}:
            own = sorted((clip.span, number) for number, clip in enumerate(clips) if clip.channel == channel)
            excerpts = replace(self.recording, channel=channel).excerpts([span for span, _ in own])
            yield from zip((number for _, number in own), excerpts, strict=True)

    def _clip(self, words: Sequence[Word], question: Question, context: _Context) -> _Clip:
        stop = question.word + question.length
        word, heard = words[question.word], [word.text for word in words[question.word : stop]]
        start, end = word.start, words[stop - 1].end
        assert start is not None and end is not None

        def near(others: Sequence[Word]) -> list[Word]:
            return [
                other
                for other in others
                if other.speaker == word.speaker
                and start - context.reach < (other.start or 0) <= (other.end or 0) < end + context.reach
            ]

        before = near(words[max(question.word - context.words_before, 0) : question.word])
        after = near(words[stop : stop + 1 + _AFTER])
        middles = [heard, *(written_over(heard, text) for text in question.spellings)]
        span = (
            ([*before, word][0].start or start) - _MARGIN,
            ([words[stop - 1], *after][-1].end or end) + _MARGIN,
        )
        return _Clip(
            self.channels.get(word.speaker or "", self.recording.channel),
            span,
            " ".join(word.text for word in before),
            list(map(" ".join, middles)),
            " ".join(word.text for word in after[:_AFTER]),
        )


def _joined(*texts: str) -> str:
    return " ".join(filter(None, texts))
