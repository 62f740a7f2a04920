"""F1@10 of the default main job from audio, beside KeyBERT's on the same recognised words.

python benchmarks/hybrid_from_audio.py DATA [--threads N]

KeyBERT needs spaCy's `en_core_web_sm`.
"""

import argparse
from pathlib import Path
from statistics import mean

from harness import print_heading, print_row
from hybrid_quality import keybert

import earmark
from earmark.evaluation.metrics import f1
from earmark.system.files import read_json_lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    rows = list(read_json_lines(arguments.data / "recordings-reference" / "keyphrases.jsonl"))
    recordings = [arguments.data / "recordings" / f"{row['id']}.opus" for row in rows]
    results = [earmark.extract(recording, threads=arguments.threads) for recording in recordings]
    ours = [[phrase.text for phrase in result.keyphrases] for result in results]
    theirs = keybert([result.transcript.text for result in results])
    labels = [row["keyphrases"] for row in rows]
    print_heading("Recordings", "Earmark", "KeyBERT over noun phrases")
    print_row(len(rows), *(f"{100 * mean(map(f1, labels, lists)):.1f}" for lists in (ours, theirs)))


if __name__ == "__main__":
    main()
