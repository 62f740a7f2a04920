import bz2
import gzip
import lzma
import os

import pytest

from earmark import InputError, OutputError
from earmark.system import files
from earmark.system.writing import atomic_write

ENTRIES = ["solar sail", "C#", "Zoë’s café", "10,000 steps"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "between", ["\n", "\r\n", " \t\r\n\r\n  ", ", ", ";;\r\n", "\n- ", "\n# a comment\n"]
)
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, encoding, between):
    path = tmp_path / "list.txt"
    path.write_bytes(between.join([*ENTRIES, '"solar  sail"']).encode(encoding))
    assert files.read_list(path) == ENTRIES


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_json_lines_in_any_packing_and_encoding(tmp_path, pack, encoding):
    path = tmp_path / "labels"
    path.write_bytes(pack('{"text": "Zoë’s café"}\r\n\r\n {"n": 2}'.encode(encoding)))
    assert list(files.read_json_lines(path)) == [{"text": "Zoë’s café"}, {"n": 2}]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{}\n{"a": \n', "line 2"),
        (b"{}\n[1]\n", "line 2 is not"),
        (lzma.compress(b"{}\n" * 99)[:-20], "cut off"),
    ],
)
def test_damaged_json_lines(tmp_path, content, cause):
    (tmp_path / "labels").write_bytes(content)
    with pytest.raises(InputError, match=f"labels: .*{cause}"):
        list(files.read_json_lines(tmp_path / "labels"))


def test_json_lines_saved_as_one_array(tmp_path):
    (tmp_path / "labels").write_text('\n[\n {"n": 1},\n {"n": 2}\n]\n', "utf-8-sig")
    assert list(files.read_json_lines(tmp_path / "labels")) == [{"n": 1}, {"n": 2}]


def test_a_file_past_the_size_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_TEXT_BYTES", 2**20)
    (tmp_path / "huge.txt").write_text("words " * 200_000)
    with pytest.raises(InputError, match="limit of 1 MB"):
        files.read_text(tmp_path / "huge.txt")


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "out.json"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_write(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [(entry.name, entry.read_text()) for entry in tmp_path.iterdir()] == [("out.json", "old")]


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX links and modes")
def test_a_write_follows_a_link_and_keeps_a_private_file_private(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(0o600)
    link.symlink_to(real)
    with atomic_write(link) as file:
        file.write(b"new")
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (True, "new", 0o600)


def test_a_failed_write_names_the_file(tmp_path):
    (tmp_path / "file").touch()
    with (
        pytest.raises(OutputError, match="out: cannot be written"),
        atomic_write(tmp_path / "file" / "out"),
    ):
        pass
