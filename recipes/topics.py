"""The talks and meetings in DATA/topics, and which of them no model may learn from."""

import re
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from earmark.core.records import Transcript, Word
from earmark.system import files

# The teams of the AMI corpus whose meetings are in the `spoken` test set.
_TESTED_TEAMS = re.compile("ES20(03|06|07|08|11)|IS100[01257]|TS300[36]")
_TEAM = re.compile(r"(?:ES|IS|TS)\d{4}")


@dataclass(frozen=True)
class Discussion:
    id: str
    transcript: Transcript
    """With speakers, and without times."""
    turn_starts: tuple[int, ...]
    """The first word of each turn, and then the number of words."""
    record: dict[str, Any]
    """As it is stored, with `sections` and, for a meeting, `questions` and a `summary`."""


def discussions(data: Path, kind: Literal["talks", "meetings"]) -> list[Discussion]:
    return [_discussion(record) for record in files.read_json_lines(data / "topics" / f"{kind}.jsonl.xz")]


def is_held_out(name: str) -> bool:
    """About a third. The meetings of one team, and the parts of one talk, fall on the same side."""
    if team := _TEAM.search(name):
        return bool(_TESTED_TEAMS.fullmatch(team[0]))
    return zlib.crc32(re.sub(r"-part-\w+$", "", name).encode()) % 3 == 0


def _discussion(record: dict[str, Any]) -> Discussion:
    words: list[Word] = []
    starts = []
    for speaker, text in record["turns"]:
        starts.append(len(words))
        words += [Word(written, speaker=speaker) for written in text.split()]
    return Discussion(record["id"], Transcript(tuple(words), "en"), (*starts, len(words)), record)
