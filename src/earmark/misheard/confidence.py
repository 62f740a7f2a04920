"""The chance that each keyword of a list was never said."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from earmark.coherence import Background, load_background
from earmark.core.edits import shown_spans
from earmark.core.records import Transcript
from earmark.misheard.context import Context
from earmark.misheard.evidence import Features, first_mentions, portable_features
from earmark.misheard.forest import sigmoid
from earmark.misheard.model import Detector, load_detector, load_tables
from earmark.misheard.term_index import index_terms, parts_of
from earmark.text import TextView
from earmark.text.unspaced import is_unspaced

_VOUCHED_DOUBT = 0.03
"""At most, for a word that the user's vocabulary or background model vouches for."""
LEAST_REPAIR_CHANCE = 0.5
"""No word is respelt unless that is more likely right than wrong."""


class ConfidenceEstimator:
    """Weighs the words of one transcript as they are asked for. `background` is the user's own, if any."""

    def __init__(
        self,
        transcript: Transcript | TextView,
        vocabulary: Sequence[str] = (),
        background: Background | None = None,
        detector: Detector | None = None,
    ) -> None:
        self.index = index_terms(transcript)
        self.is_english = self.index.language.code == "en"
        self.background = background
        self._vocabulary, self._detector = vocabulary, detector
        self._doubts: dict[int, float] = {}

    @property
    def detector(self) -> Detector:
        return self._detector or load_detector()

    @property
    def has_evidence(self) -> bool:
        index = self.index
        is_weighed = index.confidences is not None and not is_unspaced(index.language)
        return bool(index.is_keyword.any()) and (self.is_english or is_weighed)

    @cached_property
    def context(self) -> Context:
        return Context(self.index, load_tables().usage)

    @cached_property
    def repaired(self) -> dict[int, list[float]]:
        """For each term that has repaired mentions, the chance that each of those is right."""
        index = self.index
        words = index.transcript.words
        is_edited = np.zeros(len(words), bool)
        for span, _ in shown_spans(index.transcript):
            is_edited[slice(*span)] = True
        chances = defaultdict(list)
        for place in np.flatnonzero(is_edited[index.words]).tolist():
            sure = words[index.words[place]].confidence
            chances[int(index.terms[place])].append(1.0 if sure is None else max(sure, LEAST_REPAIR_CHANCE))
        return dict(chances)

    @cached_property
    def trusted(self) -> set[int]:
        index = self.index
        stems = {
            part.stem
            for text in self._vocabulary
            for word in text.split()
            for part in parts_of(word, index.language)
        }
        trusted = np.array([name.stem in stems for name in index.headwords], bool)
        if self.background is not None:
            forms = [name.form for name in index.headwords]
            shipped = load_background(None, index.language.code)
            trusted |= self.background.knows(forms) & ~(shipped.knows(forms) if shipped else np.False_)
        return set(np.flatnonzero(trusted).tolist())

    def error_probabilities(self, terms: Sequence[int]) -> list[float]:
        if new := [term for term in dict.fromkeys(terms) if term not in self._doubts]:
            forest = self.detector.english if self.is_english else self.detector.portable
            for term, doubt in zip(new, sigmoid(forest.logits(self.features(new))).tolist(), strict=True):
                self._doubts[term] = self._revised(term, doubt)
        return [self._doubts[term] for term in terms]

    def _revised(self, term: int, doubt: float) -> float:
        """A term's doubt is the mean of its mentions', and a repaired mention is as sure as its repair."""
        if term in self.trusted:
            return min(doubt, _VOUCHED_DOUBT)
        chances, count = self.repaired.get(term, []), int(self.index.counts[term])
        if not chances:
            return doubt
        return (doubt * (count - len(chances)) + sum(1 - sure for sure in chances)) / count

    def features(self, terms: Sequence[int]) -> Features:
        sample = first_mentions(self.index, terms)
        features = portable_features(self.index, sample)
        if not self.is_english:
            return features
        overall = {name: np.full(len(terms), value) for name, value in self.context.overall.items()}
        return (
            features | overall | self.context.fit([self.index.headwords[term].form for term in terms], sample)
        )
