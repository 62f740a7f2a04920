"""What the main job takes as input."""

from os import PathLike
from pathlib import Path
from typing import NamedTuple, TypeAlias

from numpy.typing import ArrayLike

from earmark.audio import Recording
from earmark.core.errors import InputError
from earmark.core.records import Transcript
from earmark.core.types import StrPath
from earmark.inputs import Item, item_for

Source: TypeAlias = StrPath | Transcript | Item | tuple[ArrayLike, int]


class Parts(NamedTuple):
    recording: Recording | None
    words: Path | Transcript | None
    name: str | None


def parts_of(source: Source) -> Parts:
    if isinstance(source, Transcript):
        return Parts(None, source, source.source)
    if isinstance(source, tuple) and len(source) == 2:
        return Parts(Recording.from_samples(*source), None, None)
    if isinstance(source, str | PathLike):
        source = item_for(source)
    if not isinstance(source, Item):
        raise InputError(f"a source is a path, a Transcript or (samples, rate), not {type(source).__name__}")
    return Parts(Recording(source.media) if source.media else None, source.transcript, source.name)
