"""The work on one item. It runs in a worker, perhaps on another machine, and never opens the library."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import earmark
from earmark.errors import EarmarkError
from earmark.library.choices import RANKING, TOP
from earmark.library.rows import Rows, make_rows
from earmark.library.sources import Source, Stamp
from earmark.library.store import unpacked
from earmark.records import Result
from earmark.workers import report_progress


@dataclass(frozen=True, slots=True)
class Task:
    source: Source
    stamp: Stamp
    options: Mapping[str, Any]
    recording: int | None = None
    """Set to rank that recording's stored words again, leaving its files unopened."""
    stored_result: bytes | None = field(default=None, repr=False)


def perform(task: Task, passing: Mapping[str, Any]) -> tuple[bytes | None, Rows]:
    """The digest of the item's files, if they were read, and its rows."""
    if task.stored_result is not None:
        return None, make_rows(_rank_again(unpacked(task.stored_result, task.source), task.options, passing))
    digest = task.source.digest()
    (outcome,) = earmark.extract_many(
        [task.source.item()],
        progress=lambda _, fraction: report_progress(fraction),
        **{"top": TOP, **task.options, **passing},
    )
    if isinstance(outcome, EarmarkError):
        raise outcome
    return digest, make_rows(outcome)


def _rank_again(earlier: Result, options: Mapping[str, Any], passing: Mapping[str, Any]) -> Result:
    # The vocabulary also keeps its terms from being rejected as misheard.
    names = {*RANKING, "vocabulary"} & options.keys()
    ranking: dict[str, Any] = {"top": TOP} | {name: options[name] for name in names}
    result = earmark.extract(earlier.transcript, threads=passing["threads"], **ranking)
    # The words are still the work of the first run's recogniser and its settings.
    heard = {name: value for name, value in earlier.settings.items() if name not in {*RANKING, "earmark"}}
    return replace(result, settings={**result.settings, **heard})
