"""A corrections file often lies among the recordings, where it must not pass for a transcript."""

from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from pathlib import Path

from earmark.core.errors import InputError
from earmark.core.types import StrPath
from earmark.corrections.rules import looks_like_rules
from earmark.inputs import Item, Skipped
from earmark.system.files import read_head


def without_rule_files(
    found: Iterable[Item],
    named: Iterable[StrPath],
    skipped: Callable[[Skipped], object],
    known: Collection[Path] = (),
) -> list[Item]:
    """Files that were `named` themselves, or are `known` to be transcripts, stay unopened."""
    items, spared = [], set(map(Path, named))
    for item in found:
        path = None if item.media else item.transcript
        if path and path not in spared and path not in known and _holds_rules(path):
            skipped(Skipped(path, "is a corrections file"))
        else:
            items.append(item)
    return items


def _holds_rules(path: Path) -> bool:
    with suppress(InputError):  # It is reported when it is read.
        return path.suffix.lower() in (".txt", ".md", "") and looks_like_rules(read_head(path) or "")
    return False
