"""How well a spelling fits in an English word's place: its rarity, its neighbours and the whole topic."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from earmark.coherence import load_background
from earmark.misheard.evidence import Features, Mentions, first_mentions
from earmark.misheard.term_index import TermIndex
from earmark.text.arrays import Array
from earmark.text.bigrams import hash_forms, hash_pairs, log_counts
from earmark.text.hashing import hash_words
from earmark.text.lexicon import shipped_lexicon

_LOG_CORPUS = 17.8
_TOPIC_TERMS = 300
_PROBES = 30
_REACH = np.array([-8, -7, -6, -5, -4, -3, -2, -1, 1, 2, 3, 4, 5, 6, 7, 8])


class Context:
    """Always reads the shipped statistics, on whose scale the detector was calibrated."""

    def __init__(self, index: TermIndex, usage: Array) -> None:
        background = load_background()
        assert background is not None
        self._background, self._lexicon = background, shipped_lexicon()
        self._index, self._usage = index, usage
        hashes = hash_forms(part.form for part in index.parts)
        self.commonness = log_counts(usage, hashes)
        """Each part's log count in the corpus."""
        self._hashes, self._common = hashes[index.sequence], self.commonness[index.sequence]
        rarity = np.zeros(len(index.headwords))
        rarity[index.terms] = (13 - self._common).clip(0.5, 7)
        weights = rarity * np.sqrt(index.counts) * index.is_keyword
        self._topic = np.argsort(-weights, kind="stable")[: min(_TOPIC_TERMS, np.count_nonzero(weights))]
        self._weights = weights[self._topic]
        self._vectors = self._meanings([index.headwords[term].stem for term in self._topic])

    def fit(self, forms: Sequence[str], sample: Mentions) -> Features:
        """For each spelling, in the places of the sample's term of the same index."""
        hashes = hash_forms(forms)
        common = log_counts(self._usage, hashes)
        stem_counts = self._background.counts(forms)
        features = {
            "zipf": self._lexicon.zipf(forms),
            "common": common,
            "stem_common": np.log1p(stem_counts),
            "unknown": stem_counts == 0,
        }
        return features | self._neighbours(hashes, common, sample) | self._coherence(forms, sample)

    @cached_property
    def overall(self) -> dict[str, float]:
        """How far the whole transcript reads like the corpus, which says how often it errs."""
        index = self._index
        pairs, chance = self._pairs()
        keywords = np.flatnonzero(index.is_keyword[index.terms])
        probes = index.terms[keywords[:: -(-len(keywords) // _PROBES)]].tolist()
        coherence = self._coherence(
            [index.headwords[term].form for term in probes], first_mentions(index, probes)
        )
        # The added counts keep a few words from standing for a long and faulty transcript.
        return {
            "all_lift": float(((pairs - chance.clip(0)).sum() + 30) / (len(pairs) + 20)),
            "all_odd": float(np.sum((pairs == 0) & (chance > 0)) / (np.sum(chance > 0) + 20)),
            "all_unseen": float(np.sum(pairs == 0) / (len(pairs) + 20)),
            "all_rare": float(np.mean(self._common[keywords] < 5)),
            "all_unknown": float(np.mean(self._common[keywords] == 0)),
            "all_keywords": len(keywords) / len(index.terms),
            "all_repeated": float(np.mean(index.counts[index.terms[keywords]] > 1)),
            **{f"all_{name}": float(coherence[name].mean()) for name in ("pmi", "pmi_best", "meaning")},
        }

    def _pairs(self) -> tuple[Array, Array]:
        pairs = log_counts(self._usage, hash_pairs(self._hashes[:-1], self._hashes[1:]))
        return pairs, self._common[:-1] + self._common[1:] - _LOG_CORPUS

    def _neighbours(self, hashes: Array, common: Array, sample: Mentions) -> Features:
        own, own_common = sample.each(hashes), sample.each(common)
        features: Features = {}
        lifts = []
        for side, step in (("before", -1), ("after", 1)):
            near, far = (self._hashes.take(sample.places + n * step, mode="wrap") for n in (1, 2))
            near_common, far_common = (
                self._common.take(sample.places + n * step, mode="wrap") for n in (1, 2)
            )
            pairs = log_counts(self._usage, hash_pairs(*(own, near)[::step]))
            onward = log_counts(self._usage, hash_pairs(*(near, far)[::step]))
            lifts.append(pairs - (own_common + near_common - _LOG_CORPUS).clip(0))
            features |= {
                f"pairs_{side}": sample.mean(pairs),
                f"seen_{side}": sample.mean((pairs > 0) * 1.0),
                f"lift_{side}": sample.mean(lifts[-1]),
                f"best_lift_{side}": sample.reduce(np.maximum, lifts[-1]),
                f"common_{side}": sample.mean(near_common),
                f"onward_{side}": sample.mean(onward - (near_common + far_common - _LOG_CORPUS).clip(0)),
            }
        return features | {"best_lift": sample.reduce(np.maximum, np.minimum(*lifts))}

    def _coherence(self, forms: Sequence[str], sample: Mentions) -> Features:
        index = self._index
        others = sample.terms[:, None] != self._topic
        weights = self._weights * others
        weights /= weights.sum(axis=1, keepdims=True) + 1e-9
        slots = np.full(len(index.headwords), len(self._topic))
        slots[self._topic] = np.arange(len(self._topic))
        near = slots[index.terms.take(sample.places[:, None] + _REACH, mode="wrap")]
        rows = sample.each(np.arange(len(forms)))[:, None]
        tables = {
            "pmi": self._background.pmi(forms, [index.headwords[term].form for term in self._topic]),
            "meaning": self._meanings(list(map(index.language.stem, forms))) @ self._vectors.T,
        }
        features: Features = {}
        for name, table in tables.items():
            padded = np.pad(table * others, ((0, 0), (0, 10)))
            best, nearby = -np.sort(-padded, axis=1), padded[rows, near]
            features |= {
                name: (table * weights).sum(axis=1),
                f"{name}_first": best[:, 0],
                f"{name}_best": best[:, :3].mean(axis=1),
                f"{name}_ten": best[:, :10].mean(axis=1),
                f"{name}_near": sample.mean(nearby.sum(axis=1) / ((near < len(self._topic)).sum(axis=1) + 1)),
                f"{name}_nearest": sample.mean(nearby.max(axis=1)),
            }
        return features

    def _meanings(self, stems: Sequence[str]) -> Array:
        return self._lexicon.meanings(hash_words(stems)[:, 0])
