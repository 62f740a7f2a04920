"""A conversation made from the example: its one voice, and the same played slower, which is another."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import resample_poly
from sound import TINY, load, silence, write

import earmark
from earmark.audio import RATE


@pytest.fixture(scope="session")
def conversation(example):
    """The samples, and the words with their true speakers. Each takes two sentences in turn."""
    samples, said = load(example), earmark.transcribe(example, model=TINY, intonation=False).words
    stops = [at + 1 for at, word in enumerate(said) if word.text.endswith(".")][1::2]
    parts, words = [], []
    for turn, (first, stop) in enumerate(zip([0, *stops], stops, strict=False)):
        start, now = max(said[first].start - 0.1, 0), sum(map(len, parts)) / RATE
        part = samples[int(start * RATE) : int((said[stop - 1].end + 0.1) * RATE)]
        speaker, slowness = ("Ann", 1) if turn % 2 == 0 else ("Bob", 1.4)
        parts += [resample_poly(part, round(5 * slowness), 5).astype(np.float32), silence(0.4)]
        for word in said[first:stop]:
            times = (round(now + (time - start) * slowness, 2) for time in (word.start, word.end))
            words.append(earmark.Word(word.text, *times, speaker=speaker))
    return np.concatenate(parts), earmark.Transcript(tuple(words), "en")


@pytest.fixture(scope="session")
def sound(conversation):
    return conversation[0], RATE


@pytest.fixture(scope="session")
def truth(conversation):
    return conversation[1]


@pytest.fixture(scope="session")
def unnamed(truth):
    return replace(truth, words=tuple(replace(word, speaker=None) for word in truth.words))


@pytest.fixture(scope="session")
def recording(conversation, tmp_path_factory):
    return write(tmp_path_factory.mktemp("conversation") / "talk.flac", conversation[0])
