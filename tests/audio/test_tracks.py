from concurrent.futures import CancelledError
from threading import Event

import numpy as np
import pytest
from sound import load, silence, write_tracks

from earmark.audio import RATE, Recording
from earmark.audio.tracks import choose_track

LENGTH = 480  # Samples are taken from 12 to 18 s, from 42 to 48 s, and so on.


def placed(clip, *starts):
    track = silence(LENGTH)
    for start in starts:
        track[start * RATE : start * RATE + len(clip)] = clip
    return track, {}


@pytest.fixture(scope="module")
def talk(example):
    return load(example)[: 20 * RATE]


def test_speech_between_the_samples_outweighs_a_little_within_them(talk, tmp_path):
    path = write_tracks(tmp_path / "game.mka", placed(talk[: 3 * RATE], 13), placed(talk, 20))
    chosen, notice = choose_track(Recording(path))
    assert (chosen.track, notice) == (2, "used sound track 2; --track chooses another: 1")


def test_only_a_full_scan_finds_no_speech(talk, tmp_path):
    full = np.tile(talk, LENGTH // 20), {}
    path = write_tracks(tmp_path / "stream.mka", placed(talk, 20), full, placed(talk), codec="pcm_s16le")
    assert choose_track(Recording(path))[1].endswith("2; --track chooses another: 1; 3, with no speech")


def test_an_abandoned_run_stops_the_scan_even_in_silence(tmp_path):
    class SetAfterSampling(Event):
        asked = 0

        def is_set(self):
            self.asked += 1
            return self.asked > 20

    path = write_tracks(tmp_path / "quiet.mka", *[(silence(LENGTH), {})] * 2)
    with pytest.raises(CancelledError):
        choose_track(Recording(path), abandoned=SetAfterSampling())
