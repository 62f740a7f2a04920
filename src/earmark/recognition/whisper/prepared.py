"""The cache of graphs built from checkpoints."""

import json
import shutil
from contextlib import suppress
from dataclasses import asdict, dataclass
from hashlib import file_digest
from pathlib import Path

import onnxruntime
import xxhash

from earmark.cache import cache_folder, made_folder
from earmark.errors import ModelError
from earmark.recognition.whisper.processor import instruction_sets, weight_limit
from earmark.recognition.whisper.spec import Spec
from earmark.recognition.whisper.thinning import plan_for

_FORMAT = 4  # Raise this when the graphs change.
_MANIFEST = "manifest.json"
_PROBE = "probe.onnx"


@dataclass(frozen=True)
class Prepared:
    folder: Path
    spec: Spec
    merging: dict[int, float]
    fingerprint: str
    """Changes with the weights."""


def prepare(name: str, *, exact: bool = False) -> Prepared:
    """The graphs of a hub id or folder, built if they are missing, stale or damaged.

    `exact` gives float32 graphs that merge no frames, to check the fast ones against.
    """
    checkpoint = str(Path(name).resolve()) if Path(name).is_dir() else name
    key = repr((_FORMAT, checkpoint, exact, onnxruntime.__version__, instruction_sets()))
    folder = cache_folder("models") / xxhash.xxh3_64_hexdigest(ascii(key).encode())
    if prepared := _open(folder):
        return prepared
    import filelock

    try:
        with filelock.FileLock(made_folder("models") / f"{folder.name}.lock"):
            if not (prepared := _open(folder)):
                _build(name, folder, exact)
                prepared = _open(folder)
    except OSError as error:
        raise ModelError(
            f"model {name} cannot be prepared: {error} (EARMARK_CACHE moves the cache)"
        ) from error
    if not prepared:
        raise ModelError(f"model {name} changed while it was being prepared")
    return prepared


def _open(folder: Path) -> Prepared | None:
    with suppress(OSError, ValueError, LookupError, TypeError):
        manifest = json.loads((folder / _MANIFEST).read_bytes())
        # A checkpoint that is gone leaves its graphs usable; one that has changed does not.
        sources = {path: stamp for path, stamp in manifest["sources"].items() if Path(path).exists()}
        if (
            sources == _stamps(list(map(Path, sources)))
            and manifest["digests"] == _digests(folder)
            and manifest["limit"] <= weight_limit(folder / _PROBE)
        ):
            spec = Spec(**json.loads((folder / "spec.json").read_bytes()))
            fingerprint = xxhash.xxh3_128_hexdigest(json.dumps(manifest["digests"]).encode())
            return Prepared(folder, spec, dict(manifest["merging"]), fingerprint)
    return None


def _build(name: str, folder: Path, exact: bool) -> None:
    from safetensors import SafetensorError

    from earmark.recognition.whisper.builder import Graph
    from earmark.recognition.whisper.checkpoint import Checkpoint, find_checkpoint
    from earmark.recognition.whisper.decoder_graph import build_decoder
    from earmark.recognition.whisper.encoder_graph import build_encoder
    from earmark.recognition.whisper.layers import Layers, write_probe

    source = find_checkpoint(name)
    draft = folder.with_suffix(".draft")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    write_probe(draft / _PROBE)
    limit = weight_limit(draft / _PROBE)
    try:
        checkpoint = Checkpoint(source)
        spec, precision = checkpoint.spec(), None if exact else limit
        merging = {} if exact else plan_for(spec)
        with Graph(draft / "encoder.onnx") as graph:
            build_encoder(Layers(graph, checkpoint, precision), spec, list(merging))
        with Graph(draft / "decoder.onnx") as graph:
            build_decoder(Layers(graph, checkpoint, precision), spec)
    except (ValueError, LookupError, TypeError, SafetensorError) as error:
        shutil.rmtree(draft)
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        raise ModelError(f"model {name} is not a usable Whisper checkpoint: {cause}") from error
    (draft / "spec.json").write_text(json.dumps(asdict(spec)), encoding="ascii")
    manifest = {
        "sources": _stamps(checkpoint.files),
        "digests": _digests(draft),
        "limit": limit,
        "merging": list(merging.items()),
    }
    (draft / _MANIFEST).write_text(json.dumps(manifest), encoding="ascii")
    shutil.rmtree(folder, ignore_errors=True)
    draft.rename(folder)


def _stamps(files: list[Path]) -> dict[str, list[int]]:
    return {str(file): [file.stat().st_size, file.stat().st_mtime_ns] for file in files}


def _digests(folder: Path) -> dict[str, str]:
    digests = {}
    for path in sorted(folder.iterdir()):
        if path.name != _MANIFEST:
            with path.open("rb") as file:
                digests[path.name] = file_digest(file, xxhash.xxh3_64).hexdigest()
    return digests
