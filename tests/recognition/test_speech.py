"""Real Whisper on real sound."""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import pairwise

import jiwer
import numpy as np
import pytest
from scipy import signal
from sound import TINY, load, melody, onsets, silence, write

import earmark
from earmark.audio import RATE
from earmark.recognition.whisper import Whisper, recogniser
from earmark.recognition.whisper.prepared import prepare

OPENING = "Engineers have long dreamed of a spacecraft that needs no fuel. A solar sail comes close."


def wer(expected, heard):
    return jiwer.wer(*(" ".join(re.findall(r"\w+", text.lower())) for text in (expected, heard)))


@pytest.fixture(scope="module")
def script(example):
    return example.with_name("solar-sail-script.txt").read_text()


def test_words_have_times_and_confidences(whole, script, speech):
    assert wer(script, whole.text) < 0.1
    assert (whole.language, whole.recogniser) == ("en", TINY)
    assert whole.duration == pytest.approx(len(speech) / RATE, abs=0.001)
    assert all(word.start < word.end and 0 < word.confidence <= 1 for word in whole.words)
    assert all(word.end <= following.start + 0.021 for word, following in pairwise(whole.words))


@pytest.mark.parametrize(
    "sound",
    [
        silence(0),
        silence(40),
        np.random.default_rng(0).normal(0, 0.1, 8 * RATE),
        np.random.default_rng(0).normal(0, 0.1, 8 * RATE) * (np.sin(np.arange(8 * RATE) / 1500) > 0),
        melody(10),
    ],
    ids=["nothing", "silence", "noise", "bursts", "music"],
)
def test_no_speech_gives_no_words_and_a_notice(sound, tmp_path, cli):
    path = write(tmp_path / "quiet.wav", np.concatenate([sound, silence(0.01)]))
    result = earmark.extract(path, model=TINY)
    assert (result.words, result.keyphrases) == ((), ())
    run = cli(path, "--model", TINY)
    assert run.returncode == 0
    assert "no speech" in run.stderr


@pytest.mark.parametrize("pause", [6, 50])
def test_speech_after_a_long_pause(opening, hear, pause):
    sound = np.concatenate([opening, silence(pause), opening])
    heard = hear(sound)
    assert wer(f"{OPENING} {OPENING}", heard.text) < 0.15
    resumed = next(word for word in heard.words if word.start > len(opening) / RATE)
    assert resumed.start == pytest.approx(len(opening) / RATE + pause + onsets(opening)[0], abs=0.5)


def test_quiet_speech(opening, hear):
    assert wer(OPENING, hear(opening / 500).text) < 0.15


def test_telephone_speech(opening, hear):
    band = signal.sosfilt(signal.butter(6, [300, 3400], "bandpass", fs=RATE, output="sos"), opening)
    heard = hear(band[::2], 8000)
    assert wer(OPENING, heard.text) < 0.2
    assert heard.words[0].start == pytest.approx(onsets(opening)[0], abs=0.5)


def test_dense_speech_loses_nothing_where_windows_end(speech, hear, script):
    frames = speech[: len(speech) // 320 * 320].reshape(-1, 320)
    sounding = np.convolve(np.abs(frames).max(1) > 0.02, np.ones(3), "same") > 0
    assert wer(script, hear(frames[sounding].ravel()).text) < 0.12


def test_channels_that_cancel(opening, hear):
    assert wer(OPENING, hear(np.stack([opening, -opening])).text) < 0.15


def test_each_channel_is_a_speaker(opening, hear):
    gap = np.zeros_like(opening)
    call = np.stack([np.concatenate([gap, opening]), np.concatenate([opening, gap])])
    speakers = [word.speaker for word in hear(call, channel="each").words]
    assert speakers == sorted(speakers, reverse=True)
    assert set(speakers) == {"Channel 1", "Channel 2"}
    assert hear(call, channel=1).words[0].start > len(opening) / RATE
    mono = hear(np.stack([opening, opening]), channel="each")
    assert mono.text == hear(opening).text
    assert any("--speakers" in notice for notice in mono.warnings)
    assert not any("--speakers" in notice for notice in hear(call, channel="each").warnings)


def test_a_jingle_is_passed_over(opening, hear):
    heard = hear(np.concatenate([melody(35) / 2, opening]))
    assert heard.language == "en"
    assert wer(OPENING, heard.text) < 0.15
    assert heard.words[0].start == pytest.approx(35 + onsets(opening)[0], abs=0.5)


def test_language_is_judged_from_speech_throughout(data, speech, hear):
    german = load(data / "languages" / "de-000.ogg")
    assert hear(german).language == "de"
    assert hear(np.concatenate([german, silence(12), speech])).language == "en"
    assert hear(german, language="nl").language == "nl"


def test_an_unknown_language_is_refused(opening, hear):
    with pytest.raises(earmark.OptionError, match="no language 'xx'"):
        hear(opening, language="xx")


def test_the_same_words_alone_in_a_batch_and_from_threads(speech, whole, hear, tiny):
    clips = [speech[start * RATE : (start + 4 + start % 7) * RATE] for start in range(0, 60, 6)]
    alone = [hear(clip) for clip in clips]
    sources = [(clip, RATE) for clip in [speech, *clips, speech]]
    assert list(earmark.transcribe_many(sources, model=tiny, cache=False)) == [whole, *alone, whole]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(hear, clips)) == alone


@pytest.mark.parametrize("looped", [False, True], ids=["early stop", "loop"])
def test_recovery_from_a_failed_pass(speech, hear, monkeypatch, looped):
    """The first pass is spoilt after six tokens; every retry is the model's own."""
    clip = speech[: 19 * RATE]
    expected = hear(clip).text
    real, passes = recogniser.write_down, []

    def spoilt(*arguments):
        draft = yield from real(*arguments)
        passes.append(draft)
        cut = {
            "tokens": draft.tokens[:6],
            "confidences": draft.confidences[:6],
            "attention": draft.attention[:7],
        }
        return replace(draft, **cut, looped=looped) if len(passes) == 1 else draft

    monkeypatch.setattr(recogniser, "write_down", spoilt)
    assert wer(expected, hear(clip).text) < 0.12
    assert len(passes) > 1


def test_a_sentence_that_really_is_repeated_stays(opening, hear):
    assert wer(" ".join([OPENING] * 4), hear(np.tile(opening, 4)).text) < 0.15


def test_rescoring_prefers_what_was_said(opening, tiny):
    texts = ["Engineers have long dreamed", "Engineers have long screamed", "Pioneers have long dreamed"]
    scores = tiny.rescore(opening, texts, "en")
    assert scores[0] > max(scores[1:]) + 1
    assert scores == [tiny.rescore(opening, [text], "en")[0] for text in texts]


def test_one_callers_error_spares_the_rest_of_its_batch(speech, whole, hear, tiny, monkeypatch):
    def failing(*arguments):
        yield from real(*arguments)
        raise ZeroDivisionError

    assert tiny.rescore(speech[: 2 * RATE], [""], "en") == [0.0]
    real = recogniser.score_texts
    monkeypatch.setattr(recogniser, "score_texts", failing)
    with ThreadPoolExecutor(1) as pool:
        other = pool.submit(hear, speech)
        for text in ["", "Engineers have"] * 3:
            with pytest.raises(ZeroDivisionError):
                tiny.rescore(speech[: 2 * RATE], [text], "en")
        assert other.result() == whole


@pytest.mark.parametrize("code", ["nb", "jv", "fil", "fil-PH", "swe"])
def test_a_language_is_known_by_any_of_its_codes(opening, code):
    heard = earmark.transcribe((opening[: 2 * RATE], RATE), model=TINY, language=code)
    assert heard.language == {"fil-PH": "fil", "swe": "sv"}.get(code, code)


def test_a_fine_tunes_own_language_is_obeyed(opening, hear):
    graphs = prepare(TINY)
    dutch = Whisper("dutch", replace(graphs, spec=replace(graphs.spec, language="nl")), 1)
    assert hear(opening, model=dutch).language == "nl"
    assert hear(opening, model=dutch, language="en").language == "en"


def test_odd_media_give_a_result_or_one_line(data):
    files = sorted(file for file in (data / "media").iterdir() if file.stat().st_size < 1e6)
    outcomes = dict(zip((file.name for file in files), earmark.extract_many(files, model=TINY), strict=True))
    for name, outcome in outcomes.items():
        assert isinstance(outcome, earmark.Result) or (name in str(outcome) and "\n" not in str(outcome))
    for name in ("music.mp3", "bach.ogg", "silence.wav", "test1_empty.wav", "big_buck_bunny_small.mp4"):
        assert outcomes[name].words == ()
    assert outcomes["wrong_extension.aac"].words == outcomes["format_test.m4a"].words != ()


def test_a_file_with_no_sound_fails_alone(opening, tmp_path, cli):
    files = write(tmp_path / "mute.mp4", video_seconds=2), write(tmp_path / "talk.wav", opening)
    run = cli("transcribe", *files, "--model", TINY)
    assert run.returncode == 1
    assert run.stderr == f"earmark: {files[0]}: it has no sound track\n"
    assert "spacecraft" in run.stdout
