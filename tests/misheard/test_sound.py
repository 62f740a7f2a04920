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

import earmark
from earmark.audio import RATE, Recording
from earmark.misheard.rescoring import AcousticRescorer, Question
from earmark.pipeline.channels import channel_speakers
from earmark.recognition.whisper import load_whisper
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
def spellers():
    return Tokenizer(prepare(TINY).spec), tokenizers.Tokenizer.from_file(
        hf_hub_download(TINY, "tokenizer.json")
    ).compile()


@given(
    st.lists(
        st.sampled_from(["Sydenstricker's", "Joël,", "C++", "IL-6", "日本語", "(Мир)", "10,000", "don't"])
    )
)
def test_tokens_are_those_of_the_models_own_tokenizer(spellers, words):
    speller, tokenizer = spellers
    text = "".join(f" {word}" for word in words)
    assert list(speller.tokens(words)) == tokenizer.encode(text, add_special_tokens=False).ids


@pytest.mark.skip
def test_the_vocabulary_steers_recognition_and_the_cache_keeps_it(example):
    sound = (next(Recording(example).excerpts([(52, 62)])), RATE)
    plain = earmark.transcribe(sound, model=TINY)
    # Which words are misheard depends on the processor's rounding, so the terms cover several.
    terms = ["carbon fibre", "deployment", "sail", "booms", "Kubernetes"]
    first, second = (earmark.transcribe(sound, model=TINY, vocabulary=terms) for _ in range(2))
    written = {text.strip(".,").lower() for _, text in repairs(first)}
    assert written and written <= {"carbon", "fibre", "deployment", "sail", "booms"}
    assert (first.words[0].start, first.words[-1].end) == (plain.words[0].start, plain.words[-1].end)
    assert second == first
    assert repairs(earmark.transcribe(plain, vocabulary=terms)) < repairs(first)  # The text alone does less.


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
