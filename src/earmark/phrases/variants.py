"""Find the candidates that name one thing, such as an acronym and its words."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from earmark.phrases.scoring import Description
from earmark.text import Token

# On stems: colour, organis(e), analys(e), centr(e).
_BRITISH = re.compile(r"(?<=\w{3})our(?=$|it|ab)|(?<=\w{3})[iy]s$|(?<=\w{2}t)r$")
_AMERICAN = {"our": "or", "is": "", "ys": "yz", "r": "er"}
_SIDE_BY_SIDE = 4
_LONGEST_ACRONYM = 6


def spoken(description: Description, candidate: int) -> list[Sequence[Token]]:
    """The tokens of each mention."""
    candidates, tokens = description.candidates, description.text.tokens
    mentions = candidates.mentions(candidate)
    spans = zip(candidates.first[mentions].tolist(), candidates.last[mentions].tolist(), strict=True)
    return [tokens[first : last + 1] for first, last in spans]


def group_variants(description: Description, shortlist: Sequence[int]) -> dict[int, list[int]]:
    """For each candidate of the shortlist, all that name the same thing, itself among them."""
    candidates, tokens = description.candidates, description.text.tokens
    edges = candidates.words[shortlist][:, [0, -1]].tolist()
    phrases = {
        candidate: tokens[first : last + 1] for candidate, (first, last) in zip(shortlist, edges, strict=True)
    }
    by_wording = defaultdict(list)
    for candidate, phrase in phrases.items():
        by_wording[_wording(phrase, description)].append(candidate)
    groups = {candidate: group for group in by_wording.values() for candidate in group}
    for acronym, words in _acronyms(description, phrases):
        if groups[acronym] is not groups[words]:
            merged = groups[acronym] + groups[words]
            groups |= dict.fromkeys(merged, merged)
    return groups


def _wording(phrase: Sequence[Token], description: Description) -> tuple[str, ...]:
    language = description.text.language
    keys = [token.key for token in phrase if language.stop_words.get(token.key) != "article"]
    if language.code != "en":
        return tuple(keys)
    keys = [_BRITISH.sub(lambda ending: _AMERICAN[ending[0]], key) for key in keys]
    # "size of the buttons" is "button size", but a "control system" is not "system control".
    return (*keys[keys.index("of") + 1 :], *keys[: keys.index("of")]) if "of" in keys else tuple(keys)


def _acronyms(description: Description, phrases: dict[int, Sequence[Token]]) -> Iterator[tuple[int, int]]:
    spelled_out = defaultdict(list)
    for candidate, phrase in phrases.items():
        parts = [(part[0].lower(), token.is_stop) for token in phrase for part in token.text.split("-")]
        if len(phrase) > 1:
            for initials in {"".join(p for p, _ in parts), "".join(p for p, is_stop in parts if not is_stop)}:
                spelled_out[initials].append(candidate)
    for candidate, phrase in phrases.items():
        written = phrase[0].text.replace(".", "")
        letters = written.removesuffix("s") if written[:-1].isupper() else written
        if len(phrase) == 1 and len(letters) <= _LONGEST_ACRONYM:
            for words in spelled_out.get(letters.lower(), ()):
                if _stands_for(description, candidate, words, letters, phrases[words]):
                    yield candidate, words
                    break


def _stands_for(
    description: Description, acronym: int, words: int, letters: str, phrase: Sequence[Token]
) -> bool:
    """Initials match by chance too ("PC", "pork chop"), so ask for a second sign."""
    candidates, vectors = description.candidates, description.vectors
    places, spans = candidates.first[candidates.mentions(acronym)], candidates.mentions(words)
    gaps = np.maximum(places[:, None] - candidates.last[spans], candidates.first[spans] - places[:, None])
    side_by_side = bool(((gaps > 0) & (gaps <= _SIDE_BY_SIDE)).any())
    likeness = 0.0 if vectors is None else float(vectors[acronym] @ vectors[words])
    if len(letters) == 2 or not letters.isupper():
        return (side_by_side and (len(letters) > 2 or letters.isupper())) or likeness > 0.5
    return side_by_side or likeness > 0.3 or phrase[-1].text.istitle() or candidates.counts[words] > 1
