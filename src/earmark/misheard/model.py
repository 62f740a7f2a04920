"""The shipped detector: three forests, and the tables that they read."""

from dataclasses import dataclass, fields
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from earmark.misheard.forest import Forest
from earmark.system.writing import atomic_write
from earmark.text.arrays import Array

SHIPPED_DETECTOR = Path(__file__).parent.parent / "data" / "misheard.npz"
SHIPPED_TABLES = SHIPPED_DETECTOR.with_name("misheard-en.npz")
FORESTS = ("english", "portable", "respelling")


@dataclass(frozen=True, eq=False)
class Tables:
    usage: Array
    spellings: Array
    """UTF-8 words, commonest first, one on each line."""
    sounds: Array

    @cached_property
    def dictionary(self) -> tuple[list[str], list[str]]:
        """The spellings and their sounds."""
        return self.spellings.tobytes().decode().split("\n"), self.sounds.tobytes().decode().split("\n")


@dataclass(frozen=True, eq=False)
class Detector:
    english: Forest
    """The log-odds that a word was never said."""
    portable: Forest
    """The same for any other language, from repetition and the recogniser's confidence."""
    respelling: Forest
    """The log-odds that another spelling is what was said, from the text alone."""
    fusion: Array
    """The weights of those log-odds, of the sound's, and of a constant, once a spelling has been heard."""


@cache
def load_tables() -> Tables:
    with np.load(SHIPPED_TABLES) as arrays:
        return Tables(**arrays)


@cache
def load_detector(path: Path = SHIPPED_DETECTOR) -> Detector:
    with np.load(path) as arrays:
        forests = {
            name: Forest(**{field.name: arrays[f"{name}.{field.name}"] for field in fields(Forest)})
            for name in FORESTS
        }
        return Detector(**forests, fusion=arrays["hearing"])


def save_detector(detector: Detector, path: Path) -> None:
    arrays = {
        f"{name}.{part}": array for name in FORESTS for part, array in vars(getattr(detector, name)).items()
    }
    with atomic_write(path) as file:
        np.savez_compressed(file, allow_pickle=False, hearing=detector.fusion, **arrays)
