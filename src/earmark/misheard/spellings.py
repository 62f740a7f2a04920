"""Likelier spellings of a suspect English word, from the rest of the recording and from the corpus."""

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
from earmark.misheard.verdicts import AXIS
from earmark.text.arrays import Array, descending
from earmark.text.sounds import blur, likeness, sounds_of

_FROM_RECORDING = 3
_FROM_CORPUS = 6
_OWN_SPELLINGS = 30_000
_RECORDING_TERMS = 1000
_LEAST_LIKENESS = 0.6
_LEAST_FROM_CORPUS = 0.7
# Likeness gained for each factor of e in a word's mentions, and lost for each in its rank in the corpus.
_MENTION_BONUS, _MOST_LOG_MENTIONS = 0.05, 2
_RANK_PENALTY, _RANK_OFFSET = 0.03, 1000
# What a spelling's log count in the corpus, and its being said elsewhere, add to its likeness as a rival.
_COMMON_MERIT, _SAID_MERIT = 0.04, 0.2


class Proposal(NamedTuple):
    term: int
    spelling: str


def propose(estimator: ConfidenceEstimator, terms: Sequence[int]) -> list[Proposal]:
    index = estimator.index
    sounds, others = index.sounds(terms), index.commonest(_RECORDING_TERMS)
    bonus = _MENTION_BONUS * np.log(index.counts[others]).clip(max=_MOST_LOG_MENTIONS)
    alike = likeness(sounds, index.sounds(others)) + bonus
    alike[np.array(terms)[:, None] == others] = 0
    found = []
    for row in alike:
        best = descending(row)[:_FROM_RECORDING]
        found.append([index.spelling(others[at]) for at in best if row[at] >= _LEAST_LIKENESS])
    dictionaries = [load_tables().dictionary]
    if estimator.background is not None:
        dictionaries.append(_dictionary(estimator.background))
    for entries, their_sounds in dictionaries:
        for spellings, ranks in zip(found, _look_up(sounds, their_sounds), strict=True):
            spellings += [entries[rank] for rank in ranks]
    proposals: dict[tuple[int, str], Proposal] = {}
    for term, spellings in zip(terms, found, strict=True):
        for spelling in spellings:
            is_other_word = index.language.stem(spelling) != index.headwords[term].stem
            if is_other_word and not index.language.is_stop(spelling):
                proposals.setdefault((term, spelling.lower()), Proposal(term, spelling))
    return list(proposals.values())


@lru_cache(maxsize=1)
def _dictionary(background: Background) -> tuple[list[str], list[str]]:
    spellings = list(islice(filter(str.isalpha, background.spellings), _OWN_SPELLINGS))
    return spellings, sounds_of(spellings, "en")


def _look_up(sounds: Sequence[str], dictionary: Sequence[str]) -> list[Array]:
    """For each sound, the ranks of the likeliest entries. The dictionary has the commonest first."""
    rough = cdist(sounds, dictionary, scorer=Indel.normalized_similarity, score_cutoff=_LEAST_FROM_CORPUS)
    found = []
    for sound, row in zip(sounds, rough, strict=True):
        ranks = np.flatnonzero(row)
        [alike] = likeness([sound], [dictionary[rank] for rank in ranks.tolist()])
        penalty = _RANK_PENALTY * np.log(ranks + _RANK_OFFSET)
        found.append(ranks[descending(alike - penalty)[:_FROM_CORPUS]])
    return found


def proposal_features(estimator: ConfidenceEstimator, proposals: Sequence[Proposal]) -> Features:
    """All that is known of the word as heard, how the other spelling would fit, and how alike the two are."""
    index = estimator.index
    terms, rows = np.unique([proposal.term for proposal in proposals], return_inverse=True)
    of_terms = estimator.features(terms.tolist()) | {"doubt": estimator.logits(terms.tolist())}
    heard = {name: values[rows] for name, values in of_terms.items() if not name.startswith(AXIS)}
    forms = [proposal.spelling.lower() for proposal in proposals]
    fit = estimator.context.fit(forms, first_mentions(index, terms[rows].tolist()))
    theirs = np.array([index.numbers.get(index.language.stem(form), -1) for form in forms])
    in_recording = portable_features(index, first_mentions(index, theirs.clip(0).tolist()))
    is_said, is_capital = theirs >= 0, np.array([proposal.spelling[0].isupper() for proposal in proposals])
    features = heard | {"said": is_said, "their_capital": is_capital}
    for name in ("count", "confidence", "confidence_most"):
        features[f"their_{name}"] = in_recording[name] * is_said
    features |= _resemblance([index.spelling(term).lower() for term in terms[rows]], forms)
    features |= {f"their_{name}": values for name, values in fit.items()}

    # How far each spelling leads the best of the others for the same term.
    is_rival = rows[:, None] == rows
    np.fill_diagonal(is_rival, False)
    alike = features["sound"] + features["letters_alike"]
    merit = alike + _COMMON_MERIT * fit["common"] + _SAID_MERIT * is_said
    leads = {"merit": merit, "sound": features["sound"], "pmi": fit["pmi_ten"], "lift": fit["best_lift"]}
    for name, values in leads.items():
        features[f"lead_{name}"] = values - (values * is_rival).max(axis=1)
    return features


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
