"""What is particular to plain text, CTM, TextGrid and each recogniser."""

import textwrap

import pytest
from formats.talk import grid

from earmark import InputError
from earmark.transcripts import from_text

PROSE = (
    "Engineers in Japan built the first solar sail that flew between planets. Radiation pressure from the "
    "Sun pushed its thin film toward Venus for six months, and the Space Agency steered it all the way."
)


def breaks(transcript):
    return [word.text for word in transcript.words if word.break_after]


def times(transcript):
    return [(word.text, word.start, word.end) for word in transcript.words]


@pytest.mark.parametrize("width", range(34, 100, 5))
def test_titles_and_paragraphs_end_phrases_and_wrapping_does_not(width):
    wrapped = textwrap.fill(PROSE, width)
    assert breaks(from_text(f"Solar Sails\n{wrapped}\n\n{wrapped}")) == ["Sails", "way.", "way."]


def test_a_doubled_line_end_is_not_a_paragraph():
    assert breaks(from_text(textwrap.fill(PROSE, 30).replace("\n", "\n\n"))) == ["way."]


def test_headings_and_list_items_end_phrases():
    transcript = from_text("# Light sails\nparts we need\n- Thin film\n- Long booms")
    assert transcript.text == "Light sails parts we need Thin film Long booms"
    assert breaks(transcript) == ["sails", "need", "film", "booms"]


@pytest.mark.parametrize(
    "text",
    [
        "Solar Sails: A History\n\nThey fly.",
        "C++ and C# (two languages) cost 5% at 10:30 in a[i].",
        "",
        " \n",
    ],
)
def test_ordinary_prose_is_left_alone(text):
    assert from_text(text).text == " ".join(text.split())


def test_colour_codes_are_not_words(read):
    assert read("\x1b[32mSolar\x1b[0m sails\x07").text == "Solar sails"


def test_prose_that_opens_with_a_bracket_is_not_json(read):
    assert read("[Music] Hello there.").text == "Hello there."


@pytest.mark.parametrize(
    "text",
    [
        "0:03\nAnn: Solar sails\n1:00\nBen: Thin film",
        "[00:00:03] Ann: Solar sails\n[00:01:00] Ben: Thin film",
        "Ann  0:03\nSolar sails\n\nBen  1:00\nThin film",
        "Ann (00:03): Solar sails\nBen (01:00): Thin film",
        "[00:03.000 --> 00:05.000]  Ann: Solar sails\n[01:00.000 --> 01:02.000]  Ben: Thin film",
    ],
)
def test_text_with_times_on_its_lines(read, text):
    words = read(text).words
    assert [(word.text, word.start, word.speaker) for word in words[::2]] == [
        ("Solar", 3, "Ann"),
        ("Thin", 60, "Ben"),
    ]


def test_whisperx_numerals_take_times_from_their_neighbours(read):
    def word(text, start):
        return {"word": text, "start": start, "end": start + 0.5, "score": 0.9}

    first = [word("in", 1), {"word": "2014"}, {"word": "12"}, word("sails", 2.5)]
    second = [{"word": "40"}, word("flew", 30), {"word": "3"}]
    words = read({"segments": [{"words": first}, {"words": second}]}).words
    assert [(w.start, w.end, w.estimated) for w in words[1:3]] == [(1.5, 2.1, True), (2.1, 2.5, True)]
    assert 29 < words[4].start < words[4].end == 30
    assert words[6].start == 30.5 < words[6].end


def test_whisper_cpp_with_one_token_to_a_segment(read):
    parts = [" So", "lar", " sails", ".", " [", "BL", "ANK", "_AUDIO", "]"]
    segments = [
        {"text": text, "offsets": {"from": 100 * n, "to": 100 * n + 100}} for n, text in enumerate(parts)
    ]
    assert times(read({"transcription": segments})) == [("Solar", 0, 0.2), ("sails.", 0.2, 0.3)]


def test_google_leaves_out_a_time_of_zero(read):
    words = [
        {"word": "solar", "endOffset": "0.400s"},
        {"word": "sail", "startOffset": "0.400s", "endOffset": "1s"},
    ]
    transcript = read({"results": [{"alternatives": [{"words": words}], "languageCode": "en-us"}]})
    assert (times(transcript), transcript.language) == ([("solar", 0, 0.4), ("sail", 0.4, 1)], "en")


def test_watson_hesitations_and_interim_results_are_dropped(read):
    final = {"final": True, "alternatives": [{"timestamps": [["%HESITATION", 0, 1], ["sail", 1, 2]]}]}
    interim = {"final": False, "alternatives": [{"transcript": "sale"}]}
    assert read({"result_index": 0, "results": [interim, final]}).text == "sail"


def test_channels_are_speakers_and_do_not_cut_each_others_phrases(read):
    def channel(*words):
        listed = [{"word": text, "start": start, "end": start + 0.4} for text, start in words]
        return {"alternatives": [{"words": listed}]}

    call = {
        "results": {"channels": [channel(("solar", 0), ("sail", 0.4), ("bye", 5)), channel(("yes", 0.2))]}
    }
    assert [(word.text, word.speaker[-1]) for word in read(call).words] == [
        ("solar", "1"),
        ("sail", "1"),
        ("yes", "2"),
        ("bye", "1"),
    ]


def test_ctm_with_two_channels_and_silence(read):
    transcript = read("call B 1,0 0,5 yes\ncall A 0 0.5 sail(2)\ncall A 0.5 0.5 <sil>\ncall A 3 0.")
    assert [(word.text, word.speaker, word.start) for word in transcript.words] == [
        ("sail", "A", 0),
        ("yes", "B", 1),
    ]
    assert "cut off" in transcript.warnings[0]


WORDS = [(0, 0.5, "solar"), (0.5, 1, "sails"), (1, 1.5, "sp"), (1.5, 2, "need"), (2, 2.5, "light")]
PHONES = [(n / 10, n / 10 + 0.1, "S") for n in range(25)]


def test_textgrid_words_are_found_under_any_name(read):
    assert read(grid({"one": PHONES, "two": WORDS}, 2.5)).text == "solar sails need light"


def test_textgrid_tier_can_be_named(read):
    text = grid({"English": WORDS, "French": [(0, 2.5, "voiles solaires")]}, 2.5)
    assert read(text, tier="french").text == "voiles solaires"
    with pytest.raises(InputError, match="'English', 'French' with --tier"):
        read(text)
    with pytest.raises(InputError, match="no tier is called 'German'"):
        read(text, tier="German")


def test_tobi_major_breaks_end_phrases(read):
    marks = [(0.5, "1"), (1.02, "3-"), (2, "2"), (2.49, "4")]
    assert breaks(read(grid({"tones": [(0.3, "H*")], "words": WORDS, "breaks": marks}, 2.5))) == [
        "sails",
        "light",
    ]


def test_a_cut_off_textgrid_is_not_taken_for_a_short_one(read):
    text = grid({"words": WORDS}, 2.5)
    with pytest.raises(InputError, match="cut off"):
        read(text[: text.index('"need"')])


def test_ctm_with_alternatives_takes_the_first(read):
    marked = ("* * <ALT_BEGIN>", "1 0.5 sail", "* * <ALT>", "1 0.5 sale", "* * <ALT_END>", "2 0.5 away")
    assert read("".join(f"talk A {row}\n" for row in marked)).text == "sail away"


def test_stm_choices_and_unscored_stretches(read):
    text = "a 1 ann 0.0 2.0 { solar / polar } (uh) sails\na 1 gap 2.0 3.0 ignore_time_segment_in_scoring\n"
    assert read(text).text == "solar uh sails"


def test_praat_writes_small_times_with_an_exponent(read):
    text = (
        'File type = "ooTextFile"\nObject class = "TextGrid"\n\nxmin = 0\nxmax = 2\n'
        "tiers? <exists>\nsize = 1\n"
        'item []:\nitem [1]:\nclass = "IntervalTier"\nname = "words"\nxmin = 0\nxmax = 2\n'
        "intervals: size = 1\n"
        'intervals [1]:\nxmin = 2.5e-05\nxmax = 2\ntext = "sail"\n'
    )
    assert times(read(text)) == times(read(grid({"words": [(2.5e-05, 2, "sail")]}, 2))) == [("sail", 0, 2)]
