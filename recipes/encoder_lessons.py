"""What one document has to teach the encoder, as arrays over its tokens and its likely candidates."""

from dataclasses import dataclass

import numpy as np

from earmark.phrases.candidates import Candidates
from earmark.phrases.description import Description
from earmark.phrases.network import Network
from earmark.text import TextView
from earmark.text.arrays import Array, descending, following
from earmark.text.encoder.script import Script, make_script
from earmark.text.encoder.wordpieces import WordPieces
from earmark.training import ranker
from recipes.labelled_sets import SPLICED, Version
from recipes.teaching import UNKNOWN, Taught

_AS_GOOD = 0.25
"""The chance that another labeller would choose a phrase that this one found as good as its own."""
_USUAL_LOG_COUNTS = (0.5, 2.5, 3.5)
_EDGE = 0.15
"""So much of each end of a real recording may be an aside that nobody marked."""


@dataclass(frozen=True)
class Lesson:
    script: Script
    weight: float
    listed: Candidates
    """The likely candidates."""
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


def make_lesson(taught: Taught, first_pass: Network, wordpieces: WordPieces) -> Lesson:
    version, description = taught.version, taught.example.description
    tokens, origins = description.tokens, version.origins[description.tokens.word]
    script = make_script(tokens, version.transcript.words, wordpieces)
    best = descending(first_pass.logits_of(description.features))[: ranker.taught(description)]
    listed, subjects = description.candidates.only(best), np.flatnonzero(taught.is_subject[best])
    counts = np.stack([listed.counts, listed.first[listed.offsets], np.full(len(best), len(tokens))], axis=1)

    closes = _true_ends(version, origins) if version.is_bare else np.full(len(tokens), UNKNOWN)
    sentence_starts = np.flatnonzero(np.r_[True, (script.ends_sentence | (closes == 1))[:-1]])
    key_tokens = np.searchsorted(np.maximum.accumulate(origins), version.document.sentences)
    return Lesson(
        script,
        version.document.weight,
        listed,
        counts=np.log1p(counts) / 2 - _USUAL_LOG_COUNTS,
        chosen=np.maximum(taught.example.is_keyphrase, _AS_GOOD * taught.is_as_good)[best],
        fit=taught.fit[best],
        subject=int(subjects[0]) if len(subjects) else None,
        explained=compared_mentions(version, description),
        sentence_starts=sentence_starts,
        important=np.unique(np.searchsorted(sentence_starts, key_tokens, "right") - 1),
        aside=_aside(version, origins),
        closes=closes,
    )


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


def compared_mentions(version: Version, description: Description) -> list[tuple[Array, Array]]:
    candidates, compared = description.candidates, []
    places = version.origins[description.tokens.word[candidates.first]]
    for label in version.document.explained:
        is_named = ranker.candidates_named(description, [label["phrase"]])
        shown = is_named[candidates.owner] & np.isin(places, label["shown"])
        is_best = np.isin(places[shown], label["best"])
        if is_best.any() and not is_best.all():
            compared.append((np.stack([candidates.first[shown], candidates.last[shown]]), is_best))
    return compared
