"""The best of the things said in a section that could be its title."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from earmark.sections.model import shipped_model
from earmark.sections.titles.features import meaning_features, span_features
from earmark.sections.titles.grammar import Spans
from earmark.sections.titles.speech import Speech
from earmark.text.arrays import Array, descending
from earmark.text.encoder import meanings

SHORTLIST = 6
_MOST_ALIKE = 3
"""So many on the shortlist may hold one mention of a word."""
_LONGEST_LETTERS = 72
_ROUGH_WEIGHT = 0.5
# What the training texts cannot teach is weighed by judgement, in log-odds.
_KEYPHRASE_WEIGHT = 0.7
_DOUBT_WEIGHT, _SURE = 4.0, 0.6


def spoken_titles(speech: Speech, part: slice, phrases: Sequence[str]) -> dict[str, float]:
    """Some titles for these tokens, with their log-odds. `phrases` are the section's keyphrases."""
    model, spans = shipped_model(), speech.spans(part)
    if not len(spans):
        return {}
    features = span_features(speech, part, spans)
    rough, doubt = model.shortlist.logits_of(features), _DOUBT_WEIGHT * _doubt(speech, spans)
    listed = _varied(speech, spans, descending(rough - doubt))
    if not listed:
        return {}
    rows = np.array(list(listed.values()))
    features = {name: values[rows] for name, values in features.items()}
    features |= meaning_features(speech.view, part, meanings(listed))
    odds = model.titles.logits_of(features) + _ROUGH_WEIGHT * rough[rows] - doubt[rows]
    odds += [_KEYPHRASE_WEIGHT * _named(text, phrases) for text in listed]
    return dict(zip(listed, odds.tolist(), strict=True))


def _varied(speech: Speech, spans: Spans, order: Array) -> dict[str, int]:
    """The texts and places of the first few spans that differ, and do not all come from one sentence."""
    listed: dict[tuple[int, ...], tuple[str, int]] = {}
    used: Counter[int] = Counter()
    for row in order.tolist():
        first, last = spans.first[row], spans.last[row]
        held = range(first, last + 1)
        stems = tuple(speech.view.tokens.stem[first : last + 1].tolist())
        if stems in listed or any(used[token] == _MOST_ALIKE for token in held):
            continue
        if len(text := speech.written(first, last, spans.shape[row])) <= _LONGEST_LETTERS:
            listed[stems] = text, row
            used.update(held)
        if len(listed) == SHORTLIST:
            break
    return dict(listed.values())


def _doubt(speech: Speech, spans: Spans) -> Array:
    """How far the recogniser fell short of being sure of each span's worst word."""
    doubt: Array = np.maximum(_SURE - speech.columns["confidence"][spans.inside].min(axis=1), 0)
    return doubt


def _named(title: str, phrases: Sequence[str]) -> float:
    """1 if it holds the first of the phrases, a half for the second, and so on."""
    return max(
        (1 / rank for rank, phrase in enumerate(phrases, 1) if phrase.lower() in title.lower()), default=0
    )
