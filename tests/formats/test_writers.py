"""Each output, read back by a parser that had no part in writing it."""

import csv
import html
import io
import json
import re
from dataclasses import replace
from pathlib import Path

import av
import pysubs2
import pytest
from formats.talk import talk
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from praatio.textgrid import openTextgrid

from earmark import Keyphrase, Mention, OutputError, Rejection, Result, Section, Transcript, Word, export
from earmark.cli.outputs import plan
from earmark.core.records import Sentence, Speaker
from earmark.export.table import table
from earmark.formatting.display import width
from earmark.formatting.spreadsheet import to_csv
from earmark.inputs import Item
from earmark.library.rows import make_rows, unpack_result
from earmark.system import manifest
from earmark.transcripts import from_text, read_transcript


def phrase(words, text, score=0.5):
    size = len(text.split())
    mentions = tuple(
        Mention(text, words[n].start, words[n + size - 1].end, (n, n + size), words[n].speaker)
        for n in range(len(words))
        if " ".join(word.text for word in words[n : n + size]).lower().strip(".,") == text.lower()
    )
    return Keyphrase(text, score, mentions, 0.75, {"count": 3.0})


def sentence(words, first, stop):
    text = " ".join(word.text for word in words[first:stop])
    return Sentence(text, words[first].start, words[stop - 1].end, (first, stop), words[first].speaker)


@pytest.fixture
def result():
    words = [Word(word.text, word.start, word.end, word.confidence, word.speaker) for word in talk()]
    words[4] = replace(words[4], heard="sale", tone="fall", prominence=0.5, pitch=(1.0, 2.5), estimated=True)
    sail = phrase(words, "solar sail", 0.9)
    first, second, third = sail.mentions
    build, pushes, photon, tilt, fuel = (
        sentence(words, *span) for span in ((0, 8), (8, 18), (18, 32), (37, 49), (49, 62))
    )
    return Result(
        Transcript(tuple(words), "en", 40.0, "talks/café.mp3", "a model", ("a notice",)),
        (
            replace(sail, mentions=(first, replace(second, introduces=True), third), quote=pushes),
            replace(phrase(words, "rocket fuel"), quote=fuel),
        ),
        (Rejection("stanza", "incoherent", 0.25, (first,)),),
        (
            Section(0.0, 17.0, "Sails", ("thin film",), (0, 32), (photon, build)),
            Section(17.0, 40.0, "Steering", (), (32, 71), (tilt,)),
        ),
        {"top": 2},
        summary=(photon, pushes),
        speakers=(Speaker("Ann", 18.0, ("solar sail", "thin film")), Speaker("Zoë", 6.0)),
    )


def with_texts(*texts):
    words = tuple(Word(text, float(n), n + 0.9) for n, text in enumerate(texts))
    phrases = tuple(
        Keyphrase(w.text, 0.5, (Mention(w.text, w.start, w.end, (n, n + 1)),)) for n, w in enumerate(words)
    )
    return Result(Transcript(words, source=texts[0]), phrases)


def written(result, path):
    export.write(result, path)
    return path


def test_json_round_trip(result):
    again = export.from_json(json.loads(export.render(result, "json")))
    assert again == result
    assert again.keyphrases[0].evidence == {"count": 3.0}


def test_json_has_the_documented_keys(result):
    document = json.loads(export.render(result, "json"))
    assert {"format", "source", "duration", "language", "keyphrases", "rejected", "sections"} < set(document)
    assert " ".join(document["words"][0]) == "text start end confidence speaker tone prominence heard"
    assert {"start", "end", "text", "speaker", "tone"} < set(document["keyphrases"][0]["mentions"][0])
    assert "keyphrases" not in export.to_json(result.transcript)
    for said in (
        document["summary"][0],
        document["keyphrases"][0]["quote"],
        *document["sections"][1]["summary"],
    ):
        assert " ".join(said) == "text start end speaker span"
    assert document["speakers"][1] == {"name": "Zoë", "seconds": 6.0, "keyphrases": []}


def test_a_library_keeps_the_whole_result(result):
    again = unpack_result(make_rows(result).result)
    assert replace(again, transcript=result.transcript) == result


def test_json_written_by_hand_needs_no_spans(read):
    document = {
        "format": 1,
        "keyphrases": [
            {"text": "sail", "score": 0.9, "mentions": [{"start": 1.0, "end": 2.0, "text": "sail"}]}
        ],
        "rejected": [{"text": "stanza", "reason": "incoherent"}],
        "sections": [{"start": 0.0, "end": 9.0, "title": "Sail", "keyphrases": ["sail"]}],
        "words": [
            {"text": "A", "start": 0.5, "end": 1.0},
            {"text": "sail", "start": 1, "end": 2, "tone": "rise"},
        ],
    }
    result = export.from_json(document)
    assert (result.keyphrases[0].mentions[0].span, result.sections[0].span) == ((1, 2), (0, 2))
    assert read(document).words == result.words


@pytest.mark.parametrize("extension", ["srt", "vtt"])
def test_subtitles(result, tmp_path, extension):
    path = written(result, tmp_path / f"talk.{extension}")
    events = pysubs2.load(str(path))
    said = re.sub(r"(?:Ann|Zoë): ", "", " ".join(event.plaintext for event in events))
    assert said.split() == result.transcript.text.split()
    for event in events:
        rows = event.plaintext.split("\n")
        assert len(rows) <= 2 and max(map(len, rows)) <= 42 and 0 < event.duration <= 7000
    bold = [text for event in events for text in re.findall(r"\{\\b1\}(.*?)\{\\b0\}", event.text)]
    assert bold == ["solar sail"] * 3 + ["rocket fuel"] * 2
    with av.open(str(path)) as container:
        starts = [round(packet.pts * packet.time_base * 1000) for packet in container.demux() if packet.size]
    assert starts == [event.start for event in events]


@given(st.lists(st.text("ab帆。<&", min_size=1, max_size=60), min_size=1, max_size=30))
def test_subtitle_lines_always_fit(texts):
    events = pysubs2.SSAFile.from_string(export.render(with_texts(*texts).transcript, "srt"), "srt")
    rows = [event.plaintext.split("\n") for event in events]
    assert all(len(lines) <= 2 and max(map(width, lines)) <= 42 for lines in rows)
    assert len("".join(row for lines in rows for row in lines).replace(" ", "")) == len("".join(texts))


def test_a_phrase_inside_a_chinese_clause_is_marked_alone():
    words = (Word("工程师建造了太阳帆飞船。", 0.0, 3.0),)
    result = Result(Transcript(words), (Keyphrase("太阳帆", 0.9, (Mention("太阳帆", 0.0, 3.0, (0, 1)),)),))
    assert "工程师建造了<b>太阳帆</b>飞船。" in export.render(result, "vtt")


@pytest.mark.parametrize("format", ["srt", "vtt"])
def test_words_cannot_become_subtitle_markup(format):
    text = export.render(with_texts("<i>a", "-->", "b\n\nc").transcript, format)
    assert "<" not in text and text.count("-->") == len(pysubs2.SSAFile.from_string(text, format)) == 1


@pytest.mark.parametrize(
    ("text", "shown"), [("k < i and i > 0", "k ‹ i and i > 0"), ("i > 0 and k < i", "i > 0 and k < i")]
)
def test_comparisons_cost_srt_no_words(text, shown):
    srt = export.render(with_texts(*text.split()).transcript, "srt")
    assert [cue.plaintext for cue in pysubs2.SSAFile.from_string(srt, "srt")] == [shown]


def test_csv(result, tmp_path):
    content = written(result, tmp_path / "talk.csv").read_bytes()
    assert content.startswith(b"\xef\xbb\xbf") and b"\r\r" not in content
    first, second = csv.DictReader(io.StringIO(content.decode("utf-8-sig")))
    assert (first["keyphrase"], first["mentions"], first["source"]) == ("solar sail", "3", "talks/café.mp3")
    assert float(first["start"]) == result.keyphrases[0].mentions[1].start
    assert re.fullmatch(r"0:00:\d\d, 0:00:\d\d", second["times"])


@given(st.text('=+-@\t\r\n ;,"a', min_size=1), st.sampled_from(",;\t"))
def test_no_cell_runs_as_a_formula_whatever_the_separator(text, separator):
    rows = csv.reader(io.StringIO(to_csv(["a", "b"], [[1, text]]), newline=""), delimiter=separator)
    assert not any(cell.lstrip(" ").startswith(("=", "+", "-", "@")) for row in rows for cell in row)


def test_markdown_keeps_users_text_as_text():
    texts = ("a|b", "<script>", "*C#*", "[x](y)", "`q`", "&amp;")
    tokens = MarkdownIt("commonmark").enable("table").parse(export.render(with_texts(*texts), "markdown"))
    inline = [token.children for token in tokens if token.type == "inline"]
    assert {child.type for children in inline for child in children} == {"text"}
    assert set(texts) <= {"".join(child.content for child in children) for children in inline}


def test_notes(result, tmp_path):
    assert written(result, tmp_path / "talk.notes.md").read_text("utf-8").split("\n\n") == [
        "# café",
        "0:40 · 71 words",
        "## Summary",
        "- 0:04 **Ann:** Radiation pressure pushes the solar sail away from the Sun.\n"
        "- 0:08 **Ann:** Each photon gives the thin film a tiny push, and the push never stops.",
        "## Chapters",
        "### 0:00 Sails",
        "*thin film*",
        "- 0:01 **Ann:** Engineers build a solar sail from thin film.",
        "### 0:17 Steering",
        "- 0:15 **Ann:** Reaction wheels tilt the solar sail, so radiation pressure changes the orbit.",
        "## Key terms",
        "- **solar sail** (0:04): see the summary\n"
        "- **rocket fuel** (0:20): "
        "“Then the spacecraft needs no rocket fuel, and the café can stay open.” — Zoë",
        "## Speakers",
        "- **Ann** (0:18 of talk, 75%, first at 0:01): solar sail, thin film\n"
        "- **Zoë** (0:06 of talk, 25%, first at 0:13)",
        "## Tags",
        "solar sail, rocket fuel\n",
    ]


def test_notes_print_a_sentence_once_as_a_title_or_for_several_terms(result):
    sail, fuel = result.keyphrases
    first, second = result.sections
    titled = replace(second, title=second.summary[0].text.rstrip("."))
    result = replace(
        result,
        keyphrases=(replace(sail, quote=sentence(result.words, 50, 56)), fuel),
        sections=(first, titled),
    )
    text = export.render(result, "notes")
    assert text.count("Reaction wheels tilt") == text.count("needs no rocket fuel") == 1
    assert "- **solar sail**, **rocket fuel** (0:20): “Then" in text


def test_a_chapter_that_the_summary_has_used_up_points_there(result):
    text = export.render(replace(result, summary=result.sections[0].summary), "notes")
    assert "*thin film*\n\nSee the summary at 0:01, 0:08.\n" in text


def test_a_markdown_file_gets_notes_unless_the_table_is_asked_for():
    def formats(outputs, asked):
        item = Item(None, Path("talk.vtt"), "talk.vtt")
        (targets,) = plan([item], outputs, asked, export.extensions(keyphrases=True), several=False)
        return {target.path.name: target.format for target in targets}

    assert formats(["a.md", "a.chapters.md"], []) == {"a.md": "markdown", "a.chapters.md": "chapters-youtube"}
    assert formats(["a.md", "a.json"], ["notes"]) == {"a.md": "notes", "a.json": "json"}
    assert formats(["out/"], ["markdown", "notes"]) == {"talk.md": "markdown", "talk.notes.md": "notes"}


def test_notes_without_times():
    transcript = from_text("Ann: Sails need no fuel.\nBo: Why?\nAnn: Light pushes them.")
    said = Sentence("Sails need no fuel.", None, None, (0, 4), "Ann")
    sections = (Section(None, None, "Fuel", (), (0, 4), (said,)), Section(None, None, "Light", (), (4, 8)))
    light = Keyphrase("light", 0.5, (Mention("Light", None, None, (5, 6)),))
    lines = export.render(Result(transcript, (light,), sections=sections), "notes").splitlines()
    wanted = {"### 1. Fuel", "- **Ann:** Sails need no fuel.", "- **light**", "- **Bo** (12% of the words)"}
    assert wanted < set(lines)


def test_a_speaker_whose_lines_were_never_said_has_no_talk():
    words = (Word("Sails", 0.0, 2.0, speaker="Ann"), Word("fly", speaker="Bo"))
    assert "- **Bo** (0:00 of talk, 0%)" in export.render(Result(Transcript(words), ()), "notes")


MARKUP = [
    "1.",
    "2)",
    "#",
    "-",
    "+",
    "=",
    "*",
    "_",
    "`",
    "~",
    "<b>",
    "[x](y)",
    "!",
    "&amp;",
    "\\",
    "|",
    " ",
    "a",
]


@given(st.lists(st.sampled_from(MARKUP), min_size=1, max_size=5).map("".join).filter(str.strip))
def test_notes_keep_users_text_as_text(text):
    words = (Word(text, speaker=text), Word(text, speaker="Ann"))
    summed, quoted = (
        Sentence(text + end, None, None, (0, 1), name) for end, name in (("", None), ("z", text))
    )
    result = Result(
        Transcript(words),
        (Keyphrase(text, 0.5, (Mention(text, None, None, (0, 1)),), quote=quoted),),
        sections=(Section(None, None, text, (), (0, 1)), Section(None, None, "Q", (text,), (1, 2))),
        summary=(summed,),
        speakers=(Speaker(text, None, (text,)), Speaker("Ann", None)),
    )
    page = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(export.render(result, "notes"))
    shown = html.escape(" ".join(text.split()))
    for place in (
        "<li>{}</li>",
        "<h3>1. {}</h3>",
        "<em>{}</em>",
        "<strong>{}</strong>:",
        "— {}</li>",
        "<p>{}</p>",
    ):
        assert place.format(shown) in page


def test_rttm(tmp_path):
    said = [
        ("Ann Lee", 0.5, 1.0),
        ("Ann Lee", 1.25, 2.0),
        ("Ann_Lee", 1.5, 3.0),
        (None, 3, 4),
        ("Ann Lee", 5, 6),
    ]
    words = tuple(Word("so", start, end, speaker=name) for name, start, end in said)
    assert written(Transcript(words, source="calls/my call.wav"), tmp_path / "a.rttm").read_text() == (
        "SPEAKER my_call 1 0.500 1.500 <NA> <NA> Ann_Lee <NA> <NA>\n"
        "SPEAKER my_call 1 1.500 1.500 <NA> <NA> Ann_Lee_ <NA> <NA>\n"
        "SPEAKER my_call 1 5.000 1.000 <NA> <NA> Ann_Lee <NA> <NA>\n"
    )
    assert manifest.role_of(tmp_path / "a.rttm") == "report"
    with pytest.raises(OutputError, match=r"has no speakers.*--speakers auto"):
        export.render(with_texts("sail"), "rttm")


def test_textgrid(result, tmp_path):
    grid = openTextgrid(str(written(result, tmp_path / "talk.TextGrid")), includeEmptyIntervals=False)
    assert grid.tierNames == ("words", "speakers", "tones", "keyphrases", "sections")
    assert [tuple(entry) for entry in grid.getTier("words").entries] == [
        (w.start, w.end, w.text) for w in result.words
    ]
    assert [entry.label for entry in grid.getTier("keyphrases").entries] == ["solar sail"] * 3 + [
        "rocket fuel"
    ] * 2


def test_textgrid_keeps_words_that_overlap_or_have_no_length(tmp_path):
    words = (Word('"a"', 0.0, 2.0), Word("b", 1.0, 1.0), Word("c", 1.0, 1.5))
    grid = openTextgrid(str(written(Transcript(words), tmp_path / "a.textgrid")), includeEmptyIntervals=False)
    assert [entry.label for entry in grid.getTier("words").entries] == ['"a"', "b", "c"]


def test_audacity_labels(result, tmp_path):
    with written(result, tmp_path / "talk.labels.txt").open() as file:
        rows = [(float(start), float(end), text) for start, end, text in csv.reader(file, delimiter="\t")]
    assert rows == sorted((m.start, m.end, p.text) for p in result.keyphrases for m in p.mentions)


def test_ctm(result, tmp_path):
    rows = [row.split() for row in written(result, tmp_path / "talk.ctm").read_text("utf-8").splitlines()]
    assert rows[0] == ["café", "1", "1.000", "0.550", "Engineers", "0.875"]
    assert [row[4] for row in rows] == [word.text for word in result.words]


@pytest.mark.parametrize("extension", ["txt", "srt", "vtt", "TextGrid", "json"])
def test_words_and_speakers_survive_being_written_and_read(result, tmp_path, extension):
    again = read_transcript(written(result.transcript, tmp_path / f"talk.{extension}"))
    assert [(word.text, word.speaker) for word in again.words] == [(w.text, w.speaker) for w in result.words]


@pytest.mark.parametrize("format", [name for name in export.FORMATS if name != "html"])
def test_a_recording_without_speech_can_be_written(tmp_path, format):
    export.write(Result(Transcript((), duration=3.0), ()), tmp_path / "out", format)
    assert (tmp_path / "out").is_file()


def test_formats_with_times_refuse_plain_text():
    with pytest.raises(OutputError, match="has no times, which srt needs"):
        export.render(from_text("solar sail"), "srt")


def test_table(result):
    assert table(result, columns=82) == (
        "talks/café.mp3 · 0:40 · en · 71 words · 2 speakers\n"
        "\n"
        "  Summary\n"
        "  0:04  Ann: Radiation pressure pushes the solar sail away from the Sun.\n"
        "  0:08  Ann: Each photon gives the thin film a tiny push, and the push never\n"
        "        stops.\n"
        "\n"
        "  #  Keyphrase    Score          Confidence  Said  Best at  By   Also at\n"
        "  1  solar sail    0.90  █████▌         75%    3×     0:05  Ann  0:02 0:17\n"
        "  2  rocket fuel   0.50  ███            75%    2×     0:22  Zoë  0:28\n"
        "\n"
        "  Sections\n"
        "  0:00  Sails  thin film\n"
        "  0:17  Steering\n"
        "\n"
        "  Speakers  Talk  Share  Keyphrases\n"
        "  Ann       0:18    75%  solar sail, thin film\n"
        "  Zoë       0:06    25%\n"
        "\n"
        "  Repaired  sale → sail\n"
        "  Rejected  stanza (incoherent)\n"
    )


@pytest.mark.parametrize("columns", [55, 70, 80, 100, 140])
def test_the_table_fits_the_screen(result, columns):
    assert max(map(width, table(result, columns=columns).split("\n"))) <= columns


def test_a_chinese_summary_and_long_names_fit_the_screen(result):
    said = replace(result.summary[0], text="工程师建造了太阳帆飞船。" * 9)
    speakers = (Speaker("Ann " * 30, 9.0, ("sail",) * 30), Speaker("Bo", 0.01))
    text = table(replace(result, summary=(said,), speakers=speakers), columns=60)
    assert max(map(width, text.split("\n"))) <= 60 and said.text in "".join(text.split()) and "<1%" in text


def test_the_table_is_aligned_and_harmless_to_a_terminal():
    text = table(with_texts("a\x1b]0;title\x07\x9b", "太阳帆", "b\r\nc\u202e"))
    assert text.replace("\n", "").isprintable()
    assert len({width(row[: row.index("0.50")]) for row in text.splitlines()[3:]}) == 1
