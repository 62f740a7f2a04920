"""Find the words in a list that do not belong with the rest: the paper's rule and its variants.

Each finder gives the outliers with their scores, in per cent on the scale of its threshold K. A word that
the background lacks is never an outlier. Where scores cannot tell words apart, nothing is found.
"""

from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from earmark.coherence.background import Background
from earmark.core.errors import OptionError

Variant: TypeAlias = Literal["sum", "max"]
Summary: TypeAlias = Literal["mean", "max", "top3"]

THRESHOLDS = {"sum": 60.0, "max": 30.0, "anchored": 50.0, "cluster": 75.0, "transcript": 55.0}
"""Each variant's default K, tuned for the shipped model. The paper's, for its own corpus, is 80."""

# Two words have one score between them.
_FEWEST_WORDS = 3
_SMALLEST_CLUSTER = 3
_CHUNK = 256


def coherence_scores(
    words: Sequence[str], background: Background, *, variant: Variant = "sum"
) -> dict[str, float]:
    """The paper's SC of each known word: the sum or the maximum of its PMI with the others."""
    _check(variant)
    forms = _known_forms(words, background)
    scores = _scores(forms, background, variant)
    return {word: float(score) for same, score in zip(forms, scores, strict=True) for word in same}


def find_outliers(
    words: Sequence[str], background: Background, *, variant: Variant = "sum", threshold: float | None = None
) -> dict[str, float]:
    """The paper's filter. With "sum", an outlier's SC is at most K% of the mean.

    The paper says only that the threshold of "max" follows the lowest SC. Here it lies K% of the way from
    the lowest to the mean, so the least coherent word always goes.
    """
    _check(variant)
    forms = _known_forms(words, background)
    scores = _scores(forms, background, variant)
    if variant == "max" and len(scores):
        scores -= scores.min()
    return _low(forms, scores, THRESHOLDS[variant] if threshold is None else threshold)


def anchored_outliers(
    words: Sequence[str], background: Background, *, anchors: int = 4, threshold: float | None = None
) -> dict[str, float]:
    """Trust the first few known words, and judge the rest by their PMI with those alone (Turney 2003).

    Give the most reliable words first: by rank, or by the recogniser's confidence.
    """
    forms = _known_forms(words, background)
    trusted, rest = forms[:anchors], forms[anchors:]
    scores = background.pmi(_firsts(trusted), _firsts(rest)).sum(axis=0, dtype=np.float64)
    return _low(rest, scores, THRESHOLDS["anchored"] if threshold is None else threshold)


def cluster_outliers(
    words: Sequence[str], background: Background, *, threshold: float | None = None
) -> dict[str, float]:
    """Cluster the words by average PMI, and find those left alone or in twos (Jarmasz and Barrière 2004).

    Clusters stop joining at K% of the mean PMI. A word's score is the level at which it would join a cluster
    of three, so two topics in one list both survive.
    """
    from scipy.cluster.hierarchy import linkage

    forms = _known_forms(words, background)
    if len(forms) <= _SMALLEST_CLUSTER:
        return {}
    table = background.pmi(_firsts(forms), _firsts(forms))
    similarities = table[np.triu_indices(len(forms), 1)].astype(float)
    members = [[place] for place in range(len(forms))]
    levels = np.zeros(len(forms))
    for left, right, distance, size in linkage(similarities.max() - similarities, "average"):
        joined = [members[int(left)], members[int(right)]]
        members.append(joined[0] + joined[1])
        for cluster in joined:
            if len(cluster) < _SMALLEST_CLUSTER <= size:
                levels[cluster] = max(0.0, similarities.max() - distance)
    return _low(forms, levels, THRESHOLDS["cluster"] if threshold is None else threshold, similarities.mean())


def transcript_outliers(
    words: Sequence[str],
    background: Background,
    *,
    neighbours: int | None = None,
    summary: Summary = "mean",
    threshold: float | None = None,
) -> dict[int, float]:
    """The places of the outliers in running text (Inkpen and Désilets 2005).

    A word's neighbourhood is every known content word, or that many `neighbours` on each side. Its score is
    the `summary` of its PMI with them, and it is an outlier at or below K% of their mean score.
    """
    if summary not in ("mean", "max", "top3"):
        raise OptionError(f"summary must be mean, max or top3, not {summary!r}")
    if neighbours is not None and neighbours < 1:
        raise OptionError(f"neighbours must be a whole number from 1 up, not {neighbours!r}")
    places = np.flatnonzero(background.knows(words)).tolist()
    content = [words[place] for place in places]
    threshold = THRESHOLDS["transcript"] if threshold is None else threshold
    if neighbours is None:
        forms = _known_forms(content, background)
        low = _low(forms, _scores(forms, background, summary), threshold)
        return {place: low[words[place]] for place in places if words[place] in low}
    if len(content) < _FEWEST_WORDS:
        return {}
    scores = _window_scores(content, background, neighbours, summary)
    window = np.ones(2 * min(neighbours, len(content)) + 1)
    sums, sizes = (
        np.convolve(values, window)[len(window) // 2 :] for values in (scores, np.ones(len(scores)))
    )
    return {
        place: float(100 * score * size / total)
        for place, score, total, size in zip(places, scores, sums, sizes, strict=False)
        if total > 0 and 100 * score * size <= threshold * total
    }


def _check(variant: Variant) -> None:
    if variant not in ("sum", "max"):
        raise OptionError(f"variant must be sum or max, not {variant!r}")


def _known_forms(words: Sequence[str], background: Background) -> list[list[str]]:
    """The known words grouped by stem, so that "city" and "cities" never vouch for each other."""
    distinct = list(dict.fromkeys(words))
    forms: dict[str, list[str]] = {}
    for word, known in zip(distinct, background.knows(distinct), strict=True):
        if known:
            forms.setdefault(background.language.stem(word), []).append(word)
    return list(forms.values())


def _firsts(forms: list[list[str]]) -> list[str]:
    return [same[0] for same in forms]


def _scores(
    forms: list[list[str]], background: Background, summary: Summary | Variant
) -> NDArray[np.float64]:
    words = _firsts(forms)
    scores = np.zeros(len(words))
    for start in range(0, len(words), _CHUNK):
        scores[start : start + _CHUNK] = _summarise(
            background.pmi(words[start : start + _CHUNK], words), summary
        )
    return scores


def _window_scores(
    words: list[str], background: Background, neighbours: int, summary: Summary
) -> NDArray[np.float64]:
    scores = np.zeros(len(words))
    for start in range(0, len(words), _CHUNK):
        end, before = min(len(words), start + _CHUNK), max(0, start - neighbours)
        around = words[before : end + neighbours]
        near = np.abs(np.arange(start, end)[:, None] - np.arange(before, before + len(around))) <= neighbours
        scores[start:end] = _summarise(background.pmi(words[start:end], around) * near, summary)
        if summary == "mean":
            scores[start:end] /= near.sum(axis=1) - 1
    return scores


def _summarise(similarities: NDArray[np.float32], summary: Summary | Variant) -> NDArray[np.float64]:
    """Sums stand for means, since scores are only ever compared with each other."""
    if summary in ("max", "top3"):
        similarities = np.sort(similarities)[:, -1 if summary == "max" else -3 :]
    sums: NDArray[np.float64] = similarities.sum(axis=1, dtype=np.float64)
    return sums


def _low(
    forms: list[list[str]], scores: NDArray[np.float64], threshold: float, scale: float | None = None
) -> dict[str, float]:
    if len(scores) < _FEWEST_WORDS or not scores.any():
        return {}
    percents = 100 * scores / (scores.mean() if scale is None else scale)
    if (percents <= threshold).all():
        return {}
    return {
        word: float(percent)
        for same, percent in zip(forms, percents, strict=True)
        for word in same
        if percent <= threshold
    }
