"""Fit the hybrid method's ranker to labelled documents."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from earmark import text
from earmark.errors import InputError
from earmark.evaluation.datasets import LabelledDocument
from earmark.phrases.features import Features
from earmark.phrases.hashing import Array, hash_spans, hash_words
from earmark.phrases.lexicon import Lexicon
from earmark.phrases.network import Network, tabulate
from earmark.phrases.ranker import Passes, Ranker, load_ranker, save_ranker
from earmark.phrases.scoring import Description, describe, second_look
from earmark.records import Transcript, Word
from earmark.training.ranker_network import Examples, descend, fit_network

# The first pass sees every keyphrase and repeated phrase, and this share of the rest.
_SAMPLED = 0.15
_LEAST_TAUGHT = 40
_TUNING_EPOCHS = 6
_TUNING_RATE = 1e-3


@dataclass(frozen=True)
class Lesson:
    """A document's candidates, and which of them were chosen."""

    description: Description
    is_keyphrase: Array
    weight: float = 1.0


def train_ranker(documents: Sequence[LabelledDocument], output: Path, *, seed: int) -> None:
    """Tune the shipped ranker to these labels, so that a few dozen documents are enough, and write it."""
    ranker, rng = load_ranker(None), np.random.default_rng(seed)
    english: list[Lesson] = []
    others: list[Lesson] = []
    for document in documents:
        language = text.language_for(
            document.transcript.language or text.detect_language(document.transcript)
        )
        lessons, lexicon = (english, ranker.lexicon) if language.code == "en" else (others, None)
        if lesson := make_lesson(
            replace(document.transcript, language=language.code), document.keyphrases, lexicon
        ):
            lessons.append(lesson)
    if not english and not others:
        raise InputError("none of the keyphrases is a phrase of one to four words in its document's text")
    tuned = Ranker(_tune(ranker.english, english, rng), _tune(ranker.portable, others, rng), ranker.lexicon)
    save_ranker(tuned, output)


def make_lesson(transcript: Transcript, keyphrases: Sequence[str], lexicon: Lexicon | None) -> Lesson | None:
    """None if no label is among the candidates."""
    description = describe(text.tokenize(transcript), text.language_for(transcript.language), lexicon)
    if description is None:
        return None
    wanted = []
    for phrase in keyphrases:
        tokens = text.tokenize(Transcript(tuple(map(Word, phrase.split())), transcript.language))
        wanted += (
            [hash_spans(hash_words(t.key for t in tokens), np.zeros(1, dtype=int), len(tokens))]
            if tokens
            else []
        )
    is_keyphrase = np.isin(description.candidates.hashes, np.array(wanted, dtype=np.uint64))
    return Lesson(description, is_keyphrase) if is_keyphrase.any() else None


def without_marks(transcript: Transcript) -> Transcript:
    """The words as a recogniser that writes no capitals or punctuation would give them."""
    words = (
        replace(word, text=re.sub(r"^\W+|[^\w+#%]+$", "", word.text.lower())) for word in transcript.words
    )
    return replace(transcript, words=tuple(replace(word, break_after=False) for word in words if word.text))


def fit_passes(
    lessons: Sequence[Lesson], *, members: int = 4, epochs: int = 12, leave_out: tuple[str, ...] = ()
) -> Passes:
    """Train both passes from nothing. `leave_out` names signals to do without."""
    rng = np.random.default_rng(0)
    description = lessons[0].description
    shortlisted = second_look(description, np.zeros(len(description.candidates)))[1]

    def kept(features: Features) -> Array:
        return np.array([name for name in features if not name.startswith(leave_out)])

    names = kept(description.features)
    examples = _first_examples(lessons, names, rng)
    first = fit_network(names, examples, members=1, units=48, epochs=epochs // 2, rng=rng)
    names = kept(shortlisted)
    examples = _second_examples(lessons, first, names)
    return Passes(first, fit_network(names, examples, members=members, units=96, epochs=epochs, rng=rng))


def _tune(passes: Passes, lessons: Sequence[Lesson], rng: np.random.Generator) -> Passes:
    if not lessons:
        return passes
    examples = _first_examples(lessons, passes.first.names, rng)
    first = descend(passes.first, examples, epochs=_TUNING_EPOCHS, rate=_TUNING_RATE, rng=rng)
    examples = _second_examples(lessons, first, passes.second.names)
    return Passes(first, descend(passes.second, examples, epochs=_TUNING_EPOCHS, rate=_TUNING_RATE, rng=rng))


def _first_examples(lessons: Sequence[Lesson], names: Array, rng: np.random.Generator) -> Examples:
    parts = []
    for lesson in lessons:
        chances = np.where(lesson.is_keyphrase | (lesson.description.candidates.counts > 2), 1, _SAMPLED)
        rows = np.flatnonzero(rng.random(len(chances)) < chances)
        table = tabulate({name: values[rows] for name, values in lesson.description.features.items()}, names)
        parts.append((table, lesson.is_keyphrase[rows], lesson.weight / chances[rows]))
    return Examples(*map(np.concatenate, zip(*parts, strict=True)))


def _second_examples(lessons: Sequence[Lesson], first: Network, names: Array) -> Examples:
    parts = []
    for lesson in lessons:
        odds = first.odds(first.inputs(tabulate(lesson.description.features, first.names)))
        shortlist, features = second_look(lesson.description, odds)
        # The tail of a short text's shortlist is all but hopeless, and teaches little.
        taught = max(_LEAST_TAUGHT, len(odds) // 5)
        shortlist, features = shortlist[:taught], {name: values[:taught] for name, values in features.items()}
        parts.append(
            (
                tabulate(features, names),
                lesson.is_keyphrase[shortlist],
                np.full(len(shortlist), lesson.weight),
            )
        )
    return Examples(*map(np.concatenate, zip(*parts, strict=True)))
