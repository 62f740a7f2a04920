"""The two models that tell voices apart: found at once, and loaded when a recording needs them."""

import os
from contextlib import suppress
from functools import cached_property
from hashlib import file_digest
from pathlib import Path

import xxhash

from earmark.core.errors import ModelError
from earmark.core.types import StrPath
from earmark.system.cache import models
from earmark.voices.embedder import Embedder
from earmark.voices.files import find_model
from earmark.voices.runtime import usable
from earmark.voices.segmenter import KIND, Segmenter

SEGMENTER = "onnx-community/pyannote-segmentation-3.0"
SHIPPED = Path(__file__).parent.parent / "data" / "voices.onnx"

_FORMAT = 1  # Raise this when the prepared segmenter changes.
_PREPARED = "segmenter.onnx"
_NO_SEGMENTER = "set EARMARK_SEGMENTER to a copy of its onnx/model.onnx, or to a folder that holds it"


class Models:
    def __init__(self, speaker_model: StrPath | None = None) -> None:
        advice = "give --speaker-model an ONNX file"
        self._files = (
            _prepared_segmenter(),
            SHIPPED if speaker_model is None else find_model(speaker_model, advice),
        )

    @cached_property
    def segmenter(self) -> Segmenter:
        return Segmenter(self._files[0])

    @cached_property
    def embedder(self) -> Embedder:
        return Embedder(self._files[1])

    @cached_property
    def fingerprint(self) -> list[str]:
        """Changes with the weights."""
        return [_digest(file) for file in self._files]


def _digest(path: Path) -> str:
    with usable(path, "a model that can be read"), path.open("rb") as file:
        return file_digest(file, xxhash.xxh3_128).hexdigest()


def _prepared_segmenter() -> Path:
    """Its 8-bit copy is cached, so that later runs need neither the hub's client nor the `onnx` package."""
    own = os.environ.get("EARMARK_SEGMENTER")
    source = find_model(Path(own), _NO_SEGMENTER) if own else None
    key = xxhash.xxh3_64_hexdigest(f"{_FORMAT} {_digest(source) if source else SEGMENTER}".encode())
    if prepared := _cached(key):
        return prepared
    content = _quantised(source or find_model(SEGMENTER, _NO_SEGMENTER))
    try:
        with models.locked():
            if prepared := _cached(key):
                return prepared
            for stale in models.folders(key):
                with suppress(OSError):  # Windows keeps the files that another run has open.
                    models.remove(stale)
            with models.building(key, [_PREPARED], {}) as folder:
                (folder / _PREPARED).write_bytes(content)
            return folder / _PREPARED
    except OSError as error:
        raise ModelError(
            f"the segmenter cannot be prepared: {error} (EARMARK_CACHE moves the cache)"
        ) from error


def _cached(key: str) -> Path | None:
    return next((folder / _PREPARED for folder in models.folders(key) if models.read_manifest(folder)), None)


def _quantised(source: Path) -> bytes:
    import onnx

    from earmark.voices.quantising import quantise_lstms

    Segmenter(source)  # So that an error names the user's file, not the copy.
    with usable(source, KIND):
        model = onnx.load(source)
        quantise_lstms(model)
        return bytes(model.SerializeToString())
