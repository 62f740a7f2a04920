"""Stream the texts of a corpus from files and folders."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from itertools import islice
from pathlib import Path

from earmark import inputs, transcripts
from earmark.core.errors import InputError
from earmark.core.types import StrPath
from earmark.system import files

_PACKERS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
_JSON_LINES = (".jsonl", ".ndjson")
_PROSE = (".txt", ".text", ".md", ".rst")


def corpus_files(paths: Iterable[StrPath]) -> dict[Path, bool]:
    """Each file once, with whether the user named it. Folders give their text, transcripts and JSON Lines."""
    found: dict[Path, bool] = {}
    for path in map(Path, paths):
        if not path.is_dir():
            with files.naming(path):
                path.stat()
            found[path] = True
            continue
        written = {item.transcript for item in inputs.find_items([path]) if item.transcript}
        for file in sorted(path.rglob("*")):
            hidden = any(part.startswith(".") for part in file.relative_to(path).parts)
            corpus_only = _extension(file) in (*_JSON_LINES, ".md", ".rst") or file.suffix.lower() in _PACKERS
            if file in written or (corpus_only and not hidden and file.is_file()):
                found.setdefault(file, False)
    distinct = {path.resolve(): path for path in found}
    return {path: found[path] for path in distinct.values()}


def read_corpus(found: dict[Path, bool], skipped: Callable[[InputError], None]) -> Iterator[tuple[Path, str]]:
    """Each text with its file. A bad file is an error if it was named; in a folder it is `skipped`."""
    for path, named in found.items():
        try:
            for text in _texts(path):
                yield path, text
        except InputError as error:
            if named:
                raise
            skipped(error)


def _texts(path: Path) -> Iterator[str]:
    if _is_json_lines(path):
        for number, row in enumerate(files.read_json_lines(path), 1):
            if not isinstance(text := row.get("text"), str):
                raise InputError(f'{path}: record {number} has no "text"')
            yield text
    elif path.suffix.lower() in _PACKERS:
        yield _unpacked_text(path)
    else:
        yield _text(path)


def _text(path: Path) -> str:
    # Prose needs no timed words, which take far longer to make than to count.
    return files.read_text(path) if _extension(path) in _PROSE else transcripts.read_transcript(path).text


def _unpacked_text(path: Path) -> str:
    with tempfile.TemporaryDirectory() as folder:
        plain = Path(folder, path.stem)
        try:
            with import_module(_PACKERS[path.suffix.lower()]).open(path) as packed:
                plain.write_bytes(packed.read(files.MAX_TEXT_BYTES + 1))
        except Exception as error:  # Each packer has errors of its own.
            raise InputError(f"{path}: cannot be unpacked: {error}") from error
        try:
            return _text(plain)
        except InputError as error:
            raise InputError(str(error).replace(str(plain), str(path))) from error


def _is_json_lines(path: Path) -> bool:
    if _extension(path) != ".json":
        return _extension(path) in _JSON_LINES
    # Published corpora often call JSON Lines ".json", as recognisers do their transcripts.
    try:
        return sum("text" in row for row in islice(files.read_json_lines(path), 2)) == 2
    except InputError:
        return False


def _extension(path: Path) -> str:
    """The extension under any compression."""
    return (Path(path.stem) if path.suffix.lower() in _PACKERS else path).suffix.lower()
