"""Each coherence filter at its default K, on the articles that it was tuned on and on the others.

python benchmarks/coherence_filter.py DATA
"""

from argparse import ArgumentParser
from collections import defaultdict
from pathlib import Path

import numpy as np

from earmark.coherence import THRESHOLDS
from earmark.evaluation.coherence import Outcome, Trial
from earmark.evaluation.datasets import read_recognised

from coherence_genex import in_first_half  # isort: skip


def interval(outcomes: list[Outcome]) -> str:
    """The 95% interval of the cut, by drawing stories."""
    draws = np.random.default_rng(0).integers(len(outcomes), size=(500, len(outcomes)))
    low, high = np.percentile(
        [sum((outcomes[one] for one in draw), Outcome()).cut for draw in draws], [2.5, 97.5]
    )
    return f"{low:.0f} to {high:.0f}"


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    path = parser.parse_args().data / "recognition-errors" / "articles-sphinx-clean.jsonl.xz"
    parts = defaultdict(list)
    for document in read_recognised(path):
        trial = Trial(document, {"method": "extractor"})
        parts["tuning" if in_first_half(document) else "held out"].append(trial)
        parts["all"].append(trial)
    print("| Filter | K | Articles | Stories | kWER before | after | Cut (95% interval) | Lost |")
    print("| --- " * 8 + "|")
    for name, threshold in THRESHOLDS.items():
        for part in ("held out", "tuning", "all"):
            outcomes = [trial.outcome(name) for trial in parts[part]]
            total = sum(outcomes, Outcome())
            print(
                f"| `{name}` | {threshold:g} | {part} | {len(outcomes)} | {total.before.percent:.1f}% "
                f"| {total.after.percent:.1f}% | {total.cut:.1f}% ({interval(outcomes)}) "
                f"| {total.lost.percent:.1f}% |"
            )


if __name__ == "__main__":
    main()
