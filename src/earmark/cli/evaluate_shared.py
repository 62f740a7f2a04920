"""What the experiments of `earmark evaluate` have in common: their arguments, and their tables."""

import json
import sys
from argparse import ArgumentParser, Namespace, _SubParsersAction
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, TypeVar

from earmark.cli.console import ProgressBar
from earmark.formatting.display import aligned, one_line

Document = TypeVar("Document")
Row = dict[str, Any]
RECOGNISED = (
    'JSON Lines of {"id", "reference", "hypothesis"}, recordings with scripts, or a recogniser\'s files',
    "the scripts, if they do not lie beside the recordings: a folder of them, or one file",
)


def add_experiment(
    experiments: "_SubParsersAction[ArgumentParser]",
    name: str,
    run: Callable[[Namespace], int],
    data: tuple[str, str],
    summary: str,
) -> ArgumentParser:
    """`data` describes the sets, and their --reference."""
    one = experiments.add_parser(name, help=summary, description=summary)
    one.add_argument("sets", nargs="+", type=Path, metavar="SET", help=data[0])
    one.add_argument("--reference", type=Path, metavar="PATH", help=data[1])
    one.add_argument("-f", "--format", choices=["table", "csv", "json"], default="table", type=str.lower)
    one.set_defaults(run=run)
    return one


def with_progress(path: Path, documents: Sequence[Document]) -> Iterator[Document]:
    with closing(ProgressBar([set_name(path)], [1])) as bar:
        for done, document in enumerate(documents):
            bar.update(0, done / len(documents))
            yield document


def set_name(path: Path) -> str:
    return path.absolute().name.partition(".jsonl")[0]


def show(rows: Sequence[Row], kind: str) -> int:
    from earmark.formatting.spreadsheet import to_csv

    if kind == "json":
        print(json.dumps({"format": 1, "results": rows}, ensure_ascii=False))
    elif kind == "csv":
        sys.stdout.write(to_csv(list(rows[0]), [list(row.values()) for row in rows]))
    else:
        print(aligned([list(rows[0]), *([cell(value) for value in row.values()] for row in rows)]))
    return 0


def cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.1f}"
    return "-" if value is None else one_line(str(value))
