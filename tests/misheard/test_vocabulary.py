"""The user's vocabulary on given words."""

import re

import pytest
from misheard.talks import repairs, spoken

import earmark
from earmark.core.edits import add_edits
from earmark.misheard import vocabulary_edits
from earmark.misheard.rescoring import Hearing
from earmark.text import language_for
from earmark.text.respelling import vocabulary_of
from earmark.text.sounds import sounds_of
from earmark.transcripts import from_text


@pytest.mark.parametrize(
    ("heard", "terms", "meant"),
    [
        ("We store it in Sef.", ["Ceph"], "We store it in Ceph."),
        ("It is (Seph's) own disk.", ["Ceph"], "It is (Ceph's) own disk."),
        ("We wrote it in net logo, of course.", ["NetLogo"], "We wrote it in NetLogo, of course."),
        ("We wrote it in netlogo.", ["NetLogo"], "We wrote it in NetLogo."),
        ("Her father was Mr Sidenstricker.", ["Absalom Sydenstricker"], "Her father was Mr Sydenstricker."),
        ("It runs on Kubernettis today.", ["Kubernetes"], "It runs on Kubernetes today."),
    ],
)
def test_terms_spelt_by_ear_are_put_right(heard, terms, meant):
    assert earmark.transcribe(from_text(heard), vocabulary=terms, language="en").text == meant


@pytest.mark.parametrize(
    ("said", "terms"),
    [
        ("The boat is for sale, and it is safe.", ["Sail", "Ceph"]),
        ("We go to get her an apple after the work day.", ["Together", "Apple", "Go", "Workday"]),
        ("The Indus flows past the village.", ["Indus Village model"]),
        ("The patients had high levels of IL6.", ["IL8"]),
        ("The Harappans built drains.", ["Harappan"]),
        ("Nothing here is special.", ["", "42", "?", "a" * 500]),
    ],
)
def test_terms_are_not_written_where_they_were_not_said(said, terms):
    assert earmark.transcribe(from_text(said), vocabulary=terms, language="en").text == said


def test_joined_words_keep_their_time_and_what_was_heard():
    heard = spoken("We wrote it in net logo.")
    result = earmark.transcribe(heard, vocabulary=["NetLogo"])
    assert repairs(result) == {("net logo.", "NetLogo.")}
    assert (result.words[-1].start, result.words[-1].end) == pytest.approx(
        (heard.words[-2].start, heard.words[-1].end)
    )


def test_another_language_is_respelt_by_its_letters():
    heard = spoken("Wir danken Frau Schimanowsky und dem Bäcker.", language="de")
    result = earmark.transcribe(heard, vocabulary=["Schimanowski", "Becker"])
    assert repairs(result) == {("Schimanowsky", "Schimanowski")}


@pytest.mark.parametrize("pair", ["Sef Ceph", "ores oars", "rode rowed", "Luster Lustre", "Harapan Harappan"])
def test_like_sounds(pair):
    first, second, other = sounds_of([*pair.split(), "safe"], "en")
    assert first == second != other


def test_a_term_that_is_spelt_rightly_is_not_offered_to_another():
    vocabulary = vocabulary_of(("spacecraft", "Spacekraft"), language_for("en"))
    assert vocabulary.sound_alikes(["of", "a", "spacecraft", "that"], 0.6) == []


class Ear:
    """Stands in for a rescorer: it prefers the term by the given log-odds at each word, by its index."""

    def __init__(self, odds):
        self.odds, self.asked = odds, []

    def hearings(self, transcript, changes):
        self.asked += changes
        leads = [self.odds.get(change.first, -20.0) for change in changes]
        return [Hearing(lead, fit=min(lead, -0.3)) for lead in leads]


def respelt(text, terms=("Ceph",)):
    """A word such as "Seth/-3" is "Seth", where the sound gives the term those log-odds."""
    marked = [word.partition("/") for word in text.split()]
    heard = spoken(" ".join(word for word, _, _ in marked))
    ear = Ear({place: float(odds) for place, (_, _, odds) in enumerate(marked) if odds})
    edits = vocabulary_edits(heard, terms, ear)
    assert len(set(ear.asked)) == len(ear.asked)
    return add_edits(heard, edits).text


CLEAR = "We run Seth/4 on disks, and Seth/3 copies the data, so Seth/5 is robust and we like Seth/4 a lot."


def test_a_term_that_wins_takes_the_doubtful_places_with_that_sound():
    doubtful = "Clients reach Seth/-7 as a device."
    assert "Seth" in respelt(doubtful)
    assert "Seth" not in respelt(f"{CLEAR} {doubtful}")


@pytest.mark.parametrize(
    "person",
    [
        "I asked Seth/-3 Miller about it.",
        "I asked Seth/3 Okonkwo about it.",
        "I asked Seth/-3 Green about it.",
        "Thank you, Seth./3",
        "Thanks Seth./3",
        "My colleague Seth/3 built it.",
        "Good point, Seth./-3",
        "Seth,/3 can you share the slides?",
        "Seth,/-3 where did the slides go?",
        "Then I met Seth/-18 at lunch.",
    ],
)
def test_a_real_namesake_stays_beside_the_term(person):
    text = respelt(f"{CLEAR} {person}")
    assert (text.count("Ceph"), text.count("Seth")) == (4, 1)


@pytest.mark.parametrize(
    "thing",
    ["We use the Seth/-3 Dashboard too.", "Seth,/-3 however, is free.", "We chose one system, Seth./3"],
)
def test_a_capital_or_a_comma_beside_it_makes_no_person_of_the_term(thing):
    assert "Seth" not in respelt(f"{CLEAR} {thing}")


def test_a_guests_name_takes_the_users_spelling_though_the_sound_prefers_the_commoner():
    talk = "Our guest on Zephyrcast is Bailey/-1 Miller. Thank you, Bailey./-1 So Bailey/-2 wrote a book."
    assert respelt(talk, ["Zephyrcast", "Baily"]).count("Baily") == 3
    assert respelt(talk.replace("Bailey", "Steven"), ["Zephyrcast", "Stephen"]).count("Stephen") == 3


def test_a_name_that_the_sound_barely_prefers_follows_a_term_that_is_said_often():
    assert "Seth" not in respelt(f"{'We like Sef/5 a lot. ' * 20} Then came Seth./-2 Now Seth/-1 is free.")


def test_a_replaced_spelling_goes_from_longer_words_whose_other_parts_stay():
    text = respelt("We run Sef/5 here, with Sef-RBD and SefFS./4 See sef.org/4 or ask Josef.")
    assert text == "We run Ceph here, with Ceph-RBD and CephFS. See Ceph.org or ask Josef."


def test_a_term_never_swallows_a_figure():
    assert "8-megapixel" in respelt("It has an 8-megapixel/9 camera.", ["megapixel"])


@pytest.mark.parametrize(
    ("heard", "terms", "meant"),
    [
        ("She wrote to Okonko-Adeyemi/6 then.", ["Okonkwo"], "Okonkwo-Adeyemi then"),
        ("We saw two urbanizations/5 then.", ["urbanisation"], "two urbanisations then"),
        ("The novel has some/5 plots in it.", ["novel", "subplots"], "has subplots in"),
        ("We met Ngozi/9 Konko/3 there.", ["Ngozi", "Okonkwo", "Gosikonko"], "Ngozi Okonkwo there"),
        ("The Blue/9 Rivver/9 project grew.", ["BlueRiver", "Blue River project"], "Blue River project"),
    ],
)
def test_a_term_replaces_the_words_that_stood_for_it_and_no_others(heard, terms, meant):
    assert meant in respelt(heard, terms)


def test_the_other_words_of_a_longer_term_speak_for_the_misheard_one():
    talk = "The heat pump is new. A heat pump is cheap. We like the heat pump. " * 2
    assert "pomp" not in respelt(f"{talk} So the heat pomp/-2 runs.", ["heat pump"])
    assert "pomp" in respelt(f"{talk} So the heat pomp/-20 runs.", ["heat pump"])
    assert "pomp" in respelt(f"{talk} It came with much pomp/-2 today.", ["heat pump"])


def test_a_word_that_sounds_like_its_part_carries_no_other_into_a_longer_term():
    talk = "Our Combined Heat Pump model is new. We sell the combined heed unit model too."
    assert "unit" in respelt(talk.replace("heed", "heed/9"), ["Combined Heat Pump model"])


def test_a_term_that_is_often_written_rightly_wins_its_other_places_too():
    assert "Seth" not in respelt(f"{'We like Ceph a lot. ' * 40} Clients reach Seth/3 as a device.")


def test_one_full_name_does_not_split_the_terms_other_places():
    text = respelt(f"{CLEAR} I asked Seth/-3 Miller. Clients reach Seth/-3 as a device, as Seth/-2 is fast.")
    assert text.count("Seth") == text.count("Seth Miller") == 1


def test_a_name_that_the_sound_always_prefers_stays_though_the_term_is_said():
    text = respelt("We run Ceph and Sef/5 here. Later Seth/-2 came, and Seth/-3 spoke, and Seth/-1 left.")
    assert (text.count("Ceph"), text.count("Seth")) == (2, 3)


def test_a_term_that_was_respelt_once_needs_less_likeness_elsewhere():
    loosely = "It runs on Cubanetis today."
    assert earmark.transcribe(spoken(loosely), vocabulary=["Kubernetes"]).text == loosely
    both = earmark.transcribe(spoken(f"We chose Kubernettis. {loosely}"), vocabulary=["Kubernetes"])
    assert both.text.count("Kubernetes") == 2


@pytest.mark.parametrize("written", ["Kubernetes", "kubernetes", "KUBERNETES"])
def test_a_term_counts_as_said_in_any_case(written):
    heard = spoken(f"We chose {written} first. It runs on Cubanetis today.")
    assert "Cubanetis" not in earmark.transcribe(heard, vocabulary=["Kubernetes"]).text


def test_initials_are_compared_as_they_are_said():
    assert "CF" not in respelt(f"{CLEAR} Clients reach CF/3 as a device.")
    assert respelt("We tried GPT 4 today.", ["GPT-4"]) == "We tried GPT-4 today."


@pytest.mark.parametrize(
    ("heard", "term", "plural"), [("proxees", "proxy", "proxies"), ("demmons", "demon", "demons")]
)
def test_a_plural_is_spelt_as_one(heard, term, plural):
    assert respelt(f"We run two {heard}/5 here.", [term]) == f"We run two {plural} here."


def test_a_sure_phrase_that_recurs_is_not_replaced_by_a_like_term():
    talk = "A solar sail/5 needs no fuel. The solar sail/4 is thin. We fold the solar sail/5 for launch."
    assert respelt(talk, ["solar cell"]).count("solar sail") == 3
    assert "sail" not in respelt(
        f"{'A solar cell is cheap. ' * 4} We fit a solar sail/5 too.", ["solar cell"]
    )


@pytest.mark.parametrize(
    ("heard", "terms", "meant"),
    [
        ("We stor/9 it in the store.", ["Object Store"], "We store it in the store."),
        ("It is an object stor/9 now.", ["Object Store"], "It is an object store now."),
        ("It is the Object stor/9 now.", ["Object Store"], "It is the Object Store now."),
        ("We read Krane/9 at school.", ["Stephen Crane"], "We read Crane at school."),
        ("It is in the DSM-5/9 now.", ["Diagnostic Manual (DSM-5)"], "It is in the DSM-5 now."),
    ],
)
def test_a_word_of_a_longer_term_is_written_as_it_would_be_alone(heard, terms, meant):
    assert respelt(heard, terms) == meant


@pytest.mark.parametrize(
    ("heard", "term", "meant"),
    [
        ("Harapans", "Harappan", "Harappans"),
        ("tokenizzed", "tokenise", "tokenised"),
        ("al-Hasah", "Hasa", "al-Hasa"),
    ],
)
def test_a_term_keeps_the_ending_and_the_other_parts_that_were_heard(heard, term, meant):
    assert respelt(f"They saw {heard}/9 there.", [term]) == f"They saw {meant} there."


def test_a_vocabulary_that_the_recording_does_not_use_needs_more_evidence():
    talk = "The first class/4 had beds, and the second class/4 had none."
    unsaid = [f"Zyx{first}{second}" for first in "bdgkpt" for second in "aeioulmnrs"]
    assert "Klass" not in respelt(talk, ["Klass", *unsaid])


def test_unlikely_places_cost_no_more_in_a_longer_recording():
    def questions(copies):
        ear = Ear({})
        vocabulary_edits(spoken("We run Lustre on a cluster. " * copies), ["Lustre"], ear)
        return len(ear.asked)

    assert questions(100) <= 3


def respelt_in_use(text, term):
    """With a vocabulary that is plainly meant for the recording, which makes its other terms likely."""
    return respelt(f"On Zephyrcast we talk of Kubernetes. {text}", ["Zephyrcast", "Kubernetes", term])


@pytest.mark.parametrize(
    ("talk", "term"),
    [
        ("The rain/4 came early, and the rain/3 stayed.", "Ms Rayne"),
        ("We melt the metal/3 first.", "medal"),
        ("The knight/2 rode out.", "Nite"),
        ("We asked Emily Walker/-1 about it.", "Emily Walter"),
    ],
)
def test_a_term_that_is_never_said_leaves_the_sure_words_that_sound_like_it(talk, term):
    assert respelt_in_use(talk, term).endswith(re.sub(r"/-?\d", "", talk))


@pytest.mark.parametrize(
    ("heard", "term"), [("neighbors", "neighbours"), ("mold", "mould"), ("nonprofit", "non-profit")]
)
def test_a_sure_word_still_takes_the_users_spelling_of_it(heard, term):
    assert term in respelt_in_use(f"We spoke of the {heard}/3 then.", term)


def test_an_unsure_everyday_word_still_gives_way_to_a_term():
    heard = spoken("On Zephyrcast we fold the long bones away.", unsure=["bones"])
    assert [edit.text for edit in vocabulary_edits(heard, ["Zephyrcast", "booms"], Ear({6: 4.0}))] == [
        "booms"
    ]


def test_a_second_spelling_in_the_vocabulary_does_not_swallow_the_next_word():
    vocabulary = vocabulary_of(("carbon fibre", "carbon fiber"), language_for("en"))
    assert vocabulary.sound_alikes(["long", "carbon", "fiber", "rods", "bend"], 0.6) == []
