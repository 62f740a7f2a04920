"""Table II of Lezhenin et al.: how many keywords several methods share with a reference and each other."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from pathlib import Path

from earmark.errors import InputError
from earmark.evaluation.metrics import keywords, stems
from earmark.files import read_json_lines, read_list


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


def read_keyword_lists(path: Path, names: Sequence[str]) -> list[list[str]]:
    """A list for each name, from a folder of NAME.txt, JSON Lines or, for one name, a plain list."""
    if path.is_dir():
        return [read_list(path / f"{name}.txt") for name in names]
    if ".jsonl" not in path.name.lower():
        if len(names) > 1:
            raise InputError(f"{path}: is one list; for several recordings give a folder or a .jsonl file")
        return [read_list(path)]
    rows = {str(row.get("id")): row.get("keyphrases") for row in read_json_lines(path)}
    lists = []
    for name in names:
        phrases = rows.get(name)
        if not isinstance(phrases, list) or not all(isinstance(phrase, str) for phrase in phrases):
            raise InputError(f'{path}: has no line with the "id" {name!r} and a list of "keyphrases"')
        lists.append(phrases)
    return lists
