"""A user's plain text as something to look for in one language."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from earmark.core.errors import InputError
from earmark.core.scripts import UNSPACED_LETTERS
from earmark.library.terms import Part, parts_of_text, parts_of_word, quoted
from earmark.text import language_for

MAX_QUERY_CHARACTERS = 1000

Run = tuple[str, ...]
"""Terms in a row."""

# Straight after a letter or digit, a mark opens no quote: it means inches or seconds, or is in an acronym.
_OPENING = rf'(?:(?<![^\W{UNSPACED_LETTERS}])["”]|[“„«»「」])'
_QUOTE = re.compile(rf'{_OPENING}([^"“”„«»「」]*)["“”«»「」]')
# In "where do they talk about sails?", only "sails" is wanted.
_QUESTION = re.compile(
    r"\s*(wh(at|ere|en|o|ich|y)|how|d(id|o|oes)|according|summari[sz]e|describe|explain|tell me)\b", re.I
)
_ASKING = "according describe discuss discussion explain mention opinion speak spoke summarise summarize talk"
_ASKING_TERMS = {(part.term,) for part in parts_of_text(f"{_ASKING} tell thinks thought", "en")}


class Wanted(NamedTuple):
    """One word of a query."""

    parts: tuple[Part, ...]
    near: tuple[tuple[Run, str], ...] = ()
    """What the library has that is spelt nearly alike, likeliest first: its terms and its spelling."""
    seems_name: bool = False
    """It has a capital, or stands in a question."""

    @property
    def spelling(self) -> str:
        return " ".join(part.spelling for part in self.parts)

    @property
    def terms(self) -> Run:
        return tuple(part.term for part in self.parts)


@dataclass(frozen=True, slots=True)
class Query:
    language: str
    parts: tuple[Part, ...]
    """Of the whole text, in order."""
    words: tuple[Wanted, ...]
    """Those that carry the meaning. A query of stop words alone has none."""
    quotes: tuple[tuple[Part, ...], ...] = ()
    """Each must be said exactly so."""
    is_question: bool = False

    @property
    def terms(self) -> Run:
        return tuple(part.term for part in self.parts)

    @property
    def expression(self) -> str:
        """For FTS5: all the words, in any order."""
        return " AND ".join(quoted(*word.terms) for word in self.words) or quoted(*self.terms)


def parse(text: str, language: str) -> Query:
    if len(text) > MAX_QUERY_CHARACTERS:
        raise InputError(f"the query is longer than the limit of {MAX_QUERY_CHARACTERS:,} characters")
    rules = language_for(language)
    plain = without_quotes(text)
    words, is_question = {}, bool(_QUESTION.match(text))
    for word in plain.split():
        bare = word.strip("'‘’.,;:!?¿¡()[]")
        # French "l'énergie" asks for "énergie".
        head, _, tail = bare.replace("’", "'").partition("'")
        core = tail if tail and head.lower() in rules.elisions else bare
        if (parts := parts_of_word(core, language)) and not rules.is_stop(rules.split_ending(core)[0]):
            words[Wanted(parts).terms] = Wanted(parts, seems_name=is_question or core[0].isupper())
    if is_question:
        words = {terms: word for terms, word in words.items() if terms not in _ASKING_TERMS} or words
    quotes = (tuple(parts_of_text(quote, language)) for quote in _QUOTE.findall(text))
    whole = tuple(parts_of_text(plain, language))
    return Query(language, whole, tuple(words.values()), tuple(filter(None, quotes)), is_question)


def without_quotes(text: str) -> str:
    return re.sub('["“”„«»「」]', " ", text)
