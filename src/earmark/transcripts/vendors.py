"""Read recognisers' JSON. Each is known by its shape, and mapped to drafts in a few lines."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from typing import Any

from earmark.errors import InputError
from earmark.language_codes import language_code
from earmark.records import Seconds, Transcript
from earmark.transcripts.drafts import Draft, finish, interleave
from earmark.transcripts.own import is_own, read_own
from earmark.transcripts.values import expecting, field, probability, seconds, speaker_name
from earmark.transcripts.whisper import read_chunks, read_whisper, read_whisper_cpp
from earmark.transcripts.youtube import read_json3, read_snippets

SIGNATURE = re.compile(
    r'"(?:segments|transcription|transcripts?|alternatives|words|conf|acoustic_model|speakers|speaker_labels'
    r'|transcription_config|transaction_key|audio_url|utterances|keyphrases|wireMagic)"\s*:'
    r'|"text"\s*:\s*"(?:[^"]{1000}|[^"]*",\s*"start")'
)
"""What the start of a recogniser's JSON holds, for when reading it all would take too long."""
_BARE_KEYS = {"text", "partial", "usage", "logprobs"}


def read_json(document: Any) -> Transcript:
    if (shape := shape_of(document)) is None:
        keys = ", ".join(repr(key[:30]) for key in list(document)[:6]) if isinstance(document, dict) else ""
        raise InputError(f"JSON of an unknown shape{keys and f' (keys {keys})'}: not a transcript")
    name, read = shape
    with expecting(f"{name} JSON"):
        return read(document)


def shape_of(document: Any) -> tuple[str, Callable[[Any], Transcript]] | None:
    """The maker's name and its reader."""
    if is_own(document):
        return "Earmark", read_own
    for name, read, paths in _SHAPES:
        if any(_at(document, path) is not None for path in paths.split()):
            return name, read
    # AssemblyAI's words, saved without the job around them, still have whole milliseconds.
    if isinstance(_at(document, "words.*.end"), int) and _at(document, "words.*.confidence") is not None:
        return "AssemblyAI", _assemblyai
    if _is_bare_text(document):
        return "Vosk", _vosk
    if (
        isinstance(document, list)
        and _at(document, "*.text") is not None
        and _at(document, "*.start") is not None
    ):
        if _at(document, "*.duration") is not None and _at(document, "*.end") is None:
            return "YouTube", read_snippets
        if isinstance(_at(document, "*.end"), float):
            return "Whisper", _segments
    return None


def _is_bare_text(document: Any) -> bool:
    """What Vosk and OpenAI's service give unless they are asked for times."""
    results = _as_list(document)[:200]
    return bool(results) and all(
        isinstance(result, dict) and result.keys() & {"text", "partial"} and result.keys() <= _BARE_KEYS
        for result in results
    )


def _at(value: Any, path: str) -> Any:
    """The value at "a.b". "*" is a list's first entry that has the rest, and "[]" an empty list."""
    step, _, rest = path.partition(".")
    if step == "*":
        found = (_at(entry, rest) for entry in value[:200]) if isinstance(value, list) else ()
        return next((entry for entry in found if entry is not None), None)
    if step == "[]":
        return value if value == [] else None
    value = value.get(step) if isinstance(value, dict) else None
    return _at(value, rest) if rest else value


def _draft(text: str, start: Any, end: Any, confidence: Any = None, speaker: Any = None) -> Draft:
    return Draft(text, seconds(start), seconds(end), probability(confidence), speaker_name(speaker))


def _channels(channels: list[list[Draft]], language: Any, duration: Any = None) -> Transcript:
    """Where a call has several channels, each stands for a speaker."""
    for number, drafts in enumerate(channels, 1):
        for draft in drafts if len(channels) > 1 else ():
            draft.speaker = f"Channel {number}"
    return Transcript(interleave(map(finish, channels)), language_code(language), seconds(duration))


def _as_list(document: Any) -> list[Any]:
    return document if isinstance(document, list) else [document]


def _assemblyai(document: Any) -> Transcript:
    if document.get("status") not in (None, "completed"):
        raise InputError(f"an AssemblyAI job that is not finished: its status is {document['status']!r}")
    drafts = (
        Draft(
            word["text"],
            seconds(word["start"], 1000),
            seconds(word["end"], 1000),
            probability(word.get("confidence")),
            speaker_name(field(word, "speaker", "channel")),
        )
        for word in document["words"] or ()
    )
    language, duration = document.get("language_code"), document.get("audio_duration")
    return Transcript(finish(drafts), language_code(language), seconds(duration))


def _aws(document: Any) -> Transcript:
    results = document["results"]
    # Older jobs list speakers apart from the words.
    speakers = {
        item["start_time"]: item["speaker_label"]
        for segment in _at(results, "speaker_labels.segments") or ()
        for item in segment.get("items", ())
    }

    def draft(item: Any) -> Draft:
        best, start = item["alternatives"][0], item.get("start_time")
        speaker = item.get("speaker_label", speakers.get(start))
        return _draft(best["content"], start, item.get("end_time"), best.get("confidence"), speaker)

    channels = _at(results, "channel_labels.channels") or [results]
    return _channels(
        [list(map(draft, channel["items"])) for channel in channels], results.get("language_code")
    )


def _deepgram(document: Any) -> Transcript:
    def draft(word: Any) -> Draft:
        text = word.get("punctuated_word") or word["word"]
        return _draft(text, word["start"], word["end"], word.get("confidence"), word.get("speaker"))

    results = document["results"]
    channels = [list(map(draft, channel["alternatives"][0]["words"])) for channel in results["channels"]]
    return _channels(
        channels, _at(results, "channels.*.detected_language"), _at(document, "metadata.duration")
    )


def _google(document: Any) -> Transcript:
    results = document.get("response", document)["results"]
    channels: dict[Any, list[Draft]] = {}
    for result in results:
        best = (result.get("alternatives") or [{}])[0]
        drafts = channels.setdefault(field(result, "channelTag", "channel_tag"), [])
        words = [
            _draft(
                word["word"],
                _google_time(field(word, "startTime", "startOffset", "start_time", "start_offset")),
                _google_time(field(word, "endTime", "endOffset", "end_time", "end_offset")),
                word.get("confidence") or None,
                field(word, "speakerLabel", "speakerTag", "speaker_label", "speaker_tag") or None,
            )
            for word in best.get("words", ())
        ]
        if words and words[0].start is None and words[0].end is not None:
            words[0].start = 0.0  # Protocol buffers leave out a zero.
        if words and words[0].speaker:
            # With speakers on, a later result repeats every word from the start, now with its speaker.
            earlier = [track for track in channels.values() if track and track[0].start == words[0].start]
            for track in earlier if words[0].start is not None or not best.get("transcript") else ():
                track.clear()
        end = _google_time(field(result, "resultEndTime", "resultEndOffset", "result_end_time"))
        drafts += words or [Draft(best.get("transcript", ""), end=end)]
    language = _at(results, "*.languageCode") or _at(results, "*.language_code")
    return _channels([drafts for drafts in channels.values() if any(d.text for d in drafts)], language)


def _google_time(value: Any) -> Seconds | None:
    if isinstance(value, dict):
        return seconds(float(value.get("seconds", 0)) + float(value.get("nanos", 0)) / 1e9)
    return seconds(value.removesuffix("s") if isinstance(value, str) else value)


def _speechmatics(document: Any) -> Transcript:
    def draft(item: Any) -> Draft:
        best = item["alternatives"][0]
        speaker = item.get("channel") or (None if best.get("speaker") == "UU" else best.get("speaker"))
        return _draft(best["content"], item["start_time"], item["end_time"], best.get("confidence"), speaker)

    drafts = [draft(item) for item in document["results"] if item.get("alternatives")]
    language = _at(document, "results.*.alternatives.*.language")
    return _channels([drafts], language, _at(document, "job.duration"))


def _speechmatics_1(document: Any) -> Transcript:
    turns = document.get("speakers") or ()
    starts = [float(turn["time"]) for turn in turns]

    def draft(word: Any) -> Draft:
        start = float(word["time"])
        speaker = turns[max(bisect_right(starts, start) - 1, 0)]["name"] if turns else None
        return _draft(word["name"], start, start + float(word["duration"]), word.get("confidence"), speaker)

    drafts = list(map(draft, document["words"]))
    return _channels([drafts], _at(document, "job.lang"), _at(document, "job.duration"))


def _vosk(document: Any) -> Transcript:
    """One result, or one for each utterance."""
    drafts: list[Draft] = []
    for utterance in _as_list(document):
        best = (utterance.get("alternatives") or [utterance])[0]
        words = [_draft(w["word"], w["start"], w["end"], w.get("conf")) for w in best.get("result", ())]
        drafts += words or [Draft(best.get("text", ""))]
    return Transcript(finish(drafts))


def _vosk_transcriber(document: Any) -> Transcript:
    terms = (term for monologue in document["monologues"] for term in monologue["terms"])
    return Transcript(finish(_draft(t["text"], t["start"], t["end"], t.get("confidence")) for t in terms))


def _watson(document: Any) -> Transcript:
    # An asynchronous job wraps the responses that a direct request gives bare.
    responses = document["results"] if _at(document, "results.*.results") else _as_list(document)
    speakers = {label["from"]: label["speaker"] for r in responses for label in r.get("speaker_labels", ())}

    def drafts(best: Any) -> Iterator[Draft]:
        confidences = iter(best.get("word_confidence", ()))
        for text, start, end in best.get("timestamps") or [
            (w, None, None) for w in best["transcript"].split()
        ]:
            yield _draft(text, start, end, next(confidences, (text, None))[1], speakers.get(start))

    finals = (result for r in responses for result in r.get("results", ()) if result.get("final", True))
    return Transcript(finish(draft for result in finals for draft in drafts(result["alternatives"][0])))


def _segments(document: Any) -> Transcript:
    return read_whisper({"segments": document})


# A maker, its reader, and paths of which one must exist. The more particular shapes come first.
_SHAPES: tuple[tuple[str, Callable[[Any], Transcript], str], ...] = (
    ("Speechmatics", _speechmatics_1, "words.*.time"),
    ("AssemblyAI", _assemblyai, "audio_url acoustic_model audio_duration"),
    ("AWS Transcribe", _aws, "results.items results.channel_labels"),
    ("Deepgram", _deepgram, "results.channels"),
    ("Speechmatics", _speechmatics, "results.*.alternatives.*.content metadata.transcription_config"),
    (
        "Watson",
        _watson,
        "result_index *.result_index results.*.result_index results.*.final"
        " results.*.alternatives.*.timestamps",
    ),
    (
        "Google",
        _google,
        "results.*.alternatives.*.transcript results.*.alternatives.*.words response.results.*.alternatives",
    ),
    ("whisper.cpp", read_whisper_cpp, "transcription.*.offsets systeminfo"),
    ("Vosk", _vosk, "result.*.word *.result.*.word alternatives.*.result *.alternatives.*.result"),
    ("Vosk", _vosk_transcriber, "monologues.*.terms"),
    ("Whisper", read_whisper, "segments.*.text segments.*.words segments.[] words.*.word word_segments"),
    ("Whisper", _segments, "*.words.*.word *.avg_logprob"),
    ("Transformers", read_chunks, "chunks.*.timestamp"),
    ("YouTube", read_json3, "wireMagic events.*.segs"),
)
