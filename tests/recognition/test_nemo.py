"""NeMo's models, through onnx-asr's own loading and decoding, on small models that really listen."""

import json
import shutil
import sys
from itertools import pairwise
from types import SimpleNamespace

import huggingface_hub
import numpy as np
import onnxruntime
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nemo_models import RATE, TOKEN_SECONDS, WORDS, say, write_model
from sound import TINY, write

import earmark
from earmark import Library, ModelError, OptionError
from earmark.audio.activity import measure
from earmark.library import indexing
from earmark.recognition.nemo import cuda, recogniser
from earmark.recognition.nemo.catalogue import LISTED, is_nemo
from earmark.recognition.nemo.network import Token
from earmark.recognition.nemo.timing import timed_words
from earmark.recognition.registry import load_recogniser

DECODERS = ["ctc", "rnnt", "tdt"]
SCRIPT = [(0.83, "solar"), (1.31, "sail."), (3.21, "wind")]
SAID = "solar sail. wind"
SOUND = say(SCRIPT, 5)
ACTIVITY = measure(SOUND)


@pytest.fixture
def model(tmp_path):
    return write_model(tmp_path / "model", "tdt")


@pytest.fixture
def talk(tmp_path):
    return write(tmp_path / "talk.wav", SOUND)


def respell(folder, wind):
    vocabulary = folder / "vocab.txt"
    vocabulary.write_bytes(vocabulary.read_bytes().replace(b"wind", wind.encode()))


def hear(name, sound=SOUND, language="en"):
    return load_recogniser(name, 1).recognise(sound, language, ())


@pytest.mark.parametrize("decoder", DECODERS)
def test_a_long_recording_gets_its_words_at_their_times(decoder, tmp_path):
    script = [(2.37 * turn + 0.5, word) for turn, word in enumerate(["solar", "wind", "sail"] * 10)]
    folder = write_model(tmp_path, decoder)
    words = earmark.transcribe((say(script, 72), RATE), model=folder, language="en", intonation=False).words
    assert [word.text for word in words] == [word for _, word in script]
    for word, (start, text) in zip(words, script, strict=True):
        assert (word.start, word.end) == pytest.approx(
            (start, start + len(WORDS[text]) * TOKEN_SECONDS), abs=0.06
        )


@pytest.mark.parametrize("decoder", DECODERS)
def test_a_faint_word_is_less_sure(decoder, tmp_path):
    sound = say([(0.8, "wind"), (1.6, "sail"), (2.4, "wind", 0.0015)], 8)
    clear, _, faint = hear(write_model(tmp_path, decoder), sound).words
    assert 0 < faint.confidence < clear.confidence - 0.05
    assert 0.9 < clear.confidence <= 1


@pytest.mark.parametrize("decoder", DECODERS)
@pytest.mark.parametrize("length", [0, 200, 1600, 3 * RATE])
def test_silence_has_no_words(decoder, length, tmp_path):
    assert not hear(write_model(tmp_path, decoder), np.zeros(length, np.float32), None).words


def test_words_with_no_pause_between_them_meet(model):
    solar, sail, _ = hear(model).words
    assert solar.end == sail.start == pytest.approx(1.31, abs=0.1)


@pytest.mark.parametrize(
    ("pieces", "words"),
    [
        (["<|en|>", " It", "'s", " ", "4", "2", " %", "."], ["It's", "42%."]),
        ([" R", " &", " D", " <unk>", " ¿", "Qué", "?"], ["R &", "D", "¿Qué?"]),
        ([" ", "太陽", "帆", "。"], ["太陽", "帆。"]),
    ],
)
def test_tokens_are_joined_into_words(pieces, words):
    tokens = [Token(piece, 0.08 * place, 0.5) for place, piece in enumerate(pieces)]
    assert [word.text for word in timed_words(tokens, ACTIVITY)] == words


def test_late_and_doubtful_punctuation_changes_neither_end_nor_confidence():
    [word] = timed_words([Token(" wi", 3.28, 0.5), Token("nd", 3.36, 0.5), Token(".", 4.8, 0.1)], ACTIVITY)
    assert (word.start, word.end, word.confidence) == pytest.approx((3.21, 3.45, 0.25), abs=0.04)


@given(st.lists(st.tuples(st.integers(0, 63), st.sampled_from([" a", "b", ".", " ", " -"])), max_size=40))
def test_words_keep_their_order_and_stay_in_the_window(heard):
    words = timed_words([Token(text, 0.08 * frame, 0.9) for frame, text in sorted(heard)], ACTIVITY)
    times = [0, *(time for word in words for time in (word.start, word.end)), 5]
    assert all(earlier <= later for earlier, later in pairwise(times))
    assert sum(map(str.isalpha, "".join(word.text for word in words))) == sum(
        t in (" a", "b") for _, t in heard
    )


def test_the_command_ranks_with_a_vocabulary_and_aligns_a_script(cli, model, talk, tmp_path):
    (tmp_path / "terms.txt").write_text("Zorblax\n")
    respell(model, "zorblacks")
    run = cli(talk, "--model", model, "--device", "CPU", "--vocabulary", tmp_path / "terms.txt", "-f", "json")
    assert {"solar sail", "Zorblax"} <= {phrase["text"] for phrase in json.loads(run.stdout)["keyphrases"]}
    (tmp_path / "script.txt").write_text("Solar sail. Zorblax!")
    words = earmark.transcribe(talk, model=model, transcript=tmp_path / "script.txt").words
    assert [word.start for word in words] == pytest.approx([start for start, _ in SCRIPT], abs=0.1)


def test_cached_speech_needs_no_weights_until_they_change(model, talk, monkeypatch):
    first = earmark.transcribe(talk, model=model)
    with monkeypatch.context() as patch:
        patch.setattr(recogniser, "load_network", lambda *_: pytest.fail("the weights were loaded"))
        assert earmark.transcribe(talk, model=model, vocabulary=["Ceph"]).words == first.words
    respell(model, "breeze")
    assert earmark.transcribe(talk, model=model).text == "solar sail. breeze"


def test_a_library_holds_one_copy_of_the_model_and_forgets_the_device(model, talk, tmp_path, monkeypatch):
    shutil.copy(talk, tmp_path / "other.wav")
    workers, run_tasks = [], indexing.run_tasks
    monkeypatch.setattr(
        indexing,
        "run_tasks",
        lambda *tasks, **how: workers.append(how["processes"]) or run_tasks(*tasks, **how),
    )
    library, talks = Library(tmp_path / "library.sqlite"), (talk, tmp_path / "other.wav")
    assert not library.index(*talks, model=model, threads=2).failed
    assert (library.result(1).transcript.text, workers[0]) == (SAID, 1)
    assert len(library.index(*talks, device="cuda").unchanged) == 2


def test_floats_are_preferred_to_8_bits(model):
    write_model(model, "tdt", int8=True, gain=0)
    assert (hear(model).text, hear(f"{model}:int8").text) == (SAID, "")
    (model / "encoder-model.onnx").unlink()
    assert hear(model).text == ""


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("config.json", None, "needs a config.json whose model_type"),
        ("config.json", b'{"model_type": "nemo-conformer-aed"}', "no times"),
        ("config.json", b'{"model_type": "nemo-conformer-tdt"}', "cannot be run"),
        ("vocab.txt", None, "lacks vocab.txt"),
        ("vocab.txt", b"", "cannot be run"),
        ("decoder_joint-model.onnx", None, "lacks decoder_joint-model.onnx"),
        ("encoder-model.onnx", b"torn", "cannot be run"),
        ("encoder-model.onnx.data", None, "encoder-model.onnx.data"),
        ("encoder-model.onnx.data", b"\xff" * 9999, "not numbers"),
    ],
    ids=range(9),
)
def test_a_broken_folder_gets_one_line(file, content, message, model, talk, cli):
    (model / file).unlink()
    if content is not None:
        (model / file).write_bytes(content)
    run = cli(talk, "--model", model)
    [line] = run.stderr.splitlines()
    assert (run.returncode, message in line) == (1, True), line


def test_the_missing_extra_is_named(talk, cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnx_asr", None)
    for module in ("network", "recogniser"):
        monkeypatch.delitem(sys.modules, f"earmark.recognition.nemo.{module}")
    assert 'pip install ".[nemo]"' in cli(talk, "--model", "parakeet").stderr


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """Every repository holds `folder`. It notes what is `fetched`, and has lost whatever is `down`."""
    folder = write_model(write_model(tmp_path / "remote", "tdt"), "tdt", int8=True)
    state = SimpleNamespace(folder=folder, fetched=[], down=set())

    def model_info(repository, timeout):
        if "everything" in state.down:
            raise ConnectionError
        return SimpleNamespace(
            sha="0", siblings=[SimpleNamespace(rfilename=f.name) for f in folder.iterdir()]
        )

    def download(repository, file, revision=None, local_dir=tmp_path / "cache"):
        if file in state.down:
            raise ConnectionError
        state.fetched.append(file)
        local_dir.mkdir(parents=True, exist_ok=True)
        return str(shutil.copy(folder / file, local_dir))

    def cached(repository, file):
        return str(path) if (path := tmp_path / "cache" / file).exists() else None

    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path / "assets"))
    monkeypatch.setattr(huggingface_hub, "model_info", model_info)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", cached)
    return state


@pytest.mark.parametrize(
    "name", ["parakeet", "parakeet:int8", "nvidia/parakeet-tdt-0.6b-v2", "someone/tuned"]
)
def test_only_what_is_needed_is_fetched_and_only_once(name, hub):
    assert hear(name).text == SAID
    assert {"int8" in file for file in hub.fetched if ".onnx" in file} == {"int8" in name}
    hub.down.add("everything")
    assert hear(name).text == SAID


def test_a_download_that_broke_off_is_finished(hub):
    hub.down.add("encoder-model.onnx.data")
    with pytest.raises(ModelError, match=r"could not be fetched.*parakeet-tdt-0.6b-v3-onnx"):
        hear("parakeet")
    hub.down.clear()
    assert hear("parakeet").text == SAID


def test_other_models_are_left_to_their_own_family(hub):
    (hub.folder / "config.json").write_text('{"model_type": "whisper"}')
    assert not is_nemo("someone/tuned")


def test_canary_is_refused_before_it_is_fetched(hub):
    with pytest.raises(ModelError, match="no times"):
        hear("nemo-canary-1b-v2")
    assert not hub.fetched


def test_the_names_are_those_of_onnx_asr():
    from onnx_asr.resolver import model_repos

    theirs = {name: repository for name, repository in model_repos.items() if name.startswith("nemo-")}
    assert {name: listed.repository for name, listed in LISTED.items()} == theirs


def test_the_language_is_the_models_own_or_read_from_the_words(hub):
    with pytest.raises(OptionError, match="has no language 'ja'; it has bg, cs"):
        hear("parakeet", language="ja")
    respell(hub.folder, "und▁das▁ist▁nicht▁schön")
    assert hear("nemo-parakeet-tdt-0.6b-v2", language=None).language == "en"
    assert hear(hub.folder, language=None).language == "de"


@pytest.fixture
def providers(monkeypatch):
    """What ONNX Runtime says that it has. It can load no more than it really has."""
    if "CUDAExecutionProvider" in (listed := onnxruntime.get_available_providers()):
        pytest.skip("this is the GPU build")
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: listed)
    cuda.require_cuda.cache_clear()
    return listed


@pytest.mark.parametrize("command", [[], ["transcribe"], ["serve", "--port", "0"]])
def test_a_missing_gpu_is_an_error(command, providers, model, talk, cli):
    inputs = [] if "serve" in command else [talk]
    run = cli(*command, *inputs, "--model", model, "--device", "cuda")
    assert (run.returncode, run.stdout) == (2, "")
    assert "pip uninstall onnxruntime onnxruntime-gpu" in run.stderr


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_provider_that_is_listed_but_does_not_load_is_an_error(providers, model, talk):
    earmark.transcribe(talk, model=model)  # Not even the cache hides it.
    providers.append("CUDAExecutionProvider")
    with pytest.raises(OptionError, match="device cuda cannot be used"):
        earmark.transcribe(talk, model=model, device="cuda")


def test_a_gpu_that_fails_is_reported_in_nvidias_words(providers, monkeypatch):
    def fail(*_, **__):
        raise RuntimeError(
            "/src/call.cc:9 CudaCall(T, int) [with T = e;] CUDA failure 100: no device ; GPU=-1"
        )

    providers.append("CUDAExecutionProvider")
    monkeypatch.setattr(onnxruntime, "InferenceSession", fail)
    with pytest.raises(OptionError, match="used: CUDA failure 100: no device: check that nvidia-smi"):
        cuda.require_cuda()


def test_other_recognisers_and_devices_are_refused(model, talk):
    with pytest.raises(OptionError, match="runs on the CPU alone"):
        earmark.transcribe(talk, model=TINY, device="cuda")
    with pytest.raises(OptionError, match="a recogniser of your own"):
        earmark.transcribe(talk, model=load_recogniser(model), device="cuda")
    with pytest.raises(OptionError, match="device must be one of cpu, cuda"):
        earmark.transcribe(talk, device="gpu")
