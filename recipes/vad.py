"""The voice activity detector. It unpacks Debian's packages of sound in WORK/debian."""

from pathlib import Path

import numpy as np
import torch
from torch import nn

from earmark.audio import vad
from earmark.audio.frames import spectrogram
from recipes import vad_sounds

_WIDTH = 32
_BATCH = 32
_RATE = 4e-3


class Network(nn.Module):
    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.input = nn.Conv1d(inputs, _WIDTH, 1)
        self.layers = nn.ModuleList(
            nn.Conv1d(_WIDTH, _WIDTH, 3, padding=d, dilation=d) for d in vad.DILATIONS
        )
        self.output = nn.Conv1d(_WIDTH, 1, 1)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        hidden = self.input(features.transpose(1, 2)).relu()
        for layer in self.layers:
            hidden = hidden + layer(hidden).relu()
        logits: torch.Tensor = self.output(hidden)[:, 0]
        return logits


def fit(
    data: Path,
    work: Path,
    model: Path,
    *,
    scenes: int = 24_000,
    epochs: int = 20,
    teacher: str = vad_sounds.TEACHER,
) -> None:
    """`teacher`, which says where the speech is, is a model on the hub or an ONNX file."""
    rng = np.random.default_rng(0)
    torch.manual_seed(0)
    speech = [vad_sounds.load_speech(files, teacher) for files in vad_sounds.voices(data, work / "debian")]
    sounds = (vad_sounds.load_other(file, teacher) for file in vad_sounds.other_sounds(work / "debian"))
    others = [sound for sound in sounds if sound is not None]
    features, labels = [], []
    for _ in range(scenes):
        scene = vad_sounds.scene(speech, others, rng)
        features.append(vad.features(spectrogram(scene.samples)).astype(np.float16))
        labels.append(scene.labels)
    _save(_descend(torch.from_numpy(np.stack(features)), torch.from_numpy(np.stack(labels)), epochs), model)


def _descend(features: torch.Tensor, labels: torch.Tensor, epochs: int) -> Network:
    network = Network(features.shape[2])
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    steps = epochs * -(-len(features) // _BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _RATE, total_steps=steps)
    for epoch in range(epochs):
        losses = []
        for batch in torch.split(torch.randperm(len(features)), _BATCH):
            logits = network(features[batch].float())
            loss = nn.functional.binary_cross_entropy_with_logits(logits, labels[batch].float())
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            losses.append(loss.item())
        print(f"epoch {epoch + 1}: loss {np.mean(losses):.4f}", flush=True)
    return network


def _save(network: Network, model: Path) -> None:
    state = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
    layers = range(len(vad.DILATIONS))
    np.savez(
        model,
        input=state["input.weight"][:, :, 0].T.copy(),
        input_bias=state["input.bias"],
        kernels=np.stack([state[f"layers.{layer}.weight"].T for layer in layers]).copy(),
        biases=np.stack([state[f"layers.{layer}.bias"] for layer in layers]),
        output=state["output.weight"][0, :, 0],
        output_bias=state["output.bias"],
    )
