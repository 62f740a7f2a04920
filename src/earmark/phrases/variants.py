"""Find the candidates that name one thing, such as an acronym and its words."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import TypeAlias

import numpy as np

from earmark.phrases.description import Description
from earmark.phrases.features_pairs import pair_features
from earmark.phrases.network import Network
from earmark.text import Token, language_for
from earmark.text.arrays import Array, descending, logistic
from earmark.text.regional import one_spelling

Rewordings: TypeAlias = dict[int, dict[int, bool]]

LIKELY_SAME = 0.42
"""Above this chance, two phrases are not both listed."""
_SURELY_SAME = 0.58
"""A single word has many uses, so its mentions go to another entry only above this."""
_COMPARED = 60
_SIDE_BY_SIDE = 4
_LONGEST_ACRONYM = 6
# Cosines between the meanings of an acronym and its words.
_CLOSE_IN_MEANING, _RELATED_IN_MEANING = 0.5, 0.3


def rewordings(description: Description, logits: Array, same: Network) -> Rewordings:
    """For each of the best English candidates, those that may name the same thing, and which surely do."""
    best = descending(logits)[:_COMPARED]
    best = best[description.is_english(best)]
    if not len(best):
        return {}
    odds = same.logits_of(pair_features(description, best)).reshape(len(best), -1)
    chances = logistic((odds + odds.T) / 2)
    is_sure = (chances > _SURELY_SAME) | (description.candidates.lengths[best] > 1)
    return {
        candidate: dict(zip(best[likely].tolist(), sure[likely].tolist(), strict=True))
        for candidate, likely, sure in zip(best.tolist(), chances > LIKELY_SAME, is_sure, strict=True)
    }


def group_variants(description: Description, shortlist: Sequence[int]) -> dict[int, list[int]]:
    """For each candidate of the shortlist, all that name the same thing, itself among them."""
    candidates, tokens = description.candidates, description.tokens
    edges = candidates.words[shortlist][:, [0, -1]].tolist()
    phrases = {
        candidate: tokens[first : last + 1] for candidate, (first, last) in zip(shortlist, edges, strict=True)
    }
    by_wording = defaultdict(list)
    for candidate, phrase in phrases.items():
        by_wording[_wording(phrase)].append(candidate)
    groups = {candidate: group for group in by_wording.values() for candidate in group}
    for acronym, words in _acronyms(description, phrases):
        if groups[acronym] is not groups[words]:
            merged = groups[acronym] + groups[words]
            groups |= dict.fromkeys(merged, merged)
    return groups


def _wording(phrase: Sequence[Token]) -> tuple[str, ...]:
    language = phrase[0].language
    words = [token for token in phrase if language.stop_words.get(token.key) != "article"]
    if language.code != "en":
        return tuple(token.key for token in words)
    keys = [_regional_key(token.text, token.key) for token in words]
    # "size of the buttons" is "button size", but a "control system" is not "system control".
    if "of" in keys:
        of = keys.index("of")
        keys = keys[of + 1 :] + keys[:of]
    return tuple(keys)


@lru_cache(maxsize=1 << 14)
def _regional_key(word: str, key: str) -> str:
    respelt = one_spelling(word.lower())
    return key if respelt == word.lower() else language_for("en").stem(respelt)


def _acronyms(description: Description, phrases: dict[int, list[Token]]) -> Iterator[tuple[int, int]]:
    spelled_out = defaultdict(list)
    for candidate, phrase in phrases.items():
        if len(phrase) > 1:
            for initials in {_initials(phrase), _initials(token for token in phrase if not token.is_stop)}:
                spelled_out[initials].append(candidate)
    for candidate, phrase in phrases.items():
        written = phrase[0].text.replace(".", "")
        letters = written.removesuffix("s") if written[:-1].isupper() else written
        if len(phrase) == 1 and len(letters) <= _LONGEST_ACRONYM:
            for words in spelled_out.get(letters.lower(), ()):
                if _stands_for(description, candidate, words, letters, phrases[words]):
                    yield candidate, words
                    break


def _initials(tokens: Iterable[Token]) -> str:
    return "".join(part[0].lower() for token in tokens for part in token.text.split("-"))


def _stands_for(
    description: Description, acronym: int, words: int, letters: str, phrase: Sequence[Token]
) -> bool:
    """Initials match by chance too ("PC", "pork chop"), so ask for a second sign."""
    candidates, vectors = description.candidates, description.vectors
    places, spans = candidates.first[candidates.mentions(acronym)], candidates.mentions(words)
    gaps = np.arange(1, _SIDE_BY_SIDE + 1)
    beside = np.r_[candidates.first[spans, None] - gaps, candidates.last[spans, None] + gaps]
    side_by_side = bool(np.isin(places, beside).any())
    likeness = 0.0 if vectors is None else float(np.dot(*vectors[[acronym, words]]))
    if len(letters) == 2 or not letters.isupper():
        return (side_by_side and (len(letters) > 2 or letters.isupper())) or likeness > _CLOSE_IN_MEANING
    is_name_or_term = phrase[-1].text.istitle() or candidates.counts[words] > 1
    return side_by_side or likeness > _RELATED_IN_MEANING or is_name_or_term
