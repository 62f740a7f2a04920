"""The shipped models of borders and titles, which `recipes/sections.py` fits."""

from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import get_type_hints

import numpy as np

from earmark.phrases.network import Network
from earmark.sections.wording import Wording

SHIPPED_MODEL = Path(__file__).parent.parent / "data" / "sections.npz"


@dataclass(frozen=True, eq=False)
class Model:
    wording: Wording
    english_borders: Network
    portable_borders: Network
    shortlist: Network
    """Picks the spans of a section that are worth the encoder's time."""
    titles: Network

    def save(self, path: Path) -> None:
        parts = vars(self).items()
        arrays = {f"{part}.{name}": array for part, one in parts for name, array in vars(one).items()}
        with path.open("wb") as file:
            np.savez_compressed(file, allow_pickle=False, **arrays)


@cache
def shipped_model() -> Model:
    with np.load(SHIPPED_MODEL) as arrays:
        return Model(
            **{
                part: record(*(arrays[f"{part}.{field.name}"] for field in fields(record)))
                for part, record in get_type_hints(Model).items()
            }
        )
