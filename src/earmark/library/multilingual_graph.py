"""An ONNX graph in eight bits, from the weights of a Sentence Transformers model of the BERT kind."""

import json
import math
from hashlib import file_digest
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  (teaches NumPy bfloat16, which safetensors then reads)
import numpy as np
import xxhash
from safetensors import SafetensorError, safe_open

from earmark.core.errors import ModelError
from earmark.recognition.whisper.builder import Graph, Value, write_file
from earmark.system.cache import models
from earmark.text.arrays import Array

_FILES = ("config.json", "model.safetensors", "tokenizer.json")
_POOLING = "1_Pooling/config.json"
_FIRST_ANSWER_SECONDS = 10
_LARGEST_WEIGHT = 63
"""Larger ones overflow on some processors, and a library's vectors may come from several machines."""


def find_encoder(name: str, *, fetch: bool) -> Path:
    """The folder of `name`: itself, the hub's cached copy or, failing those, a new download."""
    if Path(name).is_dir():
        return Path(name)
    import huggingface_hub as hub

    try:
        cached = [hub.try_to_load_from_cache(name, file) for file in _FILES]
        if all(isinstance(file, str) for file in cached):
            return Path(str(cached[0])).parent
        if not fetch:
            raise FileNotFoundError(name)
        hub.model_info(name, timeout=_FIRST_ANSWER_SECONDS)
        return Path(hub.snapshot_download(name, allow_patterns=[*_FILES, _POOLING]))
    except Exception as error:  # The hub client passes on the errors of whichever HTTP library it uses.
        raise ModelError(
            f"encoder {name} is not a folder, is not cached and could not be fetched "
            f"({type(error).__name__}): check the name and run once with a network, or name a folder"
        ) from error


def build(name: str, source: Path, key: str) -> None:
    try:
        config = _config(source)
        with (source / "model.safetensors").open("rb") as file:
            version = file_digest(file, xxhash.xxh3_64).hexdigest()
        files = ["encoder.onnx", "encoder.weights", "tokenizer.json"]
        with models.building(key, files, {"version": version}) as folder:
            write_file(folder / "tokenizer.json", (source / "tokenizer.json").read_bytes())
            with Graph(folder / "encoder.onnx") as graph:
                _add_bert(graph, safe_open(source / "model.safetensors", "numpy"), config)
    except (ValueError, LookupError, TypeError, SafetensorError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        raise ModelError(f"encoder {name} cannot be used: {cause}") from error


def _config(source: Path) -> dict[str, Any]:
    if missing := [file for file in _FILES if not (source / file).is_file()]:
        raise ValueError(f"it lacks {missing[0]}")
    config = dict(json.loads((source / "config.json").read_bytes()))
    pooling = json.loads((source / _POOLING).read_bytes()) if (source / _POOLING).is_file() else {}
    is_bert = (config.get("model_type"), config.get("hidden_act")) == ("bert", "gelu")
    if not (is_bert and pooling.get("pooling_mode_mean_tokens", True) and config["hidden_size"] % 8 == 0):
        raise ValueError("it is not a BERT model with mean pooling")
    return config


def _add_bert(g: Graph, tensors: Any, config: dict[str, Any]) -> None:
    """From the pieces of one text to a vector for each."""
    names = {name.removeprefix("bert."): name for name in tensors.keys()}  # noqa: SIM118  (not a dict)
    width, heads = config["hidden_size"], config["num_attention_heads"]

    def weight(name: str) -> Array:
        return np.asarray(tensors.get_tensor(names[name]), np.float32)

    def in_eight_bits(rows: Array, largest: int) -> tuple[Array, Array]:
        scales = np.maximum(rows.max(axis=1), -rows.min(axis=1)) / largest + np.float32(1e-12)
        rows /= scales[:, None]
        return np.rint(rows, out=rows).astype(np.int8), scales

    def linear(x: Value, name: str) -> Value:
        whole, scales = in_eight_bits(weight(f"{name}.weight"), _LARGEST_WEIGHT)
        return g("DynamicQuantizeMatMul", x, whole.T, scales, "", weight(f"{name}.bias"))

    def norm(x: Value, other: Value, name: str) -> Value:
        scale, bias = weight(f"{name}.LayerNorm.weight"), weight(f"{name}.LayerNorm.bias")
        return g("LayerNormalization", g("Add", x, other), scale, bias, epsilon=config["layer_norm_eps"])

    def by_head(x: Value, order: list[int]) -> Value:
        return g("Transpose", g("Reshape", x, [-1, heads, width // heads]), perm=order)

    pieces = g.input("pieces", np.int64, ["pieces"])
    whole, scales = in_eight_bits(weight("embeddings.word_embeddings.weight"), 127)
    x = g("Mul", g("Cast", g("Gather", whole, pieces), to=1), g("Gather", scales[:, None], pieces))
    positions = (
        weight("embeddings.position_embeddings.weight") + weight("embeddings.token_type_embeddings.weight")[0]
    )
    x = norm(x, g("Slice", positions, [0], g("Shape", pieces)), "embeddings")
    for layer in (f"encoder.layer.{number}" for number in range(config["num_hidden_layers"])):
        query, key, value = (
            linear(x, f"{layer}.attention.self.{part}") for part in ("query", "key", "value")
        )
        scores = g("MatMul", by_head(query, [1, 0, 2]), by_head(key, [1, 2, 0]))
        attention = g("Softmax", g("Mul", scores, 1 / math.sqrt(width // heads)))
        mixed = g("Transpose", g("MatMul", attention, by_head(value, [1, 0, 2])), perm=[1, 0, 2])
        attended = linear(g("Reshape", mixed, [-1, width]), f"{layer}.attention.output.dense")
        x = norm(x, attended, f"{layer}.attention.output")
        inner = g("Gelu", linear(x, f"{layer}.intermediate.dense"))
        x = norm(x, linear(inner, f"{layer}.output.dense"), f"{layer}.output")
    g.output("outputs", x)
