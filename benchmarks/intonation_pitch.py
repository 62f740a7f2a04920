"""Pitch errors against a laryngograph, for Earmark and Praat, and their agreement on other speech.

    python benchmarks/intonation_pitch.py DATA

DATA holds pitch/ (the FDA database) and recordings/. Needs praat-parselmouth.
"""

import sys
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path

import numpy as np
import parselmouth

from earmark.audio import RATE, decode_blocks
from earmark.intonation import STEP, Settings, listen

Track = tuple[np.ndarray, np.ndarray]


def ours(samples: np.ndarray) -> Track:
    pitch = listen([samples]).pitch.astype(float)
    return np.arange(len(pitch)) * STEP, np.nan_to_num(100 * 2 ** (pitch / 12))


def praat(samples: np.ndarray) -> Track:
    sound = parselmouth.Sound(samples.astype(float), RATE)
    pitch = sound.to_pitch_ac(STEP, Settings.pitch_floor, pitch_ceiling=Settings.pitch_ceiling)
    return pitch.xs(), pitch.selected_array["frequency"]


def telephone(samples: np.ndarray) -> np.ndarray:
    hertz = np.fft.rfftfreq(len(samples), 1 / RATE)
    return np.fft.irfft(np.fft.rfft(samples) * (hertz > 300) * (hertz < 3400), len(samples))


def noisy(samples: np.ndarray) -> np.ndarray:
    return samples + np.random.default_rng(0).normal(0, samples.std() / 10**0.5, len(samples))


def errors(pairs: Iterable[tuple[Track, Track]]) -> str:
    """Each true reading is compared with the nearest found one; where two are as near, each counts half."""
    found, truth = [], []
    for (times, hertz), (true_times, true_hertz) in pairs:
        for nudge in (-1e-6, 1e-6):
            found.append(hertz.take(np.rint((true_times + nudge - times[0]) / STEP).astype(int), mode="clip"))
            truth.append(true_hertz)
    guess, true = np.concatenate(found), np.concatenate(truth)
    both = (guess > 0) & (true > 0)
    gross = np.mean(np.abs(guess[both] / true[both] - 1) > 0.2)
    return f"gross {gross:.2%}, voicing {np.mean((guess > 0) != (true > 0)):.2%}"


def main(data: Path) -> None:
    clips = []
    for path in sorted(data.glob("pitch/*.flac")):
        truth = np.loadtxt(path.with_suffix(".f0ref"))
        clips.append((np.concatenate(list(decode_blocks(path))), (np.arange(len(truth)) * 0.015, truth)))
    conditions: dict[str, Callable[[np.ndarray], np.ndarray]] = {
        "clean": np.asarray,
        "telephone": telephone,
        "noise at 10 dB": noisy,
    }
    for name, condition in conditions.items():
        for tracker in (ours, praat):
            pairs = [(tracker(condition(samples)), truth) for samples, truth in clips]
            print(f"{name:15}{tracker.__name__:6} held out: {errors(pairs[1::2])}; all: {errors(pairs)}")
    openings = (islice(decode_blocks(path), 60) for path in sorted(data.glob("recordings/*")))
    minutes = (np.concatenate(list(blocks))[: 60 * RATE] for blocks in openings)
    print("against Praat, first minute of each recording:", errors((ours(x), praat(x)) for x in minutes))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
