"""The library's terms come from the same tokeniser as the keyphrases."""

import pytest

from earmark.library.terms import terms_of_word
from earmark.text import language_for, tokenize_phrase


@pytest.mark.parametrize(
    ("written", "plain", "language"),
    [
        ("b-b-budget", "budget", "en"),
        ("bud\u00adget", "budget", "en"),
        ("Corp.'s", "corp", "en"),
        ("İzmir'de", "izmir", "tr"),
        ("예산을", "예산", "ko"),
    ],
)
def test_a_word_is_found_under_its_plain_form(written, plain, language):
    assert terms_of_word(written, language) == terms_of_word(plain, language) != ()


def test_each_part_of_a_long_address_is_a_term():
    assert "sail" in terms_of_word(f"example.org/{'archive/' * 12}sails", "en")


@pytest.mark.parametrize(("word", "language"), [("ཡིག", "bo"), ("שׁלום", "he"), ("هٰذا", "ar")])
def test_a_combining_mark_does_not_cut_a_word(word, language):
    assert [token.text for token in tokenize_phrase(word, language_for(language))] == [word]
    assert len(terms_of_word(word, language)) == 1
