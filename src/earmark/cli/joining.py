"""Several results in one output: on standard output, or in a file that they share."""

import sys
from collections import defaultdict
from pathlib import Path

from earmark.cli.console import say
from earmark.cli.outputs import Target
from earmark.core.errors import EarmarkError
from earmark.export.saving import save

_LINE_BY_LINE = ("json", "ctm", "rttm")
# One large write can end short without an error when the reader has gone.
_PRINTED_AT_ONCE = 2**12


class Joiner:
    """Prints at once, and keeps a file's texts until `finish`."""

    def __init__(self) -> None:
        self._begun: set[Target] = set()
        self._texts: dict[Path, list[str]] = defaultdict(list)

    def add(self, text: str, target: Target) -> None:
        if target in self._begun:
            text = _following(text, target.format)
        self._begun.add(target)
        if target.path:
            self._texts[target.path].append(text)
            return
        for start in range(0, len(text), _PRINTED_AT_ONCE):
            sys.stdout.write(text[start : start + _PRINTED_AT_ONCE])
        sys.stdout.flush()

    def finish(self) -> bool:
        """Whether every file was written. None is any one recording's transcript, so each is a report."""
        finished = True
        for path, texts in self._texts.items():
            try:
                save("".join(texts).encode(errors="replace"), path, "report", replace=True)
            except EarmarkError as error:
                say(error)
                finished = False
            else:
                say_written(path)
        return finished


def say_written(path: Path) -> None:
    if sys.stderr.isatty():
        say(f"wrote {path}")


def _following(text: str, format: str) -> str:
    if format == "csv":
        return text.partition("\n")[2]
    return text if format in _LINE_BY_LINE else "\n" + text
