"""Read the JSON of Whisper and its relatives."""

import re
from typing import Any

from earmark.language_codes import language_code
from earmark.records import Transcript
from earmark.transcripts.drafts import Draft, finish
from earmark.transcripts.values import field, probability, seconds, speaker_name

_SPECIAL_TOKEN = re.compile(r"\[_\w+\]|<\|.*\|>")


def read_whisper(document: Any) -> Transcript:
    """Whisper, WhisperX, faster-whisper, whisper-timestamped and OpenAI's service."""
    segments = document.get("segments") or ()
    apart = field(document, "words", "word_segments")
    if apart and not any(segment.get("words") for segment in segments):
        drafts = _punctuated([_word(word, {}) for word in apart], document.get("text") or "")
    else:
        drafts = [draft for segment in segments for draft in _segment(segment)]
    return Transcript(
        finish(drafts if segments or apart else [Draft(document.get("text") or "")]),
        language=language_code(document.get("language")),
        duration=seconds(document.get("duration")),
    )


def read_chunks(document: Any) -> Transcript:
    """The pipeline of Hugging Face's Transformers, with times for words or for segments."""
    chunks = document["chunks"]
    return Transcript(
        finish(
            _word({**chunk, "start": chunk["timestamp"][0], "end": chunk["timestamp"][1]}, {})
            for chunk in chunks
        )
    )


def read_whisper_cpp(document: Any) -> Transcript:
    drafts: list[Draft] = []
    segments = document["transcription"]
    # With a short --max-len, segments are parts of words, and only a new word starts with a space.
    spaced = any(segment["text"].startswith(" ") for segment in segments)
    for segment in segments:
        tokens = [token for token in segment.get("tokens", ()) if not _SPECIAL_TOKEN.fullmatch(token["text"])]
        # Tokens can split a character's bytes; the segment's text is then the one to trust.
        whole = tokens and "".join(token["text"] for token in tokens).split() == segment["text"].split()
        for part in tokens if whole and all("offsets" in token for token in tokens) else [segment]:
            text, offsets, confidence = part["text"], part["offsets"], probability(part.get("p"))
            start, end = seconds(offsets["from"], 1000), seconds(offsets["to"], 1000)
            continues = (spaced or part is not (tokens or [segment])[0]) and text[:1].strip()
            if drafts and continues and text[0] < "\u2e80" and len(drafts[-1].text) < 1000:
                word = drafts[-1]
                word.text += text
                if any(map(str.isalnum, text)):
                    word.end = end
                    word.confidence = min(
                        (p for p in (word.confidence, confidence) if p is not None), default=None
                    )
            else:
                drafts.append(Draft(text, start, end, confidence, speaker_name(segment.get("speaker"))))
        if drafts and segment.get("speaker_turn_next"):
            drafts[-1].break_after = True
    return Transcript(finish(drafts), language=language_code(document.get("result", {}).get("language")))


def _segment(segment: Any) -> list[Draft]:
    words = [_word(word, segment) for word in segment.get("words") or [segment]]
    # WhisperX gives numerals no times. One that opens a segment belongs with the words after it.
    if words[0].start is None and words[0].end is None and len(words) > 1:
        words[0].end = words[1].start
    return words


def _word(word: Any, segment: Any) -> Draft:
    return Draft(
        word["word"] if "word" in word else word["text"],
        seconds(word.get("start")),
        seconds(word.get("end")),
        probability(field(word, "probability", "score", "confidence")),
        speaker_name(word.get("speaker", segment.get("speaker"))),
    )


def _punctuated(words: list[Draft], text: str) -> list[Draft]:
    """OpenAI's service lists bare words; their punctuation is in the running text."""
    position = 0
    for word in words:
        bare = word.text.strip()
        if (found := text.find(bare, position, position + len(bare) + 40)) >= 0:
            position = found + len(bare)
            if (mark := text[position : position + 1]) and mark in ".,;:?!":
                word.text = bare + mark
    return words
