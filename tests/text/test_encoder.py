from dataclasses import replace

import numpy as np
import pytest
from huggingface_hub import hf_hub_download
from hypothesis import given
from hypothesis import strategies as st
from phrases.lectures import ENZYMES, INHIBITORS, NOTICES, SOLAR_POWER, TREES
from tokenizers import Tokenizer

from earmark import ModelError, Transcript, Word
from earmark.text import TextView
from earmark.text.encoder import meanings, shipped_encoder
from earmark.text.encoder.model import Encoder
from earmark.transcripts import from_text
from recipes.encoder_network import PRETRAINED
from recipes.labelled_sets import bare

TALK = " ".join([NOTICES, ENZYMES, INHIBITORS, TREES])


def test_words_are_cut_as_the_pretrained_model_cuts_them():
    theirs = Tokenizer.from_file(hf_hub_download(PRETRAINED, "tokenizer.json")).compile()
    words = [
        *TALK.lower().split(),
        "kubernetes's",
        "naïve",
        "c++",
        "covid-19",
        "s&p",
        "3.14",
        "snake_case",
        "☃",
    ]
    for word in words:
        wanted = theirs.encode(word, add_special_tokens=False, padding=None).ids
        assert shipped_encoder().wordpieces.of(word) == list(wanted), word


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Which antibiotic is mentioned?", "penicillin"),
        ("when is the assignment due", "homework"),
        ("where to get a pass for my car", "parking"),
    ],
)
def test_a_question_is_nearest_to_the_sentence_that_answers_it(question, answer):
    view = TextView(from_text(TALK))
    sentences = view.reading.sentences
    nearest = int(np.argmax(sentences.vectors @ meanings([question])[0]))
    assert any(
        answer in token.folded for token in view.tokens[slice(*sentences.starts[nearest : nearest + 2])]
    )


def test_sentences_are_found_without_punctuation():
    written, guessed = (
        set(TextView(words).reading.sentences.starts.tolist())
        for words in (from_text(TALK), bare(from_text(TALK)))
    )
    assert 2 * len(written & guessed) / (len(written) + len(guessed)) > 0.6


def test_only_changed_passages_are_read_again(monkeypatch):
    view, calls, run = TextView(from_text(TALK)), [], Encoder.__call__
    assert len(view.reading.passages) > 2
    words = (Word("After"), *view.transcript.words[1:])
    changed = replace(view.transcript, words=words)
    monkeypatch.setattr(Encoder, "__call__", lambda self, inputs: calls.append(1) or run(self, inputs))
    again = view.with_words(changed).reading
    assert len(calls) == 1
    assert np.array_equal(again.spans, TextView(changed).reading.spans)


def test_threads_change_nothing():
    one, three = (TextView(from_text(TALK), threads).reading for threads in (1, 3))
    assert np.array_equal(one.spans, three.spans)
    assert np.array_equal(one.sentences.vectors, three.sentences.vectors)


def test_a_passage_in_another_language_is_not_read():
    reading = TextView(
        from_text(" ".join([*(SOLAR_POWER[code][1] for code in ("de", "fr", "es", "it")), TALK]))
    ).reading
    assert not reading.passages.vectors[0].any()
    assert reading.passages.vectors[-1].any()


@given(
    st.lists(st.sampled_from([*TREES.split(), "x" * 300, "a-b-c-d-e-f-g-h-i", "語", "?", "um"]), max_size=400)
)
def test_any_words_are_covered_by_sentences_and_by_passages(words):
    view = TextView(Transcript(tuple(map(Word, ["tree", *words])), "en"))
    for stretches in (view.reading.sentences, view.reading.passages):
        assert (stretches.starts[0], stretches.starts[-1]) == (0, len(view.tokens))
        assert (np.diff(stretches.starts) > 0).all()
        assert stretches.vectors.shape[0] == len(stretches.starts) - 1
        assert np.isfinite(stretches.vectors).all()
    assert len(view.reading.spans) == len(view.tokens)


def test_a_damaged_encoder_is_named(tmp_path):
    (tmp_path / "encoder.onnx").write_bytes(b"cut short")
    with pytest.raises(ModelError, match=r"encoder\.onnx.*damaged"):
        Encoder(tmp_path / "encoder.onnx")
