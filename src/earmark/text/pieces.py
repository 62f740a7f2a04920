"""Cut one written word into the pieces that count, free of the punctuation that clings to it."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from earmark.text import korean
from earmark.text.languages import Language

# Python's \w leaves out combining marks, on which Indic scripts, Thai, Tibetan, Arabic and Hebrew depend.
_MARKS = (
    r"\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u064b-\u065f\u0670"
    r"\u0900-\u0963\u0966-\u0dff\u0e31-\u0e4e\u0f71-\u0f84\u0f90-\u0fbc\u200c\u200d"
)
LETTER = rf"(?:[^\W_]|[{_MARKS}])"
_PIECE = re.compile(
    rf"""(?:[^\W\d_]\.){{2,}}(?!\w)                     # U.S.
    | (?:[$€£]|(?<![\w.])\.(?=NET\b))? {LETTER}+
      (?: (?:[-'’&_./@·]|(?<=\d)[,:](?=\d)) {LETTER}+ )*  # COVID-19, S&P, Node.js, 10,000
      (?: \+\+?(?!\w) | (?<=[A-Za-z])\#(?!\w) | (?<=\d)%    # C++, C#
        | (?<=\d)(?:\([A-Za-z]\))(?:\(\w{{1,3}}\))*(?:s\b)? )?  # 401(k), 501(c)(3)
    | (?<!\S)&(?!\S)""",
    re.VERBOSE,
)
# "b-b-budget" and "th-the", but not "t-test" or "re-read".
_STUTTER = re.compile(r"^(?:(\w{1,3})-(?:\1-)+(?=\1\w)|([^\Waeiouy\d]{2})-(?=\2[aeiouy]))", re.IGNORECASE)
_DASHES = ("-", "--", "–", "—")
_SENTENCE_MARKS = frozenset(".!?…。！？।؟")
_GRAMMAR = ("article", "genitive", "preposition", "conjunction", "pronoun")
_LONGEST_WORD = 80


class Piece(NamedTuple):
    text: str
    folded: str
    key: str
    is_stop: bool
    language: Language
    marked_before: bool = False
    """Punctuation comes before it."""
    marked_after: bool = False
    ends_sentence: bool = False
    glued: bool = False
    """No space parts it from the piece before."""
    cut_off: bool = False
    """A dash clings to its end."""
    stuttered: bool = False
    is_ending: bool = False
    """It is a particle that was written on to the word before."""


@lru_cache(maxsize=1 << 16)
def split_word(written: str, language: Language) -> tuple[Piece, ...]:
    if written.isascii() and written.isalpha() and len(written) <= _LONGEST_WORD:
        return (make_piece(written, language),)
    written = (
        unicodedata.normalize("NFC", written)
        .replace("\u00ad", "")
        .replace("\u2011", "-")
        .replace("\u2010", "-")
    )
    matches = [match for match in _PIECE.finditer(written) if len(match[0]) <= _LONGEST_WORD]
    pieces: list[Piece] = []
    for index, match in enumerate(matches):
        before = written[matches[index - 1].end() if index else 0 : match.start()].strip()
        after = written[
            match.end() : matches[index + 1].start() if index + 1 < len(matches) else None
        ].strip()
        text = _unstuttered(match[0], language)
        if after.startswith(".") and (language.fold(text) in language.abbreviations or _is_initial(text)):
            text, after = text + ".", after[1:]
        elif after in ("'", "’") and (text.endswith("s") or language.fold(text) in language.elisions):
            text, after = text + after, ""
        head, apostrophe, _ = language.fold(text).partition("'")
        elided = bool(apostrophe) and head in language.elisions and len(text) > len(head) + 1
        elided = elided and not language.is_stop(text)
        if elided:
            pieces.append(make_piece(text[: len(head) + 1], language)._replace(marked_before=bool(before)))
            text, before = text[len(head) + 1 :], ""
        text, ending = language.split_ending(text)
        pieces.append(
            make_piece(text, language)._replace(
                marked_before=bool(before),
                glued=elided,
                stuttered=len(text + ending) < len(match[0]) and not elided,
            )
        )
        if ending:
            # Only a genitive joins a noun to the next: "회사의 예산" is a phrase, "서버를 교체" a clause.
            is_genitive = language.stop_words.get(language.fold(ending)) == "genitive"
            particle = make_piece(ending, language)._replace(is_stop=True, glued=True, is_ending=True)
            pieces.append(particle._replace(marked_after=not is_genitive))
        if after:
            pieces[-1] = pieces[-1]._replace(
                marked_after=True, ends_sentence=ends_sentence(after), cut_off=after in _DASHES
            )
    return tuple(pieces)


def make_piece(text: str, language: Language) -> Piece:
    folded = language.fold(text)
    bare = folded.replace(".", "") if folded.endswith(".") else folded
    # A stemmer would leave "GPUs" apart from "GPU".
    singular = bare[:-1] if len(text) > 2 and text[-1] == "s" and text[:-1].isupper() else bare
    is_stop = bare in language.stop_words or bare in ("eg", "ie")
    is_stop = is_stop or (language.code == "ko" and korean.is_predicate(bare))
    return Piece(text, folded, language.stem(singular), is_stop, language)


def _unstuttered(text: str, language: Language) -> str:
    """Without what can only be a stutter. "I-I" is one, and "win-win" is not."""
    parts = language.fold(text).split("-")
    if len(parts) == 1 or language.fold(text) in language.fillers:
        return text
    is_repeat = len(set(parts)) == 1 and language.stop_words.get(parts[0]) in _GRAMMAR
    if is_repeat or language.fillers.issuperset(parts):
        return text.partition("-")[0]
    return _STUTTER.sub("", text)


def ends_sentence(punctuation: str) -> bool:
    return not _SENTENCE_MARKS.isdisjoint(punctuation)


def _is_initial(text: str) -> bool:
    # "I." and "C." end sentences more often than they shorten names.
    return len(text) == 1 and text.isupper() and text not in "ABCIRX"
