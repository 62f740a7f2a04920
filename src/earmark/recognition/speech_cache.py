"""Recognised speech, kept so that no recording is recognised twice."""

import json
from contextlib import suppress
from dataclasses import replace
from itertools import count

import xxhash

from earmark.cache import cache_folder, made_folder
from earmark.export.document import to_json
from earmark.records import Transcript
from earmark.transcripts.own import read_own
from earmark.writing import atomic_write

MAX_BYTES = 2**30
"""About 700 hours of speech. What was used longest ago goes first."""

_RECIPE = 4  # Raise this when a change to decoding, windows or recognition changes the words.
_PRUNE_EVERY = 50
_writes = count()


def cache_key(*settings: object) -> str:
    return xxhash.xxh3_128_hexdigest(json.dumps([_RECIPE, *settings]).encode())


def recall(key: str) -> Transcript | None:
    """None if the entry is missing or damaged."""
    entry = cache_folder("speech") / f"{key}.json"
    with suppress(OSError, ValueError, LookupError, TypeError):
        transcript = read_own(json.loads(entry.read_bytes()))
        entry.touch()
        return transcript
    return None


def remember(key: str, transcript: Transcript) -> Transcript:
    """Store the transcript. A full or read-only disk costs a warning, never the result."""
    try:
        with atomic_write(made_folder("speech") / f"{key}.json") as file:
            file.write(json.dumps(to_json(transcript), separators=(",", ":")).encode())
        if next(_writes) % _PRUNE_EVERY == 0:
            prune()
    except OSError as error:
        return replace(transcript, warnings=(*transcript.warnings, f"the words were not cached: {error}"))
    return transcript


def prune(limit: int = MAX_BYTES) -> None:
    entries = []
    for entry in cache_folder("speech").iterdir():
        with suppress(FileNotFoundError):  # Another run may be pruning too.
            status = entry.stat()
            entries.append((status.st_mtime_ns, status.st_size, entry))
    for _, size, entry in sorted(entries, reverse=True):
        limit -= size
        if limit < 0:
            entry.unlink(missing_ok=True)
