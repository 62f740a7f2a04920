"""The auto filter on given words, with the shipped detector."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from misheard.talks import NAMES, PRISON, STORAGE, repairs, spoken, texts

import earmark
from earmark import export
from earmark.misheard import ConfidenceEstimator, screen
from earmark.misheard.model import load_detector
from earmark.text.arrays import logistic
from earmark.text.bigrams import hash_forms, log_counts, pack
from earmark.transcripts import from_text
from recipes.forests import fit_forest
from recipes.misheard_data import Reference, fold_of, is_held_out
from recipes.misheard_thresholds import least_chance


@pytest.fixture(scope="module")
def script(example):
    return example.with_name("solar-sail-script.txt").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def garbled(script):
    return spoken(script.replace("radiation pressure", "Grizzlewick Plonkery"), ("Grizzlewick", "Plonkery"))


@pytest.mark.parametrize("read", [from_text, spoken, lambda text: from_text(text.lower())])
@pytest.mark.parametrize("text", [NAMES, PRISON.format("debtors"), STORAGE.format("Ceph", "Ceph")])
def test_a_correct_transcript_keeps_its_list_and_its_rare_names(text, read):
    auto, none = (earmark.extract(read(text), filter=name) for name in ("auto", "none"))
    assert (texts(auto), auto.words, auto.rejected) == (texts(none), none.words, ())
    assert all(0.5 < phrase.confidence <= 1 for phrase in auto.keyphrases)
    assert all(phrase.confidence is None for phrase in none.keyphrases)


def test_a_misheard_phrase_goes_and_the_list_refills(garbled):
    top = 1 + texts(earmark.extract(garbled, filter="none", top=30)).index("Grizzlewick Plonkery")
    result = earmark.extract(garbled, top=top, sections=2)
    [gone] = result.rejected
    assert (gone.text, gone.reason, len(gone.mentions)) == ("Grizzlewick Plonkery", "misheard", 2)
    assert gone.score < 0.3
    assert len(result.keyphrases) == top
    assert "Plonkery" not in str([texts(result), result.sections])
    scores = [phrase.score for phrase in result.keyphrases]
    assert scores == sorted(scores, reverse=True)


@pytest.mark.parametrize(
    ("given", "doubt", "goes"),
    [
        ("typed", 0.45, False),
        ("cues", 0.45, False),
        ("aligned", 0.45, False),
        ("typed", 0.9, True),
        ("bare", 0.45, True),
        ("timed", 0.45, True),
        ("heard", 0.45, True),
    ],
)
def test_a_word_that_may_have_been_typed_goes_only_if_it_is_likelier_wrong(given, doubt, goes):
    heard = spoken(text := STORAGE.format("Ceph", "Ceph"))
    timed = replace(heard, words=tuple(replace(word, confidence=None) for word in heard.words))
    transcript = {
        "typed": from_text(text),
        "cues": replace(timed, words=tuple(replace(word, estimated=True) for word in timed.words)),
        "aligned": replace(timed, captions="script.txt"),
        "bare": from_text(text.lower()),
        "timed": timed,
        "heard": heard,
    }[given]
    assert is_rejected("cluster", transcript, doubt) == goes


@pytest.mark.parametrize("name", ["Ceph", "OpenStack", "ZFS"])
def test_a_name_goes_only_if_it_is_likelier_wrong(name):
    heard = spoken(STORAGE.format(name, "Gluster"))
    assert [is_rejected(name, heard, doubt) for doubt in (0.45, 0.8)] == [False, True]


def test_a_text_in_capitals_is_not_all_names():
    text = STORAGE.format("Ceph", "Ceph").upper()
    assert is_rejected("CLUSTER", spoken(text), 0.45)


def is_rejected(word, transcript, doubt):
    """If the detector has so much doubt of this word, and none of any other."""
    ranked = earmark.extract(transcript, filter="none").keyphrases
    estimator = ConfidenceEstimator(replace(transcript, language="en"))
    terms = np.arange(len(estimator.index.headwords))
    is_doubted = np.isin(terms, estimator.index.terms_in(word))
    estimator.adopt(terms.tolist(), np.where(is_doubted, np.log(doubt / (1 - doubt)), -9))
    _, rejected = screen(estimator, ranked, len(ranked))
    return any(word.lower() in gone.text.lower() for gone in rejected)


def test_the_vocabulary_vouches_for_a_word(garbled):
    result = earmark.extract(garbled, top=20, vocabulary=["Grizzlewick Plonkery"])
    assert "Grizzlewick Plonkery" in texts(result)


def test_a_word_is_respelt_from_the_rest_of_the_recording():
    heard = spoken(PRISON.format("deptors"), ["deptors"])
    result = earmark.extract(heard)
    assert repairs(result.transcript) == {("deptors,", "debtors,"), ("deptors", "debtors")}
    assert [(word.start, word.end) for word in result.words] == [
        (word.start, word.end) for word in heard.words
    ]
    assert not repairs(earmark.extract(heard, filter="none").transcript)


def test_a_word_that_is_never_spelt_rightly_is_respelt_from_the_dictionary(script):
    heard = spoken(script.replace("radiation", "radiashun"), ["radiashun"])
    assert "radiation" not in heard.text.lower()
    assert repairs(earmark.extract(heard).transcript) == {("radiashun", "radiation")}


def test_spellings_by_ear_become_one_entry():
    result = earmark.extract(spoken(STORAGE.format("Seph", "Sef"), ["Seph", "Sef"]))
    [entry] = [phrase for phrase in result.keyphrases if phrase.text in ("Seph", "Sef", "Ceph")]
    assert len(entry.mentions) == 5
    assert {heard for heard, _ in repairs(result.transcript)} == {"Seph", "Sef"} - {entry.text}


TWO_PEOPLE = """{0} runs the bakery on the corner. Every morning {0} bakes the rye bread. The flour comes
from a mill that {1} owns. Last winter the mill flooded, and {1} lost a month of work. Since then {0} has kept
a store of flour in the cellar."""
ALIKE = [("Maddisyn", "Madisen"), ("Kaytlin", "Caitlyn"), ("Jaxsen", "Jacksyn"), ("Seph", "Sef")]


@pytest.mark.parametrize("names", ALIKE)
def test_names_that_were_clearly_heard_stay_apart(names):
    assert not repairs(earmark.extract(spoken(TWO_PEOPLE.format(*names))).transcript)


@given(
    st.sampled_from([TWO_PEOPLE, STORAGE, PRISON, f"{NAMES} {TWO_PEOPLE}"]),
    st.sampled_from([*ALIKE, ("deptors", "debtors"), ("preclinical", "clinical")]).flatmap(st.permutations),
    st.sampled_from([str, str.lower, str.upper]),
    st.booleans(),
)
def test_typed_words_come_out_as_they_went_in(talk, names, case, timed):
    typed = case(talk.format(*names)).split()
    times = [(place / 2, place / 2 + 0.4) if timed else () for place in range(len(typed))]
    words = tuple(earmark.Word(word, *time) for word, time in zip(typed, times, strict=True))
    assert earmark.extract(earmark.Transcript(words)).words == words


def test_a_repair_is_only_as_sure_as_its_chance():
    result = earmark.extract(spoken(PRISON.format("deptors"), ["deptors"]))
    [chance] = {word.confidence for word in result.words if word.heard}
    [mended] = [phrase for phrase in result.keyphrases if phrase.text == "debtors"]
    assert load_detector().thresholds.repair <= chance < 1
    assert mended.confidence <= round(1 - 2 * (1 - chance) / len(mended.mentions), 3)


def test_a_word_that_recurs_stays_though_it_is_doubted():
    result = earmark.extract(spoken(STORAGE.format("Zorvick", "Zorvick"), ["Zorvick"]))
    [entry] = [phrase for phrase in result.keyphrases if phrase.text == "Zorvick"]
    assert entry.confidence < 0.8


def test_names_that_are_told_apart_stay_apart():
    text = f"{NAMES} The twins Zephrin and Zefrin help. Zephrin draws the plants. Later on Zefrin left."
    assert not repairs(earmark.extract(spoken(text, ["Zephrin", "Zefrin"]), top=20).transcript)


def test_a_saved_result_ranks_the_same(tmp_path):
    first = earmark.extract(spoken(PRISON.format("deptors"), ["deptors"]))
    (saved := tmp_path / "result.json").write_text(json.dumps(export.to_json(first)), encoding="utf-8")
    second = earmark.extract(saved)
    assert (texts(second), repairs(second.transcript)) == (texts(first), repairs(first.transcript))


def test_other_languages_are_judged_by_confidence_alone():
    text = "Die Deptors der Stadt Lübeck bauen eine Brücke. Die Brücke führt über den Fluss zum Hafen."
    heard = spoken(text, ["Deptors"], "de")
    result = earmark.extract(heard)
    confidences = {phrase.text: phrase.confidence for phrase in result.keyphrases}
    assert not repairs(result.transcript)
    assert confidences["Brücke"] > 0.9
    assert all(confidence < 0.7 for text, confidence in confidences.items() if "Deptors" in text)
    written = earmark.extract(replace(from_text(text), language="de"))
    assert {phrase.confidence for phrase in written.keyphrases} == {None}


WORDS = st.sampled_from(
    ["deptors", "debtors", "Sef", "Seph's", "um", "the", "C++", "x-ray", "3", "—", "é", "", "I."]
)


@given(
    st.lists(st.tuples(WORDS, st.none() | st.floats(0, 1)), max_size=12), st.sampled_from(["en", "fr", "ja"])
)
def test_any_words_give_a_sound_result(words, language):
    heard = earmark.Transcript(tuple(earmark.Word(text, confidence=sure) for text, sure in words), language)
    result = earmark.extract(heard)
    assert [word.heard or word.text for word in result.words] == [text for text, _ in words]
    assert all(phrase.confidence is None or 0 <= phrase.confidence <= 1 for phrase in result.keyphrases)
    assert len(set(texts(result))) == len(texts(result))


def test_a_forest_learns_what_no_line_could():
    table = np.random.default_rng(0).normal(size=(4000, 3)).astype(np.float32)
    answers = (table[:, 0] > 0.5) ^ (table[:, 2] > -0.5)
    forest = fit_forest("abc", table[:3000], answers[:3000], np.ones(3000), 200)
    chances = logistic(forest.logits(dict(zip("abc", table[3000:].T, strict=True))))
    assert np.mean((chances > 0.5) == answers[3000:]) > 0.8
    assert chances.mean() == pytest.approx(answers.mean(), abs=0.03)


def test_counts_survive_packing():
    table = pack(hash_forms(["a", "b", "c"]), np.array([4, 1000, 3_000_000]))
    assert log_counts(table, hash_forms(["c", "z", "a", "b"])) == pytest.approx([14.9, 0, 1.4, 6.9], abs=0.25)


def test_the_measure_counts_british_and_american_alike():
    script = Reference("The colour of our civilisation's centre.")
    assert script.unsaid(["color center", "civilization", "collar", "sour"]) == {"collar", "sour"}


def test_a_series_lies_on_one_side_of_every_split():
    assert fold_of("talk-indus-1") == fold_of("talk-indus-3")
    assert is_held_out("talk-indus-1") and not is_held_out("story-open-boat-1")
    meetings = [{is_held_out(f"ES20{number:02}{part}") for part in "abcd"} for number in range(20)]
    assert set(map(frozenset, meetings)) == {frozenset([True]), frozenset([False])}


def test_a_threshold_is_the_lowest_that_is_right_often_enough():
    outcomes = [(0.9, True), (0.8, False), (0.7, True), (0.6, True), (0.3, False), (0.2, False)]
    assert [least_chance(outcomes, share) for share in (1, 0.75, 0.5)] == [0.9, 0.6, 0.2]
    assert least_chance([], 0.5) == least_chance([(0.9, False)], 0.5) == 1


def test_a_weak_phrase_fills_a_vacancy_and_never_lengthens_the_list(garbled):
    none, auto = (earmark.extract(garbled, filter=name, top=100) for name in ("none", "auto"))
    spares = [phrase for phrase in auto.keyphrases if phrase.text not in texts(none)]
    assert len(auto.keyphrases) == len(none.keyphrases) < 100
    assert 0 < len(spares) <= len(auto.rejected)
    assert all(spare.confidence > 0.8 and spare.score < none.keyphrases[-1].score for spare in spares)
    assert spares[0].text not in texts(earmark.extract(garbled, top=100, exclude=[spares[0].text]))
