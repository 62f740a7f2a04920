"""How well sections match known changes of topic.

python benchmarks/sections_accuracy.py DATA [--draws 100] [--tuning]
"""

import argparse
import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sections_material import SECONDS_A_WORD, held_out_pools, joined, textbook_runs, tuning_pools

from earmark.core.records import Transcript
from earmark.sections import find_sections
from earmark.text import tokenize

TEXTS_A_DRAW = 12
TOLERANCE = 30.0
TILE_WORDS = 20


def borders(transcript: Transcript, count: int | None = None) -> list[int]:
    return [section.span[0] for section in find_sections(transcript, (), count)[1:]]


def pk(joins: Sequence[int], found: Sequence[int], length: int) -> float:
    """How often two words half a mean section apart are wrongly put together or apart."""
    window = round(length / (len(joins) + 1) / 2)
    true, guessed = (np.searchsorted(cuts, np.arange(length), side="right") for cuts in (joins, found))
    return float(np.mean((true[window:] == true[:-window]) != (guessed[window:] == guessed[:-window])))


def texttiling(transcript: Transcript, block: int, count: int | None = None) -> list[int]:
    """Hearst's method on Earmark's stems: the deepest valleys of similarity between neighbouring blocks.

    Without `count` it takes her conservative cut-off, the mean depth less half a standard deviation.
    """
    numbers: dict[str, int] = {}
    content = [token for token in tokenize(transcript) if not token.is_stop]
    keys = [numbers.setdefault(token.key, len(numbers)) for token in content]
    tiles = len(transcript.words) // TILE_WORDS + 1
    totals = np.zeros((tiles + 1, len(numbers)), np.float32)
    np.add.at(totals, ([token.word // TILE_WORDS + 1 for token in content], keys), 1)
    totals = totals.cumsum(axis=0)
    gaps = np.arange(1, tiles)
    left = totals[gaps] - totals[np.maximum(gaps - block, 0)]
    right = totals[np.minimum(gaps + block, tiles)] - totals[gaps]
    cosines = (left * right).sum(1) / (np.linalg.norm(left, axis=1) * np.linalg.norm(right, axis=1) + 1e-9)
    smooth = np.convolve(np.pad(cosines, 1, mode="edge"), np.ones(3) / 3, mode="valid")

    def peak(at: int, step: int) -> float:
        while 0 <= at + step < len(smooth) and smooth[at + step] >= smooth[at]:
            at += step
        return smooth[at]

    valleys = [at for at in range(1, len(smooth) - 1) if smooth[at - 1] > smooth[at] <= smooth[at + 1]]
    depths = np.array([peak(at, -1) + peak(at, 1) - 2 * smooth[at] for at in valleys])
    wanted = count - 1 if count else int((depths > depths.mean() - depths.std() / 2).sum())
    return sorted(int(gaps[valleys[at]]) * TILE_WORDS for at in np.argsort(-depths)[:wanted])


def report_joins(pools: dict[str, list[list[str]]], draws: int) -> None:
    print("| Texts | Pool | Joins found, of 11 | Sections | Draws that meet both | One text stays whole |")
    print("| --- | --- | --- | --- | --- | --- |")
    for name, pool in pools.items():
        generator, rows = random.Random(0), []
        for _ in range(draws):
            transcript, joins = joined(generator.sample(pool, TEXTS_A_DRAW))
            found = borders(transcript)
            hits = sum(any(abs(at - join) * SECONDS_A_WORD <= TOLERANCE for at in found) for join in joins)
            rows.append((hits, len(found) + 1, hits >= 9 and len(found) < 24))
        hits, sections, met = np.mean(rows, axis=0)
        whole = np.mean([not borders(joined([text])[0]) for text in pool])
        print(f"| {name} | {len(pool)} | {hits:.2f} | {sections:.1f} | {met:.0%} | {whole:.0%} |")


def report_textbooks(runs: list[list[list[str]]], blocks: Sequence[int]) -> None:
    methods = {
        "Earmark": lambda transcript, _: borders(transcript),
        "Earmark, told the number": borders,
        "TextTiling": lambda transcript, _: texttiling(transcript, 10),
        **{
            f"TextTiling, blocks of {block}, told the number": lambda transcript, count, block=block: (
                texttiling(transcript, block, count)
            )
            for block in blocks
        },
        "No borders": lambda *_: [],
    }
    texts = [joined(run) for run in runs]
    print(f"\n| Method, on {len(runs)} runs of ten sections | Pk | Sections |\n| --- | --- | --- |")
    for name, method in methods.items():
        rows = []
        for transcript, joins in texts:
            found = method(transcript, len(joins) + 1)
            rows.append((pk(joins, found, len(transcript.words)), len(found) + 1))
        print("| {} | {:.3f} | {:.1f} |".format(name, *np.mean(rows, axis=0)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--draws", type=int, default=100)
    parser.add_argument(
        "--tuning", action="store_true", help="use the texts that the settings were chosen on"
    )
    arguments = parser.parse_args()
    report_joins((tuning_pools if arguments.tuning else held_out_pools)(arguments.data), arguments.draws)
    runs = textbook_runs(arguments.data, tuning=arguments.tuning)
    report_textbooks(
        runs[::3] if arguments.tuning else runs, (10, 40, 80, 120) if arguments.tuning else (10, 80)
    )


if __name__ == "__main__":
    main()
