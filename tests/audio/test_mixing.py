"""More than two channels are mixed by where the speech is."""

import numpy as np
import pytest
from sound import load, melody, write_tracks

from earmark.audio import RATE, Recording


@pytest.fixture(scope="module")
def talk(example):
    return load(example)[: 25 * RATE]


def mixed(channels):
    return np.concatenate(list(Recording.from_samples(np.array(channels), RATE).blocks()))


def share_of(part, mix):
    return part @ mix / (part @ part)


@pytest.mark.parametrize(("count", "voice"), [(3, 1), (4, 0), (6, 2), (8, 7)])
def test_the_channel_with_speech_stands_out(talk, count, voice):
    channels = [melody(25, seed) / 4 for seed in range(count)]
    channels[voice] = talk
    mix = mixed(channels)
    assert share_of(talk, mix) > 0.8
    assert 0.05 < share_of(channels[voice - 1], mix) < 0.2


def test_no_talker_is_lost_however_brief_or_faint(talk):
    channels = np.zeros((4, len(talk)), np.float32)
    channels[0] = talk
    channels[1, 9 * RATE : 10 * RATE] = talk[RATE : 2 * RATE]
    channels[3, 15 * RATE : 18 * RATE] = talk[RATE : 4 * RATE] / 30
    mix = mixed(channels)
    for brief in channels[[1, 3]]:
        there = brief != 0
        (gain, _), *_ = np.linalg.lstsq(np.c_[brief[there], talk[there]], mix[there])
        assert gain > 0.4


def test_weights_change_without_clicks(talk):
    channels = np.zeros((3, len(talk)), np.float32)
    channels[0, : 10 * RATE], channels[1, 10 * RATE :] = talk[: 10 * RATE], talk[10 * RATE :]
    steady = channels.copy()
    steady[1] += 0.01  # The detector does not hear an offset, which so shows the channel's weight.
    weight = (mixed(steady) - mixed(channels)) / 0.01
    assert (weight[5 * RATE], weight[15 * RATE]) == pytest.approx((0.1, 1), abs=0.05)
    assert np.abs(np.diff(weight)).max() < 0.01


def test_excerpts_sound_like_the_whole_pass(talk, tmp_path):
    channels = np.stack([melody(25, seed) / 4 for seed in range(6)])
    channels[0, : 12 * RATE], channels[4, 12 * RATE :] = talk[: 12 * RATE], talk[12 * RATE :]
    path = write_tracks(tmp_path / "panel.mka", (channels, {}))
    whole, spans = load(path), [(4.3, 5.1), (12.3, 13.0), (19.5, 21.0)]
    assert len(whole) == len(talk)
    for (start, end), excerpt in zip(spans, Recording(path).excerpts(spans), strict=True):
        expected = whole[round(start * RATE) : round(end * RATE)]
        assert (excerpt - expected).std() < 0.1 * expected.std()
