"""Spellings reduced to rough sounds, so that "Sef" and "Ceph" compare as equal."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

# In order. Capitals stand for sounds with no letter of their own.
_ENGLISH = [
    (re.compile(pattern), sound)
    for pattern, sound in [
        (r"\b(?:[kgp](?=n)|p(?=s)|w(?=r))", ""),
        ("ph", "f"),
        (r"re(?<=[tb]re)(?=s?\b)", "er"),
        (r"gh(?=t|\b)|b(?<=mb)\b|b(?=t)", ""),
        ("ch(?=[rln])|ck|q", "k"),
        ("t?ch|t(?=ure)", "C"),
        (r"s?(?:[sc]|\Bt)i(?=[ao])|sh", "S"),
        ("th", "T"),
        ("s?c(?=[eiy])|z", "s"),
        ("c", "k"),
        ("x", "ks"),
        ("d?g(?=[eiy])", "j"),
        ("h(?<=[^aeiou\n]h)|h(?![aeiouy])", ""),
        (r"e(?<=[aeiouy][^aeiou\n]e)(?=[sd]?\b)|e(?<=[^aeiou\n]{2}e)(?=d?\b)(?<=\w{4})", ""),
        ("e[ea]|ie|y", "i"),
        ("o[aeu]|[oa]w(?![aeiou])|au", "o"),
        ("oo|ew|ue", "u"),
        ("[ae]i", "a"),
        (r"(\w)(?=\1)", ""),
    ]
]
_CONSONANT_NAMES = "bi si di ef ji aich ja ka el em en pi ku ar es ti vi dabelu eks zi"
_LETTER_NAMES = dict(zip("BCDFGHJKLMNPQRSTVWXZ", _CONSONANT_NAMES.split(), strict=True))
_INITIALS = re.compile(rf"\b[{''.join(_LETTER_NAMES)}]{{2,4}}\b")
_NO_SOUND = re.compile(r"[^\w\n+#]|_")
_LIKE_SOUNDS = str.maketrans("eioubdgvmCSjT", "aaaaptkfnsssf")


def sounds_of(spellings: Sequence[str], language: str) -> list[str]:
    """Outside English only case, accents and spaces are set aside."""
    text = unicodedata.normalize("NFKD", "\n".join(spellings).casefold())
    text = _NO_SOUND.sub("", text)
    for pattern, sound in _ENGLISH if language == "en" else ():
        text = pattern.sub(sound, text)
    return text.split("\n") if spellings else []


def said_by_letter(word: str) -> str:
    """An English word of capitals with no vowel as it is said, so that "CF" is near "Ceph"."""
    return _INITIALS.sub(lambda found: "".join(_LETTER_NAMES[letter] for letter in found[0]), word)


def blur(sounds: Sequence[str]) -> list[str]:
    """All vowels as one, and each consonant as one with those that it is most often taken for."""
    return "\n".join(sounds).translate(_LIKE_SOUNDS).split("\n") if sounds else []


def likeness(sounds: Sequence[str], others: Sequence[str]) -> NDArray[np.float32]:
    """From 0 to 1, with a row for each of `sounds`. A like sound counts half as much as the same one."""
    sharp = cdist(sounds, others, scorer=Indel.normalized_similarity)
    blurred = cdist(blur(sounds), blur(others), scorer=Indel.normalized_similarity)
    return np.asarray((sharp + blurred) / 2, np.float32)


@lru_cache(maxsize=1 << 14)
def sound_of(spelling: str, language: str) -> str:
    return sounds_of([spelling], language)[0]


def likeness_of(spelling: str, other: str, language: str) -> float:
    """`likeness` for one pair of spellings."""
    sounds = sound_of(spelling, language), sound_of(other, language)
    return (Indel.normalized_similarity(*sounds) + Indel.normalized_similarity(*blur(sounds))) / 2
