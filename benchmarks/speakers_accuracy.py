"""Words given to the wrong speaker, and how often the count is right.

    python benchmarks/speakers_accuracy.py DATA [--part tuning] [--speaker-model FILE] [--senko]

The words of a made-up recording are those that were recognised in its sources.
"""

import json
import subprocess
import sys
from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from harness import PEERS, WORK, peer_python, print_heading, print_row
from scipy.io import wavfile
from speakers_material import MARKED, Case, cases

import earmark
from earmark import Transcript, Word
from earmark.audio import RATE
from earmark.evaluation.metrics import Rate
from earmark.evaluation.speakers import wrong_speakers


def by_earmark(case: Case, speakers: int | str, model: str | None) -> Sequence[Word]:
    options = {"speakers": speakers, "speaker_model": model, "intonation": False}
    return earmark.transcribe(
        (case.samples, RATE), transcript=Transcript(tuple(case.words), "en"), **options
    ).words


def by_senko(chosen: Sequence[Case]) -> list[list[Word]]:
    """Each word goes to the turn that is nearest to its middle."""
    (WORK / "speakers").mkdir(parents=True, exist_ok=True)
    files = [WORK / "speakers" / f"{index}.wav" for index in range(len(chosen))]
    for file, case in zip(files, chosen, strict=True):
        wavfile.write(file, RATE, (case.samples.clip(-1, 1) * 32_767).astype(np.int16))
    subprocess.run([peer_python("senko"), PEERS / "senko_turns.py", *files], check=True)
    labelled = []
    for file, case in zip(files, chosen, strict=True):
        turns = json.loads(file.with_suffix(".json").read_bytes()) or [[0, 0, None]]
        middles = np.array([[(word.start + word.end) / 2] for word in case.words])
        starts, ends, names = zip(*turns, strict=True)
        nearest = np.maximum(starts - middles, middles - ends).argmin(axis=1)
        labelled.append(
            [replace(word, speaker=names[at]) for word, at in zip(case.words, nearest, strict=True)]
        )
    return labelled


def people(case: Case) -> int:
    return len({turn.speaker for turn in case.turns})


def in_short_turns(case: Case, words: Sequence[Word]) -> Rate:
    """The errors that would go if the words of turns under a second and a half were not judged."""
    short = [turn for turn in case.turns if turn.end - turn.start < 1.5]
    others = [w for w in words if not any(turn.start <= (w.start + w.end) / 2 < turn.end for turn in short)]
    whole, rest = wrong_speakers(case.turns, words), wrong_speakers(case.turns, others)
    return Rate(whole.count - rest.count, whole.total - rest.total)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", choices=list(MARKED), default="held-out")
    parser.add_argument("--kinds", nargs="+", help="only these rows")
    parser.add_argument("--speaker-model")
    parser.add_argument("--senko", action="store_true", help="measure senko in place of Earmark")
    arguments = parser.parse_args()
    chosen = [
        one for one in cases(arguments.data, arguments.part) if one.kind in (arguments.kinds or [one.kind])
    ]
    if arguments.senko:
        found = told = by_senko(chosen)
    else:
        found = [by_earmark(case, "auto", arguments.speaker_model) for case in chosen]
        told = [by_earmark(case, people(case), arguments.speaker_model) for case in chosen]
    rows = defaultdict(list)
    for case, words, words_told in zip(chosen, found, told, strict=True):
        is_right = len({word.speaker for word in words}) == people(case)
        rates = wrong_speakers(case.turns, words), wrong_speakers(case.turns, words_told)
        rows[case.kind].append((is_right, *rates, in_short_turns(case, words)))
        print(f"{case.kind}, {case.name}: {rates[0].percent:.1f}%, {is_right=}", file=sys.stderr, flush=True)
    rows["all"] = [outcome for outcomes in rows.values() for outcome in outcomes]
    print_heading("Recordings", "Words", "Right count", "Wrong", "Given the count", "In short turns")
    for kind, outcomes in rows.items():
        counts, *columns = zip(*outcomes, strict=True)
        rates = [sum(column, Rate()) for column in columns]
        shown = [f"{rate.percent:.1f}%" if rate.total else "" for rate in rates]
        print_row(kind, f"{rates[0].total:,}", f"{sum(counts)} of {len(counts)}", *shown)


if __name__ == "__main__":
    main()
