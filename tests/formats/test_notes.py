"""Notes to publish or revise from."""

import html
from dataclasses import replace
from pathlib import Path

from formats.results import sentence, written
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from earmark import Keyphrase, Mention, Result, Section, Transcript, Word, export
from earmark.cli.outputs import plan
from earmark.core.records import Sentence, Speaker
from earmark.inputs import Item
from earmark.transcripts import from_text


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
