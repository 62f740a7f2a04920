"""The words decide a transcript's language, whatever its file states."""

import pytest

import earmark

GERMAN = (
    "Wir haben die Tabellen nicht geprüft, und das ist auch der Grund, warum die Fähre noch im Hafen liegt."
)
ENGLISH = "We have not checked the tables, and that is also the reason why the ferry is still in the harbour."


@pytest.mark.parametrize(
    ("text", "stated", "found"),
    [
        (GERMAN, "en", "de"),
        (ENGLISH, "de", "en"),
        (ENGLISH, "ja", "en"),
        ("我们还没有检查潮汐表，所以渡轮还在港口。", "en", "zh"),
        (GERMAN, "de", "de"),
        ("Kubernetes Cluster Upgrade", "de", "de"),
        ("Vi har ikke sjekket tabellene, og det er grunnen til at fergen er i havnen.", "no", "no"),
    ],
)
def test_the_words_decide_the_language(read, text, stated, found):
    assert read({"language": stated, "segments": [{"start": 0, "end": 9, "text": text}]}).language == found


def test_the_language_of_earmarks_own_json_stands(read):
    assert (
        read({"format": 1, "language": "en", "words": [{"text": w} for w in GERMAN.split()]}).language == "en"
    )


def test_a_wrong_language_makes_no_stop_word_a_keyphrase(read):
    result = earmark.extract(read({"language": "en", "segments": [{"start": 0, "end": 9, "text": GERMAN}]}))
    found = {word for phrase in result.keyphrases for word in phrase.text.lower().split()}
    assert "hafen" in found and not found & {"und", "die", "nicht"}
