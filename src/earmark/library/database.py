"""The library's SQLite file: its schema, and connections to it."""

import json
import os
import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import quote

from earmark.core.errors import EarmarkError
from earmark.library import terms

FORMAT = 3
PART_BITS = 20
"""The id of a passage, paragraph, label or keyphrase: its recording's id shifted by this, plus its number."""

_APPLICATION = int.from_bytes(b"Ermk")
_PATIENCE_SECONDS = 300
_NETWORK_SYSTEMS = ("nfs", "cifs", "smb", "afp", "afs", "webdav", "9p", "ceph", "lustre", "gpfs", "fuse.")
# Terms arrive stemmed and spaced, so SQLite need only split them.
_SPLIT = """tokenize = "ascii tokenchars '+#&_'", columnsize = 0"""

TABLES_SINCE_FORMAT_1 = (
    "CREATE TABLE checksums (recording INTEGER PRIMARY KEY, checksum BLOB NOT NULL)",
    "CREATE VIRTUAL TABLE occurrences USING fts5vocab(passages, instance)",
    "CREATE VIRTUAL TABLE labels USING"
    f" fts5(terms, kind UNINDEXED, text UNINDEXED, passages UNINDEXED, {_SPLIT})",
    "CREATE TABLE outlines (recording INTEGER PRIMARY KEY, json_zlib BLOB NOT NULL)",
    # `vectors.py` explains the columns of these two.
    "CREATE TABLE meanings (recording INTEGER PRIMARY KEY, encoder TEXT NOT NULL, topic BLOB NOT NULL,"
    " paragraph_of BLOB NOT NULL, signs BLOB NOT NULL)",
    "CREATE TABLE paragraphs (id INTEGER PRIMARY KEY, vector BLOB NOT NULL, spans BLOB NOT NULL,"
    " signs BLOB NOT NULL)",
    # A rule is a line of a corrections file, so a new kind of correction needs no new column.
    "CREATE TABLE corrections (id INTEGER PRIMARY KEY AUTOINCREMENT, recording INTEGER,"
    " from_index INTEGER NOT NULL, rule TEXT NOT NULL)",
    "CREATE INDEX corrections_by_recording ON corrections (recording)",
    "CREATE TABLE corrected (recording INTEGER PRIMARY KEY, json TEXT NOT NULL)",
)
TABLES_SINCE_FORMAT_2 = ("CREATE TABLE names (recording INTEGER PRIMARY KEY, name TEXT NOT NULL)",)

# Paths are bytes, because old archives hold names that are not valid Unicode.
_SCHEMA = f"""
CREATE TABLE recordings (
    id INTEGER PRIMARY KEY AUTOINCREMENT, path BLOB NOT NULL UNIQUE, has_media INTEGER NOT NULL,
    transcript BLOB, size INTEGER NOT NULL, modified TEXT NOT NULL, digest BLOB NOT NULL,
    language TEXT NOT NULL, duration REAL, words INTEGER NOT NULL, recogniser TEXT,
    warnings TEXT NOT NULL, options TEXT NOT NULL, settings TEXT NOT NULL,
    recognised INTEGER NOT NULL DEFAULT 0);
CREATE INDEX recordings_by_language ON recordings (language, id, path);
CREATE TABLE results (recording INTEGER PRIMARY KEY, json_zlib BLOB NOT NULL);
CREATE VIRTUAL TABLE passages USING fts5(terms, words UNINDEXED, times UNINDEXED, {_SPLIT});
CREATE TABLE keyphrases (
    id INTEGER PRIMARY KEY, text TEXT NOT NULL, terms TEXT NOT NULL, score REAL NOT NULL,
    mentions INTEGER NOT NULL, first INTEGER NOT NULL, stop INTEGER NOT NULL, context INTEGER NOT NULL,
    weight REAL NOT NULL);
CREATE VIRTUAL TABLE keyphrase_terms USING fts5(terms, {_SPLIT});
CREATE TABLE phrases (
    terms TEXT PRIMARY KEY, text TEXT NOT NULL, folded TEXT NOT NULL, score REAL NOT NULL,
    recordings INTEGER NOT NULL, mentions INTEGER NOT NULL) WITHOUT ROWID;
CREATE INDEX phrases_by_score ON phrases (score DESC, folded);
CREATE INDEX phrases_by_spelling ON phrases (folded);
CREATE TABLE spellings (
    language TEXT, length INTEGER, word TEXT, backwards TEXT NOT NULL, term TEXT NOT NULL,
    PRIMARY KEY (language, length, word)) WITHOUT ROWID;
CREATE INDEX spellings_by_ending ON spellings (language, length, backwards);
CREATE TABLE state (
    weighed INTEGER NOT NULL, terms INTEGER NOT NULL DEFAULT 1, revision BLOB, encoder TEXT);
INSERT INTO state VALUES (1, {terms.VERSION}, randomblob(16), NULL);
{";".join(TABLES_SINCE_FORMAT_1 + TABLES_SINCE_FORMAT_2)};
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT}
"""


class LibraryError(EarmarkError, RuntimeError):
    """A library that cannot be opened, read or written."""


class DamagedItemError(LibraryError):
    """An item whose stored result cannot be read."""


class NotIndexedError(EarmarkError, LookupError):
    """A recording that the library does not hold."""


def default_path() -> Path:
    from platformdirs import user_data_path

    chosen = os.environ.get("EARMARK_LIBRARY")
    return Path(chosen) if chosen else user_data_path("earmark", appauthor=False) / "library.sqlite"


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    """A connection that sees the library as it stood at one instant."""
    with _connected(path, read_only=True) as db:
        db.execute("BEGIN")
        yield db


@contextmanager
def writing(path: Path, *, create: bool = False) -> Iterator[sqlite3.Connection]:
    """A connection on which to run `transaction`s."""
    if create and not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)
    with _connected(path, read_only=False) as db:
        # With a write-ahead log, searches never wait for the writer. It needs memory that is
        # shared between all users of the file, which a network share cannot give.
        if _is_on_network(path):
            db.execute("PRAGMA journal_mode = DELETE")
        else:
            db.execute("PRAGMA journal_mode = WAL")
            db.execute("PRAGMA synchronous = NORMAL")
        db.execute("PRAGMA cache_size = -65536")
        yield db


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


def format_of(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def parts_of(recording: int) -> tuple[int, int]:
    """The first and last id that a recording's parts can have."""
    return recording << PART_BITS, ((recording + 1) << PART_BITS) - 1


@contextmanager
def explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        cause = "the disk is full" if _lacks_room(error) else error
        raise LibraryError(f"{path}: the library cannot be used: {cause}") from error
    except (json.JSONDecodeError, UnicodeDecodeError, struct.error) as error:
        # SQLite checks its own structure, and not the values that it holds.
        raise LibraryError(f"{path}: the library is damaged; index the archive into a new one") from error


def is_corruption(error: sqlite3.DatabaseError) -> bool:
    """Whether SQLite's own pages are damaged. A transaction that has met this can write no more."""
    return getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_CORRUPT


def _lacks_room(error: sqlite3.DatabaseError) -> bool:
    """Even a reader makes a file of shared memory, and SQLite calls its failure a "disk I/O error"."""
    return getattr(error, "sqlite_errorname", None) == "SQLITE_IOERR_SHMSIZE"


def file_state(path: Path) -> tuple[tuple[int, int], ...]:
    """Changes whenever the library does."""
    facts = (file.stat() for file in (path, _beside(path, "-wal")) if file.exists())
    return tuple((fact.st_size, fact.st_mtime_ns) for fact in facts if fact.st_size)


@contextmanager
def _connected(path: Path, *, read_only: bool) -> Iterator[sqlite3.Connection]:
    if path.is_dir():
        raise LibraryError(f"{path}: is a folder; a library is one file, such as {path / 'library.sqlite'}")
    if not path.is_file():
        raise LibraryError(f"{path}: there is no library here yet; make one with 'earmark index PATH'")
    with explaining(path):
        shared = _open_shared(path, read_only)
        if shared is None and not read_only:
            raise LibraryError(f"{path}: the library or its folder is read-only, so it cannot be changed")
        with closing(shared) if shared else _unlocked(path) as db:
            _check_format(db, path)
            yield db


def _open_shared(path: Path, read_only: bool) -> sqlite3.Connection | None:
    """The usual connection. None if the files that it needs beside the library cannot or must not be made."""
    # Those made for a read-only library would be read-only too, and would stay to block its owner.
    is_writable = os.access(path, os.W_OK) and os.access(path.resolve().parent, os.W_OK)
    has_journal = _beside(path, "-journal").exists()
    if not (is_writable or (read_only and (has_journal or _beside(path, "-shm").exists()))):
        return None
    db = sqlite3.connect(path, timeout=_PATIENCE_SECONDS, isolation_level=None)
    try:
        db.execute("PRAGMA schema_version")
    except sqlite3.DatabaseError as error:
        db.close()
        is_barred = error.sqlite_errorname.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN"))
        if has_journal or not (is_barred or (read_only and _lacks_room(error))):
            raise
        return None
    return db


@contextmanager
def _unlocked(path: Path) -> Iterator[sqlite3.Connection]:
    """Read a library that nobody has open, and write nothing at all."""
    before, place = file_state(path), path.resolve().as_posix()
    # A log that a crash left holds the latest items. An exclusive connection reads it with no shared memory.
    no_locks = "win32-none" if os.name == "nt" else "unix-none"
    mode = f"mode=ro&vfs={no_locks}" if _beside(path, "-wal").exists() else "immutable=1"
    address = f"file:///{quote(os.fsencode(place.removeprefix('/')))}?{mode}"
    with closing(sqlite3.connect(address, uri=True, isolation_level=None)) as db:
        db.execute("PRAGMA locking_mode = EXCLUSIVE")
        yield db
    if file_state(path) != before:
        raise LibraryError(f"{path}: the library changed while it was being read; try again")


def _beside(path: Path, ending: str) -> Path:
    return Path(f"{path.resolve()}{ending}")


def _check_format(db: sqlite3.Connection, path: Path) -> None:
    def header() -> tuple[int, ...]:
        names = "pragma_application_id, pragma_user_version, pragma_schema_version"
        return tuple(db.execute(f"SELECT * FROM {names}").fetchone())

    application, version, changes = header()
    if not (application or version or changes):
        with transaction(db):
            if not any(header()):  # Another process may have got here first.
                for statement in _SCHEMA.split(";"):
                    db.execute(statement)
        application, version, changes = header()
    if application != _APPLICATION:
        raise LibraryError(f"{path}: is another program's database, not an Earmark library")
    if version > FORMAT:
        raise LibraryError(
            f"{path}: has format {version}, newer than this Earmark's {FORMAT}; upgrade Earmark"
        )


def _is_on_network(path: Path) -> bool:
    import psutil

    place = path.resolve()
    if place.drive.startswith("\\\\"):  # Windows resolves a mapped drive to its share.
        return True
    mounts = [mount for mount in psutil.disk_partitions(all=True) if place.is_relative_to(mount.mountpoint)]
    nearest = max(reversed(mounts), key=lambda mount: len(mount.mountpoint), default=None)
    return nearest is not None and nearest.fstype.startswith(_NETWORK_SYSTEMS)
