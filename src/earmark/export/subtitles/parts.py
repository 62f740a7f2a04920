"""Words as the smallest pieces that a line can hold, each plain or bold."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from earmark.core.records import Mention, Result, Word, joined, time_span
from earmark.core.scripts import UNSPACED_LETTERS
from earmark.core.types import Seconds
from earmark.export.subtitles.limits import LINE_WIDTH
from earmark.formatting.display import one_line, width

_UNSPACED = re.compile(f"[{UNSPACED_LETTERS}]")
_LETTER_OR_RUN = re.compile(f"[{UNSPACED_LETTERS}]|[^{UNSPACED_LETTERS}]+")
# No line starts with a mark, a closing sign or a small kana, nor ends with an opening sign.
_CLINGING = frozenset({"Mn", "Mc", "Me", "Cf", "Lm", "Po", "Pe", "Pf", "Zs"})
_SMALL_KANA = "ぁぃぅぇぉっゃゅょァィゥェォッャュョ"
_OPENING = frozenset({"Ps", "Pi"})


@dataclass(slots=True)
class Part:
    """A word; or a letter, of a word that has no spaces around it or is too long for a line."""

    text: str
    start: Seconds
    end: Seconds
    word: Word
    spaced: bool = True
    """A space comes before it."""
    ends_word: bool = True
    bold: bool = False
    in_phrase: bool = False
    """It goes on with a keyphrase that the part before belongs to."""


def parts_of(result: Result) -> list[Part]:
    # A script's words that were never said have no time.
    by_word = [[] if word.start is None else _cut(word) for word in result.words]
    for mention in (mention for phrase in result.keyphrases for mention in phrase.mentions):
        covered = [part for parts in by_word[slice(*mention.span)] for part in parts]
        for index, part in enumerate(_saying(mention, covered) if covered else ()):
            part.bold = True
            part.in_phrase |= index > 0
    parts = [part for parts in by_word for part in parts]
    for before, part in pairwise(parts):
        part.spaced = before.ends_word and (
            part.text.isascii() or " " in joined([before.text[-1], part.text[0]])
        )
    return parts


def _cut(word: Word) -> list[Part]:
    text = " ".join(one_line(word.text).split())
    start, end = time_span(word)
    if width(text) <= LINE_WIDTH and (text.isascii() or not _UNSPACED.search(text)):
        return [Part(text, start, end, word)] if text else []
    pieces = list(_clusters(text))
    stops = list(accumulate(map(len, pieces)))
    pace = (end - start) / len(text)
    return [
        Part(
            piece, start + pace * (stop - len(piece)), start + pace * stop, word, ends_word=stop == len(text)
        )
        for piece, stop in zip(pieces, stops, strict=True)
    ]


def _clusters(text: str) -> Iterator[str]:
    """Letters with all that clings to them. A Latin word among them stays whole, if it fits a line."""
    cluster = ""
    for run in _LETTER_OR_RUN.findall(text):
        is_whole = width(run) <= LINE_WIDTH
        for index, letter in enumerate(run):
            in_word = is_whole and index > 0 and letter.isalnum() and run[index - 1].isascii()
            clings = unicodedata.category(letter) in _CLINGING or letter in _SMALL_KANA
            is_held = clings or (cluster and unicodedata.category(cluster[-1]) in _OPENING)
            has_room = len(cluster) < LINE_WIDTH and width(cluster + letter) <= LINE_WIDTH
            if cluster and not (has_room and (in_word or is_held)):
                yield cluster
                cluster = ""
            cluster += letter
    yield cluster


def _saying(mention: Mention, parts: Sequence[Part]) -> Sequence[Part]:
    """In a script without spaces one word can be a whole clause, of which the phrase is only a part."""
    if all(part.ends_word for part in parts):
        return parts
    phrase = mention.text.replace(" ", "")
    first = "".join(part.text for part in parts).find(phrase)
    if first < 0:
        return parts
    stops = accumulate(len(part.text) for part in parts)
    return [
        part
        for part, stop in zip(parts, stops, strict=True)
        if first < stop < first + len(phrase) + len(part.text)
    ]
