"""Making sound and media files for tests."""

from fractions import Fraction

import av
import numpy as np

from earmark.audio import RATE, decode_blocks

TINY = "openai/whisper-tiny"


def load(path, **options):
    return np.concatenate([np.zeros(0, np.float32), *decode_blocks(path, **options)])


def silence(seconds):
    return np.zeros(round(seconds * RATE), np.float32)


def tone(seconds, hertz=440, rate=RATE):
    return (0.4 * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)).astype(np.float32)


def melody(seconds, seed=0):
    """Plucked notes with overtones, four a second."""
    notes = 220 * 2 ** (np.random.default_rng(seed).integers(0, 12, 4 * seconds) / 12)
    decay = np.exp(-8 * np.arange(RATE // 4) / RATE)
    return np.concatenate([decay * sum(tone(0.25, n * note) / n for n in (1, 2, 3)) for note in notes])


def onsets(samples):
    """The times at which sound follows at least 0.2 s of quiet."""
    loud = np.flatnonzero(np.abs(samples) > 0.1)
    return loud[np.diff(loud, prepend=-RATE) > 0.2 * RATE] / RATE


def write_tracks(path, *tracks, codec="flac"):
    """Each track is samples, of shape (time,) or (6, time) for surround, and its tags."""
    with av.open(path, "w") as container:
        layouts = ["5.1" if samples.ndim == 2 else "mono" for samples, _ in tracks]
        streams = [container.add_stream(codec, rate=RATE, layout=layout) for layout in layouts]
        for stream, (_, tags) in zip(streams, tracks, strict=True):
            stream.metadata.update(tags)
        for stream, (samples, _), layout in zip(streams, tracks, layouts, strict=True):
            planes = np.ascontiguousarray(np.atleast_2d(samples), np.float32)
            frame = av.AudioFrame.from_ndarray(planes, format="fltp", layout=layout)
            frame.sample_rate, frame.pts = RATE, 0
            container.mux([*stream.encode(frame), *stream.encode(None)])
    return path


def write(path, *pieces, codec=None, rate=RATE, video_seconds=0, options=None, video_codec="mpeg4"):
    """Each piece is samples, of shape (time,) or (2, time), or a start in seconds and samples."""
    pieces = [piece if isinstance(piece, tuple) else (0, piece) for piece in pieces]
    with av.open(path, "w", options=options or {}) as container:
        layout = "stereo" if pieces and pieces[0][1].ndim == 2 else "mono"
        picture = container.add_stream(video_codec, rate=1, width=32, height=32) if video_seconds else None
        if pieces:
            track = container.add_stream(codec or container.default_audio_codec, rate=rate, layout=layout)
        for second in range(video_seconds):
            frame = av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8), "rgb24")
            frame.pts = second
            container.mux(picture.encode(frame))
        for start, samples in pieces:
            planes = np.ascontiguousarray(np.atleast_2d(samples), np.float32)
            frame = av.AudioFrame.from_ndarray(planes, format="fltp", layout=layout)
            frame.sample_rate, frame.pts, frame.time_base = rate, round(start * rate), Fraction(1, rate)
            container.mux(track.encode(frame))
        for stream in container.streams:
            container.mux(stream.encode(None))
    return path
