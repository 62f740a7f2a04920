"""The tables that the detector of misheard words reads: counts of words and pairs, and spellings."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from earmark.coherence import load_background
from earmark.misheard.term_index import parts_of
from earmark.text import language_for
from earmark.text.arrays import Array
from earmark.text.bigrams import hash_forms, hash_pairs, pack
from earmark.text.sounds import sounds_of
from recipes.corpus import articles

_LEAST_PAIR = 4
_LEAST_WORD = 2
_SPELLINGS = 70_000


def fit(data: Path, work: Path, model: Path) -> None:
    np.savez(model, allow_pickle=False, usage=usage_table(data), **spelling_tables())


def usage_table(data: Path) -> Array:
    """Punctuation is passed over, as many recognisers write none."""
    numbers: defaultdict[str, int] = defaultdict(lambda: len(numbers))
    written = np.concatenate(
        [np.fromiter(map(numbers.__getitem__, article.text.split()), np.int32) for article in articles(data)]
    )
    split = [parts_of(word, language_for("en")) for word in numbers]
    hashes = hash_forms(part.form for parts in split for part in parts)
    sizes = np.array([len(parts) for parts in split], np.int32)
    ends, lengths = np.cumsum(sizes, dtype=np.int32)[written], sizes[written]
    shifts = np.repeat(ends - np.cumsum(lengths, dtype=np.int32), lengths)
    text = hashes[shifts + np.arange(len(shifts), dtype=np.int32)]
    print(f"log of the corpus's size, for misheard/context.py: {np.log(len(text)):.1f}")
    tables = []
    for sought, least in ((text, _LEAST_WORD), (hash_pairs(text[:-1], text[1:]), _LEAST_PAIR)):
        keys, counts = np.unique(sought, return_counts=True)
        tables.append(pack(keys[counts >= least], counts[counts >= least]))
    return np.unique(np.concatenate(tables))


def spelling_tables() -> dict[str, Array]:
    """The background's commonest words with their sounds."""
    background = load_background()
    assert background is not None
    words = [word for word in background.spellings if len(word) > 2 and word.isalpha()][:_SPELLINGS]
    spellings, sounds = ("\n".join(column).encode() for column in (words, sounds_of(words, "en")))
    return {"spellings": np.frombuffer(spellings, np.uint8), "sounds": np.frombuffer(sounds, np.uint8)}
