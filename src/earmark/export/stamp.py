"""Whether a file may give way to a library's export."""

from pathlib import Path

from earmark.manifest import is_ours


def is_replaceable(path: Path, format: str) -> bool:
    return is_ours(path)
