"""Read the text files that users bring, however they were saved."""

import codecs
import io
import json
import lzma
import re
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any, BinaryIO

from earmark.core.errors import InputError
from earmark.core.types import StrPath

MAX_TEXT_BYTES = 2**30
"""The wordiest recogniser's JSON takes a third of this for a hundred hours."""
MAX_LINE_CHARACTERS = 2**27
HEAD_BYTES = 2**16

# Among rarer ones, a short list with one accent in it is often guessed wrong.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp874", "koi8-r"),
    *("gb18030", "big5hkscs", "cp932", "euc-jp", "cp949"),
)
_COMPRESSORS = {b"\x1f\x8b": "gzip", b"BZh": "bz2", b"\xfd7zXZ": "lzma"}
# A comma between digits belongs to its number.
_LIST_SEPARATOR = re.compile(r"[;\t]|(?<!\d),|,(?!\d)")
_NOT_SPACE = re.compile(r"\S")
_JSON = json.JSONDecoder(strict=False)
_BULLET = re.compile(r"^(?:[-*•]|\d{1,4}[.)]) ")


@contextmanager
def naming(name: StrPath) -> Iterator[None]:
    """Turn a failure to read into one line that starts with the file's name."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    except OSError as error:
        raise InputError(f"{name}: {error.strerror or error}") from error


def read_text(path: StrPath) -> str:
    """A whole text file in any common encoding, with composed accents and "\\n" for line ends."""
    with naming(path):
        if Path(path).stat().st_size > MAX_TEXT_BYTES:
            raise InputError(f"larger than the limit of {MAX_TEXT_BYTES >> 20} MB for a text file")
        text = _decode(Path(path).read_bytes())
        if text is None:
            raise InputError("not a text file")
        return text


def read_head(path: StrPath) -> str | None:
    """The start of a text file, as `read_text` would give it; None if the file is not text."""
    with naming(path):
        if Path(path).is_fifo():  # Its start would be lost to the reader that follows.
            raise InputError("is a pipe, not a file")
        with Path(path).open("rb") as file:
            return _decode(file.read(HEAD_BYTES))


def is_binary(path: StrPath) -> bool:
    """Whether the file starts as no text does. Most recordings do, which spares loading the detector."""
    with naming(path), Path(path).open("rb") as file:
        return bytes(4) in file.read(HEAD_BYTES)


def content_type(path: StrPath) -> str:
    """What a file's first bytes say that it is, such as "audio/mpeg"."""
    import chardet

    with naming(path), Path(path).open("rb") as file:
        return chardet.detect(file.read(HEAD_BYTES))["mime_type"] or ""


def read_list(path: StrPath) -> list[str]:
    """Distinct entries, one on each line or separated by commas; "# " starts a comment line."""
    lines = (line.strip() for line in read_text(path).split("\n"))
    cells = (
        " ".join(cell.strip().strip('"“”').split())
        for line in lines
        if not line.startswith("# ")
        for cell in _LIST_SEPARATOR.split(_BULLET.sub("", line))
    )
    return list(dict.fromkeys(filter(None, cells)))


def read_json_lines(path: StrPath) -> Iterator[dict[str, Any]]:
    """Stream one object from each line of a file that is plain or packed by gzip, bzip2 or xz.

    The objects may also be saved as one array, which is read whole.
    """
    with naming(path):
        try:
            with _open_unpacked(path) as stream:
                # What starts as ASCII may go on as UTF-8, so a superset would be the wrong guess here.
                encoding = _encoding(stream.read(16 * HEAD_BYTES), whole=False)
                if encoding is None:
                    raise InputError("not a text file")
                stream.seek(0)
                text = io.TextIOWrapper(stream, "utf-8" if encoding == "ascii" else encoding)
                first = True
                for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_CHARACTERS), ""), 1):
                    if first and line.lstrip("\ufeff \t").startswith("["):
                        yield from _json_objects(line + text.read(MAX_LINE_CHARACTERS), number, array=True)
                    elif line.strip():
                        yield from _json_objects(line, number)
                    first = first and not line.strip()
        except (EOFError, lzma.LZMAError, zlib.error) as error:
            raise InputError("the compressed file is damaged or cut off") from error
        except UnicodeError as error:
            raise InputError("mixes text encodings: save it as UTF-8") from error


def parse_json(text: str, first_line: int = 1) -> Any:
    """JSON's value, or a list of the values if several follow each other."""
    values = []
    position = 0
    try:
        while start := _NOT_SPACE.search(text, position):
            value, position = _JSON.raw_decode(text, start.start())
            values.append(value)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise InputError(f"damaged or cut-off JSON at line {line}, column {error.colno}") from error
    except (RecursionError, ValueError) as error:
        raise InputError("JSON past the limits on nesting or on the length of a number") from error
    return values[0] if len(values) == 1 else values


def folded_name(name: str) -> str:
    """A file's name as a disk that ignores case and the way accents are stored would compare it."""
    return unicodedata.normalize("NFC", name).casefold()


def _encoding(data: bytes, *, whole: bool) -> str | None:
    import chardet

    # Text saved from a terminal holds escapes, which chardet would take for a sign of a binary file.
    data = data.translate(bytes.maketrans(b"\a\b\x1b", b"   "))
    data = _without_cut_characters(data)
    found = chardet.detect(data, max_bytes=len(data) + 1, prefer_superset=whole, include_encodings=_ENCODINGS)
    return found["encoding"]


def _without_cut_characters(data: bytes) -> bytes:
    """whisper.cpp cuts characters in two, and for a single such byte chardet would rule out UTF-8."""
    whole = data if data.isascii() else data.decode("utf-8", "ignore").encode()
    if len(whole) == len(data):
        return data
    # JSON is UTF-8 by its standard, and may repeat its whole text as cut tokens.
    tolerated = 1.25 if data[:100].lstrip().startswith((b"{", b"[{")) else 0.34
    sound = len(whole.translate(None, bytes(range(128))))
    return whole if len(data) - len(whole) <= tolerated * sound else data


def _decode(data: bytes) -> str | None:
    if (encoding := _encoding(data, whole=True)) is None:
        return None
    text = codecs.decode(data, encoding, "replace").replace("\r\n", "\n").replace("\r", "\n")
    # Files that were joined end to end carry a byte-order mark at each seam.
    return unicodedata.normalize("NFC", text.replace("\ufeff", ""))


def _open_unpacked(path: StrPath) -> BinaryIO:
    with Path(path).open("rb") as file:
        magic = file.read(8)
    module = next((name for start, name in _COMPRESSORS.items() if magic.startswith(start)), "io")
    stream: BinaryIO = import_module(module).open(path, "rb")
    return stream


def _json_objects(text: str, line: int, *, array: bool = False) -> list[dict[str, Any]]:
    """The one object on a line, or those of an array that starts there."""
    if len(text) >= MAX_LINE_CHARACTERS:
        what = "an array that is not saved as JSON Lines" if array else f"line {line}"
        raise InputError(f"{what} is longer than the limit of {MAX_LINE_CHARACTERS:,} characters")
    value = parse_json(unicodedata.normalize("NFC", text.rstrip().lstrip("\ufeff")), line)
    values: list[Any] = value if array else [value]
    for number, entry in enumerate(values, 1):
        if not isinstance(entry, dict):
            what = f"entry {number} of the array" if array else f"line {line}"
            raise InputError(f"{what} is not a JSON object")
    return values
