"""What counts as one phrase, and how it is written."""

import numpy as np
import pytest

import earmark
from earmark import export
from earmark.phrases import hybrid
from earmark.text import arrays, tokenize
from earmark.transcripts import from_text


def listed(said):
    return {phrase.text: len(phrase.mentions) for phrase in hybrid.rank(from_text(said), 30)}


def both_twice(one, other):
    return listed(f"We saw the {one}. They had the {other}. It was about the {one}. I like the {other}.")


@pytest.mark.parametrize("pair", ["parade paradise", "prom promise", "expert expertise", "treat treatise"])
def test_different_words_stay_apart(pair):
    assert both_twice(*pair.split()).items() >= dict.fromkeys(pair.split(), 2).items()


@pytest.mark.parametrize(
    "pair", ["colour color", "optimisation optimization", "centre center", "fibre fiber"]
)
def test_british_and_american_spellings_are_one(pair):
    phrases = both_twice(*pair.split())
    assert [phrases[word] for word in pair.split() if word in phrases] == [4]


def test_a_stuttered_word_counts_as_the_word():
    phrases = listed("Uh-uh-um, the g-g-garden is dry. The g-garden needs a T-bar. We wa- water the garden.")
    assert phrases["garden"] == 3
    assert "T-bar" in phrases
    assert not any("-" in phrase.replace("T-bar", "") or "wa" in phrase.split() for phrase in phrases)


def test_a_numbered_clause_stays_whole():
    words = from_text("Teachers get a 403(b). A 403(b) is cheap. It is run by a 501(c)(3).")
    numbered = [token.text for token in tokenize(words) if token.text[0].isdigit() and not token.is_stop]
    assert numbered == ["403(b)", "403(b)", "501(c)(3)"]


def test_the_size_of_a_batch_changes_nothing(example, monkeypatch):
    script = example.with_name("solar-sail-script.txt")
    whole = earmark.extract(script)
    written = export.render(whole, "json")
    monkeypatch.setattr(arrays, "_BATCH", 7)
    monkeypatch.setattr("earmark.export.document._ENTRIES_AT_ONCE", 3)
    batched = earmark.extract(script)
    assert [phrase.mentions for phrase in batched.keyphrases] == [p.mentions for p in whole.keyphrases]
    assert np.allclose(*([p.score for p in result.keyphrases] for result in (whole, batched)), atol=1e-4)
    assert export.render(whole, "json") == written
