"""Cut one written word into the pieces that count, free of the punctuation that clings to it."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from earmark.text.languages import Language, fold

# Python's \w leaves out combining marks, on which Indic scripts, Thai, Arabic and Hebrew depend.
_LETTER = (
    r"(?:[^\W_]|[\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff\u0e31-\u0e4e\u200c\u200d])"
)
_PIECE = re.compile(
    rf"""(?:[^\W\d_]\.){{2,}}(?!\w)                     # U.S.
    | (?:[$€£]|(?<![\w.])\.(?=NET\b))? {_LETTER}+
      (?: (?:[-'’&_./@·]|(?<=\d)[,:](?=\d)) {_LETTER}+ )*  # COVID-19, S&P, Node.js, 10,000
      (?: \+\+?(?!\w) | (?<=[A-Za-z])\#(?!\w) | (?<=\d)% )?  # C++, C#
    | (?<!\S)&(?!\S)""",
    re.VERBOSE,
)
# "b-b-budget" and "th-the", but not "t-test" or "re-read".
_STUTTER = re.compile(r"^(?:(\w{1,3})-(?:\1-)+(?=\1\w)|([^\Waeiouy\d]{2})-(?=\2[aeiouy]))", re.IGNORECASE)
_SENTENCE_MARKS = frozenset(".!?…。！？।؟")
_LONGEST_WORD = 80


class Piece(NamedTuple):
    text: str
    folded: str
    key: str
    is_stop: bool
    marked_before: bool
    """Punctuation comes before it."""
    marked_after: bool
    ends_sentence: bool
    glued: bool
    """No space parts it from the piece before."""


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
        text = _STUTTER.sub("", match[0])
        if after.startswith(".") and (fold(text) in language.abbreviations or _is_initial(text)):
            text, after = text + ".", after[1:]
        elif after in ("'", "’") and (text.endswith("s") or fold(text) in language.elisions):
            text, after = text + after, ""
        head, apostrophe, _ = fold(text).partition("'")
        elided = bool(apostrophe) and head in language.elisions and len(text) > len(head) + 1
        elided = elided and not language.is_stop(text)
        if elided:
            pieces.append(make_piece(text[: len(head) + 1], language)._replace(marked_before=bool(before)))
            text, before = text[len(head) + 1 :], ""
        pieces.append(
            make_piece(text, language)._replace(
                marked_before=bool(before),
                marked_after=bool(after),
                ends_sentence=ends_sentence(after),
                glued=elided,
            )
        )
    return tuple(pieces)


def make_piece(text: str, language: Language) -> Piece:
    folded = fold(text)
    bare = folded.replace(".", "") if folded.endswith(".") else folded
    # A stemmer would leave "GPUs" apart from "GPU".
    singular = bare[:-1] if len(text) > 2 and text[-1] == "s" and text[:-1].isupper() else bare
    is_stop = bare in language.stop_words or bare in ("eg", "ie")
    return Piece(text, folded, language.stem(singular), is_stop, False, False, False, False)


def ends_sentence(punctuation: str) -> bool:
    return not _SENTENCE_MARKS.isdisjoint(punctuation)


def _is_initial(text: str) -> bool:
    # "I." and "C." end sentences more often than they shorten names.
    return len(text) == 1 and text.isupper() and text not in "ABCIRX"
