"""What goes on in a stretch of sound: where it rises above its background, and where that is speech."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from earmark.audio.frames import BINS, DIGITAL_SILENCE, STEP, Run, moving_mean, spectrogram
from earmark.audio.levelling import asides, gains
from earmark.audio.samples import Samples
from earmark.audio.vad import CLEAR_LOGIT, speech_logits

_BAND_EDGES = [2, 10, 24, 68]  # In bins of 50 Hz: voicing, the first formant, the higher ones.
_ABOVE_BACKGROUND = 10 ** (6.0 / 10)
_BELOW_SPEECH = 10 ** (-22.0 / 10)
_FAINTEST_HISS = 10 ** (-20.0 / 10)


@dataclass(frozen=True)
class Activity:
    """One reading every `STEP` seconds."""

    speech: NDArray[np.bool_]
    clear_speech: NDArray[np.bool_]
    """What the detector is sure of. A solo instrument seldom passes for it."""
    gain: NDArray[np.float64]
    """The decibels that bring a faint voice up to the sound around it."""
    level: NDArray[np.float64]
    """Decibels after that gain, from no fixed zero."""
    audible: NDArray[np.bool_]
    """Anything but silence and steady noise. Only what fails this is thrown away unheard."""
    loud: NDArray[np.bool_]
    """Audible, and after the gain not far below the loudest sound nearby."""
    hiss: NDArray[np.bool_]
    """The same above the voice bands, where "s" and "f" sound."""
    aside: NDArray[np.bool_]
    """In an utterance far fainter than the sound around it."""

    def between(self, first: int, last: int) -> "Activity":
        return Activity(**{name: values[first:last] for name, values in vars(self).items()})


def measure(samples: Samples) -> Activity:
    """Judge up to about a minute of sound against its own background."""
    spectrum = spectrogram(samples, bins=None)
    power = spectrum[:, :BINS]
    logits = speech_logits(power)
    speech = logits > 0
    bands = np.add.reduceat(power[:, : _BAND_EDGES[-1]], _BAND_EDGES[:-1], axis=1).T.astype(float)
    bands += DIGITAL_SILENCE
    level = 10 * np.log10(bands.sum(0))
    gain = gains(power, level, speech)
    steady = np.stack([moving_mean(band, 7) for band in bands])
    # Sorting, since the first call of np.percentile imports for longer than a short clip can spare.
    background = np.sort(steady)[:, len(power) // 12, None]
    audible = ((steady / background).max(0) > _ABOVE_BACKGROUND) | (speech & (gain > 0))
    total = np.where(gain > 0, bands, bands - background).clip(DIGITAL_SILENCE).sum(0) * 10 ** (gain / 10)
    loudest = np.sort(total)[-1 - len(total) // 20]
    loud = audible & (total > loudest * _BELOW_SPEECH)
    treble = spectrum[:, _BAND_EDGES[-1] :].sum(1) + DIGITAL_SILENCE
    hiss = treble > np.sort(treble)[len(treble) // 12] * _ABOVE_BACKGROUND
    hiss &= treble * 10 ** (gain / 10) > loudest * _FAINTEST_HISS
    clear = logits > CLEAR_LOGIT
    aside = asides(power, level, clear & audible)
    return Activity(speech, clear, gain, level + gain, audible, loud, hiss, aside)


def quietness(level: NDArray[np.float64]) -> NDArray[np.float64]:
    """The level around each frame: low in a pause, and lower the longer that is."""
    return (moving_mean(level, 9) + moving_mean(level, 25)) / 2


def deepest_pause(level: NDArray[np.float64], first: int, last: int, *, lean: float = 0.0) -> int:
    """The best step to cut at, from `first` up to `last`. Each second later is worth `lean` decibels."""
    quiet = quietness(level)[first:last]
    return first + int((quiet - lean * STEP * np.arange(len(quiet))).argmin())


def phrases(activity: Activity, least: int) -> list[Run]:
    """All the frames, cut at the deepest pauses into stretches that each have `least` frames of speech."""
    quiet, spoken = quietness(activity.level), np.concatenate([[0], np.cumsum(activity.speech)])
    found, pending = [], [(0, len(quiet))]
    while pending:
        first, stop = pending.pop()
        earliest = int(np.searchsorted(spoken, spoken[first] + least))
        latest = int(np.searchsorted(spoken, spoken[stop] - least, "right"))
        if earliest < latest:
            cut = earliest + int(quiet[earliest:latest].argmin())
            pending += [(cut, stop), (first, cut)]
        else:
            found.append((first, stop))
    return found
