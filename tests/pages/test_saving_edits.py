"""Editing a page that stands alone, and the file that it saves."""

from browser import chromium_only, serious_findings
from pages.editor import STORAGE, answer, check_everything, edit_everything, shown_text, word
from playwright.sync_api import expect

import earmark
from earmark import Result, Transcript, Word
from earmark.corrections import read_rules, with_corrections


def save_file(page):
    """Firefox saves it too, but does not tell Playwright, so there its lines are read on their way."""
    if page.context.browser.browser_type.name == "firefox":
        page.evaluate(
            "() => { const make = URL.createObjectURL; URL.createObjectURL = (b) => make(file = b) }"
        )
        page.locator("#save-edits").click()
        return page.evaluate("file.text()").splitlines()
    with page.expect_download() as download:
        page.locator("#save-edits").click()
    assert download.value.suggested_filename.endswith("-corrections.txt")
    return download.value.path().read_text(encoding="utf-8").splitlines()


def test_a_page_that_stands_alone_saves_a_file_with_the_same_effect(talk, show):
    page = show(earmark.extract(talk, sections=2))
    page.locator("#edit").click()
    word(page, "disks.").click()
    answer(page, "drives")
    page.locator("#stop-editing").click()
    edit_everything(page)
    page.locator("#show-edits").click()
    page.locator("#edit-list li", has_text="drives").get_by_role("button").click()
    page.keyboard.press("Escape")
    page.set_viewport_size({"width": 360, "height": 700})
    assert serious_findings(page) == {}
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    result = earmark.extract(talk, sections=2, corrections=save_file(page))
    check_everything(page, result)
    assert "drives" not in result.transcript.text
    assert not result.transcript.warnings


@chromium_only
def test_words_without_times_can_be_corrected_again_and_again(talk, show):
    source = talk.with_name("other.txt")
    page = show(earmark.extract(source, corrections=["cube control => kubectl"]))
    page.locator("#edit").click()
    everywhere = "Everywhere in this recording"
    for old, nth, new, scope in (
        ("Seth", 3, "Cef", None),
        ("Cef", 0, "Ceph FS", everywhere),
        ("Ceph FS", 0, "Ceph", None),
        ("storage", 0, "store", everywhere),
        ("store", 0, "storage", everywhere),
    ):
        word(page, old, nth).click()
        answer(page, new, scope)
    expected = (
        " ".join(STORAGE).replace("cube control", "kubectl").replace("moved the Seth", "moved the Ceph")
    )
    corrected = earmark.extract(source, corrections=["cube control => kubectl", *save_file(page)])
    assert shown_text(page) == corrected.transcript.text == expected


def rename(page, name, new):
    page.get_by_role("button", name=f"Rename {name}", exact=True).click()
    answer(page, new)


@chromium_only
def test_a_corrected_page_saves_lines_that_follow_its_concealed_ones(talk, show):
    earlier = [
        "Seth => Cef @ 0:00.001",
        "cube control => kube ctl",
        "Speaker 1 => Ann",
        "chapter: 0:00 => Disks",
    ]
    page = show(earmark.extract(talk, sections=2, corrections=earlier))
    page.locator("#edit").click()
    word(page, "Cef").click()
    answer(page, "Ceph", "Everywhere in this recording")
    word(page, "ctl,", 1).click()
    answer(page, "kubectl")
    rename(page, "Ann", "Anne")
    rename(page, "Disks", "Drives")
    result = earmark.extract(talk, sections=2, corrections=[*earlier, *save_file(page)])
    expect(page.locator("#edit-status")).to_contain_text("talk-more-corrections.txt. Give it after")
    assert shown_text(page) == result.transcript.text
    assert result.transcript.text.startswith("Ceph is") and result.transcript.text.count("kubectl") == 1
    assert (result.speakers[0].name, result.sections[0].title) == ("Anne", "Drives")


@chromium_only
def test_an_edit_leaves_alone_what_an_earlier_one_made_of_the_same_text(show):
    said = [("Ann", "Seth"), ("Ann", "runs"), ("Ann", "Seth"), ("Bob", "says"), ("Bob", "Seth")]
    words = Transcript(
        tuple(Word(text, at, at + 1, speaker=who) for at, (who, text) in enumerate(said)), "en"
    )
    page = show(Result(words, ()))
    page.locator("#edit").click()
    for old, nth, new, scope in (
        ("Seth", 0, "Ceph", "Everywhere in this recording"),
        ("Ceph", 2, "Seth", None),
        ("Seth", 0, "Sam", "Everywhere in this recording"),
        ("runs", 0, "says", "Everywhere in this recording"),
        ("says", 1, "runs", "Everywhere in this recording"),
        ("Ceph", 0, "Big Sam", None),
        ("Sam", 0, "Sam Lee", "Everywhere in this recording"),
    ):
        word(page, old, nth).click()
        answer(page, new, scope)
    for name, new in (("Ann", "Carol"), ("Bob", "Ann"), ("Carol", "Caroline")):
        rename(page, name, new)
    corrected = with_corrections(words, [rule.line for rule in read_rules(save_file(page))])
    assert shown_text(page) == " ".join(corrected.text.split()) == "Big Sam Lee runs Ceph runs Sam Lee"
    expect(page.locator(".voice b")).to_have_text(["Caroline", "Ann"])
    assert (corrected.words[0].speaker, corrected.words[-1].speaker) == ("Caroline", "Ann")

    for name, new in (("Ann", "Di"), ("Di", "Ann")):
        rename(page, name, new)
    for name in ("Di", "Ann"):
        page.locator("#undo").click()
        expect(page.locator(".voice b").last).to_have_text(name)


@chromium_only
def test_the_page_shows_what_its_lines_will_do(show):
    for language, said, new in (
        ("ja", "京都 の 寺 と 東京 都 と 京都", "奈良"),
        ("en", "Jon met Jon Smith, Jon’s (JON) and jon.com", "Jon Smith"),
        ("en", "“U.S.” and U.S.", "U.K."),
    ):
        words = Transcript(tuple(map(Word, said.split())), language)
        page = show(Result(words, ()))
        page.keyboard.press("c")
        answer(page, new, "Everywhere in this recording")
        corrected = with_corrections(words, [rule.line for rule in read_rules(save_file(page))])
        assert shown_text(page) == corrected.text != words.text


@chromium_only
def test_hiding_a_phrase_hides_no_other_by_a_double_click_or_space(result, show):
    page = show(result)
    page.locator("#edit").click()
    page.locator("#keyphrases .tool").first.dblclick()
    expect(page.locator("#edit-count")).to_have_text("1")
    page.locator("#undo").click()
    page.locator("#keyphrases .tool").first.click()
    page.keyboard.press("Space")
    page.wait_for_function("() => !media.paused")
    expect(page.locator("#edit-count")).to_have_text("1")
