import dataclasses
from fractions import Fraction

import av
import numpy as np
import pytest
from browser import browser, page  # noqa: F401
from pages.editor import talk  # noqa: F401

from earmark.core.records import Keyphrase, Mention, Rejection, Result, Section, Transcript, Word
from earmark.export.html import render_page

SECONDS = 120
SAID = {
    10: "solar",
    11: "sail",
    50: "solar",
    51: "sail",
    100: "solar",
    101: "sails.",
    70: "tides",
    90: "stanza",
}


@pytest.fixture(scope="session")
def make_media():
    """Writes silence with a beep at 3 s, and for a video a picture whose top left corner is white."""

    def make(path, codec, *, seconds=SECONDS, picture=None, rotation=0, tags=(), key_frames_apart=10):
        sound = np.zeros(8000 * seconds, np.float32)
        sound[24_000:28_000] = 0.5 * np.sin(np.arange(4000) / 2)
        with av.open(str(path), "w") as output:
            output.metadata.update(tags)
            audio = output.add_stream(codec, rate=8000, layout="mono")
            audio.metadata.update(tags)
            if picture:
                video = output.add_stream(picture, rate=5, width=160, height=96, pix_fmt="yuv420p")
                video.gop_size = key_frames_apart
                if rotation:
                    video.set_display_rotation(rotation)
                pixels = np.zeros((96, 160, 3), np.uint8)
                pixels[:32, :32] = 255
                for number in range(5 * seconds):
                    frame = av.VideoFrame.from_ndarray(pixels, format="rgb24")
                    frame.pts, frame.time_base = number, Fraction(1, 5)
                    output.mux(video.encode(frame))
                output.mux(video.encode(None))
            frame = av.AudioFrame.from_ndarray(sound[None], format="fltp", layout="mono")
            frame.rate, frame.pts = 8000, 0
            output.mux(audio.encode(frame) + audio.encode(None))
        return path

    return make


@pytest.fixture(scope="session")
def result(make_media, tmp_path_factory):
    """Two minutes in which word N starts at second N. Browsers cannot play its source, a Sun AU file."""
    words = [
        Word(SAID.get(at, f"word{at}"), float(at), at + 0.8, 0.9, pitch=(9, 6, 2)) for at in range(SECONDS)
    ]
    words[20] = dataclasses.replace(words[20], confidence=0.2)
    words[30] = dataclasses.replace(words[30], text="Ceph", heard="Sef", confidence=0.2)

    def mention(first, stop, **details):
        return Mention(
            " ".join(w.text for w in words[first:stop]), first, stop - 0.2, (first, stop), **details
        )

    sails = (mention(10, 12, tone="rise"), mention(50, 52, tone="fall", introduces=True), mention(100, 102))
    media = make_media(tmp_path_factory.mktemp("private-folder") / "talk.au", "pcm_mulaw")
    return Result(
        Transcript(tuple(words), "en", SECONDS, str(media), f"{media.parent}/model", (f"{media}: cut off",)),
        (Keyphrase("solar sail", 0.9, sails), Keyphrase("tides", 0.5, (mention(70, 71),))),
        (Rejection("stanza", "incoherent", 0.1, (mention(90, 91),)), Rejection("elated", "incoherent")),
        (
            Section(0.0, 60.25, "Solar sail", ("solar sail",), (0, 60)),
            Section(60.25, SECONDS, "Tides", ("tides",), (60, SECONDS)),
        ),
        {"background": f"{media.parent}/background"},
        media,
    )


@pytest.fixture
def show(page, tmp_path):  # noqa: F811
    """Opens a result's page from a folder that holds nothing else, as a recipient would."""

    def open_page(result, fragment="", **options):
        path = tmp_path / "sent.html"
        path.write_text(render_page(result, **options), encoding="utf-8")
        page.goto(path.as_uri() + fragment)
        return page

    return open_page


@pytest.fixture
def seeks(page):  # noqa: F811
    """Gives the second at which the player lands after an action."""
    page.add_init_script(
        "landed = []; addEventListener('seeking', e => landed.push(e.target.currentTime), true)"
    )

    def after(action):
        page.evaluate("landed.length = 0")
        action()
        page.wait_for_function("() => landed.length && !document.getElementById('media').seeking")
        return pytest.approx(page.evaluate("landed.at(-1)"), abs=0.2)

    return after
