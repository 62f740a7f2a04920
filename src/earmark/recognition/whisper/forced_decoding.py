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

_CHUNK = re.compile(r"'(?:[stmd]|re|ve|ll)| ?[^\W\d_]+| ?\d+| ?(?:[^\s\w]|_)+")


class Tokenizer:
    """Whisper's byte-pair encoding, from its pieces alone: a tokenizer is slow to load."""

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


class ForcedDecoder:
    """Rewinds the decoder only as far as a text differs from the last one, and never asks twice."""

    def __init__(self, spec: Spec, language: str) -> None:
        self._prompt = (spec.start, *prompt(spec, language))
        self.room = min(MAX_TOKENS, spec.positions) - len(self._prompt)
        self._loaded: Tokens = ()
        self._known: dict[Tokens, float] = {}

    def log_probability(self, given: Tokens, text: Tokens, floor: float = -math.inf) -> Decoding[float]:
        """The log probability that `text` follows `given`; minus infinity once it falls below `floor`."""
        total, before = 0.0, (*self._prompt, *given)
        for token in text[: max(self.room - len(given), 0)]:
            if (after := (*before, token)) not in self._known:
                shared = min(len(self._loaded), len(before) - 1)
                while before[:shared] != self._loaded[:shared]:
                    shared -= 1
                for position in range(shared, len(before)):
                    step = yield Read(before[position], position)
                self._loaded, self._known[after] = before, math.log(step.probabilities[token] + 1e-30)
            total, before = total + self._known[after], after
            if total < floor:
                return -math.inf
        return total


def score_texts(spec: Spec, language: str, texts: Sequence[Tokens]) -> Decoding[list[float]]:
    decoder, scores = ForcedDecoder(spec, language), []
    for text in texts:
        scores.append((yield from decoder.log_probability((), text)))
    return scores
