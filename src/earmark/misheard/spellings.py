"""Likelier spellings of a doubtful English word, from the rest of the recording and from the corpus."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel, Levenshtein, Postfix, Prefix
from rapidfuzz.process import cdist

from earmark.coherence import Background
from earmark.misheard.confidence import ConfidenceEstimator
from earmark.misheard.evidence import Features, first_mentions, portable_features
from earmark.misheard.model import load_tables
from earmark.text.arrays import Array
from earmark.text.sounds import blur, likeness, sounds_of

_FROM_RECORDING = 3
_FROM_CORPUS = 6
_OWN_SPELLINGS = 30_000
_RECORDING_TERMS = 1000
_LEAST_LIKENESS = 0.6
_LEAST_FROM_CORPUS = 70  # Per cent.
_COMMON_WORD_BONUS = 0.03


class Proposal(NamedTuple):
    term: int
    spelling: str


def propose(estimator: ConfidenceEstimator, terms: Sequence[int]) -> list[Proposal]:
    index = estimator.index
    sounds = index.sounds(np.array(terms))
    others = index.commonest(_RECORDING_TERMS)
    alike = likeness(sounds, index.sounds(others)) + 0.05 * np.log(index.counts[others]).clip(max=2)
    alike[np.array(terms)[:, None] == others] = 0
    offers = [
        [index.spelling(other) for other in others[_best(row, _FROM_RECORDING, _LEAST_LIKENESS)]]
        for row in alike
    ]
    dictionaries = [load_tables().dictionary]
    if estimator.background is not None:
        dictionaries.append(_dictionary(estimator.background))
    for spellings, their_sounds in dictionaries:
        for offer, places in zip(offers, _look_up(sounds, their_sounds), strict=True):
            offer += [spellings[place] for place in places]
    proposals: dict[tuple[int, str], Proposal] = {}
    for term, offer in zip(terms, offers, strict=True):
        for spelling in offer:
            if index.language.stem(spelling) != index.headwords[term].stem and not index.language.is_stop(
                spelling
            ):
                proposals.setdefault((term, spelling.lower()), Proposal(term, spelling))
    return list(proposals.values())


@lru_cache(maxsize=1)
def _dictionary(background: Background) -> tuple[list[str], list[str]]:
    spellings = list(islice(filter(str.isalpha, background.spellings), _OWN_SPELLINGS))
    return spellings, sounds_of(spellings, "en")


def _look_up(sounds: Sequence[str], dictionary: Sequence[str]) -> list[Array]:
    least = _LEAST_FROM_CORPUS / 100
    rough = cdist(sounds, dictionary, scorer=Indel.normalized_similarity, score_cutoff=least)
    found = []
    for sound, row in zip(sounds, rough, strict=True):
        places = np.flatnonzero(row > 0)
        alike = likeness([sound], [dictionary[place] for place in places.tolist()])[0]
        found.append(places[_best(alike - _COMMON_WORD_BONUS * np.log(places + 1000), _FROM_CORPUS, -np.inf)])
    return found


def _best(scores: Array, count: int, least: float) -> Array:
    best = np.argsort(-scores, kind="stable")[:count]
    return best[scores[best] >= least]


def proposal_features(estimator: ConfidenceEstimator, proposals: Sequence[Proposal]) -> Features:
    """All that is known of the word as heard, how the other spelling would fit, and how alike the two are."""
    index = estimator.index
    terms, rows = np.unique([proposal.term for proposal in proposals], return_inverse=True)
    heard = {name: values[rows] for name, values in estimator.features(terms.tolist()).items()}
    forms = [proposal.spelling.lower() for proposal in proposals]
    fit = estimator.context.fit(forms, first_mentions(index, terms[rows].tolist()))
    theirs = np.array([index.numbers.get(index.language.stem(form), -1) for form in forms])
    in_recording = portable_features(index, first_mentions(index, theirs.clip(0).tolist()))
    features = {
        "said": theirs >= 0,
        "their_capital": np.array([proposal.spelling[0].isupper() for proposal in proposals]),
        **{
            f"their_{name}": in_recording[name] * (theirs >= 0)
            for name in ("count", "confidence", "confidence_most")
        },
        **_resemblance([index.spelling(term).lower() for term in terms[rows]], forms),
    }
    rivals = rows[:, None] == rows
    np.fill_diagonal(rivals, False)
    merit = features["sound"] + features["letters_alike"] + 0.04 * fit["common"] + 0.2 * features["said"]
    leads = {"merit": merit, "sound": features["sound"], "pmi": fit["pmi_ten"], "lift": fit["best_lift"]}
    return (
        heard
        | features
        | {f"their_{name}": values for name, values in fit.items()}
        | {f"lead_{name}": values - (values * rivals).max(axis=1) for name, values in leads.items()}
    )


def _resemblance(heard: Sequence[str], offered: Sequence[str]) -> Features:
    letters = list(zip(heard, offered, strict=True))
    sounds = list(zip(sounds_of(heard, "en"), sounds_of(offered, "en"), strict=True))
    blurred = [blur(pair) for pair in sounds]
    measures: dict[str, tuple[Callable[..., float], Sequence[Sequence[str]]]] = {
        "sound": (Indel.normalized_similarity, sounds),
        "sound_edits": (Levenshtein.distance, sounds),
        "blurred": (Indel.normalized_similarity, blurred),
        "blurred_edits": (Levenshtein.distance, blurred),
        "letters_alike": (Indel.normalized_similarity, letters),
        "letter_edits": (Levenshtein.distance, letters),
        "same_start": (Prefix.normalized_similarity, sounds),
        "same_end": (Postfix.normalized_similarity, sounds),
    }
    features = {
        name: np.array([measure(*pair) for pair in pairs]) for name, (measure, pairs) in measures.items()
    }
    return features | {
        "same_sound": features["sound"] == 1,
        "longer": np.array([len(second) - len(first) for first, second in sounds]),
        "same_number": np.array([first.endswith("s") == second.endswith("s") for first, second in letters]),
    }
