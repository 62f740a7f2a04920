import importlib.util

import pytest
from hypothesis import given
from hypothesis import strategies as st

from earmark.evaluation import metrics
from earmark.evaluation.metrics import Rate


def test_scores_ignore_case_and_inflection_and_count_repeats_and_gaps_as_misses():
    scores = metrics.scores(
        ["Decision Trees", "pruning", "entropy"], ["decision-tree", "decision trees", "oak"], 5
    )
    assert scores == metrics.Scores(precision=1 / 5, recall=1 / 3, f1=2 / 8)
    assert metrics.scores([], []) == metrics.Scores(0, 0, 0)


def test_only_the_top_counts():
    assert (metrics.f1(["oak"], ["elm", "oak"], 1), metrics.f1(["oak"], ["oak", "elm"], 1)) == (0, 1)


def test_each_language_has_its_stemmer_or_none():
    assert metrics.f1(["chevaux"], ["cheval"], 1, "fr") == 1
    assert metrics.f1(["trees"], ["tree"], 1, "zz") == 0


def test_keyword_errors_and_losses():
    said = "Many Russian cities stand out in 1942."
    assert metrics.keyword_errors(said, ["russian city", "stanza", "1943", "ox"]) == Rate(1, 3)
    assert metrics.lost_keywords(["war", "city", "Volga"], ["wars", "city", "stanza"], ["cities"]) == Rate(
        1, 2
    )


@pytest.mark.parametrize(
    ("said", "heard", "rate"),
    [
        ("We're here, at last!", "WERE here at last", Rate(0, 4)),
        ("this one stands out", "this one stanza", Rate(2, 4)),
        ("two words", "", Rate(2, 2)),
        ("", "invented", Rate(1, 0)),
        ("人工智能", "人工 只能", Rate(1, 4)),
    ],
)
def test_word_errors(said, heard, rate):
    assert metrics.word_errors(said, heard) == rate


def test_rates_pool_and_an_empty_one_is_unknown():
    assert (Rate(1, 2) + Rate(0, 8)).percent == 10
    assert Rate().percent is None


def test_the_bootstrap_is_less_sure_of_few_groups():
    first, second = [1.0] * 50 + [0.0] * 50, [0.2] * 100
    alone = metrics.paired_bootstrap(first, second)
    grouped = metrics.paired_bootstrap(first, second, groups=["a"] * 50 + ["b"] * 50)
    assert alone.mean == pytest.approx(0.3)
    assert grouped.low < 0 < alone.low < 0.3 < alone.high < grouped.high


@pytest.fixture(scope="module")
def yardstick(data):
    if not (path := data.parent / "yardstick.py").exists():
        pytest.skip("the reference definitions are not beside the data")
    specification = importlib.util.spec_from_file_location("yardstick", path)
    module = importlib.util.module_from_spec(specification)
    exec(compile(path.read_text(encoding="utf-8"), path, "exec"), vars(module))
    return module


WORDS = st.sampled_from(
    ["city", "Cities", "war's", "COVID-19", "ox", "C++", "running", "runs", "café", "1942"]
)
PHRASES = st.lists(st.lists(WORDS, max_size=3).map(" ".join), max_size=14)


@given(PHRASES, PHRASES, PHRASES)
def test_agreement_with_the_reference_definitions(yardstick, one, two, three):
    assert metrics.f1(one, two) == yardstick.f1(one, two)
    assert metrics.wrong_keywords(" ".join(one), two) == yardstick.wrong_keywords(" ".join(one), two)
    assert metrics.lost_keywords(one, two, three) == Rate(*yardstick.lost_keywords(one, two, three))
