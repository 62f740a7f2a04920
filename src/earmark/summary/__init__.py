"""Key sentences for a whole transcript and for its sections, and a quote for each keyphrase."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from earmark.core.records import Keyphrase, Section, Sentence, joined
from earmark.text import TextView

__all__ = ["Summariser"]

_FEWEST_WORDS, _MOST_WORDS = 6, 35


class Summariser:
    def __init__(self, view: TextView, ranked: Sequence[Keyphrase]) -> None:
        tokens, words = view.tokens, view.transcript.words
        self._sentences: list[Sentence] = []
        self._stems: list[set[int]] = []
        self._counts = tokens.stem_counts if len(tokens) else np.zeros(0)
        start = 0
        for stop in (np.flatnonzero(tokens.ends_sentence) + 1).tolist():
            said = [words[place] for place in dict.fromkeys(tokens.word[start:stop].tolist())]
            if _FEWEST_WORDS <= len(said) <= _MOST_WORDS and said[0].speaker == said[-1].speaker:
                span = (int(tokens.word[start]), int(tokens.last_word[stop - 1]) + 1)
                text = joined(word.text for word in said)
                self._sentences.append(Sentence(text, said[0].start, said[-1].end, span, said[0].speaker))
                self._stems.append(set(tokens.stem[start:stop][tokens.is_content[start:stop]].tolist()))
            start = stop

    def summary(self, count: int | None = None) -> tuple[Sentence, ...]:
        """Best first, so that a shorter summary is the start of a longer one."""
        return self._best(list(range(len(self._sentences))), count or 5)

    def summarised(self, section: Section) -> Section:
        return replace(section, summary=self._best(self._within(*section.span), 2))

    def quoted(self, phrase: Keyphrase) -> Keyphrase:
        first, stop = phrase.best_mention.span
        holding = (one for one in self._sentences if one.span[0] <= first and stop <= one.span[1])
        return replace(phrase, quote=next(holding, None))

    def _within(self, first: int, stop: int) -> list[int]:
        return [at for at, one in enumerate(self._sentences) if first <= one.span[0] and one.span[1] <= stop]

    def _best(self, among: list[int], count: int) -> tuple[Sentence, ...]:
        left = self._counts.copy()
        chosen: list[Sentence] = []
        while among and len(chosen) < count:
            best = max(among, key=lambda at: sum(left[stem] for stem in self._stems[at]))
            among.remove(best)
            chosen.append(self._sentences[best])
            left[list(self._stems[best])] = 0
        return tuple(chosen)
