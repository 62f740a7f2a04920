"""How long each speaker talks, and which keyphrases are their own."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from earmark.core.records import Keyphrase, Speaker
from earmark.core.talk import talk_of, talk_time
from earmark.text import Language, TextView

PHRASES = 5
_WORDS_PER_PHRASE = 25
"""Someone who says little gets few phrases, since the rest would be incidental."""


def describe_speakers(view: TextView, ranked: Sequence[Keyphrase]) -> tuple[Speaker, ...]:
    """In order of appearance. A phrase belongs to whoever says it more often than anyone else does."""
    words = view.transcript.words
    talk = talk_of(words)
    if not talk:
        return ()
    said = Counter(word.speaker for word in words)
    names = [_stems(name, view.language) for name in talk]
    weights: dict[str | None, dict[str, float]] = defaultdict(dict)
    for phrase in ranked:
        counts = Counter(words[mention.span[0]].speaker for mention in phrase.mentions)
        (owner, most), *others = counts.most_common(2)
        is_tied = any(count == most for _, count in others)
        # People address each other by name, which says nothing of their subject.
        stems = _stems(phrase.text, view.language)
        if not is_tied and not any(stems <= name for name in names):
            weights[owner][phrase.text] = phrase.score * math.sqrt(most / len(phrase.mentions))

    def own_phrases(name: str) -> tuple[str, ...]:
        best_first = sorted(weights[name], key=weights[name].__getitem__, reverse=True)
        return _distinct(best_first, view.language, min(PHRASES, math.ceil(said[name] / _WORDS_PER_PHRASE)))

    return tuple(Speaker(name, talk_time(stretches), own_phrases(name)) for name, stretches in talk.items())


def _distinct(phrases: Iterable[str], language: Language, count: int) -> tuple[str, ...]:
    """The first few, less any that is part of an earlier one or contains it."""
    kept: dict[str, set[str]] = {}
    for phrase in phrases:
        stems = _stems(phrase, language)
        if not any(stems <= earlier or earlier <= stems for earlier in kept.values()):
            kept[phrase] = stems
        if len(kept) == count:
            break
    return tuple(kept)


def _stems(text: str, language: Language) -> set[str]:
    return set(map(language.stem, text.split()))
