"""What the encoder makes of an English word where it stands."""

import numpy as np

from earmark.misheard.evidence import Features, Mentions
from earmark.misheard.term_index import TermIndex
from earmark.text.arrays import Array
from earmark.text.encoder.model import VERDICTS

AXIS = "axis_"
_FIT = VERDICTS.index("fit")


def encoder_features(index: TermIndex, mentions: Mentions) -> Features:
    tokens, reading = index.view.tokens, index.view.reading
    at = _tokens_of(index, mentions)
    own = reading.of_spans(at, at)
    features = {f"verdict_{number}": mentions.mean(column) for number, column in enumerate(own.T)}
    fit = reading.of_tokens("fit")
    last, next_ = (at - 1).clip(0), (at + 1).clip(max=len(tokens) - 1)
    with_last, with_next = reading.of_spans(last, at)[:, _FIT], reading.of_spans(at, next_)[:, _FIT]
    sentences = reading.sentences
    whole = sentences.vectors.mean(axis=0, dtype=np.float32)
    vectors = reading.token_vectors(at)
    return features | {
        "in_topic": mentions.mean(vectors @ whole),
        "like_last": mentions.mean((vectors * reading.token_vectors(last)).sum(axis=1)),
        "like_next": mentions.mean((vectors * reading.token_vectors(next_)).sum(axis=1)),
        "fit_most": mentions.highest(own[:, _FIT]),
        "fit_with_last": mentions.mean(with_last),
        "fit_with_next": mentions.mean(with_next),
        "fit_gain": mentions.mean(np.maximum(with_last, with_next) - own[:, _FIT]),
        "fit_beside": mentions.mean(np.maximum(fit[last], fit[next_])),
        "fit_throughout": np.full(len(mentions.terms), fit.mean()),
        "fit_best_throughout": np.full(len(mentions.terms), np.quantile(fit, 0.95)),
        "sentence_on_topic": mentions.mean(
            sentences.vectors[sentences.holding(at)].astype(np.float32) @ whole
        ),
    }


def vector_features(index: TermIndex, mentions: Mentions) -> Features:
    """Each axis of the word's meaning where it stands. Trees could make little of so many."""
    vectors = index.view.reading.token_vectors(_tokens_of(index, mentions))
    return {f"{AXIS}{axis}": total / mentions.sizes for axis, total in enumerate(mentions.total(vectors).T)}


def _tokens_of(index: TermIndex, mentions: Mentions) -> Array:
    tokens = index.view.tokens
    return np.searchsorted(tokens.word, index.words[mentions.places]).clip(max=len(tokens) - 1)
