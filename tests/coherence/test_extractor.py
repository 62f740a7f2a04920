import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from earmark import ModelError, Transcript, Word
from earmark.phrases import extractor
from earmark.phrases.extractor import Document
from earmark.phrases.extractor_parameters import TUNED, Parameters, load_parameters, save_parameters
from earmark.transcripts import from_text

FIGURE_1 = (
    "Time now for our geography quiz today. We're traveling down the Volga river to a city that, like many "
    "Russian cities, has had several names."
)


def found(text, count=10, **changes):
    parameters = replace(Parameters(), **{"min_length_low_rank": 0.3, **changes})
    document = Document(replace(from_text(text), language="en"))
    return {form.text: score for form, score in document.extract(parameters, count, fill=False)}


def test_short_words_stop_words_and_numerals_are_dropped():
    assert list(found("The ox is in 1984 or nineteen eighty four, with the plough.")) == ["plough"]


def test_stems_are_truncated_and_the_commonest_form_is_shown():
    text = "The compiler, the computer and the computer."
    assert found(text, stem_length=4) == {"computer": 6}
    assert found(text, stem_length=5) == {"computer": 4, "compiler": 2}


def test_early_stems_gain_and_late_ones_lose():
    scores = found("Apples and pears and plums", first_low_thresh=1, first_high_thresh=3)
    assert scores == {"Apples": 2.0, "pears": 1.0, "plums": 0.65}


def test_a_stem_grows_into_its_best_phrase_and_keeps_its_own_score():
    text = "The solar sail. The solar sail. The sail."
    assert found(text) == {"solar sail": 6}
    assert found(text, factor_two_one=1.0) == {"sail": 6, "solar": 4}


def test_three_words_are_the_most():
    assert max(len(phrase.split()) for phrase in found("deep neural network training method")) == 3


def test_phrases_cross_no_stop_word_or_punctuation():
    assert set(found("The car I drive broke. Prices rose.")) == {"car", "drive broke", "Prices rose"}


def test_adjective_endings_and_common_verbs_lose_to_other_forms_or_are_skipped():
    assert list(found("The musical and the musical and the musician.")) == ["musician"]
    assert found("It is electric. It seemed.") == {}


def test_the_least_capitalised_form_is_shown():
    assert list(found("Enzymes. Enzymes. The enzymes.")) == ["enzymes"]
    assert "Volga river" in found(FIGURE_1)
    assert "Turing Test" in found("The Turing Test. The Turing Test. The test.")


def test_proper_nouns_can_be_suppressed():
    assert list(found("The Volga and the barge and NASA", suppress_proper=1)) == ["barge", "NASA"]


def test_a_short_phrase_needs_a_high_rank_or_capitals():
    text = "The cat and the hippopotamus and the dog and the BBC"
    assert list(found(text, min_length_low_rank=1.0, min_rank_low_length=2)) == ["cat", "hippopotamus", "BBC"]


def test_short_phrases_fill_a_list_that_would_run_short():
    transcript = from_text(
        "The hippopotamus, the rhinoceros, the crocodile, the dog, the dog, the orangutan."
    )
    strict = Parameters(min_length_low_rank=1.0, min_rank_low_length=1)
    *_, before, last = Document(transcript).extract(strict, 10)
    assert (before[0].text, last[0].text, last[1]) == ("orangutan", "dog", before[1])


@pytest.mark.parametrize(
    ("text", "expected"), [("", []), ("yeah okay", []), ("photosynthesis", ["photosynthesis"])]
)
def test_almost_nothing(text, expected):
    assert [phrase.text for phrase in extractor.rank(from_text(text), 10)] == expected


def test_mentions_are_every_true_variant_with_times(tmp_path):
    said = ["Decision", "Trees", "and", "decision", "tree,", "decision", "tree,", "decimal", "trees"]
    words = tuple(Word(word, place, place + 0.9) for place, word in enumerate(said))
    save_parameters(Parameters(stem_length=4), tmp_path / "short.json")
    (phrase,) = extractor.rank(Transcript(words, "en"), 10, ranker=tmp_path / "short.json")
    assert (phrase.text, phrase.score) == ("decision tree", 1)
    assert [(mention.start, mention.end) for mention in phrase.mentions] == [(0, 1.9), (3, 4.9), (5, 6.9)]


def test_an_excluded_phrase_goes_and_the_list_refills():
    transcript = from_text(
        "The climate services, the climate services, the budget policy, the harbour walls."
    )
    phrases = extractor.rank(transcript, 2, exclude=["Climate Service"])
    assert [phrase.text for phrase in phrases] == ["budget policy", "harbour walls"]


def test_chinese_phrases_have_no_spaces():
    phrases = extractor.rank(from_text("人工智能是未来。我们研究的是人工智能。"), 3)
    assert phrases[0].text == "人工智能"


WORDS = st.sampled_from(["the", "solar", "sail", "sails", "light", "orbit", "orbit.", "Mars,", "um", "NASA"])


@given(st.lists(WORDS, max_size=80))
def test_phrases_were_said_and_the_top_does_not_depend_on_the_count(words):
    transcript = Transcript(tuple(map(Word, words)), "en")
    phrases = extractor.rank(transcript, 50)
    assert extractor.rank(transcript, 3) == phrases[:3]
    assert [phrase.score for phrase in phrases] == sorted((phrase.score for phrase in phrases), reverse=True)
    for phrase in phrases:
        assert 0 < phrase.score <= 1
        assert phrase.text.lower() in [mention.text.lower() for mention in phrase.mentions]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "upgrade"),
        ({"method": "hybrid"}, "not Extractor's parameters"),
        ({"parameters": {"stem_length": 2.5}}, "stem_length must be a whole number from 1 to 10"),
        ({"parameters": {"factor_two_one": "2"}}, "factor_two_one must be a number"),
        ({"parameters": {"colour": 1}}, "no parameter 'colour'"),
    ],
)
def test_a_bad_parameter_file_is_refused(tmp_path, change, message):
    path = tmp_path / "bad.json"
    path.write_text(json.dumps(json.loads(TUNED.read_text()) | change))
    with pytest.raises(ModelError, match=message):
        load_parameters(path)
