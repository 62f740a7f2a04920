"""What the ranker knows about a candidate in any language. A name begins with its signal."""

from typing import TypeAlias

import numpy as np

from earmark.phrases.candidates import BORDER, CONTENT, KINDS, Candidates, Text, counted_words
from earmark.text.arrays import Array

Features: TypeAlias = dict[str, Array]

_BLOCK = 60
_NEARBY = 12
_RAREST = 2.0  # The Zipf frequency of a word that no list holds.


def portable_features(text: Text, candidates: Candidates, zipf: Array) -> Features:
    """`zipf` holds each token's frequency in the language."""
    return {
        **compact(_repetition(text, candidates)),
        **compact(_position(text, candidates)),
        **compact(_borders(text, candidates)),
        **compact(_spelling(text, candidates)),
        **compact(_rarity(text, candidates, np.maximum(zipf, _RAREST))),
    }


def compact(features: Features) -> Features:
    """In the 32 bits that the networks read. At 64, features would be most of a long transcript's memory."""
    return {name: values.astype(np.float32, copy=False) for name, values in features.items()}


def over_words(name: str, values: Array, text: Text, candidates: Candidates) -> Features:
    """A value of each token, summed up over each candidate's content words."""
    words = candidates.words
    counted = counted_words(text, words)
    rows = values[words]
    return {
        f"{name}_first": rows[:, 0],
        f"{name}_last": rows[:, -1],
        f"{name}_mean": (rows * counted).sum(axis=1) / counted.sum(axis=1),
        f"{name}_least": np.where(counted, rows, np.inf).min(axis=1),
        f"{name}_most": np.where(counted, rows, -np.inf).max(axis=1),
    }


def neighbours(text: Text, candidates: Candidates, values: Array, border: float) -> tuple[Array, Array]:
    """The value of the token before and after each mention, or `border` where its run ends."""
    before, after = values[candidates.first - 1], values[(candidates.last + 1) % len(values)]
    before[text.ends_run[candidates.first - 1]] = border
    after[text.ends_run[candidates.last]] = border
    return before, after


def standing(values: Array) -> Array:
    """How many candidates have a higher value: this means the same in a clip and in a long lecture."""
    return np.searchsorted(np.sort(-values), -values)


def informativeness(text: Text, zipf: Array) -> Array:
    """For each token, a weight from 0 for a stop word to 2.5 for a rare word."""
    weights: Array = np.clip(6.3 - zipf, 0.1, 2.5) * (text.kind == CONTENT)
    return weights.astype(np.float32)


def keyness(text: Text, zipf: Array) -> Array:
    """For each token, how much likelier its word is here than in the language, weighed by its count."""
    counts = np.bincount(text.stem)[text.stem]
    typical = (np.bincount(text.stem, zipf) / np.maximum(np.bincount(text.stem), 1))[text.stem]
    surprise = np.maximum(np.log10(counts / (len(counts) + 200)) + 9 - np.maximum(typical, 3), 0)
    weights: Array = np.sqrt(counts) * surprise * (text.kind == CONTENT)
    return weights / max(weights.max(), 1e-6)


def _repetition(text: Text, candidates: Candidates) -> Features:
    counts, size = candidates.counts, len(text.tokens)
    word_counts = np.bincount(text.stem)[text.stem]
    words = over_words("repetition.word_count", word_counts, text, candidates)
    lengths = (candidates.last - candidates.first + 1)[candidates.offsets]
    block = candidates.first // _BLOCK
    fresh = (block != np.roll(block, 1)) | (candidates.owner != np.roll(candidates.owner, 1))
    return {
        "repetition.words": np.full(len(counts), size),
        "repetition.count": counts,
        "repetition.rate": counts / size,
        "repetition.scaled": counts / np.sqrt(size),
        "repetition.standing": standing(counts),
        "repetition.standing_among_long": standing(counts * (lengths > 1)),
        "repetition.blocks": candidates.total(fresh) / np.sqrt(size / _BLOCK + 1),
        "repetition.share_of_rarest": counts / words["repetition.word_count_least"],
        "repetition.share_of_commonest": counts / words["repetition.word_count_most"],
        "repetition.share_of_last": counts / words["repetition.word_count_last"],
        "repetition.share_of_first": counts / words["repetition.word_count_first"],
        **{name: values / np.sqrt(size) for name, values in words.items()},
    }


def _position(text: Text, candidates: Candidates) -> Features:
    size = len(text.tokens)
    first, last = candidates.first[candidates.offsets], candidates.highest(candidates.first)
    word_first = np.unique(text.stem, return_index=True)[1][text.stem]
    words = over_words("position.word", word_first / size, text, candidates)
    return {
        "position.first_word": first,
        "position.first": first / size,
        "position.last": last / size,
        "position.spread": (last - first) / size,
        "position.mean": candidates.mean(candidates.first) / size,
        "position.after_its_words": first / size - words["position.word_most"],
        **{name: words[name] for name in ("position.word_least", "position.word_most")},
    }


def _borders(text: Text, candidates: Candidates) -> Features:
    """Whether the candidate is a whole phrase, or a piece of a longer one."""
    features = {"borders.punctuation": np.full(len(candidates), text.ends_run.mean() > 0.04)}
    kinds = neighbours(text, candidates, text.kind, BORDER)
    stems = neighbours(text, candidates, text.stem, -1)
    for side, kind, stem in zip(("before", "after"), kinds, stems, strict=True):
        shares = candidates.mean(np.eye(len(KINDS), dtype=np.float32)[kind])
        features |= {f"borders.{name}_{side}": shares[:, index] for index, name in enumerate(KINDS)}
        pairs = candidates.owner * (len(text.forms) + 1) + stem + 1
        _, pair, repeats = np.unique(pairs, return_inverse=True, return_counts=True)
        longer = candidates.highest(repeats[pair] * (kind == CONTENT))
        features[f"borders.longer_{side}"] = longer / candidates.counts
        features[f"borders.variety_{side}"] = candidates.total(np.where(stem < 0, 1, 1 / repeats[pair]))
    alone = candidates.total((kinds[0] != CONTENT) & (kinds[1] != CONTENT))
    return features | {
        "borders.alone": alone,
        "borders.alone_share": alone / candidates.counts,
        "borders.alone_standing": standing(alone),
    }


def _spelling(text: Text, candidates: Candidates) -> Features:
    table = [
        (len(word), word[0].isupper(), word[1:] != word[1:].lower(), not word.isalpha(), word[0].isdigit())
        for word in (form.text for form in text.forms)
    ]
    letters, capital, inner_capital, marked, number = np.array(table, dtype=np.float32)[text.form].T
    informative = ~np.roll(text.tokens.ends_sentence, 1)
    informative[0] = False
    if not 0 < capital[informative].sum() < 0.8 * informative.sum():
        capital, inner_capital, informative = capital * 0, inner_capital * 0, informative & False
    capital_share = (np.bincount(text.stem, capital * informative) + 0.1) / (
        np.bincount(text.stem, informative) + 0.3
    )
    first, last, words = candidates.first, candidates.last, candidates.words
    real = np.diff(words, prepend=-1) > 0
    before, after = neighbours(text, candidates, capital * informative, 0)
    capitals = over_words("capitals.word", capital_share[text.stem], text, candidates)
    endings = {language: tuple(language.rarely_nouns) for language in {form.language for form in text.forms}}
    spellings = zip(text.folded, text.forms, strict=True)
    verbal = np.array([len(word) > 4 and word.endswith(endings[form.language]) for word, form in spellings])
    verbal = verbal[text.form]
    verbal = verbal * (1 - capital_share[text.stem].round())
    return {
        "form.verbal_first": verbal[words[:, 0]],
        "form.verbal_last": verbal[words[:, -1]],
        "capitals.written": np.full(len(candidates), informative.any()),
        "capitals.whole": candidates.mean(capital[first] * capital[last] * informative[last]),
        "capitals.inside": candidates.mean(np.maximum(inner_capital[first], inner_capital[last])),
        "capitals.before": candidates.mean(before),
        "capitals.after": candidates.mean(after),
        **{name: capitals[name] for name in ("capitals.word_first", "capitals.word_last")},
        "form.length": real.sum(axis=1),
        "form.letters": (letters[words] * real).sum(axis=1),
        "form.shortest_word": letters[words[:, [0, -1]]].min(axis=1),
        "form.stop_words": ((text.kind[words] != CONTENT) & real).sum(axis=1),
        "form.stop_kind": text.kind[words].max(axis=1),
        "form.marked_first": marked[words[:, 0]],
        "form.marked_last": marked[words[:, -1]],
        "form.number_first": number[words[:, 0]],
        "form.number_last": number[words[:, -1]],
    }


def _rarity(text: Text, candidates: Candidates, zipf: Array) -> Features:
    weights = keyness(text, zipf)
    keys = over_words("rarity.keyness", weights, text, candidates)
    frequencies = over_words("rarity.zipf", zipf, text, candidates)
    weighted = candidates.counts * np.maximum(6.5 - frequencies["rarity.zipf_least"], 0.1)
    running = np.cumsum(np.r_[0, weights])
    start, end = (
        np.maximum(candidates.first - _NEARBY, 0),
        np.minimum(candidates.last + 1 + _NEARBY, len(weights)),
    )
    nearby = running[end] - running[start] - (running[candidates.last + 1] - running[candidates.first])
    nearby = nearby / (end - start) / max(weights.mean(), 1e-6)
    return {
        **keys,
        **frequencies,
        "rarity.weighted_count": weighted / weighted.max(),
        "rarity.weighted_standing": standing(weighted),
        "rarity.keyness_standing": standing(keys["rarity.keyness_mean"]),
        "rarity.keyness_nearby": candidates.mean(nearby),
        "rarity.keyness_nearby_most": candidates.highest(nearby),
    }
