import pytest
from formats.talk import SCRIPT, clock, saved, srt, talk

import earmark


def cues(*texts, header="WEBVTT\n\n"):
    return header + "".join(
        f"{clock(2 * n)} --> {clock(2 * n + 2)}\n{text}\n\n" for n, text in enumerate(texts)
    )


def speakers(transcript):
    return [(word.speaker, word.text) for word in transcript.words]


@pytest.mark.parametrize("between", ["\n", " "])
def test_rolling_captions_give_each_word_once_with_its_inline_time(read, between):
    a, b = "it was very", "very good"
    transcript = read(
        cues(
            "it<00:00:00.500><c> was</c><00:00:01.000><c> very</c>",
            f"{a}{between}very<00:00:02.500><c> good</c>",
            f"{b}{between}no<00:00:04.500><c> no</c><00:00:05.000><c> no</c>",
        )
    )
    assert transcript.text == "it was very very good no no no"
    assert [word.start for word in transcript.words] == [0, 0.5, 1, 2, 2.5, 4, 4.5, 5]


def test_a_line_that_is_truly_said_twice_stays_in_rolling_captions(read):
    first, again = "thank<00:00:00.500><c> you</c>", "thank<00:00:04.500><c> you</c>"
    transcript = read(cues(f" \n{first}", "thank you\n ", f"thank you\n{again}", "thank you\n ", " \nyou"))
    assert transcript.text == "thank you thank you you"


def test_rolling_captions_that_lost_their_inline_times(read):
    assert (
        read(cues("a solar", "a solar\nsail is", "sail is\nthin film", header="")).text
        == "a solar sail is thin film"
    )


def test_repeats_in_ordinary_captions_stay(read):
    texts = ("No.", "No.", "I said that", "that was all.", "No.", "No.")
    assert read(cues(*texts)).text == " ".join(texts)


@pytest.mark.parametrize("number", ["0", "007", "-3", "12a", "cue-one", ""])
def test_odd_cue_numbers(read, number):
    clean = saved(srt)
    assert read(clean.replace("\n\n2\n", f"\n\n{number}\n").replace("\n\n5\n", "\n5\n")) == read(clean)


def test_a_number_that_is_said_is_not_a_cue_number(read):
    text = "1\n0:00:01,000 --> 0:00:02,000\nIn\n1984\n\n2\n0:00:02,000 --> 0:00:03,000\n42\n"
    assert read(text).text == "In 1984 42"


MARKED_UP = cues(
    "[Music]",
    "<v Grace Field><b>solar</b> <c.yellow>sails</c> &amp; kites.",
    "{\\an8}♪ ♪\n(door slams)",
    "&gt;&gt; Yes. >> TOM REED: <font color='red'>Thin film</font> (laughs)",
    "[crowd\ncheering] works.",
    "Mia Stone: Solar sails.\n- Really?",
    "[SPEAKER_01]: Thin film.",
)


def test_speakers_are_kept_and_markup_is_dropped(read):
    assert speakers(read(MARKED_UP)) == [
        *(("Grace Field", text) for text in ("solar", "sails", "&", "kites.")),
        (None, "Yes."),
        *(("TOM REED", text) for text in ("Thin", "film", "works.")),
        *(("Mia Stone", text) for text in ("Solar", "sails.")),
        (None, "Really?"),
        *(("SPEAKER_01", text) for text in ("Thin", "film.")),
    ]


def test_no_speaker_or_markup_becomes_a_keyphrase(read):
    found = " ".join(phrase.text.lower() for phrase in earmark.extract(read(MARKED_UP), top=30).keyphrases)
    assert "solar sails" in found
    assert not [word for word in ("music", "grace", "tom", "mia", "speaker", "font", "door") if word in found]


def test_a_colon_in_a_sentence_names_no_speaker(read):
    texts = ("Note: it flew to", "Mars: a cold place.", "The answer is: x < 3 (or so).")
    transcript = read(cues(*texts))
    assert transcript.text == " ".join(texts)
    assert {word.speaker for word in transcript.words} == {None}


def test_zoom_names_in_any_case_and_script(read):
    transcript = read(cues("j smith (he/him): Hi.", "山田: Hello.", "j smith (he/him): Bye."))
    assert speakers(transcript) == [("j smith", "Hi."), ("山田", "Hello."), ("j smith", "Bye.")]


def test_ass_drawings_and_copies_on_other_layers_are_not_speech(read):
    texts = (r"{\pos(1,2)}Solar\hsails", r"{\blur3}Solar\hsails", r"{\p1}m 0 0 l 9 9")
    events = "".join(f"Dialogue: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,{text}\n" for text in texts)
    assert read("[Events]\n" + events).text == "Solar sails"


def test_a_phrase_runs_across_cues(read):
    transcript = read(cues("we built a solar", "sail"))
    assert not any(word.break_after for word in transcript.words)
    assert "solar sail" in [phrase.text for phrase in earmark.extract(transcript).keyphrases]


def test_a_damaged_timing_keeps_its_words_and_warns(read):
    transcript = read(
        cues("one", "two", "three").replace("00:00:02.000 --> 00:00:04.000", "00:0?:02.0 --> x")
    )
    assert [(word.text, word.start) for word in transcript.words] == [("one", 0), ("two", 2), ("three", 4)]
    assert "line 6" in transcript.warnings[0]


@pytest.mark.parametrize("case", [str.lower, str.upper])
def test_without_case_or_punctuation_pauses_end_phrases(read, case):
    rows = (f"talk 1 {w.start + w.line} {w.end - w.start:.2f} {case(w.text.strip('.,?'))}\n" for w in talk())
    phrases = [phrase.text.lower() for phrase in earmark.extract(read("".join(rows)), top=30).keyphrases]
    assert {"solar sail", "radiation pressure"} <= set(phrases[:5])
    sentences = SCRIPT.lower().replace(",", "")
    assert [phrase for phrase in phrases if phrase not in sentences] == []


def test_escaped_text_that_looks_like_markup_stays(read):
    transcript = read(cues("Use &lt;nav&gt; or &lt;b&gt; for <i>rows[i]</i>", "of List<String> here."))
    assert transcript.text == "Use <nav> or <b> for rows[i] of List<String> here."


@pytest.mark.parametrize("aside", ["Dredging: why ports need it.", "Dredging: Why ports need it."])
def test_a_word_before_a_colon_is_no_speaker(read, aside):
    texts = ("We saw the harbour.", aside, "Silting: what rivers do.")
    assert speakers(read(cues(*texts))) == [(None, word) for word in " ".join(texts).split()]


def test_a_word_before_a_colon_is_no_speaker_among_speakers(read):
    transcript = read(cues("Ann: Hello.", "Bob: Hi.", "Dredging: why ports need it.", "Ann: Yes."))
    assert speakers(transcript)[2] == ("Bob", "Dredging:")


@pytest.mark.parametrize(
    "texts",
    [
        ("We need rope.", "We need rope. Lots of it.", "Lots of it. Thick rope.", "Thick rope."),
        ("Say it again", "again and again", "again with feeling", "feeling better now", "now rest"),
        ("Heave away.\nHaul away.",) * 4,
        ("Good morning.\nGood morning.", "Good morning.\nGood evening.", "Good night.\nGood night."),
    ],
)
def test_sentences_that_are_truly_repeated_stay(read, texts):
    assert read(cues(*texts)).text == " ".join(" ".join(texts).split())


def test_an_interjection_between_two_cues_cuts_no_phrase(read):
    text = (
        "WEBVTT\n\n00:00.000 --> 00:04.000\n<v Ann>We read the tide\n\n00:02.000 --> 00:03.000\n"
        "<v Bob>Yes.\n\n"
        "00:04.000 --> 00:05.000\n<v Ann>tables.\n"
    )
    transcript = read(text)
    assert (transcript.text, transcript.words[-1].start) == ("We read the tide tables. Yes.", 2)


@pytest.mark.parametrize(
    "sound",
    [
        "GULLS CRY",
        "ENGINE STARTS\nLAUGHTER",
        "*waves crashing*",
        "♪ Haul on the bowline ♪",
        "♪ Haul on the bowline\nearly in the morning",
        "♪ Haul on the bowline\n♪ Early in the morning",
        "# Haul on the bowline #",
        "(foghorn\nsounds twice)",
        "♪♪",
    ],
)
def test_sounds_and_songs_were_not_said(read, sound):
    texts = ("We sail at dawn.", sound, "Bring the\nNOAA\ncharts.", "STOP THAT!", "It is *very* late.")
    assert read(cues(*texts)).text == "We sail at dawn. Bring the NOAA charts. STOP THAT! It is *very* late."


def test_speech_in_the_cue_of_a_sound_or_song_stays(read):
    texts = ("BELL RINGS\nWe sail.", "♪ Haul away ♪ At dawn.", "♪\nBring rope.", "HE SIGHS Fine.")
    assert read(cues(*texts)).text == "We sail. At dawn. Bring rope. Fine."


def test_captions_of_nothing_but_a_song_keep_its_words(read):
    assert read(cues("♪ Haul on the bowline ♪", "♪ Haul away ♪")).text == "Haul on the bowline Haul away"


@pytest.mark.parametrize(
    "texts",
    [
        ("渡轮明天早上出发", "港口今天关闭"),
        ("船は明日出発します", "港は閉鎖です"),
        ("เรือออกพรุ่งนี้", "ท่าเรือปิดวันนี้"),
    ],
)
def test_a_cue_ends_a_phrase_where_a_script_has_no_full_stops(read, texts):
    assert [word.end for word in read(cues(*texts)).words if word.break_after] == [2, 4]


def test_punctuated_chinese_runs_across_cues(read):
    assert not any(word.break_after for word in read(cues("渡轮明天早上", "出发。港口今天关闭。")).words)


@pytest.mark.parametrize(
    "translation",
    [
        ("我们没有检查潮汐", "表，这是一个错误。", "所以渡轮还在港口。"),
        (
            "Wir haben die Tabellen nicht",
            "geprüft, und das war ein Fehler.",
            "Also ist die Fähre noch im Hafen.",
        ),
    ],
)
def test_bilingual_cues_keep_their_languages_apart(read, translation):
    english = (
        "We did not check the tide",
        "tables, and that was a mistake.",
        "So the ferry is in the harbour.",
    )
    transcript = read(cues(*map("\n".join, zip(english, translation, strict=True))))
    assert transcript.text.startswith("We did not check the tide tables, and that was a mistake. ")
    breaks = [index for index, word in enumerate(transcript.words) if word.break_after][:3]
    assert [(transcript.words[index].end, transcript.words[index + 1].start) for index in breaks] == [
        (4, 0),
        (4, 4),
        (6, 4),
    ]


def test_a_cut_character_spoils_only_its_word(read):
    content = cues("Die Fähre fährt über", "die größte Förde.").encode().replace(b"\xc3\xb6r", b"\xc3r")
    transcript = read(content)
    assert transcript.text == "Die Fähre fährt über die größte F\ufffdrde."
    assert "cut off" in transcript.warnings[0]


def test_a_song_may_end_in_the_next_cue(read):
    texts = ("We sail.", "♪ Haul on the bowline", "early in the morning ♪", "At dawn.")
    assert read(cues(*texts)).text == "We sail. At dawn."


def test_a_sentence_with_an_arrow_is_no_damaged_timing(read):
    transcript = read(cues("Take the 10:30 --> 11:00 slot.", "Then rest."))
    assert (transcript.text, transcript.warnings) == ("Take the 10:30 --> 11:00 slot. Then rest.", ())


def test_words_on_the_line_of_their_times_stay(read):
    assert read(cues("We sail.", "At dawn.").replace("\nAt dawn.", " At dawn.")).text == "We sail. At dawn."


def test_ass_names_its_own_fields(read):
    (word,) = read(
        "[Events]\nFormat: Actor, Start, End, Text\nDialogue: Ann,0:00:01.50,0:00:02.00,Ahoy,"
    ).words
    assert (word.speaker, word.start, word.text) == ("Ann", 1.5, "Ahoy,")


@pytest.mark.parametrize(
    ("said", "clauses"),
    [
        ("我们今天参观港口 渡轮每天开三班\u3000潮汐很重要", 3),
        ("今日は港を見学します 船は毎日三回出ます", 2),
        ("我们今天参观港口，然后坐渡轮 去对面的小岛。", 1),
    ],
)
def test_a_space_parts_clauses_where_captions_have_no_commas(read, said, clauses):
    words = read(f"1\n00:00:01,000 --> 00:00:09,000\n{said}\n").words
    assert 1 + sum(word.break_after for word in words[:-1]) == clauses
    assert "".join(word.text for word in words) == "".join(said.split())
    assert (words[0].start, words[-1].end) == (1, 9)
