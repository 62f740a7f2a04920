"""What the English lexicon adds: grammar, how the corpus uses a phrase, and how well it fits the topic."""

from dataclasses import dataclass

import numpy as np

from earmark.phrases.candidates import Candidates
from earmark.phrases.features import (
    Features,
    compact,
    informativeness,
    keyness,
    neighbours,
    over_words,
    standing,
    throughout,
)
from earmark.text import Tokens
from earmark.text.arrays import Array, batches, descending, prefix_sums, unit_vectors
from earmark.text.hashing import hash_spans
from earmark.text.lexicon import LOG_STEPS, PHRASE_COLUMNS, Lexicon
from earmark.text.tagger import TAGS

_CLASSES = {
    "noun": ("NN", "NNS", "NNP"),
    "plural": ("NNS",),
    "name": ("NNP",),
    "adjective": ("JJ", "JJR"),
    "comparative": ("JJR",),
    "verb": ("VB", "VBP", "VBZ", "VBD"),
    "gerund": ("VBG",),
    "participle": ("VBN",),
    "adverb": ("RB", "UH"),
    "number": ("CD",),
}
_IN_CLASS = np.array([[tag in tags for tags in _CLASSES.values()] for tag in TAGS], dtype=np.float32)
_WEAK_MODIFIER, _STOP_WORD_AS_MODIFIER, _GERUND_AS_HEAD = 0.5, 0.3, 0.3
_EDGE_COLUMNS = ("opens", "closes", "after_article", "capitalised")
_UNTIED = -200
_CORPUS_WORDS = 4e7
_LEAST_KIN_LIKENESS = 0.25
_OPENING = 150
_TOPIC_WORDS = 150


@dataclass(frozen=True)
class PhraseVectors:
    """A unit vector for each candidate's meaning, summed from its words when it is asked for."""

    weighted: Array
    """A vector for each stem."""
    stem: Array
    words: Array

    def __getitem__(self, candidates: Array | slice | list[int]) -> Array:
        words = self.words[candidates]
        vectors = self.weighted[self.stem[words[:, 0]]]
        for column in range(1, words.shape[1]):
            rows = np.flatnonzero(words[:, column] > words[:, column - 1])
            vectors[rows] += self.weighted[self.stem[words[rows, column]]]
        return unit_vectors(vectors)


def english_features(
    tokens: Tokens, candidates: Candidates, lexicon: Lexicon, zipf: Array
) -> tuple[Features, PhraseVectors]:
    """The features, and a unit vector for each candidate's meaning."""
    features = compact(_grammar(tokens, candidates, lexicon))
    features |= compact(_usage(tokens, candidates, lexicon))
    meaning, vectors = _meaning(tokens, candidates, lexicon, zipf)
    return features | compact(meaning), vectors


def _grammar(tokens: Tokens, candidates: Candidates, lexicon: Lexicon) -> Features:
    classes = lexicon.tags([form.folded for form in tokens.forms], tokens.form, tokens.ends_run) @ _IN_CLASS
    first, last = candidates.first, candidates.last
    before, after = neighbours(tokens, candidates, classes, 0)
    features: Features = {}
    places = {"first": classes[first], "last": classes[last], "before": before, "after": after}
    for place, rows in places.items():
        means = candidates.mean(rows)
        features |= {f"grammar.{name}_{place}": means[:, index] for index, name in enumerate(_CLASSES)}

    # A noun phrase is any modifiers and then a head. These are the chances that a token is each.
    of = dict(zip(_CLASSES, classes.T, strict=True))
    modifier = (
        of["noun"] + of["adjective"] + _WEAK_MODIFIER * (of["gerund"] + of["participle"] + of["number"])
    )
    modifier = np.where(tokens.is_content, modifier, _STOP_WORD_AS_MODIFIER)
    head = of["noun"] + _GERUND_AS_HEAD * of["gerund"]
    log_modifiers = prefix_sums(np.log(modifier + 1e-3))
    noun_phrase = np.exp(log_modifiers[last] - log_modifiers[first]) * head[last]
    opens = 1 - neighbours(tokens, candidates, modifier * tokens.is_content, 0)[0]
    closes = 1 - after[:, 0]
    whole = candidates.total(noun_phrase * opens * closes)
    return features | {
        "grammar.noun_phrase": candidates.mean(noun_phrase),
        "grammar.headed": candidates.total(noun_phrase * closes),
        "grammar.whole": whole,
        "grammar.whole_share": whole / candidates.counts,
        "grammar.whole_standing": standing(whole),
        "grammar.whole_long_standing": standing(whole * (candidates.lengths > 1)),
        "grammar.pronouns": throughout(_among(tokens, "i you i'm").mean(), candidates),
    }


def _among(tokens: Tokens, words: str) -> Array:
    wanted = set(words.split())
    return tokens.column(lambda form: form.folded in wanted)


def _stem_hashes(tokens: Tokens) -> Array:
    return tokens.form_hashes[:, 0].take(tokens.form[tokens.stem_starts])


def _ties(tokens: Tokens, lexicon: Lexicon, log_counts: Array) -> Array:
    """How firmly the corpus ties each token to the next: the pair's log count, less the mean of theirs."""
    pairs_with_last = hash_spans(tokens.form_hashes[tokens.form], np.arange(len(tokens)) - 1, 2)
    written, spoken = lexicon.usage(pairs_with_last).T[:2]
    together = np.roll(np.maximum(written, spoken), -1)
    apart = (np.roll(log_counts, -1) + log_counts) / 2
    return np.where((together > 0) & ~tokens.ends_run, together - apart, _UNTIED)


def _usage(tokens: Tokens, candidates: Candidates, lexicon: Lexicon) -> Features:
    phrase = dict(zip(PHRASE_COLUMNS, lexicon.usage(candidates.hashes).T, strict=True))
    word = dict(zip(PHRASE_COLUMNS, lexicon.usage(_stem_hashes(tokens))[tokens.stem].T, strict=True))
    words = candidates.words
    written = over_words("usage.word_written", word["written"], tokens, candidates)
    tied = _ties(tokens, lexicon, np.maximum(word["written"], word["spoken"]))
    inner = np.where(words < words[:, -1:], tied[words], 0).min(axis=1)
    corpus_counts = np.exp(np.maximum(phrase["written"], phrase["spoken"]) / LOG_STEPS)
    # As if the corpus had each phrase ten times more, so that no unseen one is endlessly surprising.
    expected = corpus_counts * len(tokens) / _CORPUS_WORDS + 10 * len(tokens) / _CORPUS_WORDS
    surprise = candidates.counts * np.log1p(candidates.counts / expected)
    return {
        **{f"usage.{name}": values for name, values in phrase.items()},
        **{f"usage.{name}_first": word[name][words[:, 0]] for name in _EDGE_COLUMNS},
        **{f"usage.{name}_last": word[name][words[:, -1]] for name in _EDGE_COLUMNS},
        **over_words("usage.bursts", word["bursts"], tokens, candidates),
        **over_words("usage.colloquial", word["spoken"] - word["written"], tokens, candidates),
        **written,
        "usage.share_of_rarest": phrase["written"] - written["usage.word_written_least"],
        "usage.tied_inside": inner,
        "usage.tied_before": candidates.mean(tied[candidates.first - 1]),
        "usage.tied_after": candidates.mean(tied[candidates.last]),
        "usage.surprise": surprise / surprise.max(),
        "usage.surprise_standing": standing(surprise),
    }


def _meaning(
    tokens: Tokens, candidates: Candidates, lexicon: Lexicon, zipf: Array
) -> tuple[Features, PhraseVectors]:
    token = tokens.stem_starts
    stems = lexicon.meanings(_stem_hashes(tokens))
    informative = informativeness(tokens, zipf)[token]
    vectors = PhraseVectors(stems * informative[:, None], tokens.stem, candidates.words)

    keys = keyness(tokens, zipf)[token]
    earliness = np.exp(-np.arange(len(tokens)) / min(_OPENING, len(tokens) / 6))
    stem_weights = {
        "topic": tokens.stem_counts**0.75 * informative,
        "key_words": keys**2,
        "opening": np.bincount(tokens.stem, earliness) * informative,
    }
    topics = unit_vectors(np.array(list(stem_weights.values()), np.float32) @ stems)
    leaders = descending(keys)[:_TOPIC_WORDS]
    likeness = stems @ stems[leaders].T
    likeness[leaders, np.arange(len(leaders))] = 0
    kin = np.maximum(likeness - _LEAST_KIN_LIKENESS, 0) @ keys[leaders]
    features: Features = {}
    fits = np.concatenate([vectors[rows] @ topics.T for rows in batches(len(candidates))])
    for name, fit in zip(stem_weights, fits.T, strict=True):
        features |= {f"meaning.{name}": fit, f"meaning.{name}_standing": standing(fit) / np.sqrt(len(fit))}
    features |= over_words("meaning.word_topic", (stems @ topics[0])[tokens.stem], tokens, candidates)
    features |= over_words("meaning.kin", kin[tokens.stem] / max(kin.max(), 1e-6), tokens, candidates)
    return features, vectors
