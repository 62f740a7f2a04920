"""The table that a terminal shows."""

from dataclasses import replace

import pytest
from formats.results import with_texts

from earmark.core.records import Speaker
from earmark.export.table import table
from earmark.formatting.display import width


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
