"""How well scripts get their times, against references that owe nothing to Whisper; and what that costs.

python benchmarks/alignment.py DATA [--part tuning] [--model MODEL] [--tables recordings changes ...]
"""

import argparse
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise, permutations
from pathlib import Path
from string import ascii_lowercase

import numpy as np
from alignment_reference import reference
from harness import EARMARK, WORK, print_heading, print_row, run
from material import repeat_recording

import earmark
from earmark import Transcript, Word
from earmark.audio import RATE, decode_blocks
from earmark.audio.spans import Span
from earmark.pipeline.options import DEFAULT_MODEL
from earmark.recognition.alignment import align_script
from earmark.transcripts import read_transcript

# Settings were chosen on the first part. No voice is in both.
PARTS = {
    "tuning": ("book-printing", "news-*", "story-*", "talk-software-engineering"),
    "held-out": ("book-newgate", "talk-indus-*", "talk-ceph"),
}
TOLERANCE = 0.3
FOREIGN = -1.0


def script_of(data: Path, name: str) -> list[Word]:
    """Each word carries its number as its confidence, to be known wherever it is moved."""
    words = read_transcript(data / f"recordings-reference/{name}.txt").words
    return [replace(word, confidence=index) for index, word in enumerate(words)]


def hear(source: object, model: str, script: Sequence[Word] | None = None) -> Transcript:
    words = script and Transcript(tuple(script))
    return earmark.transcribe(source, transcript=words, model=model, intonation=False, threads=1)


def errors(words: Sequence[Word], truth: dict[int, Span]) -> np.ndarray:
    """Of start and end, for each word that was said. One with no time is infinitely wrong."""
    pairs = [((word.start, word.end), truth[word.confidence]) for word in words if word.confidence in truth]
    times = np.array(pairs, float).reshape(-1, 2, 2)
    return np.nan_to_num(abs(times[:, 0] - times[:, 1]), nan=np.inf)


def shares(wrong: np.ndarray) -> tuple[object, ...]:
    near = wrong <= TOLERANCE
    return (
        len(wrong),
        f"{near[:, 0].mean():.1%}",
        f"{near.all(1).mean():.1%}",
        f"{np.median(wrong[:, 0]):.2f} s",
    )


def recordings(data: Path, names: Sequence[str], model: str) -> None:
    print_heading(
        "Recording", "Words", "Start within 0.3 s", "End too", "Median error", "Script with no time"
    )
    pooled = []
    for name in names:
        words = hear(data / f"recordings/{name}.opus", model, script_of(data, name)).words
        pooled.append(errors(words, reference(data, name)))
        print_row(name, *shares(pooled[-1]), f"{np.mean([word.start is None for word in words]):.1%}")
    print_row("All", *shares(np.concatenate(pooled)), "")


def textgrids(data: Path, names: Sequence[str], model: str) -> None:
    print_heading("Reference", "Words", "Start within 0.3 s", "End too", "Median error")
    pooled = []
    for grid in sorted(data.glob("word-times/*.TextGrid")):
        known = read_transcript(grid).words
        script = [Word(word.text, confidence=index) for index, word in enumerate(known)]
        truth = {index: (word.start, word.end) for index, word in enumerate(known)}
        pooled.append(errors(hear(grid.with_suffix(".flac"), model, script).words, truth))
    print_row("Montreal Forced Aligner", *shares(np.concatenate(pooled)))


def changes(data: Path, names: Sequence[str], model: str) -> None:
    """Each change is made where the reference is."""
    print_heading(
        "Script", "Words", "Start within 0.3 s", "End too", "Median error", "Unsaid words with a time"
    )
    for label, change in CHANGES.items():
        pooled, unsaid = [], []
        for name in names:
            words, truth = script_of(data, name), reference(data, name)
            stops = [index + 1 for index in sorted(truth) if words[index].text.endswith((".", "?"))]
            first, second, third = (stops[len(stops) * quarter // 4] for quarter in (1, 2, 3))
            parts = words[:first], words[first:second], words[second:third], words[third:]
            other = script_of(data, "story-open-boat-2" if name.startswith("news") else "news-senegal")
            foreign = [replace(word, confidence=FOREIGN) for word in other]
            aligned = hear(data / f"recordings/{name}.opus", model, change(*parts, foreign)).words
            pooled.append(errors(aligned, truth))
            unsaid += [word.start is not None for word in aligned if word.confidence == FOREIGN]
        print_row(label, *shares(np.concatenate(pooled)), f"{sum(unsaid)} of {len(unsaid)}" * bool(unsaid))


def _passage(words: Sequence[Word], length: int) -> list[Word]:
    return [*words[: length - 1], replace(words[length - 1], break_after=True)]


CHANGES: dict[str, Callable[..., list[Word]]] = {
    "As it is": lambda a, b, c, d, other: a + b + c + d,
    "Lacks 30 s of the speech": lambda a, b, c, d, other: a + c + d,
    "Has 300 words more": lambda a, b, c, d, other: a + b + _passage(other, 300) + c + d,
    "Has other words for 30 s": lambda a, b, c, d, other: a + _passage(other, len(b)) + c + d,
    "Has headings": lambda a, b, c, d, other: a + _passage(other, 2) + b + _passage(other[9:], 5) + c + d,
    "Has two passages swapped": lambda a, b, c, d, other: a + c + b + d,
    "Is only a minute of it": lambda a, b, c, d, other: b + c,
}


def strangers(data: Path, names: Sequence[str], model: str) -> None:
    """Talks of one series, and parts of one story, share passages."""
    heard = {name: hear(data / f"recordings/{name}.opus", model) for name in names}
    pairs = [(one, other) for one, other in permutations(names, 2) if one[:-1] != other[:-1]]
    fits = [
        align_script(Transcript(tuple(script_of(data, one))), heard[other], _no_speech).coverage > 0
        for one, other in pairs
    ]
    print(f"Scripts of another recording that were aligned: {sum(fits)} of {len(fits)}")


def languages(data: Path, names: Sequence[str], model: str) -> None:
    """Ten clips are joined, and the script lacks the fourth and has the seventh, which is not played."""
    print_heading("Language", "Words", "Within their own clip", "Estimated", "Unsaid words with a time")
    for code in ("de", "es", "fr", "pt"):
        clips = sorted(data.glob(f"languages/{code}-*.ogg"))
        sounds = [np.concatenate(list(decode_blocks(clip))) for clip in clips]
        sounds[6] = sounds[6][:0]
        spans = list(pairwise(accumulate((len(sound) / RATE for sound in sounds), initial=0)))
        texts = {index: read_transcript(clip.with_suffix(".txt")).words for index, clip in enumerate(clips)}
        script = [replace(word, confidence=index) for index in texts if index != 3 for word in texts[index]]
        words = hear((np.concatenate(sounds), RATE), model, script).words
        said = [(word, *spans[word.confidence]) for word in words if word.confidence != 6]
        inside = [
            word.start is not None and start <= word.start <= word.end <= end for word, start, end in said
        ]
        unsaid = [word.start is not None for word in words if word.confidence == 6]
        estimated = np.mean([word.estimated for word, _, _ in said])
        print_row(
            code, len(said), f"{np.mean(inside):.1%}", f"{estimated:.1%}", f"{sum(unsaid)} of {len(unsaid)}"
        )


def growth(data: Path, names: Sequence[str], model: str) -> None:
    """The alignment alone, on the recordings' words one after another, and again in a cipher, as new text."""
    print_heading("Hours", "CPU seconds")
    sources = [(script_of(data, name), hear(data / f"recordings/{name}.opus", model)) for name in names]
    for hours in (1, 10):
        script, heard = (Transcript(tuple(words), "en") for words in _lasting(sources, 3600 * hours))
        began = time.process_time()
        align_script(script, heard, _no_speech)
        print_row(hours, f"{time.process_time() - began:.1f}")


def _lasting(sources: Sequence[tuple[list[Word], Transcript]], seconds: float) -> Iterator[list[Word]]:
    script, heard, reached = [], [], 0.0
    while reached < seconds:
        sources = [*sources[1:], sources[0]]
        words, speech = sources[0]
        shift = len(heard) % 26
        cipher = str.maketrans(ascii_lowercase, ascii_lowercase[shift:] + ascii_lowercase[:shift])
        script += [replace(word, text=word.text.lower().translate(cipher)) for word in words]
        heard += [
            Word(word.text.lower().translate(cipher), word.start + reached, word.end + reached)
            for word in speech.words
        ]
        reached += speech.duration
    yield from (script, heard)


def memory(data: Path, names: Sequence[str], model: str) -> None:
    """The whole command, on one recording played again and again."""
    print_heading("Minutes", "Peak MB", "Words with a time")
    source, folder = data / "recordings/news-rower.opus", WORK / "alignment"
    length, text = (
        hear(source, model).duration,
        (data / "recordings-reference/news-rower.txt").read_text("utf-8"),
    )
    for copies in (2, 17):
        sound, script, output = (folder / f"long-{copies}{end}" for end in (".opus", "-script.txt", ".json"))
        repeat_recording(source, copies * length, sound)
        script.write_text("\n".join([text] * copies), "utf-8")
        options = ["--model", model, "--no-cache", "--threads", "1", "-o", output]
        cost = run([*EARMARK, sound, "--transcript", script, *options])
        timed = np.mean([word.start is not None for word in read_transcript(output).words])
        print_row(round(copies * length / 60), round(cost.megabytes), f"{timed:.1%}")


def _no_speech(spans: Sequence[object]) -> list[list]:
    return [[] for _ in spans]


TABLES = {one.__name__: one for one in (recordings, textgrids, changes, strangers, languages, growth, memory)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", choices=PARTS, default="held-out")
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=TABLES)
    chosen = parser.parse_args()
    found = (chosen.data.glob(f"recordings/{pattern}.opus") for pattern in PARTS[chosen.part])
    stems = sorted(path.stem for paths in found for path in paths)
    for table in chosen.tables:
        TABLES[table](chosen.data, stems, chosen.model)
        print()
