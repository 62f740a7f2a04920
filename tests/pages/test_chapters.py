import io
import json
import re
from itertools import accumulate, pairwise

import av
import pytest
from hypothesis import given
from hypothesis import strategies as st

from earmark.core.errors import OutputError
from earmark.core.records import Result, Section, Transcript
from earmark.export import chapters, render

TIMES = (0.0, 61.257, 3725.5, 36_000.001)
TITLES = ("C#; a = b \\ c", "Größe <b> & 帆 -->", "Two\n\nlines [CHAPTER]")


def sectioned(times=TIMES, titles=TITLES):
    sections = (
        Section(*span, title, (), (0, 0)) for span, title in zip(pairwise(times), titles, strict=False)
    )
    return Result(Transcript(()), (), sections=tuple(sections))


def test_ffmpeg_reads_its_metadata_back():
    with av.open(io.BytesIO(render(sectioned(), "ffmetadata").encode()), format="ffmetadata") as file:
        read = file.chapters()
    assert [(float(c["start"] * c["time_base"]), float(c["end"] * c["time_base"])) for c in read] == list(
        pairwise(TIMES)
    )
    assert [chapter["metadata"]["title"] for chapter in read] == [*TITLES[:2], "Two lines [CHAPTER]"]


def test_ffmpeg_reads_webvtt_back():
    with av.open(io.BytesIO(render(sectioned(), "chapters-vtt").encode()), format="webvtt") as file:
        cues = [packet for packet in file.demux() if packet.size]
        times = [
            (float(cue.pts * cue.time_base), float((cue.pts + cue.duration) * cue.time_base)) for cue in cues
        ]
    assert times == list(pairwise(TIMES))
    assert bytes(cues[1]).decode() == "Größe &lt;b&gt; &amp; 帆 --&gt;"


def test_podcast_json():
    document = json.loads(render(sectioned(), "chapters-json"))
    assert document["version"] == "1.2.0"
    assert document["chapters"][1] == {"startTime": 61.257, "endTime": 3725.5, "title": TITLES[1]}


def test_youtube_list():
    listed = render(
        sectioned((0, 4, 65.9, 3725.5, 3730), ("Hello", "Sails", "<Tides>", "Bye")), "chapters-youtube"
    )
    assert listed == "- 0:00 Sails\n- 1:05 ‹Tides›\n"


@given(st.lists(st.floats(0, 40), min_size=1, max_size=12))
def test_youtube_chapters_start_at_zero_and_last_ten_seconds(lengths):
    times = list(accumulate([3.0, *lengths, 10.0]))
    listed = chapters.youtube(sectioned(times, ["Title"] * len(times)))
    starts = [
        60 * int(minutes) + int(seconds) for minutes, seconds in re.findall(r"- (\d+):(\d\d) Title", listed)
    ]
    assert starts[0] == 0
    assert all(end - start >= 10 for start, end in pairwise([*starts, times[-1]]))


def test_chapters_need_times():
    with pytest.raises(OutputError, match="no times"):
        chapters.webvtt(sectioned((None, None)))
