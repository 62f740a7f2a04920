"""The English corpus in DATA/corpus: JSON Lines of {"title", "text"}."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from earmark.core.errors import InputError
from earmark.system import files


class Article(NamedTuple):
    title: str
    text: str
    is_spoken: bool


def articles(data: Path) -> Iterator[Article]:
    if not (paths := sorted((data / "corpus").glob("*.jsonl*"))):
        raise InputError(f"{data / 'corpus'}: holds no JSON Lines files")
    for path in paths:
        for row in files.read_json_lines(path):
            yield Article(row["title"], row["text"], is_spoken=path.name.startswith("podcasts"))
