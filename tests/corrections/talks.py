"""Transcripts for the tests of corrections."""

import json

from earmark import Transcript, Word, export


def reloaded(outcome):
    return export.from_json(json.loads(export.render(outcome, "json"))).transcript


def dialogue(*turns):
    words = [(speaker, text) for speaker, said in turns for text in said.split()]
    return Transcript(
        tuple(Word(text, at, at + 0.5, speaker=who) for at, (who, text) in enumerate(words)), "en"
    )
