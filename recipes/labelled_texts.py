"""The texts that this project's labels are for. A label names a set, a text and a stretch of its words."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from earmark import transcripts
from earmark.core.records import Transcript
from earmark.system import files
from recipes.topics import discussions

LABELS = Path(__file__).with_name("labels") / "keyphrases.jsonl"
"""What a language model chose and graded for this project."""
WRITTEN = LABELS.with_name("written.jsonl")
"""Speech of kinds that the data lacks, which a language model made up for this project."""
_FILES = {
    "podcasts": "corpus/podcasts-*",
    "articles": "corpus/*wikipedia-0*",
    "news": "keyphrases/kpcrowd.*",
    "indexed-news": "keyphrases/kpcrowd.*",  # Labelled as for a newspaper's subject index.
    "textbooks": "keyphrases/openstax.*",
    "calls": "recognition-errors/earnings-google.*",
    "more-meetings": "recognition-errors/meetings.*",
}


def texts(data: Path, name: str) -> dict[str, str | Transcript]:
    """Every text of a set, by its id."""
    if name in ("talks", "meetings"):
        return {
            one.id: one.transcript for one in discussions(data, "talks" if name == "talks" else "meetings")
        }
    parts = defaultdict(list)
    for key, text in _parts([WRITTEN] if name == "written" else sorted(data.glob(_FILES[name]))):
        parts[key].append(text)
    return {key: " ".join(found) for key, found in parts.items()}


def stretch(text: str | Transcript, start: int, stop: int) -> Transcript:
    if isinstance(text, Transcript):
        return replace(text, words=text.words[start:stop])
    kept = "".join(re.findall(r"\S+\s*", text)[start:stop])
    return replace(transcripts.from_text(kept), language="en")


def is_labelled(title: str) -> bool:
    """Whether an article or an episode in the corpus has labels."""
    return _corpus_id(title) in _labelled_ids()


@cache
def _labelled_ids() -> set[str]:
    return {row["id"].removeprefix("simple/") for row in files.read_json_lines(LABELS)}


def _corpus_id(title: str) -> str:
    return re.sub(r"(?<=^HPR\d{4}):.*", "", title)


def _parts(paths: list[Path]) -> Iterator[tuple[str, str]]:
    for path in paths:
        for record in files.read_json_lines(path):
            if "reference" in record:  # A call or a meeting, in parts that follow each other.
                yield record["source"], record["reference"]
            elif "title" in record:
                yield "simple/" * path.name.startswith("simple") + _corpus_id(record["title"]), record["text"]
            else:
                yield record["id"], record["text"]
