"""The list as a whole: what leads it, what stays out, what is one entry, and where it ends."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from phrases.lectures import ENZYMES, INHIBITORS, SOLAR_POWER, TREES

from earmark.phrases.hybrid import rank
from earmark.transcripts import from_text

ADVERT = """Today's episode is sponsored by Brewmatic. The Brewmatic coffee maker grinds fresh beans every
morning. Visit brewmatic.com and enter the discount code SCIENCE to save ten percent on your Brewmatic coffee
maker."""
OPERATOR = """Good afternoon, and thank you for standing by. All lines are in listen-only mode. To ask a
question, press star one on your telephone keypad. This call contains forward-looking statements, and actual
results may differ materially from those forward-looking statements."""
REVIEW = """I have used the Brewmatic coffee maker every day for a year, so here is my review. The Brewmatic
has a burr grinder, and the burr grinder is loud. It keeps the water temperature steady, which matters more to
the taste than the beans do. The glass carafe cracked in the spring, and Brewmatic sent a new carafe. Cleaning
the Brewmatic takes ten minutes. For the price, I have not found a better coffee maker."""
HABITS = """Why is it so hard to break a habit? A habit is something that the brain has learnt to do without
asking. Every habit starts with a cue, and it ends with a reward. In our laboratory we watched the basal
ganglia of rats as a habit formed. Once the habit was there, the prefrontal cortex went quiet. That is why
willpower does so little against a habit. You cannot erase a habit, but you can keep the cue and the reward,
and change the routine. People who move house find that old habits fall away, because the cues have gone. So
if you want a new habit, start it on holiday. Habits make up almost half of what we do in a day."""


def listed(words, count=10, **options):
    return [keyphrase.text.lower() for keyphrase in rank(from_text(words), count, **options)]


@pytest.mark.parametrize(("words", "subject"), [(HABITS, "habit"), (f"{ENZYMES} {INHIBITORS}", "enzyme")])
def test_a_subject_of_one_word_leads(words, subject):
    assert listed(words)[0] == subject


@pytest.mark.parametrize("aside", [ADVERT, OPERATOR])
def test_an_aside_stays_out(aside):
    found = listed(f"{aside} {ENZYMES} {INHIBITORS} {aside}")
    assert "active site" in found
    assert not [phrase for phrase in found if phrase in " ".join(aside.lower().split())]


def test_a_product_is_listed_where_it_is_the_topic():
    assert any("brewmatic" in phrase for phrase in listed(REVIEW)[:2])


def test_those_who_speak_are_not_listed():
    talk = f"""Marta Quill: Hello, I'm Marta Quill, and with me is Dev Okoro. Welcome, Dev.
Dev Okoro: Thanks, Marta. {" ".join(ENZYMES.split())}
Marta Quill: And what stops them, Dev?
Dev Okoro: Good question, Marta. {" ".join(INHIBITORS.split())}
Marta Quill: Dev Okoro, thank you."""
    assert not {"marta", "quill", "dev", "okoro"} & set(" ".join(listed(talk)).split())


@pytest.mark.parametrize(
    "words", ["uh yeah right okay", "Right. Sure, sure. Okay then, thanks a lot, see you later. Bye."]
)
def test_small_talk_has_no_keyphrases(words):
    assert listed(words) == []


def test_a_short_text_has_a_short_list():
    found = listed(TREES, 50)
    assert {"decision tree", "random forest"} <= set(found)
    assert len(found) < 10


def test_a_longer_and_a_shorter_wording_are_one_entry_with_all_their_mentions():
    words = """Today we look at the distributed object store. A distributed object store keeps each file on
    three machines. When a disk fails, the object store copies the data again. Clients talk to the object
    store over the network, and the object store has no single point of failure."""
    (entry,) = [entry for entry in rank(from_text(words), 10) if "store" in entry.text]
    assert len(entry.mentions) == 5


def test_to_exclude_one_wording_leaves_a_longer_one():
    assert "decision tree" in listed(TREES, exclude=["tree"])


def test_the_best_mention_is_where_the_thing_is_explained():
    words = f"""Later we will get to osmosis, diffusion and some other things. {ENZYMES} Osmosis is the
    movement of water through a membrane, from the weaker solution to the stronger one. It is why a raisin
    swells in water. There will be a question on osmosis in the test."""
    entry = next(entry for entry in rank(from_text(words), 20) if entry.text.lower() == "osmosis")
    assert entry.best_mention == entry.mentions[1]


def test_in_other_languages_the_best_mention_is_the_first():
    entry = rank(from_text(SOLAR_POWER["fr"][1]), 1)[0]
    assert len(entry.mentions) > 1
    assert entry.best_mention == entry.mentions[0]


@given(st.lists(st.sampled_from(f"{REVIEW} {HABITS}".split(". ")), max_size=8))
def test_no_word_is_in_two_mentions_of_one_entry(sentences):
    for entry in rank(from_text(". ".join(sentences)), 20):
        places = [place for mention in entry.mentions for place in range(*mention.span)]
        assert places == sorted(set(places))


def test_a_shorter_wording_brings_no_mention_of_another_thing():
    words = f"""Red blood cells carry oxygen. White blood cells fight infection. {ENZYMES} The red blood cells
    live for four months, but most white blood cells last only days."""
    transcript = from_text(words)
    entries = [entry for entry in rank(transcript, 20) if entry.text.lower().endswith("blood cells")]
    assert entries
    for entry in entries:
        colours = {transcript.words[mention.span[1] - 3].text.lower() for mention in entry.mentions}
        assert len(colours) == 1 or entry.text == "blood cells"


@pytest.mark.parametrize(
    ("note", "topic"),
    [
        ("Remember to buy milk and eggs tomorrow.", "milk"),
        ("Please send the invoice before Friday.", "invoice"),
    ],
)
def test_a_voice_note_has_its_topic(note, topic):
    assert any(topic in phrase for phrase in listed(note))
