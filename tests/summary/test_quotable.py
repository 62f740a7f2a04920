"""A quoted sentence is what was said: tidied and trimmed, but never changed in meaning."""

import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from earmark import Transcript, Word, transcripts
from earmark.summary.breaks import is_broken_off
from earmark.summary.candidates import find_candidates
from earmark.summary.quotation_marks import balanced
from earmark.text import TextView


def offered(text, language="en"):
    candidates = find_candidates(TextView(replace(transcripts.from_text(text), language=language)))
    return [candidates.sentence(index).text for index in range(len(candidates))]


@pytest.mark.parametrize(
    ("said", "quoted"),
    [
        ("So, yeah, and the kiln needs a new door.", "The kiln needs a new door."),
        ("Um, the, uh, kiln needs a, a new door.", "The kiln needs a new door."),
        ("We need to, we need to mend the kiln door.", "We need to mend the kiln door."),
        ("The kiln is, you know, older than the stu- studio.", "The kiln is older than the studio."),
        ("Th-the k-k-kiln needs a T-shaped door.", "The kiln needs a T-shaped door."),
        ("Okay, the kiln needs a new door, so.", "The kiln needs a new door."),
        ("Well, iPhones take good pictures of pots.", "iPhones take good pictures of pots."),
    ],
)
def test_fillers_false_starts_and_openers_are_cleared(said, quoted):
    assert offered(said) == [quoted]


@pytest.mark.parametrize(
    "said",
    [
        "So many potters buy their clay in bulk.",
        "However hot the kiln gets, the glaze stays blue.",
        "Well water stains the clay a rusty brown.",
        "All right angles make a tile easy to cut.",
        "The vase once belonged to Arthur C. Clarke himself.",
        "No potter fires a kiln without gloves.",
        "If you open the kiln, the kiln cools too fast.",
        "The emergency number here is nine nine nine.",
        "She flew the pots to Bora Bora last spring.",
        "The walls are 5 mm thick near the rim.",
        "Burns send many potters to the ER every year.",
        "Potters who you know well will lend a wheel.",
        "Both pre- and post-firing cracks ruin a pot.",
        "Take a function f from the reals to the plane.",
    ],
)
def test_words_that_only_look_idle_stay(said):
    assert offered(said) == [said]


@pytest.mark.parametrize(
    "said",
    [
        "Does the kiln need a new door?",
        "The kiln needs a new door, right?",
        "Do we have enough clay for the class.",
        "Which makes the glaze run down the pot.",
        "We should really order a crate of the",
        "Yes, all right.",
        "The kiln door is stuck " + "oh, " * 30 + "again.",
    ],
)
def test_questions_and_fragments_are_not_offered(said):
    assert offered(said) == []


@pytest.mark.parametrize(
    ("said", "is_broken"),
    [
        ("The old kiln has a It's made of soft brick.", True),
        ("The kiln door is stuck We should order a new one.", True),
        ("The highest temperat setting is a temperature for porcelain.", True),
        ("We fire the porcel- stoneware on Mondays.", True),
        ("The kiln reaches a temperat- temperature for porcelain.", False),
        ("Um The kiln door is stuck again.", False),
        ("The rule is simple: We fire on Mondays.", False),
        ("Our kiln was in The Times on Monday.", False),
        ("One sagger holds less than two saggers.", False),
        ("Both pre- and post-firing cracks ruin a pot.", False),
    ],
)
def test_cut_off_words_and_run_ons_are_found(said, is_broken):
    candidates = find_candidates(TextView(replace(transcripts.from_text(said), language="en")))
    assert is_broken_off(candidates).tolist() == [is_broken]


def test_a_rambling_sentence_offers_its_clauses():
    said = "We looked at the old kiln again on Monday with the whole class, and we found a crack in the wall."
    assert "We found a crack in the wall." in offered(said)


@pytest.mark.parametrize(
    ("said", "misleading"),
    [
        (
            "Suppose the bank turns down our grant in the spring, and we close the studio for a whole year.",
            "We close the studio",
        ),
        (
            "The seller claimed that the kiln had hardly been used at all, and it's safe to fire it indoors.",
            "It's safe",
        ),
        (
            "We will buy the large gas kiln for the studio in March, but we only sign if the grant comes.",
            "We will buy the large gas kiln for the studio in March.",
        ),
        (
            "We did not sell the old wheel to the school last year, because the motor was old and noisy.",
            "We did not sell the old wheel to the school last year.",
        ),
    ],
)
def test_no_clause_is_quoted_without_what_governs_it(said, misleading):
    found = offered(said)
    assert said in found
    assert not any(text.startswith(misleading) for text in found)


@pytest.mark.parametrize(
    ("language", "said", "quoted"),
    [
        ("de", "Also, äh, Leute, die die Öfen bauen, sind teuer.", "Leute, die die Öfen bauen, sind teuer."),
        ("fr", "Euh, nous nous occupons du four demain.", "Nous nous occupons du four demain."),
        ("zh", "嗯，日本在去年发射了第一艘太阳帆航天器。", "日本在去年发射了第一艘太阳帆航天器。"),
    ],
)
def test_other_languages_lose_only_their_fillers(language, said, quoted):
    assert offered(said, language) == [quoted]


FILLERS = ["hmm", "uh,", "Uh"]
PLAIN = [
    "kiln",
    "clay",
    "glaze",
    "cracks",
    "fires",
    "potter",
    "we",
    "the",
    "and",
    "so",
    "not",
    "is",
    "40",
    "if",
]
MARKS = [*[""] * 12, ",", ".", "?"]
SPOKEN = st.tuples(st.sampled_from([*PLAIN, *FILLERS]), st.sampled_from(MARKS), st.integers(0, 40))


def bare(text):
    return re.sub(r"\W", "", text.lower())


def can_be_cleared(said, quoted):
    """Whether taking out fillers, and runs of words that are said again at once, can give the quote."""
    forms, goal = {tuple(word for word in said if word not in map(bare, FILLERS))}, tuple(quoted)
    while forms and goal not in forms:
        forms = {
            form[:at] + form[at + size :]
            for form in forms
            for at in range(len(form))
            for size in range(1, 6)
            if form[at : at + size] == form[at + size : at + 2 * size] and len(form) - size >= len(goal)
        }
    return bool(forms)


@given(st.lists(SPOKEN, min_size=20, max_size=90), st.sampled_from(["en", "en", "sv"]))
def test_a_sentence_is_its_span_less_fillers_and_false_starts(spoken, language):
    speaker, words = "Ann", []
    for at, (text, mark, lot) in enumerate(spoken):
        speaker = {"Ann": "Bo", "Bo": "Ann"}[speaker] if lot == 7 else speaker
        words.append(Word(text + mark, at / 2, at / 2 + 0.4, speaker=speaker))
    candidates = find_candidates(TextView(Transcript(tuple(words), language)))
    for sentence in map(candidates.sentence, range(len(candidates))):
        span = words[slice(*sentence.span)]
        said, quoted = [bare(word.text) for word in span], list(map(bare, sentence.text.split()))
        assert can_be_cleared(said, quoted)
        assert (quoted[0], quoted[-1]) == (said[0], said[-1])
        assert (sentence.start, sentence.end) == (span[0].start, span[-1].end)
        assert {word.speaker for word in span} == {sentence.speaker}
        assert "?" not in sentence.text


def test_a_prosodic_break_or_an_empty_word_does_not_end_a_sentence():
    said = "Sadly, the old  kiln in the shed is far too small for the class."
    words = tuple(Word(text, break_after=text == "shed") for text in said.split(" "))
    candidates = find_candidates(TextView(Transcript(words, "en")))
    assert [candidates.sentence(at).text for at in range(len(candidates))] == [" ".join(said.split())]


@pytest.mark.parametrize(
    ("cut", "whole"),
    [
        ('She said, "We fire on Monday.', 'She said, "We fire on Monday."'),
        ('The kiln is cold," she said.', '"The kiln is cold," she said.'),
        ("“The kiln is cold.", "“The kiln is cold.”"),
        ("Der Ofen ist kalt“, sagte sie.", "„Der Ofen ist kalt“, sagte sie."),
    ],
)
def test_part_of_a_quotation_gets_the_mark_that_it_lacks(cut, whole):
    assert balanced(cut) == whole
    assert balanced(whole) == whole


@pytest.mark.parametrize(
    "text", ['The tile is 6" wide.', 'Say " kiln " now.', "Er sagte »kalt« dazu.", "« Oui »"]
)
def test_marks_that_lack_nothing_stay(text):
    assert balanced(text) == text
