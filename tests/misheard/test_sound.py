"""Biasing and rescoring, with real Whisper."""

from dataclasses import replace

import numpy as np
import pytest
import tokenizers
from huggingface_hub import hf_hub_download
from hypothesis import given
from hypothesis import strategies as st
from misheard.talks import repairs
from rapidfuzz.distance import Indel
from sound import write

import earmark
from earmark.audio import RATE, Recording
from earmark.core.edits import heard_words
from earmark.misheard import vocabulary_edits
from earmark.misheard.rescoring import AcousticRescorer, Question
from earmark.pipeline.channels import channel_speakers
from earmark.recognition.whisper import Whisper, load_whisper
from earmark.recognition.whisper.forced_decoding import Tokenizer
from earmark.recognition.whisper.prepared import prepare

TINY = "openai/whisper-tiny"


@pytest.fixture(scope="module")
def opening(example):
    return next(Recording(example).excerpts([(0, 12)]))


@pytest.fixture(scope="module")
def heard(opening):
    return earmark.transcribe((opening, RATE), model=TINY)


@pytest.fixture(scope="module")
def both_tokenizers():
    return Tokenizer(prepare(TINY).spec), tokenizers.Tokenizer.from_file(
        hf_hub_download(TINY, "tokenizer.json")
    ).compile()


@given(
    st.lists(
        st.sampled_from(["Sydenstricker's", "Joël,", "C++", "IL-6", "日本語", "(Мир)", "10,000", "don't"])
    )
)
def test_tokens_are_those_of_the_models_own_tokenizer(both_tokenizers, words):
    ours, theirs = both_tokenizers
    text = "".join(f" {word}" for word in words)
    assert list(ours.tokens(words)) == theirs.encode(text, add_special_tokens=False).ids


def test_the_sound_bears_out_a_term_that_the_text_alone_would_not(opening, heard):
    """The error is planted, since which words a model mishears depends on the processor's rounding."""
    place = max(
        range(len(heard.words)),
        key=lambda at: Indel.normalized_similarity(heard.words[at].text, "spacecraft"),
    )
    words = list(heard.words)
    words[place] = replace(words[place], text="spacecrowd", confidence=0.3)
    words[place - 1] = replace(words[place - 1], confidence=0.3)
    misheard = replace(heard, words=tuple(words))
    rescorer = AcousticRescorer(Recording.from_samples(opening, RATE), load_whisper(TINY))
    [edit] = vocabulary_edits(misheard, ["spacecraft", "Spacecrown", "Kubernetes"], rescorer)
    assert (edit.span, edit.text, edit.author) == ((place, place + 1), "spacecraft", "vocabulary")
    assert edit.confidence > 0.7
    assert all(edit.text != "spacecraft" for edit in vocabulary_edits(misheard, ["spacecraft", "Spacecrown"]))


def test_a_prompt_makes_a_strange_spelling_likelier_and_is_not_scored(opening):
    text = "Enjineers have"
    plain, prompted, nothing = load_whisper(TINY).rescore(
        opening, [text, f"Enjineers, Enjineers.\n{text}", "Enjineers.\n"], "en"
    )
    assert plain + 3 < prompted < nothing == 0


def test_a_new_vocabulary_needs_no_recognition(opening, tmp_path, monkeypatch):
    path = write(tmp_path / "talk.wav", opening)
    plain = earmark.transcribe(path, model=TINY)
    monkeypatch.setattr(Whisper, "passages", lambda *_: pytest.fail("recognised again"))
    monkeypatch.setattr(
        Whisper,
        "rescore",
        lambda _, sound, texts, language: [20.0 * text.count("Spacekraft") for text in texts],
    )
    edited = earmark.transcribe(path, model=TINY, vocabulary=["Spacekraft"])
    assert "Spacekraft" in edited.text
    assert heard_words(edited) == plain.words


def test_terms_that_were_not_said_change_nothing(opening, heard):
    terms = ["Kubernetes", "Ginevra", "Soler", "polar seal", "Closs", "spacebar", "Spacekraft", "Mirro"]
    steered = earmark.transcribe((opening, RATE), model=TINY, vocabulary=terms)
    assert (steered.text, repairs(steered)) == (heard.text, set())


@pytest.mark.parametrize("channel", [None, 2])
def test_the_sound_prefers_what_was_said(opening, heard, channel):
    sound = opening if channel is None else np.stack([np.zeros_like(opening), opening])
    words = [replace(word, speaker=channel and f"Channel {channel}") for word in heard.words]
    place = max(range(len(words)), key=lambda at: Indel.normalized_similarity(words[at].text, "dreamed"))
    words[place] = replace(words[place], text="drummed")
    rescorer = AcousticRescorer(Recording.from_samples(sound, RATE), load_whisper(TINY), channel_speakers(2))
    [logits] = rescorer.logits(replace(heard, words=tuple(words)), [Question(place, ["dreamed", "trumpet"])])
    assert logits[0] > max(0, logits[1] + 2)
