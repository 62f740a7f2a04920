"""Each output, read back by a parser that had no part in writing it."""

import csv
import io
import json
import re
from dataclasses import replace

import av
import pysubs2
import pytest
from formats.results import with_texts, written
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from praatio.textgrid import openTextgrid

from earmark import Keyphrase, Mention, OutputError, Result, Transcript, Word, export
from earmark.formatting.display import width
from earmark.formatting.spreadsheet import to_csv
from earmark.library.rows import make_rows, unpack_result
from earmark.system import manifest
from earmark.transcripts import from_text, read_transcript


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
