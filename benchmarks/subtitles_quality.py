"""How readable subtitles are, judged from the files as a player's parser reads them.

python benchmarks/subtitles_quality.py DATA [--inputs FILE...]

The costs were tuned on the sales call alone. Run it with another version on the path to compare.
"""

import argparse
import re
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import pysubs2
from harness import print_heading, print_row

import earmark
from earmark import Transcript, Word, export
from earmark.core.records import time_span

TUNED = ("media/sales-call.opus",)
HELD_OUT = (
    "speakers/osce-CAR0001.opus",
    "speakers/ami-ES2004a-948s.opus",
    "speakers/voxconverse-akthc.opus",
    "recordings/talk-ceph.opus",
    "recordings/talk-indus-1.opus",
    "recordings/talk-software-engineering.opus",
    "recordings/news-rower.opus",
    "transcripts/deepgram-speakers.json",
    "transcripts/speechmatics.json",
)
FAULTS = ("Under 0.83 s", "Over 20 a second", "Over 25", "A word alone", "Overlaps", "Off by over 0.25 s")


def faults(transcript: Transcript, format: str) -> Counter[str]:
    """A word is alone if it has a cue or a line to itself, and is not a whole sentence."""
    events = pysubs2.SSAFile.from_string(export.render(transcript, format), format)
    starts = [round(1000 * (word.start or 0.0)) for word in transcript.words]
    found = Counter({"Cues": len(events), "Overlaps": sum(b.start < a.end for a, b in pairwise(events))})
    labels = "|".join(re.escape(word.speaker) for word in transcript.words if word.speaker) or "(?!)"
    before, place = ".", 0
    for event in events:
        speed = 1000 * len(event.plaintext) / event.duration
        found.update(
            {"Under 0.83 s": event.duration < 830, "Over 20 a second": speed > 20, "Over 25": speed > 25}
        )
        found["Off by over 0.25 s"] += abs(event.start - starts[min(place, len(starts) - 1)]) > 250
        spoken, opens_turn = re.subn(rf"^(?:Speaker )?(?:{labels}):\s", "", event.plaintext)
        for line in spoken.split("\n"):
            is_sentence = (opens_turn or before[-1] in ".?!") and line[-1] in ".?!"
            found["A word alone"] += len(line.split()) == 1 and not is_sentence
            before, opens_turn, place = line, 0, place + len(line.split())
    return found


def transcripts(paths: Sequence[Path], data: Path) -> Iterator[tuple[str, Transcript]]:
    """Where people have marked who speaks, also with their speakers: turns and names make cues harder."""
    for path in paths:
        transcript = earmark.transcribe(path, threads=1)
        yield path.stem, transcript
        if (marked := data / "speakers" / f"{path.stem}.rttm").exists():
            rows = map(str.split, marked.read_text(encoding="utf-8").splitlines())
            turns = [(float(row[3]), float(row[3]) + float(row[4]), row[7]) for row in rows]
            words = tuple(replace(word, speaker=speaker_of(word, turns)) for word in transcript.words)
            yield f"{path.stem}, with speakers", replace(transcript, words=words)


def speaker_of(word: Word, turns: Sequence[tuple[float, float, str]]) -> str:
    start, end = time_span(word)
    return max(turns, key=lambda turn: min(turn[1], end) - max(turn[0], start))[2]


def report(paths: Sequence[Path], data: Path, format: str) -> None:
    print_heading("Recording", "Cues", *FAULTS)
    total: Counter[str] = Counter()
    seconds = hours = 0.0
    for name, transcript in transcripts(paths, data):
        found = faults(transcript, format)
        total.update(found)
        print_row(name, found["Cues"], *(found[fault] for fault in FAULTS))
        began = time.process_time()
        export.render(transcript, format)
        seconds += time.process_time() - began
        hours += (transcript.words[-1].end or 0.0) / 3600
    print_row("All", total["Cues"], *(f"{total[fault] / total['Cues']:.1%}" for fault in FAULTS))
    print(f"\n{60 * hours:.0f} minutes, written at {seconds / hours:.2f} CPU seconds an hour\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--inputs", type=Path, nargs="+", help="recordings or transcripts of your own")
    parser.add_argument("--format", choices=("srt", "vtt"), default="srt")
    arguments = parser.parse_args()
    usual = [[arguments.data / name for name in names] for names in (TUNED, HELD_OUT)]
    for paths in [arguments.inputs] if arguments.inputs else usual:
        report(paths, arguments.data, arguments.format)


if __name__ == "__main__":
    main()
