"""The sound that the voice activity detector learns from, and the scenes that are mixed from it."""

import subprocess
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import signal

from earmark.audio import RATE, Samples, decode_blocks
from earmark.audio.frames import HOP, frames_in
from earmark.core.errors import InputError

TEACHER = "onnx-community/pyannote-segmentation-3.0"
SCENE_FRAMES = frames_in(8)

# Debian's packages. Those that `benchmarks/hard_sound.py` scores on are not among them.
PROMPTS = [f"asterisk-core-sounds-{language}-wav" for language in ("en", "es", "fr", "it", "ru")]
STAMPS = "tuxpaint-stamps-default"
MUSIC_AND_NOISE = [
    *("asterisk-moh-opsound-wav", "fretsonfire-songs-muldjord", "hyperrogue-music", "lincity-ng-data"),
    *("scratch", "singularity-music", "sonic-pi-samples", "supertux-data", "wesnoth-1.16-music"),
    *("colobot-common-sounds", "neverball-data", "warzone2100-music", "xmoto-data"),
]
_SPEECH_IN_DATA = (
    *("speakers/ami-trn*.opus", "speakers/osce*.opus", "speakers/stitched*.opus", "media/sales-call.opus"),
    *("languages/[df]*.ogg", "pitch/*.flac", "tones/english/**/*.*"),
)
_SOUND_FILES = {".wav", ".ogg", ".oga", ".opus", ".flac", ".mp3"}
_SECONDS_A_VOICE = 150
_SECONDS_A_PIECE = 90


@dataclass(frozen=True)
class Speech:
    samples: Samples
    labels: NDArray[np.bool_]
    """For each frame, whether the teacher hears speech."""


def debian_sounds(package: str, work: Path) -> list[Path]:
    """The sound files of a package, which is downloaded and unpacked under `work`, not installed."""
    folder = work / package
    if not folder.exists():
        work.mkdir(parents=True, exist_ok=True)
        subprocess.run(["apt-get", "download", package], cwd=work, check=True)
        subprocess.run(["dpkg-deb", "-x", max(work.glob(f"{package}_*.deb")), folder], check=True)
    return _sounds(folder.rglob("*"))


def voices(data: Path, work: Path) -> list[list[Path]]:
    """Files of speech, in groups that are each one voice or one recording."""
    groups = [debian_sounds(package, work) for package in PROMPTS]
    descriptions = [path for path in debian_sounds(STAMPS, work) if "_desc" in path.stem]
    for language in sorted({path.stem.partition("_desc")[2] for path in descriptions}):
        groups.append([path for path in descriptions if path.stem.endswith(f"_desc{language}")])
    for pattern in _SPEECH_IN_DATA:
        files = _sounds(data.glob(pattern))
        groups += [[file] for file in files] if len(files) <= 20 else [files[::2], files[1::2]]
    return groups


def other_sounds(work: Path) -> list[Path]:
    return [path for package in MUSIC_AND_NOISE for path in debian_sounds(package, work)]


def load_speech(files: Sequence[Path], teacher: str) -> Speech:
    seconds = _SECONDS_A_VOICE * (3 if len(files) == 1 else 1)
    samples = load(files, seconds)
    return Speech(samples, teacher_labels(samples, teacher))


def load_other(file: Path, teacher: str) -> Samples | None:
    """None if it is too short to use, or holds a voice."""
    samples = load([file], _SECONDS_A_PIECE)
    if len(samples) < RATE // 4 or not samples.any():
        return None
    return None if teacher_labels(samples[-10 * RATE :], teacher).mean() > 0.2 else samples


def load(files: Sequence[Path], seconds: float) -> Samples:
    blocks, length = [np.zeros(0, np.float32)], 0
    for block in chain.from_iterable(map(_readable_blocks, files)):
        blocks.append(block)
        if (length := length + len(block)) >= seconds * RATE:
            break
    return np.concatenate(blocks)[: length // HOP * HOP]


def _readable_blocks(file: Path) -> Iterator[Samples]:
    with suppress(InputError):  # A few files in these packages are damaged.
        yield from decode_blocks(file)


def teacher_labels(samples: Samples, teacher: str = TEACHER) -> NDArray[np.bool_]:
    labels = [np.zeros(0, bool)]
    for start in range(0, len(samples), 10 * RATE):
        piece = samples[start : start + 10 * RATE]
        padded = np.pad(piece, (0, max(2 * RATE - len(piece), 0)))
        nobody = np.exp(_session(teacher).run(None, {"input_values": padded[None, None]})[0][0, :, 0])
        centres = (np.arange(len(piece) // HOP) + 0.5) * HOP / len(padded)
        labels.append(nobody[(centres * len(nobody)).astype(int)] < 0.5)
    return np.concatenate(labels)


def scene(speech: Sequence[Speech], others: Sequence[Samples], rng: np.random.Generator) -> Speech:
    """A few stretches of speech and other sound, one after another, at very different levels."""
    cuts = sorted({0, SCENE_FRAMES, *rng.integers(25, SCENE_FRAMES - 25, rng.integers(0, 3)).tolist()})
    parts = [_stretch(int(frames), speech, others, rng) for frames in np.diff(cuts)]
    samples = np.concatenate([part.samples * _gain(rng.uniform(-45, 0)) for part in parts]) * 0.1
    if rng.random() < 0.5:
        samples = np.round(samples * 2**15) / 2**15
    return Speech(samples.astype(np.float32), np.concatenate([part.labels for part in parts]))


def _stretch(
    frames: int, speech: Sequence[Speech], others: Sequence[Samples], rng: np.random.Generator
) -> Speech:
    length = frames * HOP
    background = _background(length, others, rng)
    if rng.random() < 0.45:
        samples, labels = background, np.zeros(frames, bool)
        if rng.random() < 0.3:
            samples = samples + _background(length, others, rng) * _gain(rng.uniform(-25, 0))
    else:
        # Loudness is measured over the whole voice, so that an excerpt of a pause stays a pause.
        voice = speech[rng.choice(len(speech), p=_shares([len(one.samples) for one in speech]))]
        places = _excerpt(len(voice.samples), length, rng.uniform(0.82, 1.22), rng)
        samples, labels = (
            _read(voice.samples, places),
            voice.labels[places[HOP // 2 :: HOP].astype(int) // HOP],
        )
        samples = samples / voice.samples[::50].std()
        if rng.random() < 0.7:
            samples = samples + background * _gain(-rng.uniform(0, 35))
    return Speech(_coloured(samples, rng), labels)


def _background(length: int, others: Sequence[Samples], rng: np.random.Generator) -> Samples:
    kind = rng.random()
    if kind < 0.15:
        samples: NDArray[np.floating] = _noise(length, rng)
    elif kind < 0.25:
        samples = _notes(length, rng)
    else:
        sound = others[rng.choice(len(others), p=_shares([len(other) for other in others]))]
        sound = np.pad(sound, (0, int(rng.integers(RATE)) * (len(sound) < length)))
        samples = _read(sound, _excerpt(len(sound), length, 2 ** rng.uniform(-0.6, 0.6), rng))
    return np.asarray(samples / (samples.std() + 1e-9), np.float32)


def _noise(length: int, rng: np.random.Generator) -> NDArray[np.float64]:
    """White to brown; steady, swelling or in bursts."""
    noise = signal.lfilter([1], [1, -rng.uniform(0, 0.99)], rng.normal(size=length))
    swell = np.sin(np.arange(length) * 2 * np.pi * rng.uniform(0.3, 6) / RATE)
    return np.asarray(noise * [1, 1 + 0.9 * swell, swell > 0][rng.integers(3)])


def _notes(length: int, rng: np.random.Generator) -> NDArray[np.float64]:
    """Beeps, ringing and hum."""
    size = int(rng.uniform(0.08, 1.5) * RATE)
    time = np.arange(length) % size / RATE
    hertz = 2 ** rng.uniform(5.6, 10.5) * np.repeat(2 ** rng.uniform(0, 1, length // size + 1), size)[:length]
    wave = sum(np.sin(2 * np.pi * n * hertz * time) / n for n in range(1, rng.integers(2, 6)))
    return np.asarray(
        wave * np.exp(-rng.uniform(0, 12) * time) * (time < rng.uniform(0.4, 1.5) * size / RATE)
    )


def _coloured(samples: Samples, rng: np.random.Generator) -> Samples:
    """As if through some room, microphone or telephone."""
    if rng.random() < 0.3:
        echo = rng.normal(size=RATE // 2) * np.exp(-np.arange(RATE // 2) / RATE * 6.9 / rng.uniform(0.15, 1))
        echo *= rng.uniform(0.2, 1.5) / np.linalg.norm(echo)
        samples = samples + signal.fftconvolve(samples, echo.astype(np.float32))[: len(samples)]
    if rng.random() < 0.3:
        band = [rng.uniform(100, 400), rng.uniform(2500, 4000)]
        samples = signal.lfilter(*signal.butter(int(rng.integers(1, 4)), band, "bandpass", fs=RATE), samples)
    return np.asarray(signal.lfilter([1, rng.uniform(-0.8, 0.8)], [1], samples), np.float32)


def _excerpt(available: int, length: int, speed: float, rng: np.random.Generator) -> NDArray[np.float64]:
    return np.asarray((rng.integers(available) + speed * np.arange(length)) % (available - 1))


def _read(samples: Samples, places: NDArray[np.float64]) -> Samples:
    before = places.astype(int)
    return np.asarray(
        samples[before] + (samples[before + 1] - samples[before]) * (places - before), np.float32
    )


def _shares(lengths: Sequence[int]) -> NDArray[np.float64]:
    """Long sounds are drawn more often, but not in proportion: variety matters more."""
    return np.asarray(np.sqrt(lengths) / np.sqrt(lengths).sum())


def _gain(decibels: float) -> float:
    return float(10 ** (decibels / 20))


def _sounds(paths: Iterable[Path]) -> list[Path]:
    return sorted(path for path in paths if path.suffix in _SOUND_FILES and not path.is_symlink())


@cache
def _session(teacher: str) -> Any:
    import huggingface_hub
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    file = teacher if Path(teacher).is_file() else huggingface_hub.hf_hub_download(teacher, "onnx/model.onnx")
    return onnxruntime.InferenceSession(file, options)
