import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from sound import silence, tone

from earmark.audio import RATE
from earmark.audio.windows import LONGEST, cut_windows

talk = st.lists(st.tuples(st.floats(0.3, 6), st.sampled_from([0.6, 1.0, 3.0, 40.0])), min_size=1, max_size=12)


def sound_of(stretches):
    """Syllables of a tone, five a second, with pauses between the stretches."""
    parts = []
    for length, pause in stretches:
        note = tone(length, 300)
        parts += [note * np.sin(np.arange(len(note)) * 5 * np.pi / RATE) ** 2, silence(pause)]
    return np.concatenate(parts).astype(np.float32)


@settings(max_examples=20)
@given(talk, st.integers(1000, 700_000))
def test_windows_hold_all_sound_once_and_end_in_pauses_however_blocks_are_cut(stretches, block):
    sound = sound_of(stretches)
    windows = list(cut_windows(sound[start : start + block] for start in range(0, len(sound), block)))
    assert [(w.start, w.end) for w in windows] == [(w.start, w.end) for w in cut_windows([sound])]
    rebuilt = np.zeros_like(sound)
    for window in windows:
        assert window.end - window.start <= LONGEST
        assert not window.samples[-400:].any()
        rebuilt[round(window.start * RATE) :][: len(window.samples)] += window.samples
    assert np.array_equal(rebuilt, sound)


def test_silence_and_steady_noise_make_no_window():
    noise = np.random.default_rng(0).normal(0, 0.1, 70 * RATE).astype(np.float32)
    assert [list(cut_windows([sound])) for sound in (silence(0), silence(70), noise)] == [[], [], []]
