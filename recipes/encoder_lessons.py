"""What one document has to teach the encoder, as arrays over its tokens and its likely candidates."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from earmark.phrases.network import Network
from earmark.phrases.scoring import Description, describe, rough_logits
from earmark.text import TextView
from earmark.text.arrays import Array, descending, following, places_in
from earmark.text.encoder.script import Script, make_script
from earmark.text.encoder.wordpieces import WordPieces
from earmark.text.lexicon import shipped_lexicon
from earmark.training.ranker import candidates_named, taught
from recipes.labelled_sets import SPLICED, Version

UNKNOWN = -1.0
"""A target that nobody labelled."""
_AS_GOOD = 0.25
"""The chance that another labeller would choose a phrase that this one found as good as its own."""
_JUNK = ("generic", "fragment", "boilerplate", "misheard")
_EDGE = 0.15
"""So much of each end of a real recording may be an aside that nobody marked."""


@dataclass(frozen=True)
class Lesson:
    script: Script
    weight: float
    first: Array
    """For each mention of a candidate that is taught, its first token."""
    last: Array
    owner: Array
    counts: Array
    """For each of those candidates, what no one passage shows: how often and how early it is said."""
    chosen: Array
    fit: Array
    subject: int | None
    explained: list[tuple[Array, Array]]
    """The first and last tokens of the mentions that a labeller compared, and which were best."""
    sentence_starts: Array
    important: Array
    """The key sentences."""
    aside: Array
    """For each token."""
    closes: Array


def make_lesson(version: Version, first_pass: Network, wordpieces: WordPieces) -> Lesson | None:
    document, view = version.document, TextView(version.transcript)
    description = describe(view.tokens, shipped_lexicon())
    if description is None:
        return None
    tokens, candidates = description.tokens, description.candidates
    script = make_script(tokens, view.transcript.words, wordpieces)
    origins = version.origins[tokens.word]
    listed = descending(rough_logits(description, first_pass))[: taught(description)]
    owner = places_in(listed, len(candidates))[candidates.owner]
    said = owner < len(listed)
    only_aside = candidates.highest(origins[candidates.first]) == SPLICED

    def named(*grades: str) -> Array:
        return _among(description, (phrase for grade in grades for phrase in document.grades.get(grade, ())))

    is_label = _among(description, document.keyphrases) & ~only_aside
    is_junk = named(*_JUNK) | only_aside | (not document.keyphrases)
    fit = np.select([is_label | named("as_good", "acceptable"), is_junk], [1, 0], UNKNOWN)
    subjects = np.flatnonzero(_among(description, document.keyphrases[:1])[listed])
    closes = _true_ends(version, origins) if version.is_bare else np.full(len(tokens), UNKNOWN)
    sentence_starts = np.flatnonzero(np.r_[True, (script.ends_sentence | (closes == 1))[:-1]])
    key_tokens = np.searchsorted(np.maximum.accumulate(origins), document.sentences)
    starts = candidates.first[candidates.offsets[listed]]
    sizes = np.full(len(listed), len(tokens))
    return Lesson(
        script,
        document.weight,
        candidates.first[said],
        candidates.last[said],
        owner[said],
        counts=np.log1p(np.stack([candidates.counts[listed], starts, sizes], axis=1)) / 2 - [0.5, 2.5, 3.5],
        chosen=np.maximum(is_label, _AS_GOOD * named("as_good"))[listed],
        # Labels with no graded phrases beside them would teach that everything is fit.
        fit=(fit if document.grades or not document.keyphrases else np.where(fit == 0, 0, UNKNOWN))[listed],
        subject=int(subjects[0]) if len(subjects) and document.set != "inspec" else None,
        explained=_explained(version, description, origins),
        sentence_starts=sentence_starts,
        important=np.unique(np.searchsorted(sentence_starts, key_tokens, "right") - 1),
        aside=_aside(version, origins),
        closes=closes,
    )


def _among(description: Description, phrases: Iterable[str]) -> Array:
    return candidates_named(description, list(phrases), "en")


def _true_ends(version: Version, origins: Array) -> Array:
    """Whether each token ended a sentence before the punctuation was taken away, if there was any."""
    written = TextView(version.document.transcript)
    ends = np.r_[written.speaker_changes, True] | written.break_after
    ends[written.tokens.last_word[written.tokens.ends_sentence]] = True
    is_known = written.is_punctuated[origins] & (origins != SPLICED)
    return np.where(is_known, ends[origins] & (following(origins, SPLICED) != origins), UNKNOWN)


def _aside(version: Version, origins: Array) -> Array:
    if not version.document.keyphrases:
        return np.ones(len(origins))
    is_inner = np.abs(origins / len(version.document.transcript.words) - 0.5) < 0.5 - _EDGE
    is_prose = version.document.set in ("news", "articles", "inspec")
    return np.select([origins == SPLICED, is_inner | is_prose], [1, 0], UNKNOWN)


def _explained(version: Version, description: Description, origins: Array) -> list[tuple[Array, Array]]:
    candidates, compared = description.candidates, []
    places = origins[candidates.first]
    for label in version.document.explained:
        shown = _among(description, [label["phrase"]])[candidates.owner] & np.isin(places, label["shown"])
        is_best = np.isin(places[shown], label["best"])
        if is_best.any() and not is_best.all():
            compared.append((np.stack([candidates.first[shown], candidates.last[shown]]), is_best))
    return compared
