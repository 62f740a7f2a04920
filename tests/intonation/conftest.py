import numpy as np
import pytest

RATE = 16000
SHAPES = {
    "fall": lambda x: 1 - x,
    "rise": lambda x: x,
    "rise-fall": lambda x: 4 * x * (1 - x),
    "fall-rise": lambda x: (2 * x - 1) ** 2,
    "level": lambda x: 0 * x,
}


def synthesise(tone, hertz=140.0, seconds=0.5, semitones=6.0, gain=0.1, gap=None, silence=0.3, tilt=1.0):
    """A buzz that follows one of the five tones. `gap` is where 40 ms are cut out, from 0 to 1."""
    x = np.linspace(0, 1, round(seconds * RATE))
    pitch = hertz * 2 ** (semitones * SHAPES[tone](x) / 12)
    phase = 2 * np.pi * np.cumsum(pitch) / RATE
    buzz = sum(np.sin(k * phase) / k**tilt for k in range(1, int(4000 / pitch.max())))
    if gap is not None:
        buzz[np.abs(x - gap) * seconds < 0.02] = 0
    return np.pad(gain * buzz / np.abs(buzz).max(), round(silence * RATE)).astype(np.float32)


@pytest.fixture(scope="session")
def voice():
    return synthesise


@pytest.fixture(scope="session")
def save():
    import wave

    def write(path, samples):
        path.parent.mkdir(parents=True, exist_ok=True)
        with wave.open(str(path), "wb") as file:
            file.setparams((1, 2, RATE, 0, "NONE", ""))
            file.writeframes((samples * 32767).astype("<i2").tobytes())
        return path

    return write
