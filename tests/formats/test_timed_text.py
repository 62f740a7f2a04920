"""Text with times in any layout, and prose that only looks like it."""

import random
import re
import textwrap
from itertools import groupby, pairwise, permutations

import pytest
from formats.damage import assert_survives_damage
from hypothesis import given
from hypothesis import strategies as st

from earmark.transcripts import from_text

TURNS = (
    ("Ines Brandt", 3, "Welcome back. The ferry leaves at 10:30 tomorrow."),
    ("Kofi", 9, "Right."),
    ("Ines Brandt", 11, "One thing matters: the tide tables are wrong by 2.5 metres."),
    ("Dr. Wu", 18, "Who checked them, and when did the harbour master see the new figures?"),
    ("Kofi", 64, "I did, 20 minutes ago."),
    ("Ines Brandt", 68, "Then we sail."),
)
EXPECTED = list(TURNS)


def turns_of(transcript):
    groups = (list(group) for _, group in groupby(transcript.words, lambda word: word.speaker))
    return [(words[0].speaker, words[0].start, " ".join(word.text for word in words)) for words in groups]


def spelled(time):
    minutes, rest = divmod(time, 60)
    return f"{minutes} minute {rest} seconds" if minutes else f"{rest} seconds"


def written(layout, turns=TURNS):
    return "".join(
        layout.format(
            n=number,
            name=name,
            initials="".join(word[0] for word in name.split()),
            text=text,
            ms=f"{time // 60}:{time % 60:02}",
            hms=f"00:{time // 60:02}:{time % 60:02}",
            end=f"00:{(time + 2) // 60:02}:{(time + 2) % 60:02}",
            s=time,
            spelled=spelled(time),
        )
        for number, (name, time, text) in enumerate(turns, 1)
    )


CLOCKS = ("{ms}", "{hms}", "{hms}.000", "{hms},000", "{hms}:00", "{s}.00", "{s}.0s", "{spelled}")
RANGES = ("{hms} - {end}", "{hms}.000 --> {end}.000")
BRACKETS = ("{}", "[{}]", "({})", "<{}>")
SEPARATORS = ("\t", " - ", " | ", "\n", "    ", " — ")
HEADERS = (
    "",
    "Harbour meeting\n12 March 2025\n\n",
    "Length\n00:45:10\n\n",
    "Transcript\n\nAttendees\nInes Brandt, Kofi, Dr. Wu\n\n",
)
FOOTERS = ("", "\nTranscribed with Scribbler\n", "\n\nThis transcript may contain errors.\n")


def random_layout(chance, order):
    time = chance.choice(BRACKETS).format(chance.choice(CLOCKS + RANGES))
    name = chance.choice(("{name}", "[{name}]", "**{name}**", "{name}:", "**{name}:**"))
    if order.index("name") > order.index("text"):
        name = name.replace(":", "")
    parts = [{"time": time, "name": name, "text": "{text}"}[part] for part in order]
    layout = parts[0]
    for previous, part in pairwise(parts):
        marked = previous.endswith((":", ":**", "]", ")", ">")) or part.startswith(("[", "(", "<"))
        layout += chance.choice(SEPARATORS + (" ",) * 3 * marked) + part
    return layout + chance.choice(("\n", "\n\n"))


@pytest.mark.parametrize("order", list(permutations(("name", "time", "text"))), ids="-".join)
def test_one_conversation_in_random_layouts(order):
    chance = random.Random("-".join(order))
    # A time after its speech could be its end, so here the pace must show that it is the start.
    turns = [(name, time, text) for (name, _, text), time in zip(TURNS, (0, 4, 5, 10, 16, 18), strict=True)]
    turns = turns if order.index("time") > order.index("text") else EXPECTED
    for _ in range(150):
        layout = random_layout(chance, order)
        text = chance.choice(HEADERS) + written(layout, turns) + chance.choice(FOOTERS)
        assert turns_of(from_text(text)) == turns, text


SAVED_BY = {
    "Teams' page": "{name}\n{spelled}\n{text}\n\n",
    "Teams' panel": "{initials}\n{name}\n{spelled}{ms}\n{name} {spelled}\n{text}\n",
    "Otter": "{name}  {ms}  \n{text}\n\n",
    "Rev": "{name} ({ms}):\n{text}\n\n",
    "Rev.ai": "{name}    {hms}    {text}\n",
    "Fathom": "@{ms} - {name} (Harbour Ltd)\n  {text}\n\n",
    "Gong": "{ms} | {name}\n{text}\n\n",
    "Word's Transcribe": "{hms} {name}\n{text}\n",
    "Descript": "[{hms}] **{name}:** {text}\n\n",
    "Sonix": "{name}: [{hms}] {text}\n\n",
    "Premiere": "{hms};00 - {end};12\n{name}\n{text}\n\n",
    "Webex": '{n} "{name}" (4471)\n{hms}.000 --> {end}.000\n{text}\n\n',
    "Trint": "[{hms}.000] - {name}\n{text}\n\n",
    "Fireflies": "{name} - {ms}\n{text}\n",
    "one bracket": "[{hms} {name}] {text}\n",
    "name in the bracket": "({name}, {ms}) {text}\n",
    "a heading": "## {name} ({hms})\n\n{text}\n\n",
    "a link": "[{ms}](https://example.org/v?t={s}) {name}: {text}\n\n",
    "a list": "- **{name}** *{ms}*: {text}\n",
    "numbered": "{n}. {hms} {name}: {text}\n",
    "no separator": "{hms} {name} {text}\n",
    "chat style": "[{hms}] <{name}> {text}\n",
    "at": "{name} at {ms}\n{text}\n\n",
    "named fields": "Speaker: {name}\nTime: {hms}\n{text}\n\n",
    "every field named": "Speaker: {name}\nTime: {hms}\nText: {text}\n\n",
    "pyannote": "start={s}.0s stop={s}.9s {name}: {text}\n",
    "SBV": "{hms}.000,{end}.000\n{name}: {text}\n\n",
    "Whisper's console": "[{hms}.000 --> {end}.000]  {name}: {text}\n",
    "numbered, with the name after the time": "{n}\n{hms},000 --> {end},000 {name}\n{text}\n\n",
    "numbered, with the name above": "{n}\n{name}\n{hms}\n{text}\n\n",
    "initials": "{initials}\n{name}\n{ms}\n{text}\n\n",
    "milliseconds": "{s}000 {s}900 {name}: {text}\n",
    "milliseconds in brackets": "[{s}000 --> {s}900] {name}: {text}\n",
    "short units": "{name} [{s}s]: {text}\n",
}


@pytest.mark.parametrize("layout", SAVED_BY.values(), ids=SAVED_BY)
def test_layouts_of_real_tools_however_they_were_saved(read, layout):
    text = written(layout)
    for content in (
        text,
        text.replace("\n", "\r\n").encode("utf-16"),
        text.replace("\n", " \t\r"),
        text.replace(" ", "  "),
        re.sub(r"(?m)^", "  ", text),
    ):
        assert turns_of(read(content)) == EXPECTED, content
    if layout != SAVED_BY["no separator"]:
        shouted = [(name.upper(), time, said.upper()) for name, time, said in TURNS]
        assert turns_of(read(text.upper())) == shouted


@pytest.mark.parametrize("layout", SAVED_BY.values(), ids=SAVED_BY)
def test_damage_gives_sound_words_or_a_clear_error(read, layout):
    assert_survives_damage(read, written(layout).encode())


def test_a_time_for_several_turns_with_a_header_and_a_footer(read):
    text = "Apr 2, 2025\n\n## Harbour \\- Transcript\n\n"
    for (name, time, said), (other, _, reply) in zip(TURNS[::2], TURNS[1::2], strict=True):
        text += f"### 00:{time // 60:02}:{time % 60:02}\n\n**{name}:** {said}  \n**{other}:** {reply}\n\n"
    text += "### Transcription ended after 00:01:30\n\n*A computer made this transcript. It can be edited.*\n"
    for content, name in ((text, "meet.md"), (re.sub(r"[*\\]|#+ ", "", text), "meet.txt")):
        found = turns_of(read(content, name))
        assert [(who, said) for who, _, said in found] == [(who, said) for who, _, said in TURNS]
        assert [start for _, start, _ in found[::2]] == [3, 11, 64]


def test_a_time_that_is_spelled_out_below_itself_was_not_said():
    assert from_text(written("{ms}\n{spelled}\n{text}\n")).text == written("{text} ").strip()
    assert from_text("0:03\n20 minutes passed\n0:05\nin fog").text == "20 minutes passed in fog"


def test_a_name_and_a_time_in_one_bracket_after_the_speech():
    found = turns_of(from_text(written("{text} ({name}, {ms})\n")))
    assert [(name, said) for name, _, said in found] == [(name, said) for name, _, said in TURNS]


@pytest.mark.parametrize("opening", ["{name}\t", "{name}    ", "{name} - ", "{name} | ", "{n} {name}: "])
def test_a_script_with_columns_or_line_numbers(opening):
    assert turns_of(from_text(written(opening + "{text}\n"))) == [(n, None, s) for n, _, s in TURNS]


@pytest.mark.parametrize(
    "name", ["+47 555 01 234", "1555****030", "Jo 🌻 Aas", "Room 4 / Oslo", "Said Amrani"]
)
@pytest.mark.parametrize(
    "layout", ["{name}  {ms}\n{text}\n\n", "{n}\n{hms}.0 --> {end}.0\n{name}: {text}\n\n"]
)
def test_names_as_meeting_software_shows_them(read, layout, name):
    turns = [(name if who == "Kofi" else who, time, said) for who, time, said in TURNS]
    assert turns_of(read(written(layout, turns))) == turns


@pytest.mark.parametrize("header", ["harbour.mp3\n\n", "[ti:Harbour]\n[ar:Ines]\n", "[Music: Sea songs]\n"])
def test_a_files_name_and_tags_were_not_said(header):
    assert turns_of(from_text(header + written("[{hms}] {name}: {text}\n"))) == EXPECTED


def test_f4_marks_where_each_turn_ends():
    text = "I: Where were you born? #00:00:03-5#\n\nB: By the sea. #00:00:09-0#\n\nI: Go on. #00:00:11-2#\n"
    assert turns_of(from_text(text)) == [
        ("I", 0, "Where were you born?"),
        ("B", 3.5, "By the sea."),
        ("I", 9, "Go on."),
    ]


def test_times_now_and_then_inside_turns(read):
    text = (
        "**Ann:** We sail at dawn. \\[laughs\\]\n\n"
        "**Bob:** \\[00:00:20.50\\] Bring rope. \\[inaudible 00:00:23\\]\n\n"
        "**Ann:** How much \\[00:00:30.00\\] rope?\n\n"
        "**Bob:** \\[00:00:41.00\\] Plenty. (crosstalk 00:00:43)\n"
    )
    transcript = read(text, "show.md")
    assert transcript.text == "We sail at dawn. Bring rope. How much rope? Plenty."
    assert [name for name, _, _ in turns_of(transcript)] == ["Ann", "Bob"] * 2
    assert [transcript.words[index].start for index in (4, 8, 9)] == [20.5, 30, 41]


def test_a_monologue_keeps_what_was_said_before_its_first_time():
    text = "My talk\n\nWe sail at dawn, and [00:00:30] nobody may be late. [00:01:00] Bring rope."
    assert from_text(text).text == "We sail at dawn, and nobody may be late. Bring rope."


def test_a_last_turn_keeps_its_further_paragraphs():
    text = written("{name}  {ms}\n{text}\n\n") + "Send me the transcript later.\n\nGoodbye.\n"
    assert from_text(text).text.endswith("Then we sail. Send me the transcript later. Goodbye.")


def test_a_turn_that_goes_on_under_a_bare_time_keeps_its_speaker():
    text = written("{name} ({ms}):\n{text}\n\n") + "(01:30):\nAt dawn.\n"
    assert turns_of(from_text(text))[-1] == ("Ines Brandt", 68, "Then we sail. At dawn.")


def test_a_clock_that_starts_again_and_a_mistyped_time():
    parts = written("[{hms}] {name}: {text}\n", [(name, time + 600, text) for name, time, text in TURNS])
    transcript = from_text(parts.replace("00:10:11", "00:50:11") + written("[{hms}] {name}: {text}\n"))
    starts = [word.start for word in transcript.words]
    assert starts == sorted(starts) and 700 < starts[-1] < 800
    assert "starts again" in transcript.warnings[0]


@pytest.mark.parametrize(
    "said",
    [
        "Sorry, Carl just left the meeting",
        "Carl left the meeting",
        "Page 4",
        "I asked legal.\nThe transcription budget is gone.",
        "how proteins bind\ntranscription starts there",
    ],
)
@pytest.mark.parametrize("layout", ["[{ms}] {name}: {text}\n", "{name}  {ms}\n{text}\n\n"])
def test_speech_that_sounds_like_a_notice_stays(layout, said):
    found = turns_of(from_text(written(layout, [*TURNS, ("Kofi", 75, said)])))
    assert found[-1] == ("Kofi", 75, " ".join(said.split()))


def test_signs_inside_a_sentence_take_no_words_with_them():
    assert from_text("The sign ♪ is a quaver.\nIt is short.").text == "The sign is a quaver. It is short."
    assert from_text("**Volume** is 2*3*4 here.").text == "Volume is 2*3*4 here."


ARTICLE = "The harbour was dredged again this spring, and the pilots say that the channel is safe. " * 20


@pytest.mark.parametrize(
    "text",
    [
        "9:00 Welcome\n9:30 Tide tables\n10:15 Coffee\n11:00 Questions",
        "9:00\nWe had breakfast on deck.\n\n10:30\nThe wind rose.",
        "10:30 is too early for me.\n11:45 would be better.",
        "We start at 9:00\nLunch is at 12:30\nWe stop at 17:00",
        "The talk (10:30) comes before lunch (12:30) and the tour (14:00).",
        "9:15 AM We left the harbour.\n11:40 AM The engine failed.\n2:05 PM A tug came.",
        f"3:16 {ARTICLE[:170]}\n3:17 {ARTICLE[:170]}\n3:18 {ARTICLE[:170]}",
        "John 3:16 is quoted often.\nJohn 3:18 is not.\nLuke 4:18 is read at Easter.",
        "1.1 Scope\nThis covers boats.\n1.2 Terms\nA boat floats.\n2.1 Fees\nThere are none.",
        "Version 1.0\nIt floats.\nVersion 2.0\nIt sails.\nVersion 2.5\nIt flies.",
        "5 minutes later we left.\n20 minutes after that it rained.",
        "Ann finished in 2:03:45\nBob came home in 2:04:10",
        "10:02 We left the harbour in fog and heavy rain, and it took a while.\n10:21 The engine failed.",
        "Time, text, and tide wait for nobody.\nSo they say.",
        "<p> opens a paragraph and </p> closes it.",
        f"{ARTICLE}\nAnswer:\n0.05 M\n{ARTICLE}\nAnswer:\n0.67 M\nThat is all.",
        "Norway: The harbour reopens.\nIt was shut for a year.",
        "01.02.24 We moored.\n03.02.24 We left.",
        "Monday 9:00 Standup\nMonday 10:30 Review\nTuesday 11:00 Planning\nTuesday 14:00 Demo",
        f"0:00 Intro\n1:30 Dredging\n4:10 Pilots\n\n{ARTICLE}",
        f"{ARTICLE}\n\n0:00 Intro\n1:30 Dredging",
        "Ballast: the weight that steadies a ship.\nKeel: the spine of the hull.",
        "Ballast: Weight.\nKeel: A spine.\nHull: The body.\nMast: A pole.\nBow: The front.",
        "Dredging: why it matters.\n\nIt keeps the channel deep.",
        "Use <nav> for the menu, rows[i] for a row and List<String> for {name}, with %s or [0, 1].",
        "He said that they [the pilots] were *really* sure (speaking of which, ask them) [1].",
        "We study sound (noise reduction) and harmony (or music), at 2 * 3 * 4 hertz.",
        "We moored. [The log for that day was lost.] Nobody minded.\n\n[Editor: it was found.] See [RFC 99].",
        "Pick a genre (baroque music) and a filter (pink noise) for the [IMPORTANT] test.",
        'It joins "a" [a negative prefix] + "byssos" [the bottom].',
        "Type cat a >> b to append, and 8 >> 2 to shift.",
        "1990 1995 She studied law.\n1995 2001 She went to sea.\n2001 2010 She taught.",
        "Berlin - The council met.\nParis - The mayor left.\nRome - The river rose.",
        "In 1999, 2004, 2010, we sailed.\nIn 2011, 2012, 2013, we stayed.",
    ],
    ids=lambda text: text[:20],
)
def test_prose_loses_no_word(read, text):
    transcript = read(text, "notes.txt")
    assert transcript.text == " ".join(text.split())
    assert {(word.start, word.speaker) for word in transcript.words} == {(None, None)}


TYPED = """
the a harbour pilot Ines Oslo café naïve isn't X-ray COVID-19 U.S. 3.5 10,000 $40 22% C++ C# Node.js e.g.
10:30 9:05 2:1 <nav> </div> rows[i] List<String> {name} f(x) 401(k) (roughly) [sic] *really* R&D &amp;
a_b %d and/or "quoted" example.org/a?b=1 ann@example.org #3 music laughs transcript minutes 15
"""
SENTENCES = st.builds(
    lambda first, middle, pause, last, stop: " ".join([first, "was", *middle, pause, "then", last + stop]),
    st.sampled_from(["The", "Ines", "Oslo", "Photosynthesis", "Nobody"]),
    st.lists(st.sampled_from(TYPED.split()), max_size=9),
    st.sampled_from(["so", "so,", "this:", "there;"]),
    st.sampled_from(["home", "10:30", "rows[i]", "Oslo"]),
    st.sampled_from(".?!"),
)


@given(st.lists(st.lists(SENTENCES, min_size=1, max_size=4), min_size=1, max_size=5), st.integers(30, 300))
def test_the_words_of_typed_text_come_out_as_they_went_in(paragraphs, width):
    wrapper = textwrap.TextWrapper(width, break_long_words=False, break_on_hyphens=False)
    text = "\n\n".join(wrapper.fill(" ".join(sentences)) for sentences in paragraphs)
    assert [word.text for word in from_text(text).words] == text.split()
