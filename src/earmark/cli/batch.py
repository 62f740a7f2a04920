"""Run a job over the inputs of a command line, and deliver each result as soon as it is ready."""

import shutil
import sys
from argparse import Namespace
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path
from typing import Any

import earmark
from earmark import export
from earmark.cli.arguments import options_from
from earmark.cli.console import ProgressBar, say, wants_colour
from earmark.cli.gather import about, files_read, gather
from earmark.cli.joining import Joiner, say_written
from earmark.cli.outputs import Target, identities, plan, writable
from earmark.cli.skipped import count_skipped, list_skipped
from earmark.core.errors import EarmarkError, InputError
from earmark.core.records import Result, Transcript
from earmark.export.table import table
from earmark.formatting.display import one_line
from earmark.inputs import Item
from earmark.transcripts import read_transcript


def run_batch(arguments: Namespace, *, keyphrases: bool) -> int:
    """The exit status is 1 if any input failed. The others are finished all the same."""
    options = options_from(arguments)
    with ExitStack() as stack:
        found = gather(arguments.inputs, options.get("language"), stack)
        if arguments.list_skipped:
            list_skipped(found.skipped)
            return 0
        items = found.items
        several = len(arguments.inputs) > 1 or len(items) != 1 or Path(arguments.inputs[0]).is_dir()
        inputs = files_read(items, arguments)
        extensions = export.extensions(keyphrases=keyphrases)
        planned = plan(items, arguments.output or (), arguments.format or (), extensions, several=several)
        targets = writable(planned, inputs)
        work = [(item, own) for item, own in zip(items, targets, strict=True) if own]
        if any(_needs_voices(item, own, options) for item, own in work):
            options["speakers"] = "auto"
        job = partial(earmark.extract_many if keyphrases else earmark.transcribe_many, **options)
        finished = bool(work) and _work_through(work, job)
        count_skipped(found.skipped)
        return int(found.failed or targets != planned or not finished)


def _needs_voices(item: Item, targets: Sequence[Target], options: Mapping[str, Any]) -> bool:
    """RTTM says who spoke when, and only the voices in this recording can tell."""
    if item.media is None or all(target.format != "rttm" for target in targets):
        return False
    if "speakers" in options or options.get("channel") == "each":
        return False
    if path := options.get("transcript") or item.transcript:
        with suppress(InputError):  # The job reports it.
            return not any(word.speaker for word in read_transcript(path, tier=options.get("tier")).words)
    return True


def _work_through(work: Sequence[tuple[Item, list[Target]]], job: Callable[..., Any]) -> bool:
    """Whether every item was delivered."""
    sources = [item for item, _ in work]
    finished, joiner = True, Joiner()
    notices: list[str] = []
    with (
        closing(ProgressBar([item.name for item in sources], list(map(_size, sources)))) as bar,
        closing(job(sources, progress=bar.update, notify=notices.append)) as outcomes,
    ):
        for index, outcome in enumerate(outcomes):
            item, own = work[index]
            bar.update(index, 1.0)
            with bar.aside():
                if isinstance(outcome, EarmarkError):
                    say(about(item, outcome))
                    finished = False
                else:
                    finished &= _deliver(outcome, item, own, joiner)
    for notice in notices:
        say(notice)
    return joiner.finish() and finished


def _size(item: Item) -> int:
    """Its share of the progress bar. Lengths would be truer, but opening a large archive takes minutes."""
    path = item.transcript or item.media
    return max(path.stat().st_size, 1) if path and identities([path]) else 1


def _deliver(outcome: Result | Transcript, item: Item, targets: Sequence[Target], joiner: Joiner) -> bool:
    for warning in (outcome.transcript if isinstance(outcome, Result) else outcome).warnings:
        say(about(item, warning))
    delivered = True
    for target in targets:
        try:
            if target.path is None or target.shared:
                joiner.add(_shown(outcome, target), target)
            else:
                export.write(outcome, target.path, target.format, replace=target.named)
                say_written(target.path)
        except EarmarkError as error:
            say(error)
            delivered = False
    return delivered


def _shown(outcome: Result | Transcript, target: Target) -> str:
    """The text for a terminal, or for a place where several results follow each other."""
    on_terminal = target.path is None and sys.stdout.isatty()
    if target.format == "table" and isinstance(outcome, Result) and on_terminal:
        return table(outcome, columns=shutil.get_terminal_size().columns, colour=wants_colour())
    text = export.render(outcome, target.format)
    if target.shared and target.format == "json":
        return "".join(map(str.strip, text.split("\n"))) + "\n"
    if target.shared and target.format == "txt":
        return f"==> {one_line(outcome.source or '')} <==\n{text}"
    return text.removeprefix("\ufeff") if on_terminal else text
