"""A damaged file's notice says all that was lost, and a whole file gets none."""

import re

import numpy as np
import pytest
from sound import load, onsets, tone, write

RATE = 44_100
BEEPS = np.concatenate([np.zeros(RATE), tone(0.5, rate=RATE), np.zeros(3 * RATE // 2)] * 10)
BEEPS += np.random.default_rng(0).normal(0, 0.01, len(BEEPS))
FRAGMENTED = {"options": {"movflags": "empty_moov", "frag_duration": "2000000"}}


def notices(path):
    found = []
    load(path, warn=found.append)
    return found


def zeroed(path, start, end):
    content = bytearray(path.read_bytes())
    first, stop = round(start * len(content)), round(end * len(content))
    content[first:stop] = bytes(stop - first)
    path.write_bytes(content)
    return path


@pytest.mark.parametrize(
    ("name", "codec", "settings", "end"),
    [
        ("a.m4a", "aac", FRAGMENTED, 0.6),
        ("a.flv", "mp3", {"video_seconds": 1, "video_codec": "flv"}, 1),
        ("a.aac", "aac", {}, 1),
        ("a.ts", "mp2", {}, 1),
        ("a.mka", "aac", {"options": {"live": "1"}}, 1),
    ],
)
def test_damage_that_ends_the_reading_is_named_so(tmp_path, name, codec, settings, end):
    path = write(tmp_path / name, BEEPS, codec=codec, rate=RATE, **settings)
    assert notices(path) == []
    [notice] = notices(zeroed(path, 0.5, end))
    time = re.fullmatch(r"the file is damaged, and nothing after 0:(\d\d) can be read", notice)[1]
    assert int(time) == pytest.approx(15, abs=2)


@pytest.mark.parametrize(
    ("name", "codec"), [("a.mp3", "mp3"), ("a.aac", "aac"), ("a.ac3", "ac3"), ("a.ts", "mp2")]
)
def test_after_a_lost_start_the_clock_is_in_doubt(tmp_path, name, codec):
    [notice] = notices(zeroed(write(tmp_path / name, BEEPS, codec=codec, rate=RATE), 0, 0.1))
    assert notice.endswith("lost, at 0:00; later times may be early or late")


def test_a_stated_length_keeps_the_clock_after_a_lost_start(tmp_path):
    path = zeroed(write(tmp_path / "a.mp3", BEEPS, codec="mp3", rate=RATE), 0.002, 0.1)
    assert onsets(load(path))[-1] == pytest.approx(28, abs=0.1)
    assert notices(path) == ["the sound is damaged, and any words are lost, from 0:00 to 0:03"]


def test_the_index_keeps_the_clock_of_plain_sound_in_an_avi(tmp_path):
    chunks = [(number / 10, chunk) for number, chunk in enumerate(np.split(BEEPS, 300))]
    path = zeroed(write(tmp_path / "a.avi", *chunks, codec="pcm_s16le", rate=RATE), 0.41, 0.49)
    assert onsets(load(path))[-1] == pytest.approx(28, abs=0.05)
    assert notices(path) == ["the sound is damaged, and any words are lost, from 0:12 to 0:15"]


def test_a_hole_in_an_avi_without_its_index_leaves_the_clock_in_doubt(tmp_path):
    path = write(tmp_path / "a.avi", BEEPS, codec="mp3", rate=RATE)
    path.write_bytes(path.read_bytes().rpartition(b"idx1")[0])
    assert notices(zeroed(path, 0.4, 0.5))[0].endswith("later times may be early or late")


@pytest.mark.parametrize(
    ("name", "options"), [("a.ts", {}), ("a.ts", {"muxrate": "900000"}), ("a.m2ts", {}), ("a.mpg", {})]
)
def test_a_pause_in_an_mpeg_stream_is_no_damage(tmp_path, name, options):
    parts = (0, BEEPS[: 6 * RATE]), (11, BEEPS[: 6 * RATE])
    path = write(tmp_path / name, *parts, codec="ac3", rate=RATE, options=options)
    assert onsets(load(path, warn=pytest.fail))[-1] == pytest.approx(15, abs=0.1)


@pytest.mark.parametrize(
    ("name", "codec", "trailer"),
    [
        ("a.mp3", "mp3", bytes(4096)),
        ("a.mp3", "mp3", bytes(100_000)),
        ("a.mp3", "mp3", b"TAG" + bytes(1000)),
        ("a.aac", "aac", b"APETAGEX\xd0\x07\0\0\0\0\x01\0" + bytes(2**16)),
        ("a.m4a", "aac", b"a camera's own data " * 5000),
    ],
    ids=["padding", "long padding", "padded tag", "large tag", "a maker's trailer"],
)
def test_what_follows_whole_sound_is_no_damage(tmp_path, name, codec, trailer):
    path = write(tmp_path / name, BEEPS, codec=codec, rate=RATE)
    path.write_bytes(path.read_bytes() + trailer)
    assert notices(path) == []


def test_a_late_first_timestamp_is_no_missing_end(tmp_path):
    path = write(tmp_path / "a.mka", (600, BEEPS), codec="flac", rate=RATE)
    assert notices(path) == []
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert "cut off" in notices(path)[-1]


@pytest.mark.parametrize(("name", "codec", "picture"), [("a.wmv", "mp2", "wmv2"), ("a.flv", "mp3", "flv")])
def test_sound_that_ends_before_the_picture_is_not_cut_off(tmp_path, name, codec, picture):
    video = {"video_seconds": 50, "video_codec": picture, "options": {"max_interleave_delta": "0"}}
    path = write(tmp_path / name, BEEPS, codec=codec, rate=RATE, **video)
    assert notices(path) == []
