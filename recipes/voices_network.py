"""The voice model's network: a small time-delay network, pooled over a piece of speech."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from earmark.recognition.whisper import spectrum
from earmark.voices.filterbank import BANDS, EMPHASIS, FFT_SIZE, mel_filters

WIDTH = 256
POOLED = 512
SIZE = 128
DILATIONS = (1, 2, 3)
FLOOR = 1e-5
"""Sound this far below a piece's mean power is silence."""

_TEACHER_BANDS = 40
_TEACHER_POWER = 75.0
"""The sum of a frame's power spectrum, for speech as loud as it learnt from: -26 dB of full scale."""
_TEACHER_WEIGHT = 1.25
_SETTLING = 40
_EVERY = 4


def levelled(features: Tensor) -> Tensor:
    power = features.exp()
    return (power / power.mean((1, 2), keepdim=True) + FLOOR).log()


class Layer(nn.Module):
    """A convolution, written as a product with neighbouring frames laid side by side."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.linear = nn.Linear(inputs, outputs, bias=False)
        self.norm = nn.BatchNorm1d(outputs)

    def forward(self, *parts: Tensor) -> Tensor:
        hidden = self.linear(torch.cat(parts, dim=2) if len(parts) > 1 else parts[0])
        normed: Tensor = self.norm(hidden.flatten(0, 1))
        return normed.relu().view_as(hidden)


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.first = Layer(4 * BANDS, WIDTH)
        self.layers = nn.ModuleList(Layer(3 * WIDTH, WIDTH) for _ in DILATIONS)
        self.last = Layer(WIDTH, POOLED)
        self.pooled = nn.BatchNorm1d(2 * POOLED, affine=False)
        self.output = nn.Linear(2 * POOLED, SIZE, bias=False)

    def forward(self, features: Tensor) -> Tensor:
        bands = levelled(features) / 4 + 1
        hidden = self.first(bands[:, :-3:2], bands[:, 1:-2:2], bands[:, 2:-1:2], bands[:, 3::2])
        for layer, reach in zip(self.layers, DILATIONS, strict=True):
            hidden = hidden + layer(hidden.roll(reach, 1), hidden, hidden.roll(-reach, 1))
        hidden = self.last(hidden)
        means, sizes = hidden.mean(1).float(), (hidden.square().mean(1).float() + 1e-4).sqrt()
        vectors: Tensor = self.output(self.pooled(torch.cat([means, sizes], dim=1)))
        return vectors.float()


class Teacher(nn.Module):
    """Resemblyzer's network, which has heard thousands of people, made to take Kaldi's filter bank."""

    def __init__(self, weights: Path) -> None:
        super().__init__()
        self.lstm = nn.LSTM(_TEACHER_BANDS, 256, 3, batch_first=True)
        self.linear = nn.Linear(256, 256)
        state = torch.load(weights, map_location="cpu", weights_only=True)["model_state"]
        self.load_state_dict({name: state[name] for name in self.state_dict()})
        # Its own bands are of plain power, with no emphasis of the high frequencies.
        emphasis = np.abs(np.fft.rfft([1, -EMPHASIS], FFT_SIZE)) ** 2
        to_bins = (mel_filters() / (emphasis @ mel_filters())).T
        coarse = spectrum.mel_filters(_TEACHER_BANDS)
        places = np.linspace(0, len(coarse) - 1, to_bins.shape[1])
        filters = np.stack([np.interp(places, np.arange(len(coarse)), band) for band in coarse.T], axis=1)
        self._to_bands = torch.from_numpy(to_bins @ filters * _TEACHER_POWER).float()
        self._to_total = torch.from_numpy(to_bins.sum(axis=1, keepdims=True)).float()

    def forward(self, features: Tensor) -> Tensor:
        power = features.exp()
        states = self.lstm(power @ self._to_bands / (power @ self._to_total).mean(1, keepdim=True))[0]
        vectors: Tensor = self.linear(states[:, _SETTLING::_EVERY]).relu().mean(1)
        return vectors


class Joined(nn.Module):
    """The two make different mistakes, so their vectors are laid side by side."""

    def __init__(self, network: Network, teacher: Teacher) -> None:
        super().__init__()
        self.network, self.teacher = network, teacher

    def forward(self, features: Tensor) -> Tensor:
        ours, theirs = (nn.functional.normalize(part(features)) for part in (self.network, self.teacher))
        return torch.cat([ours, _TEACHER_WEIGHT * theirs], dim=1)
