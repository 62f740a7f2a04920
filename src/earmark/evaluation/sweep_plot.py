"""The paper's Figure 2: kWER and good keywords lost as the threshold rises."""

import io
import math
from collections.abc import Mapping

from earmark.core.errors import needs_extra
from earmark.evaluation.coherence import Outcome

with needs_extra("plot"):
    from matplotlib import rc_context
    from matplotlib.figure import Figure

_COLUMNS = 3


def draw_sweep(sweeps: Mapping[str, Mapping[float, Outcome]], marked: float, kind: str) -> bytes:
    """A panel for each set, with a line at the threshold `marked`, as a "png", "svg" or "pdf" file."""
    columns = min(_COLUMNS, len(sweeps))
    rows = math.ceil(len(sweeps) / columns)
    picture = io.BytesIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "earmark", "text.parse_math": False}):
        figure = Figure(figsize=(max(5.5, 3.6 * columns), 2.9 * rows + 0.5), layout="constrained")
        panels = figure.subplots(rows, columns, sharey=True, squeeze=False).ravel()
        for axes, (name, sweep) in zip(panels, sweeps.items(), strict=False):
            thresholds, outcomes = zip(*sorted(sweep.items()), strict=True)
            axes.plot(
                thresholds, [one.after.percent for one in outcomes], "o-", ms=3, c="#0072b2", label="kWER"
            )
            lost = [one.lost.percent for one in outcomes]
            axes.plot(thresholds, lost, "s--", ms=3, c="#d55e00", label="good keywords lost")
            axes.axvline(marked, color="0.5", linewidth=0.8, label=f"K = {marked:g}")
            axes.set_title(name, fontsize="medium")
            axes.grid(axis="y", color="0.9")
            axes.spines[["top", "right"]].set_visible(False)
        for axes in panels[len(sweeps) :]:
            axes.remove()
        panels[0].set_ylim(bottom=0)
        figure.supxlabel("threshold K, per cent", fontsize="medium")
        figure.supylabel("per cent", fontsize="medium")
        figure.legend(
            *panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=3, frameon=False
        )
        figure.savefig(picture, format=kind, dpi=130, metadata={"Date": None} if kind == "svg" else None)
    return picture.getvalue()
