"""Untimed scripts with their recordings, as users give them."""

import shutil

import numpy as np
import pytest
from sound import TINY, load, melody

import earmark
from earmark import export
from earmark.audio import RATE
from earmark.audio.recording import Recording
from earmark.audio.spots import speech_within
from earmark.inputs import find_items
from earmark.transcripts.plain import from_text

OTHER = "Glaciers carve deep valleys as they creep downhill, and leave ridges of gravel behind them. " * 12


@pytest.fixture(scope="module")
def script(example):
    return example.with_name("solar-sail-script.txt")


def test_a_script_gets_times_tones_and_subtitles(example, script):
    result = earmark.extract(example, transcript=script, model=TINY)
    assert [word.text for word in result.words] == script.read_text("utf-8").split()
    assert not result.transcript.warnings and result.transcript.captions == script.name
    assert np.mean([word.tone is not None for word in result.words]) > 0.8
    assert all(mention.start is not None for phrase in result.keyphrases for mention in phrase.mentions)
    assert "solar storms" in export.render(result.transcript, "srt")
    # The example has a third of a second of silence before each sentence.
    sound = np.abs(load(example))
    for before, word in zip(result.words, result.words[1:], strict=False):
        if before.text.endswith("."):
            pause = sound[round((word.start - 0.5) * RATE) : round((word.start + 0.1) * RATE)]
            assert pause[: len(pause) // 1600 * 1600].reshape(-1, 1600).max(1).min() < 0.005, word


def test_a_word_does_not_end_at_a_fricative(example):
    words = earmark.transcribe(example, model=TINY).words
    lengths = [word.end - word.start for word in words if word.text.startswith("spacecraft")]
    assert lengths and min(lengths) > 0.35


def test_an_intro_of_music_gets_none_of_the_words(example, script):
    sound = np.concatenate([melody(20), load(example)[: 10 * RATE]])
    text = "Theme tune, then fade under the voice.\n\n" + script.read_text("utf-8")
    words = earmark.transcribe((sound, RATE), transcript=from_text(text), model=TINY).words
    assert [word.start for word in words[:7]] == [None] * 7 and words[-1].start is None
    assert words[7].start == pytest.approx(20.35, abs=0.3)
    music, speech = speech_within(Recording.from_samples(sound, RATE), [(2, 18), (21, 23)])
    assert sum(end - start for start, end in music) < 1 < sum(end - start for start, end in speech)


def test_another_recordings_script_gets_a_notice(example):
    transcript = earmark.transcribe(example, transcript=from_text(OTHER), model=TINY)
    assert transcript.text == OTHER.strip() and all(word.start is None for word in transcript.words)
    assert transcript.warnings == (
        "the transcript was not aligned with the sound: it is not what is said there",
    )


def test_a_script_beside_a_recording_is_used_only_if_it_is_what_is_said(example, script, tmp_path):
    for name, text in (("right", script.read_text("utf-8")), ("wrong", OTHER)):
        shutil.copy(example, tmp_path / f"{name}.opus")
        (tmp_path / f"{name}.txt").write_text(text, "utf-8")
    right, wrong = earmark.transcribe_many(find_items([tmp_path]), model=TINY)
    assert right.captions == "right.txt" and right.words[-1].end > 55
    assert wrong.warnings == ("recognised the speech, as wrong.txt is not what is said",)
    assert wrong.recogniser == TINY and "Glaciers" not in wrong.text


def test_with_no_model_the_words_are_kept_without_times(example, script):
    transcript = earmark.transcribe(example, transcript=script, model="./no such model", intonation=False)
    assert transcript.text.split() == script.read_text("utf-8").split()
    assert "was not aligned with the sound: model ./no such model" in transcript.warnings[0]


def test_tones_shows_a_scripts_words(cli, example, script):
    done = cli("tones", example, "--transcript", script, "--recogniser", TINY, "-f", "csv")
    assert "solar storms" in done.stdout and not done.stderr
