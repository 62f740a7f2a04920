"""The library as Python users, the command line and the server all see it."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path
from sqlite3 import Connection
from typing import TYPE_CHECKING, Any, TypeAlias

from earmark.core.errors import OptionError
from earmark.core.keywords import checks_keywords
from earmark.core.records import Result
from earmark.core.types import StrPath
from earmark.formatting.display import one_line
from earmark.library import copies, corrections, rereading, store, topics
from earmark.library.choices import Choices, choices_from
from earmark.library.corrections import Book, Row
from earmark.library.database import DamagedItemError, NotIndexedError, default_path, reading, transaction
from earmark.library.exporting import export_items
from earmark.library.filters import Filters
from earmark.library.listing import Order, listed
from earmark.library.migration import searching, updating
from earmark.library.records import Hit, IndexReport, KeptCorrection, Phrase, Recording, Related, Totals
from earmark.library.related import related
from earmark.library.relocation import relocate
from earmark.library.search import search
from earmark.library.sources import absolute, exists
from earmark.library.weights import reweigh

if TYPE_CHECKING:
    from earmark.library.indexing import Progress
    from earmark.library.plan import Plan

Paths: TypeAlias = StrPath | Iterable[StrPath]
Which: TypeAlias = Recording | int | StrPath
"""A recording, its id or its path."""

LONGEST_NAME = 200
_LARGEST_NUMBER = 2**40


class Library:
    """Recordings and their keyphrases, in one file that is made by the first `index`.

    Each call opens the file afresh, so any number of threads and processes may share a library,
    and there is nothing to close.
    """

    def __init__(self, path: StrPath | None = None) -> None:
        self.path = absolute(default_path() if path is None else path)

    def __repr__(self) -> str:
        return f"Library({str(self.path)!r})"

    def index(
        self,
        *paths: Paths,
        force: bool = False,
        encoder: StrPath | None = None,
        scheduler: str | None = None,
        progress: "Progress | None" = None,
        **options: Any,
    ) -> IndexReport:
        """Add the new files under `paths`, and bring changed and moved ones up to date.

        `options` are those of `earmark.extract`. An item that was made with others is made again, as
        is every item with `force`. A file that fails is named in the report and stops nothing.

        Items that lack their vectors get them from their stored words: those under `paths`, or with no paths
        all. `encoder` names one for the library's other languages than English.
        """
        # Workers and their libraries would slow the start of every search.
        from earmark.library.indexing import give_vectors
        from earmark.library.plan import make_plan

        choices, places = choices_from(options), _places(paths)
        with updating(self.path, create=True) as db:
            if encoder is not None:
                rereading.name_encoder(db, os.fspath(encoder))
            items, book = store.stored_items(db), Book(db)
            named = (number for number, item in items.items() if any(map(item.is_under, places)))
            damaged = {number for number in named if store.is_damaged(db, number)}
        # The library may lie among the files that are looked into, and on Unix closing a file
        # drops all of a process's locks on it. So no connection is open meanwhile.
        plan = make_plan(places, items, choices, book, damaged=damaged, force=force)
        with updating(self.path) as db:
            report = _work(db, plan, choices, scheduler, progress)
            behind = rereading.unread(db)
            if behind and places and encoder is None:
                items = store.stored_items(db)
                behind = [
                    number
                    for number in behind
                    if number in items and any(map(items[number].is_under, places))
                ]
            give_vectors(db, behind, report, choices.passing.get("threads"), progress)
        return report

    def rerank(
        self, *paths: Paths, scheduler: str | None = None, progress: "Progress | None" = None, **options: Any
    ) -> IndexReport:
        """Rank everything, or what lies under `paths`, again from its stored words. No audio is needed."""
        from earmark.library.plan import plan_reranking
        from earmark.pipeline.redo import WITHOUT_SOUND

        choices = choices_from(options)
        if others := choices.kept.keys() - WITHOUT_SOUND:
            raise OptionError(f"{min(others)} needs the recordings themselves, so index them again instead")
        with updating(self.path) as db:
            plan = plan_reranking(self._select(db, paths), choices, Book(db))
            return _work(db, plan, choices, scheduler, progress)

    @checks_keywords
    def correct(
        self,
        *rules: str,
        recording: Which | None = None,
        apply: bool = True,
        progress: "Progress | None" = None,
    ) -> IndexReport:
        """Keep rules such as "Seth => Ceph", for one recording or for all, and `apply` them."""
        from earmark.corrections import parse_rule, read_rules
        from earmark.library.indexing import catch_up

        lines = [rule.line for rule in read_rules(rules)]
        if recording is None and (local := [line for line in lines if parse_rule(line).is_local]):
            raise OptionError(f"'{local[0]}' has a time or a place, so name the recording that it is for")
        with updating(self.path, create=recording is None) as db:
            with transaction(db):
                number = None if recording is None else self._id(db, recording)
                report = IndexReport(corrections=corrections.keep(db, lines, number))
            if apply:
                catch_up(db, report, progress=progress)
                among = store.stored_items(db) if number is None else [number]
                report.warnings += _notices(db, lines, among)
        return report

    @checks_keywords
    def withdraw(
        self,
        *which: int | str,
        recording: Which | None = None,
        apply: bool = True,
        progress: "Progress | None" = None,
    ) -> IndexReport:
        """Take back corrections by id or by rule, wherever they are kept or only for one recording."""
        from earmark.library.indexing import catch_up

        with updating(self.path) as db:
            with transaction(db):
                number = None if recording is None else self._id(db, recording)
                rows = [row for row in Book(db).rows if number in (None, row.recording)]
                gone = dict.fromkeys(row for one in which for row in _named(rows, one))
                corrections.withdraw(db, gone)
            report = IndexReport(corrections=[row.id for row in gone])
            if apply:
                catch_up(db, report, progress=progress)
        return report

    def apply_corrections(self, recording: Which | None = None) -> IndexReport:
        """Those that were kept or withdrawn with `apply=False`, to one recording or to all."""
        report, number = IndexReport(), None
        if recording is not None:
            with reading(self.path) as db:
                if not Book(db).is_stale(number := self._id(db, recording)):
                    return report
        from earmark.library.indexing import catch_up

        with updating(self.path) as db:
            catch_up(db, report, only=number)
        return report

    def corrections(self, recording: Which | None = None) -> list[KeptCorrection]:
        """All of them, or those that hold for one recording. Those for all recordings come first."""
        with reading(self.path) as db:
            book, number = Book(db), None if recording is None else self._id(db, recording)
            items = store.stored_items(db) if number is None else store.stored_items(db, "id = ?", number)
        return [
            KeptCorrection(
                row.id,
                row.rule,
                str(items[row.recording].source.path) if row.recording else None,
                row.recording,
                book.matches(row.rule, [only] if (only := row.recording or number) else items),
            )
            for row in (book.rows if number is None else book.rows_for(number))
        ]

    def relocate(self, old: StrPath, new: StrPath) -> IndexReport:
        """Point what was under the folder `old` at the same files under `new`, without reading them."""
        with updating(self.path) as db, transaction(db):
            report = relocate(db, os.fspath(old), absolute(new))
            reweigh(db)
        return report

    @checks_keywords
    def remove(self, *paths: Paths, missing: bool = False) -> list[str]:
        """Forget what lies under `paths`; with `missing`, only files that are gone. No file is deleted."""
        if not _places(paths) and not missing:
            raise OptionError("name the recordings or folders to remove")
        with updating(self.path) as db, transaction(db):
            sources = {
                number: str(stored.source.path)
                for number, stored in self._select(db, paths).items()
                if not (missing and exists(stored.source.path))
            }
            store.delete(db, sources)
            reweigh(db)
        return list(sources.values())

    def discard(self, recording: Which) -> None:
        """Forget one item and, if it was uploaded, delete the unchanged copies of its files."""
        with updating(self.path) as db:
            with transaction(db):
                number = self._id(db, recording)
                path = store.stored_item(db, number).source.path
                store.delete(db, [number])
                reweigh(db)
            if copies.is_copy(self.path, path):
                copies.clear_unread(db, path.parent)

    def rename(self, recording: Which, name: str) -> Recording:
        """Name an item in lists and searches; its file stays as it is. No name brings back the file's."""
        name = " ".join(one_line(name).split())
        if len(name) > LONGEST_NAME:
            raise OptionError(f"a name may have {LONGEST_NAME} characters at most")
        with updating(self.path) as db, transaction(db):
            number = self._id(db, recording)
            is_files = name == store.stored_item(db, number).source.path.name
            store.rename(db, number, "" if is_files else name)
            return store.read_recording(db, number)

    @checks_keywords
    def search(
        self,
        query: str,
        *,
        limit: int = 20,
        speaker: str | None = None,
        folder: StrPath | None = None,
        since: date | str | None = None,
        until: date | str | None = None,
    ) -> list[Hit]:
        """The moments that say or answer `query`, best first. Words in quotes must be said exactly so.

        A date may be text, such as "2024", "2024-03" or "2024-03-05". Both ends count.
        """
        filters = Filters(speaker, folder, since, until)
        with searching(self.path, by_meaning=True) as db:
            return search(db, query, _checked(limit), filters)

    def unencoded(self) -> int:
        """How many recordings are searched by words alone until `index()` gives them their vectors."""
        with searching(self.path) as db:
            return len(rereading.unread(db))

    @checks_keywords
    def phrases(self, *, limit: int = 20, offset: int = 0, starting: str | None = None) -> list[Phrase]:
        """The library's top phrases; or, in alphabetical order, those `starting` with some text."""
        with searching(self.path) as db:
            return topics.phrases(db, _checked(limit), offset, starting)

    def initials(self) -> list[str]:
        """The characters that the library's phrases start with."""
        with searching(self.path) as db:
            return topics.initials(db)

    @checks_keywords
    def related(self, recording: Which, *, limit: int = 10) -> list[Related]:
        """The recordings on the same subject, nearest first. There may be none."""
        with searching(self.path, by_meaning=True) as db:
            return related(db, self._id(db, recording), _checked(limit))

    @checks_keywords
    def recordings(
        self, *paths: Paths, name: str = "", order: Order = "path", limit: int | None = None, offset: int = 0
    ) -> list[Recording]:
        """Everything, or what lies under `paths`. Each word of `name` must be part of an item's name."""
        with reading(self.path) as db:
            numbers = listed(db, self._select(db, paths) if paths else None, name, order)
            return [store.read_recording(db, number) for number in numbers[offset:][:limit]]

    def recording(self, recording: Which) -> Recording:
        with reading(self.path) as db:
            return store.read_recording(db, self._id(db, recording))

    def result(self, recording: Which) -> Result:
        """All that was found in one recording, with recurring phrases discounted."""
        with reading(self.path) as db:
            return store.read_result(db, self._id(db, recording))

    def totals(self) -> Totals:
        with reading(self.path) as db:
            sums = "SELECT count(*), total(duration), coalesce(sum(words), 0) FROM recordings"
            return Totals(*db.execute(sums).fetchone())

    @checks_keywords
    def export(self, folder: StrPath, *paths: Paths, format: str = "json") -> IndexReport:
        """Write one file for each item into `folder`, mirroring the archive's tree."""
        with reading(self.path) as db:
            return export_items(db, self._select(db, paths), absolute(folder), format)

    def _id(self, db: Connection, recording: Which) -> int:
        if isinstance(recording, Recording):
            recording = recording.id
        if not isinstance(recording, int):
            if number := store.find(db, absolute(recording)):
                return number
        elif abs(recording) < _LARGEST_NUMBER and store.stored_items(db, "id = ?", recording):
            return recording
        raise NotIndexedError(f"{recording}: is not in the library")

    def _select(self, db: Connection, paths: Iterable[Paths]) -> dict[int, store.Stored]:
        items, chosen = store.stored_items(db), set()
        for place in _places(paths):
            under = {number for number, item in items.items() if item.is_under(place)}
            if not under:
                raise NotIndexedError(f"{place}: is not in the library")
            chosen |= under
        return {number: item for number, item in items.items() if number in chosen or not paths}


def _work(
    db: Connection, plan: "Plan", choices: Choices, scheduler: str | None, progress: "Progress | None"
) -> IndexReport:
    from earmark.library.indexing import carry_out, catch_up

    report = carry_out(db, plan, choices.passing, scheduler, progress)
    if choices.corrections:
        sources = (*report.added, *report.updated, *report.moved, *report.unchanged)
        numbers = filter(None, (store.find(db, Path(source)) for source in sources))
        report.warnings += _notices(db, choices.corrections, numbers)
    catch_up(db, report, choices.passing.get("threads"))
    return report


def _notices(db: Connection, lines: Sequence[str], recordings: Iterable[int]) -> list[str]:
    """At most one for each of these corrections."""
    from earmark.corrections import may_overreach, overreach_notices, unmatched_notices

    book, suspects = Book(db), set(filter(may_overreach, lines))
    counts = {recording: book.applied[recording].matches for recording in recordings}
    matched = {rule for matches in counts.values() for rule, count in matches.items() if count}
    overreaching: dict[str, str] = {}
    for recording, matches in counts.items():
        if unsettled := {line for line in suspects - overreaching.keys() if matches.get(line)}:
            with suppress(DamagedItemError):
                overreaching |= overreach_notices(unsettled, store.stored_result(db, recording).transcript)
    return [*unmatched_notices(lines, matched), *overreaching.values()] if counts else []


def _named(rows: Iterable[Row], which: int | str) -> list[Row]:
    from earmark.corrections import parse_rule

    line = parse_rule(which).line.casefold() if isinstance(which, str) else None
    if found := [row for row in rows if row.id == which or row.rule.casefold() == line]:
        return found
    raise NotIndexedError(f"{which}: there is no such correction; 'earmark correct' lists them")


def _places(paths: Iterable[Paths]) -> list[Path]:
    named = [path for some in paths for path in ([some] if isinstance(some, str | os.PathLike) else some)]
    if "" in named:  # As a path, an empty shell variable would mean the whole working folder.
        raise OptionError("a path is empty")
    return list(map(absolute, named))


def _checked(limit: int) -> int:
    if limit < 1:
        raise OptionError(f"limit must be a whole number from 1 up, not {limit!r}")
    return min(limit, _LARGEST_NUMBER)
