"""What the detector reads of a word's time, meaning and past."""

from dataclasses import replace

import numpy as np
import pytest
from misheard.talks import NAMES, PRISON, spoken

from earmark import Transcript, Word
from earmark.evaluation.datasets import RecognisedDocument
from earmark.misheard.durations import duration_features
from earmark.misheard.evidence import first_mentions
from earmark.misheard.term_index import index_terms
from earmark.text import TextView
from earmark.transcripts import from_text
from recipes.misheard_examples import Example
from recipes.misheard_record import fit_record


def slowness(words, word):
    index = index_terms(Transcript(tuple(words), "en"))
    return duration_features(index, first_mentions(index, index.terms_in(word)))["slowness"][0]


def test_a_drawn_out_word_is_slow_unless_its_times_are_a_guess():
    even = spoken(NAMES).words
    drawn_out = [replace(word, end=word.start + 1.5) if word.text == "river" else word for word in even]
    assert slowness(drawn_out, "river") > 1
    assert slowness([replace(word, estimated=True) for word in drawn_out], "river") == 0
    assert slowness(even, "storyteller") == slowness(map(Word, NAMES.split()), "river") == 0


def test_a_tokens_vector_depends_on_where_it_stands():
    opening = f"{NAMES} {PRISON.format('debtors')}"
    money, river = "The bank lent us money at low interest.", "We fished from the muddy bank of the river."
    view = TextView(from_text(f"{money} {opening} {river} {opening} The bank raised its interest on loans."))
    banks = np.array([place for place, token in enumerate(view.tokens[:]) if token.text == "bank"])
    lender, shore, other_lender = view.reading.token_vectors(banks)
    assert np.linalg.norm(lender) == pytest.approx(1, abs=0.05)
    assert lender @ other_lender > lender @ shore


def test_no_document_learns_from_its_own_sources_record():
    said = from_text("The debtors paid the keeper.")
    heard = {"a": "The deptors paid the keeper.", "b": "The debtors paid the kipper."}
    examples = [
        Example("toy", RecognisedDocument(source, said, replace(from_text(text), language="en"), source))
        for source, text in heard.items()
    ]
    record, rows = fit_record(examples)
    assert (record.tallies_of(["deptors", "paid", "unheard"]) > 0).tolist() == [[1, 0], [0, 1], [0, 0]]
    assert not any(own.features["often_wrong"].any() for own in rows)
    assert (rows[0].features["often_right"] > 0).tolist() == [form == "paid" for form in examples[0].forms]
