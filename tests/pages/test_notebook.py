from dataclasses import replace

from earmark.core.records import Result, Transcript


def test_a_notebook_shows_phrases_and_sections_as_text(result, page):
    keyphrases = (result.keyphrases[0], replace(result.keyphrases[1], text="<i>tides</i>"))
    page.set_content(replace(result, keyphrases=keyphrases)._repr_html_())
    rows = [row.split("\t") for row in page.locator("tbody tr").all_inner_texts()]
    assert rows[0] == ["1", "solar sail", "0.90", "3", "0:10, 0:50, 1:40"]
    assert rows[1][1] == "<i>tides</i>"
    assert rows[3] == ["2", "1:00", "Tides", "tides"]


def test_a_notebook_says_when_there_is_nothing():
    assert "No keyphrases" in Result(Transcript(()), ())._repr_html_()
