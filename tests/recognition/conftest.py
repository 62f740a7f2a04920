import pytest
from sound import TINY, load

import earmark
from earmark.audio import RATE


@pytest.fixture(scope="session")
def speech(example):
    return load(example)


@pytest.fixture(scope="session")
def hear():
    def hear(samples, rate=RATE, **options):
        return earmark.transcribe((samples, rate), **{"model": TINY, "cache": False} | options)

    return hear


@pytest.fixture(scope="session")
def whole(speech, hear):
    return hear(speech)


@pytest.fixture(scope="session")
def opening(speech, whole):
    """The first two sentences, which end with "comes close"."""
    last = next(word for word in whole.words if word.text.startswith("close"))
    return speech[: round((last.end + 0.25) * RATE)]
