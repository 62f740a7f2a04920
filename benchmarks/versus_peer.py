"""Earmark against its peers as whole processes, in turn, on the same files. Sets the peers up on first use.

python benchmarks/versus_peer.py DATA [--model ID] [--runs 3] [--only dense clips clip talk text]
"""

import argparse
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import median

import material
from harness import (
    EARMARK,
    PEERS,
    WORK,
    earmark_command,
    peer_command,
    peer_python,
    print_heading,
    print_row,
    run,
)

CASES = ("dense", "talk", "clips", "clip", "text")


def compare(label: str, ours: Sequence[str | Path], theirs: Sequence[str | Path], runs: int) -> None:
    earmark, peer = zip(*((run(ours), run(theirs)) for _ in range(runs)), strict=True)
    seconds = [median(cost.seconds for cost in costs) for costs in (earmark, peer)]
    memory = [f"{max(cost.megabytes for cost in costs):.0f} MB" for costs in (earmark, peer)]
    print_row(label, *(f"{time:.2f} s" for time in seconds), f"{seconds[1] / seconds[0]:.1f}×", *memory)


def compare_on_text(data: Path, runs: int) -> None:
    texts = material.transcripts(data, 1, 8)
    ours, keybert = [*EARMARK, texts[0]], [peer_python("torch"), PEERS / "text_keybert.py", texts[0]]
    run(keybert)
    compare("An hour's transcript, against KeyBERT", ours, keybert, runs)
    warm = [
        float(subprocess.check_output([python, PEERS / "text_warm.py", tool, *texts]))
        for python, tool in ((sys.executable, "earmark"), (peer_python("whisper"), "yake"))
    ]
    cells = [f"{time:.2f} s" for time in warm]
    print_row("The same in a warm process, against YAKE", *cells, f"{warm[1] / warm[0]:.1f}×", "", "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="openai/whisper-base")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", nargs="+", choices=CASES, default=CASES)
    arguments = parser.parse_args()
    data = arguments.data

    def commands(files: Sequence[Path]) -> list[list[str | Path]]:
        makers = earmark_command, peer_command
        return [make(arguments.model, WORK / "timed" / make.__name__, files) for make in makers]

    inputs = {
        "dense": ("15 minutes of dense speech", [material.recording(data, 900)]),
        "talk": ("A 14-minute story, read slowly", [data / "recordings/story-open-boat-2.opus"]),
        "clips": ("30 clips of 5 to 25 s", material.clips(data, 30)),
        "clip": ("A 10-second clip", [material.recording(data, 10)]),
    }
    for command in commands(inputs["clip"][1]):
        run(command)  # Each prepares its model once, and neither is timed for it.
    print_heading("Input", "Earmark", "Peer", "Ratio", "Earmark's memory", "Peer's")
    for case in arguments.only:
        if case == "text":
            compare_on_text(data, arguments.runs)
        else:
            label, files = inputs[case]
            compare(label, *commands(files), arguments.runs)


if __name__ == "__main__":
    main()
