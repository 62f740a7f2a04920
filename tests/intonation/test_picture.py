import numpy as np
import pytest
from matplotlib.figure import Figure

import earmark
from earmark.audio import decode_blocks
from earmark.intonation import listen, picture
from earmark.intonation.report import analyse


def shape_of(pitch):
    steps = np.diff(pitch).round(6)
    first, last = np.sign(steps[[0, -1]]).tolist()
    shapes = {(0, 0): "level", (-1, -1): "fall", (1, 1): "rise", (1, -1): "rise-fall", (-1, 1): "fall-rise"}
    return shapes[first, last]


@pytest.mark.parametrize("with_words", [False, True])
def test_each_band_has_one_coloured_curve_which_shows_its_tone(example, monkeypatch, with_words):
    words = earmark.Transcript(tuple(earmark.Word("word", at / 3, (at + 1) / 3) for at in range(1, 21)), "en")
    report = analyse(listen(decode_blocks(example)), words if with_words else None)
    figures = []
    monkeypatch.setattr(Figure, "savefig", lambda figure, *_, **__: figures.append(figure))
    picture.draw(report, "png", end=7.4)
    [axes], key = figures[0].axes, figures[0].legends[0].legend_handles
    tones = {line.get_color(): line.get_label() for line in key if line.get_label() != "move"}
    curves = [line for line in axes.lines if line.get_color() in tones]
    bands = [unit.tone for unit in report.units if unit.start < 7.4]
    assert [tones[curve.get_color()] for curve in curves] == bands and len(set(bands)) > 1
    assert [shape_of(curve.get_ydata()) for curve in curves] == bands
