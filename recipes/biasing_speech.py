"""Passages with many names and terms, read by synthetic voices in several accents.

Each is written as SOURCE.terms.clean.wav, with its script (.txt) and its labelled keyphrases (.terms).
"""

import random
import re
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import signal

from earmark.audio import RATE
from earmark.evaluation.metrics import stems
from earmark.system import files
from recipes.biasing_vocabularies import uncommon_words
from recipes.misheard_answers import Remembering
from recipes.misheard_data import is_held_out
from recipes.misheard_speech import _HUB, _VOICES, _made_once, _write

_FEWEST_TERMS = 7
_LONGEST_SENTENCE = 50
# How eSpeak gives the voices their sounds. An accent has everyday words misheard too.
_ACCENTS = ("en-us", "en-gb-x-rp", "en-gb-scotland", "en-us", "en-029")


class InBatches(Remembering):
    """Whisper decodes several clips at little more than the cost of one."""

    concurrency = 10


class Passage(NamedTuple):
    source: str
    text: str
    keyphrases: list[str]


def training_readings(data: Path, speech: Path, count: int) -> Path:
    chosen = passages(data, {"kpcrowd": count // 2, "openstax": count // 4, "spoken": count // 4}, 160)
    return _made_once(speech / "terms", partial(read_aloud, chosen))


def held_out_readings(data: Path, speech: Path) -> Path:
    chosen = passages(data, {"duc2001": 8, "openstax": 4, "spoken": 4}, 220, held_out=True)
    return _made_once(speech / "terms-held-out", partial(read_aloud, chosen))


def passages(
    data: Path, counts: Mapping[str, int], words: int, *, held_out: bool = False
) -> Iterator[Passage]:
    """The openings of so many texts from each set, if they have enough uncommon words."""
    for name, count in counts.items():
        rows = list(files.read_json_lines(data / f"keyphrases/{name}.jsonl.xz"))
        random.Random(1).shuffle(rows)
        for row in rows:
            source, text = "".join(filter(str.isalnum, row["id"])), _opening(row["text"], words)
            if count and is_held_out(source) == held_out and len(uncommon_words(text)) >= _FEWEST_TERMS:
                said = f" {' '.join(stems(text))} "
                labels = [one for one in row["keyphrases"] if f" {' '.join(stems(one))} " in said]
                yield Passage(source, text, labels * (name != "kpcrowd"))  # A crowd marks any word.
                count -= 1


def read_aloud(chosen: Iterator[Passage], folder: Path) -> None:
    folder.mkdir(parents=True)
    for passage, voice, accent in zip(chosen, cycle(map(_voice, _VOICES)), cycle(_ACCENTS)):
        voice.config.espeak_voice = accent
        pause = np.zeros(voice.config.sample_rate // 4, np.float32)
        parts = [part for one in voice.synthesize(passage.text) for part in (pause, one.audio_float_array)]
        sound = signal.resample_poly(np.concatenate(parts), RATE, voice.config.sample_rate)
        path = _write(folder, f"{passage.source}.terms", "clean", sound)
        path.with_suffix(".txt").write_text(passage.text, "utf-8")
        path.with_suffix(".terms").write_text("\n".join(passage.keyphrases), "utf-8")


def _voice(name: str) -> Any:
    from huggingface_hub import hf_hub_download
    from piper import PiperVoice

    return PiperVoice.load(hf_hub_download(_HUB, name), hf_hub_download(_HUB, f"{name}.json"))


def _opening(text: str, words: int) -> str:
    """Whole sentences, from a quarter of the way in, where titles and greetings are over."""
    sentences = [one.split() for one in re.split(r"(?<=[a-z]{2}[.?!])\s+", text)]
    taken: list[str] = []
    for sentence in sentences[len(sentences) // 4 :]:
        if len(taken) < words and len(sentence) <= _LONGEST_SENTENCE:
            taken += sentence
    return " ".join(taken) if len(taken) >= words else ""
