"""The kinds of model that `--model` can name. A new kind is one more entry in `FAMILIES`."""

from collections.abc import Callable
from functools import partial
from os import PathLike, fspath
from pathlib import Path
from typing import NamedTuple

from earmark.core.errors import ModelError, OptionError
from earmark.core.types import Device, StrPath
from earmark.recognition.checkpoints import SHORT_NAMES, checkpoints_of
from earmark.recognition.nemo.catalogue import is_nemo
from earmark.recognition.protocol import Recogniser
from earmark.system.hub import is_hub_id


class Family(NamedTuple):
    description: str
    claims: Callable[[str], bool]
    """Whether a name is one of its own. The first family that claims a name loads it."""
    load: Callable[[str, int | None], Recogniser]
    """Takes the name, and how many threads to use."""
    load_on_cuda: Callable[[str, int | None], Recogniser] | None = None
    """None if its models run on the CPU alone."""


def _load_nemo(name: str, threads: int | None, *, on_gpu: bool = False) -> Recogniser:
    from earmark.recognition.nemo.recogniser import Nemo

    return Nemo(name, threads, on_gpu=on_gpu)


def _load_whisper(name: str, threads: int | None) -> Recogniser:
    from earmark.recognition.whisper import load_whisper

    return load_whisper(name, threads)


FAMILIES = [
    Family("parakeet or another NeMo model in ONNX", is_nemo, _load_nemo, partial(_load_nemo, on_gpu=True)),
    Family(
        f"{', '.join(SHORT_NAMES)}, the folder or hub id of a Whisper checkpoint",
        lambda name: name in SHORT_NAMES or Path(name).is_dir() or is_hub_id(name),
        _load_whisper,
    ),
]


def model_name(model: StrPath | Recogniser) -> str:
    """As a transcript records it. No weights are loaded."""
    return fspath(model) if isinstance(model, str | PathLike) else load_recogniser(model).name


def author_of(recorded: str | None, model: StrPath | Recogniser) -> StrPath | Recogniser | None:
    """`model`, or the one of its checkpoints, if a transcript that records this name is its work."""
    if isinstance(model, str | PathLike):
        return recorded if recorded in checkpoints_of(fspath(model)) else None
    is_author = recorded == model.name or recorded in checkpoints_of(model.name)
    return model if is_author else None


def load_recogniser(
    model: StrPath | Recogniser, threads: int | None = None, device: Device = "cpu"
) -> Recogniser:
    if not isinstance(model, str | PathLike):
        if not isinstance(model, Recogniser):
            raise OptionError("model must be a hub id, a folder, or an object with `name` and `recognise`")
        if device != "cpu":
            raise OptionError(f"device {device} does not apply to a recogniser of your own")
        return model
    name = fspath(model)
    for family in FAMILIES:
        if family.claims(name):
            if not (load := family.load_on_cuda if device == "cuda" else family.load):
                raise OptionError(f"model {name} runs on the CPU alone: device {device} needs model parakeet")
            return load(name, threads)
    raise ModelError(f"model {name} is not {' or '.join(family.description for family in FAMILIES)}")
