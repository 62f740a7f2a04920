"""The server's pages as people use them."""

import re
import shutil
import ssl
import subprocess
import threading
from contextlib import ExitStack
from datetime import date, timedelta

import pytest
from browser import chromium_only, serious_findings
from library.shelf import CUE_SECONDS, TOPICS, talk, wait_for, write_captions, write_silence
from playwright.sync_api import expect
from server.serving import MARKUP, TOKEN, Relay, client_for, port_of, post, running, stall, stored

from earmark import Library, export
from earmark.server.uploads.adding import Adding

DAYS = date.today(), date.today() + timedelta(days=1)  # A run may pass midnight.
TODAY = re.compile("(?:" + "|".join(rf"{day.day} {day:%b}\w* {day.year}" for day in DAYS) + ")")


@pytest.fixture
def address(library):
    with running(library) as address:
        yield address


def card(page, name):
    return page.locator(".card", has=page.locator(".name").get_by_text(name, exact=True))


def tab_to(page, locator):
    """By the keyboard alone."""
    for _ in range(40):
        if locator.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"Tab never reaches {locator}")


def press(page, role, name):
    expect(control := page.get_by_role(role, name=name, exact=True)).to_be_enabled()
    tab_to(page, control)
    page.keyboard.press("Enter")


def player(page, value):
    return page.evaluate(f"document.querySelector('#media').{value}")


@pytest.mark.parametrize(("topic", "name"), [(0, "talk-000.wav"), (1, "talk-001.aiff")])
@chromium_only
def test_a_search_leads_to_playback_at_the_right_second(library, address, page, topic, name):
    query = TOPICS[topic][3]
    hit = next(hit for hit in library.search(query) if hit.start > CUE_SECONDS)
    assert query in talk(topic)[int(hit.start // CUE_SECONDS)]
    page.goto(address)
    page.get_by_role("searchbox").fill(query + "s")
    page.keyboard.press("Enter")
    page.locator(".hit a").nth(library.search(query).index(hit)).click()
    # Looking into a page counts as a tap, which would let it play before it has found its place.
    page.wait_for_url("**/recordings/*", wait_until="domcontentloaded")
    expect(page.locator("h1")).to_have_text(name)
    wait_for(lambda: player(page, "played.length") and player(page, "played.end(0)") > hit.start + 0.2)
    assert player(page, "played.start(0)") == pytest.approx(hit.start, abs=0.5)


@chromium_only
def test_a_button_cannot_be_pressed_before_its_script_arrives(ids, address, page):
    held = []
    page.route("**/controls.js", lambda route: held.append(route))
    page.goto(f"{address}/recordings/{ids['panel.json']}", wait_until="commit")
    expect(remove := page.get_by_role("button", name="Remove", exact=True)).to_be_disabled()
    wait_for(lambda: page.title() and held)[0].continue_()
    remove.click()
    expect(page.get_by_role("dialog")).to_contain_text("The file itself stays")


def test_a_recording_is_read_renamed_searched_removed_and_downloaded_by_keyboard(library, ids, address, page):
    here = f"{address}/recordings/{ids['panel.json']}"
    page.goto(here)
    for part, text in (("#summary", "."), ("#sections", "volcano"), ("#speakers", "Ann")):
        expect(page.locator(part)).to_contain_text(text, ignore_case=True)

    press(page, "button", "Rename")
    page.keyboard.type(f"Ann {MARKUP}\n")
    expect(page.locator("h1")).to_have_text(f"Ann {MARKUP}")

    page.reload()
    tab_to(page, page.get_by_role("searchbox"))
    page.keyboard.type("piston rod\n")
    expect(page.locator("#hit-1 b")).to_have_text(f"Ann {MARKUP}")
    expect(page.locator("#other-1 b")).to_have_text("notes.txt")
    assert page.locator("img").count() == 0 and not serious_findings(page)

    page.goto(here)
    press(page, "button", "Remove")
    page.keyboard.press("Enter")  # The first answer is Cancel.
    assert library.totals().recordings == len(ids)
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("The file itself stays")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".card")).to_have_count(len(ids) - 1)

    # Last, because Firefox's list of downloads opens and takes the next keys.
    press(page, "link", "bees.wav")
    press(page, "button", "Download")
    press(page, "link", "Subtitles, SubRip .srt")
    expect(page.get_by_role("dialog").get_by_role("status")).to_have_text("Saved bees.srt")
    assert not serious_findings(page)


@chromium_only
def test_a_download_is_saved_whole_or_says_why_not(library, ids, address, page):
    """Firefox saves the file too, but does not tell Playwright."""
    number = ids["talk-002.vtt"]
    library.rename(number, "Gletscher: Über Eis")
    page.set_viewport_size({"width": 375, "height": 553})
    page.goto(f"{address}/recordings/{number}")
    page.get_by_role("button", name="Download").click()
    expect(page.get_by_role("dialog").get_by_role("button", name="Close")).to_be_in_viewport()
    with page.expect_download() as saved:
        page.get_by_role("link", name="Subtitles, WebVTT").click()
    assert saved.value.suggested_filename == "Gletscher_ Über Eis.vtt"
    assert saved.value.path().read_text() == export.render(library.result(number), "vtt")
    library.discard(number)
    page.get_by_role("link", name="Subtitles, WebVTT").click()
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("not in the library")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_be_in_viewport()


def test_the_list_has_names_dates_a_search_and_what_is_missing(folder, ids, library, page):
    (folder / "archive" / "talk-000.wav").unlink()
    renamed = Library((folder / "data").rename(folder / "renamed") / "library.sqlite")
    with running(renamed) as address:
        page.goto(f"{address}/recordings")
        expect(page.locator(".card header").first).to_have_text(
            re.compile(rf"bees.wav\s+{TODAY.pattern} · 0:41\s+Rel")
        )
        expect(page.locator(".card").last).to_contain_text("4 May 2019")
        expect(page.get_by_text("Missing")).to_have_count(1)
        assert not serious_findings(page)
        tab_to(page, page.get_by_role("searchbox"))
        page.keyboard.type("TALK 000\n")
        expect(page.locator(".card")).to_have_text([re.compile(r"talk-000.wav\s+Missing")])
        press(page, "link", "talk-000.wav")
        expect(page.get_by_role("group", name="Notices")).to_contain_text("Missing")
        page.goto(f"{address}/recordings/{ids['bees.wav']}")
        assert wait_for(lambda: player(page, "duration || 0")) == pytest.approx(41)


def test_a_phrase_on_a_related_card_leads_to_that_recordings_mention(library, ids, address, page):
    page.goto(f"{address}/recordings/{ids['talk-002.vtt']}/related")
    phrase = card(page, "2019-05-04 Glaciers again.vtt").locator(".topics a").first
    text = phrase.text_content()
    phrase.click()
    expect(page.locator("h1")).to_have_text("2019-05-04 Glaciers again.vtt")
    words = library.result(ids["2019-05-04 Glaciers again.vtt"]).words
    second = float(page.url.partition("#t=")[2])
    assert (
        " ".join(word.text for word in words if word.start > second - 0.01).lower().startswith(text.lower())
    )


def test_a_hit_without_times_opens_at_its_words(address, page):
    page.set_viewport_size({"width": 375, "height": 553})
    page.goto(f'{address}/?q="was part 28"')
    page.locator("#hit-1 a").click()
    expect(page.locator("#transcript").get_by_text("28.")).to_be_in_viewport()


def test_wrong_addresses_are_pages(address, page):
    for path, message in (("/recordings/abc", "no such page"), ("/recordings/99", "not in the library")):
        page.goto(address + path)
        expect(page.get_by_role("alert")).to_contain_text(message)
    page.goto(f"{address}/recordings?offset=last")
    expect(page.get_by_role("alert")).to_contain_text("offset")


@chromium_only
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_other_pages_fit_a_phone_and_have_no_serious_finding(address, page, scheme):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": 320, "height": 600})
    paths = (
        ["/", "/upload"]
        if scheme == "dark"
        else ["/phrases", "/docs", "/nowhere", f"/?q=lighthouse {MARKUP}"]
    )
    for path in paths:
        page.goto(address + path)
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, path
        assert page.locator("img").count() == 0 and not serious_findings(page), path


def test_uploads_are_paired_refused_or_known_and_recover_from_a_lost_network(
    folder, library, ids, address, page, monkeypatch
):
    # The work waits for the network to fail, or a quick machine would be past it unseen.
    has_failed, add = threading.Event(), Adding.add
    monkeypatch.setattr(Adding, "add", lambda self, files: has_failed.wait(60) and add(self, files))
    pair = write_silence(folder / "lecture.wav", 43), write_captions(folder / "lecture.vtt", talk(15))
    pair[0].write_bytes(pair[0].read_bytes()[: -16_000 * 2])
    (folder / "stock.xlsx").write_bytes(bytes(range(256)))
    (folder / "unwritten.txt").touch()
    with Relay(address) as network:
        page.goto(f"{network.address}/upload")
        page.locator("#files").set_input_files(pair)
        expect(card(page, "lecture.wav")).to_contain_text("Indexing")
        network.fail()
        has_failed.set()
        expect(page.get_by_text("cannot be reached")).to_be_visible()
        again = shutil.copy(folder / "bees.wav", folder / "bees again.wav")
        page.locator("#files").set_input_files([again, folder / "stock.xlsx", folder / "unwritten.txt"])
        expect(card(page, "bees again.wav")).to_contain_text("Waiting for the server")
        network.is_down = False
        expect(card(page, "unwritten.txt")).to_contain_text("unwritten.txt: is empty", timeout=120_000)
        expect(card(page, "stock.xlsx")).to_contain_text("a spreadsheet")
        expect(card(page, "bees again.wav")).to_contain_text("Already here")
        expect(card(page, "lecture.wav")).to_contain_text("with lecture.vtt")
        expect(card(page, "lecture.wav")).to_contain_text(TODAY)
        assert library.totals().recordings == len(ids) + 1 and not serious_findings(page)
        notice = card(page, "lecture.wav").locator(".warning").text_content()
        assert "cut off" in notice
        card(page, "lecture.wav").get_by_role("link", name="Open the result").click()
        expect(page.get_by_role("group", name="Notices")).to_have_text(notice)


def test_the_queue_shows_after_a_restart_and_is_cleared_by_keyboard(folder, library, page):
    with running(library) as address:
        page.goto(f"{address}/upload")
        expect(card(page, "bees.wav")).to_contain_text("Added")
    post(client_for(library), ("late.txt", ""))
    with running(library, port_of(address)):
        page.reload()
        expect(card(page, "late.txt")).to_contain_text("is empty")
        press(page, "button", "Dismiss late.txt")
        expect(page.locator(".card")).to_have_count(1)
        press(page, "button", "Clear finished")
        expect(page.locator(".card")).to_have_count(0)
    assert stored(library) == ["bees.vtt", "bees.wav"]


def test_leaving_while_files_are_being_sent_brings_a_warning(folder, address, page):
    def would_warn():
        return not page.evaluate("dispatchEvent(new Event('beforeunload', {cancelable: true}))")

    with Relay(address) as network:
        network.holds_uploads = True
        page.goto(f"{network.address}/upload")
        assert not would_warn()
        page.locator("#files").set_input_files(folder / "archive" / "notes.txt")
        expect(card(page, "notes.txt")).to_contain_text("Sending")
        assert would_warn()
        if page.context.browser.browser_type.name == "chromium":  # Firefox asks nothing of a robot.
            asked = []
            page.once("dialog", lambda dialog: (asked.append(dialog.type), dialog.dismiss()))
            page.get_by_role("link", name="Recordings").click(no_wait_after=True)
            wait_for(lambda: page.evaluate("1") and asked)
            assert asked == ["beforeunload"] and page.url.endswith("/upload")
        press(page, "button", "Cancel notes.txt")
        wait_for(lambda: not would_warn())


def test_an_upload_waits_until_stalled_ones_have_timed_out(folder, library, page):
    with running(library, stall_seconds=2) as address, ExitStack() as stack:
        page.goto(f"{address}/upload")
        for _ in range(8):
            stall(address, stack)
        page.locator("#files").set_input_files(folder / "archive" / "notes.txt")
        expect(card(page, "notes.txt")).to_contain_text("Already here")


@chromium_only
def test_speech_is_heard_with_the_language_vocabulary_and_speakers_that_were_chosen(
    library, address, page, example
):
    # Playwright asks the browser to report choosers without waiting, and a key can overtake that request.
    page.on("filechooser", lambda _: None)
    page.goto(f"{address}/upload")
    page.get_by_label("Language").select_option(label="English")
    page.get_by_label("Speakers").select_option("1")
    page.get_by_label("Vocabulary").fill("IKAROS, LightSail")
    tab_to(page, page.locator("#files"))
    with page.expect_file_chooser() as chooser:
        page.keyboard.press("Space")
    chooser.value.set_files(example)
    card(page, example.name).get_by_role("link", name="Open the result").click(timeout=300_000)
    expect(page.locator("#keyphrases")).to_contain_text("solar sail", ignore_case=True)
    assert wait_for(lambda: player(page, "duration || 0")) > 30
    [heard] = library.recordings(name=example.name)
    asked = {"language": "en", "speakers": 1, "vocabulary": ["IKAROS", "LightSail"]}
    assert {name: heard.settings[name] for name in asked} == asked


@pytest.fixture
def tls(tmp_path):
    if not shutil.which("openssl"):
        pytest.skip("needs openssl")
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -keyout key -out cert"
    subprocess.run(["openssl", *request.split()], cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    return context


def test_behind_a_tls_proxy_a_shared_link_signs_in_works_and_signs_out(folder, library, ids, browser, tls):
    with (
        running(library, token=TOKEN) as address,
        Relay(address, tls) as proxy,
        browser.new_context(ignore_https_errors=True) as context,
    ):
        page, link = context.new_page(), f"{proxy.address}/?q=queen+cell&since=2020#hit-2"
        page.goto(link)
        page.get_by_label("Token").fill("not the token")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_have_text("That is not the token.")
        assert page.url == link and not serious_findings(page)
        page.get_by_label("Token").fill(f" {TOKEN} ")
        page.keyboard.press("Enter")
        expect(page.get_by_role("searchbox")).to_have_value("queen cell")
        assert page.url == link and [cookie["secure"] for cookie in context.cookies()] == [True]

        page.goto(f"{proxy.address}/upload")
        page.locator("#files").set_input_files(folder / "bees.vtt")
        card(page, "bees.vtt").get_by_role("link", name="Open the result").click()
        assert wait_for(lambda: page.locator("#media").count() and player(page, "duration || 0")) > 40
        page.get_by_role("button", name="Remove", exact=True).click()
        page.get_by_role("dialog").get_by_role("button", name="Remove").click()
        expect(page.locator(".card")).to_have_count(len(ids) - 1)
        assert stored(library) == []

        press(page, "button", "Sign out")
        expect(page.get_by_label("Token")).to_be_visible()
        assert context.cookies() == []
