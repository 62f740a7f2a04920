"""What Earmark knows about each language: its stemmer, stop words and fillers."""

import json
import re
import threading
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path

import Stemmer

LANGUAGES = Path(__file__).parent.parent / "data" / "languages"
UNKNOWN = "und"
"""ISO 639's code for a language that could not be determined."""

# A language with no list of its own takes this many of its commonest words as stop words.
_COMMON_STOP_WORDS = 100
# The names under which wordfreq files these languages.
_ALIASES = {"no": "nb", "nn": "nb", "tl": "fil", "hr": "sh", "bs": "sh", "sr": "sh", "yue": "zh"}
_STEMMER_LOCK = threading.Lock()  # A Snowball stemmer keeps state while it works.


@dataclass(frozen=True, eq=False)
class Language:
    code: str
    stop_words: Mapping[str, str] = field(repr=False)
    """The class of each stop word, such as "article" or "preposition"."""
    fillers: frozenset[str] = field(repr=False)
    abbreviations: frozenset[str] = field(repr=False)
    """Words whose full stop does not end a sentence."""
    elisions: frozenset[str] = field(repr=False)
    """Words that join the next one with an apostrophe, as in "l'eau"."""
    names: frozenset[str] = field(repr=False)
    """Stop words that are names when written with a capital in mid-sentence, such as "Go"."""
    rarely_nouns: frozenset[str] = field(repr=False)
    """Endings that mostly mark verbs, adverbs and adjectives."""
    pairs: re.Pattern[str] = field(repr=False)
    """Matches two content words that may belong to one phrase, such as a German adjective and its noun."""
    stemmer: "Stemmer.Stemmer | None" = field(repr=False)

    @property
    def list_code(self) -> str:
        """The code of this language's word lists."""
        return _ALIASES.get(self.code, self.code)

    def stem(self, word: str) -> str:
        """The case-folded stem. Each part of a hyphenated word is stemmed."""
        parts = fold(word).split("-")
        if self.stemmer is not None:
            with _STEMMER_LOCK:
                parts = self.stemmer.stemWords(parts)
        return "-".join(parts)

    def is_stop(self, word: str) -> bool:
        folded = fold(word)
        return folded in self.stop_words or folded in self.fillers


def fold(word: str) -> str:
    return word.lower().replace("’", "'")


@cache
def common_words() -> dict[str, list[str]]:
    """The commonest words of some forty languages, in order."""
    lists = json.loads((LANGUAGES / "common-words.json").read_text(encoding="utf-8"))
    return {code: words.split() for code, words in lists.items()}


def language_for(code: str | None) -> Language:
    """The language of a code such as "en" or "pt-BR"; English for None. Any code gives a usable one."""
    return _load(re.split("[-_]", code or "en")[0].lower())


@lru_cache(maxsize=128)
def _load(code: str) -> Language:
    list_code = _ALIASES.get(code, code)
    path = LANGUAGES / f"{list_code}.toml"
    if code.isalpha() and path.is_file():
        lists = tomllib.loads(path.read_text(encoding="utf-8"))
        stop_words = {word: kind for kind, words in lists["stop"].items() for word in words.split()}
    else:
        lists = {"fillers": "hm hmm mm uh uhm"}
        stop_words = dict.fromkeys(common_words().get(list_code, [])[:_COMMON_STOP_WORDS], "other")
    try:
        stemmer = Stemmer.Stemmer("no" if list_code == "nb" else code, 0)
    except (KeyError, UnicodeError):
        stemmer = None
    names = ("fillers", "abbreviations", "elisions", "names", "rarely_nouns")
    word_sets = {name: frozenset(lists.get(name, "").split()) for name in names}
    pairs = re.compile(lists.get("pairs", "(?!)"))
    return Language(code, stop_words, pairs=pairs, stemmer=stemmer, **word_sets)
