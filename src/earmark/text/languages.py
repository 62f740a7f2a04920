"""What Earmark knows about each language: its stemmer, stop words and fillers."""

import json
import math
import re
import threading
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path

import Stemmer

from earmark.text import korean, thai

LANGUAGES = Path(__file__).parent.parent / "data" / "languages"
UNKNOWN = "und"
"""ISO 639's code for a language that could not be determined."""

# A language with no list of its own takes this many of its commonest words as stop words.
_COMMON_STOP_WORDS = 100
# The names under which wordfreq files these languages.
_ALIASES = {"no": "nb", "nn": "nb", "tl": "fil", "hr": "sh", "bs": "sh", "sr": "sh", "yue": "zh"}
_DOTLESS = ("tr", "az")
"""Languages in which "I" is the capital of "ı"."""
_EDGES = re.compile(r"^[\W_]+|[.,;:!?\"'“”«»()\[\]…।،؟-]+$")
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
    compounds: frozenset[str] = field(repr=False)
    """Words that only look like a stutter, such as "t-test"."""
    rarely_nouns: frozenset[str] = field(repr=False)
    """Endings that mostly mark verbs, adverbs and adjectives."""
    pairs: re.Pattern[str] = field(repr=False)
    """Matches two content words that may belong to one phrase, such as a German adjective and its noun."""
    stemmer: "Stemmer.Stemmer | None" = field(repr=False)

    @property
    def list_code(self) -> str:
        """The code of this language's word lists."""
        return list_code_of(self.code)

    def fold(self, word: str) -> str:
        """In lower case by this language's rules, and in the alphabet of its word lists."""
        if self.code == "sr":
            from wordfreq.transliterate import SR_LATN_TABLE

            word = word.translate(SR_LATN_TABLE)
        return fold(word.replace("I", "ı") if self.code in _DOTLESS else word)

    def capitalised(self, word: str) -> str:
        first = word[:1].replace("i", "İ") if self.code in _DOTLESS else word[:1]
        return first.upper() + word[1:]

    def split_ending(self, word: str) -> tuple[str, str]:
        """A word, and any particles that are written on to it: Korean "예산을", Turkish "İzmir'de"."""
        if self.code == "ko":
            return korean.split_ending(word)
        cut = word.replace("’", "'").find("'") if self.code in _DOTLESS else -1
        return (word[:cut], word[cut:]) if cut > 0 else (word, "")

    def stem(self, word: str) -> str:
        """The case-folded stem. Each part of a hyphenated word is stemmed."""
        if self.code == "ko":
            return korean.stem(fold(word))
        parts = self.fold(word).split("-")
        if self.stemmer is not None:
            with _STEMMER_LOCK:
                parts = self.stemmer.stemWords(parts)
        return "-".join(parts)

    def is_stop(self, word: str) -> bool:
        folded = self.fold(word)
        return folded in self.stop_words or folded in self.fillers


def fold(word: str) -> str:
    """In lower case. Python would leave the dot of "İ" behind as a character of its own."""
    return word.replace("İ", "i").lower().replace("’", "'")


def bare_word(folded: str) -> str:
    """As the lists of common words spell it."""
    return _EDGES.sub("", folded).casefold()


def list_code_of(code: str) -> str:
    return _ALIASES.get(code, code)


@cache
def common_words() -> dict[str, list[str]]:
    """The commonest words of some forty languages, in order."""
    lists = json.loads((LANGUAGES / "common-words.json").read_text(encoding="utf-8"))
    return {code: words.split() for code, words in lists.items()}


@cache
def common_word_weights() -> dict[str, dict[str, float]]:
    """For each common word, how much likelier it is in each language than a word just off that one's list.

    The weights are logarithms, by Zipf's law.
    """
    weights: dict[str, dict[str, float]] = {}
    for code, words in common_words().items():
        for place, word in enumerate(words):
            weights.setdefault(word, {})[code] = math.log(3 * len(words) / (place + 5))
    return weights


def language_for(code: str | None) -> Language:
    """The language of a code such as "en" or "pt-BR"; English for None. Any code gives a usable one."""
    return _load(re.split("[-_]", code or "en")[0].lower())


@lru_cache(maxsize=256)
def _load(code: str) -> Language:
    list_code = list_code_of(code)
    path = LANGUAGES / f"{list_code}.toml"
    if code.isalpha() and path.is_file():
        lists = tomllib.loads(path.read_text(encoding="utf-8"))
        stop_words = {word: kind for kind, words in lists["stop"].items() for word in words.split()}
    else:
        lists = {"fillers": "hm hmm mm uh uhm"}
        common = common_words().get(list_code, [])[:_COMMON_STOP_WORDS]
        # The lists are case-folded, which hides the final form of the Greek sigma.
        stop_words = {re.sub("σ$", "ς", word): "other" for word in common}
    if code == "th":
        stop_words = dict.fromkeys(thai.stop_words(), "other") | stop_words
    try:
        stemmer = Stemmer.Stemmer("no" if list_code == "nb" else code, 0)
    except (KeyError, UnicodeError):
        stemmer = None
    names = ("fillers", "abbreviations", "elisions", "names", "compounds", "rarely_nouns")
    word_sets = {name: frozenset(lists.get(name, "").split()) for name in names}
    pairs = re.compile(lists.get("pairs", "(?!)"))
    return Language(code, stop_words, pairs=pairs, stemmer=stemmer, **word_sets)
