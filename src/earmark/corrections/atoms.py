"""Text as the units that rules are compared in: words, or single letters where a script has no spaces."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from earmark.core.scripts import HANGUL, UNSPACED_LETTERS
from earmark.text.languages import fold
from earmark.text.pieces import LETTER

Keys: TypeAlias = tuple[str, ...]

# Korean has spaces, but writes its particles on to the word.
_SINGLE = f"[{UNSPACED_LETTERS}{HANGUL}]"
ATOM = re.compile(rf"{_SINGLE}|(?:(?!{_SINGLE}){LETTER})+(?:(?:\+\+?|#)(?!\w))?|[$€£¥%°]")


class Atom(NamedTuple):
    text: str
    key: str
    gap: str
    """The spaces and punctuation before it."""
    start: int
    stop: int


def atoms_of(text: str) -> list[Atom]:
    atoms, reached = [], 0
    for found in ATOM.finditer(text):
        atoms.append(Atom(found[0], key_of(found[0]), text[reached : found.start()], *found.span()))
        reached = found.end()
    return atoms


def keys_of(text: str) -> Keys:
    return tuple(map(key_of, ATOM.findall(text)))


def edges_of(text: str) -> tuple[str, str]:
    """The punctuation before the first atom, and after the last."""
    atoms = atoms_of(text)
    return text[: atoms[0].start], text[atoms[-1].stop :]


@lru_cache(maxsize=1 << 14)
def key_of(atom: str) -> str:
    """The same in any case and width. Turkish has two small letters for the capital I."""
    return fold(unicodedata.normalize("NFKC", atom)).casefold().replace("ı", "i")


def contains(whole: Keys, part: Keys) -> bool:
    return any(whole[at : at + len(part)] == part for at in range(len(whole) - len(part) + 1))
