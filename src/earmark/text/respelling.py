"""Finding the words that sound like a term of the user's vocabulary, and writing one spelling for another."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from earmark.text.languages import Language
from earmark.text.sounds import blur, likeness, sounds_of

_EDGES = re.compile(r"""(["'“‘„«¿¡(\[]*)(.*?)((?:['’][sS])?[\s"'”’»)\].,;:!?…-]*)""", re.DOTALL)
_LONGEST_SPAN = 6
_EXTRA_WORDS = 2
_SHORTEST_NAME = 4
_LEAST_CORE_LIKENESS = 0.35
_CELLS = 4_000_000


class Respelling(NamedTuple):
    """`words[first:last]` become `text`."""

    first: int
    last: int
    text: str
    likeness: float = 1.0

    @property
    def span(self) -> tuple[int, int]:
        return self.first, self.last


def bare(word: str) -> str:
    """Without clinging punctuation or a possessive ending."""
    return _edges(word)[1]


def _edges(word: str) -> tuple[str, ...]:
    match = _EDGES.fullmatch(word)
    assert match is not None
    return match.groups()


def written_over(words: Sequence[str], text: str) -> list[str]:
    """The words of `text` inside the punctuation of those that it replaces."""
    _, last, closing = _edges(words[-1])
    if text.endswith("s") and not last.endswith("s"):  # The term's own ending was taken for a possessive.
        closing = closing.removeprefix("'s").removeprefix("’s")
    return f"{_edges(words[0])[0]}{text}{closing}".split()


class Vocabulary:
    """The user's terms. The names within a longer term count alone too, as a surname is said alone."""

    def __init__(self, terms: Sequence[str], language: Language) -> None:
        self._language = language
        whole = [tuple(term.split()) for term in terms if any(map(str.isalpha, term))]
        names = [
            (word,) for term in whole for word in term if len(word) >= _SHORTEST_NAME and not word.islower()
        ]
        self._terms = list(dict.fromkeys([*whole, *names]))
        self._sounds = ["".join(sounds_of(term, language.code)) for term in self._terms]
        self._blurred = blur(self._sounds)
        self._stems = {tuple(map(language.stem, term)) for term in self._terms}
        self._reach = min(max(map(len, self._terms), default=0) + _EXTRA_WORDS, _LONGEST_SPAN)

    def sound_alikes(self, texts: Sequence[str], least: float) -> list[Respelling]:
        """Where a term may have been said but is written otherwise, likest first. Spans may overlap."""
        edges = {text: _edges(text) for text in set(texts)}
        words = [edges[text][1] for text in texts]
        distinct = list(set(words))
        sound_of = dict(zip(distinct, sounds_of(distinct, self._language.code), strict=True))
        spans: dict[str, list[tuple[int, int]]] = {}
        for first in range(len(words)):
            sound = ""
            for last in range(first, min(first + self._reach, len(words))):
                sound += sound_of[words[last]]
                spans.setdefault(sound, []).append((first, last + 1))
                if edges[texts[last]][2].startswith(("'s", "’s")):
                    spans.setdefault(f"{sound}s", []).append((first, last + 1))
                if edges[texts[last]][2].endswith((".", "?", "!")) and len(words[last]) > 1:
                    break
        found = [
            (*span, term, alike)
            for sound, term, alike in self._alike(list(spans), least)
            for span in spans[sound]
        ]
        right = {
            place
            for first, last, *_ in found
            if self._is_term(words[first:last])
            for place in range(first, last)
        }
        changes: dict[tuple[int, int, str], Respelling] = {}
        for first, last, term, alike in sorted(found, key=lambda match: (-match[3], match[1] - match[0])):
            change = self._narrowed(words, Respelling(first, last, " ".join(term), alike))
            if change is None:
                continue
            span = range(change.first, change.last)
            # A term that is spelt rightly stays, even where another resembles it with a word beside it.
            is_right = not right.isdisjoint(span) and all(
                place in right or self._language.is_stop(words[place]) for place in span
            )
            if not is_right or change.text.lower() == " ".join(words[change.first : change.last]).lower():
                changes.setdefault(change[:3], change)
        return list(changes.values())

    def _is_term(self, words: Sequence[str]) -> bool:
        return tuple(map(self._language.stem, words)) in self._stems

    def _alike(self, sounds: Sequence[str], least: float) -> Iterator[tuple[str, tuple[str, ...], float]]:
        step = _CELLS // max(len(self._terms), 1) + 1
        for start in range(0, len(sounds), step):
            some = sounds[start : start + step]
            blurred = cdist(blur(some), self._blurred, scorer=Indel.normalized_similarity, score_cutoff=least)
            for row, column in np.argwhere(blurred).tolist():
                alike = (
                    Indel.normalized_similarity(some[row], self._sounds[column]) + float(blurred[row, column])
                ) / 2
                if alike >= least and some[row]:
                    yield some[row], self._terms[column], alike

    def _narrowed(self, words: Sequence[str], change: Respelling) -> Respelling | None:
        """Only the words that differ. None if that would add or drop a word, not respell one."""
        first, last, term = change.first, change.last, change.text.split()
        if len(term) == last - first == 1 and term[0].lower() == words[first].lower():
            return change if term[0] != words[first] and not term[0].islower() else None
        stem = self._language.stem
        while term and first < last and stem(term[0]) == stem(words[first]):
            first, term = first + 1, term[1:]
        while term and first < last and stem(term[-1]) == stem(words[last - 1]):
            last, term = last - 1, term[:-1]
        if not term or first == last or not set(map(stem, term)).isdisjoint(map(stem, words[first:last])):
            return None
        text, heard = " ".join(term), " ".join(words[first:last])
        sounds = sounds_of([heard, text], self._language.code)
        if likeness(sounds[:1], sounds[1:])[0, 0] < _LEAST_CORE_LIKENESS:
            return None
        return Respelling(first, last, text, change.likeness)


@lru_cache(maxsize=4)
def vocabulary_of(terms: tuple[str, ...], language: Language) -> Vocabulary:
    return Vocabulary(terms, language)
