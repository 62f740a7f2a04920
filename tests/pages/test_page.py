from dataclasses import replace

import pytest
from browser import chromium_only
from playwright.sync_api import expect

from earmark.core.records import Keyphrase, Mention, Rejection, Result, Section, Transcript, Word
from earmark.export.html import playable, render_page

LEAD_IN = 0.25
MARKUP = """</script><img src=x onerror="window.ran=1"><!-- '{{7*7}}&amp;"""
IS_ON_TOP = """() => {
    const word = document.querySelector(".now"), { left, top, bottom } = word.getClientRects()[0];
    return [top + 2, bottom - 2].every((y) => document.elementFromPoint(left + 2, y) === word);
}"""
PHONE = {"width": 360, "height": 700}


def paused(page):
    return page.locator("#media").evaluate("media => media.paused")


def test_a_click_plays_the_best_mention_with_its_tone_and_contour(result, seeks, show):
    page = show(result)
    assert seeks(page.locator(".phrase b").first.click) == 50 - LEAD_IN
    assert not paused(page)
    expect(page.locator("#mention")).to_contain_text("2 of 3 · 0:50")
    expect(page.locator("#tone")).to_have_text("fall")
    expect(page.locator("#quote mark path")).to_have_count(2)
    first, last = page.locator("#quote path").first.evaluate(
        "line => [0, line.getTotalLength()].map(at => line.getPointAtLength(at).y)"
    )
    assert first < last
    page.wait_for_function("() => Number(document.querySelector('.now').textContent.slice(4)) >= 52")


def test_words_sections_and_marks_on_the_timeline_seek(result, seeks, show):
    page = show(result)
    assert seeks(page.locator("#transcript").get_by_text("word33", exact=True).click) == 33 - LEAD_IN
    assert seeks(page.locator("#sections .item").last.click) == 60 - LEAD_IN
    expect(page.locator("#playing")).to_have_text("Tides")
    lane = page.locator(".lane").first
    mark = {"x": lane.bounding_box()["width"] * 100 / 120, "y": 15}
    assert seeks(lambda: lane.click(position=mark)) == 100 - LEAD_IN


@chromium_only
def test_an_interjection_plays_from_its_own_time(result, seeks, show):
    words = list(result.words)
    words[33] = replace(words[33], start=19.0, end=19.5, speaker="Ann")
    page = show(replace(result, transcript=replace(result.transcript, words=tuple(words))))
    assert seeks(page.locator("#transcript").get_by_text("word33", exact=True).click) == 19 - LEAD_IN


def test_the_keyboard_alone_reaches_every_mention(result, seeks, show):
    page = show(result)
    for _ in range(6):
        if not page.locator(".phrase:focus").count():
            page.keyboard.press("Tab")
    steps = {"Enter": 50, "ArrowRight": 100, "n": 10, "ArrowLeft": 100, "ArrowDown": 70, "[": 0.25, "k": 50}
    for key, second in steps.items():
        assert seeks(lambda key=key: page.keyboard.press(key)) == second - LEAD_IN, key
    page.keyboard.press("Space")
    assert paused(page)
    stopped = page.locator("#media").evaluate("media => media.currentTime")
    assert seeks(lambda: page.keyboard.press(".")) == stopped + 10
    page.keyboard.press("Escape")
    expect(page.locator("#mention")).to_be_hidden()
    page.keyboard.press("?")
    expect(page.locator("#keys")).to_be_visible()


@chromium_only
def test_doubtful_repaired_and_rejected_words_can_be_inspected(result, seeks, show):
    page = show(result)
    expect(page.locator("span.doubtful")).to_have_text(["word20"])
    for heading, name, note, second in (
        ("Repaired", "Ceph", "Sef", 30),
        ("Rejected", "stanza", "incoherent", 90),
    ):
        page.locator("summary", has_text=heading).click()
        assert seeks(page.locator("details button", has_text=name).click) == second - LEAD_IN
        expect(page.locator("#mention")).to_contain_text(note)


@chromium_only
def test_an_address_opens_a_served_page_at_a_second(result, show, seeks, make_media, tmp_path):
    make_media(tmp_path / "served.wav", "pcm_s16le")
    page = show(result, "#t=72.5", media_url="served.wav", library_url="search.html")
    page.wait_for_function("() => landed.some(second => Math.abs(second - 73) < 1)")
    expect(page.get_by_role("link", name="Library")).to_have_attribute("href", "search.html")
    assert (tmp_path / "sent.html").stat().st_size < 120_000


def test_a_recording_that_will_not_load_is_explained(result, show):
    expect(show(result, media_url="gone.wav").get_by_role("alert")).to_be_visible()


@pytest.fixture(scope="session")
def film(result, make_media, tmp_path_factory):
    """The page of a video in a format that browsers lack."""
    folder = tmp_path_factory.mktemp("film")
    words = tuple(replace(word, text=word.text + "-long-enough-to-scroll") for word in result.words)
    media = make_media(folder / "talk.avi", "pcm_s16le", picture="mpeg4")
    html = render_page(replace(result, media=media, transcript=replace(result.transcript, words=words)))
    (folder / "film.html").write_text(html, encoding="utf-8")
    return (folder / "film.html").as_uri()


def test_a_video_plays_and_space_pauses_it_whatever_was_used_last(film, seeks, page):
    page.goto(film)
    assert seeks(page.locator(".phrase b").last.click) == 70 - LEAD_IN
    assert page.locator("video").evaluate("video => video.videoWidth") == 160

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    def click_on_video():
        page.locator("video").click(position={"x": 200, "y": 40})
        # Chromium plays only once it is sure that this is no double click, and would undo an earlier Space.
        page.wait_for_function("() => document.activeElement !== media && !media.paused")

    for action in (
        lambda: press("j", "Escape"),
        lambda: press("?", "Escape"),
        page.locator("#speed").click,
        page.locator("summary").first.click,
        lambda: (page.locator("#show-keys").click(), page.locator("#keys button").click()),
        click_on_video,
    ):
        action()
        page.wait_for_function("() => !media.seeking")
        page.evaluate("async () => { await media.play(); landed.length = 0 }")
        press("Space")
        assert paused(page)
        assert not page.evaluate("landed")
    expect(page.locator("#speed")).to_have_text("1.25×")
    expect(page.locator("details[open]")).to_have_count(1)


def test_on_a_small_screen_the_current_word_is_clear_of_the_video_and_the_dock(film, page):
    page.goto(film)
    for width, height in ((844, 340), (375, 553)):
        page.set_viewport_size({"width": width, "height": height})
        for keys in ("jf", "n", "n"):
            for key in keys:
                page.keyboard.press(key)
            page.wait_for_function(IS_ON_TOP)
        expect(page.locator("video")).to_be_in_viewport(ratio=0.99)


@chromium_only
def test_the_page_asks_for_nothing_outside_itself(result, seeks, page, show):
    asked, complaints = [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    seeks(show(result).locator(".phrase b").first.click)
    assert [url for url in asked if not url.startswith("blob:")] == [page.url]
    assert not complaints


def test_markup_stays_text(show):
    words = (Word(MARKUP, 0, 1, 0.1, MARKUP), Word(MARKUP, 1, 2, heard=MARKUP))
    mentions = (Mention(MARKUP, 0, 1, (0, 1), MARKUP),)
    name = '<img src=x onerror="window.ran=1">.txt'
    sections = tuple(Section(at, at + 1, MARKUP, (MARKUP + "!",), (at, at + 1)) for at in range(2))
    rejected = (Rejection(MARKUP, MARKUP, None, mentions),)
    page = show(
        Result(Transcript(words, MARKUP, 2, name), (Keyphrase(MARKUP, 1, mentions),), rejected, sections)
    )
    page.keyboard.press("j")
    expect(page.locator("h1")).to_have_text(name)
    for place in (
        ".phrase b",
        "#transcript p span",
        ".speaker",
        "h3",
        "#mention-text",
        "#quote mark",
    ):
        expect(page.locator(place).first).to_have_text(MARKUP)
    assert MARKUP in page.locator("span.repaired").get_attribute("title")
    assert page.locator("img").count() == 0
    assert page.evaluate("window.ran") is None


@pytest.mark.parametrize("source", [None, r"C:\Users\private-folder\talk.au", "private-folder/talk.au"])
def test_folder_names_stay_out(result, source):
    transcript = replace(result.transcript, source=source or result.source)
    html = render_page(replace(result, transcript=transcript))
    assert "talk.au" in html
    assert "private-folder" not in html


@chromium_only
@pytest.mark.parametrize("timed", [True, False])
def test_a_transcript_alone_needs_no_player(result, show, timed):
    if not timed:
        sails = tuple(replace(mention, start=None, end=None) for mention in result.keyphrases[0].mentions)
        result = Result(
            Transcript(tuple(Word(word.text) for word in result.words)), (Keyphrase("sail", 1, sails),)
        )
    page = show(replace(result, media=None))
    expect(page.locator("#player, audio, video")).to_have_count(0)
    page.locator(".phrase b").first.click()
    page.keyboard.press("n")
    expect(page.locator("span.chosen")).to_have_text(["solar", "sails."])
    expect(page.locator("#mention-facts")).to_have_text("3 of 3 · 1:40" if timed else "3 of 3")


@chromium_only
def test_no_speech_is_said_plainly(result, show):
    page = show(Result(Transcript((), duration=120), (), media=result.media))
    for key in "jn]f ecu":
        page.keyboard.press(key)
    expect(page.locator("#transcript")).to_contain_text("No speech was found.")


def test_a_phone_needs_no_sideways_scrolling(result, page, show):
    page.set_viewport_size(PHONE)
    long = "Donaudampfschifffahrtsgesellschaftskapitän" * 2
    keyphrases = (replace(result.keyphrases[0], text=long),)
    show(replace(result, keyphrases=keyphrases, transcript=replace(result.transcript, source=long)))
    page.locator(".phrase b").click()
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    expect(page.locator("#next")).to_be_in_viewport(ratio=0.99)
    expect(page.locator("#play")).to_be_in_viewport(ratio=0.99)


@chromium_only
def test_dark_mode_follows_the_system(result, show):
    page = show(replace(result, media=None))
    red = "() => Number(getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0])"
    assert page.evaluate(red) > 200
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(red) < 50


@chromium_only
@pytest.mark.parametrize("size", [PHONE, {"width": 1280, "height": 800}])
def test_a_jump_across_ten_hours_shows_the_word(page, show, size):
    page.set_viewport_size(size)
    words = tuple(Word(f"word{at}", at * 0.4, at * 0.4 + 0.3) for at in range(90_000))
    show(Result(Transcript(words), ()), "#t=34000.1")
    expect(page.locator(".now")).to_have_text("word85000")
    expect(page.locator(".now")).to_be_in_viewport()


def test_scrolling_away_stops_the_following_until_asked(result, seeks, page, show):
    page.set_viewport_size({"width": 1000, "height": 420})
    seeks(show(result).locator(".phrase b").first.click)
    page.locator("#transcript").hover()
    page.mouse.wheel(0, 2000)
    expect(page.locator(".now")).not_to_be_in_viewport()
    page.locator("#follow").click()
    expect(page.locator(".now")).to_be_in_viewport()


def test_the_browsers_own_search_is_not_pulled_back(film, page):
    page.goto(film)
    page.keyboard.press("j")
    page.wait_for_function("() => media.currentTime > 51")
    found = page.get_by_text("word119-long")
    found.evaluate(
        "word => word.scrollIntoView()"
    )  # As Find does, with no key or pointer that the page sees.
    page.wait_for_function("then => media.currentTime > then + 1.2", arg=page.evaluate("media.currentTime"))
    expect(page.locator("#follow")).to_be_visible()
    expect(found).to_be_in_viewport()


def test_an_address_takes_a_time_as_people_write_it(result, show):
    page = show(replace(result, media=None), "#t=1:35")
    expect(page.locator(".now")).to_have_text("word95")
    for time, second in {
        "1m5s": 65,
        "0:01:12.5": 72,
        "33s": 33,
        "npt:40,60": 40,
        "1m": 60,
        "soon": 60,
    }.items():
        page.evaluate("time => { location.hash = `t=${time}` }", time)
        expect(page.locator(".now")).to_have_text(f"word{second}")


def test_latin_names_keep_their_order_in_text_that_runs_from_the_right(show):
    said = "Tesla تشتري من Google Cloud Platform خدمات كثيرة هذا العام"
    words = tuple(Word(text, at, at + 1, pitch=(1, 2)) for at, text in enumerate(said.split()))
    phrase = Keyphrase("Cloud Platform", 1, (Mention("Cloud Platform", 4, 6, (4, 6)),))
    page = show(Result(Transcript(words, "ar"), (phrase,)))
    page.keyboard.press("j")
    for place in (".paragraph p span", "#quote span:has(> svg)"):
        lefts = page.locator(place).evaluate_all("all => all.map(one => one.getBoundingClientRect().left)")
        assert sorted(range(10), key=lefts.__getitem__) == [9, 8, 7, 6, 3, 4, 5, 2, 1, 0]


def test_without_sound_one_tap_on_a_phone_goes_to_the_text(result, page, show):
    page.set_viewport_size({"width": 360, "height": 420})
    show(replace(result, media=None, keyphrases=result.keyphrases * 6))
    page.locator(".phrase b").first.click()
    page.wait_for_function(IS_ON_TOP)


def test_a_long_video_with_one_key_frame_plays_its_late_words(
    result, seeks, show, make_media, tmp_path, monkeypatch
):
    monkeypatch.setattr(playable, "LONGEST_MOVING_VIDEO", 5)
    still = make_media(tmp_path / "still.mkv", "flac", picture="mpeg4", key_frames_apart=600)
    page = show(replace(result, media=still))
    assert seeks(page.get_by_text("word115", exact=True).click) == 115 - LEAD_IN
    page.wait_for_function("() => media.currentTime > 115 && media.videoWidth")


@chromium_only
def test_on_a_phone_the_chosen_phrase_stays_clear_of_its_mention(result, page, show):
    page.set_viewport_size(PHONE)
    show(replace(result, keyphrases=result.keyphrases * 10))
    dock = page.locator("#dock")
    page.mouse.click(60, dock.bounding_box()["y"] - 30)
    expect(page.locator("#mention")).to_be_visible()
    row = page.locator(".phrase[aria-current=true]").bounding_box()
    assert row["y"] + row["height"] <= dock.bounding_box()["y"] + 1
