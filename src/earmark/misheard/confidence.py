"""Confidence estimation: the probability that each keyword of a list is an error, and was never said."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from earmark.coherence import Background, load_background
from earmark.core.edits import shown_spans
from earmark.core.records import Transcript
from earmark.corrections import users_words
from earmark.misheard.calibration import Calibration, whisper_size
from earmark.misheard.context import Context
from earmark.misheard.durations import duration_features
from earmark.misheard.evidence import Features, first_mentions, portable_features
from earmark.misheard.model import Detector, load_detector, load_tables
from earmark.misheard.term_index import index_terms
from earmark.misheard.verdicts import encoder_features, vector_features
from earmark.text import TextView
from earmark.text.arrays import Array, logistic
from earmark.text.unspaced import is_unspaced

_TRUSTED_ERROR_PROBABILITY = 0.03
"""At most, for a word that the user's vocabulary or background model vouches for."""
LEAST_REPAIR_CONFIDENCE = 0.5
"""No word is respelt unless that is more likely right than wrong."""


class ConfidenceEstimator:
    """Weighs the words of one transcript as they are asked for. `background` is the user's own, if any."""

    def __init__(
        self,
        transcript: Transcript | TextView,
        vocabulary: Sequence[str] = (),
        background: Background | None = None,
    ) -> None:
        self.index = index_terms(transcript)
        self.is_english = self.index.language.code == "en"
        self.background = background
        self._vocabulary = vocabulary
        self._logits: dict[int, float] = {}
        self._estimates: dict[int, float] = {}

    @cached_property
    def detector(self) -> Detector:
        return load_detector()

    @cached_property
    def calibration(self) -> Calibration:
        size = whisper_size(self.index.transcript.recogniser) if self.is_english else None
        return self.detector.calibrations.get(size, Calibration()) if size else Calibration()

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
        """For each term that has edited mentions, the confidence of each of those."""
        index, words = self.index, self.index.transcript.words
        edited = [at for span, _ in shown_spans(index.transcript) for at in range(*span)]
        confidences = defaultdict(list)
        for place in np.flatnonzero(np.isin(index.words, edited)).tolist():
            given = words[index.words[place]].confidence
            confidence = 1.0 if given is None else max(given, LEAST_REPAIR_CONFIDENCE)
            confidences[int(index.terms[place])].append(confidence)
        return dict(confidences)

    @cached_property
    def corrected(self) -> set[int]:
        """The terms that the user has written in a correction."""
        return set(self.index.terms_in(*users_words(self.index.transcript)))

    @cached_property
    def trusted(self) -> set[int]:
        """The terms in the user's corrections and vocabulary, and those that only their background knows."""
        trusted = self.corrected | set(self.index.terms_in(*self._vocabulary))
        if self.background is not None:
            forms = [word.form for word in self.index.headwords]
            is_own = self.background.knows(forms)
            if shipped := load_background(None, self.index.language.code):
                is_own &= ~shipped.knows(forms)
            trusted.update(np.flatnonzero(is_own).tolist())
        return trusted

    def trusts(self, word: str) -> bool:
        return not self.trusted.isdisjoint(self.index.terms_in(word))

    def error_probabilities(self, terms: Sequence[int]) -> list[float]:
        if new := [term for term in terms if term not in self._estimates]:
            estimates = logistic(self.calibration.applied_to(self.logits(new))).tolist()
            self._estimates |= zip(new, map(self._revised, new, estimates), strict=True)
        return [self._estimates[term] for term in terms]

    def logits(self, terms: Sequence[int]) -> Array:
        """Whatever the recogniser. Each term is estimated once, and many at a time cost less."""
        if new := [term for term in dict.fromkeys(terms) if term not in self._logits]:
            if self.is_english:
                self.adopt(new, self.detector.english.logits(self.features(new), self.index.forms(new)))
            else:
                self.adopt(new, self.detector.portable.logits(self.features(new)))
        return np.array([self._logits[term] for term in terms])

    def adopt(self, terms: Sequence[int], logits: Array) -> None:
        """Take a model's log-odds for these terms."""
        self._logits |= zip(terms, logits.tolist(), strict=True)

    def benefit_of_the_doubt(self, terms: Sequence[int]) -> Array:
        """How much lower the log-odds of each error are for this recogniser, if they are."""
        logits = self.logits(terms)
        return np.asarray((logits - self.calibration.applied_to(logits)).clip(0))

    def _revised(self, term: int, estimate: float) -> float:
        """A term's error probability is the mean of its mentions', and an edit has its own confidence."""
        if term in self.trusted:
            return min(estimate, _TRUSTED_ERROR_PROBABILITY)
        if term not in self.repaired:
            return estimate
        of_edits = [1 - confidence for confidence in self.repaired[term]]
        count = int(self.index.counts[term])
        return (estimate * (count - len(of_edits)) + sum(of_edits)) / count

    def features(self, terms: Sequence[int]) -> Features:
        mentions = first_mentions(self.index, terms)
        features = portable_features(self.index, mentions)
        if self.is_english:
            features |= {name: np.full(len(terms), value) for name, value in self.context.overall.items()}
            features |= self.context.fit(self.index.forms(terms), mentions)
            features |= self.context.homophones(mentions) | self.context.splits(mentions)
            features |= encoder_features(self.index, mentions) | vector_features(self.index, mentions)
            features |= duration_features(self.index, mentions)
        return features
