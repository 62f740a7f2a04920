"""Ways to age, damage and inspect a library's file."""

import sqlite3
from contextlib import closing

import pytest
from library.shelf import write_talks

from earmark import Library

AS_FORMAT_1 = """
    DROP TABLE corrections; DROP TABLE corrected; DROP TABLE occurrences; DROP TABLE labels;
    DROP TABLE outlines; DROP TABLE meanings; DROP TABLE paragraphs; DROP TABLE names;
    DROP TABLE checksums; DROP TABLE state; CREATE TABLE state (weighed INTEGER NOT NULL);
    INSERT INTO state VALUES (1); ALTER TABLE recordings DROP COLUMN recognised; PRAGMA user_version = 1;
"""
OTHER_TERMS = """
    UPDATE passages SET terms = 'old' || replace(terms, ' ', ' old');
    UPDATE keyphrase_terms SET terms = 'old';
    UPDATE keyphrases SET terms = 'old' || terms, context = 0; UPDATE phrases SET terms = 'old' || terms;
    UPDATE spellings SET term = 'old'; UPDATE state SET terms = 0;
"""


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original").resolve()
    write_talks(folder / "archive", 4)
    Library(folder / "library.sqlite").index(folder / "archive", threads=1)
    return folder


def sql(library, script):
    with closing(sqlite3.connect(library.path)) as db:
        db.executescript(script)


def dump(library, *tables):
    with closing(sqlite3.connect(library.path)) as db:
        return [db.execute(f"SELECT * FROM {table}").fetchall() for table in tables]


def flip_a_byte(library, source, at=200):
    number = library.recording(source).id
    with closing(sqlite3.connect(library.path)) as db, db.blobopen("results", "json_zlib", number) as blob:
        blob[at] ^= 0x20
