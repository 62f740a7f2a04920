"""Recordings with known turns: the real ones of the data folder, and harder ones made from their voices.

No voice here trains the voice model. Settings were chosen on the "tuning" part, and the "held-out" part
shares no voice with it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import cycle
from pathlib import Path

import av
import numpy as np
from scipy import signal

import earmark
from earmark import Word
from earmark.audio import RATE, Samples, decode_blocks
from earmark.evaluation.speakers import Turn, read_rttm

MARKED = {
    "tuning": [
        "sales-call",
        "voxconverse-akthc",
        "stitched-libri-5",
        "ami-ES2004a-948s",
        "ami-dev00",
        "ami-dev01",
    ],
    "held-out": [
        "osce-CAR0001",
        "voxconverse-abjxc",
        "stitched-libri-2",
        "stitched-libri-3",
        "ami-tst00",
        "ami-tst01",
    ],
}
ALONE = {
    "tuning": ["book-newgate", "book-printing", "news-pearl-buck", "news-rower", "news-senegal"],
    "held-out": ["story-open-boat-1", "talk-ceph", "talk-indus-1", "talk-software-engineering"],
}
_INTRODUCTIONS = {"story-open-boat-1": 87}
"""The seconds for which a host speaks first."""
_SECONDS_ALONE = 300
_LEAST_VOICE = 45
_PAUSE = 0.12
_MARGIN = 0.06
_OPUS_RATE = 48_000


@dataclass(frozen=True)
class Case:
    kind: str
    name: str
    samples: Samples
    turns: Sequence[Turn]
    words: Sequence[Word]
    """As they were recognised in the recordings from which it is made."""


@dataclass(frozen=True)
class Voice:
    name: str
    source: Case
    phrases: Sequence[Sequence[Word]]

    @property
    def pitch(self) -> float:
        return float(np.median([word.pitch[2] for phrase in self.phrases for word in phrase if word.pitch]))


def cases(data: Path, part: str, each: int = 6) -> Iterator[Case]:
    """`each` is how many to make of each kind."""
    rng = np.random.default_rng(0)
    marked, alone = ([source(data, name) for name in names[part]] for names in (MARKED, ALONE))
    yield from marked
    yield from (replace(one, kind="marked, by telephone", samples=telephone(one.samples)) for one in marked)
    yield from alone
    yield from (replace(one, samples=telephone(one.samples)) for one in alone)
    voices = sorted((voice for one in marked + alone for voice in _voices(one)), key=lambda one: one.pitch)

    def some(count: int) -> list[Voice]:
        return [voices[index] for index in rng.permutation(len(voices))[:count]]

    for number in range(each):
        alike = voices[number * (len(voices) - 3) // max(each - 1, 1) :][:3]
        yield _talk("similar voices", alike, 150, 6, rng)
        yield _talk("quick turns", some(2 + number % 2), 100, 1.5, rng, gaps=(-0.25, 0.3))
        yield _talk("panels", some(4 + number % 4), 300, 10, rng)
        yield _talk("calls", alike[::2] if number % 2 else some(2), 120, 4, rng, by_telephone=True)
        yield _talk("conference calls", some(3 + number % 4), 300, 12, rng, by_telephone=True)


def telephone(samples: Samples) -> Samples:
    """Through the band of 300 to 3400 Hz, and a speech codec at 10 kbit/s."""
    band = signal.butter(4, [300, 3400], "bandpass", fs=RATE, output="sos")
    narrow = signal.sosfilt(band, samples)[::2]
    pcm = (narrow / np.abs(narrow).max() * 30_000).astype(np.int16)
    encoder, decoder = av.CodecContext.create("libopus", "w"), av.CodecContext.create("libopus", "r")
    encoder.sample_rate, encoder.layout, encoder.format, encoder.bit_rate = RATE // 2, "mono", "s16", 10_000
    encoder.options = {"application": "voip", "compression_level": "0"}
    decoder.layout = "mono"
    frame = av.AudioFrame.from_ndarray(pcm[None], format="s16", layout="mono")
    frame.sample_rate = RATE // 2
    packets = [*encoder.encode(frame), *encoder.encode(None)]
    heard = np.concatenate([frame.to_ndarray()[0] for packet in packets for frame in decoder.decode(packet)])
    return (heard[:: _OPUS_RATE // RATE][: len(samples)] / 2**15).astype(np.float32)


@cache
def source(data: Path, name: str) -> Case:
    samples = np.concatenate(list(decode_blocks(next(data.glob(f"*/{name}.opus")))))
    if (marks := data / "speakers" / f"{name}.rttm").exists():
        kind, [turns] = "marked", read_rttm(marks).values()
    else:
        kind, turns = "one voice", [Turn(0, _SECONDS_ALONE, name)]
        samples = samples[_INTRODUCTIONS.get(name, 0) * RATE :][: _SECONDS_ALONE * RATE]
    return Case(
        kind, name, samples, turns, earmark.transcribe((samples, RATE), language="en", threads=1).words
    )


def _voices(source: Case) -> Iterator[Voice]:
    """Each person who says enough, in phrases that no one else talks over."""
    phrases: list[list[Word]] = [[]]
    for word, after in zip(source.words, source.words[1:], strict=False):
        phrases[-1].append(word)
        if after.start - word.end >= _PAUSE or word.text[-1] in ".?!":
            phrases.append([])
    said: dict[str, list[list[Word]]] = {}
    for phrase in filter(None, phrases):
        people = {
            turn.speaker
            for turn in source.turns
            if turn.start < phrase[-1].end and phrase[0].start < turn.end
        }
        if len(people) == 1:
            said.setdefault(people.pop(), []).append(phrase)
    for name, own in said.items():
        if sum(phrase[-1].end - phrase[0].start for phrase in own) >= _LEAST_VOICE:
            yield Voice(name, source, own)


def _talk(
    kind: str,
    voices: Sequence[Voice],
    seconds: int,
    usual_turn: float,
    rng: np.random.Generator,
    gaps: tuple[float, float] = (0.0, 0.7),
    by_telephone: bool = False,
) -> Case:
    """People take turns of very different lengths, and some take more than others. A gap below 0 overlaps."""
    supplies = [cycle(voice.phrases) for voice in voices]
    levels = [0.03 * 10 ** rng.uniform(-0.3, 0.3) / _level(voice) for voice in voices]
    shares = 1 / rng.permutation(np.arange(1, len(voices) + 1))
    sound = rng.normal(0, 3e-4, (seconds + 60) * RATE).astype(np.float32)
    turns, words, now, who = [], [], 0.3, 0
    while now < seconds:
        others = shares * (np.arange(len(voices)) != who)
        who = rng.choice(len(voices), p=others / others.sum())
        start, wanted = now, min(rng.exponential(usual_turn), 30)
        while now == start or now - start < wanted:
            phrase = next(supplies[who])
            first, last = max(phrase[0].start - _MARGIN, 0), phrase[-1].end + _MARGIN
            piece = voices[who].source.samples[int(first * RATE) : int(last * RATE)]
            faded = piece * signal.windows.tukey(len(piece), min(0.04 * RATE / len(piece), 1))
            sound[int(now * RATE) :][: len(piece)] += levels[who] * faded
            words += [Word(word.text, word.start + now - first, word.end + now - first) for word in phrase]
            now += last - first + 0.1
        turns.append(Turn(start, now - 0.1, voices[who].name))
        now += rng.uniform(*gaps) - 0.1
    sound = sound[: int((now + 0.5) * RATE)]
    name = " + ".join(voice.name for voice in voices)
    return Case(kind, name, telephone(sound) if by_telephone else sound, turns, words)


def _level(voice: Voice) -> float:
    spans = (slice(int(phrase[0].start * RATE), int(phrase[-1].end * RATE)) for phrase in voice.phrases)
    return float(np.concatenate([voice.source.samples[span] for span in spans]).std())
