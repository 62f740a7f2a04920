"""Whether an English sentence sounds like the opening or the close of a section."""

import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from earmark.sections.gaps import Gaps
from earmark.text import TextView, Tokens
from earmark.text.arrays import Array, Indexes, batches
from earmark.text.hashing import find, hash_spans, hash_words, shorten
from earmark.text.lexicon import shipped_lexicon

ROLES = ("opens", "follows_opening", "closes")
_COMMON = 4.4
"""The Zipf frequency below which all words count as one, since they would tell the subject."""
_OPENING, _READ = 3, 25
"""So many of a sentence's first tokens count as its opening, and so many count at all."""

_SIGNPOSTS = {
    "moves_on": r"mov(?:e|ing) (?:on|to)|(?:turn|come|get|going|go|jump) (?:now |back |on )?(?:in)?to "
    r"(?:the )?(?:next|our|another)|next (?:\w+ )?(?:item|topic|point|thing|one|question|slide|step|part|"
    r"up|section)|switch(?:ing)? gears|wrap(?:ping)? up|to conclude|in conclusion|in summary|finally|lastly|"
    r"speaking of|turning to|brings (?:us|me) to|segue",
    "proposes": r"let's|let me|let us|shall we|should we|maybe we|"
    r"(?:want|wanted|wanna|like|going|gonna|time) (?:to )?(?:talk|ask|discuss|cover|mention|explain|"
    r"look|show|start|get into|go over|touch)",
    "enquires": r"(?:talk|talking|tell (?:us|me)|what|how)(?: \w+){0,3} about|(?:can|could|would) you|"
    r"curious|wondering|question|you mentioned|you said",
    "adds": r"another|the other|other thing|second|third|fourth|last (?:thing|one|point)|one (?:more|last)|"
    r"one (?:of the )?things?|also",
    "resumes": r"^(?:\w+ )?(?:okay|ok|all right|alright|anyway|cool|great|awesome|now|thank you|thanks|"
    r"makes sense|got it|interesting)",
    "so": r"^(?:\w+ ){0,2}so",
    "asks": r"^(?:\w+ ){0,2}(?:what|how|why)",
    "continues": r"^(?:(?:and|so|but) )?(?:it|that|they|this|these|those|he|she|which|because|or|then|if|no|"
    r"yes|exactly|otherwise)",
}
"""Kinds of discourse marker. There are too few borders to learn each phrase on its own."""


@dataclass(frozen=True)
class Sentences:
    """What the linear model reads."""

    rows: Array
    """For each sentence, its vector and what the encoder says of its tokens."""
    grams: Array
    """The hashes of the words and pairs of words in all of them."""
    owners: Indexes
    """The sentence of each gram."""


@dataclass(frozen=True, eq=False)
class Wording:
    """A linear model, with a column for each of `ROLES`."""

    by_row: Array
    grams: Array
    by_gram: Array

    def scores(self, sentences: Sentences) -> Array:
        rows, places = sentences.rows, find(self.grams, sentences.grams)
        scores = np.concatenate(
            [rows[batch].astype(np.float32) @ self.by_row for batch in batches(len(rows))]
        )
        np.add.at(scores, sentences.owners[places >= 0], self.by_gram[places[places >= 0]])
        return scores


def worded(view: TextView, gaps: Gaps, vectors: Array) -> Sentences:
    tokens, outputs = view.tokens, view.reading.spans[:, 0]
    means = gaps.in_each(outputs) / gaps.lengths[:, None]
    rows = np.hstack(
        [vectors, np.tanh(means / 6) / 3, np.tanh(outputs[gaps.starts] / 6) / 3], dtype=np.float16
    )

    spellings = [form.folded for form in tokens.forms]
    is_common = shipped_lexicon().zipf(spellings) >= _COMMON
    hashes = hash_words(np.where(is_common, spellings, "*").tolist())[tokens.form]
    owners = np.arange(len(gaps)).repeat(gaps.lengths)
    depth = np.arange(len(tokens)) - gaps.starts[owners]
    words = np.flatnonzero(depth < _READ)
    pairs = words[depth[words] > 0] - 1
    places = np.r_[words, pairs]
    grams = shorten(np.r_[hashes[words, 0], hash_spans(hashes, pairs, 2)])
    opening = depth[places] < _OPENING
    # Any other number for the same gram marks it as part of an opening.
    return Sentences(rows, np.r_[grams, ~grams[opening]], owners[np.r_[places, places[opening]]])


def signposts(tokens: Tokens, gaps: Gaps) -> dict[str, Array]:
    """For each kind, the sentences that have one."""
    spelt = np.array([form.folded for form in tokens.forms], object)[tokens.form].tolist()
    texts = [" ".join(spelt[start:stop]) for start, stop in pairwise(gaps.edges.tolist())]
    patterns = {name: re.compile(rf"\b(?:{phrases})\b") for name, phrases in _SIGNPOSTS.items()}
    return {name: np.array([bool(one.search(text)) for text in texts]) for name, one in patterns.items()}
