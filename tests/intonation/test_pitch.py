import itertools
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark.audio import decode_blocks
from earmark.core.errors import OptionError
from earmark.intonation import Intonation, Listener, Settings, find_moves, find_units, listen
from earmark.intonation.pitch import _best_totals, median_filter, running_maximum


def hertz(intonation):
    return 100 * 2 ** (intonation.pitch.astype(float) / 12)


def telephone(samples):
    frequencies = np.fft.rfftfreq(len(samples), 1 / 16000)
    return np.fft.irfft(np.fft.rfft(samples) * (frequencies > 300) * (frequencies < 3400), len(samples))


@given(st.floats(58, 620), st.sampled_from([0, 1, 2]), st.booleans())
def test_any_voice_is_tracked_even_by_telephone(voice, pitch, tilt, phoned):
    samples = voice("level", pitch, tilt=tilt)
    assert hertz(listen([telephone(samples) if phoned else samples]))[35:75] == pytest.approx(pitch, rel=0.02)


def test_readings_are_on_the_clock(voice):
    times = np.arange(35, 75) / 100
    expected = 140 * 2 ** ((times - 0.3) / 0.5)
    assert hertz(listen([voice("rise", semitones=12)]))[35:75] == pytest.approx(expected, rel=0.007)


def test_the_pitch_range_is_kept(voice):
    found = hertz(listen([voice("rise", 150, semitones=12)], Settings(pitch_floor=120, pitch_ceiling=200)))
    assert 149 < np.nanmax(found) < 201
    assert np.nanmin(found) > 119


@pytest.mark.parametrize("count", [0, 1, 159, 161, 480_000, 497_600])
@pytest.mark.parametrize("level", [0.0, 0.1])
def test_silence_and_noise_have_no_tones(count, level):
    intonation = listen([np.random.default_rng(0).normal(0, level, count)])
    assert len(intonation.pitch) == -(-count // 160)
    assert find_units(intonation) == find_moves(intonation) == []


@pytest.fixture(scope="module")
def speech(example):
    samples = np.concatenate([np.zeros(16000, np.float32), *decode_blocks(example)])
    return samples, listen([samples])


@settings(max_examples=15)
@given(st.lists(st.integers(0, 1_000_000), max_size=12))
def test_blocks_may_be_cut_anywhere(speech, cuts):
    samples, whole = speech
    pieces = listen(np.split(samples, sorted(cuts)))
    np.testing.assert_array_equal(pieces.pitch, whole.pitch)
    np.testing.assert_array_equal(pieces.loudness, whole.loudness)


def test_tones_are_the_same_hours_in_and_memory_stays_flat(speech):
    samples, early = speech
    listener = Listener()
    tracemalloc.start()
    # Two hours, in blocks that fit neither readings nor chunks.
    for _ in range(997):
        listener.feed(np.zeros(7200 * 16000 // 997, np.float32))
    listener.feed(np.zeros(7200 * 16000 % 997, np.float32))
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    for block in np.array_split(samples, 7):
        listener.feed(block)
    late = listener.finish()
    assert held < 4e6
    np.testing.assert_array_equal(late.pitch[720_000:], early.pitch)
    moves = [(round(move.start - 7200, 2), move.tone, move.correlation) for move in find_moves(late)]
    assert moves == [(move.start, move.tone, move.correlation) for move in find_moves(early)]


def test_a_tone_across_a_seam_between_chunks_is_whole(voice):
    clip = voice("rise-fall")
    late = listen([np.zeros(2945 * 160), clip])
    np.testing.assert_allclose(late.pitch[2945:], listen([clip]).pitch, atol=0.02)


def test_sound_that_never_pauses_is_cut_into_bounded_units():
    pitch = 5 * np.sin(np.arange(6000) / 20)
    units = find_units(Intonation(pitch, np.zeros(6000)))
    assert (units[0].start, units[-1].end) == (0, 60)
    assert max(unit.end - unit.start for unit in units) <= 15


def test_the_median_removes_a_spike_and_leaves_gaps():
    pitch = np.array([1, 1, 13, 1, 1, np.nan, 1])
    np.testing.assert_array_equal(median_filter(pitch, 5), [1, 1, 1, 1, 1, np.nan, 1])


@given(st.lists(st.integers(-9, 9), min_size=1), st.integers(0, 12))
def test_running_maximum(values, reach):
    expected = [max(values[max(at - reach, 0) : at + reach + 1]) for at in range(len(values))]
    assert running_maximum(np.array(values), reach).tolist() == expected


@given(st.integers(0, 999), st.integers(1, 6))
def test_the_best_path_is_the_best_of_all_paths(seed, count):
    steps = np.random.default_rng(seed).normal(size=(3, 3, count))
    paths = itertools.product(range(3), repeat=count + 1)
    best = max(steps[path[:-1], path[1:], range(count)].sum() for path in paths)
    assert _best_totals(steps)[:, -1].max() == pytest.approx(best)


@pytest.mark.parametrize(
    "wrong",
    [{"median": 4}, {"pitch_floor": 700}, {"threshold": np.nan}, {"min_frame": 2}, {"model": "bezier"}],
)
def test_wrong_settings_are_named(wrong):
    with pytest.raises(OptionError, match=next(iter(wrong)).replace("_", " ")):
        Settings(**wrong)


def test_importing_loads_nothing_slow():
    code = "import sys; from earmark.intonation import *; sys.exit('scipy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_errors_against_the_laryngograph(data):
    found, truth = [], []
    for path in sorted(data.glob("pitch/*.flac")):
        truth.append(np.loadtxt(path.with_suffix(".f0ref")))
        pitch = hertz(listen(decode_blocks(path)))
        found.append(pitch.take(np.rint(np.arange(len(truth[-1])) * 1.5).astype(int), mode="clip"))
    found, truth = np.concatenate(found), np.concatenate(truth)
    both = (found > 0) & (truth > 0)
    assert np.mean(np.abs(found[both] / truth[both] - 1) > 0.2) <= 0.01
    assert np.mean((found > 0) != (truth > 0)) <= 0.05


def test_mains_hum_is_no_voice(voice):
    samples = voice("level", silence=3)
    samples += 0.004 * np.sin(np.arange(len(samples)) * 2 * np.pi * 60 / 16000)
    found = hertz(listen([samples]))
    assert found[302:348] == pytest.approx(140, rel=0.02)
    assert np.isnan(np.r_[found[100:297], found[353:]]).all()
