"""Respelling the doubtful words of the best phrases."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Prefix

from earmark.core.edits import edits_for
from earmark.core.records import Edit, Keyphrase
from earmark.misheard.confidence import LEAST_REPAIR_CHANCE, ConfidenceEstimator
from earmark.misheard.forest import sigmoid
from earmark.misheard.rescoring import AcousticRescorer, Question
from earmark.misheard.spellings import Proposal, proposal_features, propose
from earmark.misheard.term_index import TermIndex
from earmark.text.arrays import Array
from earmark.text.pieces import ends_sentence
from earmark.text.respelling import bare

_SPARE = 5
"""Phrases below the top that are repaired too: they refill it, or join it once their spellings are one."""
LEAST_ERROR_PROBABILITY = 0.1
_MOST_SUSPECTS = 8
_RIVALS = 3
SURE = 0.75
"""The chance from which a spelling replaces the one that was heard."""
WORTH_RESCORING = 0.15
_SECONDS_FOR_A_QUESTION = 120
# Logarithms of a count in the corpus.
_BY_EAR = 3.0
_RARE = 5.5
_SHORTEST_PREFIX = 3


class NBest(NamedTuple):
    """The likeliest other spellings of a term, with the log-odds that the text gives each."""

    term: int
    spellings: list[str]
    logits: Array


class Repair(NamedTuple):
    spelling: str
    chance: float
    """That it is what was said."""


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
    listed = list(dict.fromkeys(term for phrase in phrases for term in index.keywords_in(phrase.text)))
    offers = _offers_for(
        estimator, suspects_among(dict(zip(listed, estimator.error_probabilities(listed), strict=True)))
    )
    if rescorer is not None:
        unsettled = [offer for offer in offers if WORTH_RESCORING < sigmoid(offer.logits[0]) < SURE]
        # Each question costs as much as some ten seconds of recognition.
        allowed = round((index.transcript.duration or 0) / _SECONDS_FOR_A_QUESTION)
        from_text, from_sound, constant = estimator.detector.fusion
        for offer, heard in rescored(index, unsettled[:allowed], rescorer):
            offers.append(offer._replace(logits=from_text * offer.logits + from_sound * heard + constant))
    chosen = {
        offer.term: Repair(_best_spelling(index, offer), sure)
        for offer in offers
        if (sure := float(sigmoid(offer.logits.max()))) >= SURE
    }
    for variant, term in _spellings_by_ear(estimator, listed):
        # Two people may have names that sound alike. Only the recogniser's own doubt says that these are one.
        as_heard = 1.0 if index.confidences is None else index.confidences[index.places(variant)].mean()
        spelling, of_term = chosen.get(term, Repair(index.spelling(term), 1.0))
        if (sure := float(1 - as_heard) * of_term) > LEAST_REPAIR_CHANCE:
            chosen.setdefault(variant, Repair(spelling, sure))
    # Two terms must not trade places.
    replaced = {index.headwords[term].stem for term in chosen}
    chosen = {term: new for term, new in chosen.items() if index.language.stem(new.spelling) not in replaced}
    return _edits(index, chosen)


def _best_spelling(index: TermIndex, offer: NBest) -> str:
    """The odds are those of a stem, so a plural that was heard stays one."""
    best = offer.spellings[offer.logits.argmax()]
    known = [*offer.spellings, *(part.form for part in index.parts)]
    return f"{best}s" if index.spelling(offer.term).endswith("s") and f"{best}s" in known else best


def suspects_among(doubts: Mapping[int, float]) -> list[int]:
    """The most doubtful terms, in their given order."""
    worst = sorted(doubts, key=lambda term: -doubts[term])[:_MOST_SUSPECTS]
    return [term for term, doubt in doubts.items() if term in worst and doubt >= LEAST_ERROR_PROBABILITY]


def _offers_for(estimator: ConfidenceEstimator, terms: Sequence[int]) -> list[NBest]:
    if not terms or not (proposals := propose(estimator, terms)):
        return []
    logits = estimator.detector.respelling.logits(proposal_features(estimator, proposals))
    kept = [not _drops_a_prefix(estimator.index, proposal) for proposal in proposals]
    return n_best_lists(list(compress(proposals, kept)), logits[kept])


def _drops_a_prefix(index: TermIndex, proposal: Proposal) -> bool:
    """A rare word is often built on a common one, as "preclinical" is. That is no mishearing of it."""
    heard, offered = index.spelling(proposal.term).lower(), proposal.spelling.lower()
    return heard.endswith(offered) and len(heard) - len(offered) >= _SHORTEST_PREFIX


def n_best_lists(proposals: Sequence[Proposal], logits: Array) -> list[NBest]:
    best: dict[int, list[int]] = {proposal.term: [] for proposal in proposals}
    for row in np.argsort(-logits, kind="stable").tolist():
        best[proposals[row].term].append(row)
    return [
        NBest(term, [proposals[row].spelling for row in rows[:_RIVALS]], logits[rows[:_RIVALS]])
        for term, rows in best.items()
    ]


def rescored(
    index: TermIndex, offers: Sequence[NBest], rescorer: AcousticRescorer
) -> Iterator[tuple[NBest, Array]]:
    """The sound's log-odds for each offer, at the first timed mention of its term."""
    words = index.transcript.words
    asked = []
    for offer in offers:
        for place in index.places(offer.term).tolist():
            word = words[position := int(index.words[place])]
            if word.start is not None and word.end is not None:
                texts = [bare(_respelt(index, place, word.text, spelling)) for spelling in offer.spellings]
                asked.append((offer, Question(position, texts)))
                break
    answers = rescorer.logits(index.transcript, [question for _, question in asked])
    return zip((offer for offer, _ in asked), answers, strict=True)


def _spellings_by_ear(estimator: ConfidenceEstimator, listed: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Each all but unknown word that sounds just like a better-attested rare one, and that other word."""
    index = estimator.index
    commonness = np.zeros(len(index.headwords))
    np.maximum.at(commonness, index.terms, estimator.context.commonness[index.sequence])
    rare = np.flatnonzero((commonness < _RARE) & index.is_keyword)
    by_sound = defaultdict(list)
    for term, sound in zip(rare.tolist(), index.sounds(rare), strict=True):
        if len(sound) > 2 and index.headwords[term].written[1:].islower():
            by_sound[sound].append(term)
    for terms in by_sound.values():
        if len(terms) > 1 and not set(terms).isdisjoint(listed) and not _are_contrasted(index, terms):
            best = max(
                terms, key=lambda t: (t in estimator.trusted, commonness[t] + 2 * np.log(index.counts[t]))
            )
            for term in terms:
                if term != best and commonness[term] < _BY_EAR and term not in estimator.trusted:
                    yield term, best


def _are_contrasted(index: TermIndex, terms: Sequence[int]) -> bool:
    """Two spellings side by side, as in "Katrin and Katryn", are meant to differ."""
    places = np.flatnonzero(np.isin(index.terms, terms))
    return bool(((np.diff(places) <= 3) & (np.diff(index.terms[places]) != 0)).any())


def _edits(index: TermIndex, chosen: Mapping[int, Repair]) -> list[Edit]:
    words = index.transcript.words
    changes: dict[int, tuple[str, float]] = {}
    for term, (spelling, sure) in chosen.items():
        for place in index.places(term).tolist():
            position = int(index.words[place])
            # A hyphenated word may hold two terms.
            text = changes[position][0] if position in changes else words[position].text
            if (respelt := _respelt(index, place, text, spelling)) != text:
                changes[position] = respelt, round(sure, 4)
    spans = ((position, position + 1, text, sure) for position, (text, sure) in changes.items())
    return list(edits_for(index.transcript, spans, "repair"))


def _respelt(index: TermIndex, place: int, word: str, spelling: str) -> str:
    """The word with the spelling in this place, in the ending and the capitals that the place asks for."""
    part = index.parts[index.sequence[place]]
    usual = index.spelling(index.terms[place]).lower()
    shared = Prefix.similarity(usual, part.form)
    if not spelling.lower().endswith(usual[shared:]):
        return word
    spelling = spelling[: len(spelling) - len(usual) + shared] + part.form[shared:]
    before = index.transcript.words[index.words[place] - 1]
    if not index.is_cased:
        spelling = spelling.upper() if part.written.isupper() else spelling.lower()
    elif part.written[0].isupper() and (place == 0 or ends_sentence(before.text[-2:])):
        spelling = spelling[0].upper() + spelling[1:]
    return re.sub(rf"(?<!\w){re.escape(part.written)}(?!\w)", lambda _: spelling, word)
