"""Untimed scripts with their recordings, as users give them."""

import json
import shutil

import numpy as np
import pytest
from sound import TINY, load, melody

import earmark
from earmark import Library, export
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


def test_tones_says_why_a_script_in_a_folder_is_not_shown(cli, example, script, tmp_path):
    shutil.copy(example, tmp_path / "talk.opus")
    shutil.copy(script, tmp_path / "talk.txt")
    assert "talk.txt has no times; name it with --transcript" in cli("tones", tmp_path, "-f", "csv").stderr


UNSAID = (
    "Episode Twelve\n\nGlacier ice carves deep valleys. A moraine is what glacier ice leaves behind.",
    "Tidal turbines make power from the sea. Tidal turbines are a kind of underwater windmill.",
    "In conclusion, beekeeping depends on royal jelly. The queen eats royal jelly all her life.",
)


@pytest.fixture(scope="module")
def draft(example, script, tmp_path_factory):
    """A recording, beside a script that has passages which were cut at its start, middle and end."""
    folder, said = tmp_path_factory.mktemp("draft"), script.read_text("utf-8").strip().split("\n\n")
    text = "\n\n".join([UNSAID[0], *said[:2], UNSAID[1], *said[2:], UNSAID[2]])
    (folder / "talk.txt").write_text(text, "utf-8")
    return shutil.copy(example, folder / "talk.opus")


@pytest.fixture(scope="module")
def drafted(draft):
    options = {"model": TINY, "speakers": "auto", "corrections": ["Speaker 1 => Ann"], "top": 20}
    return earmark.extract(draft, transcript=draft.with_suffix(".txt"), **options)


def test_only_the_passages_that_were_cut_have_no_times(drafted):
    assert [word.text for word in drafted.words if word.start is None] == " ".join(UNSAID).split()
    [speaker] = drafted.speakers
    assert speaker.name == "Ann" and 50 < speaker.seconds < drafted.duration
    quotes = [phrase.quote for phrase in drafted.keyphrases if phrase.quote]
    assert {one.speaker for one in drafted.summary} == {one.speaker for one in quotes} == {"Ann"}
    assert all(one.start is not None for one in [*drafted.summary, *quotes])


@pytest.mark.parametrize("format", export.FORMATS)
def test_every_format_takes_words_that_were_never_said(drafted, format):
    kind, text = export.FORMATS[format], export.render(drafted, format)
    assert text and "None" not in text
    if kind.holds_words:
        assert "photons" in text and ("underwater" in text) != kind.needs_times
    if format == "audacity":
        assert "solar sail" in text and "turbines" not in text
    if format == "json":
        assert export.from_json(json.loads(text)).words == drafted.words


def test_tones_leaves_out_words_that_were_never_said(cli, draft, script):
    done = cli("tones", draft, "--transcript", draft.with_suffix(".txt"), "--recogniser", TINY, "-f", "json")
    assert [word["text"] for word in json.loads(done.stdout)["words"]] == script.read_text("utf-8").split()


def test_a_library_gives_no_false_time_for_words_that_were_never_said(draft, tmp_path):
    library = Library(tmp_path / "library.sqlite")
    library.index([draft.parent], model=TINY)
    assert library.search("tidal turbines")[0].start is None
    assert library.search("chemical rocket")[0].start == pytest.approx(35, abs=11)
