"""Made-up people for the voice model to tell apart, as there are few real ones to learn from.

A person is a real voice with another pitch, another length of vocal tract and another timbre. Each piece of
their speech then gets a mood, a room, some noise and perhaps a telephone line, which the model must ignore.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.fft import dct
from torch import Tensor

from earmark.audio import RATE
from earmark.voices.filterbank import BANDS, FFT_SIZE, mel_filters
from recipes.voices_sounds import Spectra

_HERTZ = np.fft.rfftfreq(FFT_SIZE, 1 / RATE)
_CEPSTRA = 30  # Fewer than the samples in one period of a high voice, so they hold none of its harmonics.
# Logarithms of the factors by which frequencies are moved.
_PITCHES = np.linspace(-0.6, 0.6, 241)
_TRACTS = np.linspace(-0.15, 0.15, 400)
_BENDS = 0.02
_PITCH_SPREAD = 0.11
_MOOD = 0.07
# The shares of scenes, and of pieces.
_BY_TELEPHONE = 0.5
_NOISY = 0.5
_ECHOING = 0.25
_DECIBEL = np.log(10) / 10


@dataclass(frozen=True)
class Scene:
    features: Tensor
    """Of shape (people, pieces, frames, BANDS)."""
    too_alike: Tensor
    """For each pair of people, whether they are one real voice changed in nearly the same way."""


class Scenes:
    def __init__(self, voices: Sequence[Spectra], noises: Spectra) -> None:
        self._rng, self._voices = np.random.default_rng(0), voices
        self._filters = torch.from_numpy(mel_filters())
        self._noises = torch.from_numpy(np.exp(noises, dtype=np.float32)) @ self._filters
        self._shares = np.sqrt([len(voice) for voice in voices])
        self._is_wide = np.array(
            [np.exp(voice[::10, 150:220], dtype=float).mean() > 1e-4 for voice in voices]
        )
        cosines = dct(np.eye(len(_HERTZ)), norm="ortho")[:, :_CEPSTRA]
        envelope = (cosines @ cosines.T).astype(np.float32)
        # Each formant moves a little on its own, too.
        waves = np.cos(np.pi * np.arange(1, 5)[:, None] * np.sqrt(_HERTZ / _HERTZ[-1]))
        tracts = _TRACTS[:, None] + self._rng.normal(0, _BENDS, (len(_TRACTS), len(waves))) @ waves
        self._formants = torch.from_numpy(envelope @ _moving(tracts)).bfloat16()
        rest = np.eye(len(_HERTZ), dtype=np.float32) - envelope
        self._harmonics = torch.from_numpy(rest @ _moving(_PITCHES[:, None])).bfloat16()

    def draw(self, people: int, pieces: int, frames: int) -> Scene:
        rng = self._rng
        by_telephone = rng.random() < _BY_TELEPHONE or not self._is_wide.any()
        shares = self._shares * (self._is_wide | by_telephone)
        chosen = rng.choice(len(shares), people, p=shares / shares.sum())
        shapes = rng.integers(len(_TRACTS), size=people)
        tracts = _TRACTS[shapes]
        pitches = 1.3 * tracts + rng.normal(0, _PITCH_SPREAD, people)
        moods = np.searchsorted(_PITCHES[:-1], rng.normal(pitches.repeat(pieces), _MOOD))
        spectra = np.stack(
            [self._excerpt(self._voices[int(voice)], frames) for voice in chosen.repeat(pieces)]
        )
        moves = self._formants[torch.from_numpy(shapes.repeat(pieces))]
        moves += self._harmonics[torch.from_numpy(moods)]
        power = (torch.from_numpy(spectra).bfloat16() @ moves).exp_()
        bands = (power @ self._filters.bfloat16()).float()
        colours = self._colours(people, 1.5, 20).repeat_interleave(pieces, 0)
        bands = self._in_noise(self._in_rooms(bands * colours * self._colours(len(bands), 1.2, 4)))
        bands = bands * self._colours(1, 3.0, 8) * (self._line() if by_telephone else 1)
        floors = self._decibels(-75, -42, 1) * bands.mean((1, 2), keepdim=True)
        features = (bands + floors * torch.rand(frames, BANDS).add(0.3)).log()
        is_near = (abs(tracts - tracts[:, None]) < 0.04) & (abs(pitches - pitches[:, None]) < 0.25)
        too_alike = torch.from_numpy(is_near & (chosen == chosen[:, None]))
        return Scene(features.reshape(people, pieces, frames, BANDS), too_alike)

    def _excerpt(self, spectra: Spectra, frames: int) -> Spectra:
        return spectra.take(self._rng.integers(len(spectra)) + np.arange(frames), axis=0, mode="wrap")

    def _colours(self, count: int, decibels: float, detail: int) -> Tensor:
        """Smooth random filters."""
        orders = np.arange(1, detail + 1)
        waves = np.cos(np.pi * orders[:, None] * np.linspace(0, 1, BANDS)) / np.sqrt(orders[:, None])
        gains = np.exp(self._rng.normal(0, decibels * _DECIBEL, (count, 1, len(orders))) @ waves)
        return torch.from_numpy(gains).float()

    def _decibels(self, low: float, high: float, count: int, share: float = 1.0) -> Tensor:
        gains = np.exp(self._rng.uniform(low, high, count) * _DECIBEL) * (self._rng.random(count) < share)
        return torch.from_numpy(gains).float()[:, None, None]

    def _in_rooms(self, bands: Tensor) -> Tensor:
        count, frames, _ = bands.shape
        lags = torch.arange(frames)[:, None] - torch.arange(frames)
        fading = self._rng.uniform(0.15, 0.6)
        echo = (lags > 1) * torch.exp(-fading * lags.clip(0))
        roughness = torch.empty(frames, BANDS).exponential_().add(0.5)
        return bands + self._decibels(-20, -5, count, _ECHOING) * roughness * (echo @ bands)

    def _in_noise(self, bands: Tensor) -> Tensor:
        count, frames, _ = bands.shape
        starts = torch.from_numpy(self._rng.integers(len(self._noises), size=count))
        noises = self._noises[(starts[:, None] + torch.arange(frames)) % len(self._noises)]
        hiss = torch.empty(frames, BANDS).exponential_().add(0.3) * self._colours(count, 5.0, 8)
        noises = torch.where(torch.rand(count, 1, 1) < 0.5, noises, hiss)
        loudness = bands.mean((1, 2), keepdim=True) / (noises.mean((1, 2), keepdim=True) + 1e-9)
        return bands + noises * (loudness * self._decibels(-42, -14, count, _NOISY))

    def _line(self) -> Tensor:
        low, high = self._rng.uniform(80, 350), self._rng.uniform(3200, 3900)
        response = 1 / (1 + (low / (_HERTZ + 1)) ** 8) / (1 + (_HERTZ / high) ** self._rng.uniform(30, 90))
        return torch.from_numpy(response @ mel_filters() / mel_filters().sum(axis=0)).float()


def _moving(warps: NDArray[np.float64]) -> NDArray[np.float32]:
    """For each row, a matrix that multiplies frequencies by `exp(row)`. Past the top, it is mirrored."""
    bins = np.arange(len(_HERTZ))
    sources = bins[-1] - np.abs(bins[-1] - bins * np.exp(-warps))
    return np.asarray((1 - np.abs(bins[:, None] - sources[:, None])).clip(0), np.float32)
