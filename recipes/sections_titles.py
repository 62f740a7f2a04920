"""Fit the networks that choose a title, from people's headings and from a language model's grades."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from earmark.phrases.network import Network, tabulate
from earmark.sections.titles.features import meaning_features, span_features
from earmark.sections.titles.grammar import Spans
from earmark.sections.titles.speech import Speech
from earmark.system.files import read_json_lines
from earmark.text import TextView, tokenize_phrase
from earmark.text.arrays import Array, occurrences, prefix_sums
from earmark.text.encoder import meanings
from earmark.training.ranker_network import Rows
from recipes.labelled_texts import texts
from recipes.sections_fitting import fit_network
from recipes.sections_material import Divided, cut_text

GRADES = Path(__file__).with_name("labels") / "titles.jsonl"
"""What a language model thought of the titles that earlier networks had shortlisted."""
_WORTH = {"good": 1.0, "usable": 0.45, "poor": 0.0}
_LEAST_OVERLAP = 0.6
_OTHERS = 50
"""So many of a section's spans that nothing speaks for are learnt from."""
_HEADING_WEIGHT = 0.5
_PARTS = {"written": 1, "calls": 9, "articles": 3}


@dataclass(frozen=True)
class Lesson:
    """Some of the spans of one section."""

    text: Divided
    names: Sequence[str]
    rows: Rows


@dataclass(frozen=True)
class Lessons:
    shortlist: Lesson
    titles: Lesson | None = None


def graded_texts(data: Path) -> Iterator[Divided]:
    """Those that teach titles only."""
    for kind, parts in _PARTS.items():
        graded = {name for other, name, _ in _grades() if other == kind}
        yield from (
            cut_text(kind, name, str(text), parts)
            for name, text in texts(data, kind).items()
            if name in graded
        )


def title_lessons(text: Divided, view: TextView) -> Iterator[Lessons]:
    speech = Speech(view)
    edges = np.searchsorted(view.tokens.word, [0, *text.borders, len(view.transcript.words)]).tolist()
    for number, (start, stop) in enumerate(pairwise(edges)):
        part, grades = slice(start, stop), _grades().get((text.kind, text.id, number))
        heading = text.headings[number] if text.headings else ""
        if not (grades or heading) or not len(spans := speech.spans(part)):
            continue
        if grades:
            yield _graded(text, speech, part, spans, grades)
        elif (overlap := _overlap(view, spans, heading)).max() >= _LEAST_OVERLAP:
            worth = np.where(overlap >= _LEAST_OVERLAP, overlap**2, 0)
            features = span_features(speech, part, spans)
            weights = _HEADING_WEIGHT * _weights(_keys(view, spans), worth > 0)
            yield Lessons(_lesson(text, features, worth, weights))


def learn_titles(lessons: Sequence[Lesson], *, members: int = 4, epochs: int = 8) -> Network:
    rows = Rows.joined(lesson.rows for lesson in lessons)
    return fit_network(lessons[0].names, rows, units=24, members=members, epochs=epochs)


def _graded(text: Divided, speech: Speech, part: slice, spans: Spans, grades: Mapping[str, Any]) -> Lessons:
    worth_of = {_key(title): worth for grade, worth in _WORTH.items() for title in grades[grade]}
    keys = _keys(speech.view, spans)
    worth, is_graded = np.array([worth_of.get(key, 0) for key in keys]), np.isin(keys, list(worth_of))
    features, weights = span_features(speech, part, spans), _weights(keys, is_graded)
    rough = _lesson(text, features, worth, weights)
    if not len(rows := np.flatnonzero(is_graded)):
        return Lessons(rough)
    written = {keys[row]: speech.written(spans.first[row], spans.last[row], spans.shape[row]) for row in rows}
    vectors = dict(zip(written, meanings(written.values()), strict=True))
    features = {name: values[rows] for name, values in features.items()}
    features |= meaning_features(speech.view, part, np.array([vectors[keys[row]] for row in rows]))
    return Lessons(rough, _lesson(text, features, worth[rows], weights[rows]))


def _lesson(text: Divided, features: Mapping[str, Array], worth: Array, weights: Array) -> Lesson:
    taught, table = weights > 0, tabulate(dict(features), np.array(list(features)))
    return Lesson(
        text, list(features), Rows(table[taught], worth[taught].astype(np.float32), weights[taught])
    )


def _weights(keys: Sequence[str], is_known: Array) -> Array:
    """The mentions of one title share its weight, and a few of the other spans stand for them all."""
    is_drawn = np.random.default_rng(len(keys)).random(len(keys)) < _OTHERS / len(keys)
    return np.where(is_known, 1 / occurrences(np.array(keys)), is_drawn / 2)


def _overlap(view: TextView, spans: Spans, heading: str) -> Array:
    """The F1 of each span's content words against the heading's. One word alone counts for less."""
    tokens, plain = view.tokens, re.sub(r"\(.*?\)|\d+:\d\S*", "", heading)
    wanted = {token.key for token in tokenize_phrase(plain, view.language) if not token.is_stop}
    sums = (
        prefix_sums(flags) for flags in (tokens.column(lambda form: form.key in wanted), tokens.is_content)
    )
    shared, said = (running[spans.last + 1] - running[spans.first] for running in sums)
    overlap: Array = 2 * np.minimum(shared, len(wanted)) / np.maximum(said + len(wanted), 1)
    return np.where((said == 1) & (len(wanted) > 1), overlap / 2, overlap)


def _keys(view: TextView, spans: Spans) -> list[str]:
    tokens, first = view.tokens, spans.first.min()
    spelt = [
        re.sub(r"\W", "", tokens.forms[form].folded) for form in tokens.form[first : spans.last.max() + 1]
    ]
    return [
        "".join(spelt[start : last + 1])
        for start, last in zip(spans.first - first, spans.last - first, strict=True)
    ]


def _key(title: str) -> str:
    return re.sub(r"^(?:the|an?) |\W", "", title.lower())


@cache
def _grades() -> dict[tuple[str, str, int], Mapping[str, Any]]:
    return {(row["set"], row["id"], row["section"]): row for row in read_json_lines(GRADES)}
