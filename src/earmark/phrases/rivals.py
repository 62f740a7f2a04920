"""What the second pass knows: how a shortlisted candidate stands to the first pass's favourites."""

import numpy as np

from earmark.phrases.candidates import Candidates
from earmark.phrases.features import Features
from earmark.text import Tokens
from earmark.text.arrays import Array, logistic, places_in, prefix_sums

AXES = "meaning.axis_"
"""How the features that hold a candidate's vector are named."""
_RIVALS = 100
_ANCHORS = 12
_NEARBY = 15
_USUAL_TOP = 10
_UNRIVALLED_LEAD = 8


def rival_features(
    tokens: Tokens, candidates: Candidates, shortlist: Array, logits: Array, vectors: Array | None
) -> Features:
    """`shortlist` holds candidates, best first; `logits` and `vectors` have a row for each of them."""
    chances = logistic(logits)
    words = candidates.words[shortlist]
    counted = tokens.is_content[words] & candidates.is_word[shortlist]
    stems, sizes = tokens.stem[words], counted.sum(axis=1)
    rivals = min(_RIVALS, len(shortlist))
    # `holds[stem, rival]` says whether the rival has that content word.
    holds = np.zeros((tokens.stem.max() + 1, rivals), dtype=np.int8)
    holds[stems[:rivals], np.arange(rivals)[:, None]] = tokens.is_content[words[:rivals]]
    shared = (holds[stems] * counted[:, :, None]).sum(axis=1)
    np.fill_diagonal(shared, 0)
    within, around = shared == sizes[:, None], shared == sizes[:rivals]
    related = {"longer": within, "shorter": around & ~within, "crossing": (shared > 0) & ~within & ~around}

    features = {
        "rivals.place": np.arange(len(logits)),
        "rivals.lead": logits - logits[min(_USUAL_TOP, len(logits) - 1)],
    }
    counts = candidates.counts[shortlist]
    for name, relation in related.items():
        best = relation.argmax(axis=1)
        found = relation.any(axis=1)
        features[f"rivals.{name}_lead"] = np.where(found, logits - logits[best], _UNRIVALLED_LEAD)
        features[f"rivals.{name}_mass"] = relation @ chances[:rivals]
        features[f"rivals.{name}_number"] = relation.sum(axis=1)
        features[f"rivals.{name}_count"] = np.where(found, counts[best] / counts, 0)
    mass = (holds @ chances[:rivals])[stems]
    features["rivals.word_mass_most"] = np.where(counted, mass, 0).max(axis=1)
    features["rivals.word_mass_least"] = np.where(counted, mass, np.inf).min(axis=1)
    features["rivals.share_of_mass"] = chances / np.maximum(features["rivals.word_mass_most"], chances)
    features["rivals.share_of_least_mass"] = chances / np.maximum(features["rivals.word_mass_least"], chances)
    features |= _in_the_text(tokens, candidates, shortlist, chances)
    if vectors is not None:
        features |= {f"{AXES}{axis}": values for axis, values in enumerate(vectors.T)}
        likeness = vectors @ vectors[:rivals].T
        np.fill_diagonal(likeness, 0)
        unrelated = likeness * (shared == 0)
        better = np.arange(rivals) < np.minimum(np.arange(len(logits)), 2 * _ANCHORS)[:, None]
        features["meaning.like_favourites"] = likeness @ chances[:rivals] / chances[:rivals].sum()
        features["meaning.like_others"] = unrelated @ chances[:rivals] / chances[:rivals].sum()
        features["meaning.like_best"] = np.where(better, likeness, 0).max(axis=1)
        features["meaning.like_best_other"] = unrelated[:, :_ANCHORS].max(axis=1)
    return features


def _in_the_text(tokens: Tokens, candidates: Candidates, shortlist: Array, chances: Array) -> Features:
    """How many mentions a better candidate has claimed, and how near the favourites they fall."""
    size = len(tokens)
    ranks = places_in(shortlist, len(candidates))[candidates.owner]
    listed = np.flatnonzero(ranks < len(shortlist))
    first, last, owner = candidates.first[listed], candidates.last[listed], ranks[listed]
    counts = candidates.counts[shortlist]
    # A token belongs to the best candidate that has it at an edge or in the middle.
    claimed = np.full(size, len(shortlist))
    np.minimum.at(claimed, np.r_[first, last, (first + last) // 2], np.tile(owner, 3))
    free = (claimed[first] == owner) & (claimed[last] == owner)
    weights = chances[owner] / np.sqrt(counts[owner])
    running = prefix_sums(np.bincount(last, weights, size))
    window = running[np.minimum(last + 1 + _NEARBY, size)] - running[np.maximum(first - _NEARBY, 0)]
    usual = running[-1] / size * 2 * _NEARBY
    nearby = (window - running[last + 1] + running[first]) / usual
    return {
        "rivals.free_mentions": np.bincount(owner, free),
        "rivals.free_share": np.bincount(owner, free) / counts,
        "rivals.favourites_nearby": np.bincount(owner, nearby) / counts,
    }
