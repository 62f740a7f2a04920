"""Other people's voice models, and the segmenter without a network."""

import os
import shutil
import subprocess

import numpy as np
import pytest
from onnx import TensorProto, helper, save
from sound import tone

import earmark
from earmark import ModelError
from earmark.voices.embedder import Embedder
from earmark.voices.files import find_model, public_name
from earmark.voices.filterbank import log_mel
from earmark.voices.models import SEGMENTER, SHIPPED


def write_model(path, name="feats", shape=("pieces", "frames", 80)):
    """Shaped like WeSpeaker's. A voice's vector is the peak of each band."""
    nodes = [helper.make_node("ReduceMax", [name], ["embs"], axes=[1], keepdims=0)]
    given = helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)
    wanted = helper.make_tensor_value_info("embs", TensorProto.FLOAT, None)
    graph = helper.make_graph(nodes, "bands", [given], [wanted])
    save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), path)
    return path


@pytest.mark.parametrize(
    ("name", "batch", "taper"), [("feats", "pieces", "hamming"), ("feature", 1, "povey")]
)
def test_other_models_get_the_features_that_they_learnt_from(tmp_path, name, batch, taper):
    embedder = Embedder(write_model(tmp_path / "bands.onnx", name, (batch, "frames", 80)))
    pieces = np.random.default_rng(0).normal(9, 2, (3, 100, 80)).astype(np.float32)
    peaks = pieces.max(axis=1) - pieces.mean(axis=1)
    assert embedder.taper == taper
    assert embedder.vectors(pieces) == pytest.approx(peaks / np.linalg.norm(peaks, axis=1)[:, None], abs=1e-4)


def test_a_models_folder_stays_private(sound, unnamed, tmp_path):
    model = write_model(tmp_path / "bands.onnx")
    for given, name in [(model, "bands.onnx"), (str(model), "bands.onnx"), (tmp_path, tmp_path.name)]:
        result = earmark.extract(sound, transcript=unnamed, speakers=2, speaker_model=given, intonation=False)
        assert {word.speaker for word in result.words} == {"Speaker 1", "Speaker 2"}
        assert result.settings["speaker_model"] == name


def test_a_folder_copied_on_a_mac_holds_one_model(tmp_path):
    model = write_model(tmp_path / "bands.onnx")
    (tmp_path / "._bands.onnx").write_bytes(bytes(82))
    assert find_model(tmp_path, "") == model


def test_an_empty_name_is_not_the_current_folder(tmp_path, monkeypatch):
    write_model(tmp_path / "bands.onnx")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ModelError, match="cannot be empty"):
        find_model("", "")


def test_no_output_replaces_the_model(recording, cli, tmp_path):
    model = write_model(tmp_path / "bands.onnx")
    before = model.read_bytes()
    done = cli("transcribe", recording, "--speakers", 2, "--speaker-model", model, "-f", "txt", "-o", model)
    assert done.returncode
    assert "input" in done.stderr
    assert model.read_bytes() == before


def test_each_model_has_its_own_entry_in_the_cache(sound, unnamed, tmp_path):
    model = shutil.copy(SHIPPED, tmp_path / "model.onnx")
    earmark.transcribe(sound, transcript=unnamed, speakers=2, speaker_model=model)
    model.write_bytes(model.read_bytes()[:9999])
    with pytest.raises(ModelError, match="is damaged, or is not a WeSpeaker"):
        earmark.transcribe(sound, transcript=unnamed, speakers=2, speaker_model=model)


def test_cam_plus_plus(sound, unnamed, truth):
    if not (model := os.environ.get("EARMARK_TEST_SPEAKER_MODEL")):
        pytest.skip("EARMARK_TEST_SPEAKER_MODEL is not set")
    heard = earmark.transcribe(sound, transcript=unnamed, speakers="auto", speaker_model=model)
    pairs = {(word.speaker, true.speaker) for word, true in zip(heard.words, truth.words, strict=True)}
    assert pairs == {("Speaker 1", "Ann"), ("Speaker 2", "Bob")}


def test_a_wrong_model_is_named(sound, unnamed, tmp_path):
    write_model(tmp_path / "narrow.onnx", shape=("pieces", "frames", 40))
    write_model(tmp_path / "wide.onnx")
    (tmp_path / "empty").mkdir()
    for model, message in [
        (str(tmp_path / "gone.onnx"), "no such file"),
        (tmp_path / "empty", "holds no ONNX file"),
        (tmp_path, "several ONNX models"),
        (tmp_path / "narrow.onnx", "not a WeSpeaker"),
        (SEGMENTER, "not a WeSpeaker"),
    ]:
        with pytest.raises(ModelError, match=message):
            earmark.transcribe(sound, transcript=unnamed, speakers=2, speaker_model=model)


def test_a_hub_id_is_named_whole():
    assert (
        public_name("Wespeaker/wespeaker-voxceleb-resnet34-LM") == "Wespeaker/wespeaker-voxceleb-resnet34-LM"
    )
    assert public_name("private/model.onnx") == "model.onnx"


def test_offline_the_segmenter_comes_from_a_folder(recording, unnamed, command, tmp_path):
    earmark.export.write(unnamed, tmp_path / "words.json")
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "hub"), "EARMARK_CACHE": str(tmp_path)}

    def run(**more):
        words = ["transcribe", recording, "--transcript", tmp_path / "words.json", "--speakers", "2"]
        return subprocess.run(
            [*command, *words], env=os.environ | offline | more, capture_output=True, text=True
        )

    failed = run()
    assert failed.returncode
    assert "EARMARK_SEGMENTER" in failed.stderr
    assert "Traceback" not in failed.stderr
    assert "Speaker 2" in run(EARMARK_SEGMENTER=str(find_model(SEGMENTER, "").parent)).stdout


def test_the_filter_bank_is_kaldis():
    """The figures are kaldi-native-fbank's, without dither."""
    frame = log_mel(tone(1, 440) + tone(1, 3000) / 10)[50]
    assert frame[[13, 14, 15, 52, 53]] == pytest.approx([24.005, 24.756, 23.74, 24.192, 22.973], abs=0.01)
