from functools import cache

import numpy as np
import pytest
from sound import TINY, load

import earmark
from earmark.audio import RATE
from earmark.recognition.whisper import Whisper, prepared
from earmark.recognition.whisper.layers import write_probe
from earmark.system.cores import available_cores


@pytest.fixture(scope="session", params=[127, 63], ids=["8 bits", "7 bits"])
def load_model(request, tmp_path_factory):
    """Loads Whisper with each width of weights that this processor can run."""
    probe = tmp_path_factory.mktemp("probe") / "probe.onnx"
    write_probe(probe)
    if request.param > prepared.weight_limit(probe):
        pytest.skip("8-bit weights overflow on this processor")

    @cache
    def load_model(name):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(prepared, "weight_limit", lambda _: request.param)
            patch.setattr(prepared, "instruction_sets", lambda: [request.param])
            return Whisper(name, prepared.prepare(name), available_cores())

    return load_model


@pytest.fixture(scope="session")
def tiny(load_model):
    return load_model(TINY)


@pytest.fixture(scope="session")
def speech(example):
    return load(example)


@pytest.fixture(scope="session")
def hear(tiny):
    def hear(samples, rate=RATE, **options):
        return earmark.transcribe((samples, rate), **{"model": tiny, "cache": False} | options)

    return hear


@pytest.fixture(scope="session")
def whole(speech, hear):
    return hear(speech)


@pytest.fixture(scope="session")
def sentences(speech):
    """The example, cut in each of its longer pauses."""
    sounding = np.flatnonzero(np.abs(speech) > 0.02)
    pauses = np.flatnonzero(np.diff(sounding) > 0.4 * RATE)
    return np.split(speech, (sounding[pauses] + sounding[pauses + 1]) // 2)


@pytest.fixture(scope="session")
def opening(sentences):
    """The first two sentences, which end with "comes close"."""
    return np.concatenate(sentences[:2])
