"""Recordings and transcripts of chosen lengths, made from the data folder and kept for later runs."""

from collections.abc import Iterable, Iterator
from itertools import cycle
from pathlib import Path

import av
import numpy as np
from harness import WORK

from earmark.audio import RATE, Samples, decode_blocks
from earmark.system.files import read_json_lines

# Recognition's settings were chosen on other recordings than these, which run at 130 to 200 words a minute.
DENSE = ("talk-software-engineering", "book-newgate", "talk-indus-3", "talk-ceph")
WORDS_AN_HOUR = 9000


def recording(data: Path, seconds: int) -> Path:
    """Dense speech: the talks one after another, and again if need be."""
    path = WORK / "material" / f"dense-{seconds}.mp3"
    if not path.exists():
        _write(path, next(_stretches(data, seconds)))
    return path


def repeat_recording(source: Path, seconds: float, target: Path) -> None:
    with av.open(source) as clip, av.open(target, "w") as output:
        track = clip.streams.audio[0]
        stream = output.add_stream_from_template(track)
        packets, position = [packet for packet in clip.demux(track) if packet.size][1:-1], 0
        for content, duration in cycle([(bytes(packet), packet.duration) for packet in packets]):
            copy = av.Packet(content)
            copy.stream, copy.time_base, copy.pts, copy.dts = stream, track.time_base, position, position
            output.mux(copy)
            position += duration
            if position * track.time_base >= seconds:
                return


def clips(data: Path, count: int) -> list[Path]:
    """A folder of clips of 5 to 25 seconds."""
    paths = [WORK / "material" / f"clips-{count}" / f"{index:03}.mp3" for index in range(count)]
    for index, (path, blocks) in enumerate(zip(paths, _stretches(data, 40), strict=False)):
        sound = np.concatenate(list(blocks))
        if not path.exists():
            _write(path, [sound[: (5 + 7 * index % 21) * RATE]])
    return paths


def transcripts(data: Path, hours: float, count: int = 1) -> list[Path]:
    """Different texts of that length, from podcasts."""
    words = (
        word for row in read_json_lines(data / "corpus/podcasts-0.jsonl.xz") for word in row["text"].split()
    )
    paths = [WORK / "material" / f"texts-{hours}-{count}" / f"{index:03}.txt" for index in range(count)]
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(" ".join(next(words) for _ in range(round(hours * WORDS_AN_HOUR))), encoding="utf-8")
    return paths


def _stretches(data: Path, seconds: int) -> Iterator[Iterator[Samples]]:
    blocks = (block for name in cycle(DENSE) for block in decode_blocks(data / f"recordings/{name}.opus"))

    def stretch() -> Iterator[Samples]:
        left = seconds * RATE
        while left:
            block = next(blocks)[:left]
            left -= len(block)
            yield block

    return iter(stretch, None)


def _write(path: Path, blocks: Iterable[Samples]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".part")
    with av.open(draft, "w", format="mp3") as container:
        track = container.add_stream("mp3", rate=44100, layout="mono", bit_rate=64000)
        track.codec_context.options = {"compression_level": "9"}
        for block in blocks:
            frame = av.AudioFrame.from_ndarray(block[None], format="flt", layout="mono")
            frame.sample_rate = RATE
            container.mux(track.encode(frame))
        container.mux(track.encode(None))
    draft.replace(path)
