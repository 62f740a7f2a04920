"""Subtitles as a viewer sees them, read back by pysubs2."""

import re
import unicodedata
from dataclasses import replace
from itertools import pairwise

import pysubs2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from earmark import Keyphrase, Mention, Result, Transcript, Word, export
from earmark.formatting.display import width


def spoken(text, start=1.0, pace=15, speaker=None):
    """At so many characters a second. "|" is a pause of a second."""
    words = []
    for part in text.split():
        end = start + (1 if part == "|" else (len(part) + 1) / pace)
        words += [Word(part, round(start, 3), round(end, 3), speaker=speaker)] * (part != "|")
        start = end
    return words


def turns(*said, pace=15):
    words = []
    for speaker, text in said:
        words += spoken(text, words[-1].end if words else 1.0, pace, speaker)
    return words


def cues(words, format="srt", language="en", duration=None):
    text = export.render(Transcript(tuple(words), language, duration), format)
    return list(pysubs2.SSAFile.from_string(text, format))


def lines(events):
    return [line for event in events for line in event.plaintext.split("\n")]


@pytest.mark.parametrize("length", range(13, 24))
def test_no_word_is_left_alone_and_lines_are_balanced(length):
    events = cues(spoken("river " * length + "ends. Then other things happen here."))
    assert all(len(line.split()) > 1 and not line.startswith("ends.") for line in lines(events))
    assert all(min(map(len, lines([event]))) >= 0.4 * max(map(len, lines([event]))) for event in events)


def test_cues_end_at_pauses_even_without_punctuation():
    phrases = ["we carried the boat down to the water", "nobody had brought oars", "so we went home again"]
    assert [event.plaintext for event in cues(spoken(" | | ".join(phrases)))] == phrases


def test_lines_do_not_end_in_an_article_or_a_title():
    text = (
        "Yesterday the committee finally invited Dr. Okafor to the opening of the new hospital in the north."
    )
    for padding in range(6):
        shown = lines(cues(spoken("Well " * padding + text)))
        assert not any(line.endswith((" the", "Dr.", " of", " in", " to")) for line in shown)


def test_a_burst_of_fast_speech_is_read_during_the_pause_after_it():
    words = spoken("That is exactly what I told them last week. | | Nobody listened.", pace=32)
    assert all(1000 * len(event.plaintext) / event.duration <= 20 for event in cues(words))


@pytest.mark.parametrize("format", ["srt", "vtt"])
def test_a_short_reply_borrows_time_and_keeps_its_own_cue(format):
    words = turns(("Ann", "We sail on Monday morning."), ("Bo", "Yes."), ("Ann", "Then we are back by June."))
    _, reply, _ = events = cues(words, format)
    assert reply.plaintext.endswith("Yes.") and min(event.duration for event in events) >= 830
    assert 1000 * words[5].start - 400 <= reply.start < 1000 * words[5].end < reply.end


def test_an_interjection_comes_near_its_time_and_the_speaker_is_named_again():
    long = spoken("The harbour was full of little boats, " * 8 + "and that was that.", speaker="Ann")
    events = cues([*long, Word("Right.", 4.0, 4.4, speaker="Bo")])
    place = [event.plaintext for event in events].index("Bo: Right.")
    assert events[place].start < 8000 and events[place + 1].plaintext.startswith("Ann: ")
    assert events[place].duration >= 830 and events[place - 1].duration >= 3000


def test_two_languages_at_once_never_share_a_cue():
    words = []
    for start in (0, 6):
        for text in ("one two three four five six, " * 3 + "seven eight.", "UNO DOS TRES CUATRO CINCO."):
            *said, last = spoken(text, start, pace=len(text) / 5.9)
            words += [*said, replace(last, break_after=True)]
    assert all(event.plaintext.islower() or event.plaintext.isupper() for event in cues(words))


@pytest.mark.parametrize(
    ("language", "text", "whole"),
    [
        (
            "zh",
            "工程师们正在研究一种新的飞船它不需要燃料因为阳光可以推动它前进" * 3,
            ["工程师", "研究", "燃料", "阳光"],
        ),
        (
            "ja",
            "エンジニアは新しいロケットを研究しています、ちょっと時間がかかります。" * 3,
            ["エンジニアは", "ロケットを", "研究"],
        ),
        ("th", "วิศวกรกำลังศึกษายานอวกาศที่ไม่ต้องใช้เชื้อเพลิงเพราะแสงอาทิตย์" * 4, ["วิศวกร", "ศึกษา", "เชื้อเพลิง"]),
    ],
)
@pytest.mark.parametrize("size", [1, 1000])
def test_unspaced_scripts_break_between_words(language, text, whole, size):
    pieces = [text[at : at + size] for at in range(0, len(text), size)]
    words = [Word(part, at * size / 8, (at * size + len(part)) / 8) for at, part in enumerate(pieces)]
    shown = lines(cues(words, language=language))
    assert "".join(shown) == text and max(map(width, shown)) <= 42
    assert [sum(line.count(word) for line in shown) for word in whole] == list(map(text.count, whole))
    assert not any(unicodedata.category(line[0]) in ("Mn", "Po") or line[0] in "ょっ" for line in shown)


def test_a_keyphrase_stays_on_one_line():
    words = tuple(spoken("radiation pressure gauge " * 9))
    mentions = tuple(Mention("radiation pressure gauge", 0, 1, (at, at + 3)) for at in range(0, 27, 3))
    text = export.render(Result(Transcript(words, "en"), (Keyphrase("gauge", 1.0, mentions),)), "vtt")
    assert text.count("<b>radiation pressure gauge</b>\n") == 9


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["a", "the", "harbour,", "ends.", "x" * 50, "帆船。"]),
            st.sampled_from([-4, 0, 0, 0, 0.3, 9]),
            st.sampled_from([0, 0.05, 0.3, 0.3, 8]),
            st.sampled_from([None, "Ann", "Ann", "Ann", "Z" * 60]),
        ),
        min_size=1,
        max_size=40,
    ),
    st.sampled_from(["srt", "vtt"]),
)
def test_whatever_the_times_every_word_shows_once_and_cues_never_overlap(said, format):
    words, time = [], 0.0
    for text, pause, length, speaker in said:
        start = max(time + pause, 0.0)
        words.append(Word(text, start, time := start + length, speaker=speaker))
    events = cues(words, format)
    assert all(event.end <= following.start for event, following in pairwise(events))
    assert all(event.duration > 0 and len(lines([event])) <= 2 for event in events)
    assert max(map(width, lines(events))) <= 42
    shown = re.sub(r"Ann:|Z+…|>>|&gt;|\s", "", " ".join(lines(events)))
    assert sorted(shown) == sorted("".join(word.text for word in words))


def test_the_last_cue_ends_with_the_recording():
    (event,) = cues([Word("Goodbye.", 9.6, 9.9)], duration=10.0)
    assert (event.start, event.end) == (9200, 10_000)
