"""The user's vocabulary on given words."""

import pytest
from misheard.talks import repairs, spoken

import earmark
from earmark.text import language_for
from earmark.text.respelling import vocabulary_of
from earmark.text.sounds import sounds_of
from earmark.transcripts import from_text


@pytest.mark.parametrize(
    ("heard", "terms", "meant"),
    [
        ("We store it in Sef.", ["Ceph"], "We store it in Ceph."),
        ("It is (Seph's) own disk.", ["Ceph"], "It is (Ceph's) own disk."),
        ("We wrote it in net logo, of course.", ["NetLogo"], "We wrote it in NetLogo, of course."),
        ("We wrote it in netlogo.", ["NetLogo"], "We wrote it in NetLogo."),
        ("Her father was Mr Sidenstricker.", ["Absalom Sydenstricker"], "Her father was Mr Sydenstricker."),
        ("It runs on Kubernettis today.", ["Kubernetes"], "It runs on Kubernetes today."),
    ],
)
def test_terms_spelt_by_ear_are_put_right(heard, terms, meant):
    assert earmark.transcribe(from_text(heard), vocabulary=terms, language="en").text == meant


@pytest.mark.parametrize(
    ("said", "terms"),
    [
        ("The boat is for sale, and it is safe.", ["Sail", "Ceph"]),
        ("We go to get her an apple after the work day.", ["Together", "Apple", "Go", "Workday"]),
        ("The Indus flows past the village.", ["Indus Village model"]),
        ("The patients had high levels of IL6.", ["IL8"]),
        ("The Harappans built drains.", ["Harappan"]),
        ("Nothing here is special.", ["", "42", "?", "a" * 500]),
    ],
)
def test_terms_are_not_written_where_they_were_not_said(said, terms):
    assert earmark.transcribe(from_text(said), vocabulary=terms, language="en").text == said


def test_joined_words_keep_their_time_and_what_was_heard():
    heard = spoken("We wrote it in net logo.")
    result = earmark.transcribe(heard, vocabulary=["NetLogo"])
    assert repairs(result) == {("net logo.", "NetLogo.")}
    assert (result.words[-1].start, result.words[-1].end) == pytest.approx(
        (heard.words[-2].start, heard.words[-1].end)
    )


def test_another_language_is_respelt_by_its_letters():
    heard = spoken("Wir danken Frau Schimanowsky und dem Bäcker.", language="de")
    result = earmark.transcribe(heard, vocabulary=["Schimanowski", "Becker"])
    assert repairs(result) == {("Schimanowsky", "Schimanowski")}


@pytest.mark.parametrize("pair", ["Sef Ceph", "ores oars", "rode rowed", "Luster Lustre", "Harapan Harappan"])
def test_like_sounds(pair):
    first, second, other = sounds_of([*pair.split(), "safe"], "en")
    assert first == second != other


def test_a_term_that_is_spelt_rightly_is_not_offered_to_another():
    vocabulary = vocabulary_of(("spacecraft", "Spacekraft"), language_for("en"))
    assert vocabulary.sound_alikes(["of", "a", "spacecraft", "that"], 0.6) == []
