"""Extractor's parameters, and the file that holds them."""

import json
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

from earmark.core.errors import InputError, ModelError
from earmark.core.types import StrPath
from earmark.system import files
from earmark.system.writing import atomic_write

FORMAT = 1
TUNED = Path(__file__).parent.parent / "data" / "extractor.json"


@dataclass(frozen=True, slots=True)
class Parameters:
    """Extractor's parameters. The defaults are the sample values, not the tuned ones that Earmark uses."""

    factor_two_one: float = 2.33
    factor_three_one: float = 5.0
    min_length_low_rank: float = 0.9
    min_rank_low_length: int = 5
    first_low_thresh: int = 40
    first_high_thresh: int = 400
    first_low_factor: float = 2.0
    first_high_factor: float = 0.65
    stem_length: int = 5
    suppress_proper: int = 0


RANGES: dict[str, tuple[float, float]] = {
    "factor_two_one": (1.0, 3.0),
    "factor_three_one": (1.0, 5.0),
    "min_length_low_rank": (0.3, 3.0),
    "min_rank_low_length": (1, 20),
    "first_low_thresh": (1, 1000),
    "first_high_thresh": (1, 4000),
    "first_low_factor": (1.0, 15.0),
    "first_high_factor": (0.01, 1.0),
    "stem_length": (1, 10),
    "suppress_proper": (0, 1),
}
"""Each parameter's lowest and highest value. Whole bounds mean a whole number."""


def save_parameters(parameters: Parameters, path: StrPath) -> None:
    content = {"format": FORMAT, "method": "extractor", "parameters": asdict(parameters)}
    with atomic_write(path) as file:
        file.write(json.dumps(content, indent=2).encode() + b"\n")


def load_parameters(path: StrPath) -> Parameters:
    """Read a parameter file. What it leaves out takes its sample value."""
    refusal = ModelError(
        f"{path}: not Extractor's parameters: make them with earmark train --method extractor"
    )
    if Path(path).is_dir() or (files.read_head(path) or "").lstrip()[:1] != "{":
        raise refusal
    try:
        content = files.parse_json(files.read_text(path))
    except InputError as error:
        raise ModelError(f"{path}: {error}") from error
    if content.get("method") != "extractor" or not isinstance(content.get("parameters"), dict):
        raise refusal
    if content.get("format") != FORMAT:
        raise ModelError(
            f"{path}: has format {content.get('format')!r}, but this Earmark reads {FORMAT}: upgrade it"
        )
    for name, value in content["parameters"].items():
        if name not in RANGES:
            raise ModelError(f"{path}: Extractor has no parameter {name!r}")
        low, high = RANGES[name]
        if not isinstance(value, int | float) or not low <= value <= high or type(low)(value) != value:
            kind = "a whole number" if isinstance(low, int) else "a number"
            raise ModelError(f"{path}: {name} must be {kind} from {low} to {high}, not {value!r}")
        content["parameters"][name] = type(low)(value)
    return Parameters(**content["parameters"])


@cache
def tuned_parameters() -> Parameters:
    return Parameters(**json.loads(TUNED.read_bytes())["parameters"])
