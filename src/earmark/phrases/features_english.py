"""What the English lexicon adds: grammar, how the corpus uses a phrase, and how well it fits the topic."""

from dataclasses import dataclass

import numpy as np

from earmark.phrases.candidates import CONTENT, Candidates, Text
from earmark.phrases.features import (
    Features,
    compact,
    informativeness,
    keyness,
    neighbours,
    over_words,
    standing,
)
from earmark.text.arrays import Array, batches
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
_CUES_BEFORE = {
    "naming": "called named known term termed call so-called concept titled entitled",
    "topic": "about discuss discussing topic today subject introduce explain review propose present",
    "person": "name i'm host thank thanks mr. dr. said says hi hello welcome listening",
    "example": "example like such say instance including maybe",
}
_CUES_AFTER = {"defined": "is are which means refers", "quoted": "said says told"}
_CUE_REACH = 4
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
        return _unit(vectors)


def english_features(
    text: Text, candidates: Candidates, lexicon: Lexicon, zipf: Array
) -> tuple[Features, PhraseVectors]:
    """The features, and a unit vector for each candidate's meaning."""
    features = compact(_grammar(text, candidates, lexicon)) | compact(_cues(text, candidates))
    features |= compact(_usage(text, candidates, lexicon))
    meaning, vectors = _meaning(text, candidates, lexicon, zipf)
    return features | compact(meaning), vectors


def _grammar(text: Text, candidates: Candidates, lexicon: Lexicon) -> Features:
    classes = lexicon.tags(text.folded, text.form, text.ends_run) @ _IN_CLASS
    first, last = candidates.first, candidates.last
    before, after = neighbours(text, candidates, classes, 0)
    features: Features = {}
    for place, rows in {
        "first": classes[first],
        "last": classes[last],
        "before": before,
        "after": after,
    }.items():
        means = candidates.mean(rows)
        features |= {f"grammar.{name}_{place}": means[:, index] for index, name in enumerate(_CLASSES)}

    of = dict(zip(_CLASSES, classes.T, strict=True))
    modifier = of["noun"] + of["adjective"] + 0.5 * (of["gerund"] + of["participle"] + of["number"])
    modifier = np.where(text.kind == CONTENT, modifier, 0.3)
    running = np.cumsum(np.r_[0, np.log(modifier + 1e-3)])
    noun_phrase = np.exp(running[last] - running[first]) * (of["noun"] + 0.3 * of["gerund"])[last]
    opens = 1 - neighbours(text, candidates, modifier * (text.kind == CONTENT), 0)[0]
    closes = 1 - after[:, 0]
    whole = candidates.total(noun_phrase * opens * closes)
    return features | {
        "grammar.noun_phrase": candidates.mean(noun_phrase),
        "grammar.headed": candidates.total(noun_phrase * closes),
        "grammar.whole": whole,
        "grammar.whole_share": whole / candidates.counts,
        "grammar.whole_standing": standing(whole),
        "grammar.whole_long_standing": standing(whole * (last > first)[candidates.offsets]),
        "grammar.pronouns": np.full(len(candidates), _among(text, "i you i'm").mean()),
    }


def _cues(text: Text, candidates: Candidates) -> Features:
    """Words that announce a term, or a mere name or example."""
    cued = {}
    for name, words in _CUES_BEFORE.items():
        running = np.cumsum(np.r_[0, _among(text, words)])
        cued[name] = running[candidates.first] > running[np.maximum(candidates.first - _CUE_REACH, 0)]
    for name, words in _CUES_AFTER.items():
        cued[name] = neighbours(text, candidates, _among(text, words), 0)[1]
    return {
        f"cues.{name}": candidates.total(found) / np.sqrt(candidates.counts) for name, found in cued.items()
    }


def _among(text: Text, words: str) -> Array:
    wanted = set(words.split())
    found: Array = np.array([word in wanted for word in text.folded])[text.form]
    return found


def _usage(text: Text, candidates: Candidates, lexicon: Lexicon) -> Features:
    phrase = dict(zip(PHRASE_COLUMNS, lexicon.usage(candidates.hashes).T, strict=True))
    stem_token = np.unique(text.stem, return_index=True)[1]
    word = dict(zip(PHRASE_COLUMNS, lexicon.usage(text.hashes[stem_token, 0])[text.stem].T, strict=True))
    words = candidates.words
    written = over_words("usage.word_written", word["written"], text, candidates)
    # How firmly each token is tied to the next in the corpus.
    pairs = lexicon.usage(hash_spans(text.hashes, np.arange(len(text.stem)) - 1, 2))[:, :2].max(axis=1)
    common = np.maximum(word["written"], word["spoken"])
    tied = np.roll(np.where(pairs > 0, pairs - (common + np.roll(common, 1)) / 2, -200), -1)
    tied[text.ends_run] = -200
    inner = np.where(words < words[:, -1:], tied[words], 0).min(axis=1)
    expected = np.exp(np.maximum(phrase["written"], phrase["spoken"]) / LOG_STEPS) * len(text.stem) / 4e7
    surprise = candidates.counts * np.log1p(candidates.counts / (expected + len(text.stem) / 4e6))
    return {
        **{f"usage.{name}": values for name, values in phrase.items()},
        **{
            f"usage.{name}_first": word[name][words[:, 0]]
            for name in ("opens", "closes", "after_article", "capitalised")
        },
        **{
            f"usage.{name}_last": word[name][words[:, -1]]
            for name in ("opens", "closes", "after_article", "capitalised")
        },
        **over_words("usage.bursts", word["bursts"], text, candidates),
        **over_words("usage.colloquial", word["spoken"] - word["written"], text, candidates),
        **written,
        "usage.share_of_rarest": phrase["written"] - written["usage.word_written_least"],
        "usage.tied_inside": inner,
        "usage.tied_before": candidates.mean(tied[candidates.first - 1]),
        "usage.tied_after": candidates.mean(tied[candidates.last]),
        "usage.surprise": surprise / surprise.max(),
        "usage.surprise_standing": standing(surprise),
    }


def _meaning(
    text: Text, candidates: Candidates, lexicon: Lexicon, zipf: Array
) -> tuple[Features, PhraseVectors]:
    token = np.unique(text.stem, return_index=True)[1]
    stems = lexicon.meanings(text.hashes[token, 0])
    counts = np.bincount(text.stem)
    informative = informativeness(text, zipf)[token]
    vectors = PhraseVectors(stems * informative[:, None], text.stem, candidates.words)

    keys = keyness(text, zipf)[token]
    opening = np.bincount(text.stem, np.exp(-np.arange(len(text.stem)) / min(_OPENING, len(text.stem) / 6)))
    topics = _unit(
        np.stack([counts**0.75 * informative, keys**2, opening * informative]).astype(np.float32) @ stems
    )
    leaders = np.argsort(-keys, kind="stable")[:_TOPIC_WORDS]
    likeness = stems @ stems[leaders].T
    likeness[leaders, np.arange(len(leaders))] = 0
    kin = np.maximum(likeness - 0.25, 0) @ keys[leaders]
    features: Features = {}
    fits = np.concatenate([vectors[rows] @ topics.T for rows in batches(len(candidates))])
    for name, fit in zip(("topic", "key_words", "opening"), fits.T, strict=True):
        features |= {f"meaning.{name}": fit, f"meaning.{name}_standing": standing(fit) / np.sqrt(len(fit))}
    features |= over_words("meaning.word_topic", (stems @ topics[0])[text.stem], text, candidates)
    features |= over_words("meaning.kin", kin[text.stem] / max(kin.max(), 1e-6), text, candidates)
    return features, vectors


def _unit(vectors: Array) -> Array:
    unit: Array = vectors / np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), 1e-6)[:, None]
    return unit
