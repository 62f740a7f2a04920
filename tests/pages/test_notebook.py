from dataclasses import replace

from earmark.core.records import Result, Sentence, Speaker, Transcript


def test_a_notebook_shows_phrases_and_sections_as_text(result, page):
    keyphrases = (result.keyphrases[0], replace(result.keyphrases[1], text="<i>tides</i>"))
    page.set_content(replace(result, keyphrases=keyphrases)._repr_html_())
    rows = [row.split("\t") for row in page.locator("tbody tr").all_inner_texts()]
    assert rows[0] == ["1", "solar sail", "0.90", "3", "0:10, 0:50, 1:40"]
    assert rows[1][1] == "<i>tides</i>"
    assert rows[3] == ["2", "1:00", "Tides", "tides"]


def test_a_notebook_leads_with_the_summary_in_time_order(result, page):
    summary = (Sentence("Later.", 70, 71, (70, 71), "Bo"), Sentence("<i>First.", 5, 6, (5, 6), "Ann"))
    speakers = (Speaker("Ann", 65, ("sail",)), Speaker("Bo", 5, ("tides",)))
    page.set_content(replace(result, summary=summary, speakers=speakers)._repr_html_())
    rows = [row.split("\t") for row in page.locator("tbody tr").all_inner_texts()]
    assert rows[:2] == [["0:05", "Ann", "<i>First."], ["1:10", "Bo", "Later."]]
    assert rows[-1] == ["Bo", "0:05", "tides"]


def test_a_notebook_says_when_there_is_nothing():
    assert "No keyphrases" in Result(Transcript(()), ())._repr_html_()
