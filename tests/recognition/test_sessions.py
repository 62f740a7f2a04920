"""Plugging in a recogniser, the cache of speech, memory, and stopping early."""

import os
import threading
import tracemalloc

import numpy as np
import pytest
from sound import TINY, melody, silence, tone, write

import earmark
from earmark import Transcript, Word
from earmark.audio import RATE, Recording
from earmark.recognition import speech_cache
from earmark.system.cache import cache_folder
from earmark.system.cores import available_cores


class Counting:
    """A user's recogniser that hears one word in each window."""

    def __init__(self, name="counting"):
        self.name, self.calls = name, 0

    def recognise(self, samples, language, vocabulary):
        self.calls += 1
        return Transcript((Word("Photosynthesis.", 0.3, 0.9, 0.9),), language or "en")


@pytest.fixture(autouse=True)
def empty_cache(cli):
    cli("cache", "clear")


@pytest.fixture
def talk(tmp_path):
    return write(tmp_path / "talk.wav", np.concatenate([silence(40), melody(3)]))


def test_a_recogniser_of_ones_own(talk):
    [phrase] = earmark.extract(talk, model=Counting()).keyphrases
    assert phrase.text.lower() == "photosynthesis"
    assert phrase.mentions[0].start == pytest.approx(40, abs=0.1)
    with pytest.raises(earmark.OptionError, match="model must be"):
        earmark.extract(talk, model=object())


def test_words_from_a_longer_recording_get_a_notice(talk):
    for start, notices in ((41, 0), (600, 1)):
        words = Transcript((Word("Photosynthesis", start, start + 1),))
        assert len(earmark.transcribe(talk, transcript=words).warnings) == notices


def test_a_language_may_be_named_as_users_write_it(talk):
    for name in ("German", "de-DE", "DE"):
        assert earmark.transcribe(talk, model=Counting(), language=name).language == "de"
    with pytest.raises(earmark.OptionError, match="must be a code"):
        earmark.transcribe(talk, model=Counting(), language="Elvish")


def test_speech_is_cached_by_content_model_and_options(talk):
    model, other = Counting(), Counting("other")
    first = earmark.transcribe(talk, model=model)
    moved = talk.rename(talk.with_name("moved.wav"))
    assert earmark.extract(moved, model=model, top=3).words == first.words
    assert model.calls == 1
    for options in ({"cache": False}, {"language": "de"}, {"vocabulary": ["Ceph"]}, {"channel": 1}):
        earmark.transcribe(moved, model=model, **options)
    earmark.transcribe(write(moved, melody(2)), model=model)
    earmark.transcribe(moved, model=other)
    assert (model.calls, other.calls) == (6, 1)


def test_the_cache_is_private_bounded_mended_and_cleared(talk, cli):
    model, folder = Counting(), cache_folder("speech")
    earmark.transcribe(talk, model=model, cache=False)
    assert not folder.exists()
    first = earmark.transcribe(talk, model=model)
    assert os.name == "nt" or folder.stat().st_mode & 0o077 == 0
    [entry] = folder.iterdir()
    entry.write_bytes(entry.read_bytes()[:50])
    assert earmark.transcribe(talk, model=model) == first
    os.utime(entry, (0, 0))
    earmark.transcribe(talk, model=model, language="de")
    speech_cache.prune(entry.stat().st_size + 10)
    assert not entry.exists()
    assert len(list(folder.iterdir())) == 1
    assert cli("cache", "clear").returncode == 0
    assert not folder.exists()


def test_a_cache_that_cannot_be_written_costs_only_a_warning(talk, monkeypatch):
    monkeypatch.setenv("EARMARK_CACHE", str(talk))
    heard = earmark.transcribe(talk, model=Counting())
    assert heard.words
    assert "not cached" in heard.warnings[0]


@pytest.mark.parametrize("put_back", [False, True])
def test_a_file_that_is_replaced_while_it_is_read_leaves_no_words_under_its_old_content(
    talk, monkeypatch, put_back
):
    original, real = talk.read_bytes(), Recording.blocks

    def swapped(recording, *arguments, **options):
        write(talk, melody(3))
        yield from real(recording, *arguments, **options)
        if put_back:
            talk.write_bytes(original)

    with monkeypatch.context() as patch:
        patch.setattr(Recording, "blocks", swapped)
        assert earmark.transcribe(talk, model=Counting()).words[0].start < 1
    talk.write_bytes(original)
    assert earmark.transcribe(talk, model=Counting()).words[0].start == pytest.approx(40, abs=0.1)


def test_closing_a_batch_does_not_wait_for_its_next_source(talk):
    waiting, released = threading.Event(), threading.Event()

    def sources():
        yield talk
        waiting.set()
        released.wait(60)
        released.set()
        yield talk

    model = Counting()
    results = earmark.extract_many(sources(), model=model, cache=False)
    next(results)
    waiting.wait(60)
    results.close()
    assert not released.is_set()
    released.set()
    for thread in (thread for thread in threading.enumerate() if thread.name == "earmark-decoding"):
        thread.join(60)
    assert model.calls == 1


def test_ten_hours_take_the_memory_of_ten_minutes(tmp_path):
    peaks = []
    for minutes in (10, 600):
        pieces = [(60 * minute, tone(1)) for minute in range(0, minutes + 1, 2)]
        path = write(tmp_path / "long.mkv", *pieces, codec="pcm_s16le")
        tracemalloc.start()
        heard = earmark.transcribe(path, model=Counting(), intonation=False, cache=False)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert heard.words[-1].start == pytest.approx(60 * minutes, abs=0.4)
    assert peaks[1] < 1.25 * peaks[0]


def test_progress_reaches_each_source(talk):
    seen = []
    list(
        earmark.transcribe_many([talk] * 2, model=Counting(), cache=False, progress=lambda *p: seen.append(p))
    )
    assert seen == [(0, pytest.approx(1, abs=0.01)), (1, pytest.approx(1, abs=0.01))]


def test_leaving_a_batch_early_stops_its_work(opening, speech):
    outcomes = earmark.transcribe_many([(opening, RATE)] + [(speech, RATE)] * 100, model=TINY)
    assert next(outcomes).words
    outcomes.close()
    for thread in (thread for thread in threading.enumerate() if thread.name.startswith("earmark")):
        thread.join(60)
        assert not thread.is_alive()


@pytest.mark.parametrize(
    ("files", "limited"),
    [
        ({"cpu.max": "50000 100000\n"}, True),
        ({"cpu.max": "max 100000\n"}, False),
        ({"cpu/cpu.cfs_quota_us": "100000\n", "cpu/cpu.cfs_period_us": "100000\n"}, True),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, False),
    ],
)
def test_a_containers_limit_is_respected(tmp_path, files, limited):
    unlimited = available_cores(tmp_path)
    (tmp_path / "cpu").mkdir()
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    assert available_cores(tmp_path) == (1 if limited else unlimited)
