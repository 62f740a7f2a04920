import csv
import io
import json
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from praatio import textgrid

from earmark.evaluation.intonation_overlap import overlaps
from earmark.formatting.textgrid import to_textgrid

TONES = ["fall", "rise", "fall-rise"]
SPANS = [(0.3, 0.8), (1.4, 1.9), (2.5, 3.0)]


def tier(*labels):
    return [(*span, label) for span, label in zip(SPANS, labels, strict=True)]


@pytest.fixture
def clip(tmp_path, voice, save):
    return save(tmp_path / "clips" / "clip.wav", np.concatenate([voice(tone) for tone in TONES]))


@pytest.fixture
def words(tmp_path):
    path = tmp_path / "words.TextGrid"
    path.write_text(to_textgrid({"words": tier("enzymes", "=$a^$<b>", "proteins")}))
    return path


def test_json_holds_moves_units_and_settings(cli, clip):
    found = json.loads(cli("tones", clip, "-f", "json", "--pitch-floor", 70, "--threshold", 0.5).stdout)
    assert [move["tone"] for move in found["moves"]] == [unit["tone"] for unit in found["units"]] == TONES
    assert set(found["moves"][0]) == {"start", "end", "tone", "correlation", "strength"}
    assert found["settings"].items() >= {"pitch_floor": 70, "threshold": 0.5, "model": "polynomial"}.items()


def test_every_format_shows_tones_words_and_settings(cli, clip, words, tmp_path):
    paths = {kind: tmp_path / f"out.{kind}" for kind in ("txt", "csv", "TextGrid", "svg", "png")}
    outputs = [part for path in paths.values() for part in ("-o", path)]
    assert cli("tones", clip, "--transcript", words, "--min-leg", 2.5, *outputs).returncode == 0
    assert paths["txt"].read_text().splitlines()[4].split()[3::2] == ["fall", "enzymes"]
    rows = list(csv.DictReader(io.StringIO(paths["csv"].read_text("utf-8-sig"))))
    assert [(row["tone"], row["words"], row["min_leg"]) for row in rows if row["kind"] == "unit"][1] == (
        "rise",
        "'=$a^$<b>",
        "2.5",
    )
    grid = textgrid.openTextgrid(str(paths["TextGrid"]), includeEmptyIntervals=False)
    assert [entry.label for entry in grid.getTier("units").entries] == TONES
    assert {"=$a^$<b>", "fall-rise"} <= set(ElementTree.parse(paths["svg"]).getroot().itertext())
    assert all(b"min_leg=2.5" in paths[kind].read_bytes() for kind in ("txt", "TextGrid", "svg", "png"))


def test_a_folder_is_mirrored_and_a_bad_file_stops_nothing_else(cli, clip, voice, save, tmp_path):
    save(clip.parent / "deep" / "clip.wav", voice("rise"))
    (clip.parent / "broken.mp3").write_bytes(bytes(100))
    done = cli("tones", clip.parent, "-o", tmp_path / "out", "-f", "json")
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "broken.mp3" in done.stderr
    assert len(json.loads((tmp_path / "out/deep/clip.json").read_text())["units"]) == 1
    assert len(json.loads((tmp_path / "out/clip.json").read_text())["units"]) == 3


def test_a_folder_makes_one_table(cli, clip, voice, save, tmp_path):
    save(clip.with_name("other.wav"), voice("rise"))
    assert cli("tones", clip.parent, "-o", tmp_path / "all.csv").returncode == 0
    rows = csv.DictReader(io.StringIO((tmp_path / "all.csv").read_text("utf-8-sig")))
    assert [row["tone"] for row in rows if row["kind"] == "unit"] == [*TONES, "rise"]


def test_a_researchers_textgrid_is_not_overwritten(cli, clip):
    mine = clip.with_suffix(".TextGrid")
    mine.write_text(text := to_textgrid({"tones": tier(*TONES)}))
    done = cli("tones", clip, "-o", clip.parent, "-f", "textgrid")
    assert (done.returncode, mine.read_text()) == (1, text)


@pytest.mark.parametrize("format", ["json", "csv", "textgrid", "svg"])
def test_silence_gives_a_notice(cli, save, tmp_path, format):
    done = cli("tones", save(tmp_path / "quiet.wav", np.zeros(8000)), "-f", format)
    assert done.returncode == 0
    assert "no speech" in done.stderr


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--pitch-floor", 900], "pitch floor"),
        (["--model", "bezier"], "four-point"),
        (["-f", "svg", "--start", 99], "nothing to draw"),
        (["--start", 1], "pictures only"),
        (["-o", "tones.doc"], "names no format"),
    ],
)
def test_wrong_options_are_explained(cli, clip, flags, message):
    done = cli("tones", clip, *flags)
    assert done.returncode
    assert message in done.stderr


def test_without_audio_it_says_so(cli, words):
    for command in (["tones", words], [words, "--method", "intonation"]):
        done = cli(*command)
        assert done.returncode
        assert "audio" in done.stderr


@pytest.mark.parametrize("method", ["intonation", "tone-moves"])
def test_the_method_works_with_given_words(cli, clip, words, method):
    found = json.loads(cli(clip, "--transcript", words, "--method", method, "-f", "json").stdout)
    assert found["keyphrases"][0]["text"] == "enzymes"
    assert found["keyphrases"][0]["mentions"][0]["tone"] == "fall"


def test_recall_on_a_tier_of_intervals(cli, clip):
    labels = [*tier("Falling", "level", "\\/"), (3.1, 3.3, "rise")]
    clip.with_suffix(".TextGrid").write_text(to_textgrid({"words": tier("a", "b", "c"), "Tones": labels}))
    for result in json.loads(cli("evaluate", "tones", clip, "-f", "json").stdout)["results"]:
        assert (result["tones"], result["recall"]) == (4, 50)
        assert result["confusion"]["level"]["rise"] == result["confusion"]["rise"]["none"] == 1


def test_recall_on_a_tier_of_points(cli, clip):
    grid = textgrid.Textgrid()
    grid.addTier(textgrid.PointTier("brazil", [(0.5, "fall"), (1.6, "fall")], 0, 3.3))
    grid.save(str(clip.with_suffix(".TextGrid")), "short_textgrid", includeBlankSpaces=True)
    assert cli("evaluate", "tones", clip).stdout.splitlines()[1].split()[-3:] == ["2", "50.0%", "50.0%"]


def test_recall_on_clips_sorted_into_folders(cli, voice, save, tmp_path):
    for tone in TONES:
        save(tmp_path / "fall" / f"{tone}.wav", voice(tone))
    assert cli("evaluate", "tones", tmp_path).stdout.splitlines()[1].split()[-3:] == ["3", "33.3%", "33.3%"]


def test_an_unknown_label_is_named(cli, clip):
    assert "has no labels" in cli("evaluate", "tones", clip).stderr
    clip.with_suffix(".TextGrid").write_text("")
    assert "is empty" in cli("evaluate", "tones", clip).stderr
    clip.with_suffix(".TextGrid").write_text(to_textgrid({"tones": tier("fall", "H*", "rise")}))
    assert "'H*' at 1.9 s" in cli("evaluate", "tones", clip).stderr


def test_overlaps_ignore_case_and_inflection():
    lists = {"a": ["Solar sails", "mast"], "b": ["solar sail", "solar sails"], "c": ["sail"]}
    assert overlaps(lists) == {"a": 2, "b": 1, "c": 1, "a ∩ b": 1, "a ∩ c": 0, "b ∩ c": 0, "in all": 0}
    assert overlaps(lists, by_word=True)["in all"] == 1


def test_overlap_with_a_researchers_lists(cli, clip, words, tmp_path):
    (tmp_path / "mine.txt").write_text("Enzyme\nmembranes\n")
    (tmp_path / "watson.txt").write_text("enzymes, protein\n")
    flags = ["--reference", tmp_path / "mine.txt", "--list", tmp_path / "watson.txt", "--transcript", words]
    total = json.loads(cli("evaluate", "overlap", clip, *flags, "-f", "json").stdout)["total"]
    assert (total["reference"], total["reference ∩ intonation"], total["watson ∩ intonation"]) == (2, 1, 2)


def test_tones_reads_standard_input_and_one_side(clip):
    command = [sys.executable, "-m", "earmark", "tones", "-", "--channel", "left", "-f", "json"]
    found = json.loads(subprocess.run(command, input=clip.read_bytes(), capture_output=True).stdout)
    assert (found["source"], [unit["tone"] for unit in found["units"]]) == ("stdin", TONES)


def test_a_second_run_replaces_the_first_runs_outputs(cli, clip, tmp_path):
    flags = [part for kind in ("table", "json", "csv", "textgrid", "png", "svg") for part in ("-f", kind)]
    for _ in range(2):
        assert cli("tones", clip.parent, "-o", tmp_path / "out", *flags).returncode == 0
