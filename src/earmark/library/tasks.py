"""The work on one item. It runs in a worker, perhaps on another machine, and never opens the library."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from earmark.core.errors import EarmarkError
from earmark.library.choices import TOP
from earmark.library.rows import Rows, make_rows
from earmark.library.sources import Source, Stamp
from earmark.library.store import Stored, unpacked
from earmark.pipeline.options import Options
from earmark.workers import report_progress


@dataclass(frozen=True, slots=True)
class Task:
    source: Source
    stamp: Stamp
    options: Mapping[str, Any]
    recording: int | None = None
    """Set to rank that recording's stored words again."""
    with_sound: bool = False
    """The stages may then go back to the recording. Otherwise its files stay unopened."""
    stored_result: bytes | None = field(default=None, repr=False)


def perform(task: Task, passing: Mapping[str, Any]) -> tuple[Stored | None, Rows]:
    """What to note of the item's files, if they were read, and its rows."""
    from earmark.pipeline.api import extract_many
    from earmark.pipeline.redo import analyse_again

    options = {"top": TOP, **task.options, **passing}
    if task.stored_result is not None:
        earlier, media = unpacked(task.stored_result, task.source), task.source.media
        return None, make_rows(analyse_again(earlier, Options(**options), media if task.with_sound else None))
    (outcome,) = extract_many([task.source.item()], progress=lambda _, done: report_progress(done), **options)
    if isinstance(outcome, EarmarkError):
        raise outcome
    # Last, so that a file which is refused is not read through. The writer checks that it has not changed.
    digest = task.source.digest()
    recognised = task.source.has_media and outcome.transcript.captions is None
    return Stored(task.source, task.stamp, digest, task.options, recognised), make_rows(outcome)
