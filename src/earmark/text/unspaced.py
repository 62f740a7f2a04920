"""Find the words of Chinese and Japanese, which are written without spaces."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from earmark.records import Word
from earmark.text.frequencies import simplify, word_frequencies
from earmark.text.languages import Language
from earmark.text.pieces import Piece, ends_sentence, make_piece, split_word

UNSPACED = ("zh", "ja")
_LETTERS = "\u3005\u3041-\u3096\u30a1-\u30fa\u30fc\u3400-\u9fff"
_STRETCH = re.compile(f"([{_LETTERS}]+)")
_KATAKANA = re.compile("([\u30a1-\u30fa\u30fc]+)")
_INFLECTED = re.compile("[\u3041-\u3096]\u30fc*$")
_LONGEST_WORD = 8
_UNLISTED = 1e-9


def split_unspaced(
    words: Sequence[Word], breaks: Sequence[bool], language: Language
) -> Iterator[tuple[Piece, int, int]]:
    """Each piece with the first and last word that it lies in: recognisers cut these scripts anywhere."""
    parts = [
        (part, index)
        for index, word in enumerate(words)
        for part in [*filter(None, _STRETCH.split(word.text)), *([""] if breaks[index] else [])]
    ]
    found: list[tuple[Piece, int, int]] = []
    for unspaced, group in groupby(parts, key=lambda part: bool(_STRETCH.match(part[0]))):
        stretch = list(group)
        if unspaced:
            owners = [index for part, index in stretch for _ in part]
            place = 0
            for text in _segment("".join(part for part, _ in stretch), language):
                piece = make_piece(text, language)
                # Japanese writes its particles, and the endings of verbs and adjectives, in hiragana.
                is_stop = piece.is_stop or bool(_INFLECTED.search(text))
                found.append(
                    (
                        piece._replace(is_stop=is_stop, glued=True),
                        owners[place],
                        owners[place + len(text) - 1],
                    )
                )
                place += len(text)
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
                glued = bool(found and _STRETCH.match(found[-1][0].text))
                found.append((piece._replace(glued=glued), index, index))
    return iter(found)


def _segment(text: str, language: Language) -> Iterator[str]:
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
