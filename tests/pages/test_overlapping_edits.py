"""Edits that collide, at random: the page shows what was asked, and its file gives what it shows."""

import random
from dataclasses import replace

import pytest
from browser import chromium_only

from earmark import Result, Transcript, Word
from earmark.corrections import read_rules, with_corrections

SAID = "Seth and the cat saw the Seth cat, and Sam saw Seth's dog. The dog and S-Sam ran the, um, cat down."
NEW_SPEAKER = 19
TYPED = ["Seth", "Sam", "cat", "dog", "Big Sam", "the cat", "Ceph FS"]
RUNS, EDITS = 15, 6
EDIT = """([place, more, text, scope]) => {
  const before = preview.shown();
  const filled = [...before.keys()].filter((index) => before[index]);
  correcting.open(filled[Math.floor(place * filled.length)]);
  if (more) byId("ask-after").click();
  const old = byId("ask-text").value;
  byId("ask-text").form.elements.scope.value = scope;
  asking.answer(text);
  return [before, old];
}"""
STATE = "[preview.shown().join(' '), edits.inForce().map((rule) => rule.line)]"


def shown_and_saved(page, transcript):
    shown, lines = page.evaluate(STATE)
    saved = with_corrections(transcript, [rule.line for rule in read_rules(lines)])
    assert shown.split() == [word.text for word in saved.words], lines
    return shown.lower().split()


@chromium_only
@pytest.mark.parametrize("timed", [True, False])
def test_the_page_and_its_file_agree_after_any_edits_and_undoing(show, timed):
    words = [
        Word(text, *((0.3 * at, 0.3 * at + 0.3) if timed else ()), speaker="AB"[at >= NEW_SPEAKER])
        for at, text in enumerate(SAID.split())
    ]
    transcript, chance = Transcript(tuple(words), "en"), random.Random(timed)
    page = show(Result(transcript, ()))
    for _ in range(RUNS):
        for _ in range(EDITS):
            text, scope = chance.choice(TYPED), chance.choice(["once", "everywhere"])
            before, old = page.evaluate(EDIT, [chance.random(), chance.random() < 0.25, text, scope])
            shown = shown_and_saved(page, transcript)
            if scope == "everywhere" and old != text:
                seen = [replace(word, text=its) for word, its in zip(words, before, strict=True) if its]
                asked = with_corrections(Transcript(tuple(seen), "en"), [f"word: {old} => {text}"])
                assert shown == asked.text.lower().split(), (before, old, text, page.evaluate(STATE))
        while count := page.evaluate("edits.listed().length"):
            page.evaluate("(at) => edits.undo([edits.listed()[at]])", chance.randrange(count))
            shown_and_saved(page, transcript)


@chromium_only
def test_an_edit_takes_in_a_filler_but_not_an_acronym_like_it(show):
    said = "the doctor saw the ER doctor and the er doctor"
    transcript = Transcript(tuple(map(Word, said.split())), "en")
    page = show(Result(transcript, ()))
    page.evaluate(EDIT, [0, True, "Lee", "everywhere"])
    assert " ".join(shown_and_saved(page, transcript)) == "lee saw the er doctor and lee"
