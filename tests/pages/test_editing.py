"""Editing a library's page, and the API behind it."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx
import pytest
import uvicorn
from browser import chromium_only, serious_findings
from library.shelf import wait_for
from pages.editor import (
    MARKUP,
    answer,
    check_everything,
    edit_everything,
    shown_text,
    word,
)
from playwright.sync_api import expect

from earmark import Library, export
from earmark.server import Settings, create_app, open_socket

LAID_OUT = "for (let frames = 0; frames < 5; frames++) await new Promise(requestAnimationFrame);"
PLACE = f"""async () => {{
    {LAID_OUT}
    return [media.currentTime, Math.round(document.querySelector('.cursor').getBoundingClientRect().top)];
}}"""
"""The second and the cursor's height in the window, once the paragraphs around it have been laid out."""


@pytest.fixture(scope="module")
def served(talk, tmp_path_factory):
    library = Library(tmp_path_factory.mktemp("library") / "library.sqlite")
    library.index(talk.parent, sections=2, threads=1)
    with closing(open_socket("127.0.0.1", 0, Settings())) as listener:
        server = uvicorn.Server(uvicorn.Config(create_app(library), log_level="error"))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        wait_for(lambda: server.started)
        yield library, f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()


@pytest.fixture
def library(served):
    library, _ = served
    yield library
    library.withdraw(*(one.id for one in library.corrections()), apply=False)


@pytest.fixture
def number(library, talk):
    return library.recording(talk.with_suffix(".wav")).id


@pytest.fixture
def api(served, number):
    return f"{served[1]}/api/recordings/{number}/corrections"


@pytest.fixture
def shared(page, served, number):
    page.goto(f"{served[1]}/recordings/{number}")
    return page


def saved(page):
    expect(page.locator("#edit-status")).to_have_text("Saved.")


def rules_of(library):
    return [one.rule for one in library.corrections()]


def test_edits_reach_the_library_and_each_can_be_undone(shared, library, number):
    first = shown_text(shared)
    edit_everything(shared)
    saved(shared)
    check_everything(shared, library.result(number))
    assert "Ceph" in " ".join(library.recording(number).keyphrases)
    assert {hit.recording for hit in library.search('"kubectl"')} == {number}
    assert "<img" not in export.render(library.result(number), "html").partition("<script")[0]

    shared.get_by_role("button", name="Rename Speaker 2").click()
    shared.locator("#ask-others button").click()
    expect(shared.locator("#speakers")).to_have_count(0)
    shared.locator("#undo").click()
    expect(shared.locator(".voice b")).to_have_text([MARKUP, "Speaker 2"])

    shared.reload()
    shared.locator("#edit").click()
    shared.locator("#show-edits").click()
    assert serious_findings(shared) == {}
    for left in reversed(range(7)):
        shared.locator("#edit-list button").first.click()
        expect(shared.locator("#edit-list button")).to_have_count(left)
    saved(shared)
    assert (rules_of(library), shown_text(shared)) == ([], first)
    expect(shared.get_by_role("button", name="Hide honey bees")).to_have_count(1)


def test_playback_and_the_place_outlast_edits_by_keyboard_and_by_someone_else(shared, library, api):
    shared.keyboard.press("]")
    shared.wait_for_function("() => media.currentTime > 100 && !media.paused")
    shared.keyboard.press("Space")
    for key in ("c", "Escape", "ArrowDown", "ArrowRight", "Enter"):
        shared.keyboard.press(key)
    old = shared.locator("#ask-text").input_value()
    assert serious_findings(shared) == {}
    httpx.post(
        api, json={"rules": ["distributed storage system => " + "very " * 30 + "big disk"]}, timeout=60
    )
    before = shared.evaluate(PLACE)
    shared.keyboard.type("Zebra\n")
    expect(word(shared, "big")).to_be_attached()
    saved(shared)
    expect(shared.locator(".cursor")).to_contain_text("Zebra")
    assert shared.evaluate(PLACE) == pytest.approx(before, abs=2)
    assert rules_of(library)[1].startswith(f"word: {old} => Zebra @ 1:")

    shared.keyboard.press("Space")
    shared.keyboard.press("u")
    saved(shared)
    assert len(rules_of(library)) == 1
    shared.wait_for_function("second => !media.paused && media.currentTime > second", arg=before[0])


@pytest.mark.parametrize("grows", [True, False])
def test_the_word_at_the_cursor_stays_put_when_the_text_just_above_it_changes_length(shared, api, grows):
    def lengthen():
        rule = "winter stores => " + "very " * 30 + "big stores"
        return httpx.post(api, json={"rules": [rule]}, timeout=60).json()["corrections"][0]

    rule = None if grows else lengthen()
    shared.reload()
    shared.evaluate("transcript.goToTime(169)")
    for key in ("c", "Escape", "ArrowRight", "Enter"):
        shared.keyboard.press(key)
    before = shared.evaluate(PLACE)
    if grows:
        lengthen()
    else:
        httpx.delete(f"{api}/{rule}", timeout=60)
    shared.keyboard.type("Zebra\n")
    saved(shared)
    assert ("very big" in shown_text(shared)) == grows
    assert shared.evaluate(PLACE) == pytest.approx(before, abs=2)


def top_of(part):
    return part.evaluate(f"async part => {{ {LAID_OUT} return part.getBoundingClientRect().top }}")


def take_up_edit_of_another(page, api, rule):
    httpx.post(api, json={"rules": [rule]}, timeout=60)
    with page.expect_response(page.url):
        page.evaluate("dispatchEvent(new Event('focus'))")


def test_the_cursor_and_the_text_stay_when_the_last_words_of_a_paragraph_become_one(shared):
    shared.evaluate("transcript.goToTime(167.9)")
    shared.keyboard.press("c")
    shared.locator("#ask-before").press("Enter")
    expect(shared.locator("#ask-text")).to_have_value("winter stores")
    paragraph = shared.locator(".paragraph:has(.cursor)")
    before = top_of(paragraph)
    answer(shared, "jam")
    saved(shared)
    expect(shared.locator(".cursor")).to_have_text("jam.")
    assert top_of(paragraph) == pytest.approx(before, abs=2)


def test_the_cursor_keeps_its_word_among_several_that_stand_for_one(shared, api):
    httpx.post(api, json={"rules": ["stores => jars of golden syrup"]}, timeout=60)
    shared.reload()
    shared.evaluate("transcript.goToTime(168.1)")
    for key in ("c", "Escape", "ArrowLeft", "ArrowLeft"):
        shared.keyboard.press(key)
    expect(shared.locator(".cursor")).to_have_text("golden")
    take_up_edit_of_another(shared, api, "dashboard => panel")
    expect(word(shared, "panel")).to_be_attached()
    expect(shared.locator(".cursor")).to_have_text("golden")


@pytest.mark.parametrize("by_key", [True, False])
def test_a_clicked_word_stays_put_when_the_text_around_it_changes_length(shared, api, by_key):
    shared.locator("#edit").click()
    shared.evaluate("transcript.goToTime(169)")
    clicked = word(shared, "checks", 4)
    top_of(clicked)
    clicked.evaluate("word => word.scrollIntoView({ block: 'center' })")
    before = top_of(clicked)
    # The locator's own click may scroll again, over paragraphs that have yet to take their heights.
    shared.mouse.click(clicked.bounding_box()["x"] + 5, before + 5)
    httpx.post(api, json={"rules": ["winter stores => " + "very " * 30 + "big stores"]}, timeout=60)
    shared.locator("#ask-text").fill("Zebra")
    if by_key:
        shared.keyboard.press("Enter")
    else:
        shared.locator("#ask .main").click()
    saved(shared)
    assert "very big" in shown_text(shared)
    assert top_of(word(shared, "Zebra")) == pytest.approx(before, abs=2)


def test_a_click_outlasts_a_result_that_arrives_while_the_button_is_down(shared, api):
    shared.locator("#edit").click()
    word(shared, "cube").hover()
    shared.mouse.down()
    take_up_edit_of_another(shared, api, "dashboard => panel")
    shared.wait_for_timeout(300)  # Nothing shows that the page is holding the result back.
    shared.mouse.up()
    expect(shared.locator("#ask-text")).to_have_value("cube")
    expect(word(shared, "panel")).to_be_attached()


@chromium_only
def test_a_result_shows_though_the_button_stays_down(shared, api):
    shared.locator("#edit").click()
    word(shared, "cube").hover()
    shared.mouse.down()
    take_up_edit_of_another(shared, api, "dashboard => panel")
    expect(word(shared, "panel")).to_be_attached()


def test_an_edit_outlasts_a_lost_connection_and_a_refused_one_is_taken_back(shared, library):
    shared.evaluate("() => { online = fetch; fetch = () => Promise.reject(new TypeError()) }")
    shared.locator("#edit").click()
    word(shared, "Seth").click()
    answer(shared, "Ceph")
    expect(shared.locator("#edit-status")).to_contain_text("cannot be reached")
    assert shown_text(shared).startswith("Ceph is")
    shared.evaluate("() => { fetch = online }")
    saved(shared)
    assert rules_of(library) == ["word: Seth => Ceph @ 0:00.001"]

    shared.evaluate("() => { fetch = (address, options) => online(address.replace(/\\d+/, 999), options) }")
    word(shared, "Ceph").click()
    answer(shared, "Sam")
    expect(shared.locator("#edit-status")).to_contain_text("Not saved: 999: is not in the library")
    assert shown_text(shared).startswith("Ceph is")


def test_people_who_edit_at_once_lose_nothing(library, number, api):
    olds = ["dashboard", "disks", "hive", "eggs", "winter", "team"]
    with ThreadPoolExecutor(len(olds)) as pool:
        answers = pool.map(
            lambda old: httpx.post(api, json={"rules": [f"{old} => new{old}"]}, timeout=60), olds
        )
        assert {one.status_code for one in answers} == {201}
    assert all(f"new{old}" in library.result(number).transcript.text for old in olds)
    assert all(one["matches"] for one in httpx.get(api).json())


def test_a_correction_for_all_recordings_reaches_the_others(library, talk, api):
    def other():
        return library.result(talk.with_name("other.txt")).transcript.text

    new = {"rules": ["Seth => Ceph"], "all_recordings": True}
    [kept] = httpx.post(api, json=new, timeout=60).json()["corrections"]
    wait_for(lambda: "Seth" not in other())
    assert httpx.delete(f"{api}/{kept}", timeout=60).status_code == 204
    wait_for(lambda: "Seth" in other())
    assert httpx.delete(f"{api}/{kept}").status_code == 404


def test_faulty_or_foreign_requests_change_nothing(library, api):
    for body in ({"rules": []}, {"rules": ["Seth"]}, {"rules": ["chapter: 1 => A"], "all_recordings": True}):
        assert httpx.post(api, json=body).status_code == 400
    foreign = {"Origin": "https://elsewhere.example"}
    assert httpx.post(api, json={"rules": ["Seth => Ceph"]}, headers=foreign).status_code == 403
    assert not rules_of(library)
