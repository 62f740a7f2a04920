"""Fit the models of borders: of wording, and the networks for English and for any language."""

import re
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from earmark.phrases.features import Features
from earmark.phrases.network import Network, tabulate
from earmark.sections.cohesion import without_subject
from earmark.sections.features import portable_features, reading_features, turn_features, wording_features
from earmark.sections.gaps import Gaps, read_gaps, shifted, written_gaps
from earmark.sections.wording import Sentences, Wording, worded
from earmark.text import TextView
from earmark.text.arrays import Array
from earmark.training.ranker_network import Rows
from recipes.sections_fitting import common_grams, fit_network, fit_wording, gram_table
from recipes.sections_material import Divided

FOLDS = 4
_NEAR_JOIN = 200
"""Further from a join than so many tokens, a text may have borders that nobody marked."""
_JOIN_WEIGHT = 2.5
_OPENING = 50
_SAMPLED = {"meetings": 0.12}
_USUALLY_SAMPLED = 0.3
"""The share of the gaps far from any border that are learnt from."""
_WITHOUT_SPEAKERS = 0.4


@dataclass(frozen=True)
class Lesson:
    text: Divided
    gaps: Gaps
    features: Features
    """All but those of turns and wording."""
    roles: Array
    """For each sentence, whether it has each of the wording's `ROLES`."""
    weights: Array
    """Zero for a gap that is left out."""
    sentences: Sentences | None = None

    @property
    def fold(self) -> int:
        return zlib.crc32(re.sub(r"(?<=S\d{4})[a-d]$", "", self.text.id).encode()) % FOLDS


def portable_lesson(text: Divided, view: TextView) -> Lesson:
    return _lesson(text, view, written_gaps(view))


def english_lesson(text: Divided, view: TextView) -> Lesson:
    lesson = _lesson(text, view, read_gaps(view))
    vectors = without_subject(view.reading.sentences.vectors, lesson.gaps)
    features = lesson.features | reading_features(view, lesson.gaps, vectors)
    return replace(lesson, features=features, sentences=worded(view, lesson.gaps, vectors))


def learn_wording(lessons: Sequence[Lesson]) -> tuple[Wording, list[Lesson]]:
    """The model, and the lessons with the scores of models that never saw them, as a new text's will be."""
    texts = [lesson.sentences for lesson in lessons if lesson.sentences]
    grams = common_grams(texts)
    taught = np.concatenate([lesson.weights > 0 for lesson in lessons])
    rows = np.concatenate([text.rows for text in texts])[taught].astype(np.float32)
    said = sparse.vstack([gram_table(text, grams) for text in texts], format="csr")[taught]
    roles = np.concatenate([lesson.roles for lesson in lessons])[taught]
    weights = np.sqrt(np.concatenate([lesson.weights for lesson in lessons])[taught])
    folds = np.concatenate([np.full(len(lesson.gaps), lesson.fold) for lesson in lessons])[taught]
    *models, whole = (
        fit_wording(rows[others], said[others], grams, roles[others], weights[others])
        for others in (folds != fold for fold in range(FOLDS + 1))
    )
    return whole, [
        replace(one, features=one.features | wording_features(models[one.fold].scores(text), one.gaps))
        for one, text in zip(lessons, texts, strict=True)
    ]


def learn_borders(lessons: Iterable[Lesson], *, members: int = 4, epochs: int = 6) -> Network:
    parts = []
    for lesson in lessons:
        taught, gaps = lesson.weights > 0, lesson.gaps
        unnamed = replace(gaps, speakers=np.zeros_like(gaps.speakers))
        versions = [(gaps, 1 - _WITHOUT_SPEAKERS), (unnamed, _WITHOUT_SPEAKERS)]
        for version, share in versions if gaps.speakers.any() else [(gaps, 1)]:
            features = lesson.features | turn_features(version)
            table = tabulate(features, np.array(list(features)), taught)
            parts.append(Rows(table, lesson.roles[taught, 0], lesson.weights[taught] * share))
    return fit_network(list(features), Rows.joined(parts), units=24, members=members, epochs=epochs)


def _lesson(text: Divided, view: TextView, gaps: Gaps) -> Lesson:
    marked = np.searchsorted(view.tokens.word, text.borders)
    distances = gaps.starts[:, None] - marked
    opens = np.zeros(len(gaps), bool)
    opens[np.abs(distances).argmin(axis=0)] = True
    opens[0] = False
    follows = (gaps.total(opens, _OPENING // 2, 0) > 0) & ~opens
    roles = np.stack([opens, follows, shifted(opens, 1)], axis=1).astype(np.float32)

    share = _SAMPLED.get(text.kind, _USUALLY_SAMPLED)
    drawn = np.random.default_rng(len(gaps)).random(len(gaps)) < share
    weights = np.where(roles.any(axis=1), 1, drawn / share)
    weights[0] = 0
    if not text.headings:
        weights *= _JOIN_WEIGHT * (np.abs(distances).min(axis=1) < _NEAR_JOIN)
    return Lesson(text, gaps, portable_features(view.tokens, gaps), roles, weights)
