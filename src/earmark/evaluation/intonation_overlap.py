"""Table II of Lezhenin et al.: how many keywords several methods share with a reference and each other."""

from collections.abc import Iterable, Mapping
from itertools import combinations

from earmark.evaluation.metrics import keywords, stems


def overlaps(
    lists: Mapping[str, Iterable[str]], *, language: str = "en", by_word: bool = False
) -> dict[str, int]:
    """The size of each named list, of what each pair shares and of the core that all share.

    Phrases match whole, whatever their case and inflection; with `by_word`, their single words do.
    """
    sets: dict[str, set[str]] = {
        name: keywords(phrases, language)
        if by_word
        else {" ".join(stems(one, language)) for one in phrases} - {""}
        for name, phrases in lists.items()
    }
    counts = {name: len(members) for name, members in sets.items()}
    for first, second in combinations(sets, 2):
        counts[f"{first} ∩ {second}"] = len(sets[first] & sets[second])
    if len(sets) > 2:
        counts["in all"] = len(set.intersection(*sets.values()))
    return counts
