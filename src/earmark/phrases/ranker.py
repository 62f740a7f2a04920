"""The learned ranker and its file."""

import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from earmark.core.errors import ModelError
from earmark.core.types import StrPath
from earmark.phrases.network import Network
from earmark.system.writing import atomic_write
from earmark.text.arrays import Array
from earmark.text.lexicon import SHIPPED_LEXICON, Lexicon, shipped_lexicon

FORMAT = 1
SHIPPED_RANKER = SHIPPED_LEXICON.with_name("ranker.npz")


@dataclass(frozen=True)
class Passes:
    first: Network
    """Scores every candidate."""
    second: Network
    """Scores the shortlist again, knowing what the first pass made of each candidate's rivals."""


@dataclass(frozen=True)
class RankerModel:
    english: Passes
    portable: Passes
    """For every other language: it reads nothing from the lexicon."""
    lexicon: Lexicon


def load_ranker(path: StrPath | None) -> RankerModel:
    """The ranker in a file that `earmark train` wrote, or the shipped one."""
    if path is None or Path(path).resolve() == SHIPPED_RANKER.resolve():
        return _load(SHIPPED_RANKER, 0)
    try:
        return _load(Path(path).resolve(), Path(path).stat().st_mtime_ns)
    except OSError as error:
        raise ModelError(f"{path}: {error.strerror or 'cannot be read'}") from error
    except (KeyError, ValueError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise ModelError(f"{path}: not a ranker for the hybrid method; `earmark train` makes one") from error


def save_ranker(ranker: RankerModel, path: Path) -> None:
    """The lexicon goes into the file too, unless it is the shipped ranker, which has it beside."""
    arrays = {} if path == SHIPPED_RANKER else dict(vars(ranker.lexicon))
    for model in ("english", "portable"):
        for step, network in vars(getattr(ranker, model)).items():
            arrays |= {f"{model}.{step}.{name}": array for name, array in vars(network).items()}
    with atomic_write(path) as file:
        np.savez(file, allow_pickle=False, format=FORMAT, **arrays)


@lru_cache(maxsize=4)
def _load(path: Path, _changed: int) -> RankerModel:
    with path.open("rb") as file:
        arrays = dict(np.lib.npyio.NpzFile(file, allow_pickle=False))
    if int(arrays["format"]) > FORMAT:
        raise ModelError(
            f"{path}: made by a newer Earmark (ranker format {arrays['format']}); upgrade to use it"
        )
    english, portable = (
        Passes(*(Network(**_fields(Network, arrays, f"{model}.{step}.")) for step in ("first", "second")))
        for model in ("english", "portable")
    )
    lexicon = shipped_lexicon() if path == SHIPPED_RANKER else Lexicon(**_fields(Lexicon, arrays, ""))
    return RankerModel(english, portable, lexicon)


def _fields(record: Any, arrays: Mapping[str, Array], prefix: str) -> dict[str, Array]:
    return {field.name: arrays[prefix + field.name] for field in fields(record)}
