"""The encoder in PyTorch: all-MiniLM-L6-v2, with hints going in, and verdicts on spans coming out."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from earmark.text.arrays import Array, prefix_sums
from earmark.text.encoder.model import DIMENSIONS, OUTPUTS
from earmark.text.encoder.script import HINTS

PRETRAINED = "sentence-transformers/all-MiniLM-L6-v2"
FROZEN_LAYERS = 2
_HEADS, _LAYERS = 12, 6
_GRAMMAR_LAYER = 3
"""Spans are judged from this layer as well as the last, which cares more for the topic."""
_SPAN_UNITS = 160
_WIDTH_STEP, _LENGTH_STEP = 24, 128


def pretrained_vocabulary() -> list[str]:
    numbers = json.loads(Path(hf_hub_download(PRETRAINED, "tokenizer.json")).read_bytes())["model"]["vocab"]
    return sorted(numbers, key=numbers.get)


class Packed(NamedTuple):
    """Passages laid end to end. Sizes are rounded up, as each new shape has its kernels compiled afresh."""

    pieces: Tensor
    hints: Tensor
    positions: Tensor
    starts: Array
    """Each passage's first piece, and then where the filling begins."""
    groups: list[tuple[Tensor, Tensor]]
    """For attention, passages of like length in rows: the places of their pieces, and which are padding."""
    order: Tensor
    """For each piece, its place among all the groups' rows."""

    @classmethod
    def of(cls, passages: Sequence[dict[str, Array]]) -> "Packed":
        sizes = np.array([len(one["pieces"]) for one in passages])
        starts, widths = prefix_sums(sizes), -(-sizes // _WIDTH_STEP) * _WIDTH_STEP
        filling = -starts[-1] % _LENGTH_STEP
        groups, order, done = [], np.zeros(starts[-1] + filling, np.int64), 0
        for width in np.unique(widths):
            rows = np.flatnonzero(widths == width)
            is_padding = np.arange(width) >= sizes[rows, None]
            places = np.where(is_padding, 0, starts[rows, None] + np.arange(width))
            order[places[~is_padding]] = done + np.flatnonzero(~is_padding)
            groups.append((torch.from_numpy(places), torch.from_numpy(is_padding)))
            done += places.size

        def joined(parts: list[Array]) -> Tensor:
            whole = np.concatenate(parts)
            return torch.from_numpy(np.resize(whole, (len(order), *whole.shape[1:])))

        pieces, hints = (joined([one[name] for one in passages]) for name in ("pieces", "hints"))
        return cls(
            pieces, hints, joined(list(map(np.arange, sizes))), starts, groups, torch.from_numpy(order)
        )

    def means(self, states: Tensor) -> Tensor:
        """For each passage, the mean of its pieces' states."""
        lengths = torch.from_numpy(np.diff(self.starts))
        return torch.segment_reduce(states[: self.starts[-1]].float(), "mean", lengths=lengths)


class Layer(nn.Module):
    def __init__(self, weights: dict[str, Tensor], prefix: str) -> None:
        super().__init__()
        self.qkv = _linear(
            weights, *(f"{prefix}.attention.self.{part}" for part in ("query", "key", "value"))
        )
        self.mix = _linear(weights, f"{prefix}.attention.output.dense")
        self.mixed_norm = _norm(weights, f"{prefix}.attention.output.LayerNorm")
        self.up = _linear(weights, f"{prefix}.intermediate.dense")
        self.down = _linear(weights, f"{prefix}.output.dense")
        self.norm = _norm(weights, f"{prefix}.output.LayerNorm")

    def forward(self, states: Tensor, packed: Packed | None) -> Tensor:
        states = self.mixed_norm(states + self.mix(_attend(self.qkv(states), packed)))
        result: Tensor = self.norm(states + self.down(functional.gelu(self.up(states))))
        return result


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        weights = load_file(hf_hub_download(PRETRAINED, "model.safetensors"))
        words = weights["embeddings.word_embeddings.weight"]
        # They are never trained, so they can be rounded to the bytes that ship from the start.
        self.word_scales = nn.Buffer(words.abs().amax(dim=1, keepdim=True) / 127)
        self.words = nn.Buffer((words / self.word_scales).round().to(torch.int8))
        places = weights["embeddings.position_embeddings.weight"][:256]
        self.places = nn.Buffer(places + weights["embeddings.token_type_embeddings.weight"][0])
        self.first_norm = _norm(weights, "embeddings.LayerNorm")
        self.layers = nn.ModuleList(Layer(weights, f"encoder.layer.{n}") for n in range(_LAYERS))
        for frozen in (self.first_norm, self.layers[:FROZEN_LAYERS]):
            frozen.requires_grad_(False)

        self.hints = nn.Parameter(torch.zeros(sum(HINTS), DIMENSIONS))
        self.hint_offsets = nn.Buffer(torch.tensor([0, *np.cumsum(HINTS[:-1])]))
        self.roles = nn.Linear(2 * DIMENSIONS, 3 * _SPAN_UNITS)
        self.dropout = nn.Dropout(0.1)
        self.verdicts = nn.Linear(_SPAN_UNITS, len(OUTPUTS))
        self.meaning = _identity()
        self.gist = _identity()

    def states(self, packed: Packed | None, pieces: Tensor, hints: Tensor) -> tuple[Tensor, Tensor]:
        """Of the grammar layer and the last. Without `packed`, the pieces are one passage."""
        places = self.places[: pieces.shape[0]] if packed is None else self.places[packed.positions]
        states = self.first_norm(self.words[pieces].float() * self.word_scales[pieces] + places)
        layers = []
        for number, layer in enumerate(self.layers):
            if number == FROZEN_LAYERS:
                states = states + functional.embedding(hints + self.hint_offsets, self.hints).sum(dim=1)
            states = layer(states, packed)
            layers.append(states)
        return layers[_GRAMMAR_LAYER], states

    def roles_of(self, states: tuple[Tensor, Tensor]) -> Tensor:
        """What each piece adds to a span that it opens, that it closes, and that holds it."""
        roles: Tensor = self.roles(torch.cat(states, dim=1)).float()
        return roles

    def spans(self, roles: Tensor, first: Tensor, last: Tensor) -> Tensor:
        opening, closing, inside = torch.split(roles, _SPAN_UNITS, dim=1)
        running = inside.cumsum(dim=0)
        mean = (running[last] - running[first - 1]) / (last - first + 1).unsqueeze(1)
        result: Tensor = self.verdicts(self.dropout(functional.gelu(opening[first] + closing[last] + mean)))
        return result

    def forward(self, pieces: Tensor, hints: Tensor, first: Tensor, last: Tensor) -> tuple[Tensor, ...]:
        """One passage, as `earmark.text.encoder.model.Outputs`."""
        states = self.states(None, pieces, hints)
        gist = self.gist(states[1].mean(dim=0, keepdim=True))[0]
        return self.spans(self.roles_of(states), first, last), self.meaning(states[1]), gist


def _attend(qkv: Tensor, packed: Packed | None) -> Tensor:
    if packed is None:
        heads = qkv.reshape(-1, 3 * _HEADS, DIMENSIONS // _HEADS).transpose(0, 1)
        return _mix(*torch.split(heads, _HEADS)).transpose(0, 1).reshape(-1, DIMENSIONS)
    padded = functional.embedding(torch.cat([places.flatten() for places, _ in packed.groups]), qkv)
    mixed = []
    for rows, (places, is_padding) in zip(
        torch.split(padded, [places.numel() for places, _ in packed.groups]), packed.groups, strict=True
    ):
        query, key, value = rows.view(*places.shape, 3, _HEADS, -1).permute(2, 0, 3, 1, 4).unbind()
        mixed.append(
            _mix(query, key, value, is_padding[:, None, None]).transpose(1, 2).reshape(-1, DIMENSIONS)
        )
    return functional.embedding(packed.order, torch.cat(mixed))


def _mix(query: Tensor, key: Tensor, value: Tensor, is_padding: Tensor | None = None) -> Tensor:
    """PyTorch's fused attention takes several times as long in bfloat16."""
    scores = query * (DIMENSIONS // _HEADS) ** -0.5 @ key.transpose(-2, -1)
    if is_padding is not None:
        scores = scores + is_padding.to(scores.dtype) * -1e4
    return torch.matmul(scores.softmax(dim=-1), value)


def _linear(weights: dict[str, Tensor], *names: str) -> nn.Linear:
    """The named projections, side by side."""
    parts = {part: torch.cat([weights[f"{name}.{part}"] for name in names]) for part in ("weight", "bias")}
    linear = nn.Linear(parts["weight"].shape[1], parts["weight"].shape[0])
    linear.load_state_dict(parts)
    return linear


def _norm(weights: dict[str, Tensor], name: str) -> nn.LayerNorm:
    norm = nn.LayerNorm(DIMENSIONS, eps=1e-12)
    norm.load_state_dict({part: weights[f"{name}.{part}"] for part in ("weight", "bias")})
    return norm


def _identity() -> nn.Linear:
    linear = nn.Linear(DIMENSIONS, DIMENSIONS, bias=False)
    nn.init.eye_(linear.weight)
    return linear
