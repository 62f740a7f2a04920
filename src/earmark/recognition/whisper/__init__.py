"""Whisper (Radford et al. 2022) on ONNX Runtime, with graphs built from a checkpoint's safetensors."""

from functools import lru_cache
from threading import Lock

from earmark.recognition.whisper.prepared import prepare
from earmark.recognition.whisper.recogniser import Whisper
from earmark.system.cores import available_cores

__all__ = ["Whisper", "load_whisper"]

_loading = Lock()


def load_whisper(name: str, threads: int | None = None) -> Whisper:
    """The model of a hub id or folder. It is loaded once, and any number of threads may share it."""
    with _loading:
        return _load(name, min(threads or available_cores(), available_cores()))


@lru_cache(maxsize=2)
def _load(name: str, cores: int) -> Whisper:
    return Whisper(name, prepare(name), cores)
