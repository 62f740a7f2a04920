"""Tune the hybrid method's ranker to labelled documents."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from earmark import text
from earmark.core.errors import InputError
from earmark.core.records import Transcript, Word
from earmark.evaluation.datasets import LabelledDocument
from earmark.phrases.network import Network, tabulate
from earmark.phrases.ranker import Passes, RankerModel, load_ranker, save_ranker
from earmark.phrases.scoring import Description, describe, rough_logits, second_look, shortlist_length
from earmark.text.arrays import Array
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


def train_ranker(documents: Sequence[LabelledDocument], output: Path, *, seed: int) -> None:
    """Tune the shipped ranker to these labels, so that a few dozen documents are enough, and write it."""
    ranker, rng = load_ranker(None), np.random.default_rng(seed)
    english: list[Example] = []
    others: list[Example] = []
    for document in documents:
        language = text.language_for(
            document.transcript.language or text.detect_language(document.transcript)
        )
        examples, lexicon = (english, ranker.lexicon) if language.code == "en" else (others, None)
        if example := make_example(
            replace(document.transcript, language=language.code), document.keyphrases, lexicon
        ):
            examples.append(example)
    if not english and not others:
        raise InputError("none of the keyphrases is a phrase of one to four words in its document's text")
    tuned = RankerModel(
        _tune(ranker.english, english, rng), _tune(ranker.portable, others, rng), ranker.lexicon
    )
    save_ranker(tuned, output)


def make_example(
    transcript: Transcript, keyphrases: Sequence[str], lexicon: Lexicon | None
) -> Example | None:
    """None if no label is among the candidates."""
    description = describe(text.tokenize(transcript), lexicon)
    if description is None:
        return None
    is_keyphrase = candidates_named(description, keyphrases, transcript.language)
    return Example(description, is_keyphrase) if is_keyphrase.any() else None


def candidates_named(description: Description, phrases: Sequence[str], language: str | None) -> Array:
    """For each candidate, whether it is one of the phrases."""
    wanted = [hashed for phrase in phrases for hashed in _hashes(phrase, language)]
    return np.isin(description.candidates.hashes, np.array(wanted, dtype=np.uint64))


@lru_cache(maxsize=1 << 17)
def _hashes(phrase: str, language: str | None) -> tuple[int, ...]:
    """The phrase's hash, unless it has no words."""
    keys = [token.key for token in text.tokenize(Transcript(tuple(map(Word, phrase.split())), language))]
    return tuple(hash_spans(hash_words(keys), np.zeros(1, dtype=int), len(keys)).tolist()) if keys else ()


def taught(description: Description) -> int:
    """How many of the best candidates to learn from. The tail of a short text's shortlist teaches little."""
    return min(shortlist_length(description), max(_LEAST_TAUGHT, len(description.candidates) // 5))


def _tune(passes: Passes, examples: Sequence[Example], rng: np.random.Generator) -> Passes:
    if not examples:
        return passes
    rows = first_rows(examples, passes.first.names, rng)
    first = descend(passes.first, rows, epochs=_TUNING_EPOCHS, rate=_TUNING_RATE, rng=rng)
    rows = second_rows(examples, first, passes.second.names)
    return Passes(first, descend(passes.second, rows, epochs=_TUNING_EPOCHS, rate=_TUNING_RATE, rng=rng))


def first_rows(examples: Sequence[Example], names: Array, rng: np.random.Generator) -> Rows:
    parts = []
    for example in examples:
        chances = np.where(example.is_keyphrase | (example.description.candidates.counts > 2), 1, _SAMPLED)
        rows = np.flatnonzero(rng.random(len(chances)) < chances)
        table = tabulate({name: values[rows] for name, values in example.description.features.items()}, names)
        parts.append((table, example.is_keyphrase[rows], example.weight / chances[rows]))
    return Rows(*map(np.concatenate, zip(*parts, strict=True)))


def second_rows(examples: Sequence[Example], first: Network, names: Array) -> Rows:
    parts = []
    for example in examples:
        shortlist, features = second_look(example.description, rough_logits(example.description, first))
        kept = slice(taught(example.description))
        shortlist, features = shortlist[kept], {name: values[kept] for name, values in features.items()}
        parts.append(
            (
                tabulate(features, names),
                example.is_keyphrase[shortlist],
                np.full(len(shortlist), example.weight),
            )
        )
    return Rows(*map(np.concatenate, zip(*parts, strict=True)))
