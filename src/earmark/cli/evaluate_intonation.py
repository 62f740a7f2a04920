"""The two experiments of Lezhenin et al., as subcommands of `earmark evaluate`."""

import json
from argparse import ArgumentParser, Namespace, _SubParsersAction
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import get_args

import earmark
from earmark.cli.arguments import add_recognition_options, options_from
from earmark.cli.tones import add_settings, settings_from
from earmark.core.errors import InputError, OptionError
from earmark.core.records import Tone
from earmark.formatting.display import aligned
from earmark.pipeline.options import Method


def add_experiments(subparsers: "_SubParsersAction[ArgumentParser]") -> None:
    summary = "tone recall and confusions of the polynomial and four-point models"
    tones = subparsers.add_parser("tones", help=summary, description=summary)
    tones.add_argument(
        "sets",
        nargs="+",
        metavar="SET",
        help="a recording with a TextGrid of the same name beside it, or a folder of them, "
        "or a folder of clips in subfolders named fall, rise, rise-fall, fall-rise and level",
    )
    tones.add_argument("--tier", metavar="NAME", help="the tier that holds the tones (default: tones)")
    add_settings(tones, omit=["model"])
    tones.set_defaults(run=_run_tones)

    summary = "how many keywords several methods share with a reference and with each other"
    overlap = subparsers.add_parser("overlap", help=summary, description=summary)
    add = overlap.add_argument
    add("sets", nargs="+", metavar="INPUT", help="recordings, or folders of them")
    add(
        "--reference",
        required=True,
        type=Path,
        metavar="PATH",
        help="a list of keywords; for several recordings, a folder of NAME.txt "
        'or JSON Lines of {"id", "keyphrases"}',
    )
    add(
        "--list",
        action="append",
        default=[],
        type=Path,
        metavar="PATH",
        help="another tool's or person's keywords, in the same form (repeatable)",
    )
    add("--methods", nargs="+", choices=get_args(Method), default=["intonation", "extractor", "hybrid"])
    add("-n", "--top", type=int, metavar="N", help="how many phrases each method lists (default: 10)")
    add("--by-word", action="store_true", help="match single words, not whole phrases")
    add("--transcript", metavar="FILE", help="timed words to use instead of recognising one recording")
    add_recognition_options(overlap)
    overlap.set_defaults(run=_run_overlap)
    for parser in (tones, overlap):
        parser.set_defaults(needs_sound=True)
        parser.add_argument("-f", "--format", choices=["table", "json"], default="table", type=str.lower)


def _run_tones(arguments: Namespace) -> int:
    from earmark.evaluation.intonation_tones import confusions, labelled_recordings, recall

    settings = settings_from(arguments)
    labelled = {name: labelled_recordings(Path(name), tier=arguments.tier) for name in arguments.sets}
    tables = {name: confusions(recordings, settings) for name, recordings in labelled.items()}
    answers = (*get_args(Tone), None)
    summary: list[Sequence[object]] = [["set", "tones", "polynomial", "four-point"]]
    details = []
    entries = []
    for name, models in tables.items():
        rates = [recall(confusion) for confusion in models.values()]
        summary.append([name, rates[0].total, *(_percent(rate.percent) for rate in rates)])
        for (model, confusion), rate in zip(models.items(), rates, strict=True):
            tones = [tone for tone in get_args(Tone) if recall(confusion, tone).total]
            counts = {tone: {found or "none": confusion[tone, found] for found in answers} for tone in tones}
            recalls = {tone: recall(confusion, tone).percent for tone in tones}
            entry = {"set": name, "model": model, "tones": rate.total, "recall": rate.percent}
            entries.append({**entry, "recall_by_tone": recalls, "confusion": counts})
            heading = ["labelled \\ found", *get_args(Tone), "none", "recall"]
            rows = [[tone, *counts[tone].values(), _percent(recalls[tone])] for tone in tones]
            details.append(f"{name}, {model}\n{aligned([heading, *rows])}")
    used = {name: value for name, value in asdict(settings).items() if name != "model"}
    return _show(arguments, {"settings": used, "results": entries}, "\n\n".join([aligned(summary), *details]))


def _run_overlap(arguments: Namespace) -> int:
    from earmark.evaluation.datasets import read_keyword_lists
    from earmark.evaluation.intonation_overlap import overlaps
    from earmark.inputs import find_items

    options = options_from(arguments)
    items = [item for item in find_items(arguments.sets) if item.media or item.name in arguments.sets]
    if not items:
        raise InputError(f"{', '.join(arguments.sets)}: holds no recordings")
    if len(items) > 1 and arguments.transcript:
        raise OptionError("--transcript goes with one recording; in a folder, name each after its recording")
    names = [Path(item.name).stem for item in items]
    given = {"reference": read_keyword_lists(arguments.reference, names)}
    for path in arguments.list:
        taken = path.stem in (*given, *arguments.methods)
        given[str(path) if taken else path.stem] = read_keyword_lists(path, names)
    columns = []
    for index, item in enumerate(items):
        lists = {name: phrases[index] for name, phrases in given.items()}
        # A list that is named after its recording is no transcript of it.
        if item.media and item.transcript and _among(item.transcript, [arguments.reference, *arguments.list]):
            item = replace(item, transcript=None)
        words = {"transcript": earmark.transcribe(item, **options)} if item.media else {}
        for method in arguments.methods:
            result = earmark.extract(item, **{**options, **words, "method": method})
            lists[method] = [phrase.text for phrase in result.keyphrases]
        columns.append(overlaps(lists, language=result.language or "en", by_word=arguments.by_word))
    total: Counter[str] = Counter()
    for column in columns:
        total.update(column)
    shown = [*columns, total] if len(items) > 1 else columns
    rows = [["", *range(1, len(items) + 1), "total"][: len(shown) + 1]]
    rows += [[label, *(column[label] for column in shown)] for label in total]
    key = "\n".join(f"{number}: {name}" for number, name in enumerate(names, 1))
    results = [{"source": item.name, "counts": column} for item, column in zip(items, columns, strict=True)]
    return _show(arguments, {"results": results, "total": total}, f"{aligned(rows)}\n\n{key}")


def _among(file: Path, places: Sequence[Path]) -> bool:
    return file.suffix == ".txt" and any(
        place.samefile(file) or place.samefile(file.parent) for place in places
    )


def _show(arguments: Namespace, document: dict[str, object], table: str) -> int:
    print(json.dumps({"format": 1, **document}, ensure_ascii=False) if arguments.format == "json" else table)
    return 0


def _percent(value: float | None) -> str:
    return "" if value is None else f"{value:.1f}%"
