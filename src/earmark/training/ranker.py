"""Tune the hybrid method's ranker to labelled documents."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from earmark import text
from earmark.core.errors import InputError
from earmark.core.records import Transcript
from earmark.evaluation.datasets import LabelledDocument
from earmark.phrases.description import Description, describe
from earmark.phrases.features import Features
from earmark.phrases.features_reading import reading_features
from earmark.phrases.network import Network, tabulate
from earmark.phrases.ranker import Judges, Passes, load_ranker, save_ranker
from earmark.phrases.scoring import second_look, shortlist_length
from earmark.text.arrays import Array, logistic
from earmark.text.hashing import hash_spans, hash_words
from earmark.text.lexicon import Lexicon
from earmark.training.ranker_network import Rows, descend

# The first pass sees every keyphrase and repeated phrase, and this share of the rest.
_SAMPLED = 0.15
_LEAST_TAUGHT = 40
_TUNING_EPOCHS = 6
_TUNING_RATE = 1e-3


@dataclass(frozen=True)
class Example:
    """A document's candidates, and which of them were chosen."""

    description: Description
    is_keyphrase: Array
    weight: float = 1.0


class Shortlist(NamedTuple):
    """The candidates of an example that the later networks learn from."""

    example: Example
    candidates: Array
    features: Features


def train_ranker(documents: Sequence[LabelledDocument], output: Path, *, seed: int) -> None:
    """Tune the shipped ranker to these labels, so that a few dozen documents are enough, and write it."""
    ranker, rng = load_ranker(None), np.random.default_rng(seed)
    english: list[Example] = []
    others: list[Example] = []
    for document in documents:
        language = text.TextView(document.transcript).language
        transcript = replace(document.transcript, language=language.code)
        lexicon = ranker.lexicon if language.code == "en" else None
        if example := make_example(transcript, document.keyphrases, lexicon):
            (others if example.description.vectors is None else english).append(example)
    if not english and not others:
        raise InputError("none of the keyphrases is a phrase of one to four words in its document's text")
    if english:
        passes, shortlists = _tune(ranker.english, english, rng, is_read=True)
        judges = ranker.judges and _tune_judges(ranker.judges, shortlists, rng)
        ranker = replace(ranker, english=passes, judges=judges)
    if others:
        ranker = replace(ranker, portable=_tune(ranker.portable, others, rng, is_read=False)[0])
    save_ranker(ranker, output)


def make_example(
    transcript: Transcript, keyphrases: Sequence[str], lexicon: Lexicon | None
) -> Example | None:
    """None if no label is among the candidates."""
    description = describe(text.TextView(transcript), lexicon)
    if description is None:
        return None
    is_keyphrase = candidates_named(description, keyphrases)
    return Example(description, is_keyphrase) if is_keyphrase.any() else None


def candidates_named(description: Description, phrases: Iterable[str]) -> Array:
    """For each candidate, whether it is one of the phrases."""
    wanted = [hashed for phrase in phrases for hashed in _hashes(phrase, description.view.language.code)]
    return np.isin(description.candidates.hashes, np.array(wanted, dtype=np.uint64))


def taught(description: Description) -> int:
    """How many of the best candidates to learn from. The tail of a short text's shortlist teaches little."""
    return min(shortlist_length(description), max(_LEAST_TAUGHT, len(description.candidates) // 5))


def first_rows(examples: Iterable[Example], names: Array, rng: np.random.Generator) -> Rows:
    parts = []
    for example in examples:
        chances = np.where(example.is_keyphrase | (example.description.candidates.counts > 2), 1, _SAMPLED)
        rows = np.flatnonzero(rng.random(len(chances)) < chances)
        table = tabulate(example.description.features, names, rows)
        parts.append(Rows(table, example.is_keyphrase[rows], example.weight / chances[rows]))
    return Rows.joined(parts)


def shortlist_of(example: Example, first: Network, *, is_read: bool) -> Shortlist:
    description = example.description
    candidates, features = second_look(description, first.logits_of(description.features))
    if is_read:
        features |= reading_features(description, candidates)
    kept = slice(taught(description))
    return Shortlist(example, candidates[kept], {name: values[kept] for name, values in features.items()})


def second_rows(shortlists: Iterable[Shortlist], names: Array) -> Rows:
    return Rows.joined(
        Rows(tabulate(features, names), example.is_keyphrase[listed], np.full(len(listed), example.weight))
        for example, listed, features in shortlists
    )


@lru_cache(maxsize=1 << 17)
def _hashes(phrase: str, language: str) -> tuple[int, ...]:
    """The phrase's hash, unless it has no words."""
    keys = [token.key for token in text.tokenize_phrase(phrase, text.language_for(language))]
    return tuple(hash_spans(hash_words(keys), np.zeros(1, dtype=int), len(keys)).tolist()) if keys else ()


def _tune(
    passes: Passes, examples: Sequence[Example], rng: np.random.Generator, *, is_read: bool
) -> tuple[Passes, list[Shortlist]]:
    first = _nudge(passes.first, first_rows(examples, passes.first.names, rng), rng)
    shortlists = [shortlist_of(example, first, is_read=is_read) for example in examples]
    second = _nudge(passes.second, second_rows(shortlists, passes.second.names), rng)
    return Passes(first, second), shortlists


def _tune_judges(judges: Judges, shortlists: Sequence[Shortlist], rng: np.random.Generator) -> Judges:
    """What this labeller chooses is no junk. Of the rest the labels say nothing, so nothing changes."""
    rows = second_rows(shortlists, judges.fit.names)
    before = logistic(judges.fit.logits(judges.fit.inputs(rows.table)))
    return replace(
        judges, fit=_nudge(judges.fit, replace(rows, targets=np.maximum(rows.targets, before)), rng)
    )


def _nudge(network: Network, rows: Rows, rng: np.random.Generator) -> Network:
    return descend(network, rows, epochs=_TUNING_EPOCHS, rate=_TUNING_RATE, rng=rng)
