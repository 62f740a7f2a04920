"""The keyphrases that set each section apart."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from earmark.core.records import Keyphrase
from earmark.text import Language, TextView
from earmark.text.unsaid import unsaid_words

PHRASES = 5
FEWEST_PHRASES = 2
"""A section with fewer ranked phrases than this borrows its commonest words."""


def distinctive_phrases(
    keyphrases: Sequence[Keyphrase], view: TextView, borders: Sequence[int]
) -> list[tuple[str, ...]]:
    """For each section, the good phrases that are said often in it and seldom elsewhere."""
    if len(borders) == 1 and keyphrases:
        return [tuple(keyphrase.text for keyphrase in keyphrases[:PHRASES])]
    tokens, language, is_unsaid = view.tokens, view.language, unsaid_words(view.transcript)
    weights: list[dict[str, float]] = [{} for _ in borders]
    for keyphrase in keyphrases:
        starts = [mention.span[0] for mention in keyphrase.mentions]
        counts = Counter(bisect_right(borders, start) - 1 for start in starts if not is_unsaid[start])
        for section, count in counts.items():
            share = count / len(keyphrase.mentions)
            weights[section][keyphrase.text] = math.sqrt(keyphrase.score) * share * math.log1p(count)
    ranked = [sorted(weight, key=weight.__getitem__, reverse=True) for weight in weights]
    chosen = [_without_echoes(phrases, language) for phrases in ranked]
    firsts = tokens.word.searchsorted(borders).tolist()
    for section, (first, stop) in enumerate(pairwise([*firsts, len(tokens)])):
        if len(chosen[section]) < FEWEST_PHRASES:
            own = zip(tokens[first:stop], is_unsaid[tokens.word[first:stop]], strict=True)
            said = Counter(token.text for token, unsaid in own if not (token.is_stop or unsaid))
            common = [text for text, _ in said.most_common(PHRASES)]
            chosen[section] = _without_echoes([*chosen[section], *common], language)
    return chosen


def _without_echoes(phrases: Iterable[str], language: Language) -> tuple[str, ...]:
    """The first few phrases, less any whose words earlier ones have all said."""
    kept: list[str] = []
    said: set[str] = set()
    for phrase in phrases:
        stems = {language.stem(word) for word in phrase.split()}
        if not stems <= said:
            kept.append(phrase)
            said |= stems
        if len(kept) == PHRASES:
            break
    return tuple(kept)
