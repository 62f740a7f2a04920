"""The first paper's experiments: how well a filter catches misheard keywords."""

from argparse import ArgumentParser, Namespace, _SubParsersAction
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import earmark
from earmark.cli.arguments import add_recognition_options, options_from
from earmark.cli.evaluate_shared import RECOGNISED, Row, add_experiment, cell, set_name, show, with_progress
from earmark.core.errors import OptionError
from earmark.pipeline.options import Method

if TYPE_CHECKING:
    from earmark.evaluation.coherence import Outcome


_VARIANTS = ["sum", "max", "anchored", "cluster", "transcript"]
_SWEEP = [float(threshold) for threshold in range(0, 101, 10)]


def add_coherence(experiments: "_SubParsersAction[ArgumentParser]") -> None:
    table = add_experiment(
        experiments, "coherence", _coherence, RECOGNISED, "kWER and good keywords lost (the paper's Table 1)"
    )
    table.add_argument(
        "--threshold", dest="marked", type=float, metavar="K", help="in per cent (default: tuned)"
    )
    sweep = add_experiment(
        experiments, "sweep", _sweep, RECOGNISED, "the same over a range of K (the paper's Figure 2)"
    )
    sweep.add_argument("--thresholds", nargs="+", type=float, metavar="K", help="(default: 0 to 100 in tens)")
    for one, variants in ((table, [*_VARIANTS, "auto"]), (sweep, _VARIANTS)):
        add = one.add_argument
        add(
            "--filter", dest="variant", choices=variants, default="sum", type=str.lower, help="(default: sum)"
        )
        add("--by-word", action="store_true", help="remove single words, as the paper does, not phrases")
        add("--plot", type=Path, metavar="FILE", help="draw the sweep over K as png, svg or pdf")
        add(
            "--method",
            choices=get_args(Method),
            default="extractor",
            type=str.lower,
            help="(default: extractor)",
        )
        add("-n", "--top", type=int, metavar="N", help="how many phrases to take (default: 10)")
        add("--background", metavar="PATH", help="word statistics made by 'earmark background build'")
        add("--ranker", metavar="PATH", help="a model made by 'earmark train'")
        add_recognition_options(one)
        one.set_defaults(marked=None, thresholds=None)


def _coherence(arguments: Namespace) -> int:
    from earmark.coherence import THRESHOLDS

    if arguments.variant == "auto" and (arguments.plot or arguments.marked is not None):
        raise OptionError("the auto filter has no threshold to set or to plot")
    marked = THRESHOLDS.get(arguments.variant) if arguments.marked is None else arguments.marked
    thresholds = [marked, *(_SWEEP if arguments.plot else [])]
    results = _filter_sets(arguments, thresholds, marked)
    return show(
        [{**about, "K": marked, **_figures(sweep[marked])} for about, sweep in results], arguments.format
    )


def _sweep(arguments: Namespace) -> int:
    from earmark.coherence import THRESHOLDS

    results = _filter_sets(arguments, arguments.thresholds or _SWEEP, THRESHOLDS[arguments.variant])
    rows = [
        {"set": about["set"], "K": threshold, **_figures(outcome)}
        for about, sweep in results
        for threshold, outcome in sorted(sweep.items())
    ]
    return show(rows, arguments.format)


def _filter_sets(
    arguments: Namespace, thresholds: Sequence[Any], marked: Any
) -> list[tuple[Row, dict[Any, "Outcome"]]]:
    """Each set's description, with the filter's outcome at each threshold. Draws any plot too."""
    from earmark.evaluation.coherence import Outcome, Trial
    from earmark.evaluation.datasets import read_recognised
    from earmark.evaluation.metrics import Rate, word_errors
    from earmark.export.saving import save

    options = options_from(arguments)
    for threshold in thresholds:
        earmark.Options(filter="sum", threshold=threshold)
    if arguments.plot:
        from earmark.evaluation.sweep_plot import draw_sweep

        kind = _plot_kind(arguments)
    results = []
    for path in arguments.sets:
        documents = read_recognised(
            path, arguments.reference, transcribe=partial(earmark.transcribe, **options)
        )
        errors, sweep = Rate(), dict.fromkeys(thresholds, Outcome())
        for document in with_progress(path, documents):
            errors += word_errors(document.manual.text, document.recognised.text)
            trial = Trial(document, options)
            for threshold in sweep:
                sweep[threshold] += trial.outcome(arguments.variant, threshold, by_word=arguments.by_word)
        results.append(({"set": set_name(path), "documents": len(documents), "WER": errors.percent}, sweep))
    if arguments.plot:
        sweeps = {f"{about['set']} ({cell(about['WER'])}% WER)": sweep for about, sweep in results}
        save(draw_sweep(sweeps, marked, kind), arguments.plot, "report", replace=True)
    return results


def _plot_kind(arguments: Namespace) -> str:
    """Raises, before any work, if the plot cannot be written."""
    from earmark.cli.outputs import check_not_input, identities
    from earmark.export.saving import check_place

    plot: Path = arguments.plot
    if (kind := plot.suffix[1:].lower()) not in ("png", "svg", "pdf"):
        raise OptionError(f"{plot}: a plot's name must end in .png, .svg or .pdf")
    named = (
        *arguments.sets,
        arguments.reference,
        arguments.background,
        arguments.ranker,
        *(arguments.vocabulary or ()),
    )
    check_not_input(plot, identities(Path(path) for path in named if path))
    check_place(plot, replace=True)
    return kind


def _figures(outcome: "Outcome") -> Row:
    return {
        "kWER before": outcome.before.percent,
        "kWER after": outcome.after.percent,
        "cut": outcome.cut,
        "lost": outcome.lost.percent,
    }
