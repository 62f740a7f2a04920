"""Going back to the sound, to weigh other spellings of a word against the one that was heard."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from earmark.audio import Recording, Samples
from earmark.core.records import Transcript, Word
from earmark.core.types import Seconds
from earmark.recognition import Rescorer
from earmark.text.arrays import Array
from earmark.text.respelling import written_over

_BEFORE = 4
_AFTER = 2
_REACH = 2.5
_MARGIN = 0.1
_STRONGEST = 12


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
        self, transcript: Transcript, questions: Sequence[Question], limit: float = _STRONGEST
    ) -> list[Array]:
        """How much likelier the sound makes each spelling than the word as heard. Words need times."""
        clips = [self._clip(transcript.words, question) for question in questions]
        sounds: dict[int, Samples] = {}
        for channel in {clip.channel for clip in clips}:
            own = sorted((clip.span, number) for number, clip in enumerate(clips) if clip.channel == channel)
            excerpts = replace(self.recording, channel=channel).excerpts([span for span, _ in own])
            sounds |= zip((number for _, number in own), excerpts, strict=True)

        def weigh(number: int) -> Array:
            heard, *others = self.rescorer.rescore(
                sounds[number], clips[number].texts, transcript.language or "en"
            )
            return np.asarray(np.clip(np.array(others) - heard, -limit, limit))

        with ThreadPoolExecutor(getattr(self.rescorer, "concurrency", 1)) as pool:
            return list(pool.map(weigh, range(len(clips))))

    def _clip(self, words: Sequence[Word], question: Question) -> _Clip:
        stop = question.word + question.length
        word, heard = words[question.word], [word.text for word in words[question.word : stop]]
        start, end = word.start, words[stop - 1].end
        assert start is not None and end is not None

        def near(others: Sequence[Word]) -> list[Word]:
            return [
                other
                for other in others
                if other.speaker == word.speaker
                and start - _REACH < (other.start or 0) <= (other.end or 0) < end + _REACH
            ]

        before = near(words[max(question.word - _BEFORE, 0) : question.word])
        after = near(words[stop : stop + 1 + _AFTER])
        texts = [
            " ".join([*(w.text for w in before), *middle, *(w.text for w in after[:_AFTER])])
            for middle in (heard, *(written_over(heard, text) for text in question.spellings))
        ]
        span = (
            ([*before, word][0].start or start) - _MARGIN,
            ([words[stop - 1], *after][-1].end or end) + _MARGIN,
        )
        return _Clip(self.channels.get(word.speaker or "", self.recording.channel), span, texts)
