"""Giving each word to a speaker. Changes fall between words, and are likeliest where a sentence ends."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from earmark.core.records import Word, time_span
from earmark.text.pieces import ends_sentence
from earmark.voices.beliefs import beliefs
from earmark.voices.clustering import cluster
from earmark.voices.records import SLOTS, STEP, WINDOW_FRAMES, Floats, Indexes, Voices
from earmark.voices.stretches import stretches_of

# What a change of speaker costs, in log odds.
_AFTER_SENTENCE = 0.5
_AFTER_CLAUSE = 2.0
_WITHIN_CLAUSE = 4.0
_PAUSE = 0.3
"""The seconds of silence that bring the cost down to a third."""
_ESTIMATED = 3.0
"""Times that are guessed are no reason to change within a sentence, so that costs this many times more."""
_MISHEARD = 0.05
"""The share that every speaker is allowed in every word, as times are never exact."""
# In frames.
_LONGEST_WORD = 50
_MARGINS = np.array([-1, 1])
_FULL_WORD = 5.0
_BATCH = 500


def speakers_of(words: Sequence[Word], voices: Voices, count: int | None) -> Indexes:
    """A number for each word, all of which have times. `count` is how many people speak, if that is known."""
    if count == 1 or len(np.unique(voices.tracks)) < 2:
        return np.zeros(len(words), np.intp)
    stretches = stretches_of(voices)
    likely = beliefs(voices, stretches, cluster(stretches, count))
    spans = np.array([time_span(word) for word in words])
    batches = np.split(spans, range(_BATCH, len(spans), _BATCH))
    evidence = np.concatenate([_evidence(batch, voices, likely) for batch in batches])
    return _likeliest_path(evidence, [_change_cost(*pair) for pair in pairwise(words)])


def _evidence(spans: Floats, voices: Voices, likely: Floats) -> Floats:
    """For each word, the log of each speaker's share in the speech that is heard during it."""
    firsts, stops = (np.rint(spans / STEP) + _MARGINS).clip(0, len(voices.activity)).astype(int).T
    lengths = np.minimum(stops - firsts, _LONGEST_WORD)
    words, offsets = np.nonzero(np.arange(_LONGEST_WORD) < lengths[:, None])
    frames = (firsts + stops - lengths)[words] // 2 + offsets
    # Pieces are in order of track and then of time, so one search finds the piece of a frame and slot.
    keys = voices.tracks.astype(np.int64) * WINDOW_FRAMES + voices.starts % WINDOW_FRAMES
    heard = np.zeros((len(spans), likely.shape[1]))
    for slot in range(SLOTS):
        track = frames // WINDOW_FRAMES * SLOTS + slot
        begun = np.searchsorted(keys, track * WINDOW_FRAMES + frames % WINDOW_FRAMES, "right") - 1
        pieces = np.maximum(begun, np.searchsorted(voices.tracks, track)).clip(max=len(keys) - 1)
        activity = voices.activity[frames, slot] / 255 * (voices.tracks[pieces] == track)
        np.add.at(heard, words, activity[:, None] * likely[pieces])
    speech = heard.sum(axis=1, keepdims=True)
    return np.asarray(np.log(heard / (speech + 1e-9) + _MISHEARD) * np.minimum(speech / _FULL_WORD, 1))


def _change_cost(word: Word, after: Word) -> float:
    if word.break_after or ends_sentence(word.text[-2:]):
        return _AFTER_SENTENCE
    cost = _WITHIN_CLAUSE if word.text[-1:].isalnum() else _AFTER_CLAUSE
    pause = max(time_span(after)[0] - time_span(word)[1], 0)
    share = float(np.exp(-pause / _PAUSE)) * (_ESTIMATED if word.estimated and after.estimated else 1)
    return _AFTER_SENTENCE + (cost - _AFTER_SENTENCE) * share


def _likeliest_path(evidence: Floats, costs: Sequence[float]) -> Indexes:
    """Viterbi's algorithm, where every change at one place costs the same."""
    scores = evidence.copy()
    for at, cost in enumerate(costs):
        scores[at + 1] += np.maximum(scores[at] - scores[at].max(), -cost)
    path: Indexes = scores.argmax(axis=1)
    for at in reversed(range(len(costs))):
        if scores[at, path[at + 1]] >= scores[at, path[at]] - costs[at]:
            path[at] = path[at + 1]
    return path
