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


class Unprompted:
    """A user's own recogniser, with only what the manual names."""

    name = "unprompted"

    def __init__(self):
        self.whisper, self.texts = load_whisper(TINY), []

    def recognise(self, samples, language, vocabulary):
        return self.whisper.recognise(samples, language)

    def rescore(self, samples, texts, language):
        self.texts += texts
        return self.whisper.rescore(samples, texts, language)


def test_a_users_own_rescorer_gets_only_what_may_be_in_the_sound(opening):
    own = Unprompted()
    terms = ["Spacekraft", "polar\nseal", "Soler", "Mirro", "Closs", "spacebar"]
    result = earmark.transcribe((opening, RATE), model=own, vocabulary=terms, cache=False)
    assert not result.edits
    assert own.texts
    assert all("\n" not in text and text.count(term) <= 1 for text in own.texts for term in terms)


@pytest.mark.parametrize("make", [lambda: load_whisper(TINY), Unprompted], ids=["prompted", "unprompted"])
def test_the_sound_bears_out_a_term_that_the_text_alone_would_not(opening, heard, make):
    """The error is planted, since which words a model mishears depends on the processor's rounding."""
    place = max(
        range(len(heard.words)),
        key=lambda at: Indel.normalized_similarity(heard.words[at].text, "spacecraft"),
    )
    words = list(heard.words)
    words[place] = replace(words[place], text="spacecrowd", confidence=0.3)
    words[place - 1] = replace(words[place - 1], confidence=0.3)
    misheard = replace(heard, words=tuple(words))
    rescorer = AcousticRescorer(Recording.from_samples(opening, RATE), make())
    [edit] = vocabulary_edits(misheard, ["spacecraft", "Spacecrown", "Kubernetes"], rescorer)
    assert (edit.span, edit.text, edit.author) == ((place, place + 1), "spacecraft", "vocabulary")
    assert edit.confidence > 0.7
    assert all(edit.text != "spacecraft" for edit in vocabulary_edits(misheard, ["spacecraft", "Spacecrown"]))


def test_a_prompt_makes_a_strange_spelling_likelier_and_is_not_scored(opening):
    whisper, text = load_whisper(TINY), "Enjineers have"
    [plain] = whisper.rescore(opening, [text], "en")
    prompted, nothing = whisper.rescore_prompted(opening, "Enjineers, Enjineers.", [text, ""], "en")
    assert plain + 3 < prompted < nothing == 0


def test_a_line_break_is_a_space_and_the_spelling_of_a_special_token_is_text(opening):
    whisper, spec = load_whisper(TINY), prepare(TINY).spec
    broken, whole = whisper.rescore(opening, ["Engineers\nhave", "Engineers have"], "en")
    assert broken == whole
    tokens = Tokenizer(spec).tokens(["<|endoftext|>", "<|startofprev|>"])
    assert "".join(spec.pieces[token] for token in tokens) == " <|endoftext|> <|startofprev|>"


def test_a_new_vocabulary_needs_no_recognition(opening, tmp_path, monkeypatch):
    path = write(tmp_path / "talk.wav", opening)
    plain = earmark.transcribe(path, model=TINY)
    monkeypatch.setattr(Whisper, "passages", lambda *_: pytest.fail("recognised again"))
    monkeypatch.setattr(
        Whisper,
        "rescore_prompted",
        lambda _, sound, prompt, texts, language: [20.0 * text.count("space-craft") for text in texts],
    )
    edited = earmark.transcribe(path, model=TINY, vocabulary=["space-craft"])
    assert "space-craft" in edited.text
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
