"""The sides of a call, joined."""

from earmark.core.records import Transcript, Word
from earmark.pipeline.channels import join_channels

SAID = "The brakes squeal and the chain is worn, so bring the bicycle in on Monday."


def side(text, start=0.0):
    return Transcript(
        tuple(Word(word, start + at / 3, start + at / 3 + 0.3) for at, word in enumerate(text.split()))
    )


def test_channels_that_are_nearly_equal_give_each_word_once():
    joined = join_channels([side(SAID), side(SAID.replace("brakes", "breaks"), 0.02)])
    assert joined.text == SAID
    assert any("--speakers" in notice for notice in joined.warnings)


def test_words_that_are_read_back_are_kept():
    joined = join_channels([side(SAID), side(SAID, 6)])
    assert joined.text == f"{SAID} {SAID}"
    assert not joined.warnings


def test_a_greeting_in_chorus_is_kept():
    joined = join_channels([side(f"Hello. {SAID}"), side("Hello.")])
    assert [word.speaker for word in joined.words].count("Channel 2") == 1


def test_a_channel_that_mostly_repeats_the_other_keeps_what_it_adds():
    host = " ".join([SAID] * 3)
    joined = join_channels([side(host), side(f"{host} I cannot come then.")])
    assert joined.text == f"{host} I cannot come then."
    assert [word.speaker for word in joined.words[-5:]] == ["Channel 1", *["Channel 2"] * 4]
