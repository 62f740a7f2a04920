"""A user's plain text as something to look for in one language."""

import re
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from earmark.core.errors import InputError
from earmark.library.terms import parts_of_word, quoted
from earmark.text import language_for

MAX_QUERY_CHARACTERS = 1000

# In "where do they talk about sails?", only "sails" is wanted.
_QUESTION = re.compile(r"\s*(where|when|who|which)\b", re.IGNORECASE)
_ASKING = {(stem,) for stem in ("talk", "speak", "say", "said", "mention", "discuss", "explain", "describ")}


class Wanted(NamedTuple):
    """One word of a query."""

    spelling: str
    forms: tuple[tuple[str, ...], ...]
    """Any of these runs of terms will do. The first is the word as it was typed."""

    @property
    def expression(self) -> str:
        return "(" + " OR ".join(quoted(*form) for form in self.forms) + ")"


@dataclass(frozen=True, slots=True)
class Query:
    language: str
    phrase: tuple[str, ...]
    """The terms of the whole text, in order."""
    words: tuple[Wanted, ...]
    """The words that must all be found, in any order. A query of stop words alone has none."""

    @property
    def expression(self) -> str:
        return " AND ".join(word.expression for word in self.words) or quoted(*self.phrase)


def parse(text: str, language: str) -> Query:
    if len(text) > MAX_QUERY_CHARACTERS:
        raise InputError(f"the query is longer than the limit of {MAX_QUERY_CHARACTERS:,} characters")
    rules = language_for(language)
    runs, words = [], {}
    for word in text.split():
        bare = word.strip("\"'“”‘’«».,;:!?¿¡()[]")
        # French "l'énergie" asks for "énergie".
        head, _, tail = bare.replace("’", "'").partition("'")
        core = tail if tail and head.lower() in rules.elisions else bare
        runs.append([part.term for part in parts_of_word(word, language)])
        if (parts := parts_of_word(core, language)) and not rules.is_stop(rules.split_ending(core)[0]):
            form = tuple(part.term for part in parts)
            words[form] = Wanted(" ".join(part.spelling for part in parts), (form,))
    if _QUESTION.match(text):
        words = {form: word for form, word in words.items() if form not in _ASKING} or words
    return Query(language, tuple(chain.from_iterable(runs)), tuple(words.values()))
