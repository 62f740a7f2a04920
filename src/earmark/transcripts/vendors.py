"""Read others' JSON. A few recognisers need a few lines to make theirs a plain list of timed items."""

from typing import Any

from earmark.core.errors import InputError
from earmark.core.records import Transcript
from earmark.transcripts.drafts import finish
from earmark.transcripts.survey import Item, items_of
from earmark.transcripts.timed_lists import read_timed_list
from earmark.transcripts.values import Draft, UnknownFormatError, expecting
from earmark.transcripts.youtube import read_json3

# What Vosk, Whisper and OpenAI's service give if they heard nothing or are not asked for times.
_BARE_KEYS = {"text", "partial", "usage", "logprobs", "task", "language", "duration", "segments", "words"}
_SILENT_LISTS = ("segments", "words", "transcription", "monologues", "recognizedPhrases", "phrases")


def read_json(document: Any) -> Transcript:
    with expecting("JSON"):
        if _at(document, "events.*.segs") is not None or _at(document, "wireMagic"):
            return read_json3(document)
        for path, adapt in _ADAPTERS:
            if _at(document, path) is not None:
                document = adapt(document)
        if transcript := read_timed_list(document) or _bare_text(document):
            return transcript
    keys = ", ".join(repr(key[:30]) for key in list(document)[:6]) if isinstance(document, dict) else ""
    raise UnknownFormatError(f"JSON of an unknown shape{keys and f' (keys {keys})'}: not a transcript")


def _at(value: Any, path: str) -> Any:
    """The value at "a.b", where "*" is a list's first entry that has the rest."""
    step, _, rest = path.partition(".")
    if step == "*":
        found = (_at(entry, rest) for entry in value[:200]) if isinstance(value, list) else ()
        return next((entry for entry in found if entry is not None), None)
    value = value.get(step) if isinstance(value, dict) else None
    return _at(value, rest) if rest else value


def _bare_text(document: Any) -> Transcript | None:
    results = list(items_of(document))
    if results and all(
        {"text", "partial"} & result.keys() and result.keys() - {"alternatives", "confidence"} <= _BARE_KEYS
        for result in results
    ):
        return Transcript(finish(Draft(result.get("text", ""), ends_cue=True) for result in results))
    silent = any(_at(document, path) == [] for path in (*_SILENT_LISTS, "results.items"))
    by_vendor = any(_at(document, path) is not None for path in _JOBS)
    return Transcript(()) if silent or by_vendor else None


def _assemblyai(job: Item) -> Item:
    if job.get("status") in ("queued", "processing", "error"):
        raise InputError(f"an AssemblyAI job that is not finished: its status is {job['status']!r}")
    return job


def _google(response: Item) -> Item:
    """With speakers on, a later result repeats every word from the start, now with its speaker."""
    earlier: list[Item] = []
    for result in response.get("response", response)["results"]:
        best = (result.get("alternatives") or [{}])[0]
        if words := best.get("words"):
            labelled = any(key.startswith("speaker") and value for key, value in words[0].items())
            same_start = earlier and words[0].items() >= _timing(earlier[0]["words"][0]).items()
            if labelled and (same_start or not best.get("transcript")):
                while earlier:
                    earlier.pop().clear()
            earlier.append(best)
    return response


def _timing(word: Item) -> Item:
    return {key: value for key, value in word.items() if key.startswith(("start", "end"))} or {"": None}


def _speechmatics_1(job: Item) -> Item:
    """Both words and speakers are called "name"."""
    if _at(job, "words.*.time") is not None:
        for items, role in ((job["words"], "word"), (job.get("speakers") or (), "speaker")):
            for item in items:
                item[role] = item.pop("name")
    return job


def _watson(document: Any) -> Any:
    """Confidences are listed apart from times."""
    for response in items_of(_at(document, "results") if _at(document, "results.*.results") else document):
        for best in (result["alternatives"][0] for result in response.get("results", ())):
            for word, (_, confidence) in zip(
                best.get("timestamps", ()), best.get("word_confidence", ()), strict=False
            ):
                word.append(confidence)
    return document


# A path that only this maker's output has, and what to do about it.
_ADAPTERS = (
    ("audio_url", _assemblyai),
    ("results.*.alternatives.*.words", _google),
    ("response.results.*.alternatives.*.words", _google),
    ("words.*.name", _speechmatics_1),
    ("results.*.alternatives.*.word_confidence", _watson),
    ("*.results.*.alternatives.*.word_confidence", _watson),
    ("results.*.results.*.alternatives.*.word_confidence", _watson),
)
# Signs of a finished job, which may have found no speech.
_JOBS = (
    "acoustic_model",
    "audio_duration",
    "result_index",
    "results.channels",
    "metadata.transcription_config",
)
