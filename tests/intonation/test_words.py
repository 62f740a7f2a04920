import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from earmark import InputError, Transcript, Word
from earmark.formatting.textgrid import to_textgrid
from earmark.intonation import Move, annotate, listen, rank
from earmark.intonation.marks import map_moves
from earmark.intonation.words import annotate_with_glides
from earmark.text import tokenize
from earmark.transcripts import read_transcript


def timed(text, length=0.4, **fields):
    words = (Word(word, at * length, (at + 1) * length, **fields) for at, word in enumerate(text.split()))
    return Transcript(tuple(words), "en")


@pytest.fixture
def say(voice):
    """Words of 0.4 s with the given tones, as a contour."""
    return lambda *tones: listen(voice(tone, seconds=0.3, silence=0.05) for tone in tones)


def test_each_word_gets_its_tone_and_a_sketch(say):
    tones = ["fall", "rise", "rise-fall", "fall-rise", "level"]
    words = annotate(timed("a b c d e"), say(*tones)).words
    assert [word.tone for word in words] == tones
    assert words[1].pitch == pytest.approx(5.8 + np.linspace(0, 6, 5), abs=0.4)


def test_a_word_too_faint_for_speech_has_the_curve_of_its_tone(voice):
    loud, faint = (voice(tone, seconds=0.3, silence=0.05) for tone in ("level", "rise"))
    words = (Word("Yes.", 0, 0.4), Word("Really?", 1.2, 1.6))
    intonation = listen([loud, np.zeros_like(loud), np.zeros_like(loud), faint / 60])
    _, [_, glide] = annotate_with_glides(Transcript(words, "en"), intonation)
    assert glide.tone == "rise"
    assert glide.pitch[-1] > glide.pitch[0] + 3


@given(st.lists(st.tuples(*[st.none() | st.floats(-1, 3) | st.just(1e12)] * 2), max_size=8))
def test_any_times_give_finite_values_or_none(voice, times):
    transcript = Transcript(tuple(Word("enzyme", *span) for span in times), "en")
    intonation = listen([voice("fall")])
    for word in annotate(transcript, intonation).words:
        assert np.isfinite([word.prominence or 0, word.boundary or 0, *(word.pitch or ())]).all()
        if word.start is None or word.start > 1.1:
            assert word.tone is word.prominence is word.unit_tone is None


@pytest.mark.parametrize(
    ("start", "end", "tolerance", "expected"),
    [
        (0.4, 0.8, 0.3, ["place"]),
        (0.5, 0.7, 0.3, ["place"]),
        (0.3, 0.8, 0.3, ["place"]),
        (0.4, 0.95, 0.3, ["place", "of"]),
        (0.4, 0.95, 0.5, ["place"]),
        (0.4, 1.45, 0.3, ["place", "of", "interest"]),
        (0.4, 2.4, 0.3, ["place", "of", "interest"]),
        (1.2, 2.0, 0.3, ["interest"]),
        (0.7, 0.9, 0.3, []),
    ],
)
def test_the_one_two_and_three_word_rules(start, end, tolerance, expected):
    transcript = timed("lovely place of interest. Prices rose")
    tokens = tokenize(transcript)
    marks = map_moves(transcript, tokens, [Move(start, end, "fall", 1, 1)], tolerance)
    assert [token.text for mark in marks for token in tokens[mark.start : mark.end]] == expected


@pytest.mark.parametrize(("index", "expected"), [("1", "solar sail"), ("4", "solar")])
def test_phrases_stop_at_major_breaks(voice, tmp_path, index, expected):
    tiers = {"words": [(0.3, 0.6, "solar"), (0.6, 0.9, "sail")], "breaks": [(0.3, 0.6, index)]}
    (tmp_path / "a.TextGrid").write_text(to_textgrid(tiers))
    found = rank(
        read_transcript(tmp_path / "a.TextGrid"), listen([voice("fall", seconds=0.6)]), 10, tolerance=0.3
    )
    assert [phrase.text for phrase in found] == [expected]


def test_marked_words_are_ranked_with_every_mention(voice):
    tones = ["level", "fall", "rise", "fall", "level", "level"]
    intonation = listen(voice(tone, seconds=0.3, silence=0.15) for tone in tones)
    transcript = annotate(timed("enzyme enzymes protein the table enzymes", 0.6), intonation)
    first, second = rank(transcript, intonation, 10, tolerance=0.3)
    assert (first.text, second.text) == ("enzymes", "protein")
    assert 1 > first.score > second.score > 0
    assert [(mention.tone, mention.introduces) for mention in first.mentions] == [
        ("level", False),
        ("fall", True),
        ("level", False),
    ]
    assert [phrase.text for phrase in rank(transcript, intonation, 1, exclude=["Enzyme"], tolerance=0.3)] == [
        "protein"
    ]


def test_words_without_times_are_refused(say):
    assert rank(Transcript(()), say("fall"), 10) == []
    with pytest.raises(InputError, match="needs words with times"):
        rank(Transcript((Word("enzyme"),)), say("fall"), 10)


def test_a_recurring_term_gains_from_a_move_on_either_word(voice):
    slow = voice("fall", seconds=0.6, silence=0.3)
    clips = [slow, voice("level", seconds=0.3, silence=0.15), voice("fall", seconds=0.3, silence=0.15)]
    times = [("solar", 0.3, 0.6), ("sail.", 0.6, 0.9), ("Solar", 1.35, 1.65), ("sail", 1.95, 2.25)]
    (phrase,) = rank(Transcript(tuple(Word(*word) for word in times), "en"), listen(clips), 10, tolerance=0.3)
    assert (phrase.text, phrase.evidence["tone moves"]) == ("solar sail", 2)
