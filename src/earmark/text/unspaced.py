"""Find the words of Chinese, Japanese and Thai, which are written without spaces."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby

from earmark.core.records import Word
from earmark.core.scripts import HIRAGANA, KATAKANA, UNSPACED_LETTERS
from earmark.text import thai
from earmark.text.frequencies import simplify, word_frequencies
from earmark.text.languages import Language
from earmark.text.pieces import Piece, ends_sentence, make_piece, split_word

_SEGMENTED = ("zh", "ja", "th")
_STRETCH = re.compile(f"([{UNSPACED_LETTERS}]+)")
_KATAKANA = re.compile(f"([{KATAKANA}]+)")
_INFLECTED = re.compile(f"[{HIRAGANA}]\u30fc*$")
_CLAUSE_WORDS = 3
_LONGEST_WORD = 8
_UNLISTED = 1e-9


def is_unspaced(language: Language) -> bool:
    return language.list_code in _SEGMENTED


def split_unspaced(
    words: Sequence[Word], breaks: Sequence[bool], language: Language
) -> Iterator[tuple[Piece, int, int]]:
    """Each piece with the first and last word that it lies in: recognisers cut these scripts anywhere."""
    parts = [
        (part, index)
        for index, word in enumerate(words)
        for part in [
            *filter(None, _STRETCH.split(word.text.replace("\u200b", ""))),
            *([""] if breaks[index] else []),
        ]
    ]
    found: list[tuple[Piece, int, int]] = []
    for unspaced, group in groupby(parts, key=lambda part: bool(_STRETCH.match(part[0]))):
        stretch = list(group)
        if unspaced:
            cut = list(_cut_letters(stretch, language))
            if found and _is_spaced(language, found[-1], stretch[0][1]):
                cut[0] = cut[0][0]._replace(glued=False), *cut[0][1:]
            found += cut
            continue
        for part, index in stretch:
            pieces = split_word(part, language)
            if part.strip() and not pieces and found:
                last, *span = found[-1]
                found[-1] = (
                    last._replace(marked_after=True, ends_sentence=ends_sentence(part)),
                    span[0],
                    span[1],
                )
            for piece in pieces:
                glued = bool(found and _STRETCH.match(found[-1][0].text)) and not _is_spaced(
                    language, found[-1], index
                )
                found.append((piece._replace(glued=glued), index, index))
    return iter(found)


def _is_spaced(language: Language, before: tuple[Piece, int, int], word: int) -> bool:
    """Thai, unlike Chinese and Japanese, keeps the space between its own letters and a Latin word."""
    return language.code == "th" and before[2] != word


def _cut_letters(parts: Sequence[tuple[str, int]], language: Language) -> Iterator[tuple[Piece, int, int]]:
    """The words in a run of letters, which is given in parts, each with the written word that it is from."""
    owners = [index for part, index in parts for _ in part]
    spans, place = [], 0
    for text in _segment("".join(part for part, _ in parts), language):
        spans.append((text, owners[place], owners[place + len(text) - 1]))
        place += len(text)
    sizes = Counter(first for _, first, _ in spans)
    for (text, first, last), after in zip(spans, [*(span[1] for span in spans[1:]), None], strict=True):
        # In Thai, a written word that holds several is a clause, and the space beside it is a comma.
        at_space = language.code == "th" and after not in (last, None)
        ends_clause = at_space and max(sizes[last], sizes[last + 1]) >= _CLAUSE_WORDS
        yield _piece(text, language, ends_clause), first, last


@lru_cache(maxsize=1 << 16)
def _piece(text: str, language: Language, ends_clause: bool) -> Piece:
    piece = make_piece(text, language)
    # Japanese writes its particles, and the endings of verbs and adjectives, in hiragana.
    is_stop = piece.is_stop or bool(_INFLECTED.search(text))
    return piece._replace(is_stop=is_stop, glued=True, marked_after=ends_clause)


def _segment(text: str, language: Language) -> Iterator[str]:
    if language.code == "th":
        yield from thai.split_words(text)
        return
    # Loanwords stay whole: an unlisted one would be cut into syllables.
    for part in filter(None, _KATAKANA.split(text)):
        yield from [part] if _KATAKANA.match(part) else _likeliest_words(part, language)


def _likeliest_words(text: str, language: Language) -> list[str]:
    frequencies = word_frequencies(language.list_code)
    listed = simplify(text) if language.list_code == "zh" else text
    best = [(0.0, 0)]
    for end in range(1, len(text) + 1):
        best.append(
            max(
                (best[start][0] + math.log(frequencies.get(listed[start:end], _UNLISTED)), start)
                for start in range(max(0, end - _LONGEST_WORD), end)
                if start == end - 1 or listed[start:end] in frequencies
            )
        )
    words, end = [], len(text)
    while end:
        words.append(text[best[end][1] : end])
        end = best[end][1]
    return words[::-1]
