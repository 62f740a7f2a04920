import json
from statistics import fmean

import pytest

from earmark import InputError
from earmark.evaluation import metrics
from earmark.evaluation.datasets import LabelledDocument, read_labelled
from earmark.phrases import extractor
from earmark.phrases.extractor_parameters import TUNED, Parameters, load_parameters
from earmark.training.genex import tune
from earmark.transcripts import from_text

NOUNS = ["otter", "heron", "badger", "falcon", "salmon", "beaver", "walrus", "weasel", "marmot", "lizard"]


def animals(shift):
    """Labels are single words, where the sample parameters prefer phrases."""
    nouns = NOUNS[shift:] + NOUNS[:shift]
    return " ".join(f"The brown {noun} and the {noun}." for noun in nouns), nouns


def mean_f1(documents, parameters):
    return fmean(
        metrics.f1(
            one.keyphrases,
            [form.text for form, _ in extractor.Document(one.transcript).extract(parameters, 10)],
        )
        for one in documents
    )


def test_training_learns_the_labels_taste_and_is_seeded(cli, tmp_path):
    labels = tmp_path / "labels.jsonl"
    labels.write_text(
        "\n".join(json.dumps({"text": text, "keyphrases": keys}) for text, keys in map(animals, (0, 1)))
    )
    for name in ("one.json", "two.json"):
        assert (
            cli("train", labels, "--method", "extractor", "--seed", 3, "-o", tmp_path / name).returncode == 0
        )
    assert (tmp_path / "one.json").read_text() == (tmp_path / "two.json").read_text()
    text, keys = animals(5)
    unseen = [LabelledDocument("new", from_text(text), tuple(keys), "new")]
    assert mean_f1(unseen, Parameters()) < 0.2
    assert mean_f1(unseen, load_parameters(tmp_path / "one.json")) > 0.8


@pytest.mark.parametrize("method", ["extractor", "hybrid"])
def test_training_never_overwrites_the_labels(cli, tmp_path, method):
    labels = tmp_path / "labels.jsonl"
    labels.write_text(content := json.dumps({"text": "The otter.", "keyphrases": ["otter"]}))
    outcome = cli("train", labels, "--method", method, "-o", labels)
    assert (outcome.returncode, labels.read_text()) == (1, content)
    assert "name a new file" in outcome.stderr


def test_labels_that_never_match_are_an_error():
    with pytest.raises(InputError, match="none of the labelled"):
        tune([LabelledDocument("a", from_text("The otter swims."), ("tax law",), "a")], trials=100)


def test_the_shipped_values_beat_the_sample_on_unseen_news(data):
    documents = read_labelled(data / "keyphrases" / "duc2001.jsonl.xz")
    tuned = load_parameters(TUNED)
    assert mean_f1(documents, tuned) > mean_f1(documents, Parameters())
