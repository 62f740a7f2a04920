"""Near spellings: the user's typing slips, words written apart or as one, and names spelt by ear."""

from bisect import bisect_right
from dataclasses import replace
from functools import cache, lru_cache
from itertools import accumulate, pairwise
from sqlite3 import Connection

from earmark.library.query import Query, Run, Wanted
from earmark.library.terms import fold, quoted
from earmark.text import language_for
from earmark.text.regional import one_spelling

_ONE_SLIP_LETTERS = 4
_TWO_SLIPS_LETTERS = 8
_DISTINCTIVE_LETTERS = 6
_SHORTEST_HALF = 3
_MOST_SPELLINGS = 8
_MOST_WORDS = 16
# Zipf frequencies. The lists count the web's misspellings too, and those lie between the two.
_RARE_WORD, _COMMON_WORD = 2.0, 3.0
_FAR_COMMONER = 1.5


def respell(db: Connection, query: Query) -> Query:
    """The query, with the library's words that are spelt nearly as each of its own."""
    if len(query.words) > _MOST_WORDS:
        return query
    language = query.language
    joined: dict[Wanted, list[tuple[Run, str]]] = {word: [] for word in query.words}
    for pair in pairwise(query.words):
        spelling = "".join(word.spelling for word in pair)
        if term := _term(db, spelling, language):
            for word in pair:
                joined[word].append(((term,), spelling))

    def widen(word: Wanted) -> Wanted:
        near = joined[word]
        if len(word.parts) == 1 and len(word.spelling) >= _ONE_SLIP_LETTERS and not word.spelling.isdigit():
            near = [*_parted(db, word.spelling, language), *near, *_slips(db, word, language)]
        spellings = dict(reversed(near))
        distinct = [(terms, spellings[terms]) for terms in dict(near) if terms != word.terms]
        return word._replace(near=tuple(distinct[:_MOST_SPELLINGS]))

    return replace(query, words=tuple(map(widen, query.words)))


def _parted(db: Connection, word: str, language: str) -> list[tuple[Run, str]]:
    """So "kittyhawk" may be "kitty hawk", but "carpet" is not "car pet"."""
    rules, found = language_for(language), []
    for cut in range(_SHORTEST_HALF, len(word) - _SHORTEST_HALF + 1):
        halves = word[:cut], word[cut:]
        terms = tuple(filter(None, (_term(db, half, language) for half in halves)))
        is_pair = len(terms) == 2 and not any(map(rules.is_stop, halves))
        if is_pair and _zipf(word, rules.list_code) < _COMMON_WORD and _is_said(db, terms):
            found.append((terms, " ".join(halves)))
    return found


def _slips(db: Connection, wanted: Wanted, language: str) -> list[tuple[Run, str]]:
    """A word that is spelt rightly never leads to another real word: "kelp" does not bring "help".

    It may lead to what is no word, and so is likely the recogniser's: "debtors" brings "deptors".
    """
    word, code = wanted.spelling, language_for(language).list_code
    neighbours = [found for found in _neighbours(db, word, language) if found[2:] != wanted.terms]
    if not neighbours:
        return []
    own, is_said = _zipf(word, code), _is_said(db, wanted.terms)

    def is_plausible(other: str, slips: int) -> bool:
        if word == other or one_spelling(word) == one_spelling(other):
            return True
        theirs = _zipf(other, code)
        if own < _RARE_WORD:
            return not is_said or theirs < _RARE_WORD
        if len(word) < _DISTINCTIVE_LETTERS:
            return False
        if theirs == 0:
            return slips == 1
        return own < _COMMON_WORD and theirs >= own + _FAR_COMMONER and not _is_in_dictionary(word, language)

    near = [neighbour for neighbour in neighbours if is_plausible(neighbour[1], neighbour[0])]
    closest = [((term,), other) for slips, other, term in near if slips == near[0][0]]
    return sorted(closest, key=lambda found: -_zipf(found[1], code))


@lru_cache(maxsize=2**12)
def _zipf(word: str, list_code: str) -> float:
    """0 for a word that is not listed. Words are looked up as the library spells them, without accents."""
    text, ends = _word_list(list_code)
    at = text.find(f"\n{word}\n")
    return 9 - bisect_right(ends, at) / 100 if at >= 0 else 0.0


@cache
def _word_list(list_code: str) -> tuple[str, list[int]]:
    """All of wordfreq's, commonest first, and where each 0.01 of a Zipf ends. A dict is slow to build."""
    import wordfreq

    listed = wordfreq.get_frequency_list(list_code) if list_code in wordfreq.available_languages() else []
    bands = ["\n" + "\n".join(words) for words in listed]
    if list_code != "en":  # English has its words without their accents too.
        bands = list(map(fold, bands))
    return "".join(bands) + "\n", list(accumulate(map(len, bands)))


def _is_in_dictionary(word: str, language: str) -> bool:
    """Only English has one. In other languages, a word that is listed at all is taken to be right."""
    from earmark.misheard.model import load_tables

    return language != "en" or not {word, word.capitalize()}.isdisjoint(load_tables().dictionary[0])


def _is_said(db: Connection, terms: Run) -> bool:
    return bool(db.execute("SELECT 1 FROM passages(?) LIMIT 1", (quoted(*terms),)).fetchone())


def _term(db: Connection, word: str, language: str) -> str | None:
    lookup = "SELECT term FROM spellings WHERE language = ? AND length = ? AND word = ?"
    row = db.execute(lookup, (language, len(word), word)).fetchone()
    return row[0] if row else None


def _neighbours(db: Connection, word: str, language: str) -> list[tuple[int, str, str]]:
    """The library's words within a slip or two, nearest first: the number of slips, the word and its term."""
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
    return sorted((max(1, int(far)), other, _term(db, other, language) or "") for other, far, _ in matches)
