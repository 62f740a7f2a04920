"""What speakers add to the main job, senko's time on the same sound, and long recordings.

python benchmarks/speakers_speed.py DATA [--tables time senko long] [--hours 10]
"""

import json
import resource
import subprocess
from argparse import ArgumentParser
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from harness import EARMARK, PEERS, WORK, peer_python, print_heading, print_row, run
from material import repeat_recording
from scipy.io import wavfile
from speakers_material import source

import earmark
from earmark import Transcript, Word, export
from earmark.audio import RATE, decode_blocks
from earmark.evaluation.speakers import Turn, wrong_speakers

CALL = "media/sales-call.opus"
ONE_VOICE = [f"recordings/talk-indus-{number}.opus" for number in (1, 2, 3)]
FOLDER = WORK / "speakers"


def core_seconds(command: Sequence[str | Path]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])


def time_added(data: Path, repeats: int) -> None:
    job = [*EARMARK, data / CALL, "--no-cache", "--threads", "1"]
    runs = [[core_seconds(job), core_seconds([*job, "--speakers", "auto"])] for _ in range(repeats)]
    without, with_speakers = np.min(runs, axis=0)
    print_heading("Without speakers", "With", "Added")
    print_row(f"{without:.2f} s", f"{with_speakers:.2f} s", f"{with_speakers / without - 1:.0%}")


def time_of_senko(data: Path) -> None:
    samples = np.concatenate(list(decode_blocks(data / CALL)))
    wavfile.write(FOLDER / "call.wav", RATE, (samples.clip(-1, 1) * 32_767).astype(np.int16))
    print(
        f"senko: {core_seconds([peer_python('senko'), PEERS / 'senko_turns.py', FOLDER / 'call.wav']):.1f} s"
    )


def long_recordings(data: Path, hours: float) -> None:
    """The words are given, so that the memory is that of the speakers alone."""
    print_heading("Recording", "Speakers", "Wrong", "Peak memory")
    samples = np.concatenate([block for name in ONE_VOICE for block in decode_blocks(data / name)])
    words = tuple(
        Word("word", start, start + 0.3) for start in np.arange(0, len(samples) / RATE, 0.4).tolist()
    )
    heard = earmark.transcribe(
        (samples, RATE), transcript=Transcript(words, "en"), speakers="auto", intonation=False
    )
    rate = wrong_speakers([Turn(0, len(samples), "one")], heard.words)
    count = len({word.speaker for word in heard.words})
    print_row(
        f"Three talks by one voice, {len(samples) / RATE / 60:.0f} min", count, f"{rate.percent:.1f}%", ""
    )
    for length in (hours / 10, hours):
        _repeated_call(data, length)


def _repeated_call(data: Path, hours: float) -> None:
    call, sound, given = source(data, Path(CALL).stem), FOLDER / "long.opus", FOLDER / "words.json"
    repeat_recording(data / CALL, hours * 3600, sound)
    shifts = np.arange(0, hours * 3600 - (period := _period(data / CALL)), period).tolist()
    words = [replace(word, start=word.start + at, end=word.end + at) for at in shifts for word in call.words]
    turns = [Turn(start + at, end + at, speaker) for at in shifts for start, end, speaker in call.turns]
    export.write(Transcript(tuple(words), "en"), given, replace=True)
    (output := FOLDER / "heard.json").unlink(missing_ok=True)
    flags = ["--transcript", given, "--speakers", "auto", "--no-cache", "-f", "json", "-o", output]
    cost = run([*EARMARK, "transcribe", sound, *flags])
    heard = [
        Word("", w["start"], w["end"], speaker=w["speaker"]) for w in json.loads(output.read_bytes())["words"]
    ]
    count, wrong = len({word.speaker for word in heard}), wrong_speakers(turns, heard).percent
    print_row(f"The call, repeated for {hours:g} h", count, f"{wrong:.1f}%", f"{cost.megabytes:.0f} MB")


def _period(recording: Path) -> float:
    """The seconds that `repeat_recording` repeats."""
    import av

    with av.open(recording) as clip:
        packets = [packet for packet in clip.demux(audio=0) if packet.size][1:-1]
        return float(sum(packet.duration * packet.time_base for packet in packets))


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--tables", nargs="+", default=["time", "senko", "long"])
    parser.add_argument("--hours", type=float, default=10)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    FOLDER.mkdir(parents=True, exist_ok=True)
    if "time" in arguments.tables:
        time_added(arguments.data, arguments.repeats)
    if "senko" in arguments.tables:
        time_of_senko(arguments.data)
    if "long" in arguments.tables:
        long_recordings(arguments.data, arguments.hours)


if __name__ == "__main__":
    main()
