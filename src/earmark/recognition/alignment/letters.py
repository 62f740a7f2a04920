"""Words as one string of rough sounds, in which spelling and the borders of words matter little."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import accumulate, pairwise

from earmark.core.records import Word
from earmark.core.scripts import HAN, HIRAGANA
from earmark.text.sounds import sounds_of

_SENTENCE_END = re.compile(r"[.?!…。？！؟।][\"'”’»)\]」]*$")
_CLAUSE_END = re.compile(r"[,;:–—，、；،][\"'”’»)\]」]*$")
_TO_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}
# A digit, a sign or a wide character takes as long to say as several letters, and is as good a witness.
_DIGIT = re.compile(r"\d")
_SIGN = re.compile("[&%‰$€£¥₹°=×@§]")
_HAN = re.compile(f"[{HAN}]")
_KANA = re.compile(f"[{HIRAGANA}ー]")


class Border(IntEnum):
    WORD = 0
    CLAUSE = 1
    SENTENCE = 2
    PARAGRAPH = 3


@dataclass(frozen=True)
class Letters:
    words: Sequence[Word]
    text: str
    offsets: list[int]
    """Where each word starts in `text`, and where the last one ends."""
    borders: list[Border]
    """The kind of border at each of those."""

    @classmethod
    def of(cls, words: Sequence[Word], language: str) -> "Letters":
        spellings = [_DIGIT.sub(r"\g<0>#\g<0>+", "".join(word.text.split())) for word in words]
        sounds = list(map(_widened, sounds_of([_SIGN.sub("+#+", text) for text in spellings], language)))
        borders = [Border.PARAGRAPH, *(_border(*pair) for pair in pairwise(words)), Border.PARAGRAPH]
        return cls(
            words, "".join(sounds), list(accumulate(map(len, sounds), initial=0)), borders[: len(words) + 1]
        )

    def count(self, first: int, stop: int) -> int:
        """How many letters these words have."""
        return self.offsets[stop] - self.offsets[first]


def _widened(sound: str) -> str:
    if sound.isascii():
        return sound
    return _KANA.sub(r"\g<0>" * 2, _HAN.sub(r"\g<0>" * 3, sound.translate(_TO_HIRAGANA)))


def _border(word: Word, following: Word) -> Border:
    if word.break_after or word.speaker != following.speaker:
        return Border.PARAGRAPH
    if _SENTENCE_END.search(word.text):
        return Border.SENTENCE
    return Border.CLAUSE if _CLAUSE_END.search(word.text) else Border.WORD
