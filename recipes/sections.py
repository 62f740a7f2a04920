"""The models that find a recording's sections and choose their titles."""

from dataclasses import replace
from itertools import chain
from pathlib import Path

from earmark.core.records import Transcript
from earmark.sections.model import Model
from earmark.text import TextView
from recipes.sections_borders import english_lesson, learn_borders, learn_wording, portable_lesson
from recipes.sections_material import training_texts
from recipes.sections_titles import graded_texts, learn_titles, title_lessons


def fit(data: Path, work: Path, model: Path) -> None:
    english, portable, titled = [], [], {}
    for text in training_texts(data):
        view, wordless = TextView(text.transcript), replace(text, transcript=Transcript(()))
        english.append(english_lesson(wordless, view))
        portable.append(portable_lesson(wordless, view))
        if (text.kind, text.id) not in titled:
            titled[text.kind, text.id] = list(title_lessons(wordless, view))
    for text in graded_texts(data):
        titled[text.kind, text.id] = list(title_lessons(text, TextView(text.transcript)))
    sections = list(chain.from_iterable(titled.values()))
    wording, english = learn_wording(english)
    Model(
        wording,
        learn_borders(english),
        learn_borders(portable),
        learn_titles([lessons.shortlist for lessons in sections]),
        learn_titles([lessons.titles for lessons in sections if lessons.titles], epochs=12),
    ).save(model)
