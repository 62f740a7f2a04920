"""Search, in tiers from the surest match to the loosest. A tier runs only while hits are still wanted.

No tier reads more than a fixed number of matches, so a common word costs no more than a rare one.
"""

import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from sqlite3 import Connection
from typing import NamedTuple

from earmark.library.database import PART_BITS, parts_of
from earmark.library.query import Query, parse
from earmark.library.records import Hit, Match
from earmark.library.rows import PASSAGE_WORDS
from earmark.library.snippets import Span, cut, locate, read_stretch
from earmark.library.spelling import respell
from earmark.library.terms import language_term, quoted
from earmark.text.stretches import stretch_codes

_MOST_PASSAGES = 1000
_SAME_MOMENT_WORDS = 8
_NEARBY_PASSAGES = 3
_REPEAT_DISCOUNT = 0.6
"""Each further hit in one recording counts this much less, so that others get their turn."""


class _Lead(NamedTuple):
    passage: int
    path: bytes
    query: Query
    keyphrase: str | None = None
    span: Span | None = None


def search(db: Connection, text: str, limit: int) -> list[Hit]:
    hits: list[Hit] = []
    taken: set[int] = set()
    moments: dict[int, list[int]] = {}
    queries = [query for language in _languages(db) if (query := parse(text, language)).phrase]
    for match, leads in _tiers(db, queries, limit, hits):
        for lead in leads:
            if lead.span is None and lead.passage in taken:
                continue
            stretch = read_stretch(db, lead.passage)
            if (found := (lead.span, [lead.span]) if lead.span else locate(stretch, lead.query)) is None:
                continue
            span, marks = found
            recording = lead.passage >> PART_BITS
            others = moments.setdefault(recording, [])
            if any(abs(span[0] - other) < _SAME_MOMENT_WORDS for other in others):
                continue
            others.append(span[0])
            taken.add(lead.passage)
            source, snippet = os.fsdecode(lead.path), cut(stretch, span, marks)
            hits.append(Hit(source, *stretch.clock(span), *snippet, match, lead.keyphrase, recording))
            if len(hits) == limit:
                return hits
    return hits


def _tiers(
    db: Connection, queries: list[Query], limit: int, hits: Sequence[Hit]
) -> Iterator[tuple[Match, list[_Lead]]]:
    """Each tier's leads. `hits` grows between one tier and the next."""
    most = max(_MOST_PASSAGES, 2 * limit)
    yield "keyphrase", _keyphrases(db, queries, limit)
    yield "phrase", _passages(db, [(query, quoted(*query.phrase)) for query in queries], most)
    loose = [query for query in queries if query.words and query.expression != f"({quoted(*query.phrase)})"]
    yield "words", _passages(db, [(query, query.expression) for query in loose], most)

    def retry(match: Match, others: list[Query]) -> Iterator[tuple[Match, list[_Lead]]]:
        yield match, _keyphrases(db, others, limit)
        yield match, _passages(db, [(query, query.expression) for query in others], most)

    near = [respell(db, query, found=bool(hits)) for query in queries]
    yield from retry("spelling", [query for query in near if query not in queries])
    if not hits:
        for shorter in zip(
            *(_shortened(db, query) for query in queries if len(query.words) > 2), strict=False
        ):
            yield from retry("partial", list(shorter))
            if hits:
                return


def _languages(db: Connection) -> list[str]:
    """Those of the recordings, and those of stretches within them."""
    languages = [""]
    following = "SELECT min(language) FROM recordings WHERE language > ?"
    while language := db.execute(following, languages[-1:]).fetchone()[0]:
        languages.append(language)
    marks = json.dumps({code: quoted(language_term(code)) for code in stretch_codes()})
    marked = db.execute("SELECT key FROM json_each(?) WHERE EXISTS (SELECT 1 FROM passages(value))", (marks,))
    return list(dict.fromkeys([*languages[1:], *(code for (code,) in marked)]))


def _keyphrases(db: Connection, queries: list[Query], limit: int) -> list[_Lead]:
    """Keyphrases that are the query, then those that contain it, each at its best mention."""
    ranked = []
    for query in queries:
        rows = db.execute(
            f"""SELECT k.terms != :terms, -k.weight, r.path, k.id, k.text, k.first, k.stop
            FROM keyphrase_terms(:expression) AS found JOIN keyphrases AS k ON k.id = found.rowid
            JOIN recordings AS r ON r.id = k.id >> {PART_BITS}
            WHERE (:partly OR k.terms = :terms) AND k.first < k.stop ORDER BY 1, 2, 3, 4 LIMIT :most""",
            {
                "terms": " ".join(query.phrase),
                "expression": query.expression,
                "partly": bool(query.words),
                "most": 2 * limit,
            },
        )
        for *order, path, number, text, first, stop in rows:
            passage = parts_of(number >> PART_BITS)[0] + first // PASSAGE_WORDS
            ranked.append(((*order, path, number), _Lead(passage, path, query, text, (first, stop))))
    return [lead for _, lead in sorted(ranked)]


def _passages(db: Connection, searches: list[tuple[Query, str]], most: int) -> list[_Lead]:
    """Matching passages, first those where the talk stays on the subject."""
    found = {
        passage: query
        for query, expression in searches
        for (passage,) in db.execute("SELECT rowid FROM passages(?) LIMIT ?", (expression, most))
    }
    recordings = json.dumps(list({passage >> PART_BITS for passage in found}))
    paths = dict(
        db.execute(
            "SELECT r.id, r.path FROM json_each(?) JOIN recordings AS r ON r.id = value", (recordings,)
        )
    )
    steps = range(-_NEARBY_PASSAGES, _NEARBY_PASSAGES + 1)
    nearby = Counter(passage + step for passage in found for step in steps)
    repeats: Counter[int] = Counter()
    ranked = []
    for passage in sorted(found, key=lambda passage: (-nearby[passage], passage)):
        recording = passage >> PART_BITS
        ranked.append((-nearby[passage] * _REPEAT_DISCOUNT ** repeats[recording], paths[recording], passage))
        repeats[recording] += 1
    return [_Lead(passage, path, found[passage]) for _, path, passage in sorted(ranked)]


def _shortened(db: Connection, query: Query) -> Iterator[Query]:
    """A long query with fewer and fewer words, down to half. Absent words go first, then the commonest."""

    def worth(index: int) -> tuple[bool, int]:
        counting = "SELECT count(*) FROM (SELECT 1 FROM passages(?) LIMIT 5000)"
        (count,) = db.execute(counting, (query.words[index].expression,)).fetchone()
        return count == 0, count

    best = sorted(range(len(query.words)), key=worth)
    for size in range(len(best) - 1, max(2, (len(best) + 1) // 2) - 1, -1):
        yield replace(query, words=tuple(query.words[index] for index in sorted(best[:size])))
