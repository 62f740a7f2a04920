import json
import shutil
from xml.etree import ElementTree

import pytest

import earmark
from earmark.evaluation import metrics
from earmark.evaluation.datasets import read_labelled, read_recognised
from earmark.system.files import read_json_lines

SAID = "The doctor and the nurse took the patient with cancer to surgery for treatment of disease by scalpel."
HEARD = SAID.replace("scalpel", "volcano")


def write_lines(path, *rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def results(cli, *arguments):
    outcome = cli("evaluate", *arguments, "--format", "json")
    assert outcome.returncode == 0, outcome.stderr
    return json.loads(outcome.stdout)["results"]


@pytest.fixture
def pairs(tmp_path):
    return write_lines(tmp_path / "pairs.jsonl", {"id": "a", "reference": SAID, "hypothesis": HEARD})


def test_another_tools_predictions_at_several_lengths(cli, tmp_path):
    labels = write_lines(
        tmp_path / "labels.jsonl",
        {"id": "a", "keyphrases": ["doctors", "nurse"], "split": "test"},
        {"id": "b", "text": SAID, "keyphrases": ["other"], "split": "train"},
    )
    predicted = write_lines(tmp_path / "tool.jsonl", {"id": "a", "keyphrases": ["Doctor", "oak", "nurses"]})
    rows = results(cli, "keyphrases", labels, "--predictions", predicted, "--split", "test", "--at", 2, 4)
    assert [(row["precision"], row["recall"]) for row in rows] == [(50, 50), (50, 100)]


def test_a_folder_of_transcripts_with_lists(cli, tmp_path):
    (tmp_path / "talk.txt").write_text("The photosynthesis and the chlorophyll.")
    (tmp_path / "talk.key").write_text("Photosynthesis\r\nsunlight\r\n", encoding="utf-16")
    (row,) = results(cli, "keyphrases", tmp_path, "--method", "extractor", "--top", 2)
    assert (row["documents"], row["F1"]) == (1, 50)


def test_a_recognisers_files_against_a_folder_of_scripts(cli, tmp_path):
    for folder, content in (("heard", HEARD), ("heard/scripts", SAID)):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "talk.txt").write_text(content)
    (row,) = results(cli, "wer", tmp_path / "heard", "--reference", tmp_path / "heard" / "scripts")
    assert (row["words"], row["WER"]) == (18, pytest.approx(100 / 18))


def test_a_recording_beside_its_script(cli, tmp_path, example):
    shutil.copy(example, tmp_path / "talk.opus")
    shutil.copy(example.with_name("solar-sail-script.txt"), tmp_path / "talk.txt")
    (tmp_path / "talk.key").write_text("solar sail")
    (row,) = results(cli, "coherence", tmp_path, "--model", "openai/whisper-tiny")
    assert 0 < row["WER"] < 25
    (row,) = results(cli, "keyphrases", tmp_path, "--model", "openai/whisper-tiny")
    assert row["recall"] == 100


@pytest.mark.parametrize("variant", ["sum", "max", "anchored", "cluster", "transcript"])
def test_each_variant_removes_the_misheard_word(cli, pairs, variant):
    (row,) = results(cli, "coherence", pairs, "--filter", variant)
    assert row["kWER before"] > 0
    assert (row["kWER after"], row["cut"], row["lost"]) == (0, 100, 0)


def test_the_sweep_as_a_table_and_a_plot(cli, pairs, tmp_path):
    rows = results(
        cli, "sweep", pairs, "--thresholds", 110, 60, "--by-word", "--plot", tmp_path / "sweep.svg"
    )
    assert [row["K"] for row in rows] == [60, 110]
    assert rows[0]["lost"] == 0 < rows[1]["lost"]
    assert "good keywords lost" in "".join(ElementTree.parse(tmp_path / "sweep.svg").getroot().itertext())
    assert cli("evaluate", "sweep", pairs).stdout.splitlines()[0].split()[:2] == ["set", "K"]


def test_the_table_measures_what_users_get(cli, data, tmp_path):
    stories = list(read_json_lines(data / "recognition-errors" / "articles-sphinx-clean.jsonl.xz"))
    path = write_lines(tmp_path / "stories.jsonl", *stories[::20])
    before = after = lost = metrics.Rate()
    for document in read_recognised(path):
        manual, plain, filtered = (
            [phrase.text for phrase in earmark.extract(words, method="extractor", filter=name).keyphrases]
            for words, name in (
                (document.manual, "none"),
                (document.recognised, "none"),
                (document.recognised, "sum"),
            )
        )
        before += metrics.keyword_errors(document.manual.text, plain)
        after += metrics.keyword_errors(document.manual.text, filtered)
        lost += metrics.lost_keywords(manual, plain, filtered)
    (row,) = results(cli, "coherence", path)
    assert (row["kWER before"], row["kWER after"], row["lost"]) == (
        before.percent,
        after.percent,
        lost.percent,
    )


def test_the_default_threshold_halves_the_errors_of_the_clean_articles(cli, data):
    (row,) = results(cli, "coherence", data / "recognition-errors" / "articles-sphinx-clean.jsonl.xz")
    assert row["cut"] >= 45 and row["lost"] <= 30


@pytest.mark.parametrize(
    ("experiment", "row", "message"),
    [
        ("keyphrases", {"text": SAID}, 'record 1 has no "keyphrases"'),
        ("keyphrases", {"text": SAID, "keyphrases": "a, b"}, "a list of text"),
        ("keyphrases", {"keyphrases": ["a"]}, 'record 1 has no "text"'),
        ("wer", {"reference": SAID}, 'record 1 has no "hypothesis"'),
        ("wer", {"reference": SAID, "words": [["a", "soon"]]}, "[text, start, end, confidence]"),
        (
            "coherence",
            {"reference": "Katze", "hypothesis": "Katze", "language": "de"},
            "no background model for 'de'",
        ),
    ],
)
def test_a_bad_record_is_named(cli, tmp_path, experiment, row, message):
    outcome = cli("evaluate", experiment, write_lines(tmp_path / "bad.jsonl", row))
    assert outcome.returncode == 1 and message in outcome.stderr


@pytest.mark.parametrize("name", ["labels.json", "labels.jsonl"])
def test_labels_saved_as_one_array(tmp_path, name):
    records = [
        {"id": "a", "text": SAID, "keyphrases": ["nurse"]},
        {"id": "b", "text": "Oak.", "keyphrases": ["oak"]},
    ]
    (tmp_path / name).write_text(json.dumps(records, indent=2))
    assert [(one.id, one.keyphrases) for one in read_labelled(tmp_path / name)] == [
        ("a", ("nurse",)),
        ("b", ("oak",)),
    ]


def test_an_empty_list_of_labels_is_named(tmp_path):
    (tmp_path / "talk.txt").write_text(SAID)
    (tmp_path / "talk.key").write_text("\n")
    with pytest.raises(earmark.InputError, match=r"talk\.key: holds no keyphrases"):
        read_labelled(tmp_path)
