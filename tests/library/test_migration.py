"""A library from an earlier release, or with other terms or vectors, loses nothing."""

import shutil
import subprocess

import pytest
from library.shelf import contents, sources, talk, wait_for, write_captions
from library.tampering import AS_FORMAT_1, OTHER_TERMS, dump, flip_a_byte, sql

from earmark import Library
from earmark.library import migration, rereading, terms
from earmark.library.database import FORMAT


@pytest.fixture
def library(original, tmp_path):
    return Library(shutil.copy(original / "library.sqlite", tmp_path))


@pytest.mark.parametrize("use", [lambda library: library.search("orbit"), Library.index, Library.phrases])
def test_other_terms_are_replaced_from_the_stored_results(library, use):
    expected, kept = contents(library.path), dump(library, "recordings", "results")
    sql(library, OTHER_TERMS)
    use(library)
    assert dump(library, "state")[0][0][:2] == (1, terms.VERSION)
    assert (contents(library.path), dump(library, "recordings", "results")) == (expected, kept)


def test_format_1_has_the_first_terms_and_ends_as_a_new_library_is(library, original, monkeypatch):
    expected = contents(library.path)
    sql(library, OTHER_TERMS + AS_FORMAT_1)
    monkeypatch.setattr(terms, "VERSION", max(2, terms.VERSION))
    assert library.result(1).words and dump(library, "pragma_user_version") == [[(1,)]]
    assert library.search("orbit")
    # The first release would look for its own terms, and add them. It refuses a higher format.
    assert dump(library, "pragma_user_version") == [[(FORMAT,)]]
    assert contents(library.path) == expected
    columns = "sqlite_schema AS t, pragma_table_info(t.name) AS c"
    fresh, migrated = (dump(one, columns)[0] for one in (Library(original / "library.sqlite"), library))
    assert {(row[1], *row[5:]) for row in migrated} == {(row[1], *row[5:]) for row in fresh}


def test_format_2_is_listed_as_it_is_and_can_be_given_names(library):
    expected = contents(library.path)
    sql(library, "DROP TABLE names; PRAGMA user_version = 2")
    assert library.recordings()[0].name == "talk-000.vtt"
    assert dump(library, "pragma_user_version") == [[(2,)]]
    assert library.search("orbit") and contents(library.path) == expected
    assert library.rename(1, "Sails").name == "Sails"


def test_a_migration_that_is_stopped_changes_nothing(library, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    sql(library, OTHER_TERMS + AS_FORMAT_1)
    tables = "pragma_user_version", "sqlite_schema", "passages", "keyphrases", "spellings", "state"
    before = dump(library, *tables)
    monkeypatch.setattr(terms, "VERSION", max(2, terms.VERSION))
    monkeypatch.setattr(migration, "reweigh", interrupt)
    with pytest.raises(KeyboardInterrupt):
        library.search("orbit")
    assert dump(library, *tables) == before


def test_a_library_too_large_to_wait_for_is_searched_by_words_until_it_catches_up(library, monkeypatch):
    expected = contents(library.path)
    sql(library, AS_FORMAT_1)
    monkeypatch.setattr(rereading, "_BRIEF_WORDS", 0)
    assert library.search("what did we measure beside the meltwater?")[0].source.endswith("talk-002.vtt")
    assert (library.unencoded(), library.search("spacecraft propulsion")) == (4, [])
    assert len(library.index(sources(library)[1], threads=1).encoded) == 1
    assert (len(library.index(threads=1).encoded), library.unencoded()) == (3, 0)
    assert contents(library.path) == expected


def test_vectors_of_another_encoder_are_never_used_and_are_replaced(library):
    expected = contents(library.path)
    sql(library, "UPDATE meanings SET encoder = 'earlier'; UPDATE paragraphs SET vector = zeroblob(192)")
    assert library.unencoded() == 4
    assert len(library.index(threads=1).encoded) == 4 and contents(library.path) == expected


def test_catching_up_survives_kills_and_needs_no_files(tmp_path, archive, command):
    library = Library(tmp_path / "large.sqlite")
    for number in range(12):
        write_captions(archive / f"{number}.vtt", [line for part in range(8) for line in talk(number + part)])
    library.index(archive, threads=1)
    expected = contents(library.path)
    shutil.rmtree(archive)
    sql(library, AS_FORMAT_1)
    catch_up = [*command, "index", "--catch-up", "--threads", "1", "--library", library.path]

    def done():
        has_table = dump(library, "pragma_user_version") == [[(FORMAT,)]]
        return len(dump(library, "meanings")[0]) if has_table else 0

    with subprocess.Popen(catch_up, stderr=subprocess.DEVNULL) as run:
        wait_for(done)
        run.kill()
    left = 12 - done()
    resumed = subprocess.run(catch_up, capture_output=True, text=True, check=True)
    assert (f"{left} given vectors" if left else "nothing to do") in resumed.stderr
    assert contents(library.path) == expected


def test_a_damaged_item_stops_no_migration_and_is_still_found(library):
    damaged = library.search("enzyme")[0].source
    flip_a_byte(library, damaged)
    sql(library, "UPDATE state SET terms = 0")
    assert library.search("enzyme")[0].source == damaged and library.search("glacier")
