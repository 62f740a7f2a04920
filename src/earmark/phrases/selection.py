"""Draw up the list: one entry for each thing, and none that nearly repeats a better one."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from earmark.phrases.hashing import Array
from earmark.phrases.scoring import Description
from earmark.phrases.variants import group_variants, spoken
from earmark.text import Exclusions, Token, join_tokens

# A phrase that is part of another repeats it if the longer one accounts for this share of its mentions.
_REPEAT_SHARE = 0.5
# Log-odds lost for holding or being held by a listed phrase, and for having every mention overlap one.
_NESTED_COST = 0.3
_OVERLAP_COST = 0.5


class Entry(NamedTuple):
    candidate: int
    text: str
    odds: float
    mentions: list[Sequence[Token]]


class _Listed(NamedTuple):
    stems: frozenset[str]
    mentions: int
    tokens: frozenset[int]


def select(
    description: Description, odds: Array, shortlist: Array, exclusions: Exclusions
) -> Iterator[Entry]:
    """Entries, best first. Each depends only on those before it."""
    variants = group_variants(description, shortlist.tolist())
    listed: defaultdict[str, list[_Listed]] = defaultdict(list)
    done: set[int] = set()
    # Ties go to the phrase said first. A sorted list is a heap.
    starts = description.candidates.words[:, 0]
    order = np.lexsort((starts, -odds)).tolist()
    heap = list(zip((-odds[order]).tolist(), range(len(order)), order, strict=True))
    while heap:
        bound, place, candidate = heapq.heappop(heap)
        if candidate in done:
            continue
        cost = _cost(_as_listed(description, candidate), listed)
        if cost is None:
            continue
        if heap and cost - float(odds[candidate]) > max(bound, heap[0][0]):
            heapq.heappush(heap, (cost - float(odds[candidate]), place, candidate))
            continue
        group = [variant for variant in variants.get(candidate, [candidate]) if variant not in done]
        done.update(group)
        mentions = {variant: spoken(description, variant) for variant in group}
        if exclusions and any(
            join_tokens(span) in exclusions for spans in mentions.values() for span in spans
        ):
            continue
        for variant in group:
            phrase = _as_listed(description, variant)
            for stem in phrase.stems:
                listed[stem].append(phrase)
        merged = sorted(
            (span for spans in mentions.values() for span in spans), key=lambda span: span[0].word
        )
        text = commonest_form(mentions[candidate], description.text.language.code)
        yield Entry(candidate, text, float(odds[candidate]) - cost, merged)


def commonest_form(mentions: Sequence[Sequence[Token]], language: str) -> str:
    """The commonest wording, in its commonest capitals; of two as common, the one with fewer."""
    forms = Counter(map(join_tokens, mentions))
    if language == "en":
        forms = Counter(form.removesuffix("'s").removesuffix("’s").rstrip("'’") for form in forms.elements())
    wording = Counter(form.lower() for form in forms.elements()).most_common(1)[0][0]
    return max((form for form in forms if form.lower() == wording), key=lambda form: (forms[form], form))


def _as_listed(description: Description, candidate: int) -> _Listed:
    candidates, tokens = description.candidates, description.text.tokens
    mentions = candidates.mentions(candidate)
    first, last = candidates.first[mentions].tolist(), candidates.last[mentions].tolist()
    words = tokens[first[0] : last[0] + 1]
    stems = frozenset(part for token in words if not token.is_stop for part in token.key.split("-"))
    covered = frozenset(
        place for start, end in zip(first, last, strict=True) for place in range(start, end + 1)
    )
    return _Listed(stems, len(first), covered)


def _cost(phrase: _Listed, listed: dict[str, list[_Listed]]) -> float | None:
    """The log-odds that a phrase loses to the list so far; None if it is a near-repeat."""
    cost = 0.0
    for other in (other for stem in phrase.stems for other in listed.get(stem, ())):
        overlap = len(phrase.tokens & other.tokens)
        nested = phrase.stems <= other.stems or other.stems <= phrase.stems
        shorter = min(phrase, other, key=lambda entry: (len(entry.stems), -entry.mentions))
        if nested and overlap >= _REPEAT_SHARE * len(shorter.tokens):
            return None
        if not nested and overlap >= _REPEAT_SHARE * max(len(phrase.tokens), len(other.tokens)):
            return None
        cost = max(cost, _NESTED_COST * nested + _OVERLAP_COST * overlap / len(phrase.tokens))
    return cost
