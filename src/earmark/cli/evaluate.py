"""Measure results with the two papers' metrics, on published sets or on your own recordings."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import earmark
from earmark.cli.arguments import add_options, add_recognition_options, options_from
from earmark.cli.evaluate_coherence import add_coherence
from earmark.cli.evaluate_intonation import add_experiments
from earmark.cli.evaluate_search import add_search
from earmark.cli.evaluate_shared import RECOGNISED, Row, add_experiment, set_name, show, with_progress
from earmark.cli.skipped import add_list_skipped, count_skipped, list_skipped
from earmark.core.errors import InputError, OptionError

_LABELLED = (
    'JSON Lines of {"id", "text", "keyphrases"}, or recordings and transcripts, each with a NAME.key list',
    'the lists, if they lie elsewhere: a folder of NAME.txt, JSON Lines of {"id", "keyphrases"}, or one list',
)
_MARKED = (
    "recordings, or timed transcripts that name their speakers, each with a NAME.rttm",
    "the turns, if they lie elsewhere: a folder of NAME.rttm, or one file",
)


def configure(parser: ArgumentParser) -> None:
    experiments = parser.add_subparsers(title="experiments", metavar="EXPERIMENT", required=True)

    keyphrases = add_experiment(
        experiments, "keyphrases", _keyphrases, _LABELLED, "precision, recall and F1 against labels"
    )
    add = keyphrases.add_argument
    add("--at", nargs="+", type=int, metavar="N", help="score lists of these lengths (default: --top)")
    add("--split", metavar="NAME", help='only the records with this "split", such as test')
    add("--predictions", type=Path, metavar="PATH", help="score these lists, given as for --reference")
    add_options(keyphrases)

    add_recognition_options(
        add_experiment(experiments, "wer", _wer, RECOGNISED, "word error rate against scripts")
    )

    speakers = add_experiment(
        experiments, "speakers", _speakers, _MARKED, "words given to the wrong speaker, against RTTM"
    )
    add = speakers.add_argument
    add("--each", action="store_true", help="a row for each recording, too")
    add("--transcript", metavar="FILE", help="timed words to use instead of recognising one recording")
    add_recognition_options(speakers)

    add_coherence(experiments)
    add_experiments(experiments)
    add_search(experiments)
    parser.set_defaults(needs_sound=False, reference=None, predictions=None, list=[])
    for one in experiments.choices.values():
        add_list_skipped(one)


def run(arguments: Namespace) -> int:
    from earmark.cli.gather import survey

    found = survey([path for path in arguments.sets if Path(path).is_dir()])
    if arguments.needs_sound:
        found.keep_recordings()
    skipped = [entry for entry in found.skipped if not _is_reference(entry.path, arguments)]
    if arguments.list_skipped:
        list_skipped(skipped)
        return 0
    status: int = arguments.run(arguments)
    count_skipped(skipped)
    return status


def _is_reference(file: Path, arguments: Namespace) -> bool:
    named = [
        path.absolute() for path in (arguments.reference, arguments.predictions, *arguments.list) if path
    ]
    return file.suffix in (".key", ".rttm") or any(
        path in named for path in (file.absolute(), file.absolute().parent)
    )


def _keyphrases(arguments: Namespace) -> int:
    from earmark.evaluation.datasets import read_keyword_lists, read_labelled
    from earmark.evaluation.keyphrases import mean_scores, predict

    options = options_from(arguments)
    lengths = arguments.at or [options.get("top", earmark.Options.top)]
    if min(lengths) < 1:
        raise OptionError(f"--at takes whole numbers from 1 up, not {min(lengths)}")
    rows = []
    for path in arguments.sets:
        transcribe = None if arguments.predictions else partial(earmark.transcribe, **options)
        documents = read_labelled(path, arguments.reference, transcribe=transcribe)
        if arguments.split and not (documents := [one for one in documents if one.split == arguments.split]):
            raise InputError(f'{path}: no record has the "split" {arguments.split!r}')
        if arguments.predictions:
            predictions = read_keyword_lists(arguments.predictions, [one.id for one in documents])
        else:
            predictions = [
                predict(one, {**options, "top": max(lengths)}) for one in with_progress(path, documents)
            ]
        for length in lengths:
            scores = mean_scores(documents, predictions, length, options.get("language"))
            figures = {
                "precision": 100 * scores.precision,
                "recall": 100 * scores.recall,
                "F1": 100 * scores.f1,
            }
            rows.append({"set": set_name(path), "documents": len(documents), "at": length, **figures})
    return show(rows, arguments.format)


def _wer(arguments: Namespace) -> int:
    from earmark.evaluation.datasets import read_recognised
    from earmark.evaluation.metrics import Rate, word_errors

    transcribe = partial(earmark.transcribe, **options_from(arguments))
    rows = []
    for path in arguments.sets:
        documents = read_recognised(path, arguments.reference, transcribe=transcribe)
        rate = sum((word_errors(one.manual.text, one.recognised.text) for one in documents), Rate())
        rows.append(
            {"set": set_name(path), "documents": len(documents), "words": rate.total, "WER": rate.percent}
        )
    return show(rows, arguments.format)


def _speakers(arguments: Namespace) -> int:
    from earmark.evaluation.metrics import Rate
    from earmark.evaluation.speakers import Outcome, judge, read_marked

    def figures(outcomes: Sequence[Outcome]) -> Row:
        rate = sum((one.wrong for one in outcomes), Rate())
        return {
            "recordings": len(outcomes),
            "words": rate.total,
            "wrong": rate.percent,
            "speakers": sum(one.speakers for one in outcomes),
            "found": sum(one.found for one in outcomes),
            "right count": sum(one.found == one.speakers for one in outcomes),
        }

    if arguments.speakers is None and arguments.channel != "each":
        arguments.speakers = "auto"
    options = options_from(arguments)
    sets = read_marked(arguments.sets, arguments.reference)
    if arguments.transcript and sum(map(len, sets.values())) > 1:
        raise OptionError("--transcript goes with one recording; in a folder, name each after its recording")
    rows = []
    for path, marked in sets.items():
        outcomes = [judge(one, options) for one in with_progress(path, marked)]
        if arguments.each and len(marked) > 1:
            rows += [{"set": one.name, **figures([its])} for one, its in zip(marked, outcomes, strict=True)]
        rows.append({"set": set_name(path), **figures(outcomes)})
    return show(rows, arguments.format)
