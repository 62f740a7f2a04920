"""Going back to the sound, to weigh other spellings of a word against the one that was heard."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from earmark.audio import Recording, Samples
from earmark.core.records import Transcript, Word
from earmark.core.types import Seconds
from earmark.recognition import Rescorer
from earmark.text.arrays import Array
from earmark.text.respelling import written_over

_AFTER = 2
_MARGIN = 0.1
_CLIPS_A_THREAD = 4


class Context(NamedTuple):
    """How much is heard with the words in question. Whatever is fitted on the answers depends on it."""

    words_before: int = 4
    reach: Seconds = 2.5
    strongest_logit: float = 12.0
    is_primed: bool = False
    """The recogniser first reads the spellings, or it would count a new name's strangeness against it."""


_BRIEF = Context()


class Question(NamedTuple):
    word: int
    """The index in `transcript.words`."""
    spellings: Sequence[str]
    length: int = 1
    """How many words each spelling would replace."""


class _Clip(NamedTuple):
    channel: int | None
    span: tuple[Seconds, Seconds]
    texts: list[str]


@dataclass(frozen=True)
class AcousticRescorer:
    recording: Recording
    rescorer: Rescorer
    channels: Mapping[str, int] = field(default_factory=dict)
    """The channel of each speaker who has one to themselves."""

    def logits(
        self, transcript: Transcript, questions: Sequence[Question], context: Context = _BRIEF
    ) -> list[Array]:
        """How much likelier the sound makes each spelling than the words as heard. Words need times."""
        clips = [self._clip(transcript.words, question, context) for question in questions]

        def answer(number: int, sound: Samples) -> tuple[int, Array]:
            heard, *others = self.rescorer.rescore(sound, clips[number].texts, transcript.language or "en")
            return number, np.clip(
                np.array(others) - heard, -context.strongest_logit, context.strongest_logit
            )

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

    def _clip(self, words: Sequence[Word], question: Question, context: Context) -> _Clip:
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
        primer = [f"{', '.join(question.spellings)}."] if context.is_primed else []
        texts = [
            " ".join([*primer, *(w.text for w in before), *middle, *(w.text for w in after[:_AFTER])])
            for middle in (heard, *(written_over(heard, text) for text in question.spellings))
        ]
        span = (
            ([*before, word][0].start or start) - _MARGIN,
            ([words[stop - 1], *after][-1].end or end) + _MARGIN,
        )
        return _Clip(self.channels.get(word.speaker or "", self.recording.channel), span, texts)
