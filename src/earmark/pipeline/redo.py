"""Bringing a stored result up to date with new options, from the earliest stage that they touch."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from enum import Enum, auto
from os import PathLike
from pathlib import Path

from earmark.audio import Recording
from earmark.core.edits import with_edits, withdraw_edits
from earmark.core.records import Result, Transcript
from earmark.corrections import with_corrections, without_corrections
from earmark.corrections.atoms import keys_of
from earmark.pipeline import analysis
from earmark.pipeline.api import with_lists_read
from earmark.pipeline.channels import channel_speakers
from earmark.pipeline.finishing import analyse
from earmark.pipeline.heard import Heard
from earmark.pipeline.hearing import open_hearing
from earmark.pipeline.listening import open_listening
from earmark.pipeline.options import TONE_METHODS, Options
from earmark.pipeline.recognising import open_session
from earmark.recognition.protocol import uses_vocabulary
from earmark.recognition.registry import author_of, load_recogniser

_OF_ANALYSIS = frozenset().union(*(stage.options for stage in analysis.STAGES))
_OF_HEARING = open_hearing.options | open_listening.options | open_session.options

WITHOUT_SOUND = _OF_ANALYSIS - analysis.apply_vocabulary.options
"""The options that can be applied to stored words alone."""


class Redo(Enum):
    ANALYSIS = auto()
    ANALYSIS_WITH_SOUND = auto()
    """The stored words serve, but a stage goes back to the recording."""
    EVERYTHING = auto()
    """Also for words that came from a file, which is quickly read and may have edits of its own."""


def what_to_redo(changed: Collection[str], options: Options, *, was_recognised: bool) -> Redo:
    is_steered = not isinstance(options.model, str | PathLike) and uses_vocabulary(options.model)
    if not (_OF_HEARING if is_steered else _OF_HEARING - {"vocabulary"}).isdisjoint(changed):
        return Redo.EVERYTHING
    if options.method in TONE_METHODS or not WITHOUT_SOUND.issuperset(changed):
        return Redo.ANALYSIS_WITH_SOUND if was_recognised else Redo.EVERYTHING
    return Redo.ANALYSIS


def analyse_again(earlier: Result, options: Options, media: Path | None = None) -> Result:
    """With no recognition. `media` lets the stages go back to the sound."""
    options, transcript = with_lists_read(options), earlier.transcript
    before, terms = (
        earlier.settings.get("vocabulary", []),
        analysis.apply_vocabulary.settings(options)["vocabulary"],
    )
    if terms != before:
        plain = without_corrections(transcript)
        # An edit that rests on the sound cannot be made again without it.
        plain = withdraw_edits(plain, "vocabulary") if media else _without_terms(plain, before, terms)
        transcript = with_corrections(plain, [correction.rule for correction in transcript.corrections])
    heard = Heard(transcript)
    if media is not None:
        channel = None if options.channel == "each" else options.channel
        recording = Recording(media, track=earlier.settings.get("track"), channel=channel)
        channels = channel_speakers(recording.info().channels) if options.channel == "each" else {}
        # Only the model that wrote the words can say how else they might be spelt.
        author = author_of(transcript.recogniser, options.model)
        recogniser = load_recogniser(author, options.threads) if author else None
        heard = replace(heard, recording=recording, recogniser=recogniser, channels=channels)
    result = analyse(heard, options)
    # The words are still the work of the first run.
    kept = {name: earlier.settings[name] for name in (_OF_HEARING - _OF_ANALYSIS) & earlier.settings.keys()}
    return replace(result, settings={**result.settings, **kept})


def _without_terms(transcript: Transcript, before: Iterable[str], now: Iterable[str]) -> Transcript:
    """Less the edits for terms that have left the vocabulary."""
    gone = set(keys_of(" ".join(before))) - set(keys_of(" ".join(now)))
    edits = transcript.edits
    return with_edits(
        transcript,
        [edit for edit in edits if edit.author != "vocabulary" or gone.isdisjoint(keys_of(edit.text))],
    )
