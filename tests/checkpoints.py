"""Small Whisper checkpoints with random weights."""

import json
import shutil

import numpy as np
from safetensors.numpy import load_file, save_file
from sound import TINY

from earmark.recognition.whisper.checkpoint import find_checkpoint

SMALLER = {384: 32, 1536: 64}


def random_checkpoint(folder, *, dtype=np.float32, shards=1, mel_bins=80, decoder_layers=4, **generation):
    """Whisper-tiny's names and tokens, on a far narrower network."""
    source, random = find_checkpoint(TINY), np.random.default_rng(0)
    weights = {}
    for name, tensor in load_file(source / "model.safetensors").items():
        shape = [mel_bins if size == 80 else SMALLER.get(size, size) for size in tensor.shape]
        if not any(f"decoder.layers.{layer}." in name for layer in range(decoder_layers, 4)):
            weights[name] = (random.normal(0, 0.15, shape) + name.endswith("norm.weight")).astype(dtype)
    files = {name: f"model-{index % shards}.safetensors" for index, name in enumerate(weights)}
    if shards == 1:
        files = dict.fromkeys(weights, "model.safetensors")
    else:
        (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": files}))
    for file in set(files.values()):
        save_file({name: weights[name] for name in weights if files[name] == file}, folder / file)
    sizes = {"d_model": 32, "encoder_attention_heads": 2, "decoder_attention_heads": 2}
    sizes |= {"num_mel_bins": mel_bins, "decoder_layers": decoder_layers}
    (folder / "config.json").write_text(json.dumps(json.loads((source / "config.json").read_text()) | sizes))
    if generation:
        (folder / "generation_config.json").write_text(json.dumps(generation))
    shutil.copy(source / "tokenizer.json", folder)
    return str(folder)
