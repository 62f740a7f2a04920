"""What the encoder made of a candidate's mentions, and of the sentences that hold them."""

import numpy as np

from earmark.phrases.candidates import Candidates
from earmark.phrases.description import Description
from earmark.phrases.features import Features, standing
from earmark.text import TextView, tokenize_phrase
from earmark.text.arrays import Array, logistic, unit_vectors
from earmark.text.encoder.model import OUTPUTS

READING = "reading."
"""How these features' names begin."""
_FAVOURITES = 20


def reading_features(description: Description, shortlist: Array) -> Features:
    """A value for each candidate of the shortlist, which is best first."""
    view, listed = description.view, description.candidates.only(shortlist)
    reading = view.reading
    outputs = reading.of_spans(listed.first, listed.last)
    features: Features = {}
    for name, mean, most in zip(OUTPUTS, listed.mean(outputs).T, listed.highest(outputs).T, strict=True):
        features |= {f"reading.{name}": mean, f"reading.{name}_most": most}
    for name in ("chosen", "subject"):
        values = features[f"reading.{name}"]
        features[f"reading.{name}_standing"] = standing(values)
        features[f"reading.{name}_lead"] = values - values[:_FAVOURITES].mean()

    sentences = reading.sentences
    holding = sentences.holding(listed.first)
    topic = unit_vectors(reading.passages.vectors.sum(axis=0, keepdims=True, dtype=np.float32))[0]
    of_sentences = {
        "central": sentences.vectors @ topic,
        "key_sentence": sentences.mean(reading.of_tokens("important")),
        "in_aside": sentences.mean(reading.of_tokens("aside")),
    }
    for name, values in of_sentences.items():
        beyond = (values - values.mean())[holding]
        features |= {f"reading.{name}": listed.mean(beyond), f"reading.{name}_most": listed.highest(beyond)}
    is_aside = logistic(outputs[:, OUTPUTS.index("aside")])
    features["reading.said_in_earnest"] = listed.total(1 - is_aside)
    return features | {"reading.speaker": _names_a_speaker(view, listed)}


def _names_a_speaker(view: TextView, listed: Candidates) -> Array:
    speakers = {word.speaker for word in view.transcript.words if word.speaker}
    keys = {token.key for name in speakers for token in tokenize_phrase(name, view.language)}
    return np.asarray(view.tokens.column(lambda form: form.key in keys)[listed.words].all(axis=1))
