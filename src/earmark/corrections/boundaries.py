"""Whether some atoms are whole words. Each script and language joins its words in its own way."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import accumulate, takewhile

from earmark.core.records import Word
from earmark.core.scripts import HAN, HANGUL, KATAKANA, THAI, UNSPACED_LETTERS
from earmark.corrections.atoms import Atom
from earmark.text import Language, language_for
from earmark.text.unspaced import is_unspaced, split_unspaced

_APOSTROPHES = ("'", "’")
_ENGLISH_ENDINGS = ("s", "ll", "d", "ve", "re")
_HAN, _HANGUL, _KATAKANA, _THAI, _UNSPACED = (
    re.compile(f"[{letters}]") for letters in (HAN, HANGUL, KATAKANA, THAI, UNSPACED_LETTERS)
)
_KOREAN_NOUNS = ("예산", "서버")
"""One ends in a consonant and one in a vowel, so that any particle can follow one of them."""
_CONTEXT = 12
_SHORT_BY_CHANCE = 2
"""So few Chinese characters often meet at the border of two other words."""


def is_whole(atoms: Sequence[Atom], first: int, stop: int, language: Language) -> bool:
    if first and not _may_start(atoms[first - 1], atoms[first], language):
        return False
    if stop < len(atoms) and not _may_end(atoms[stop - 1], atoms[stop : stop + _CONTEXT], language):
        return False
    return not _cuts_a_listed_word(atoms, first, stop, language)


def _may_start(before: Atom, atom: Atom, language: Language) -> bool:
    if atom.gap in _APOSTROPHES:
        return before.key in language.elisions
    is_inside_korean = not atom.gap and _HANGUL.match(before.text) and _HANGUL.match(atom.text)
    return not (is_inside_korean or _are_joined(before, atom))


def _may_end(atom: Atom, following: Sequence[Atom], language: Language) -> bool:
    after = following[0]
    if after.gap in _APOSTROPHES:
        if language.code == "en":
            return after.key in _ENGLISH_ENDINGS
        return after.text.islower() and atom.key not in language.elisions
    if not after.gap and _HANGUL.match(atom.text) and _HANGUL.match(after.text):
        attached = takewhile(lambda one: not one.gap and _HANGUL.match(one.text), following)
        return _is_korean_ending("".join(one.text for one in attached))
    return not _are_joined(atom, after)


def _are_joined(before: Atom, after: Atom) -> bool:
    """As in "Node.js", "AT&T", "10,000" and a loanword in katakana. A hyphen parts two words."""
    if not after.gap:
        is_loanword = _KATAKANA.match(before.text) and _KATAKANA.match(after.text)
        return bool(is_loanword) or unicodedata.category(after.text[0]).startswith("M")
    if _UNSPACED.match(before.text) or _UNSPACED.match(after.text):
        return False
    in_a_number = after.gap in (",", ":") and before.text[-1].isdigit() and after.text[0].isdigit()
    return in_a_number or after.gap in (".", "@", "_", "&")


def _is_korean_ending(ending: str) -> bool:
    ending = ending.removeprefix("씨").removeprefix("님")
    split = language_for("ko").split_ending
    return not ending or any(split(noun + ending)[1] == ending for noun in _KOREAN_NOUNS)


def _cuts_a_listed_word(atoms: Sequence[Atom], first: int, stop: int, language: Language) -> bool:
    """A misheard name is in no dictionary, so the words that are found around it count only if clear."""
    text = "".join(atom.text for atom in atoms[first:stop])
    if not all(map(_UNSPACED.match, text)) or not (_HAN.search(text) or _THAI.match(text)):
        return False
    if not is_unspaced(language):
        language = language_for("th" if _THAI.match(text) else "zh")
    start = first
    while start > max(0, first - _CONTEXT) and _runs_on(atoms[start - 1], atoms[start]):
        start -= 1
    end = stop
    while end < min(len(atoms), stop + _CONTEXT) and _runs_on(atoms[end - 1], atoms[end]):
        end += 1
    pieces = split_unspaced([Word("".join(atom.text for atom in atoms[start:end]))], [False], language)
    borders = set(accumulate((len(piece.text) for piece, _, _ in pieces), initial=start))
    if {first, stop} <= borders:
        return False
    return stop - first <= _SHORT_BY_CHANCE or borders.isdisjoint(range(first + 1, stop))


def _runs_on(before: Atom, after: Atom) -> bool:
    return after.gap in ("", " ") and bool(_UNSPACED.match(before.text) and _UNSPACED.match(after.text))
