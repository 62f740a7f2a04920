"""Thai words, stop words and word frequencies, from PyThaiNLP."""

import os
from functools import cache
from types import ModuleType


def split_words(text: str) -> list[str]:
    # The "safe" engine works piece by piece, so its time grows in step with the text.
    words: list[str] = _library().word_tokenize(text, engine="newmm-safe")
    return words


def stop_words() -> frozenset[str]:
    return frozenset(_library().corpus.thai_stopwords())


def word_frequencies() -> dict[str, float]:
    """Each word's share of the Thai National Corpus."""
    _library()
    from pythainlp.corpus import tnc

    counts = tnc.word_freqs()
    total = sum(count for _, count in counts)
    return {word: count / total for word, count in counts}


@cache
def _library() -> ModuleType:
    # Otherwise importing it makes a folder in the user's home.
    os.environ.setdefault("PYTHAINLP_READ_ONLY", "1")
    import pythainlp

    return pythainlp
