"""Speech on which Whisper errs: degraded excerpts of real recordings, and text in synthetic voices.

Each sound is written beside its script, as NAME.wav and NAME.txt. NAME is SOURCE.PART.CONDITION.
"""

import random
import shutil
import wave
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle, pairwise
from pathlib import Path
from typing import Any

import numpy as np
from rapidfuzz.distance import Levenshtein
from scipy import signal

from earmark.audio import RATE, Recording, Samples
from earmark.evaluation.metrics import stems
from earmark.system import files
from recipes.misheard_data import AD_LIBBED, recognise

_EXCERPT = 120 * RATE
_MARGIN_WORDS = 8
_HUB = "rhasspy/piper-voices"
_VOICES = (
    "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx",
    "en/en_US/john/medium/en_US-john-medium.onnx",
)
_TEXTS = ("keyphrases/openstax", "keyphrases/kpcrowd", "recognition-errors/articles-sphinx-clean")
_TEXTS_EACH = 8
_TEXT_WORDS = 300


def add_noise(sound: Samples, rng: np.random.Generator, decibels: float = 8) -> Samples:
    """Noise with about the spectrum of speech, this far below it."""
    noise = signal.lfilter([1], [1, -0.9], rng.standard_normal(len(sound)))
    return np.asarray(sound + noise * sound.std() / noise.std() * 10 ** (-decibels / 20), np.float32)


def add_echo(sound: Samples, rng: np.random.Generator) -> Samples:
    """A room whose echo holds as much energy as the direct sound, and dies away in 0.6 s."""
    tail = rng.standard_normal(int(0.6 * RATE)) * np.logspace(0, -3, int(0.6 * RATE))
    response = np.concatenate([[1], np.zeros(RATE // 100), tail / np.linalg.norm(tail)])
    return np.asarray(signal.oaconvolve(sound, response)[: len(sound)], np.float32)


def telephone(sound: Samples, rng: np.random.Generator) -> Samples:
    band = signal.butter(6, (300, 3400), "bandpass", fs=RATE, output="sos")
    return np.asarray(signal.sosfilt(band, add_noise(sound, rng, 18)), np.float32)


CONDITIONS: dict[str, Callable[[Samples, np.random.Generator], Samples]] = {
    "noise": add_noise,
    "echo": add_echo,
    "telephone": telephone,
}


def synthetic_speech(data: Path, speech: Path) -> Path:
    return made_once(speech / "synthetic", partial(speak_texts, data))


def degraded_speech(data: Path, speech: Path, whisper: str) -> Path:
    return made_once(speech / "degraded", partial(degrade_recordings, data, whisper))


def made_once(folder: Path, make: Callable[[Path], None]) -> Path:
    """An interrupted run leaves nothing that the next would take for finished."""
    if not folder.is_dir():
        unfinished = folder.with_suffix(".unfinished")
        shutil.rmtree(unfinished, ignore_errors=True)
        make(unfinished)
        unfinished.rename(folder)
    return folder


def degrade_recordings(data: Path, whisper: str, folder: Path) -> None:
    """Cut each recording into excerpts of about two minutes, and degrade each in one way."""
    conditions = cycle(CONDITIONS)
    for path in sorted((data / "recordings").iterdir()):
        if path.stem == AD_LIBBED:
            continue
        sound = np.concatenate(list(Recording(path).blocks()))
        even = np.linspace(0, len(sound), round(len(sound) / _EXCERPT) + 1).astype(int)
        cuts = [0, *(_quietest_near(sound, cut) for cut in even[1:-1]), len(sound)]
        excerpts = [
            write_sound(folder, f"{path.stem}.{number}", next(conditions), sound[start:end])
            for number, (start, end) in enumerate(pairwise(cuts))
        ]
        script = files.read_text(data / "recordings-reference" / f"{path.stem}.txt")
        heard = [transcript.text for transcript in recognise(excerpts, model=whisper)]
        for excerpt, part in zip(excerpts, _share_out(script, heard), strict=True):
            excerpt.with_suffix(".txt").write_text(part, encoding="utf-8")
    degrade_again(folder)


def degrade_again(folder: Path) -> None:
    """Some of the echoing excerpts go down a telephone line too."""
    for path in sorted(folder.glob("*.echo.wav"))[::2]:
        sound = np.concatenate(list(Recording(path).blocks()))
        shutil.copy(
            path.with_suffix(".txt"), write_sound(folder, path.stem, "telephone", sound).with_suffix(".txt")
        )


def speak_texts(data: Path, folder: Path) -> None:
    """Each text clean and degraded. None is in the background's corpus, which would flatter it."""
    for (source, text), voice, condition in zip(_texts(data), cycle(voices()), cycle(CONDITIONS)):
        sound = spoken_by(voice, text)
        for name in ("clean", condition):
            write_sound(folder, f"{source}.0", name, sound).with_suffix(".txt").write_text(
                text, encoding="utf-8"
            )


def voices() -> Iterator[Any]:
    from huggingface_hub import hf_hub_download
    from piper import PiperVoice

    for name in _VOICES:
        yield PiperVoice.load(hf_hub_download(_HUB, name), hf_hub_download(_HUB, f"{name}.json"))


def spoken_by(voice: Any, text: str) -> Samples:
    pause = np.zeros(voice.config.sample_rate // 4, np.float32)
    parts = [part for sentence in voice.synthesize(text) for part in (pause, sentence.audio_float_array)]
    sound: Samples = signal.resample_poly(np.concatenate(parts), RATE, voice.config.sample_rate)
    return sound


def _texts(data: Path) -> Iterator[tuple[str, str]]:
    chosen = []
    for name in _TEXTS:
        by_source = {}
        for row in files.read_json_lines(data / f"{name}.jsonl.xz"):
            words = (row.get("text") or row["reference"]).split()
            if len(words) >= _TEXT_WORDS and row.get("split") != "test":
                source = "".join(filter(str.isalnum, str(row.get("source") or row["id"])))
                by_source[source] = " ".join(words[:_TEXT_WORDS])
        chosen.append(random.Random(0).sample(sorted(by_source.items()), min(_TEXTS_EACH, len(by_source))))
    for turn in range(_TEXTS_EACH):
        yield from (texts[turn] for texts in chosen if turn < len(texts))


def _quietest_near(sound: Samples, place: int) -> int:
    stretches = sound[place - 3 * RATE : place + 3 * RATE].reshape(-1, RATE // 4)
    return place - 3 * RATE + int((stretches.std(axis=1).argmin() + 0.5) * (RATE // 4))


def write_sound(folder: Path, name: str, condition: str, sound: Samples) -> Path:
    if condition in CONDITIONS:
        sound = CONDITIONS[condition](sound, np.random.default_rng(zlib.crc32(name.encode())))
    path = folder / f"{name}.{condition}.wav"
    folder.mkdir(parents=True, exist_ok=True)
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((sound * (30_000 / np.abs(sound).max())).astype("<i2").tobytes())
    return path


def _share_out(script: str, heard: list[str]) -> Iterator[str]:
    """The part of the script that goes with each excerpt."""
    said = script.split()
    blocks = Levenshtein.opcodes(list(map(stems, " ".join(heard).split())), list(map(stems, said)))
    places = np.array([(block.src_end, block.dest_end) for block in blocks if block.tag == "equal"])
    ends = np.interp(np.cumsum([len(text.split()) for text in heard[:-1]]), *places.T).astype(int)
    for start, end in pairwise([0, *ends, len(said)]):
        yield " ".join(said[max(start - _MARGIN_WORDS, 0) : end + _MARGIN_WORDS])
