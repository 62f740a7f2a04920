"""Finding an ONNX model: a file, a folder or a hub id."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PurePath
from typing import TypeVar

from earmark.core.errors import ModelError
from earmark.core.types import StrPath
from earmark.system.hub import FIRST_ANSWER_SECONDS, fetching, is_hub_id

_Name = TypeVar("_Name", bound=PurePath)


def find_model(name: StrPath, advice: str) -> Path:
    """The file itself, the one in a folder, the hub's cached copy or, failing those, a new download."""
    if not name:  # As a path, it would be the current folder.
        raise ModelError(f"a model's name cannot be empty: {advice}")
    path = Path(name).expanduser()
    if path.is_dir():
        return _in_folder(path, name)
    if path.exists():
        return path
    if not isinstance(name, str) or _is_local(name):
        raise ModelError(f"model {name}: no such file")
    import huggingface_hub as hub

    with fetching(name, "file", advice):
        with suppress(FileNotFoundError, ModelError):
            return _in_folder(Path(hub.snapshot_download(name, local_files_only=True)), name)
        listed = hub.model_info(name, timeout=FIRST_ANSWER_SECONDS).siblings or []
        files = (PurePath(file.rfilename) for file in listed if file.rfilename.endswith(".onnx"))
        return Path(hub.hf_hub_download(name, _plainest(files, name).as_posix()))


def public_name(name: StrPath) -> str:
    """What a result may say of a model: a hub id, or a file's name without its folder."""
    is_on_hub = isinstance(name, str) and not _is_local(name)
    return str(name) if is_on_hub else Path(name).name


def _is_local(name: str) -> bool:
    return Path(name).expanduser().exists() or name.lower().endswith(".onnx") or not is_hub_id(name)


def _in_folder(folder: Path, name: StrPath) -> Path:
    """macOS leaves a hidden twin of each file on a memory stick or in an archive."""
    return _plainest(folder.rglob("[!.]*.onnx"), name)


def _plainest(files: Iterable[_Name], name: StrPath) -> _Name:
    """Quantised copies lie beside a model, under its name with something added."""
    files = sorted(files, key=lambda file: (len(file.stem), file))
    if not files:
        raise ModelError(f"model {name} holds no ONNX file")
    if not all(file.stem.startswith(files[0].stem) for file in files):
        raise ModelError(
            f"model {name} holds several ONNX models: give the file of one, such as {files[0].name}"
        )
    return files[0]
