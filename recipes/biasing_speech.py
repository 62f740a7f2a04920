"""Passages with many names and terms, read by synthetic voices in several accents.

Each is written as SOURCE.terms.clean.wav, with its script (.txt) and its labelled keyphrases (.terms).
"""

import random
import re
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

from earmark.evaluation.metrics import stems
from earmark.system import files
from recipes.biasing_vocabularies import uncommon_words
from recipes.misheard_answers import Remembering
from recipes.misheard_data import is_held_out
from recipes.misheard_speech import made_once, spoken_by, voices, write_sound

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
    return made_once(speech / "terms", partial(read_aloud, chosen))


def held_out_readings(data: Path, speech: Path) -> Path:
    chosen = passages(data, {"duc2001": 8, "openstax": 4, "spoken": 4}, 220, held_out=True)
    return made_once(speech / "terms-held-out", partial(read_aloud, chosen))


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
    for passage, voice, accent in zip(chosen, cycle(voices()), cycle(_ACCENTS)):
        voice.config.espeak_voice = accent
        path = write_sound(folder, f"{passage.source}.terms", "clean", spoken_by(voice, passage.text))
        path.with_suffix(".txt").write_text(passage.text, "utf-8")
        path.with_suffix(".terms").write_text("\n".join(passage.keyphrases), "utf-8")


def _opening(text: str, words: int) -> str:
    """Whole sentences, from a quarter of the way in, where titles and greetings are over."""
    sentences = [one.split() for one in re.split(r"(?<=[a-z]{2}[.?!])\s+", text)]
    taken: list[str] = []
    for sentence in sentences[len(sentences) // 4 :]:
        if len(taken) < words and len(sentence) <= _LONGEST_SENTENCE:
            taken += sentence
    return " ".join(taken) if len(taken) >= words else ""
