"""The voice model. It unpacks Debian's packages of sound in WORK/debian."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor, nn

from earmark.voices.embedder import OWN_INPUT
from earmark.voices.filterbank import BANDS
from earmark.voices.quantising import quantise_lstms
from recipes import voices_sounds
from recipes.voices_network import Joined, Network, Teacher
from recipes.voices_scenes import Scenes

_RESEMBLYZER = "Resemblyzer==0.1.4"
_PEOPLE = 64
_FRAMES = (80, 110, 140)
_RATE = 4e-3
_COOLING = 0.25
_SCALE = 15.0
_MARGIN = 0.1


def fit(data: Path, work: Path, model: Path, *, steps: int = 2000) -> None:
    teacher = Teacher(resemblyzer_weights(work / "resemblyzer"))
    scenes = Scenes(voices_sounds.voices(data, work / "debian"), voices_sounds.noises(work / "debian"))
    save(Joined(train(scenes, steps), teacher), model)


def resemblyzer_weights(folder: Path) -> Path:
    """From its makers' package, which is unpacked in the folder, not installed."""
    weights = folder / "resemblyzer" / "pretrained.pt"
    if not weights.exists():
        install = [sys.executable, "-m", "pip", "install", "--no-deps", "--target", str(folder)]
        subprocess.run([*install, _RESEMBLYZER], check=True)
    return weights


def train(scenes: Scenes, steps: int) -> Network:
    torch.manual_seed(0)
    network = Network()
    matrices, rest = ([one for one in network.parameters() if one.ndim == rank] for rank in (2, 1))
    optimisers = [
        torch.optim.Muon(matrices, _RATE, weight_decay=0.1, momentum=0.9, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(rest, _RATE, weight_decay=0),
    ]
    losses = []
    for step in range(steps):
        scene = scenes.draw(_PEOPLE, 2, _FRAMES[step % len(_FRAMES)])
        with torch.autocast("cpu"):
            vectors = network(scene.features.flatten(0, 1))
        loss = _loss(vectors.unflatten(0, (_PEOPLE, 2)), scene.too_alike)
        network.zero_grad()
        torch.autograd.backward(loss)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = _RATE * min((step + 1) / 20, 1, (1 - step / steps) / _COOLING)
            optimiser.step()
        losses.append(loss.item())
        if (step + 1) % 200 == 0:
            print(f"step {step + 1}: loss {np.mean(losses[-200:]):.3f}", flush=True)
    return network.eval()


def _loss(vectors: Tensor, too_alike: Tensor) -> Tensor:
    """Each piece should be nearer to the rest of its own person's speech than to any other person's."""
    vectors = nn.functional.normalize(vectors, dim=2)
    sums = vectors.sum(1)
    own = (vectors * nn.functional.normalize(sums[:, None] - vectors, dim=2)).sum(2, keepdim=True)
    others = (vectors @ nn.functional.normalize(sums, dim=1).T).masked_fill(too_alike[:, None], -torch.inf)
    return -(_SCALE * torch.cat([own - _MARGIN, others], dim=2)).log_softmax(2)[..., 0].mean()


def save(network: Joined, model: Path) -> None:
    """With 8-bit weights, but for the steps that take plain power, whose range is too wide for that."""
    torch.onnx.export(
        network.eval(),
        (torch.zeros(2, 100, BANDS),),
        model,
        input_names=[OWN_INPUT],
        output_names=["vectors"],
        dynamic_axes={OWN_INPUT: {0: "pieces", 1: "frames"}, "vectors": {0: "pieces"}},
        opset_version=17,
        dynamo=False,
    )
    graph = onnx.load(model)
    products = [
        node.name for node in graph.graph.node if node.op_type == "MatMul" and "/linear/" in node.name
    ]
    quantize_dynamic(
        graph, model, ["MatMul"], per_channel=True, reduce_range=True, nodes_to_quantize=products
    )
    graph = onnx.load(model)
    quantise_lstms(graph, first=1)
    onnx.save(graph, model)
