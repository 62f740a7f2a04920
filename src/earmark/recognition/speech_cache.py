"""Recognised speech, kept so that no recording is recognised twice."""

import json
from contextlib import suppress
from dataclasses import replace
from itertools import count

import xxhash

from earmark.core.records import Transcript
from earmark.system.cache import speech
from earmark.transcripts.own import read_own, transcript_members, with_lists_made

MAX_BYTES = 2**30
"""About 700 hours of speech. What was used longest ago goes first."""

_RECIPE = 9  # Raise this when a change to decoding, windows or recognition changes the words.
_PRUNE_EVERY = 50
_writes = count()


def cache_key(*settings: object) -> str:
    return xxhash.xxh3_128_hexdigest(json.dumps([_RECIPE, *settings]).encode())


def recall(key: str) -> Transcript | None:
    """None if the entry is missing or damaged."""
    if (body := speech.read(key)) is not None:
        # A user's recogniser may give what cannot be read.
        with suppress(ValueError, LookupError, TypeError):
            return read_own(json.loads(body))
    return None


def remember(key: str, transcript: Transcript) -> Transcript:
    """Store the transcript. A full or read-only disk costs a warning, never the result."""
    try:
        document = with_lists_made(transcript_members(transcript))
        speech.write(key, json.dumps(document, separators=(",", ":")).encode())
        if next(_writes) % _PRUNE_EVERY == 0:
            prune()
    except OSError as error:
        notice = f"the words were not cached: {error.filename}: {error.strerror}"
        return replace(transcript, warnings=(*transcript.warnings, notice))
    return transcript


def prune(limit: int = MAX_BYTES) -> None:
    speech.prune(limit)
