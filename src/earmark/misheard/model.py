"""The shipped detector: its models, their thresholds, and the tables that they read."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from earmark.misheard.calibration import Calibration
from earmark.misheard.evidence import Features
from earmark.misheard.track_record import TrackRecord, record_features
from earmark.phrases.network import Network
from earmark.system.writing import atomic_write
from earmark.text.arrays import Array
from earmark.text.forest import Forest
from earmark.text.sounds import blur, sounds_of

SHIPPED_DETECTOR = Path(__file__).parent.parent / "data" / "misheard.npz"
SHIPPED_TABLES = SHIPPED_DETECTOR.with_name("misheard-en.npz")
_HOMOPHONES = 20_000

_Model = TypeVar("_Model", Forest, Network, TrackRecord)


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

    def likeliest_homophones(self, forms: Sequence[str]) -> list[str]:
        """For each, the commonest other word with much the same sound, or else itself."""
        spellings, found = self.dictionary[0], []
        for form, sound in zip(forms, blur(sounds_of(forms, "en")), strict=True):
            others = (spellings[rank].lower() for rank in self._by_sound.get(sound, ()))
            found.append(next((other for other in others if other != form), form))
        return found

    @cached_property
    def _by_sound(self) -> dict[str, list[int]]:
        ranks = defaultdict(list)
        for rank, sound in enumerate(blur(self.dictionary[1][:_HOMOPHONES])):
            ranks[sound].append(rank)
        return ranks


class Thresholds(NamedTuple):
    """Where probabilities become decisions. The recipe fits them all."""

    suspect: float
    """The error probability from which a word may cost a phrase its place."""
    suspect_outside_english: float
    false_alarm_cost: float
    """Of a good keyword that is lost, against an error that stays."""
    least_error_rate: float
    """Added to a transcript's own, so that even a clean one sets some value on its good keywords."""
    refill_caution: float
    """The power of its confidence by which a refill's score is multiplied."""
    repair: float
    """The probability from which a spelling replaces the one that was heard."""
    worth_a_look: float
    """The urgency from which a rare word of the topic is brought to the user."""
    worth_offering: float
    """The probability from which a spelling is offered for it."""


class Ensemble(NamedTuple):
    """Trees and a network err in different ways, so their mean is better than either."""

    record: TrackRecord
    forest: Forest
    network: Network

    def logits(self, features: Features, forms: Sequence[str]) -> Array:
        features = features | record_features(self.record.tallies_of(forms))
        return np.asarray((self.forest.logits(features) + self.network.logits_of(features)) / 2)


@dataclass(frozen=True, eq=False)
class Detector:
    english: Ensemble
    """The log-odds that a word was never said."""
    portable: Forest
    """The same for any other language, from repetition and the recogniser's confidence."""
    respelling: Forest
    """The log-odds that another spelling is what was said, from the text alone."""
    fusion: Array
    """The weights of those log-odds, of the sound's, and of a constant, once a spelling has been heard."""
    thresholds: Thresholds
    calibrations: Mapping[str, Calibration]
    """Of the English log-odds, for each size of Whisper."""


@cache
def load_tables() -> Tables:
    with np.load(SHIPPED_TABLES) as arrays:
        return Tables(**arrays)


@cache
def load_detector(path: Path = SHIPPED_DETECTOR) -> Detector:
    with np.load(path) as arrays:

        def model(kind: type[_Model], name: str) -> _Model:
            return kind(**{field.name: arrays[f"{name}.{field.name}"] for field in fields(kind)})

        lines = (Calibration(*line) for line in arrays["calibrations"].tolist())
        return Detector(
            Ensemble(model(TrackRecord, "record"), model(Forest, "forest"), model(Network, "network")),
            model(Forest, "portable"),
            model(Forest, "respelling"),
            arrays["hearing"],
            Thresholds(*(float(arrays[name]) for name in Thresholds._fields)),
            dict(zip(arrays["sizes"].tolist(), lines, strict=True)),
        )


def save_detector(detector: Detector, path: Path) -> None:
    models = detector.english._asdict() | {"portable": detector.portable, "respelling": detector.respelling}
    arrays = {
        f"{name}.{part}": array for name, model in models.items() for part, array in vars(model).items()
    }
    arrays["network.hidden"] = detector.english.network.hidden.astype(np.float16)
    arrays |= detector.thresholds._asdict()
    arrays |= {"sizes": list(detector.calibrations), "calibrations": list(detector.calibrations.values())}
    with atomic_write(path) as file:
        np.savez_compressed(file, allow_pickle=False, hearing=detector.fusion, **arrays)
