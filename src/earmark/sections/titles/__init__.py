"""A title for each section, in words that were said there.

`grammar` picks out every stretch that could be a heading. Two networks, which learnt from people's headings
and a language model's grades, draw up the `shortlist`. The `judge` picks among that, the section's
keyphrases, and pairs of noun phrases.
"""

import heapq
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, pairwise

from earmark.sections.titles.finalists import finalists
from earmark.sections.titles.judge import shipped_judge
from earmark.sections.titles.speech import Speech
from earmark.text import Language, TextView

_LISTED_PHRASES, _LISTED_LETTERS = 3, 48
_ECHO = 0.8
"""The log-odds that a title loses for being mostly the words of another."""


def find_titles(
    view: TextView, borders: Sequence[int], phrases: Sequence[Sequence[str]], avoid: Iterable[str]
) -> list[str]:
    """No two are alike. Where nothing said has the shape of a heading, a section's `phrases` stand in."""
    language, speech = view.language, Speech(view, tuple(avoid))
    edges = [*view.tokens.word.searchsorted(borders).tolist(), len(view.tokens)]
    offers = []
    for section, (start, stop) in enumerate(pairwise(edges)):
        if language.code == "en" and stop > start:
            found = spoken_titles(speech, slice(start, stop), phrases[section])
            offers += [(odds, section, text) for text, odds in found.items()]
    lists = ((section, text) for section, own in enumerate(phrases) for text in _lists(own, language))

    titles: dict[int, str] = {}
    taken: set[frozenset[str]] = set()
    for section, text in chain(_best_first(offers, titles, taken, language), lists):
        if section not in titles and (gist := _gist(text, language)) not in taken:
            # "iPhone" and "mRNA" keep their spelling.
            titles[section] = language.capitalised(text) if text.split()[0].islower() else text
            taken.add(gist)
    return [titles.get(section, f"Section {section + 1}") for section in range(len(borders))]


def spoken_titles(speech: Speech, part: slice, phrases: Sequence[str]) -> dict[str, float]:
    """Some titles for these tokens, with their log-odds. `phrases` are the section's keyphrases."""
    if not (found := finalists(speech, part, phrases)):
        return {}
    odds = shipped_judge().logits(found.features) - found.doubt
    titles: dict[str, float] = {}
    for text, own in zip(found.shown, odds.tolist(), strict=True):
        if text:
            titles[text] = max(own, titles.get(text, own))
    return titles


def _best_first(
    offers: Iterable[tuple[float, int, str]],
    titled: Collection[int],
    taken: Collection[frozenset[str]],
    language: Language,
) -> Iterator[tuple[int, str]]:
    """Sections and their titles. `titled` and `taken` grow meanwhile, and an echo of a taken title waits."""
    queue = sorted((-odds, section, text, False) for odds, section, text in offers)
    while queue:
        loss, section, text, has_waited = heapq.heappop(queue)
        if section in titled:
            continue
        gist = _gist(text, language)
        if has_waited or not any(_echoes(gist, other) for other in taken):
            yield section, text
        else:
            heapq.heappush(queue, (loss + _ECHO, section, text, True))


def _echoes(gist: frozenset[str], other: frozenset[str]) -> bool:
    return len(gist & other) >= max(len(gist | other) / 2, 2)


def _lists(phrases: Sequence[str], language: Language) -> Iterator[str]:
    """From each phrase on, the first few that share no word, as many as fit on a short line."""
    for first, leader in enumerate(phrases):
        parts = [leader]
        for phrase in phrases[first + 1 :]:
            said = language.fold(" ".join(parts))
            if len(parts) == _LISTED_PHRASES or len(said) + len(phrase) > _LISTED_LETTERS:
                break
            if set(said.split()).isdisjoint(language.fold(phrase).split()):
                parts.append(phrase)
        yield ", ".join(parts)


def _gist(title: str, language: Language) -> frozenset[str]:
    """Two titles are alike if they differ only in order, inflection and stop words."""
    words = [word.strip(",:?") for word in title.split()]
    return frozenset(language.stem(word) for word in words if not language.is_stop(word))
