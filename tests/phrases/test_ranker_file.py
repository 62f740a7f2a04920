import json
from pathlib import Path

import numpy as np
import pytest
from phrases.lectures import ENZYMES, INHIBITORS, NOTICES, SOLAR_POWER, TREES

from earmark import InputError, ModelError, text
from earmark.evaluation.datasets import LabelledDocument, read_labelled
from earmark.evaluation.metrics import f1
from earmark.phrases.description import describe
from earmark.phrases.features_pairs import pair_features
from earmark.phrases.features_reading import READING
from earmark.phrases.hybrid import rank
from earmark.phrases.network import Network
from earmark.phrases.ranker import FEATURE_VERSION, FORMAT, load_ranker, save_ranker
from earmark.phrases.scoring import second_look
from earmark.training.ranker import train_ranker
from earmark.training.ranker_network import gradients
from earmark.transcripts import from_text

FEATURES = Path(__file__).with_name("features.json")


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
    np.savez(tmp_path / "new.npz", format=FORMAT + 1)
    with pytest.raises(ModelError, match="newer Earmark"):
        rank(from_text(TREES), 10, ranker=tmp_path / "new.npz")


def stored_ranker(path, change):
    save_ranker(load_ranker(None), path)
    with np.load(path) as stored:
        arrays = dict(stored)
    assert arrays["feature_version"] == FEATURE_VERSION
    change(arrays)
    np.savez(path, **arrays)
    return path


@pytest.mark.parametrize(("step", "remedy"), [(-1, "make it again"), (1, "upgrade Earmark")])
def test_a_ranker_of_other_features_is_refused_and_can_be_trained_again(cli, tmp_path, step, remedy):
    path = stored_ranker(
        tmp_path / "r.npz", lambda arrays: arrays.update(feature_version=FEATURE_VERSION + step)
    )
    with pytest.raises(ModelError, match=rf"r\.npz: learnt from version .*{remedy}"):
        rank(from_text(TREES), 10, ranker=path)
    (tmp_path / "labels.jsonl").write_text(json.dumps({"text": TREES, "keyphrases": ["decision tree"]}))
    assert cli("train", tmp_path / "labels.jsonl", "-o", path).returncode == 0
    assert rank(from_text(TREES), 10, ranker=path)


def test_a_ranker_of_another_encoder_is_refused(tmp_path):
    path = stored_ranker(tmp_path / "r.npz", lambda arrays: arrays.update(encoder_version="0"))
    with pytest.raises(ModelError, match=r"another encoder.*earmark train"):
        rank(from_text(TREES), 10, ranker=path)


def test_a_feature_that_a_later_release_added_is_named(tmp_path):
    path = stored_ranker(
        tmp_path / "r.npz", lambda arrays: arrays["english.first.names"].put(0, "tempo.fast")
    )
    with pytest.raises(ModelError, match=r"lacks, tempo\.fast"):
        rank(from_text(TREES), 10, ranker=path)


def feature_means():
    """The mean size of each feature over the candidates of one talk."""
    talk = from_text(" ".join([NOTICES, ENZYMES, INHIBITORS, TREES]))
    description = describe(text.TextView(talk), load_ranker(None).lexicon)
    # Distinct whole numbers, so that no rounding can reorder the shortlist.
    order = np.arange(len(description.candidates), dtype=np.float32)
    shortlist, features = second_look(description, -order / 16)
    features |= pair_features(description, shortlist)
    return {name: float(np.abs(values).mean()) for name, values in features.items()}


def test_features_do_not_change_without_a_new_version():
    """After a new FEATURE_VERSION, feature or lexicon, write `feature_means()` into features.json."""
    pinned, means = json.loads(FEATURES.read_bytes()), feature_means()
    assert pinned["version"] == FEATURE_VERSION
    ranker = load_ranker(None)
    # The encoder's verdicts depend on the processor's rounding.
    names = {*ranker.english.second.names, *ranker.judges.same.names}
    assert {name for name in names if not name.startswith(READING)} <= set(pinned["means"])
    assert {name: means.get(name) for name in pinned["means"]} == pytest.approx(
        pinned["means"], rel=2e-3, abs=1e-4
    )


def test_the_gradients_are_those_of_the_loss():
    rng = np.random.default_rng(0)
    parameters = [rng.normal(size=shape) for shape in ((5, 4), 4, 4, 1)]
    network = Network(None, None, *parameters)
    inputs, labels, weights = rng.normal(size=(20, 5)), rng.random(20) < 0.3, rng.random(20)
    mask = np.array([2.0, 0.0, 1.0, 1.0])

    def loss():
        hidden, hidden_bias, output, output_bias = parameters
        logits = Network(None, None, hidden, hidden_bias, output * mask, output_bias).logits(inputs)
        return np.mean(weights * (np.logaddexp(0, logits) - labels * logits))

    for array, slope in zip(parameters, gradients(network, inputs, mask, labels, weights), strict=True):
        before, nudge = loss(), 1e-7 * rng.normal(size=array.shape)
        array += nudge
        assert loss() - before == pytest.approx(np.sum(slope * nudge), rel=1e-3)
