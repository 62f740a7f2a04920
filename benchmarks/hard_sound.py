"""Faint voices, changes of language, and music and noise: what is kept, and what is made up.

python benchmarks/hard_sound.py DATA [--model ID] [--seed N] [--only faint|languages|music|detector]

Settings were chosen with seed 0. `music` and `detector` download Debian's packages of sound.
"""

import argparse
import re
import sys
from collections import Counter
from pathlib import Path

import jiwer
import numpy as np
from harness import WORK, print_heading, print_row

import earmark
from earmark.audio import RATE, Samples, decode_blocks
from earmark.audio.activity import measure
from earmark.audio.frames import HOP, frames_in

sys.path.append(str(Path(__file__).parent.parent))

UNSEEN_MUSIC = ("drascula-music", "fretsonfire-songs-sectoid", "extremetuxracer-data")
LEVELS = (0, 10, 15, 20, 25, 30, 35)
CLIPS = 16


def load(path: Path, seconds: int = 240) -> Samples:
    blocks = zip(range(seconds // 10), decode_blocks(path), strict=False)
    return np.concatenate([block for _, block in blocks])


def plain(words: list[earmark.Word]) -> str:
    return " ".join(re.findall(r"\w+", " ".join(word.text for word in words).lower()))


def kept(alone: earmark.Transcript, within: earmark.Transcript, start: float, end: float) -> tuple[int, int]:
    """How many of the clip's own words are there when it is set into other speech, and how many it has."""
    there = [word for word in within.words if start - 1 < word.start < end + 1]
    if not (expected := plain(list(alone.words))):
        return 0, 0
    return jiwer.process_words(expected, plain(there)).hits, len(expected.split())


class Material:
    """Cuts stretches of speech at pauses."""

    def __init__(self, data: Path, rng: np.random.Generator) -> None:
        self.rng = rng
        self.sounds = [load(path) for path in sorted((data / "recordings").iterdir())]

    def stretch(self, which: int, seconds: float) -> Samples:
        sound = self.sounds[which]
        start = self._pause(sound, int(self.rng.integers(10 * RATE, len(sound) - 30 * RATE)))
        stretch = sound[start : self._pause(sound, start + round(seconds * RATE))]
        return stretch * 0.05 / stretch.std()

    def opening(self, clip: Samples, seconds: float) -> Samples:
        start = max(int(measure(clip).clear_speech.argmax()) - 10, 0) * HOP
        return clip[start : self._pause(np.pad(clip, (0, 6 * RATE)), start + round(seconds * RATE))]

    def around(self, clip: Samples, which: int) -> tuple[Samples, float, float]:
        before, after = (self.stretch(which, self.rng.uniform(4, 20)) for _ in range(2))
        return np.concatenate([before, clip, after]), len(before) / RATE, (len(before) + len(clip)) / RATE

    @staticmethod
    def _pause(sound: Samples, near: int) -> int:
        power = np.square(sound[near - RATE : near + RATE]).reshape(-1, 160).sum(1)
        return near - RATE + 160 * (int(np.convolve(power, np.ones(15), "valid").argmin()) + 7)


def hear(sounds: list[Samples], model: str) -> list[earmark.Transcript]:
    sources = [(sound, RATE) for sound in sounds]
    return list(earmark.transcribe_many(sources, model=model, cache=False, intonation=False))


def report(
    label: str, scenes: list[tuple[Samples, float, float]], alone: list[earmark.Transcript], model: str
) -> None:
    within = hear([sound for sound, _, _ in scenes], model)
    counts = [kept(a, w, start, end) for a, w, (_, start, end) in zip(alone, within, scenes, strict=True)]
    hits, words = np.array([count for count in counts if count[1]]).T
    print_row(label, f"{hits.sum() / words.sum():.1%}", f"{(hits >= 0.9 * words).sum()} of {len(words)}")


def faint(data: Path, model: str, rng: np.random.Generator) -> None:
    material = Material(data, rng)
    pairs = [rng.choice(len(material.sounds), 2, replace=False) for _ in range(CLIPS)]
    clips = [material.stretch(own, rng.uniform(4, 14)) for own, _ in pairs]
    alone = hear(clips, model)
    print_heading("Clip below its neighbours", "Words kept", "Clips that keep 90%")
    for level in LEVELS:
        gain = np.float32(10 ** (-level / 20))
        scenes = [material.around(clip * gain, host) for clip, (_, host) in zip(clips, pairs, strict=True)]
        report(f"{level} dB", scenes, alone, model)


def languages(data: Path, model: str, rng: np.random.Generator) -> None:
    material = Material(data, rng)
    print_heading("Turn within English", "Words kept", "Turns that keep 90%")
    openings = []
    for code in ("de", "es", "fr", "pt"):
        clips = [load(path) for path in sorted((data / "languages").glob(f"{code}-*.ogg"))]
        clips = [clip * 0.05 / clip.std() for clip in clips]
        scenes = [material.around(clip, rng.integers(len(material.sounds))) for clip in clips]
        report(code, scenes, hear(clips, model), model)
        openings += [material.opening(clip, rng.uniform(2.5, 5)) for clip in clips]
    scenes = [material.around(clip, rng.integers(len(material.sounds))) for clip in openings]
    report("Their first 2 to 6 s", scenes, hear(openings, model), model)


def unseen_music(data: Path) -> list[Samples]:
    from recipes.vad_sounds import debian_sounds

    files = [file for package in UNSEEN_MUSIC for file in debian_sounds(package, WORK / "sounds")]
    return [load(file, 30) for file in [*files, data / "media/music.mp3", data / "media/bach.ogg"]]


def music(data: Path, model: str, _: np.random.Generator) -> None:
    heard = hear(unseen_music(data), model)
    counts = Counter(words=sum(bool(one.words) for one in heard))
    counts["notices"] = sum(any("like speech" in notice for notice in one.warnings) for one in heard)
    print_heading("Pieces of music and noise", "With words", "With a notice of speech")
    print_row(str(len(heard)), str(counts["words"]), str(counts["notices"]))


def detector(data: Path, *_: object) -> None:
    """On meetings and debates with people's labels, none of which the detector learnt from."""
    from recipes.vad_sounds import teacher_labels

    files = [p for p in sorted(data.glob("speakers/*.opus")) if re.match("ami-(dev|tst|ES)|vox", p.name)]
    sounds = [(sound := load(file))[: len(sound) // HOP * HOP] for file in files]
    labels = [np.zeros(len(sound) // HOP, bool) for sound in sounds]
    for file, marks in zip(files, labels, strict=True):
        for fields in map(str.split, file.with_suffix(".rttm").read_text().splitlines()):
            marks[frames_in(float(fields[3])) : frames_in(float(fields[3]) + float(fields[4]))] = True
    truth, others = np.concatenate(labels), [sound for sound in unseen_music(data) if len(sound) > HOP]
    print_heading("Detector", "Speech missed", "Pauses taken for speech", "Music and noise taken for speech")
    for name, detect in (("Earmark", lambda sound: measure(sound).speech), ("pyannote", teacher_labels)):
        found, false = (np.concatenate([detect(sound) for sound in group]) for group in (sounds, others))
        print_row(name, *(f"{share.mean():.1%}" for share in (~found[truth], found[~truth], false)))


def main() -> None:
    parts = {part.__name__: part for part in (faint, languages, music, detector)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="base")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", choices=parts, action="append")
    arguments = parser.parse_args()
    for name in arguments.only or parts:
        parts[name](arguments.data, arguments.model, np.random.default_rng(arguments.seed))


if __name__ == "__main__":
    main()
