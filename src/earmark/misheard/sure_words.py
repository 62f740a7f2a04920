"""The words that stay whatever the sound says of a term, as the recogniser was sure of them.

A prompt leads Whisper to take "pain" for "Payne", or "rashes" for "rhesus". The weights allow for that only
as far as the vocabularies that they were fitted on held such near misses.
"""

import numpy as np

from earmark.misheard.candidates import KNOWN_ZIPF, spelling_of
from earmark.misheard.evidence import Features
from earmark.misheard.longer_terms import letters
from earmark.misheard.places import Places
from earmark.text.arrays import Flags
from earmark.text.regional import one_spelling

_SURE = 0.9
_LIKE_SOUND = 0.8
"""From this likeness, even a sure word that is rare may be a misspelling."""
_LIKE_LETTERS = 0.85


def sure_words(places: Places, features: Features) -> Flags:
    """Where one sound is an ordinary word, surely heard in half its places and more often than the term.

    It takes two such places to speak for others. A longer term's other words outweigh them.
    """
    words = places.transcript.words
    heard = [spelling_of(words, change) for change in places.changes]
    is_ordinary = (features["heard_zipf"] >= KNOWN_ZIPF) | (features["likeness"] < _LIKE_SOUND)
    is_sure = is_ordinary & list(map(str.islower, heard)) & (features["confidence"] >= _SURE)
    is_sure &= ~_is_other_spelling(places, features, heard)
    sure, count = places.count_with_that_sound(is_sure), places.count_with_that_sound(np.ones_like(is_sure))
    times_written = np.expm1(features["term_count"]).round()
    is_confused = (times_written > 0) & (features["homophone"] > 0)
    is_established = (2 * sure >= count) & (sure >= count.clip(max=2)) & (sure > times_written)
    return np.asarray(is_established & ~is_confused & (features["neighbours"] == 0))


def is_only_a_like_name(places: Places, features: Features) -> Flags:
    """Where a known name has other consonants than the term, and fits the sound better despite the prompt."""
    is_preferred = places.sound_features()["sound"] < 0
    return np.asarray(places.is_known_name & is_preferred & (features["consonants_alike"] < 1))


def _is_other_spelling(places: Places, features: Features, heard: list[str]) -> Flags:
    """As "light-headed", "colours" and "mould" are of "lightheaded", "colors" and "mold"."""
    terms = [places.written(row).text for row in range(len(heard))]
    is_same_word = [
        one_spelling(letters(old)) == one_spelling(letters(new))
        for old, new in zip(heard, terms, strict=True)
    ]
    is_alike = (features["homophone"] > 0) & (features["letters_alike"] >= _LIKE_LETTERS)
    return np.asarray(is_same_word | (is_alike & list(map(str.islower, terms))))
