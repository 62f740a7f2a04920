"""What the encoder made of a transcript: of each short span, each sentence and each passage."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
import xxhash

from earmark.core.records import Word
from earmark.text.arrays import Array, Flags, Indexes, unit_vectors
from earmark.text.encoder.model import DIMENSIONS, OUTPUTS, VERDICTS, Encoder, shipped_encoder
from earmark.text.encoder.script import LONGEST_SPAN, Script, make_script, plain_inputs
from earmark.text.tokens import Tokens

_CLOSING_ODDS = -0.5
"""Where there is no punctuation, a sentence ends if the log-odds are above this, and the best nearby."""
_SHORTEST_GUESSED_SENTENCE = 3
_BYTE_STEPS = 500
"""In a unit of a token's vector. Hardly any axis is beyond a quarter, so a byte holds it."""


@dataclass(frozen=True, eq=False)
class Stretches:
    """Sentences or passages, which lie end to end."""

    starts: Indexes
    """The first token of each, and then the number of tokens."""
    vectors: Array
    """The meaning of each, as a unit vector in 16 bits. The dot product of two is their likeness."""

    def __len__(self) -> int:
        return len(self.vectors)

    def mean(self, values: Array) -> Array:
        """For each, the mean of a value over its tokens."""
        means: Array = np.add.reduceat(values, self.starts[:-1], dtype=np.float32) / np.diff(self.starts)
        return means

    def holding(self, tokens: Array) -> Indexes:
        return np.searchsorted(self.starts, tokens, "right") - 1


@dataclass(frozen=True, eq=False)
class Reading:
    """All is zero for a passage with no English in it."""

    spans: Array
    """`spans[first, length - 1]` holds the encoder's outputs for so many tokens from the first."""
    sentences: Stretches
    """As they are written, or as the encoder would write them where there is no punctuation."""
    passages: Stretches
    """Of about ninety words each."""
    token_bytes: Sequence[Array]
    """Each passage's tokens as vectors. They are the bulk of a reading, so they are never joined."""

    def token_vectors(self, tokens: Array) -> Array:
        """What each of these tokens means where it stands, as a unit vector."""
        passages = self.passages.holding(tokens)
        places = zip(passages.tolist(), (tokens - self.passages.starts[passages]).tolist(), strict=True)
        return np.array([self.token_bytes[passage][row] for passage, row in places], np.float32) / _BYTE_STEPS

    def of_spans(self, first: Array, last: Array) -> Array:
        """A row of outputs for each span, given by its first and last token."""
        rows: Array = self.spans[first, last - first].astype(np.float32)
        return rows

    def of_tokens(self, verdict: str) -> Array:
        """One of the `VERDICTS` for each token."""
        return self.spans[:, 0, VERDICTS.index(verdict)].astype(np.float32)


class _Passage(NamedTuple):
    spans: Array
    ends_sentence: Flags
    parts: Array
    """The summed meaning of each sentence, or of as much of it as the passage holds."""
    vector: Array
    token_bytes: Array


Memory: TypeAlias = dict[int, _Passage]
"""The passages that were last read, so that a few changed words do not cost a whole reading."""


def read(
    tokens: Tokens, words: Sequence[Word], is_punctuated: Flags, memory: Memory, threads: int = 1
) -> Reading:
    """There must be some tokens. `is_punctuated` has a flag for each word."""
    encoder = shipped_encoder()
    script = make_script(tokens, words, encoder.wordpieces)
    passages, is_bare = list(script.passages()), ~is_punctuated[tokens.word]
    is_english = tokens.column(lambda form: form.language.code == "en")

    def recall_or_read(passage: slice) -> tuple[int, _Passage]:
        if not is_english[passage].any():
            return 0, _unread(script.ends_sentence[passage])
        inputs = script.inputs(passage)
        key = xxhash.xxh3_128_intdigest(
            b"".join(map(np.ndarray.tobytes, [*inputs.values(), is_bare[passage]]))
        )
        return key, memory.get(key) or _read_passage(encoder, script, passage, inputs, is_bare[passage])

    with ThreadPoolExecutor(threads) as pool:
        keys, found = zip(*pool.map(recall_or_read, passages), strict=True)
    passage_starts = np.array([*(passage.start for passage in passages), len(tokens)])
    spans = np.concatenate([one.spans for one in found])
    memory.clear()
    # As views of the joined array, they take no memory of their own.
    memory |= {key: one._replace(spans=spans[at]) for key, one, at in zip(keys, found, passages, strict=True)}
    whole_passages = Stretches(passage_starts, np.array([one.vector for one in found]))
    return Reading(
        spans, _sentences(found, passage_starts), whole_passages, [one.token_bytes for one in found]
    )


def meanings(texts: Iterable[str]) -> Array:
    """A unit vector for each short text, such as a question or a title, to set beside those of a reading."""
    encoder = shipped_encoder()
    vectors = [encoder(plain_inputs(text, encoder.wordpieces)).passage for text in texts]
    return unit_vectors(np.array(vectors, np.float32).reshape(-1, DIMENSIONS))


def _read_passage(
    encoder: Encoder, script: Script, passage: slice, inputs: dict[str, Array], is_bare: Flags
) -> _Passage:
    outputs = encoder(inputs)
    spans = outputs.spans.reshape(len(is_bare), LONGEST_SPAN, -1)
    guessed = _peaks(spans[:, 0, VERDICTS.index("closes")]) & is_bare
    ends_sentence = script.ends_sentence[passage] | guessed
    firsts = inputs["first"][::LONGEST_SPAN]
    parts = np.add.reduceat(outputs.meanings[:-1], firsts[np.r_[True, ends_sentence[:-1]]])
    of_tokens = _BYTE_STEPS * unit_vectors(np.add.reduceat(outputs.meanings[:-1], firsts))
    vector = unit_vectors(outputs.passage[None])[0]
    return _Passage(
        spans.astype(np.float16),
        ends_sentence,
        parts.astype(np.float16),
        vector.astype(np.float16),
        of_tokens.round().clip(-127, 127).astype(np.int8),
    )


def _unread(ends_sentence: Flags) -> _Passage:
    spans = np.zeros((len(ends_sentence), LONGEST_SPAN, len(OUTPUTS)), np.float16)
    parts = np.zeros((ends_sentence[:-1].sum() + 1, DIMENSIONS), np.float16)
    return _Passage(spans, ends_sentence, parts, parts[0], np.zeros((len(spans), DIMENSIONS), np.int8))


def _peaks(odds: Array) -> Flags:
    reach = _SHORTEST_GUESSED_SENTENCE - 1
    nearby = np.lib.stride_tricks.sliding_window_view(np.pad(odds, reach, "edge"), 2 * reach + 1)
    return np.asarray((odds > _CLOSING_ODDS) & (odds >= nearby.max(axis=1)))


def _sentences(passages: Sequence[_Passage], passage_starts: Indexes) -> Stretches:
    ends = np.concatenate([passage.ends_sentence for passage in passages])
    starts = np.r_[0, np.flatnonzero(ends) + 1]
    part_starts = np.union1d(starts, passage_starts)
    parts = np.concatenate([passage.parts for passage in passages])
    sums = np.add.reduceat(parts, np.searchsorted(part_starts, starts[:-1]), dtype=np.float32)
    return Stretches(starts, unit_vectors(sums).astype(np.float16))
