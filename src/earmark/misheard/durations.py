"""A word that is too long or too short for the time that it took may stand for other words."""

import numpy as np

from earmark.misheard.evidence import Features, Mentions
from earmark.misheard.term_index import TermIndex
from earmark.text.arrays import Array
from earmark.text.sounds import sounds_of

_BRIEFEST, _LONGEST, _LONGEST_PAUSE = 0.02, 3.0, 2.0
_NEAR = 4


def duration_features(index: TermIndex, mentions: Mentions) -> Features:
    """A word whose times are missing or guessed counts as said at the usual pace, with no pauses."""
    words = index.transcript.words
    times = [(None, None) if word.estimated else (word.start, word.end) for word in words]
    starts, ends = np.array(times, float).T
    of_parts = sounds_of([part.form for part in index.parts], index.language.code)
    sounds = np.array([len(sound) for sound in of_parts])[index.sequence]
    slowness = _slowness(ends - starts, np.bincount(index.words, sounds, len(words)))[index.words]
    pauses = np.pad(np.nan_to_num(starts[1:] - ends[:-1]).clip(0, _LONGEST_PAUSE), 1)
    own, (before, after) = slowness[mentions.places], mentions.beside(slowness).T
    positions = index.words[mentions.places]
    return {
        "sounds": mentions.mean(sounds[mentions.places]),
        "slowness": mentions.mean(own),
        "odd_pace": mentions.mean(np.abs(own)),
        "slowness_before": mentions.mean(before),
        "slowness_after": mentions.mean(after),
        "slowness_relative": mentions.mean(own - mentions.beside(slowness, _NEAR).mean(axis=1)),
        "pause_before": mentions.mean(pauses[positions]),
        "pause_after": mentions.mean(pauses[positions + 1]),
    }


def _slowness(durations: Array, sounds: Array) -> Array:
    """The logarithm of each word's time, over what is usual in this transcript for so many sounds."""
    spans, is_timed = np.log(durations.clip(_BRIEFEST, _LONGEST)), ~np.isnan(durations)
    lengths = np.column_stack([np.log1p(sounds), np.ones(len(sounds))])
    usual = lengths @ np.linalg.lstsq(lengths[is_timed], spans[is_timed], rcond=None)[0]
    return np.asarray(np.nan_to_num(spans - usual).round(3))
