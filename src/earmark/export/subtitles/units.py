"""What no line may cut in two, and how well a line may end after each such unit."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import lru_cache

from earmark.core.records import Result, Word
from earmark.core.scripts import HIRAGANA
from earmark.core.types import Seconds
from earmark.export.subtitles.limits import LINE_WIDTH
from earmark.export.subtitles.parts import Part, parts_of
from earmark.export.words import SENTENCE_END, speaker_label
from earmark.formatting.display import one_line, shortened, width
from earmark.text import Language
from earmark.text.unspaced import is_unspaced, split_unspaced

_CLAUSE_END = re.compile(r"(?:[,;:，、；：،؛–—)]|--)[\"'”’»)」]*$")
_AROUND_A_WORD = re.compile(r"^\W+|\W+$")
_HIRAGANA = re.compile(f"[{HIRAGANA}]")
_POSTPOSITIONAL = frozenset({"ja", "ko", "tr"})
_OPENERS = ("preposition", "conjunction")


class Seam(Enum):
    """What lies between one unit and the next."""

    PARAGRAPH = auto()
    """No cue runs past it: what follows may be another person's, or in another language."""
    SENTENCE = auto()
    CLAUSE = auto()
    PHRASE = auto()
    """Before "and" or "with"."""
    WORD = auto()
    LOOSE = auto()
    """After "we" or "because", or between two content words."""
    TIGHT = auto()
    """After "the" or "of", or inside a keyphrase or a word that is too long for a line."""
    LABEL = auto()


@dataclass(frozen=True, slots=True)
class Unit:
    """A word, a keyphrase, or the label that opens a turn."""

    parts: Sequence[Part]
    start: Seconds
    end: Seconds
    speaker: str | None
    width: int
    words: int
    seam: Seam
    """After it."""


def units_of(result: Result, language: Language) -> list[Unit]:
    parts = parts_of(result)
    in_word = _inside_words(parts, language)
    firsts = list(_firsts(parts, in_word))
    groups = [parts[first:stop] for first, stop in zip(firsts, [*firsts[1:], len(parts)], strict=False)]
    texts = [_text(group) for group in groups]
    units = []
    for index, (first, group) in enumerate(zip(firsts, groups, strict=True)):
        stop = first + len(group)
        if stop == len(parts):
            seam = Seam.SENTENCE
        elif in_word[stop] or parts[stop].in_phrase:
            seam = Seam.TIGHT
        else:
            seam = _seam(group[-1], texts[index], texts[index + 1], language)
        start, end = group[0].start, max(part.end for part in group)
        words = 1 + in_word[first + 1 : stop].count(False)
        units.append(Unit(group, start, end, group[0].word.speaker, width(texts[index]), words, seam))
    return units


def with_labels(units: Sequence[Unit], *, names: bool) -> list[Unit]:
    """A label opens each turn. Without `names`, only the turns of someone unknown get one."""
    labelled = []
    speaker = None
    for unit in units:
        if unit.speaker != speaker and (names or unit.speaker is None):
            text = shortened(one_line(speaker_label(unit.speaker)).rstrip(), LINE_WIDTH)
            label = replace(unit.parts[0], text=text, bold=False)
            labelled.append(Unit([label], unit.start, unit.start, unit.speaker, width(text), 0, Seam.LABEL))
            unit = replace(unit, parts=[replace(unit.parts[0], spaced=True), *unit.parts[1:]])
        speaker = unit.speaker
        labelled.append(unit)
    return labelled


def _inside_words(parts: Sequence[Part], language: Language) -> list[bool]:
    """For each part, whether it goes on with the word before: recognisers cut unspaced scripts anywhere."""
    if not is_unspaced(language):
        return [index > 0 and not parts[index - 1].ends_word for index in range(len(parts))]
    inside = [False] * len(parts)
    breaks = [part.ends_word and part.word.break_after for part in parts]
    for _, first, last in split_unspaced([Word(part.text) for part in parts], breaks, language):
        inside[first + 1 : last + 1] = [True] * (last - first)
    return inside


def _firsts(parts: Sequence[Part], in_word: Sequence[bool]) -> Iterator[int]:
    """The parts that open a unit. A word or a keyphrase is one unit, as far as a line allows."""
    used = 0
    for index, part in enumerate(parts):
        used += part.spaced + width(part.text)
        is_bound = (in_word[index] or part.in_phrase) and part.word.speaker == parts[index - 1].word.speaker
        if not is_bound or used > LINE_WIDTH:
            used = width(part.text)
            yield index


def _text(parts: Sequence[Part]) -> str:
    return parts[0].text + "".join(" " * part.spaced + part.text for part in parts[1:])


def _seam(last: Part, text: str, following: str, language: Language) -> Seam:
    if last.ends_word and last.word.break_after:
        return Seam.PARAGRAPH
    before, after = _kind(text, language), _kind(following, language)
    if before == "abbreviation":
        return Seam.TIGHT
    if SENTENCE_END.search(text):
        return Seam.CLAUSE if following[0].islower() else Seam.SENTENCE
    if _CLAUSE_END.search(text):
        return Seam.CLAUSE
    if language.code in _POSTPOSITIONAL or (language.list_code == "zh" and "genitive" in (before, after)):
        # Particles and endings follow their word.
        is_particle = after in ("preposition", "genitive", "auxiliary") or _is_ending(text, following)
        if is_particle or before == "article":
            return Seam.TIGHT
        return Seam.PHRASE if before == "preposition" else Seam.WORD
    if before in ("article", "genitive", *_OPENERS):
        return Seam.TIGHT
    if after in _OPENERS:
        return Seam.PHRASE
    # Stop words mostly lean on what follows them, and two other words are often a compound or a name.
    return Seam.WORD if after and not before else Seam.LOOSE


def _is_ending(text: str, following: str) -> bool:
    return bool(_HIRAGANA.match(following)) and not _HIRAGANA.match(text[-1])


@lru_cache(maxsize=1 << 16)
def _kind(text: str, language: Language) -> str | None:
    """The class of a stop word."""
    bare = language.fold(_AROUND_A_WORD.sub("", text))
    if text.endswith(".") and bare in language.abbreviations:
        return "abbreviation"
    return language.stop_words.get(bare)
