"""Search: keyphrases, then the words in order, then names and titles, then whatever else answers the query.

Each kind is ranked over the whole library, and is looked for only while hits are still wanted.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, groupby, islice
from sqlite3 import Connection
from typing import Any, NamedTuple

import numpy as np

from earmark.library.database import PART_BITS, parts_of
from earmark.library.filters import Filters
from earmark.library.moments import Moment, answer_in, at_words, phrases_in
from earmark.library.nearness import Nearness
from earmark.library.outline import Outline, read_outline
from earmark.library.postings import Clues, Label, clues_of, in_order, is_known, labels_with, shared
from earmark.library.query import Query, parse, without_quotes
from earmark.library.records import Hit
from earmark.library.rows import LABELS, PASSAGE_WORDS
from earmark.library.scoring import Scorer
from earmark.library.shelf import Shelf, shelf_of
from earmark.library.snippets import (
    Span,
    Stretch,
    cut,
    from_sentence,
    has_start,
    may_hold,
    mid_sentence,
    read_stretch,
)
from earmark.library.spelling import respell
from earmark.library.terms import fold, parts_of_text
from earmark.text.arrays import Flags, Indexes

_SAME_MOMENT_WORDS = 8


class _Found(NamedTuple):
    passage: int
    stretch: Stretch
    moment: Moment


def search(db: Connection, text: str, limit: int, filters: Filters) -> list[Hit]:
    shelf = shelf_of(db)
    queries = [query for language in shelf.spoken or ["en"] if (query := parse(text, language)).parts]
    allowed = filters.allowed(db, shelf)
    if not (queries and shelf.size):
        return []
    return list(islice(_Search(db, shelf, text, queries, filters, allowed).hits(), limit))


@dataclass(frozen=True, eq=False)
class _Search:
    db: Connection
    shelf: Shelf
    text: str
    queries: list[Query]
    filters: Filters
    allowed: Flags | None
    _outlines: dict[int, Outline] = field(default_factory=dict)
    _taken: dict[int, list[Span]] = field(default_factory=lambda: defaultdict(list))

    def hits(self) -> Iterator[Hit]:
        kinds = [self._keyphrases(), self._phrases()]
        if not any(query.quotes for query in self.queries):
            kinds += [self._labelled(), self._answers()]
        for passage, stretch, moment in chain(*kinds):
            recording, (first, stop) = passage >> PART_BITS, moment.span
            outline, taken = self._outline(recording), self._taken[recording]
            stop, is_exact = max(stop, first + _SAME_MOMENT_WORDS), moment.match in ("keyphrase", "phrase")
            # A sentence is no new moment if what it shows is an earlier hit.
            since, until = (first, stop) if is_exact else moment.shown
            if any(since < other[1] and other[0] < until for other in taken):
                continue
            if not self.filters.admits(speaker := outline.speaker_at(first)):
                continue
            taken.append((first, stop))
            # Only an answer reaches into an earlier turn, for a word of the query that it lacks.
            shown = max(moment.shown[0], outline.turn_start(first) if is_exact else 0), moment.shown[1]
            yield Hit(
                self.shelf.source_of(recording),
                *stretch.clock(moment.span),
                *cut(stretch, outline, shown, moment.marks),
                moment.match,
                moment.keyphrase,
                recording,
                speaker,
                outline.title_at(first),
                moment.why,
                self.shelf.name_of(recording),
                moment.span,
                mid_sentence(stretch, outline, shown),
                outline.speaker_at(max(stretch.offset, shown[0])),
            )

    def _keyphrases(self) -> Iterator[_Found]:
        """At their best mentions: those that are the query, then, for no question, any that contain it."""

        def listed(query: Query) -> Iterator[tuple[tuple[Any, ...], Query]]:
            rows = self.db.execute(
                f"""SELECT k.terms NOT IN (:terms, :words), -k.weight, r.path, k.id, k.text, k.first, k.stop
                FROM keyphrase_terms(:expression) AS found JOIN keyphrases AS k ON k.id = found.rowid
                JOIN recordings AS r ON r.id = k.id >> {PART_BITS}
                WHERE (:partly OR k.terms IN (:terms, :words)) AND k.first < k.stop ORDER BY 1, 2, 3, 4""",
                {
                    "terms": " ".join(query.terms),
                    "words": " ".join(term for word in query.words for term in word.terms),
                    "expression": query.expression,
                    "partly": bool(query.words) and not query.is_question,
                },
            )
            return ((row, query) for row in rows.fetchall())

        for row, query in heapq.merge(*map(listed, self.queries), key=lambda found: found[0]):
            is_part, *_, number, text, first, stop = row
            passage = parts_of(number >> PART_BITS)[0] + first // PASSAGE_WORDS
            lemmas = {part.lemma for part in parts_of_text(text, query.language)}
            if self._is_allowed(passage) and all(
                part.lemma in lemmas for word in query.words for part in word.parts
            ):
                stretch = read_stretch(self.db, passage)
                if _is_asked_for(stretch, query, (first, stop), is_part=is_part):
                    yield _Found(passage, stretch, at_words(stretch, query, (first, stop), text))

    def _phrases(self) -> Iterator[_Found]:
        found = []
        for clues in self._scorer.clues:
            runs = clues.query.quotes or [clues.query.parts]
            first, *others = (in_order(self.db, self.shelf, parts, clues.words) for parts in runs)
            found.append(shared([first, *(np.unique([some - 1, some, some + 1]) for some in others)]))
        places = found[0] if len(found) == 1 else np.unique(np.concatenate(found))
        if self.allowed is not None:
            places = places[self.allowed[places]]
        for weighed in self._scorer.ranked(places, self._with_quoted_spellings):
            passage = self._passage(weighed.place)
            stretch = read_stretch(self.db, passage, len(weighed.clues.query.parts))
            outline = self._outline(passage >> PART_BITS)
            moments = (moment for clues in self._scorer.clues for moment in phrases_in(stretch, clues.query))
            admitted = (one for one in moments if self.filters.admits(outline.speaker_at(one.span[0])))
            if moment := max(admitted, key=lambda one: stretch.is_timed(one.span), default=None):
                yield _Found(passage, stretch, moment)

    def _with_quoted_spellings(self, places: Indexes) -> Indexes:
        """The index knows stems, so a rare form of a common word would have each of its passages weighed."""
        queries = [clues.query for clues in self._scorer.clues]
        if not queries[0].quotes:
            return places
        passages = self.shelf.passages(places)
        flags = [may_hold(self.db, passages, one.quotes[0], one.language) for one in queries if one.quotes]
        return places[np.logical_or.reduce(flags)]

    def _labelled(self) -> Iterator[_Found]:
        """Files, speakers and sections whose name has all the words, each where it begins."""
        labels = {
            label for query in self.queries if query.words for label in labels_with(self.db, query.expression)
        }

        def order(label: Label) -> tuple[int, ...]:
            place = self._place(parts_of(label.id >> PART_BITS)[0])
            return list(LABELS).index(label.kind), len(label.terms), place, label.id

        for label in sorted((label for label in labels if label.passages), key=order):
            recording = label.id >> PART_BITS
            passages = parts_of(recording)[0] + np.frombuffer(label.passages, "<u4").astype(np.int64)
            if self.allowed is not None:
                passages = passages[self.allowed[self.shelf.places(passages)]]
            # A title is made of what was said: an exact match or a question's answer is the better moment.
            is_outdone = self._taken[recording] or self.queries[0].is_question
            if not len(passages) or (label.kind == "section" and is_outdone):
                continue
            stretch, outline = read_stretch(self.db, int(passages[0])), self._outline(recording)
            for span in stretch.sentences(outline.sentences_between(stretch.offset, stretch.stop)):
                speaker = outline.speaker_at(span[0])
                own = {"name": label.text, "speaker": speaker, "section": outline.title_at(span[1] - 1)}
                if own[label.kind] == label.text and self.filters.admits(speaker):
                    moment = Moment(
                        span, from_sentence(span), (), label.kind, f"{LABELS[label.kind]}: {label.text}"
                    )
                    yield _Found(int(passages[0]), stretch, moment)
                    break

    def _answers(self) -> Iterator[_Found]:
        for weighed in self._scorer.relevant(self.allowed):
            passage = self._passage(weighed.place)
            stretch, outline = read_stretch(self.db, passage), self._outline(passage >> PART_BITS)
            if moment := answer_in(stretch, outline, weighed, self.filters):
                yield _Found(passage, stretch, moment)

    @cached_property
    def _scorer(self) -> Scorer:
        return make_scorer(self.db, self.shelf, self.text, self.queries)

    def _outline(self, recording: int) -> Outline:
        if recording not in self._outlines:
            self._outlines[recording] = read_outline(self.db, recording)
        return self._outlines[recording]

    def _is_allowed(self, passage: int) -> bool:
        return self.allowed is None or bool(self.allowed[self._place(passage)])

    def _place(self, passage: int) -> int:
        return int(self.shelf.places(np.array(passage, np.int64)))

    def _passage(self, place: int) -> int:
        return int(self.shelf.passages(np.array(place)))


def _is_asked_for(stretch: Stretch, query: Query, mention: Span, *, is_part: bool) -> bool:
    """A mention's words may differ: "ML" will do for "machine learning", but not for "learning" alone."""
    if query.quotes:
        return has_start([moment.span for moment in phrases_in(stretch, query)], mention)
    return not is_part or all(
        has_start(stretch.find(word.terms, query.language), mention) for word in query.words
    )


def make_scorer(db: Connection, shelf: Shelf, text: str, queries: list[Query]) -> Scorer:
    """The first query is in the library's main language. The others count if it has any of their words."""
    main, *others = (
        query if query.quotes or query.language not in shelf.sizes_by_language else respell(db, query)
        for query in queries
    )
    clues = [clues_of(db, shelf, query) for query in (main, *(one for one in others if is_known(db, one)))]
    return Scorer(shelf, clues, Nearness.of(db, shelf, _as_meant(text, clues) if main.words else None))


def _as_meant(text: str, clues: list[Clues]) -> str:
    """With the likeliest spelling of each word that the library has only in another."""
    words = [word for own in clues for word in own.words]
    meant = {word.wanted.spelling: word.wanted.near[0][1] for word in words if word.wanted.near}
    for word in words:
        if len(word.itself):
            meant.pop(word.wanted.spelling, None)
    typed = without_quotes(text).encode(errors="replace").decode().split()
    spelt = (meant.get(fold(word.strip(".,;:!?")), word) for word in typed)
    # Two words that the library has as one are each meant as that one.
    return " ".join(word for word, _ in groupby(spelt))
