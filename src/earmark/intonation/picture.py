"""A picture of the pitch contour with its fitted tones, its units and any words."""

import io
import math
import textwrap
import warnings
from typing import Any

import numpy as np

from earmark.core.errors import OptionError, needs_extra
from earmark.core.types import Seconds
from earmark.formatting.display import one_line
from earmark.intonation.accent import Glide
from earmark.intonation.four_point import four_point_tone, four_points
from earmark.intonation.notation import is_prominent
from earmark.intonation.pitch import REFERENCE_HERTZ, Floats
from earmark.intonation.report import Report, middle, settings_text
from earmark.intonation.settings import STEP, Settings

with needs_extra("plot"):
    from matplotlib import rc_context
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D
    from matplotlib.ticker import FuncFormatter, MultipleLocator

LONGEST: Seconds = 120.0
"""The most that one picture shows."""
_ROW: Seconds = 8.0
# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = {
    "fall": "#0072b2",
    "rise": "#d55e00",
    "rise-fall": "#009e73",
    "fall-rise": "#cc79a7",
    "level": "#b58900",
}
# A move may run across units, or lead up to the tone of one, so only a unit's own tone has a colour.
_MOVE: dict[str, Any] = {"color": "dimgray", "linewidth": 0.9, "linestyle": "--"}


def draw(report: Report, format: str, start: Seconds = 0.0, end: Seconds | None = None) -> bytes:
    """A PNG or SVG of the span from `start` to `end`, cut to `LONGEST`, in rows of a few seconds."""
    duration = max(report.intonation.duration, STEP)
    end = min(duration if end is None else end, duration, start + LONGEST)
    if not 0 <= start < end:
        raise OptionError(f"{report.source}: nothing to draw from {start:g} s; it lasts {duration:g} s")
    rows = math.ceil((end - start) / _ROW)
    width = (end - start) / rows
    shown = report.intonation.pitch[round(start / STEP) : round(end / STEP)].astype(float)
    low, high = np.nanpercentile(shown, [0.5, 99.5]) if np.isfinite(shown).any() else (0, 12)
    margin = max(high - low, 8) / 4
    picture = io.BytesIO()
    # Users' words must stay text, even between dollar signs.
    with rc_context({"text.parse_math": False, "svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(14, 1.6 + 2.1 * rows), layout="constrained")
        for row, axes in enumerate(figure.subplots(rows, squeeze=False)[:, 0]):
            axes.set_ylim(low - 1.6 * margin, high + margin)
            _draw_row(axes, report, start + row * width, start + (row + 1) * width)
        axes.set_xlabel("seconds")
        _label(figure, report)
        figure.savefig(picture, format=format, dpi=110, metadata={"Description": settings_text(report)})
    return picture.getvalue()


def _label(figure: Figure, report: Report) -> None:
    figure.suptitle(one_line(report.source), x=0.005, ha="left")
    keys = [Line2D([], [], color=colour, linewidth=2.5, label=tone) for tone, colour in _COLOURS.items()]
    keys.append(Line2D([], [], label="move", **_MOVE))
    figure.legend(handles=keys, loc="outside upper right", ncols=len(keys), frameon=False)
    figure.supxlabel(textwrap.fill(settings_text(report), 220), fontsize=8, color="dimgray")


def _draw_row(axes: Axes, report: Report, start: Seconds, end: Seconds) -> None:
    axes.set_xlim(start, end)
    axes.set_ylabel("hertz")
    low, high = axes.get_ylim()
    axes.yaxis.set_major_locator(MultipleLocator(3 if high - low < 20 else 6))
    axes.yaxis.set_major_formatter(
        FuncFormatter(lambda pitch, _: f"{REFERENCE_HERTZ * 2 ** (pitch / 12):.0f}")
    )
    axes.plot(*_contour(report, start, end), ".", color="dimgray", markersize=2.5)
    settings = report.intonation.settings
    for move in report.moves:
        if move.end > start and move.start < end:
            glide = Glide(round(move.start / STEP), _contour(report, move.start, move.end)[1], move.tone)
            axes.plot(*fitted(glide, settings), **_MOVE)
    for glide in report.glides:
        if start / STEP - len(glide.pitch) < glide.first < end / STEP and not np.isnan(glide.pitch).all():
            axes.plot(*fitted(glide, settings), color=_COLOURS[glide.tone], linewidth=2.5, alpha=0.8)
    # Times along, and shares of the height up.
    place = axes.get_xaxis_transform()
    for unit in report.units:
        if unit.end > start and unit.start < end:
            for begin, alpha in ((unit.start, 0.15), (unit.accent, 0.3)):
                axes.axvspan(begin, unit.end, 0.9, 1, color=_COLOURS[unit.tone], alpha=alpha, linewidth=0)
            centre = (max(unit.start, start) + min(unit.end, end)) / 2
            axes.text(centre, 0.95, unit.tone, transform=place, ha="center", va="center", clip_on=True)
    for index, word in enumerate(report.words_between(start, end)):
        axes.axvline(word.start or 0.0, 0, 0.9, color="gainsboro", linewidth=0.6, zorder=0)
        weight = "bold" if is_prominent(word) else "normal"
        text = one_line(word.text[:40])
        height = 0.03 + 0.08 * (index % 2)
        along = (middle(word) - start) / (end - start)
        align = "left" if along < 0.025 else "right" if along > 0.975 else "center"
        axes.text(
            middle(word), height, text, transform=place, ha=align, size=9, weight=weight, in_layout=False
        )


def _contour(report: Report, start: Seconds, end: Seconds) -> tuple[Floats, Floats]:
    first = round(start / STEP)
    pitch = report.intonation.pitch[first : round(end / STEP)].astype(float)
    return (first + np.arange(len(pitch))) * STEP, pitch


def fitted(glide: Glide, settings: Settings) -> tuple[Floats, Floats]:
    """The times and pitch of the model's curve, scaled and shifted onto the readings."""
    first, pitch, tone = glide
    times = (first + np.arange(len(pitch))) * STEP
    if settings.model == "four-point" and four_point_tone(pitch, settings.min_leg) == tone:
        points = four_points(pitch)
        return times[points], pitch[points]
    x = np.linspace(-1, 1, len(pitch))
    template = x ** {"level": 0, "fall": 1, "rise": 1}.get(tone, 2)
    terms = np.stack([np.ones_like(x), template], axis=1)
    voiced = ~np.isnan(pitch)
    return times, terms @ np.linalg.lstsq(terms[voiced], pitch[voiced])[0]
