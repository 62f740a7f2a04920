"""How likely given texts are as the start of a window's speech."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from earmark.recognition.whisper.engine import Decoding, Read
from earmark.recognition.whisper.networks import MAX_TOKENS
from earmark.recognition.whisper.search import prompt
from earmark.recognition.whisper.spec import Spec

Tokens = tuple[int, ...]

_MOST_EARLIER = 48
_CHUNK = re.compile(r"'(?:[stmd]|re|ve|ll)| ?[^\W\d_]+| ?\d+| ?(?:[^\s\w]|_)+")


class Tokenizer:
    """Whisper's byte-pair encoding, from its pieces alone.

    The `tokenizers` library takes 0.1 s and 40 MB to load the same vocabulary, and this takes 0.006 s.
    """

    def __init__(self, spec: Spec) -> None:
        self._numbers = {piece: number for number, piece in enumerate(spec.pieces)}
        self._merged = lru_cache(maxsize=1 << 14)(self._merge)

    def tokens(self, words: Sequence[str]) -> Tokens:
        chunks = _CHUNK.findall("".join(f" {word}" for word in words))
        return tuple(token for chunk in chunks for token in self._merged(chunk))

    def _merge(self, chunk: str) -> list[int]:
        """Pieces are numbered in the order in which they were learnt, which is the order to join them in."""
        parts = list(chunk.encode(errors="replace").decode("latin-1"))
        while joins := [
            (self._numbers[joined], place)
            for place, pair in enumerate(pairwise(parts))
            if (joined := "".join(pair)) in self._numbers
        ]:
            place = min(joins)[1]
            parts[place : place + 2] = [parts[place] + parts[place + 1]]
        return [self._numbers[part] for part in parts]


def score_texts(spec: Spec, language: str, texts: Sequence[Tokens], earlier: Tokens) -> Decoding[list[float]]:
    """The log probability of each text, as if the `earlier` one had been said before the window.

    The decoder is rewound only as far as a text differs from the last.
    """
    from rapidfuzz.distance import Prefix

    previous = (spec.start_of_previous, *earlier[-_MOST_EARLIER:]) if earlier else ()
    opening = (*previous, spec.start, *prompt(spec, language))
    room = min(MAX_TOKENS, spec.positions)
    known: dict[Tokens, float] = {}
    loaded: Tokens = ()
    scores = []
    for text in texts:
        tokens = (*opening, *text)[:room]
        prefixes = [tokens[:length] for length in range(len(opening) + 1, len(tokens) + 1)]
        for prefix in prefixes:
            if prefix not in known:
                given = prefix[:-1]
                for position in range(min(Prefix.similarity(loaded, given), len(given) - 1), len(given)):
                    step = yield Read(given[position], position)
                loaded, known[prefix] = given, math.log(step.probabilities[prefix[-1]] + 1e-30)
        scores.append(sum(known[prefix] for prefix in prefixes))
    return scores
