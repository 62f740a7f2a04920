"""Files in the layouts that meeting software, video sites and recognisers' scripts save."""

import json

import pytest
from formats.damage import assert_survives_damage
from formats.talk import clock

import earmark
from earmark import InputError, export
from earmark.transcripts import from_text

TURNS = (("Lee, Ann", "Solar sails fly."), ("Roy, Bob", "Thin film works.")) * 2
MILLISECONDS = ((0, 1500), (1500, 3000), (3000, 5000), (9000, 11_000))


def laid_out(layout, times):
    return "".join(
        layout.format(name=name, time=time, text=text)
        for (name, text), time in zip(TURNS, times, strict=True)
    )


def openings(transcript):
    assert transcript.text == " ".join(text for _, text in TURNS)
    return [(word.speaker, word.start) for word in transcript.words[::3]]


@pytest.mark.parametrize(
    "layout",
    [
        "{name}   0:{time:02}\n{text}\n\n",
        "{name} (Contoso)   0:{time:02}\n{text}\n\n",
        "[{name}] 00:00:{time:02}\n{text}\n\n",
        "[00:{time:02} - 00:59] {name}: {text}\n",
        "[00:{time:02}] **{name}:** {text}\n",
        "0:0:{time}.0 --> 0:0:{time}.900\n{name}\n{text}\n",
        "00:00:{time:02}:00 - 00:00:{time:02}:20\n{name}\n{text}\n\n",
    ],
)
def test_meetings_keep_names_and_times_out_of_the_words(read, layout):
    assert openings(read(laid_out(layout, (3, 9, 20, 41)))) == [
        ("Lee, Ann", 3),
        ("Roy, Bob", 9),
        ("Lee, Ann", 20),
        ("Roy, Bob", 41),
    ]


@pytest.mark.parametrize(
    "layout",
    [
        "[00:{time:02}.00]{text}\n",
        "[{time}.00s -> {time}.90s]  {text}\n",
        "0:{time:02}{time} seconds{text}\n",
        "{time}.000000\t{time}.900000\t{text}\n",
    ],
)
def test_lines_that_start_with_a_time(read, layout):
    assert openings(read(laid_out(layout, (3, 9, 20, 41)))) == [(None, time) for time in (3, 9, 20, 41)]


def test_a_time_copied_from_youtube_ends_where_its_spoken_form_does(read):
    transcript = read("0:011 secondsolar\n1:071 minute, 7 seconds40 sails\n2:002 minutesfly")
    assert transcript.text == "solar 40 sails fly"
    assert [transcript.words[index].start for index in (0, 1, 3)] == [1, 67, 120]


@pytest.mark.parametrize(
    "text",
    [
        "start\tend\ttext\n" + laid_out("{time[0]}\t{time[1]}\t{text}\n", MILLISECONDS),
        "start,end,text\n" + laid_out('{time[0]},{time[1]}," {text}"\n', MILLISECONDS),
        'My talk\n"Text";"End";"Start"\n' + laid_out('"{text}";{time[1]}.0;{time[0]}.0\n', MILLISECONDS),
        "start;end;text\n" + laid_out("{time};{text}\n", ("0;1,5", "1,5;3", "3;5", "9;11")),
        "start,end,text\n" + laid_out("0:0{time},0:11,{text}\n", (0, 1.5, 3, 9)),
    ],
)
def test_tables(read, text):
    assert [start for _, start in openings(read(text))] == [0, 1.5, 3, 9]


def test_a_table_keeps_its_speakers_and_quotes_and_names_a_bad_time(read):
    words = read('speaker\tstart\tend\ttext\nAnn\t0\t900\t"Solar\nBob\t900\t2000\tsails"').words
    assert [(word.speaker, word.text, word.end) for word in words] == [
        ("Ann", '"Solar', 0.9),
        ("Bob", 'sails"', 2),
    ]
    with pytest.raises(InputError, match="line 2: '1 500' is not a time"):
        read("start;end;text\n0;1 500;Solar sails")


def test_zooms_times_of_day_count_from_the_first_even_past_midnight(read):
    transcript = read(
        laid_out("[{name}] {time}\n{text}\n\n", ("23:59:50", "23:59:58", "23:59:57", "00:00:20"))
    )
    assert [start for _, start in openings(transcript)] == [0, 8, 8, 30]
    assert "times of day" in transcript.warnings[0]


def test_an_excerpt_keeps_its_clock(read):
    transcript = read("1:05:00 Solar sails\n1:05:09 Thin film")
    assert (transcript.words[0].start, transcript.warnings) == (3900, ())


def test_a_services_notices_were_not_said(read):
    turns = laid_out("{name}  0:0{time}\n{text}\n\n", range(4))
    assert (
        len(openings(read(f"Lee, Ann started transcription\n{turns}Transcribed by https://otter.ai\n"))) == 4
    )


def test_teams_does_not_pad_its_milliseconds(read):
    words = read("WEBVTT\n\n0:0:2.90 --> 0:0:2.480\n<v Ann>Yes.</v>\n").words
    assert (words[0].start, words[0].end) == (2.09, 2.48)


def test_an_interjection_does_not_shorten_anothers_cue(read):
    text = (
        "WEBVTT\n\n00:01.000 --> 00:09.000\n<v Ann>Solar sails</v>\n\n00:02.000 --> 00:02.400\n<v Bob>Yes</v>"
    )
    assert [word.end for word in read(text).words[1:]] == [9, 2.4]


def numbered(*texts):
    return "".join(f"{n + 1}\n{clock(n)} --> {clock(n + 1)}\n{text}\n\n" for n, text in enumerate(texts))


def test_a_sentence_shown_again_for_each_lit_word_is_said_once(read):
    lit = (
        "<u>Solar</u> sails fly.",
        "Solar sails fly.",
        "Solar <u>sails</u> fly.",
        "Solar sails <u>fly.</u>",
    )
    transcript = read(numbered(*lit, *lit))
    assert transcript.text == "Solar sails fly. Solar sails fly."
    assert [word.start for word in transcript.words[::3]] == [0, 4]


def test_two_speakers_in_colours_may_say_the_same(read):
    texts = [f'<font color="{colour}">Hello.</font>' for colour in ("red", "cyan")]
    assert read(numbered(*texts, '<font color="red">Sails.</font>')).text == "Hello. Hello. Sails."


def test_the_first_lines_of_captions_are_not_names(read):
    texts = [f"{first}\nFLY FAR" for first in ("SOLAR SAILS", "THIN FILM", "LONG BOOMS", "SOLAR SAILS")]
    assert read(numbered(*texts)).text == " ".join(" ".join(texts).split())


def test_a_links_address_was_not_said():
    assert from_text("See [the plan](https://example.org/a).").text == "See the plan."


@pytest.mark.parametrize(
    ("document", "starts"),
    [
        ({"text": "solar sails", "usage": {"type": "duration", "seconds": 2}}, [None, None]),
        ('{"partial": "so"}\n{"text": "solar"}\n{"text": ""}\n{"text": "sails"}', [None, None]),
        (
            {"chunks": [{"text": " solar", "timestamp": [1, 2]}, {"text": " sails", "timestamp": [2, None]}]},
            [1, 2],
        ),
        ([{"text": "solar", "start": 1.0, "end": 2.0}, {"text": "sails", "start": 2.0, "end": 3.0}], [1, 2]),
        (
            [{"text": "solar", "start": 1, "duration": 4}, {"text": "sails", "start": 2, "duration": 4}],
            [1, 2],
        ),
        (
            {
                "wireMagic": "pb3",
                "events": [
                    {"tStartMs": 0, "dDurationMs": 99_000},
                    {
                        "tStartMs": 59_500,
                        "dDurationMs": 3000,
                        "segs": [{"utf8": "solar"}, {"utf8": " sails", "tOffsetMs": 700}],
                    },
                    {"tStartMs": 61_000, "segs": [{"utf8": "\n"}]},
                ],
            },
            [59.5, 60.2],
        ),
    ],
)
def test_other_json(read, document, starts):
    transcript = read(document)
    assert (transcript.text, [word.start for word in transcript.words]) == ("solar sails", starts)


def test_a_damaged_word_file_is_refused_as_one(tmp_path):
    (tmp_path / "meeting.docx").write_bytes(b"PK\x03\x04" + bytes(99))
    with pytest.raises(InputError, match="a Word file that is damaged"):
        earmark.extract(tmp_path / "meeting.docx")


@pytest.mark.parametrize(
    ("sentence", "phrase"),
    [
        ("今天我们讨论太阳帆的工作原理，太阳帆用GPU计算轨道。", "太阳帆"),
        ("今日は「ソーラーセイル」について話します。ソーラーセイルは光で進みます。", "ソーラーセイル"),
    ],
)
def test_a_phrase_in_an_unspaced_clause_has_words_and_times_of_its_own(read, sentence, phrase):
    result = earmark.extract(read(numbered(sentence)))
    mention = next(found for found in result.keyphrases if found.text == phrase).mentions[0]
    assert "".join(word.text for word in result.words[slice(*mention.span)]).strip("「」") == phrase
    assert 0 < mention.start < mention.end < 0.5
    assert export.render(result, "txt") == sentence + "\n"


def test_a_chinese_name_in_english_text_stays_whole():
    assert (
        from_text("They call the whole country 中华人民共和国 in speeches.").words[5].text == "中华人民共和国"
    )


def test_words_that_a_recogniser_has_cut_keep_their_times(read):
    words = [{"word": text, "start": n, "end": n + 1} for n, text in enumerate(["太阳帆", "利用", "光子"])]
    assert [word.text for word in read(json.dumps({"words": words})).words] == ["太阳帆", "利用", "光子"]


@pytest.mark.parametrize(
    "text",
    [
        laid_out("[{name}] 10:00:0{time}\n{text}\n\n", range(4)),
        laid_out("0:0:{time}.0 --> 0:0:{time}.90\n{name}\n{text}\n", range(4)),
        "start,end,text\n" + laid_out('{time[0]},{time[1]},"{text}"\n', MILLISECONDS),
        '{"wireMagic": "pb3", "events": [{"tStartMs": 5, "segs": [{"utf8": "sail", "tOffsetMs": 7}]}]}',
    ],
)
def test_damage_gives_sound_words_or_a_clear_error(read, text):
    assert_survives_damage(read, text.encode(), tries=60)
