"""Respelling the likely errors of the best phrases."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Prefix

from earmark.core.edits import edits_for
from earmark.core.records import Edit, Keyphrase
from earmark.misheard.confidence import LEAST_REPAIR_CONFIDENCE, ConfidenceEstimator
from earmark.misheard.names import opens_sentence
from earmark.misheard.rescoring import AcousticRescorer, Question
from earmark.misheard.screening import ALL_BUT_CERTAIN, RECURRING
from earmark.misheard.spellings import Proposal, proposal_features, propose
from earmark.misheard.term_index import TermIndex
from earmark.text.arrays import Array, descending, logistic
from earmark.text.respelling import bare
from earmark.text.sounds import likeness

_SPARE = 5
"""Phrases below the top that are repaired too: they refill it, or join it once their spellings are one."""
LEAST_ERROR_PROBABILITY = 0.1
_MOST_SUSPECTS = 8
_MOST_STRAYS, _LEAST_STRAY_LIKENESS = 20, 0.8
_N_BEST = 3
WORTH_RESCORING = 0.15
_SECONDS_FOR_A_QUESTION = 120
"""Of the recording. Each question to the rescorer costs as much as some ten seconds of recognition."""
# Logarithms of a count in the corpus.
_ALL_BUT_UNKNOWN, _RARE = 3.0, 5.5
_SHORTEST_PREFIX = 3
_SHORTEST_SOUND = 3
_SIDE_BY_SIDE = 3


class NBest(NamedTuple):
    """The likeliest other spellings of a term, with the log-odds that the text gives each."""

    term: int
    spellings: list[str]
    logits: Array


class Repair(NamedTuple):
    spelling: str
    confidence: float


def find_repairs(
    estimator: ConfidenceEstimator,
    ranked: Sequence[Keyphrase],
    top: int,
    rescorer: AcousticRescorer | None = None,
) -> list[Edit]:
    """What can safely be mended in the best phrases."""
    index, phrases = estimator.index, ranked[: top + _SPARE]
    if not phrases or not estimator.is_english or not index.is_recognised or not estimator.has_evidence:
        return []
    listed = index.keywords_in(*(phrase.text for phrase in phrases))
    doubted = [*listed, *strays(estimator, listed)]
    errors = dict(zip(doubted, estimator.error_probabilities(doubted), strict=True))
    lists = lists_from_text(estimator, suspects_among(errors))
    if rescorer is not None:
        lists += _lists_from_sound(estimator, lists, rescorer)
    chosen = {
        n_best.term: Repair(best_spelling(index, n_best), confidence)
        for n_best in lists
        if (confidence := float(logistic(n_best.logits.max()))) >= _least_chance(estimator, n_best.term)
    }
    for variant, term in _homophones(estimator, listed):
        # Two people may have names that sound alike. Only a low confidence says that these are one.
        as_heard = 1.0 if index.confidences is None else index.confidences[index.places(variant)].mean()
        target = chosen.get(term, Repair(index.spelling(term), 1.0))
        if (confidence := float(1 - as_heard) * target.confidence) > LEAST_REPAIR_CONFIDENCE:
            chosen.setdefault(variant, Repair(target.spelling, confidence))
    # Two terms must not trade places.
    replaced = {index.headwords[term].stem for term in chosen}
    chosen = {term: new for term, new in chosen.items() if index.language.stem(new.spelling) not in replaced}
    return _edits(index, chosen)


def _least_chance(estimator: ConfidenceEstimator, term: int) -> float:
    """A wrong spelling for a name that recurs would rename the topic, and look as if it were right."""
    index = estimator.index
    recurs = index.counts[index.sounding_like(term)].sum() >= RECURRING
    is_name = index.is_cased and index.spelling(term)[0].isupper()
    return ALL_BUT_CERTAIN if recurs and is_name else estimator.detector.thresholds.repair


def strays(estimator: ConfidenceEstimator, listed: Sequence[int]) -> list[int]:
    """The rare words outside the list that sound most like one in it, and may be further mentions of it."""
    index = estimator.index
    rare = np.setdiff1d(index.terms[estimator.context.said.log_counts < _RARE], listed)
    rare = rare[index.is_keyword[rare]]
    alike = likeness(index.sounds(rare), index.sounds(listed)).max(axis=1, initial=0)
    return [int(rare[row]) for row in descending(alike)[:_MOST_STRAYS] if alike[row] >= _LEAST_STRAY_LIKENESS]


def best_spelling(index: TermIndex, n_best: NBest) -> str:
    """The odds are those of a stem, so a plural that was heard stays one."""
    best = n_best.spellings[n_best.logits.argmax()]
    known = [*n_best.spellings, *(part.form for part in index.parts)]
    return f"{best}s" if index.spelling(n_best.term).endswith("s") and f"{best}s" in known else best


def suspects_among(errors: Mapping[int, float]) -> list[int]:
    """The terms with the highest error probabilities, in their given order."""
    worst = sorted(errors, key=lambda term: -errors[term])[:_MOST_SUSPECTS]
    return [term for term, error in errors.items() if term in worst and error >= LEAST_ERROR_PROBABILITY]


def lists_from_text(estimator: ConfidenceEstimator, terms: Sequence[int]) -> list[NBest]:
    if not terms or not (proposals := propose(estimator, terms)):
        return []
    logits = estimator.detector.respelling.logits(proposal_features(estimator, proposals))
    logits -= estimator.benefit_of_the_doubt([proposal.term for proposal in proposals])
    kept = [not _drops_a_prefix(estimator.index, proposal) for proposal in proposals]
    return n_best_lists(list(compress(proposals, kept)), logits[kept])


def _lists_from_sound(
    estimator: ConfidenceEstimator, lists: Sequence[NBest], rescorer: AcousticRescorer
) -> list[NBest]:
    """The lists that the text left unsettled, with the log-odds of text and sound fused."""
    sure = estimator.detector.thresholds.repair
    unsettled = [n_best for n_best in lists if WORTH_RESCORING < logistic(n_best.logits[0]) < sure]
    allowed = round((estimator.index.transcript.duration or 0) / _SECONDS_FOR_A_QUESTION)
    text_weight, sound_weight, bias = estimator.detector.fusion
    return [
        n_best._replace(logits=text_weight * n_best.logits + sound_weight * acoustic + bias)
        for n_best, acoustic in rescored(estimator.index, unsettled[:allowed], rescorer)
    ]


def _drops_a_prefix(index: TermIndex, proposal: Proposal) -> bool:
    """A rare word is often built on a common one, as "preclinical" is. That is no mishearing of it."""
    heard, offered = index.spelling(proposal.term).lower(), proposal.spelling.lower()
    return heard.endswith(offered) and len(heard) - len(offered) >= _SHORTEST_PREFIX


def n_best_lists(proposals: Sequence[Proposal], logits: Array) -> list[NBest]:
    best: dict[int, list[int]] = {proposal.term: [] for proposal in proposals}
    for row in descending(logits).tolist():
        best[proposals[row].term].append(row)
    return [
        NBest(term, [proposals[row].spelling for row in rows[:_N_BEST]], logits[rows[:_N_BEST]])
        for term, rows in best.items()
    ]


def rescored(
    index: TermIndex, lists: Sequence[NBest], rescorer: AcousticRescorer
) -> Iterator[tuple[NBest, Array]]:
    """The sound's log-odds for each list, at the first timed mention of its term."""
    words = index.transcript.words
    asked = []
    for n_best in lists:
        for place in index.places(n_best.term).tolist():
            word = words[position := int(index.words[place])]
            if word.start is not None and word.end is not None:
                texts = [bare(_respelt(index, place, word.text, spelling)) for spelling in n_best.spellings]
                asked.append((n_best, Question(position, texts)))
                break
    answers = rescorer.logits(index.transcript, [question for _, question in asked])
    return zip((n_best for n_best, _ in asked), answers, strict=True)


def _homophones(estimator: ConfidenceEstimator, listed: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Each all but unknown word that sounds just like a better-attested rare one, and that other word."""
    index, trusted = estimator.index, estimator.trusted
    log_counts = np.zeros(len(index.headwords))
    np.maximum.at(log_counts, index.terms, estimator.context.said.log_counts)
    attestation = log_counts + 2 * np.log(index.counts)
    rare = np.flatnonzero((log_counts < _RARE) & index.is_keyword).tolist()
    by_sound = defaultdict(list)
    for term, sound in zip(rare, index.sounds(rare), strict=True):
        if len(sound) >= _SHORTEST_SOUND and index.headwords[term].written[1:].islower():
            by_sound[sound].append(term)
    for terms in by_sound.values():
        if len(terms) > 1 and not set(terms).isdisjoint(listed) and not _are_contrasted(index, terms):
            best = max(terms, key=lambda term: (term in trusted, attestation[term]))
            for term in terms:
                if term != best and log_counts[term] < _ALL_BUT_UNKNOWN and term not in trusted:
                    yield term, best


def _are_contrasted(index: TermIndex, terms: Sequence[int]) -> bool:
    """Two spellings side by side, as in "Katrin and Katryn", are meant to differ."""
    places = np.flatnonzero(np.isin(index.terms, terms))
    return bool(((np.diff(places) <= _SIDE_BY_SIDE) & (np.diff(index.terms[places]) != 0)).any())


def _edits(index: TermIndex, chosen: Mapping[int, Repair]) -> list[Edit]:
    words = index.transcript.words
    changes: dict[int, tuple[str, float]] = {}
    for term, (spelling, confidence) in chosen.items():
        for place in index.places(term).tolist():
            position = int(index.words[place])
            # A hyphenated word may hold two terms.
            text = changes[position][0] if position in changes else words[position].text
            if (respelt := _respelt(index, place, text, spelling)) != text:
                changes[position] = respelt, round(confidence, 4)
    spans = ((position, position + 1, text, confidence) for position, (text, confidence) in changes.items())
    return list(edits_for(index.transcript, spans, "repair"))


def _respelt(index: TermIndex, place: int, word: str, spelling: str) -> str:
    """The word with the spelling in this place, in the ending and the capitals that the place asks for."""
    part = index.parts[index.sequence[place]]
    usual = index.spelling(index.terms[place]).lower()
    shared = Prefix.similarity(usual, part.form)
    if not spelling.lower().endswith(usual[shared:]):
        return word
    without_ending = spelling[: len(spelling) - len(usual[shared:])]
    spelling = without_ending + part.form[shared:]
    if not index.is_cased:
        spelling = spelling.upper() if part.written.isupper() else spelling.lower()
    elif part.written[0].isupper() and opens_sentence(index.transcript.words, index.words[place]):
        spelling = spelling[0].upper() + spelling[1:]
    return re.sub(rf"(?<!\w){re.escape(part.written)}(?!\w)", lambda _: spelling, word)
