"""Near spellings: the user's typing slips, and names that a recogniser spelled by ear."""

from dataclasses import replace
from sqlite3 import Connection

from earmark.library.query import Query, Wanted
from earmark.text import language_for
from earmark.text.frequencies import word_frequencies
from earmark.text.regional import one_spelling

_ONE_SLIP_LETTERS = 4
_TWO_SLIPS_LETTERS = 8
_DISTINCTIVE_LETTERS = 6
_MOST_SPELLINGS = 8
_MOST_WORDS = 6


def respell(db: Connection, query: Query, *, found: bool) -> Query:
    """The query, with each word also standing for the library's words that are spelled nearly alike.

    If the query has `found` something as typed, it is no slip, so only unusual spellings are added:
    "debtors" brings "deptors", but "kelp" does not bring "help".
    """
    if len(query.words) > _MOST_WORDS:
        return query

    def is_common(word: str) -> bool:
        return word in word_frequencies(language_for(query.language).list_code)

    def is_plausible(word: str, other: str) -> bool:
        if word != other and one_spelling(word) == one_spelling(other):
            return True
        if found:
            return not is_common(other) and (len(word) >= _DISTINCTIVE_LETTERS or not is_common(word))
        # Among several words, the others guard against a wrong guess.
        return len(query.words) > 1 or not (is_common(word) and is_common(other))

    def widen(wanted: Wanted) -> Wanted:
        word = wanted.spelling
        if len(word) < _ONE_SLIP_LETTERS or " " in word or word.isdigit():
            return wanted
        near = [
            (slips, other)
            for slips, other in _neighbours(db, word, query.language)
            if is_plausible(word, other)
        ]
        closest = [other for slips, other in near if slips == near[0][0]]
        closest.sort(key=lambda other: not is_common(other))
        lookup = "SELECT term FROM spellings WHERE language = ? AND length = ? AND word = ?"
        forms = [db.execute(lookup, (query.language, len(other), other)).fetchone() for other in closest]
        return wanted._replace(forms=tuple(dict.fromkeys([*wanted.forms, *forms]))[: 1 + _MOST_SPELLINGS])

    return replace(query, words=tuple(map(widen, query.words)))


def _neighbours(db: Connection, word: str, language: str) -> list[tuple[int, str]]:
    """The library's words within a slip or two, nearest first, each with its number of slips."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    slips = 2 if len(word) >= _TWO_SLIPS_LETTERS else 1
    # One slip leaves one half of the word as it was. Two nearly always leave a third at one end.
    head, tail = (len(word) // 3 + 1,) * 2 if slips == 2 else (len(word) // 2, (len(word) - 1) // 2)
    lengths = ", ".join(str(len(word) + change) for change in range(-slips, slips + 1))
    words: set[str] = set()
    for column, start in (("word", word[:head]), ("backwards", word[::-1][:tail])):
        (listed,) = db.execute(
            "SELECT group_concat(word, ' ') FROM spellings"
            f" WHERE language = ? AND length IN ({lengths}) AND {column} BETWEEN ? AND ?",
            (language, start, start + "\U0010ffff"),
        ).fetchone()
        words.update((listed or "").split())
    matches = process.extract(word, list(words), scorer=OSA.distance, score_cutoff=slips, limit=None)
    # The word itself counts where accents were left out, and so changed its stem.
    return sorted((max(1, int(distance)), other) for other, distance, _ in matches)
