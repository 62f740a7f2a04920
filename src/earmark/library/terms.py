"""The terms under which words are indexed and looked up: the tokeniser's pieces, cut finer."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from earmark.core.scripts import UNSPACED_LETTERS
from earmark.text import Language, language_for
from earmark.text.pieces import LETTER, split_word

VERSION = 4
"""Raise this when any word's terms change: a library then indexes its stored words again."""
DERIVED = "·"
"""Joins a stem to the ending that made another word of it. No word has this mark."""

_INFLECTION = re.compile("(?:y?ings?|i?e[sd]|[esy])$")
_POSSESSIVE = re.compile(r"['’]s\b", re.IGNORECASE)
_INNER_MARK = re.compile(r"(?<=\d),(?=\d{3})|(?<=\b[^\W\d])\.(?=[^\W\d]\b)")
# In unspaced scripts each character is a term, so a query matches wherever words were cut.
# Slashes part a path, which may be too long to count as a word. Joiners may be typed as spaces.
_RUN = re.compile(f"([{UNSPACED_LETTERS}])|([^/\u200c\u200d{UNSPACED_LETTERS}]+)")
_LETTERS = rf"(?:(?!\d){LETTER})+"
_PART = re.compile(rf"\d+|{_LETTERS}(?:&{_LETTERS})*(?:\+\+|#)?")
_ACCENT = re.compile("[\u0300-\u036f]")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})


class Part(NamedTuple):
    """A run of letters or of digits: "COVID-19" has two, and a filler has none."""

    spelling: str
    """In lower case and without accents."""
    term: str
    """Its stem."""
    lemma: str
    """The term, with any ending that is no inflection: "engines" and "engineering" differ only in this."""


@lru_cache(maxsize=2**17)
def parts_of_word(word: str, language: str) -> tuple[Part, ...]:
    rules = language_for(language)
    parts: list[str] = []
    for character, run in _RUN.findall(unicodedata.normalize("NFKC", word)):
        parts += [character] if character else _spellings(run, rules)
    if len(parts) == 1 and parts[0] in rules.fillers and not word.isupper():
        return ()
    # Each language has terms of its own, so that a stem of one never matches a word of another.
    prefix = "" if rules.code == "en" else f"{rules.code}_"
    found = [(plain, prefix + fold(rules.stem(part))) for part in parts if (plain := fold(part))]
    return tuple(Part(plain, term, term if prefix else _english_lemma(plain, term)) for plain, term in found)


def _english_lemma(spelling: str, stem: str) -> str:
    shared = next(size for size in range(len(stem), -1, -1) if spelling.startswith(stem[:size]))
    ending = _INFLECTION.sub("", spelling[shared:])
    return stem if ending in ("", stem[-1:]) else f"{stem}{DERIVED}{ending}"


def parts_of_text(text: str, language: str) -> list[Part]:
    return [part for word in text.split() for part in parts_of_word(word, language)]


def _spellings(word: str, language: Language) -> Iterator[str]:
    for piece in split_word(_POSSESSIVE.sub("", word), language):
        if not piece.is_ending:
            yield from _PART.findall(_INNER_MARK.sub("", piece.folded))


@lru_cache(maxsize=2**17)
def terms_of_word(word: str, language: str) -> tuple[str, ...]:
    return tuple(part.term for part in parts_of_word(word, language))


def language_term(language: str) -> str:
    """Marks a recording that has stretches in this language. No word has such a term."""
    return f"_{language}"


def fold(text: str) -> str:
    """Without case or accents."""
    if text.isascii():
        return text.lower()
    bare = _ACCENT.sub("", unicodedata.normalize("NFD", text.casefold()))
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)


def quoted(*terms: str) -> str:
    """FTS5's syntax for these terms in a row, in which nothing acts as an operator."""
    return '"' + " ".join(terms).replace('"', '""') + '"'
