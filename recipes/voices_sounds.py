"""The voices that the voice model learns from, as spectra of their speech."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d

from earmark.audio import RATE, Samples
from earmark.evaluation.speakers import read_rttm
from earmark.voices.filterbank import HOP, power_spectrum
from recipes.vad_sounds import MUSIC_AND_NOISE, PROMPTS, STAMPS, debian_sounds, load

Spectra = NDArray[np.float16]
"""Log power, of shape (frames, bins), with a mean power of about 1."""

# Debian's packages, each with the part of a file's path that tells its voices apart.
SPOKEN = {
    **dict.fromkeys([*PROMPTS, "asterisk-prompt-it-menardi-wav"], r"/sounds/(\w+)/(?!silence)"),
    STAMPS: r"_desc_(\w+)\.",
    "fillets-ng-data-cs": r"/cs/\w+-([mv])-|/(\w+)/cs/\w+-(?![mv]-)([a-z]+)-",
    "fillets-ng-data-nl": r"/nl/\w+-([mv])-",
    "klettres-data": r"/(\w+)/(?:alpha|syllab)/",
    "ktuberling-data": r"/sounds/(\w+)/",
    "qabcs-data": r"/abcs/(\w+)/sounds/words/",
    "hedgewars-data": r"/voices/(?!Robot|Singer)(\w+)/",
    "gcin-voice": r"/(\d)\.ogg",
    "codec2-examples": r"/(speech_orig_16k|vk5qi|ve9qrp|mmt1)\.wav",
    "pocketsphinx-testdata": r"/(librivox|cards)/",
}
# No voice of `benchmarks/speakers_material.py` is among them.
_IN_DATA = {
    "languages/*.ogg": r"/(\w+-\d+)\.",
    "pitch/*.flac": r"/(rl|sb)\d",
    "tones/mandarin/*/*.mp3": r"(mandarin)",
    "word-times/*.flac": r"/(acoustic|cold)_corpus",
}
_MEETINGS = "speakers/ami-trn*.rttm"
_MOST_SECONDS = 150
_LEAST_SECONDS = 5
_NOISE_SECONDS = 4
_AUDIBLE = 1e-3
_KEPT_PAUSE = 15


def voices(data: Path, work: Path) -> list[Spectra]:
    groups = [files for name, voice in SPOKEN.items() for files in _grouped(debian_sounds(name, work), voice)]
    groups += [
        files for name, voice in _IN_DATA.items() for files in _grouped(sorted(data.glob(name)), voice)
    ]
    clips: list[Iterable[Samples]] = [(load([file], _MOST_SECONDS) for file in files) for files in groups]
    spoken = map(_speech, [*clips, *_in_meetings(data)])
    return [spectra for spectra in spoken if len(spectra) * HOP >= _LEAST_SECONDS * RATE]


def noises(work: Path) -> Spectra:
    """Music and effects, one after another."""
    files = [file for package in MUSIC_AND_NOISE for file in debian_sounds(package, work)[:40]]
    sounds = (load([file], 2 * _NOISE_SECONDS)[-_NOISE_SECONDS * RATE :] for file in files)
    return np.concatenate([_speech([sound]) for sound in sounds])


def _grouped(files: Sequence[Path], voice: str) -> list[list[Path]]:
    groups: dict[tuple[str, ...], list[Path]] = {}
    for index in np.random.default_rng(0).permutation(len(files)):
        if match := re.search(voice, files[index].as_posix()):
            groups.setdefault(match.groups(), []).append(files[index])
    return list(groups.values())


def _in_meetings(data: Path) -> Iterator[list[Samples]]:
    """What each person says alone."""
    said: dict[str, list[Samples]] = {}
    for marks in sorted(data.glob(_MEETINGS)):
        [turns], samples = read_rttm(marks).values(), load([marks.with_suffix(".opus")], _MOST_SECONDS)
        speaking = {turn.speaker: np.zeros(len(samples), bool) for turn in turns}
        for start, end, speaker in turns:
            speaking[speaker][int(start * RATE) : int(end * RATE)] = True
        for speaker, speaks in speaking.items():
            said.setdefault(speaker, []).append(samples[speaks & (sum(speaking.values()) == 1)])
    yield from said.values()


def _speech(clips: Iterable[Samples]) -> Spectra:
    """The clips at one loudness, without their longer pauses."""
    parts, frames = [np.zeros((0, 257), np.float16)], 0
    for clip in clips:
        if len(clip) < RATE // 5 or not clip.any():
            continue
        power = power_spectrum(clip)
        level = power[:, :128].mean(axis=1)
        power = power[maximum_filter1d(level, _KEPT_PAUSE) >= _AUDIBLE * np.percentile(level, 95)]
        parts.append(np.log(power / power.mean() + 1e-8).astype(np.float16))
        if (frames := frames + len(power)) * HOP >= _MOST_SECONDS * RATE:
            break
    return np.concatenate(parts)
