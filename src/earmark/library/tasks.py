"""The work on one item. It runs in a worker, perhaps on another machine, and never opens the library."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import earmark
from earmark.errors import EarmarkError
from earmark.library.choices import RANKING, TOP
from earmark.library.rows import Rows, make_rows, unpack_result
from earmark.library.sources import Source, Stamp
from earmark.records import Result
from earmark.workers import report_progress

_RECOGNITION = ("model", "language", "vocabulary", "channel", "tier")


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
        return None, make_rows(_rank_again(unpack_result(task.stored_result), task.options, passing))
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
    ranking: dict[str, Any] = {"top": TOP} | {name: options[name] for name in RANKING & options.keys()}
    result = earmark.extract(earlier.transcript, threads=passing["threads"], **ranking)
    # The words are still the work of the first run's recogniser and its settings.
    heard = {name: value for name, value in earlier.settings.items() if name in _RECOGNITION}
    return replace(result, settings={**result.settings, **heard})
