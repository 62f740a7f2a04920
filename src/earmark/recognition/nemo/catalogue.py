"""Which names stand for a NeMo model. The registry asks this of every name, so it imports little."""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from earmark.core.errors import ModelError
from earmark.system.hub import FIRST_ANSWER_SECONDS, fetching, is_hub_id

INT8 = ":int8"
"""After a name, this asks for the 8-bit files."""
CTC, RNNT, TDT, AED = (f"nemo-conformer-{decoder}" for decoder in ("ctc", "rnnt", "tdt", "aed"))

_EUROPEAN = "bg cs da de el en es et fi fr hr hu it lt lv mt nl pl pt ro ru sk sl sv uk"
_RUSSIAN = "istupakov/stt_ru_fastconformer_hybrid_large_pc_onnx"


class Listed(NamedTuple):
    repository: str
    kind: str
    """What onnx-asr calls the model's type."""
    languages: str


LISTED = {
    "nemo-parakeet-tdt-0.6b-v3": Listed("istupakov/parakeet-tdt-0.6b-v3-onnx", TDT, _EUROPEAN),
    "nemo-parakeet-tdt-0.6b-v2": Listed("istupakov/parakeet-tdt-0.6b-v2-onnx", TDT, "en"),
    "nemo-parakeet-rnnt-0.6b": Listed("istupakov/parakeet-rnnt-0.6b-onnx", RNNT, "en"),
    "nemo-parakeet-ctc-0.6b": Listed("istupakov/parakeet-ctc-0.6b-onnx", CTC, "en"),
    "nemo-fastconformer-ru-rnnt": Listed(_RUSSIAN, RNNT, "ru"),
    "nemo-fastconformer-ru-ctc": Listed(_RUSSIAN, CTC, "ru"),
    "nemo-canary-1b-v2": Listed("istupakov/canary-1b-v2-onnx", AED, _EUROPEAN),
}
# NVIDIA's own repositories hold no ONNX files, so their names lead to the exports.
_BY_NAME = {
    alias: listed
    for name, listed in reversed(LISTED.items())
    for alias in (name, name.removeprefix("nemo-"), name.replace("nemo-", "nvidia/"), listed.repository)
} | {"parakeet": LISTED["nemo-parakeet-tdt-0.6b-v3"]}


def listed(name: str) -> Listed | None:
    return _BY_NAME.get(name)


def is_nemo(name: str) -> bool:
    name = name.removesuffix(INT8)
    if holds_export(Path(name)) or listed(name):
        return True
    if Path(name).is_dir() or not is_hub_id(name) or "whisper" in name.lower():
        return False
    try:
        return hub_kind(name).startswith("nemo-")
    except ModelError:  # The next family reports a name that cannot be fetched.
        return False


def holds_export(folder: Path) -> bool:
    return folder_kind(folder).startswith("nemo-") or (
        (folder / "vocab.txt").is_file() and any(folder.glob("*.onnx"))
    )


def folder_kind(folder: Path) -> str:
    """Empty if its config.json does not say."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        return str(json.loads((folder / "config.json").read_bytes())["model_type"])
    return ""


def hub_kind(repository: str) -> str:
    """The network is asked only the first time."""
    import huggingface_hub as hub

    with fetching(repository, "folder", "give --model a folder that holds the model"):
        config = hub.try_to_load_from_cache(repository, "config.json")
        if not isinstance(config, str):
            hub.model_info(repository, timeout=FIRST_ANSWER_SECONDS)
            config = hub.hf_hub_download(repository, "config.json")
    return folder_kind(Path(config).parent)
