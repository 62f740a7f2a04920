"""From documents to labelled rows of features."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from earmark.core.records import Keyphrase, Transcript
from earmark.evaluation.datasets import RecognisedDocument
from earmark.misheard.confidence import ConfidenceEstimator
from earmark.misheard.evidence import Features
from earmark.misheard.model import Ensemble
from earmark.misheard.repair import LEAST_ERROR_PROBABILITY
from earmark.misheard.spellings import Proposal, proposal_features, propose
from earmark.misheard.term_index import TermIndex, index_terms
from earmark.phrases import hybrid
from earmark.text.arrays import Array, logistic
from recipes.misheard_data import Reference, spaced

_DEPTH = 40
_SLACK = 2
_RESPELT_EACH, _RESPELT_EACH_OF_WHISPER = 16, 150
"""Of so many keywords of a document, the doubtful ones teach respelling. Whisper's errors matter most."""


@dataclass(frozen=True)
class Rows:
    names: tuple[str, ...]
    table: Array
    answers: Array

    @property
    def features(self) -> Features:
        return dict(zip(self.names, self.table.T, strict=True))

    def beside(self, more: Features) -> "Rows":
        table = np.hstack([self.table, np.array(list(more.values())).T], dtype=np.float32)
        return Rows((*self.names, *more), table, self.answers)


@dataclass(frozen=True, eq=False)
class Example:
    """What one document teaches. Each part is worked out when it is first needed."""

    set: str
    document: RecognisedDocument

    @cached_property
    def estimator(self) -> ConfidenceEstimator:
        return ConfidenceEstimator(self.document.recognised)

    @cached_property
    def terms(self) -> list[int]:
        """All its keywords, which are the rows of `words`. They are seven times as many as a list holds."""
        terms: list[int] = np.flatnonzero(self.estimator.index.is_keyword).tolist()
        return terms

    @property
    def forms(self) -> list[str]:
        return self.estimator.index.forms(self.terms)

    @cached_property
    def words(self) -> Rows:
        document = self.document
        script = None if document.manual is document.recognised else Reference(document.manual.text)
        unsaid = [bool(script and script.unsaid([form])) for form in self.forms]
        return _rows(self.estimator.features(self.terms), unsaid)

    @cached_property
    def phrases(self) -> list[Keyphrase]:
        return hybrid.rank(self.estimator.index.view, _DEPTH)

    @cached_property
    def spares(self) -> list[Keyphrase]:
        return hybrid.spares(self.estimator.index.view, _DEPTH // 2)

    @cached_property
    def listed(self) -> list[int]:
        return self.estimator.index.keywords_in(*(phrase.text for phrase in self.phrases))

    def adopt(self, english: Ensemble) -> None:
        """From now on its estimator gives this model's estimates."""
        self.estimator.adopt(self.terms, english.logits(self.words.features, self.forms))

    def rows_of(self, terms: Sequence[int]) -> Rows:
        at = np.searchsorted(self.terms, terms)
        return Rows(self.words.names, self.words.table[at], self.words.answers[at])


class Respellings(NamedTuple):
    example: Example
    proposals: Sequence[Proposal]
    rows: Rows


def respellings(example: Example) -> Respellings | None:
    """Other spellings are sought for words that the detector doubts, as they will be in use."""
    terms = spaced(example.terms, _RESPELT_EACH_OF_WHISPER if example.set == "whisper" else _RESPELT_EACH)
    doubts = logistic(example.estimator.logits(terms))
    suspects = np.array(terms)[doubts >= LEAST_ERROR_PROBABILITY].tolist()
    if not suspects or not (proposals := propose(example.estimator, suspects)):
        return None
    marker = Marker(example.estimator.index, example.document.manual)
    answers = [marker.is_right(proposal) for proposal in proposals]
    return Respellings(example, proposals, _rows(proposal_features(example.estimator, proposals), answers))


def _rows(features: Features, answers: Sequence[bool]) -> Rows:
    return Rows(tuple(features), np.array(list(features.values()), np.float32).T, np.array(answers))


class Marker:
    """Knows which words of a transcript were never said, and what was said in their place."""

    def __init__(self, index: TermIndex, manual: Transcript) -> None:
        self._index, self._script = index, Reference(manual.text)
        said = index_terms(manual)
        self._said = [said.headwords[term].stem for term in said.terms]
        self._spans = np.zeros((len(index.terms), 2), int)
        for block in Levenshtein.opcodes([index.headwords[term].stem for term in index.terms], self._said):
            self._spans[block.src_start : block.src_end] = block.dest_start, block.dest_end

    def is_unsaid(self, term: int) -> bool:
        return bool(self._script.unsaid([self._index.headwords[term].form]))

    def is_right(self, proposal: Proposal) -> bool:
        stem = self._index.language.stem(proposal.spelling)
        spans = self._spans[self._index.places(proposal.term)]
        found = [stem in self._said[max(first - _SLACK, 0) : last + _SLACK] for first, last in spans]
        return 2 * sum(found) >= len(found) and self.is_unsaid(proposal.term)
