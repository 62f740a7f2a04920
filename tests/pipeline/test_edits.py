"""Edits lie over words that never change."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from misheard.talks import PRISON, STORAGE, spoken

import earmark
from earmark import Edit, InputError, Transcript, Word, export
from earmark.core.edits import add_edits, heard_words, reconciled, shown_spans, with_edits, withdraw_edits

HEARD = Transcript(
    tuple(Word(f"w{at}", at, at + 0.5, 0.25, break_after=at % 5 == 4) for at in range(20)), "en"
)
AUTHORS = ["user", "vocabulary", "repair"]

edits = st.lists(
    st.builds(
        lambda first, length, words, author: Edit((first, first + length), " ".join(words), author),
        st.integers(0, 17),
        st.integers(1, 3),
        st.lists(st.sampled_from(["Ceph", "object", "store,"]), min_size=1, max_size=3),
        st.sampled_from(AUTHORS),
    ),
    max_size=8,
)


def reloaded(transcript):
    return export.from_json(export.to_json(transcript)).transcript


@given(edits, edits)
def test_what_was_heard_can_always_be_had_back(first, second):
    edited = add_edits(with_edits(HEARD, first), second)
    assert heard_words(edited) == HEARD.words
    assert reloaded(edited) == reconciled(edited) == edited
    for (start, stop), edit in shown_spans(edited):
        shown = edited.words[start:stop]
        assert " ".join(word.text for word in shown) == edit.text
        assert (shown[0].start, shown[-1].end) == (edit.span[0], edit.span[1] - 0.5)
    for author in AUTHORS:
        edited = withdraw_edits(edited, author)
    assert edited == HEARD


def test_the_user_wins_whoever_came_first():
    rivals = [
        Edit((2, 4), "mended", "repair"),
        Edit((3, 5), "Term", "vocabulary"),
        Edit((3, 4), "Mine", "user"),
    ]
    assert with_edits(HEARD, rivals).text.startswith("w0 w1 w2 Mine w4")
    assert with_edits(HEARD, rivals[:2]).text.startswith("w0 w1 w2 Term w5")


def test_words_changed_by_hand_stay_and_the_other_edits_hold():
    edited = with_edits(HEARD, [Edit((2, 3), "first", "repair"), Edit((8, 10), "second", "repair")])
    document = export.to_json(edited)
    document["words"][2]["text"] = "mine"
    document["words"].insert(5, {"text": "added"})
    plain = withdraw_edits(export.from_json(document).transcript, "repair")
    assert plain.text.startswith("w0 w1 mine w3 w4 added w5 w6 w7 w8 w9 w10")


def test_a_user_may_add_an_edit_and_name_the_speakers():
    document = export.to_json(with_edits(HEARD, [Edit((2, 4), "first", "repair")]))
    document["edits"].append({"span": [8, 9], "text": "mine", "author": "user"})
    for word in document["words"]:
        word["speaker"] = "Ann"
    plain = withdraw_edits(export.from_json(document).transcript, "repair")
    assert plain.text.startswith("w0 w1 w2 w3 w4 w5 w6 w7 mine w9")
    assert {word.speaker for word in plain.words} == {"Ann"}
    assert earmark.transcribe(replace(HEARD, edits=(Edit((0, 1), "Mine", "user"),))).text.startswith(
        "Mine w1"
    )
    with pytest.raises(InputError, match="covers none of the 20 words"):
        earmark.transcribe(replace(HEARD, edits=(Edit((20, 21), "Mine", "user"),)))


def test_an_edit_that_makes_no_sense_is_refused():
    document = export.to_json(with_edits(HEARD, [Edit((2, 3), "first", "repair")]))
    document["edits"][0]["author"] = "nobody"
    with pytest.raises(InputError, match="an edit needs"):
        export.from_json(document)


@pytest.fixture(scope="module")
def misheard():
    return spoken(PRISON.format("deptors"), ["deptors"])


def test_repairs_are_edits_which_another_filter_withdraws(misheard):
    result = earmark.extract(misheard)
    assert {(edit.author, edit.text.strip(",")) for edit in result.transcript.edits} == {
        ("repair", "debtors")
    }
    assert earmark.extract(result.transcript) == result
    assert earmark.extract(reloaded(result.transcript), filter="none").transcript.text == misheard.text


def test_the_vocabulary_overrules_an_earlier_repair(misheard):
    repaired = earmark.extract(misheard).transcript
    assert earmark.extract(repaired, vocabulary=["deptors"]).transcript.text == misheard.text
    assert "Depters" in earmark.transcribe(repaired, vocabulary=["Depters"]).text
    assert earmark.transcribe(repaired) == repaired


def test_the_vocabulary_is_no_evidence_for_itself():
    heard = spoken(STORAGE.format("Cubernedus", "Kubernales"), ["Cubernedus", "Kubernales"])
    once = earmark.transcribe(heard, vocabulary=["Kubernetes"])
    assert once.edits
    assert earmark.transcribe(once, vocabulary=["Kubernetes"]) == once


@pytest.mark.parametrize(
    ("word", "heard", "source", "author"),
    [
        ("debtors,", "deptors,", "talk.mp3", "repair"),
        ('"Ceph"', '"Sef"', "talk.mp3", "vocabulary"),
        ("warders,", "deptors,", "talk.mp3", "user"),
        ("Lustre", "Luster", "talk.json", "user"),
    ],
)
def test_only_a_clear_repair_in_a_first_release_file_is_withdrawn(word, heard, source, author):
    settings = {"filter": "auto", "vocabulary": ["Ceph"]}
    document = {
        "format": 1,
        "source": source,
        "settings": settings,
        "words": [{"text": word, "heard": heard}],
    }
    transcript = export.from_json(document).transcript
    assert [edit.author for edit in transcript.edits] == [author]
    assert earmark.extract(transcript, filter="none").transcript.text == (
        heard if author == "repair" else word
    )


def test_a_word_that_says_what_was_heard_stops_no_repair(misheard):
    first, *rest = misheard.words
    result = earmark.extract(replace(misheard, words=(replace(first, heard="other"), *rest)))
    assert "deptors" not in result.transcript.text


def test_the_first_releases_words_become_edits(misheard):
    talk = replace(misheard, words=misheard.words + spoken(STORAGE.format("Sef", "Sef"), ["Sef"]).words)
    result = earmark.extract(talk, vocabulary=["Ceph"])
    document = export.to_json(result)
    del document["edits"]
    old = export.from_json(document).transcript
    assert old.words == reloaded(result.transcript).words
    assert {edit.author for edit in old.edits} == {"vocabulary", "repair"}
    assert list(map(_fields, old.edits)) == list(map(_fields, result.transcript.edits))
    assert with_edits(old, ()).text == talk.text


def _fields(edit):
    return edit.span, edit.text, edit.author
