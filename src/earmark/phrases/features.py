"""What the ranker knows about a candidate in any language. A name begins with its signal."""

from typing import TypeAlias

import numpy as np

from earmark.phrases.candidates import Candidates
from earmark.text import Tokens
from earmark.text.arrays import Array, occurrences, preceding, prefix_sums
from earmark.text.tokens import CONTENT, KINDS, Form

Features: TypeAlias = dict[str, Array]

_NEIGHBOURS = (*KINDS, "border")
_BORDER = len(KINDS)
_BLOCK = 60
_NEARBY = 12
_RAREST = 2.0  # The Zipf frequency of a word that no list holds.
_RAREST_FOR_KEYNESS = 3
_PRIOR_WORDS = 200  # Added to the length, or every word of a short text would seem frequent.
_PUNCTUATED_SHARE = 0.04
_MOST_CAPITALS = 0.8
"""Where a greater share of the words have a capital, it tells nothing."""
_SHORTEST_VERBAL = 5


def portable_features(tokens: Tokens, candidates: Candidates, zipf: Array) -> Features:
    """`zipf` holds each token's frequency in the language."""
    return {
        **compact(_repetition(tokens, candidates)),
        **compact(_position(tokens, candidates)),
        **compact(_borders(tokens, candidates)),
        **compact(_capitals(tokens, candidates)),
        **compact(_shape(tokens, candidates)),
        **compact(_rarity(tokens, candidates, np.maximum(zipf, _RAREST))),
    }


def compact(features: Features) -> Features:
    """In the 32 bits that the networks read. At 64, features would be most of a long transcript's memory."""
    return {name: values.astype(np.float32, copy=False) for name, values in features.items()}


def throughout(value: float, candidates: Candidates) -> Array:
    """One value for every candidate, stored once."""
    return np.broadcast_to(np.float32(value), len(candidates))


def over_words(name: str, values: Array, tokens: Tokens, candidates: Candidates) -> Features:
    """A value of each token, summed up over each candidate's content words."""
    words = candidates.words
    counted = tokens.is_content[words] & candidates.is_word
    rows = values[words]
    return {
        f"{name}_first": rows[:, 0],
        f"{name}_last": rows[:, -1],
        f"{name}_mean": (rows * counted).sum(axis=1) / counted.sum(axis=1),
        f"{name}_least": np.where(counted, rows, np.inf).min(axis=1),
        f"{name}_most": np.where(counted, rows, -np.inf).max(axis=1),
    }


def neighbours(tokens: Tokens, candidates: Candidates, values: Array, border: float) -> tuple[Array, Array]:
    """The value of the token before and after each mention, or `border` where its run ends."""
    before, after = values[candidates.first - 1], values[(candidates.last + 1) % len(values)]
    before[tokens.ends_run[candidates.first - 1]] = border
    after[tokens.ends_run[candidates.last]] = border
    return before, after


def standing(values: Array) -> Array:
    """How many candidates have a higher value: this means the same in a clip and in a long lecture."""
    return np.searchsorted(np.sort(-values), -values)


def informativeness(tokens: Tokens, zipf: Array) -> Array:
    """For each token, a weight from 0 for a stop word to 2.5 for a rare word."""
    weights: Array = np.clip(6.3 - zipf, 0.1, 2.5) * tokens.is_content
    return weights.astype(np.float32)


def keyness(tokens: Tokens, zipf: Array) -> Array:
    """For each token, how much likelier its word is here than in the language, weighed by its count."""
    counts = tokens.stem_counts
    zipf_here = np.log10(counts / (len(tokens) + _PRIOR_WORDS)) + 9
    zipf_elsewhere = np.maximum(np.bincount(tokens.stem, zipf) / counts, _RAREST_FOR_KEYNESS)
    surprise = np.maximum(zipf_here - zipf_elsewhere, 0)
    weights: Array = (np.sqrt(counts) * surprise)[tokens.stem] * tokens.is_content
    return weights / max(weights.max(), 1e-6)


def _repetition(tokens: Tokens, candidates: Candidates) -> Features:
    counts, size = candidates.counts, len(tokens)
    word_counts = tokens.stem_counts[tokens.stem]
    words = over_words("repetition.word_count", word_counts, tokens, candidates)
    block = candidates.first // _BLOCK
    opens_block = (block != np.roll(block, 1)) | (candidates.owner != np.roll(candidates.owner, 1))
    return {
        "repetition.words": throughout(size, candidates),
        "repetition.count": counts,
        "repetition.rate": counts / size,
        "repetition.scaled": counts / np.sqrt(size),
        "repetition.standing": standing(counts),
        "repetition.standing_among_long": standing(counts * (candidates.lengths > 1)),
        "repetition.blocks": candidates.total(opens_block) / np.sqrt(size / _BLOCK + 1),
        "repetition.share_of_rarest": counts / words["repetition.word_count_least"],
        "repetition.share_of_commonest": counts / words["repetition.word_count_most"],
        "repetition.share_of_last": counts / words["repetition.word_count_last"],
        "repetition.share_of_first": counts / words["repetition.word_count_first"],
        **{name: values / np.sqrt(size) for name, values in words.items()},
    }


def _position(tokens: Tokens, candidates: Candidates) -> Features:
    size = len(tokens)
    first, last = candidates.first[candidates.offsets], candidates.highest(candidates.first)
    word_first = tokens.stem_starts[tokens.stem]
    words = over_words("position.word", word_first / size, tokens, candidates)
    return {
        "position.first_word": first,
        "position.first": first / size,
        "position.last": last / size,
        "position.spread": (last - first) / size,
        "position.mean": candidates.mean(candidates.first) / size,
        "position.after_its_words": first / size - words["position.word_most"],
        **{name: words[name] for name in ("position.word_least", "position.word_most")},
    }


def _borders(tokens: Tokens, candidates: Candidates) -> Features:
    """Whether the candidate is a whole phrase, or a piece of a longer one."""
    is_punctuated = bool(tokens.ends_run.mean() > _PUNCTUATED_SHARE)
    features = {"borders.punctuation": throughout(is_punctuated, candidates)}
    kinds = neighbours(tokens, candidates, tokens.kind, _BORDER)
    stems = neighbours(tokens, candidates, tokens.stem, -1)
    for side, kind, stem in zip(("before", "after"), kinds, stems, strict=True):
        shares = candidates.mean(np.eye(len(_NEIGHBOURS), dtype=np.float32)[kind])
        features |= {f"borders.{name}_{side}": shares[:, index] for index, name in enumerate(_NEIGHBOURS)}
        # For each mention, how many of its candidate's have the same neighbour.
        repeats = occurrences(candidates.owner * (len(tokens.forms) + 1) + stem + 1)
        longer = candidates.highest(repeats * (kind == CONTENT))
        features[f"borders.longer_{side}"] = longer / candidates.counts
        features[f"borders.variety_{side}"] = candidates.total(np.where(stem < 0, 1, 1 / repeats))
    alone = candidates.total((kinds[0] != CONTENT) & (kinds[1] != CONTENT))
    return features | {
        "borders.alone": alone,
        "borders.alone_share": alone / candidates.counts,
        "borders.alone_standing": standing(alone),
    }


def _capitals(tokens: Tokens, candidates: Candidates) -> Features:
    in_mid_sentence = ~preceding(tokens.ends_sentence, True)
    capital = tokens.column(lambda form: form.text[0].isupper())
    inner_capital = tokens.column(lambda form: form.text[1:] != form.text[1:].lower())
    is_cased = 0 < capital[in_mid_sentence].sum() < _MOST_CAPITALS * in_mid_sentence.sum()
    capital, inner_capital, telling = capital & is_cased, inner_capital & is_cased, in_mid_sentence & is_cased
    # The share of each word's mentions with a capital, smoothed towards a third.
    capitalised, seen = np.bincount(tokens.stem, capital & telling), np.bincount(tokens.stem, telling)
    capital_share = ((capitalised + 0.1) / (seen + 0.3))[tokens.stem]
    first, last, words = candidates.first, candidates.last, candidates.words
    before, after = neighbours(tokens, candidates, capital & telling, False)
    verbal = tokens.column(_has_verbal_ending) * (1 - capital_share.round())
    return {
        "form.verbal_first": verbal[words[:, 0]],
        "form.verbal_last": verbal[words[:, -1]],
        "capitals.written": throughout(bool(is_cased), candidates),
        "capitals.whole": candidates.mean(capital[first] & capital[last] & telling[last]),
        "capitals.inside": candidates.mean(inner_capital[first] | inner_capital[last]),
        "capitals.before": candidates.mean(before),
        "capitals.after": candidates.mean(after),
        "capitals.word_first": capital_share[words[:, 0]],
        "capitals.word_last": capital_share[words[:, -1]],
    }


def _has_verbal_ending(form: Form) -> bool:
    return len(form.folded) >= _SHORTEST_VERBAL and form.folded.endswith(tuple(form.language.rarely_nouns))


def _shape(tokens: Tokens, candidates: Candidates) -> Features:
    words, is_word = candidates.words, candidates.is_word
    letters = tokens.column(lambda form: len(form.text))
    marked = tokens.column(lambda form: not form.text.isalpha())
    number = tokens.column(lambda form: form.text[0].isdigit())
    return {
        "form.length": candidates.lengths,
        "form.letters": (letters[words] * is_word).sum(axis=1),
        "form.shortest_word": letters[words[:, [0, -1]]].min(axis=1),
        "form.stop_words": (~tokens.is_content[words] & is_word).sum(axis=1),
        "form.stop_kind": tokens.kind[words].max(axis=1),
        "form.marked_first": marked[words[:, 0]],
        "form.marked_last": marked[words[:, -1]],
        "form.number_first": number[words[:, 0]],
        "form.number_last": number[words[:, -1]],
    }


def _rarity(tokens: Tokens, candidates: Candidates, zipf: Array) -> Features:
    weights = keyness(tokens, zipf)
    keys = over_words("rarity.keyness", weights, tokens, candidates)
    frequencies = over_words("rarity.zipf", zipf, tokens, candidates)
    weighted = candidates.counts * np.maximum(6.5 - frequencies["rarity.zipf_least"], 0.1)
    running = prefix_sums(weights)
    first, stop = candidates.first, candidates.last + 1
    start, end = np.maximum(first - _NEARBY, 0), np.minimum(stop + _NEARBY, len(tokens))
    nearby = running[end] - running[start] - (running[stop] - running[first])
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
