"""Scripts against made-up recognised words, whose times are known."""

import random
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from earmark import Transcript, Word
from earmark.core.edits import with_edits
from earmark.core.records import Edit
from earmark.recognition.alignment import align_script, needs_times
from earmark.transcripts import read_transcript
from earmark.transcripts.plain import from_text

BEES = "The keeper opens the hive at noon, when most foragers are away. Smoke keeps the guards calm."
WAX = "The combs are built of wax, which young workers sweat from glands. Each cell has six walls."
QUEEN = "The queen lays a thousand eggs a day in spring. Her daughters feed her and carry her scent."
TIDES = "The moon pulls the oceans into two bulges, so every harbour sees high water twice daily."
CHORUS = "Bring the honey home again before the winter comes."
PACE = 0.4


def speech(text, language="en", confidence=0.9):
    """A word every 0.4 s. An underscore is a pause of that length."""
    parts = list(enumerate(text.split()))
    words = [Word(part, round(at * PACE, 3), round((at + 1) * PACE, 3), confidence) for at, part in parts]
    return Transcript(tuple(word for word in words if word.text != "_"), language, len(parts) * PACE)


def align(script, heard, find_speech=lambda spans: [[] for _ in spans]):
    script = from_text(script) if isinstance(script, str) else script
    return align_script(script, speech(heard) if isinstance(heard, str) else heard, find_speech)


def timed(transcript):
    return [(word.text, word.start, word.end) for word in transcript.words if word.start is not None]


def untimed(alignment):
    return " ".join(word.text for word in alignment.transcript.words if word.start is None)


def start_of(alignment, text):
    return next(word.start for word in alignment.transcript.words if word.text == text)


def test_words_punctuation_and_speakers_are_the_scripts():
    script = from_text(f"Ann: {BEES}\nBo: {WAX}\nAnn: {QUEEN}\nBo: {CHORUS}")
    heard = speech(script.text.lower().replace(",", "").replace(".", ""))
    aligned = align(script, heard)
    assert [replace(word, start=None, end=None) for word in aligned.transcript.words] == list(script.words)
    assert {word.speaker for word in script.words} == {"Ann", "Bo"}
    assert [times[1:] for times in timed(aligned.transcript)] == [times[1:] for times in timed(heard)]
    assert not aligned.notices


@pytest.mark.parametrize("paragraphs", [(TIDES, BEES, WAX), (BEES, TIDES, WAX), (BEES, WAX, TIDES)])
def test_a_paragraph_that_was_cut_gets_no_time(paragraphs):
    aligned = align("\n\n".join(paragraphs), f"{BEES} {WAX}")
    assert timed(aligned.transcript) == timed(speech(f"{BEES} {WAX}"))
    assert untimed(aligned) == TIDES
    assert "16 words that were not heard" in aligned.notices[0] and "The moon pulls" in aligned.notices[0]


def test_an_ad_lib_is_passed_over_and_named():
    aligned = align(f"{BEES} {WAX}", f"{BEES} {TIDES} {WAX}")
    whole = timed(speech(f"{BEES} {TIDES} {WAX}"))
    assert timed(aligned.transcript) == whole[:17] + whole[33:]
    assert aligned.notices == ("has no words for the speech from 0:06 to 0:13",)


def test_other_words_in_a_paragraphs_place_are_believed_only_if_the_recogniser_is_sure():
    script, said = f"{BEES} {QUEEN} {WAX}", f"{BEES} {TIDES} {WAX}"
    assert untimed(align(script, said)) == QUEEN
    words = align(script, speech(said, confidence=0.3)).transcript.words
    assert " ".join(word.text for word in words if word.estimated) == QUEEN


def test_passages_are_put_in_the_order_in_which_they_were_said():
    said = f"{QUEEN} {BEES} {TIDES} {WAX}"
    aligned = align("\n\n".join([BEES, WAX, TIDES, QUEEN]), said)
    assert timed(aligned.transcript) == timed(speech(said))
    assert "order of the speech" in aligned.notices[0]


def test_a_chorus_is_timed_each_time_that_it_is_written():
    song = " ".join([BEES, CHORUS, CHORUS, WAX, CHORUS, QUEEN, CHORUS])
    assert timed(align(song, song).transcript) == timed(speech(song))
    once = timed(align(" ".join([BEES, WAX, CHORUS, QUEEN]), song).transcript)
    assert once == timed(speech(song))[35:-9] or once[17:] == timed(speech(song))[35:-9]


def test_a_text_that_repeats_throughout_keeps_its_place():
    script = " ".join([BEES, WAX] * 40)
    said = script.replace("foragers", "four ages")
    assert timed(align(script, said).transcript)[-1] == timed(speech(said))[-1]
    assert not align(script, said).notices


def test_a_retake_does_not_split_its_sentence():
    aligned = align(
        f"{BEES} {WAX}", f"{BEES} The combs are built of wax, which young sorry once more _ _ {WAX}"
    )
    assert not untimed(aligned)
    assert start_of(aligned, "workers") - start_of(aligned, "combs") == pytest.approx(7 * PACE)


def test_headings_are_not_said_but_remarks_and_small_words_are():
    script = f"# Hives\n\n{BEES} Yes. {WAX}\n\n## The royal household\n\n{QUEEN}"
    aligned = align(script, f"_ _ {BEES} {WAX} _ _ _ {QUEEN}".replace("thousand eggs a", "thousand eggs"))
    assert untimed(aligned) == "Hives The royal household"
    assert [word.text for word in aligned.transcript.words if word.estimated] == ["Yes.", "a"]


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("1984", "nineteen eighty-four"),
        ("twenty thousand", "20,000"),
        ("$5", "five dollars"),
        ("e.g.", "for example"),
        ("Dr. Nguyen", "doctor win"),
        ("35%", "thirty five per cent"),
        ("&", "and"),
    ],
)
def test_what_is_written_otherwise_than_it_is_said(written, said):
    for one, other in ((written, said), (said, written)):
        words = align(f"{BEES[:-1]} {one} {WAX}", f"{BEES} {other} {WAX}").transcript.words[17:-17]
        assert words[0].start == pytest.approx(17 * PACE, abs=0.15)
        assert words[-1].end == pytest.approx((17 + len(other.split())) * PACE, abs=0.15)


def test_words_that_the_recogniser_missed_go_where_there_is_speech():
    said = f"{BEES} {'_ ' * 60} {WAX}"
    aligned = align(f"{BEES} {TIDES} {WAX}", said, lambda spans: [[(20.0, 26.0)] for _ in spans])
    missed = [word for word in aligned.transcript.words if word.estimated]
    assert (len(missed), missed[0].start, missed[-1].end) == (16, 20.0, 26.0)
    assert untimed(align(f"{BEES} {TIDES} {WAX}", said)) == TIDES


@pytest.mark.parametrize(
    ("language", "script", "said", "word", "place"),
    [
        (
            "zh",
            "蜜蜂在春天开始采集花蜜。这一句话没有人念出来。工蜂用蜂蜡建造六角形的巢房。",
            "蜜蜂 在 春天 開始 采集 花蜜 工蜂 用 风蜡 建造 六角形 的 巢房",
            "建",
            9,
        ),
        (
            "ja",
            "ミツバチは春になると花の蜜を集めます。働き蜂は六角形の部屋を作ります。",
            "みつばち は 春 に なる と 花 の 蜜 を 集め ます 働き バチ は 六角形 の 部屋 を 作り ます",
            "部",
            17,
        ),
        (
            "th",
            "ผึ้งงานเก็บน้ำหวานจากดอกไม้ แล้วนำกลับไปที่รัง",
            "ผึ้ง งาน เก็บ น้ำ หวาน จาก ดอก ไม้ แล้ว นำ กลับ ไป ที่ รัง",
            "แล้วนำกลับไปที่รัง",
            8,
        ),
        (
            "ru",
            "Пчёлы строят соты из воска, а матка живёт в улье.",
            "пчелы строит соты из воска а матка живет вулье",
            "матка",
            6,
        ),
    ],
)
def test_other_scripts(language, script, said, word, place):
    assert start_of(align(script, speech(said, language)), word) == pytest.approx(place * PACE)


def test_another_recordings_script_is_left_as_it_is():
    script = from_text(f"{TIDES} {CHORUS}")
    for heard in (speech(f"{BEES} {WAX} {QUEEN}"), speech(""), Transcript((Word("moon"),))):
        aligned = align(script, heard)
        assert aligned.transcript == script and "not aligned" in aligned.notices[0]


def test_edits_stay_on_their_words():
    script = with_edits(from_text(f"{BEES} {WAX}"), [Edit((1, 2), "bee keeper", "user")])
    aligned = align(script, f"{BEES} {WAX}").transcript
    assert aligned.text == script.text and (aligned.words[1].start, aligned.words[2].end) == (0.4, 0.8)


def test_stamps_on_paragraphs_need_times_and_subtitles_do_not(tmp_path):
    first, second = f"{BEES} {WAX} {QUEEN}", f"{TIDES} {CHORUS} {BEES}"
    (tmp_path / "notes.txt").write_text(f"[00:00:00] {first}\n\n[00:00:25] {second}\n")
    stamped = read_transcript(tmp_path / "notes.txt")
    assert needs_times(stamped)
    aligned = align(stamped, f"{first} {'_ ' * 15} {TIDES} {BEES}")
    assert start_of(aligned, "moon") == pytest.approx(68 * PACE) and not untimed(aligned)
    assert not needs_times(aligned.transcript)
    cues = enumerate([BEES, WAX, QUEEN, TIDES])
    (tmp_path / "cues.srt").write_text(
        "".join(f"{n + 1}\n00:00:{7 * n:02},000 --> 00:00:{7 * n + 7:02},000\n{text}\n\n" for n, text in cues)
    )
    assert not needs_times(read_transcript(tmp_path / "cues.srt"))


PIECES = st.lists(
    st.sampled_from([BEES, WAX, QUEEN, TIDES, CHORUS, "—", "42", "No.", "\n\n", "漢字"]), max_size=8
)


@given(PIECES, PIECES, st.integers(0, 1000), st.booleans())
def test_no_word_is_lost_and_time_runs_forward(written, said, seed, has_speech):
    chance = random.Random(seed)
    parts = [chance.choice([part] * 6 + ["_", "uh", part[::-1], ""]) for part in " ".join(said).split()]
    script, heard = from_text(" ".join(written)), speech(" ".join(parts), confidence=chance.random())
    aligned = align(script, heard, lambda spans: [[span] * has_speech for span in spans]).transcript
    assert sorted(word.text for word in aligned.words) == sorted(word.text for word in script.words)
    times = [0.0, *(time for _, *span in timed(aligned) for time in span), heard.duration]
    assert all(earlier <= later + 1e-6 for earlier, later in pairwise(times))
