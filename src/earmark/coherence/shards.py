"""Count one shard of a corpus. No passage crosses a text's end, so shards add up exactly."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, count

import numpy as np
from numpy.typing import NDArray

from earmark.coherence.storage import fingerprint
from earmark.core.records import Word
from earmark.text import Language, language_for
from earmark.text.arrays import spread
from earmark.text.pieces import Piece, split_word
from earmark.text.unspaced import is_unspaced, split_unspaced

PASSAGE = 16
"""Content words in a passage, on average: about two sentences. Longer passages do worse."""

_PUNCTUATION = '.,;:!?"()[]“”'


@dataclass(frozen=True, eq=False)
class Shard:
    words: int
    spellings: dict[str, int]
    stems: NDArray[np.uint64]
    stem_counts: NDArray[np.int64]
    content: NDArray[np.int32]
    """The content words in order, as places in `stems`."""
    passage_starts: NDArray[np.int64]
    """Places in `content`, and then its length."""


def count_shard(texts: Sequence[str], language_code: str) -> Shard:
    # Python looks at each distinct chunk of text once; NumPy spreads the answer over its occurrences.
    language = language_for(language_code)
    chunk_numbers: dict[str, int] = defaultdict(count().__next__)
    each_text = [np.fromiter(map(chunk_numbers.__getitem__, text.split()), np.intp) for text in texts]
    chunks = np.concatenate(each_text)

    numbers: dict[tuple[str, int, bool], int] = defaultdict(count().__next__)
    held = [
        [numbers[word] for word in _words(chunk.strip(_PUNCTUATION), language)] for chunk in chunk_numbers
    ]
    items, chunk_of_word = spread(np.fromiter(map(len, held), np.intp), chunks)
    words = np.fromiter(chain.from_iterable(held), np.int32)[items]
    text_of_word = np.repeat(np.arange(len(texts)), list(map(len, each_text)))[chunk_of_word]

    stems, stem_of = np.unique(np.fromiter((stem for _, stem, _ in numbers), np.uint64), return_inverse=True)
    is_content = np.fromiter((content for _, _, content in numbers), np.bool_)[words]
    spellings: Counter[str] = Counter()
    for (spelling, _, _), times in zip(numbers, np.bincount(words).tolist(), strict=True):
        spellings[spelling] += times
    return Shard(
        len(words),
        spellings,
        stems,
        np.bincount(stem_of[words], minlength=len(stems)),
        stem_of[words[is_content]].astype(np.int32),
        _passage_starts(np.bincount(text_of_word[is_content])),
    )


@lru_cache(maxsize=1 << 18)
def _words(chunk: str, language: Language) -> tuple[tuple[str, int, bool], ...]:
    """The spelling, stem and contentfulness of each word in a chunk. Numerals are left out."""
    if is_unspaced(language):
        pieces = tuple(piece for piece, _, _ in split_unspaced([Word(chunk)], [True], language))
    else:
        pieces = split_word(chunk, language)
    words = [piece for piece in pieces if any(map(str.isalpha, piece.text))]
    return tuple((word.text, fingerprint(language.stem(word.text)), _is_content(word)) for word in words)


def _is_content(word: Piece) -> bool:
    is_letter = len(word.text) < 2 and word.text.isascii()
    return not (word.is_stop or word.language.is_stop(word.text) or is_letter)


def _passage_starts(lengths: NDArray[np.int64]) -> NDArray[np.int64]:
    """Cut each text into equal passages, as near to the usual length as its own allows."""
    parts = np.maximum(1, np.round(lengths / PASSAGE)).astype(np.int64)
    text = np.repeat(np.arange(len(lengths)), parts)
    part = np.arange(len(text)) - (parts.cumsum() - parts)[text]
    return np.append((lengths.cumsum() - lengths)[text] + part * lengths[text] // parts[text], lengths.sum())
