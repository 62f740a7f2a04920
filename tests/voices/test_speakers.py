"""Telling voices apart as users ask for it, with the real models."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from scipy.io import wavfile
from sound import TINY, silence

import earmark
from earmark import Library, export
from earmark.audio import RATE
from earmark.evaluation.speakers import Turn, read_rttm, wrong_speakers
from earmark.system.cache import speech
from earmark.voices.segmenter import Segmenter

NUMBERS = {"Ann": "Speaker 1", "Bob": "Speaker 2"}


def speakers(transcript):
    return [word.speaker for word in transcript.words]


def numbered(truth):
    return [NUMBERS[name] for name in speakers(truth)]


def turns(truth):
    return [Turn(word.start, word.end, word.speaker) for word in truth.words]


def changed(transcript, change):
    return replace(transcript, words=tuple(replace(word, **change(word)) for word in transcript.words))


@pytest.mark.parametrize("count", ["auto", 2])
def test_given_words_go_to_their_speakers_in_order_of_appearance(sound, unnamed, truth, count):
    heard = earmark.transcribe(sound, transcript=unnamed, speakers=count)
    assert speakers(heard) == numbered(truth)
    assert not heard.warnings


def test_recognised_words_go_to_their_speakers(recording, truth, cli):
    done = cli(recording, "--speakers", "auto", "--model", TINY, "-f", "json")
    result = json.loads(done.stdout)
    words = [earmark.Word(w["text"], w["start"], w["end"], speaker=w["speaker"]) for w in result["words"]]
    assert {word.speaker for word in words} == {"Speaker 1", "Speaker 2"}
    assert wrong_speakers(turns(truth), words).percent < 3
    assert result["settings"]["speakers"] == "auto"


def test_rttm_implies_voices_where_nothing_else_gives_speakers(recording, truth, unnamed, cli, tmp_path):
    def labels(*words, notices=0):
        done = cli("transcribe", recording, "--model", TINY, "-f", "rttm", *words)
        assert (done.returncode, len(done.stderr.splitlines())) == (0, notices)
        return {line.split()[7] for line in done.stdout.splitlines()}

    export.write(truth, tmp_path / "named.json")
    export.write(unnamed, tmp_path / "unnamed.json")
    assert labels() == labels("--transcript", tmp_path / "unnamed.json") == {"Speaker_1", "Speaker_2"}
    assert labels("--transcript", tmp_path / "named.json") == {"Ann", "Bob"}
    assert labels("--speakers", 1) == {"Speaker_1"}
    assert labels("--channel", "each", notices=1) == {"Channel_1"}


def test_one_voice_stays_one_speaker(example):
    assert set(speakers(earmark.transcribe(example, model=TINY, speakers="auto"))) == {"Speaker 1"}


def test_a_given_count_holds(sound, unnamed):
    assert set(speakers(earmark.transcribe(sound, transcript=unnamed, speakers=1))) == {"Speaker 1"}
    crowd = earmark.transcribe(sound, transcript=unnamed, speakers=500)
    assert crowd.warnings == (f"found {len(set(speakers(crowd)))} speakers, not 500",)


def test_prominence_is_judged_by_the_speakers_that_the_voices_give(sound, unnamed, truth):
    sources = [(unnamed, "auto"), (truth, None), (unnamed, None)]
    by_voice, by_name, as_one = (
        [word.prominence for word in earmark.transcribe(sound, transcript=words, speakers=count).words]
        for words, count in sources
    )
    assert by_voice == by_name != as_one


def test_a_batch_and_the_cache_change_nothing(recording, example):
    options = {"model": TINY, "speakers": "auto", "intonation": False}
    alone = earmark.transcribe(recording, cache=False, **options)
    batch = list(earmark.transcribe_many([example, recording, recording], **options))
    assert speakers(alone) == speakers(batch[1]) == speakers(batch[2])


def test_voices_are_heard_once_whatever_the_count(sound, unnamed, truth, monkeypatch, tmp_path):
    monkeypatch.setenv("EARMARK_CACHE", str(tmp_path))
    earmark.transcribe(sound, transcript=unnamed, speakers=3, cache=False)
    assert not speech.own_files()
    earmark.transcribe(sound, transcript=unnamed, speakers=3)
    monkeypatch.setattr(Segmenter, "activity", lambda *_: pytest.fail("heard again"))
    assert speakers(earmark.transcribe(sound, transcript=unnamed, speakers=2)) == numbered(truth)


def test_a_damaged_entry_is_heard_again(sound, unnamed, truth, monkeypatch, tmp_path):
    monkeypatch.setenv("EARMARK_CACHE", str(tmp_path))
    earmark.transcribe(sound, transcript=unnamed, speakers=2, intonation=False)
    [entry] = speech.own_files()
    entry.write_bytes(entry.read_bytes()[:-500])
    again = earmark.transcribe(sound, transcript=unnamed, speakers=2, intonation=False)
    assert speakers(again) == numbered(truth)


def test_each_channel_has_its_own_voices(sound, unnamed, truth, tmp_path):
    stereo = tmp_path / "stereo.wav"
    wavfile.write(stereo, RATE, np.stack([sound[0], np.zeros_like(sound[0])], axis=1))
    left, right = (
        earmark.transcribe(stereo, transcript=unnamed, speakers=2, channel=channel, intonation=False)
        for channel in (1, 2)
    )
    assert speakers(left) == numbered(truth)
    assert set(speakers(right)) == {None}


def test_a_library_stores_the_speakers(recording, tmp_path):
    library = Library(tmp_path / "library.sqlite")
    assert not library.index(recording, model=TINY, speakers="auto").failed
    assert set(speakers(library.result(1))) == {"Speaker 1", "Speaker 2"}


@pytest.mark.parametrize("count", ["auto", 2])
def test_a_transcripts_own_speakers_are_kept(sound, truth, count):
    by_length = changed(truth, lambda word: {"speaker": "Long" if len(word.text) > 4 else "Short"})
    heard = earmark.transcribe(sound, transcript=by_length, speakers=count)
    assert speakers(heard) == speakers(by_length)
    assert heard.warnings == ("kept the transcript's own 2 speakers",)


def test_unnamed_words_take_the_name_of_their_voice(sound, truth):
    second_turn = next(word.start for word in truth.words if word.speaker == "Bob")
    begun = changed(truth, lambda word: {"speaker": word.speaker if word.start < second_turn + 4 else None})
    assert speakers(earmark.transcribe(sound, transcript=begun, speakers="auto")) == speakers(truth)


def test_another_count_replaces_numbers_but_keeps_names(sound, truth):
    def given(name_of):
        words = changed(truth, lambda word: {"speaker": name_of(word)})
        return speakers(earmark.transcribe(sound, transcript=words, speakers=2))

    assert given(lambda word: f"SPEAKER_0{len(word.text) % 3}") == numbered(truth)
    assert given(lambda word: "Cy" if word is truth.words[5] else word.speaker) == speakers(truth)


def test_a_script_gets_times_and_then_speakers(sound, unnamed, truth):
    script = changed(unnamed, lambda _: {"start": None, "end": None})
    heard = earmark.transcribe(sound, transcript=script, model=TINY, speakers="auto")
    assert np.mean(np.array(speakers(heard)) == numbered(truth)) > 0.97


def test_words_that_cannot_be_timed_get_a_notice(sound):
    script = earmark.Transcript(tuple(map(earmark.Word, ["Knead", "dough", "gently"] * 20)), "en")
    heard = earmark.transcribe(sound, transcript=script, model=TINY, speakers="auto")
    assert set(speakers(heard)) == {None}
    assert any("the transcript has no times" in notice for notice in heard.warnings)


def test_captions_get_speakers_from_their_estimated_times(recording, unnamed, truth, tmp_path):
    export.write(unnamed, tmp_path / "talk.srt")
    heard = earmark.transcribe(recording, transcript=tmp_path / "talk.srt", speakers="auto")
    assert speakers(heard) == numbered(truth)
    assert "times are estimated" in heard.warnings[0]


@pytest.mark.parametrize("seconds", [0.01, 0.3, 1, 3, 10, 10.01, 10.05, 11])
def test_any_length_will_do(sound, unnamed, seconds):
    heard = earmark.transcribe((sound[0][: int(seconds * RATE)], RATE), transcript=unnamed, speakers="auto")
    assert len(heard.words) == len(unnamed.words)
    assert heard.words[0].speaker == "Speaker 1" or seconds < 1


def test_a_transcript_alone_gets_a_notice(unnamed):
    assert "there is no recording" in earmark.transcribe(unnamed, speakers="auto").warnings[0]
    assert not earmark.transcribe(unnamed).warnings


def test_true_is_not_one_speaker(unnamed):
    with pytest.raises(earmark.OptionError, match="whole number"):
        earmark.transcribe(unnamed, speakers=True)


def test_silence_has_no_speakers(unnamed):
    heard = earmark.transcribe((silence(90), RATE), transcript=unnamed, speakers=2)
    assert set(speakers(heard)) == {None}
    assert "none was heard" in heard.warnings[0]


def test_a_faint_voice_is_a_speaker_too(sound, unnamed, truth):
    times = np.arange(len(sound[0])) / RATE
    starts, gains = zip(
        *((w.start - 0.2, 0.05 if w.speaker == "Bob" else 1) for w in truth.words), strict=True
    )
    faint = sound[0] * np.array(gains, np.float32)[np.searchsorted(starts, times).clip(1) - 1]
    assert speakers(earmark.transcribe((faint, RATE), transcript=unnamed, speakers="auto")) == numbered(truth)


def test_real_voices(data):
    [marks] = read_rttm(data / "speakers/stitched-libri-3.rttm").values()
    words = earmark.transcribe(data / "speakers/stitched-libri-3.opus", model=TINY, speakers="auto").words
    assert len({word.speaker for word in words}) == 3
    assert wrong_speakers(marks, words).percent < 2


def test_the_command_evaluates_recordings_and_transcripts(recording, truth, unnamed, tmp_path, cli):
    def rows(*words):
        done = cli("evaluate", "speakers", *words, "--model", TINY, "-f", "json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)["results"]

    lines = [f"SPEAKER talk 1 {a} {b - a:.2f} <NA> <NA> {who} <NA> <NA>\n" for a, b, who in turns(truth)]
    shutil.copy(recording, tmp_path)
    assert "--reference" in cli("evaluate", "speakers", tmp_path).stderr
    (tmp_path / "talk.rttm").write_text("".join(lines))
    [row] = rows(tmp_path)
    assert (row["speakers"], row["found"], row["right count"]) == (2, 2, 1)
    assert row["wrong"] < 3 < 30 < rows(tmp_path, "--speakers", 1)[0]["wrong"]
    export.write(truth, tmp_path / "other.json")
    assert rows(tmp_path / "other.json", "--reference", tmp_path / "talk.rttm")[0]["wrong"] == 0
    (tmp_path / "talk.rttm").write_text(lines[0] + "SPEAKER talk 1 soon 2 <NA> <NA> Ann\n")
    assert "line 2" in cli("evaluate", "speakers", tmp_path / "talk.flac").stderr
