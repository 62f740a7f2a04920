"""`earmark evaluate search`: how often a library finds the moment that answers a question."""

import re
from argparse import ArgumentParser, Namespace, _SubParsersAction
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from earmark.cli.console import ProgressBar
from earmark.cli.evaluate_shared import show
from earmark.cli.library_shared import add_library, open_library
from earmark.core.errors import InputError, OptionError

if TYPE_CHECKING:
    from earmark.evaluation.search import Discussion, Question
    from earmark.library import Library

Rows = Sequence[dict[str, Any]]


def add_search(subparsers: "_SubParsersAction[ArgumentParser]") -> None:
    summary = "how often a search finds the moment that answers a question"
    parser = subparsers.add_parser("search", help=summary, description=summary)
    add = parser.add_argument
    add(
        "questions",
        nargs="+",
        type=Path,
        metavar="SET",
        help="CSV or JSON Lines of question, source, start and end, about your library; "
        'or JSON Lines of {"id", "turns", "questions", "sections"}, or a folder of them',
    )
    add_library(parser)
    add("-n", "--top", type=int, default=5, metavar="N", help="how many hits count (default: 5)")
    add("--ids", metavar="PATTERN", help="only the transcripts whose id has this regular expression")
    add("--keep", type=Path, metavar="FOLDER", help="keep the transcripts' library here, for the next run")
    add("--misses", action="store_true", help="list the questions that were missed, not the figures")
    add("--threads", type=int, metavar="N", help="cores to index with (default: all)")
    add("-f", "--format", choices=["table", "csv", "json"], default="table", type=str.lower)
    parser.set_defaults(run=_run, sets=[])  # No folder is searched for recordings.


def _run(arguments: Namespace) -> int:
    from earmark.evaluation.search import read_set

    try:
        is_wanted = re.compile(arguments.ids or "").search
    except re.error as error:
        raise OptionError(f"--ids is not a regular expression: {error}") from error
    sets = {path: read_set(path) for named in arguments.questions for path in _files(named)}
    sets = {path: ([one for one in found if is_wanted(one.id)], own) for path, (found, own) in sets.items()}
    discussions = [one for found, _ in sets.values() for one in found]
    if discussions and arguments.library:
        raise OptionError(
            "a set that holds its transcripts gets a library of its own, so leave out --library"
        )
    asked = {
        path: [*own, *(question for one in found for question in one.questions)]
        for path, (found, own) in sets.items()
    }
    if not any(asked.values()):
        raise InputError("no transcript with questions or headings was chosen")
    with TemporaryDirectory() as scratch:
        if discussions:
            library = library_of(discussions, arguments.keep or Path(scratch), arguments.threads)
        else:
            library = open_library(arguments)
        rows = [
            row for path, questions in asked.items() for row in _rows(library, path, questions, arguments)
        ]
    return show(rows, arguments.format) if rows else 0


def library_of(discussions: Sequence["Discussion"], folder: Path, threads: int | None) -> "Library":
    """One of just these transcripts, in a folder that keeps them too."""
    from earmark.export import render
    from earmark.library import Library

    (folder := folder.resolve()).mkdir(parents=True, exist_ok=True)
    texts = {folder / f"{one.id}.json": render(one.transcript, "json").encode() for one in discussions}
    if len(texts) < len(discussions):
        raise InputError("two transcripts have the same id")
    for path, text in texts.items():
        if not path.exists():
            path.write_bytes(text)
        elif path.read_bytes() != text:
            raise InputError(f"{path}: is there already, with other content; name an empty folder")
    library = Library(folder / "evaluation.sqlite")
    with closing(ProgressBar(["indexing"], [1.0])) as bar:
        report = library.index(texts, threads=threads, progress=lambda done, _: bar.update(0, done))
    if report.failed:
        raise InputError(report.failed[0])
    if others := [item.source for item in library.recordings() if Path(item.source) not in texts]:
        library.remove(others)
    return library


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if found := sorted(file for file in path.iterdir() if {".jsonl", ".csv", ".tsv"} & set(file.suffixes)):
        return found
    raise InputError(f"{path}: holds no JSON Lines or CSV")


def _rows(library: "Library", path: Path, questions: Sequence["Question"], arguments: Namespace) -> Rows:
    from earmark.evaluation.search import Answer, summarise

    sources = [item.source for item in library.recordings()]
    for name in dict.fromkeys(answer.source for question in questions for answer in question.answers):
        if not any(map(Answer(name).is_in, sources)):
            raise InputError(f"{path}: {name} is not in the library {library.path}")
    outcomes, misses = defaultdict(list), []
    for question in questions:
        hits = library.search(question.text, limit=arguments.top)
        rank = question.rank_in((hit.source, hit.start) for hit in hits)
        outcomes[question.kind].append((rank, bool(hits)))
        if not rank and (question.answers or hits):
            source, start = (hits[0].source, hits[0].start) if hits else (None, None)
            misses.append({"question": question.text, "first hit": source, "start": start})
    if arguments.misses:
        return misses
    return [
        {"set": path.name.partition(".")[0], "kind": kind, **summarise(found, arguments.top)}
        for kind, found in outcomes.items()
    ]
