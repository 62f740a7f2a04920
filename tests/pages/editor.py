"""A talk, and the steps by which a reader edits its page."""

import pytest
from library.shelf import write_silence
from playwright.sync_api import expect

from earmark.core.clock import clock

MARKUP = """</script><img src=x onerror="window.ran=1"> => {{7*7}} # @ 1:00"""
STORAGE = [
    "Seth is a distributed storage system, and Seth spreads data over many storage nodes.",
    "We ran the Seth cluster with cube control, and Seth's dashboard showed every storage node.",
    "Their storage nodes were slow, so their team moved the Seth cluster to new disks.",
]
BEES = [
    "Honey bees keep the brood nest warm, and the queen bee lays eggs in the brood nest.",
    "A beekeeper checks the hive for the queen bee, and leaves the honey bees their winter stores.",
]
CUE_SECONDS = 6


@pytest.fixture(scope="module")
def talk(tmp_path_factory):
    """Captions of two speakers on two subjects, beside their recording."""
    folder, lines = tmp_path_factory.mktemp("talk").resolve(), STORAGE * 6 + BEES * 9
    times = [f"0{clock(at * CUE_SECONDS)}.000" for at in range(len(lines) + 1)]
    cues = (
        f"{times[at]} --> {times[at + 1]}\n<v Speaker {at % 2 + 1}>{line}" for at, line in enumerate(lines)
    )
    (folder / "talk.vtt").write_text("WEBVTT\n\n" + "\n\n".join(cues), encoding="utf-8")
    write_silence(folder / "talk.wav", len(lines) * CUE_SECONDS)
    (folder / "other.txt").write_text(" ".join(STORAGE), encoding="utf-8")
    return folder / "talk.vtt"


def word(page, text, nth=0):
    return page.locator(".paragraph p").get_by_text(text, exact=True).nth(nth)


def answer(page, text, scope=None):
    page.locator("#ask-text").fill(text)
    if scope:
        page.get_by_label(scope).check()
    page.locator("#ask-text").press("Enter")


def shown_text(page):
    return " ".join(" ".join(page.locator(".paragraph p").all_text_contents()).split())


def edit_everything(page):
    page.locator("#edit").click()
    word(page, "Seth", 1).click()
    answer(page, "Sam")
    word(page, "Seth's").click()
    answer(page, "Ceph's", "Everywhere in this recording")
    word(page, "cube").click()
    page.locator("#ask-after").click()
    answer(page, "kubectl", "Everywhere in this recording")
    word(page, "Their").click()
    expect(page.locator("#ask-text")).to_have_value("their")
    answer(page, "our", "Everywhere in this recording")
    page.get_by_role("button", name="Rename Speaker 1").click()
    answer(page, MARKUP)
    page.locator("#sections .tool").last.click()
    answer(page, MARKUP)
    page.get_by_role("button", name="Hide honey bees").click()


def check_everything(page, result):
    text = result.transcript.text
    assert text.startswith("Ceph is a distributed storage system, and Sam spreads")
    assert (
        "kubectl, and Ceph's dashboard showed every storage node. Our storage nodes were slow, so our" in text
    )
    assert [speaker.name for speaker in result.speakers] == [MARKUP, "Speaker 2"]
    assert result.sections[1].title == MARKUP
    assert "honey bees" not in [phrase.text.lower() for phrase in result.keyphrases]
    assert shown_text(page) == text
    expect(page.locator(".voice b")).to_have_text([MARKUP, "Speaker 2"])
    expect(page.locator("h3").last).to_have_text(MARKUP)
    expect(page.get_by_role("button", name="Hide honey bees")).to_have_count(0)
    assert page.locator("img").count() == 0
