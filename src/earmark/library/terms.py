"""The terms under which words are indexed and looked up."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from earmark.core.scripts import UNSPACED_LETTERS
from earmark.text import language_for

VERSION = 2
"""Raise this when any word's terms change: a library then indexes its stored words again."""

_POSSESSIVE = re.compile(r"['’]s\b")
_WORD = re.compile(r"\w+(?:'\w+)?")
_INNER_MARK = re.compile(r"(?<=\d),(?=\d{3})|(?<=\b[^\W\d])\.(?=[^\W\d]\b)")
_LETTER = rf"[^ \d+#&{UNSPACED_LETTERS}]"
# In unspaced scripts each character is a term, so a query matches wherever words were cut.
_PART = re.compile(rf"[{UNSPACED_LETTERS}]|\d+|{_LETTER}+(?:&{_LETTER}+)*(?:\+\+|#)?")
_ACCENT = re.compile("[\u0300-\u036f]")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})


class Part(NamedTuple):
    """A run of letters or of digits: "COVID-19" has two, and a filler has none."""

    spelling: str
    """In lower case and without accents."""
    term: str


@lru_cache(maxsize=2**17)
def parts_of_word(word: str, language: str) -> tuple[Part, ...]:
    rules = language_for(language)
    text = rules.fold(unicodedata.normalize("NFKC", word))
    text = _WORD.sub(lambda found: rules.split_ending(found[0])[0], text)
    text = _INNER_MARK.sub("", _POSSESSIVE.sub("", text))
    if not text.isalnum():
        text = "".join(
            char if unicodedata.category(char)[0] in "LMN" or char in "+#&" else " " for char in text
        )
    parts = _PART.findall(text)
    if len(parts) == 1 and parts[0] in rules.fillers and not word.isupper():
        return ()
    # Each language has terms of its own, so that a stem of one never matches a word of another.
    prefix = "" if rules.code == "en" else f"{rules.code}_"
    return tuple(Part(plain, prefix + fold(rules.stem(part))) for part in parts if (plain := fold(part)))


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
