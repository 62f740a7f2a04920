"""Captions that are found beside a recording."""

import shutil

import pytest
from sound import TINY

import earmark
from earmark import export
from earmark.inputs import find_items


class Counting:
    name = "counting"
    calls = 0

    def recognise(self, samples, language, vocabulary):
        self.calls += 1
        return earmark.Transcript((earmark.Word("hello", 0.0, 1.0, 0.9),), "en")


@pytest.fixture
def item(example, tmp_path):
    """Its captions leave out what is said from 30 to 39 s."""
    shutil.copy(example, tmp_path / "talk.opus")
    words = earmark.transcribe(example, model=TINY).words
    export.write(
        earmark.Transcript(tuple(w for w in words if not 30 < w.start < 39), "en"), tmp_path / "made.vtt"
    )
    (tmp_path / "made.vtt").rename(tmp_path / "talk.vtt")
    (tmp_path / ".earmark-outputs").unlink()
    [item] = find_items([tmp_path])
    return item


def test_a_short_hole_is_named_with_its_times(item):
    result = earmark.extract(item, language="en")
    [notice] = result.transcript.warnings
    assert notice.startswith("talk.vtt has no words for the speech from 0:3")
    assert "from talk.vtt" in export.render(result, "markdown")


def test_their_language_is_checked_only_once(item):
    model = Counting()
    assert earmark.transcribe(item, model=model).captions == "talk.vtt"
    assert model.calls
    model.calls = 0
    assert earmark.transcribe(item, model=model).captions == "talk.vtt"
    assert not model.calls
