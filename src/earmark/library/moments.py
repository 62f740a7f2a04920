"""The moment within a passage that a hit plays from, and why it matches."""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import NamedTuple

from earmark.library.filters import Filters
from earmark.library.nearness import Sentences
from earmark.library.outline import Outline
from earmark.library.postings import Clues, Word
from earmark.library.query import Query
from earmark.library.records import Match
from earmark.library.rows import LABELS
from earmark.library.scoring import Weighed
from earmark.library.snippets import LEMMA, SPELLING, Span, Stretch, around_words, from_sentence, has_start
from earmark.library.synonyms import synonyms_in
from earmark.library.terms import Part, parts_of_text

_FOLLOWING_WORTH = 0.5
"""Of a word that is said just after the sentence, and so is shown with it."""
_MEANING_WORTH = 1.5
_MOST_SHOWN = 60
_NEARLY_ALL = 0.75


class Moment(NamedTuple):
    span: Span
    shown: Span
    marks: Sequence[Span]
    match: Match
    why: str
    keyphrase: str | None = None


class _Uses(NamedTuple):
    """Of one of the query's words, in a stretch."""

    word: Word
    share: float
    said: list[Span]
    respelt: list[Span]
    synonyms: list[Span]

    @property
    def spans(self) -> list[Span]:
        return [*self.said, *self.respelt, *self.synonyms]


def at_words(stretch: Stretch, query: Query, span: Span, keyphrase: str | None = None) -> Moment:
    marks = [span, *(found for word in query.words for found in stretch.find(word.terms, query.language))]
    if keyphrase is not None:
        return Moment(span, around_words(span), marks, "keyphrase", f"keyphrase: {keyphrase}", keyphrase)
    why = "these very words" if query.quotes else "the words in order" if len(query.parts) > 1 else "the word"
    return Moment(span, around_words(span), marks, "phrase", why)


def phrases_in(stretch: Stretch, query: Query) -> Iterator[Moment]:
    """Where the query, or its first quote, starts in the passage itself."""
    key = SPELLING if query.quotes else LEMMA

    def find(parts: Sequence[Part]) -> list[Span]:
        return stretch.find(list(map(key, parts)), query.language, key)

    first, *others = map(find, query.quotes or [query.parts])
    if all(others):
        yield from (at_words(stretch, query, span) for span in first if span[0] in stretch.own)


def answer_in(stretch: Stretch, outline: Outline, weighed: Weighed, filters: Filters) -> Moment | None:
    """The best sentence that the filters allow. A doubtful passage must have the words, or their synonyms."""
    uses = _uses(stretch, weighed.clues)
    alike = _alike(stretch, weighed.sentences)

    places = [(use.share, spans) for use in uses if (spans := use.spans)]
    names = [(use.share, set(use.word.wanted.terms)) for use in uses if "speaker" in use.word.labelled]

    def worth(span: Span) -> float:
        shown = from_sentence(span)
        words = sum(
            share * (has_start(spans, span) or _FOLLOWING_WORTH * has_start(spans, shown))
            for share, spans in places
        )
        if names and (speaker := outline.speaker_at(span[0])):
            own = {part.term for part in parts_of_text(speaker, weighed.clues.query.language)}
            words += sum(share for share, terms in names if terms <= own)
        likeness = max((value for (first, stop), value in alike if first <= span[0] < stop), default=0.0)
        return words + _MEANING_WORTH * likeness

    starts = [*outline.sentences_between(stretch.offset, stretch.stop), *(span[0] for span, _ in alike)]
    allowed = (span for span in stretch.sentences(starts) if filters.admits(outline.speaker_at(span[0])))
    if (span := max(allowed, key=worth, default=None)) is None:
        return None
    shown = _shown(span, uses)
    if weighed.is_doubtful and sum(use.share for use in uses if has_start(use.spans, shown)) < _NEARLY_ALL:
        return None
    marks = [mark for use in uses for mark in use.spans]
    return Moment(span, shown, marks, *_reason(stretch, uses, shown, weighed.place))


def _uses(stretch: Stretch, clues: Clues) -> list[_Uses]:
    language, found = clues.query.language, []
    for word, share in zip(clues.words, clues.shares, strict=True):
        said = stretch.find(word.wanted.terms, language)
        respelt = [span for terms, _ in word.wanted.near for span in stretch.find(terms, language)]
        found.append(_Uses(word, share, said, respelt, []))
    if language == "en" and (
        lacking := [use for use in found if not use.spans and len(use.word.wanted.parts) == 1]
    ):
        asked = {term for word in clues.words for term in word.wanted.terms}
        terms = [use.word.wanted.terms[0] for use in lacking]
        for use, spans in zip(lacking, synonyms_in(stretch, terms, asked), strict=True):
            use.synonyms.extend(spans)
    return found


def _alike(stretch: Stretch, sentences: Sentences) -> list[tuple[Span, float]]:
    is_inside = (sentences.spans[:, 0] < stretch.stop) & (sentences.spans[:, 1] > stretch.offset)
    return list(zip(sentences.spans[is_inside].tolist(), sentences.likeness[is_inside].tolist(), strict=True))


def _shown(sentence: Span, uses: Sequence[_Uses]) -> Span:
    """The sentence, and as much more as it takes to show each word that is said close by."""
    shown = from_sentence(sentence)
    for spans in (use.spans for use in uses):
        if spans and not has_start(spans, shown):
            first, stop = min(spans, key=lambda span: max(sentence[0] - span[0], span[0] - sentence[1]))
            if max(stop, shown[1]) - min(first, shown[0]) <= _MOST_SHOWN:
                shown = min(first, shown[0]), max(stop, shown[1])
    return shown


def _reason(stretch: Stretch, uses: Sequence[_Uses], shown: Span, place: int) -> tuple[Match, str]:
    is_said = [has_start(use.said, shown) for use in uses]
    is_found = [has_start(use.said + use.respelt, shown) for use in uses]
    if uses and all(is_said):
        return "words", "all the words" if len(uses) > 1 else "a form of the word"
    if uses and all(is_found):
        return "spelling", "near spelling"
    lacking = [use for use, found in zip(uses, is_found, strict=True) if not found]
    labels = [
        kind
        for kind in LABELS
        if any(kind in use.word.labelled and use.word.labelled[kind][place] for use in lacking)
    ]
    synonyms = (span for use in lacking for span in use.synonyms if has_start([span], shown))
    if any(is_found):
        match: Match = "partial"
        firsts = (
            next(span for span in use.spans if has_start([span], shown)) for use in compress(uses, is_found)
        )
        why = f"some of the words: {', '.join(dict.fromkeys(map(stretch.text_of, firsts)))}"
    else:
        others = ", ".join(dict.fromkeys(map(stretch.text_of, synonyms)))
        match, why = "meaning", f"similar meaning: {others}" if others else "similar meaning"
    return match, "; ".join([why, *(f"the {LABELS[kind]}" for kind in labels)])
