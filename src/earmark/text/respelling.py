"""Finding the words that sound like a term of the user's vocabulary, and writing one spelling for another."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist, cpdist

from earmark.text.arrays import Array
from earmark.text.frequencies import zipf_frequencies
from earmark.text.hashing import hash_words
from earmark.text.languages import Language
from earmark.text.lexicon import PHRASE_COLUMNS, shipped_lexicon
from earmark.text.sounds import blur, likeness_of, sounds_of

MOSTLY_CAPITALISED = 0.45
"""How often the corpus gives a capital to a word such as "Miller", and not to one such as "Green"."""

_EDGES = re.compile(r"""(["'“‘„«¿¡(\[]*)(.*?)((?:['’][sS])?[\s"'”’»)\].,;:!?…-]*)""", re.DOTALL)
_LONGEST_SPAN = 6
_EXTRA_WORDS = 2
_SHORTEST_NAME = 4
_LEAST_CORE_LIKENESS = 0.35
_MOST_RIVALS = 3
_PART_COST = 0.08
"""In likeness, for one part of a hyphenated word."""
_CELLS = 4_000_000

_Spans: TypeAlias = dict[str, list[tuple[int, int, float]]]
"""For each sound, the first and stop index of the words that have it, and the least likeness for them."""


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


def share_capitalised(word: str, language: Language) -> float:
    """Of its uses in the corpus, which is English. A word that the corpus lacks is taken for a name."""
    [usage] = shipped_lexicon().usage(hash_words([language.stem(word)])[:, 0])
    return float(usage[PHRASE_COLUMNS.index("capitalised")] / 255) if usage.any() else 1.0


@lru_cache(maxsize=1 << 12)
def _is_everyday(word: str, language: Language) -> bool:
    is_listed = zipf_frequencies([word], language.list_code)[0] > 0
    return is_listed and (language.code != "en" or share_capitalised(word, language) < MOSTLY_CAPITALISED)


class Vocabulary:
    """The user's terms. The names within a longer term count alone too, as a surname is said alone."""

    def __init__(self, terms: Sequence[str], language: Language) -> None:
        self._language = language
        self._whole = dict.fromkeys(tuple(term.split()) for term in terms if any(map(str.isalpha, term)))
        names = [
            (word,)
            for term in self._whole
            for word in map(bare, term)
            if len(word) >= _SHORTEST_NAME and not word.islower()
        ]
        self._terms = list(dict.fromkeys([*self._whole, *names]))
        self._sounds = ["".join(sounds_of(term, language.code)) for term in self._terms]
        self._blurred = blur(self._sounds)
        self._stems = {term: tuple(map(language.stem, term)) for term in self._terms}
        self._listed = set(self._stems.values())
        self._reach = min(max(map(len, self._terms), default=0) + _EXTRA_WORDS, _LONGEST_SPAN)

    def sound_alikes(
        self, texts: Sequence[str], least: float | Array, more_if_absent: float = 0.0
    ) -> list[Respelling]:
        """Where a term may have been said but is written otherwise, likest first. Spans may overlap.

        The `least` likeness may be given for each word. A term that the text lacks needs so much more.
        """
        words = list(map(bare, texts))
        stems = list(map(self._language.stem, words))
        spans = self._spans(texts, np.broadcast_to(least, len(texts)).tolist())
        said = set(stems)
        extra = np.array([more_if_absent * (not said.issuperset(term)) for term in self._stems.values()])
        found = [
            (first, last, self._terms[term], alike)
            for sound, term, alike in self._alike(spans, extra)
            for first, last, its_least in spans[sound]
            if alike >= its_least + extra[term]
        ]
        right = {
            place
            for first, last, *_ in found
            if tuple(stems[first:last]) in self._listed
            for place in range(first, last)
        }
        changes: dict[tuple[int, int, str], Respelling] = {}
        passed_over: set[tuple[int, tuple[str, ...]]] = set()
        for first, last, term, alike in sorted(found, key=lambda match: (-match[3], match[1] - match[0])):
            change = self._narrowed(words, Respelling(first, last, " ".join(term), alike))
            if change is None or (change := self._cased(change, term, words[first:last])) is None:
                continue
            span = range(change.first, change.last)
            # A term that is spelt rightly stays, even where another resembles it with a word beside it.
            is_right = not right.isdisjoint(span) and all(
                place in right or self._language.is_stop(words[place]) for place in span
            )
            if not is_right or change.text.lower() == " ".join(words[change.first : change.last]).lower():
                # Nor may that other take it with any neighbour, which would be lost.
                if is_right or passed_over.isdisjoint((place, term) for place in span):
                    changes.setdefault(change[:3], change)
            else:
                passed_over.update((place, term) for place in span if place in right)
        return list(changes.values())

    def _spans(self, texts: Sequence[str], least: Sequence[float]) -> _Spans:
        """Runs of words within a sentence, and the parts of hyphenated words."""
        edges = {text: _edges(text)[1:] for text in set(texts)}
        distinct = list({part for word, _ in edges.values() for part in (word, *word.split("-"))})
        sound_of = dict(zip(distinct, sounds_of(distinct, self._language.code), strict=True))
        spans: _Spans = defaultdict(list)
        for first, text in enumerate(texts):
            for part in edges[text][0].split("-") if "-" in edges[text][0] else ():
                if (self._language.stem(part),) not in self._listed:
                    spans[sound_of[part]].append((first, first + 1, least[first] + _PART_COST))
            sound, total = "", 0.0
            for last in range(first, min(first + self._reach, len(texts))):
                word, closing = edges[texts[last]]
                sound, total = sound + sound_of[word], total + least[last]
                span = first, last + 1, total / (last + 1 - first)
                spans[sound].append(span)
                if closing.startswith(("'s", "’s")):
                    spans[f"{sound}s"].append(span)
                if closing.endswith((".", "?", "!")) and len(word) > 1:
                    break
        spans.pop("", None)
        return spans

    def _alike(self, spans: _Spans, extra: Array) -> Iterator[tuple[str, int, float]]:
        """Each sound with the few terms that are likest, so a long vocabulary gives no more than a short."""
        sounds, step = list(spans), _CELLS // max(len(self._terms), 1) + 1
        for start in range(0, len(sounds), step):
            some = sounds[start : start + step]
            least = np.array([min(span[2] for span in spans[sound]) for sound in some])
            blurred = cdist(blur(some), self._blurred, scorer=Indel.normalized_similarity)
            rows, terms = np.nonzero(blurred >= least[:, None] + extra)
            pairs = [some[row] for row in rows], [self._sounds[term] for term in terms]
            alike = (cpdist(*pairs, scorer=Indel.normalized_similarity) + blurred[rows, terms]) / 2
            order = np.lexsort((extra[terms] - alike, rows))
            ranks = np.arange(len(rows)) - np.searchsorted(rows, rows)
            for pair in order[ranks < _MOST_RIVALS].tolist():
                yield some[rows[pair]], int(terms[pair]), float(alike[pair])

    def _cased(self, change: Respelling, term: tuple[str, ...], heard: Sequence[str]) -> Respelling | None:
        """An everyday word has its capital from the whole term, or from the words as heard."""
        is_whole = term in self._whole and change.text == " ".join(term)
        words = change.text.split()
        if is_whole or change.text.islower() or not all(_is_everyday(word, self._language) for word in words):
            return change
        if change.text.lower() == " ".join(heard).lower():
            return None
        return change._replace(text=change.text.lower()) if " ".join(heard).islower() else change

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
        if likeness_of(heard, text, self._language.code) < _LEAST_CORE_LIKENESS:
            return None
        return Respelling(first, last, text, change.likeness)


@lru_cache(maxsize=4)
def vocabulary_of(terms: tuple[str, ...], language: Language) -> Vocabulary:
    return Vocabulary(terms, language)
