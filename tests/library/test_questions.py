"""Questions, meanings, quotes, names and filters."""

import json
import os
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path

import numpy as np
import pytest
from fastapi.testclient import TestClient
from hypothesis import given
from hypothesis import strategies as st
from library.shelf import write_captions, write_turns

import earmark
from earmark import Library, OptionError
from earmark.core.records import Keyphrase, Mention, Transcript, Word
from earmark.export import render
from earmark.library import NotIndexedError, store, vectors
from earmark.library.database import transaction, writing
from earmark.library.dates import date_of, period
from earmark.library.encoders import vectors_of
from earmark.library.query import parse
from earmark.library.rows import make_rows
from earmark.library.terms import parts_of_word
from earmark.server import create_app
from earmark.text.arrays import unit_vectors

BOARD = [
    ("Ann Lee", "Good morning to you all. We have three things to get through before lunch."),
    (
        "Bob",
        "Sales were flat. COVID-19 closed our shops for six weeks, and the pandemic kept people at home.",
    ),
    (
        "Ann Lee",
        "Then the roof. The builder wants nine thousand pounds to mend the leak above the warehouse.",
    ),
    ("Anna", "I would rather wait. The roof has lasted so far, and we will soon sell the land behind it."),
    ("<b>Cy</b>", "Last, the van. Its engine stalls on every hill, so we should buy an electric one."),
]
FLIGHT = [
    "The Wright brothers flew at Kitty Hawk in December.",
    "Their aeroplane stayed in the air for twelve seconds.",
    "They had built the wings and the propellers of the aeroplane in a bicycle shop.",
    "The Wright brothers steered by bending the wings.",
]
GLIDERS = [
    "Before the aeroplane there was the glider, which has wings and no motor.",
    "The Wright brothers tested a glider on the dunes for three summers.",
    "Each glider taught them how wings lift an aeroplane into the air.",
]
SOFTWARE = [
    "Software engineering is more than writing code.",
    "Good software engineering means tests, reviews and version control.",
    "We teach software engineering to scientists, who keep a notebook of every bug.",
    "One student wrote on the car pet owners prefer.",
]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("questions").resolve()
    write_turns(folder / "work" / "board_2021-03-05.json", BOARD)
    for name, cues in {"FirstFlight": FLIGHT, "gliders": GLIDERS, "week3": SOFTWARE}.items():
        path = write_captions(folder / "school" / "talks" / f"{name}.vtt", cues)
        os.utime(path, (0, datetime(2024, 6, 15, 12).timestamp()))
    library = Library(folder / "library.sqlite")
    library.index(folder, top=3, threads=1)
    return library


def names(found):
    return [Path(one.source).stem.partition("_")[0] for one in found]


@pytest.mark.parametrize(
    ("question", "opening", "start", "speaker"),
    [
        ("How much will it cost to repair the roof leak?", "The builder wants", 121.5, "Ann Lee"),
        ("Why should we replace the van's engine?", "Its engine stalls", 241.5, "<b>Cy</b>"),
        ("How long did the aeroplane stay in the air?", "Their aeroplane stayed", 5, None),
        ("coronavirus", "COVID-19 closed", 61.5, "Bob"),
    ],
)
def test_a_hit_plays_from_the_sentence_that_answers(library, question, opening, start, speaker):
    hit = library.search(question)[0]
    assert (opening in hit.text, hit.start, hit.speaker) == (True, start, speaker)
    assert (
        hit.why == "similar meaning: COVID-19"
        if question == "coronavirus"
        else "some of the words" in hit.why
    )


@pytest.mark.parametrize("query", ["moon landing", "how do volcanoes form?", "carpet", "goof", "qzxv"])
def test_nothing_relevant_gives_nothing(library, query):
    assert library.search(query) == []


@pytest.mark.parametrize(
    ("query", "words"), [("kittyhawk", "Kitty Hawk"), ("note book", "notebook"), ("porpellers", "propellers")]
)
def test_words_are_found_apart_joined_or_misspelt(library, query, words):
    hit = library.search(query)[0]
    assert (hit.match, [piece for piece, marked in hit.pieces() if marked]) == ("spelling", [words])


def test_a_word_comes_before_others_made_from_it(library):
    assert names(library.search("engines"))[:2] == ["board", "week3"]
    assert names(library.search("engineering"))[0] == "week3"


@pytest.mark.parametrize(
    "family", ["study studies studied studying", "run runs running", "engineer engineers", "city cities"]
)
def test_inflections_share_a_lemma(family):
    assert len({parts_of_word(word, "en")[0].lemma for word in family.split()}) == 1


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ('"wright brothers"', {"FirstFlight", "gliders"}),
        ("“Wright brothers” dunes", {"FirstFlight", "gliders"}),
        ('"wright brothers" "glider"', {"gliders"}),
        ('"wright brother"', set()),
        ('"brothers wright"', set()),
        ('"coronavirus"', set()),
        ('"porpellers"', set()),
        (f'"{FLIGHT[2]} {FLIGHT[3]}"', {"FirstFlight"}),
    ],
)
def test_quotes_ask_for_exactly_those_words(library, query, found):
    hits = library.search(query)
    assert set(names(hits)) == found
    assert "dunes" not in query or names(hits)[0] == "gliders"


@pytest.mark.parametrize(
    ("query", "quotes"),
    [
        ('3" floppy or 5" disk', []),
        ("3” floppy or 5” disk", []),
        ('צה"ל וארה"ב', []),
        ('a 3" "floppy disk"', ["floppy disk"]),
        ('("solar sail")', ["solar sail"]),
        ('关于"太阳"的', ["太 阳"]),
    ],
)
def test_a_mark_straight_after_a_word_opens_no_quote(query, quotes):
    assert [" ".join(part.spelling for part in quote) for quote in parse(query, "en").quotes] == quotes


def test_a_mention_in_other_words_stands_only_for_its_whole_keyphrase(tmp_path, archive):
    cues = [
        "We start with something called ML, which you will have heard of.",
        "It has been in the news for years now and there is no end to it.",
        "Machine learning, or ML, finds patterns in data.",
        "Machine learning needs many examples.",
    ]
    library = Library(tmp_path / "library.sqlite")
    library.index(path := write_captions(archive / "ml.vtt", cues), threads=1)
    result = library.result(path)
    mentions = (Mention("ML", 2, 2.2, (5, 6), introduces=True), Mention("Machine learning", 10, 11, (28, 30)))
    merged = replace(result, keyphrases=(Keyphrase("machine learning", 0.9, mentions),))
    with writing(library.path) as db, transaction(db):
        store.save(db, store.stored_item(db, 1), make_rows(merged), vectors_of(merged, None))
    whole, part = (library.search(query)[0] for query in ("machine learning", "learning"))
    assert (whole.match, whole.start < 5) == ("keyphrase", True)
    assert (part.match, part.start > 10) == ("phrase", True)


def test_a_question_plays_from_its_answer_though_a_title_has_its_words(tmp_path, archive):
    library = Library(tmp_path / "library.sqlite")
    library.index(path := write_turns(archive / "board.json", BOARD), threads=1)
    result = library.result(path)
    titled = replace(result, sections=(replace(result.sections[0], title="The builder and the leak"),))
    with writing(library.path) as db, transaction(db):
        store.save(db, store.stored_item(db, 1), make_rows(titled), vectors_of(titled, None))
    assert library.search("leak builder")[0].match == "section"
    assert library.search("Which builder has the leak?")[0].start == 121.5


def test_a_scripts_unsaid_words_take_no_time_from_those_that_were_said(tmp_path, archive):
    script = [
        ("The roof", None),
        ("The roof is leaking again.", 10),
        ("[wearily]", None),
        ("A builder wants nine thousand pounds", 20),
        ("in cash.", None),
    ]
    words = tuple(
        Word(text, start and start + at, start and start + at + 1)
        for line, start in script
        for at, text in enumerate(line.split())
    )
    (path := archive / "script.json").write_text(render(Transcript(words, "en"), "json"))
    library = Library(tmp_path / "library.sqlite")
    library.index(path, exclude=["roof"], threads=1)
    assert [word.start for word in library.result(path).words[:3]] == [None, None, 10]
    assert library.search('"roof"')[0].start == 11
    answer = library.search("How many pounds does the builder want?")[0]
    assert (answer.start, answer.end) == (20, 26)
    assert library.recording(path).duration == 26


def test_a_hit_gives_nobody_the_words_of_another(library):
    [hit] = library.search('"last the van"')
    assert (hit.speaker, hit.text.partition(",")[0]) == ("<b>Cy</b>", "Last")
    [hit] = library.search('"warehouse I would"')
    assert hit.speaker == "Ann Lee"
    assert "above the warehouse. – Anna: I would rather wait." in hit.text
    assert [hit.text[first:stop] for first, stop in hit.marks] == ["warehouse", "I would"]


@pytest.mark.parametrize("speaker", [None, "Bob"])
def test_an_answer_shows_the_words_that_its_question_had(tmp_path, cli, speaker):
    turns = [
        ("Ann", "Good morning and welcome to the show. What about the budget?"),
        ("Bob", "The roof repair will take nine thousand pounds this year."),
    ]
    write_turns(tmp_path / "talks" / "show.json", turns)
    library = Library(tmp_path / "library.sqlite")
    library.index(tmp_path / "talks", top=1)
    question = "What is the budget for the roof repair?"
    hit = library.search(question, speaker=speaker)[0]
    assert (hit.match, hit.speaker, hit.opening_speaker) == ("words", "Bob", "Ann")
    assert "budget? – Bob: The roof repair" in hit.text
    assert [hit.text[first:stop] for first, stop in hit.marks] == ["budget", "roof repair"]
    asked = "search", question, "--library", library.path
    assert "Ann: … budget? – Bob: The" in cli(*asked).stdout
    assert json.loads(cli(*asked, "-f", "json").stdout)[0]["opening_speaker"] == "Ann"
    with TestClient(create_app(library), base_url="http://127.0.0.1:8000") as client:
        assert '<bdi class="who">Ann</bdi>' in client.get("/", params={"q": question}).text


def test_names_of_files_and_speakers_count(library):
    for query, name in (("week 3", "week3"), ("first flight", "FirstFlight")):
        hit = library.search(query)[0]
        assert (names([hit]), hit.match, hit.why, hit.start) == ([name], "name", f"file name: {name}", 0)
    hit = library.search("bob")[0]
    assert (hit.match, hit.speaker, hit.start) == ("speaker", "Bob", 60)
    assert library.search("What did Anna say about the roof?")[0].speaker == "Anna"
    assert library.search("What did Ann Lee say about the roof?")[0].speaker == "Ann Lee"


def test_a_name_follows_its_file_and_a_correction_its_words(tmp_path, archive):
    library = Library(tmp_path / "library.sqlite")
    path = write_turns(archive / "quarry.json", [("Speaker 1", "We saw a zorb with eight arms.")])
    library.index(archive, threads=1)
    path.rename(archive / "harbour.json")
    library.index(archive, threads=1)
    assert (library.search("quarry"), names(library.search("harbour"))) == ([], ["harbour"])
    assert library.search("a lady performs classical music") == []
    library.correct("zorb with eight arms => woman play a violin sonata", "Speaker 1 => Zoë")
    assert library.search("a violinist playing music", speaker="zoe")[0].speaker == "Zoë"
    assert library.search("a lady performs classical music")[0].match == "meaning"


def test_hits_carry_their_section_and_titles_are_found(tmp_path, archive):
    library = Library(tmp_path / "library.sqlite")
    path = write_captions(archive / "both.vtt", [*GLIDERS, *FLIGHT] * 4 + SOFTWARE * 6)
    library.index(path, sections=2, threads=1)
    first, second = library.result(path).sections
    hits = [*library.search("Kitty Hawk"), *library.search("version control")]
    assert {hit.section for hit in hits} == {first.title, second.title}
    assert all(hit.section == (first if hit.start < second.start else second).title for hit in hits)

    result = library.result(path)
    titled = replace(result, sections=(first, replace(second, title="Closing remarks")))
    with writing(library.path) as db, transaction(db):
        store.save(db, store.stored_item(db, hits[0].recording), make_rows(titled), vectors_of(titled, None))
    hit = library.search("closing remarks")[0]
    assert (hit.match, hit.section, hit.start) == ("section", "Closing remarks", second.start)


@pytest.mark.parametrize(
    ("filters", "found"),
    [
        ({"speaker": "ann"}, {"Ann Lee"}),
        ({"speaker": "ANNA"}, {"Anna"}),
        ({"speaker": "Lee", "since": 2021, "until": "2021-03"}, {"Ann Lee"}),
        ({"speaker": "Dora"}, set()),
        ({"speaker": '" OR *'}, set()),
        ({"folder": "work"}, {"Ann Lee", "Anna"}),
        ({"folder": "school/talks"}, set()),
        ({"since": date(2021, 3, 6)}, set()),
        ({"until": "2021-03-04"}, set()),
    ],
)
def test_filters(library, filters, found):
    assert {hit.speaker for hit in library.search("roof", **filters)} == found


def test_a_folder_may_be_a_path_and_a_date_the_files_own(library, monkeypatch):
    monkeypatch.chdir(library.path.parent / "school")
    for filters in ({"folder": library.path.parent / "school"}, {"folder": "."}, {"since": "2024-06-15"}):
        assert names(library.search("wings", **filters))
        assert not library.search("roof", **filters)
    assert {item.date for item in library.recordings()} == {date(2021, 3, 5), date(2024, 6, 15)}
    with pytest.raises(NotIndexedError, match="nothing in the library lies there"):
        library.search("roof", folder="wor")


@pytest.mark.parametrize(
    "filters",
    [{"since": "05/03/2021"}, {"until": "2021-02-30"}, {"since": "2022", "until": "2021"}, {"folder": ""}],
)
def test_a_wrong_filter_is_refused(library, filters):
    with pytest.raises(OptionError):
        library.search("roof", **filters)


@pytest.mark.parametrize(
    "path", ["/a/2020/02/29/x.mp3", "/2019-01-01/VID_20200229_101500.mp4", "/a/GMT20200229101500.m4a"]
)
def test_a_date_in_a_path(path):
    assert date_of(path, "1@0") == period("2020-02")[1]


def test_the_command_and_the_server_filter_and_explain(library, cli):
    done = cli(
        "search", "roof", "--speaker", "Anna", "--until", "2022", "-f", "json", "--library", library.path
    )
    [hit] = json.loads(done.stdout)
    assert (hit["speaker"], hit["section"], bool(hit["why"])) == (
        "Anna",
        library.search("roof")[0].section,
        True,
    )
    with TestClient(create_app(library), base_url="http://127.0.0.1:8000") as client:
        asked = {"q": "roof", "speaker": "Anna", "folder": "work", "since": "", "until": "2022"}
        assert [
            {name: one[name] for name in hit} for one in client.get("/api/search", params=asked).json()
        ] == [hit]
        assert client.get("/api/search", params={"q": "roof", "since": "soon"}).status_code == 400
        page = client.get("/", params={"q": "van", "speaker": '"><b>Cy</b>'}).text
        assert "&lt;b&gt;Cy" in page and "<b>Cy" not in page
        assert "is not a date" in client.get("/", params={"q": "roof", "since": "soon"}).text


def test_a_result_comes_back_whole(library):
    stored = library.result(next(item for item in library.recordings() if "board" in item.source))
    made = earmark.extract(stored.source, top=3, threads=1)
    assert stored.summary and stored.speakers and stored.keyphrases[0].quote
    assert earmark.export.to_json(stored) == earmark.export.to_json(made)


def test_related_recordings_are_near_and_name_what_both_say(library):
    by_name = dict(zip(names(library.recordings()), library.recordings(), strict=True))
    [other] = library.related(by_name["FirstFlight"])
    assert names([other]) == ["gliders"] and other.keyphrases
    for phrase in other.keyphrases:
        assert {"FirstFlight", "gliders"} <= set(names(library.search(phrase)))
    assert library.related(by_name["week3"]) == library.related(by_name["board"]) == []


def test_the_best_passage_for_a_common_word_is_found_though_it_came_last(tmp_path, archive):
    library = Library(tmp_path / "library.sqlite")
    filler = " ".join(f"x{number}" for number in range(24))
    (archive / "a.txt").write_text(f"Eis {filler} Wasser {filler} " * 1100)
    (archive / "z.txt").write_text(
        "Eis ist festes Wasser. Das Eis schwimmt im Wasser, und aus Eis wird Wasser."
    )
    for name in ("a.txt", "z.txt"):
        library.index(archive / name, language="de", exclude=["Wasser", "Eis"], threads=1)
    assert names(library.search("wasser eis", limit=1)) == ["z"]
    assert len(library.search("wasser", limit=2000)) > 1100


@given(st.integers(0, 2**32 - 1), st.floats(0, 2))
def test_compact_vectors_keep_their_likeness(seed, share):
    one, noise = unit_vectors(np.random.default_rng(seed).normal(size=(2, 384)).astype(np.float32))
    other = unit_vectors((share * one + noise)[None])
    exact, signs = other[0] @ one, vectors.signs_of(other)
    assert vectors.from_nibbles(vectors._nibbles(other).tobytes(), 384)[0] @ one == pytest.approx(
        exact, abs=0.04
    )
    assert vectors.likeness_to_signs(one, signs.tobytes())[0] == pytest.approx(exact, abs=0.25)
    assert vectors.likeness_of_signs(one, signs)[0] == pytest.approx(exact, abs=0.45)
