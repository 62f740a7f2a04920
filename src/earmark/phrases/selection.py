"""Draw up the list: one entry for each thing, and none that nearly repeats a better one."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from earmark.phrases.description import Description
from earmark.phrases.variants import Rewordings, group_variants
from earmark.text import Exclusions, Token, Tokens, join_tokens
from earmark.text.arrays import Array

# Two phrases repeat each other if this share of their words in the transcript are the very same words.
_REPEAT_SHARE = 0.5
# "Arch Linux" may stand beside "Linux" only as a topic in its own right, said this often.
_OWN_MENTIONS = 2


class Entry(NamedTuple):
    candidate: int
    text: str
    mentions: list[slice]
    """Of the tokens."""
    logit: float


class _Footprint(NamedTuple):
    stems: frozenset[str]
    tokens: frozenset[int]
    mentions: int
    excluded: bool = False


def select(
    description: Description,
    logits: Array,
    shortlist: Array,
    exclusions: Exclusions,
    rewordings: Rewordings,
) -> Iterator[Entry]:
    """Entries, best first. Each depends only on those before it, and takes in its `rewordings`."""
    tokens, candidates = description.tokens, description.candidates
    variants = group_variants(description, shortlist.tolist())
    listed: defaultdict[int, list[_Footprint]] = defaultdict(list)
    done: set[int] = set()

    def with_variants(candidate: int) -> list[int]:
        return [candidate, *(other for other in variants.get(candidate, ()) if other != candidate)]

    def is_excluded(group: Sequence[int]) -> bool:
        spans = (span for member in group for span in candidates.spans(member)) if exclusions else ()
        return any(wording in exclusions for wording in {join_tokens(tokens[span]) for span in spans})

    # Ties go to the phrase said first.
    for candidate in np.lexsort((candidates.words[:, 0], -logits)).tolist():
        footprint = _footprint(description, candidate)
        touching = {other for token in footprint.tokens for other in listed.get(token, ())}
        if candidate in done or any(_repeats(footprint, other) for other in touching):
            continue
        group = with_variants(candidate)
        done.update(group)
        excluded = is_excluded(group)
        for variant in group:
            footprint = _footprint(description, variant)._replace(excluded=excluded)
            for token in footprint.tokens:
                listed[token].append(footprint)
        if excluded:
            continue
        spans = [span for member in group for span in candidates.spans(member)]
        for other, is_sure in [pair for member in group for pair in rewordings.get(member, {}).items()]:
            reworded = with_variants(other)
            if done.isdisjoint(reworded) and not is_excluded(reworded):
                done.update(reworded)
                others = (span for member in reworded for span in candidates.spans(member) if is_sure)
                spans += [span for span in others if _stands_alone(tokens, span)]
        wording = _commonest_form([tokens[span] for span in candidates.spans(candidate)])
        yield Entry(candidate, wording, _apart(spans), float(logits[candidate]))


def _stands_alone(tokens: Tokens, span: slice) -> bool:
    """With no word before it that may make it another thing, as "white" does "blood cells"."""
    return not span.start or bool(tokens.ends_run[span.start - 1] or not tokens.is_content[span.start - 1])


def _apart(mentions: Iterable[slice]) -> list[slice]:
    """In order, less any that shares a token with one given before it."""
    taken: set[int] = set()
    kept = []
    for span in mentions:
        if taken.isdisjoint(places := range(span.start, span.stop)):
            taken.update(places)
            kept.append(span)
    return sorted(kept, key=attrgetter("start"))


def _commonest_form(mentions: Sequence[Sequence[Token]]) -> str:
    """The commonest wording, in its commonest capitals; of two as common, the one with fewer."""
    language, forms = mentions[0][0].language, Counter(map(join_tokens, mentions))
    # "Morote's capture" is about Morote, but "McDonald's" is never said any other way.
    is_name = len(forms) == 1 and (len(mentions) > 1 or mentions[0][-1].ends_run)
    if language.code == "en" and not is_name:
        forms = Counter(form.removesuffix("'s").removesuffix("’s").rstrip("'’") for form in forms.elements())
    wording = Counter(language.fold(form) for form in forms.elements()).most_common(1)[0][0]
    casings = [form for form in forms if language.fold(form) == wording]
    return max(casings, key=lambda form: (forms[form], form))


def _footprint(description: Description, candidate: int) -> _Footprint:
    spans = description.candidates.spans(candidate)
    content = (token for token in description.tokens[spans[0]] if not token.is_stop)
    stems = frozenset(part for token in content for part in token.key.split("-"))
    places = frozenset(place for span in spans for place in range(span.start, span.stop))
    return _Footprint(stems, places, len(spans))


def _repeats(phrase: _Footprint, listed: _Footprint) -> bool:
    """Whether a phrase adds too little to one that it overlaps somewhere."""
    shared = len(phrase.tokens & listed.tokens)
    if listed.excluded:
        # Its pieces must not stand in for it, but to exclude "Linux" is not to exclude "Arch Linux".
        is_piece = phrase.stems <= listed.stems and shared >= _REPEAT_SHARE * len(phrase.tokens)
        return is_piece or (len(listed.stems) > 1 and listed.stems <= phrase.stems)
    if phrase.stems <= listed.stems or listed.stems <= phrase.stems:
        shorter, longer = sorted((phrase, listed), key=lambda footprint: len(footprint.stems))
        return longer.mentions < _OWN_MENTIONS or shared >= _REPEAT_SHARE * len(shorter.tokens)
    return shared >= _REPEAT_SHARE * max(len(phrase.tokens), len(listed.tokens))
