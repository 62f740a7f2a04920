import numpy as np
import pytest
from phrases.lectures import ENZYMES, SOLAR_POWER, TREES

from earmark import InputError, ModelError
from earmark.evaluation.datasets import LabelledDocument, read_labelled
from earmark.evaluation.metrics import f1
from earmark.phrases.hybrid import rank
from earmark.training.ranker import train_ranker
from earmark.transcripts import from_text


def document(words, *keyphrases):
    return LabelledDocument("id", from_text(words), keyphrases, "source")


def mean_f1(documents, ranker):
    lists = ([entry.text for entry in rank(doc.transcript, 10, ranker=ranker)] for doc in documents)
    return np.mean([f1(doc.keyphrases, found) for doc, found in zip(documents, lists, strict=True)])


def test_training_learns_a_labellers_taste(data, tmp_path):
    documents = read_labelled(data / "keyphrases" / "kpcrowd.jsonl.xz")
    train_ranker(documents[0::25], tmp_path / "crowd.npz", seed=0)
    assert mean_f1(documents[5::25], tmp_path / "crowd.npz") > mean_f1(documents[5::25], None) + 0.02


def test_training_is_seeded_and_touches_only_the_language_taught(tmp_path):
    for name in "ab":
        train_ranker([document(SOLAR_POWER["fr"][1], "batterie", "nuit")], tmp_path / name, seed=3)
    french, english = from_text(SOLAR_POWER["fr"][1]), from_text(TREES)
    assert (
        rank(french, 10, ranker=tmp_path / "a") == rank(french, 10, ranker=tmp_path / "b") != rank(french, 10)
    )
    assert rank(english, 10, ranker=tmp_path / "a") == rank(english, 10)


def test_labels_that_are_never_said_are_refused(tmp_path):
    with pytest.raises(InputError, match="none of the keyphrases"):
        train_ranker(
            [document(ENZYMES, "random forest", ""), document("", "nothing")], tmp_path / "r", seed=0
        )
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("content", [None, b"", b'{"format": 1}', b"PK\x03\x04 cut short"])
def test_a_file_that_is_no_ranker_is_named(tmp_path, content):
    if content is not None:
        (tmp_path / "mine.npz").write_bytes(content)
    with pytest.raises(ModelError, match=r"mine\.npz"):
        rank(from_text(TREES), 10, ranker=tmp_path / "mine.npz")


def test_a_newer_format_is_refused(tmp_path):
    np.savez(tmp_path / "new.npz", format=2)
    with pytest.raises(ModelError, match="newer Earmark"):
        rank(from_text(TREES), 10, ranker=tmp_path / "new.npz")
