"""What becomes of uploads, through the API."""

import hashlib
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st
from library.shelf import talk, wait_for, write_captions, write_silence
from server.serving import client_for, post, stored, upload

from earmark import Library
from earmark.server.uploads.names import groups, is_recording, safe_name

NOISE = bytes(range(256))
KEPT = ["bees.vtt", "bees.wav"]


def settled(client):
    def uploads():
        listed = client.get("/api/uploads").json()
        return all(one["state"] in ("done", "failed") for one in listed) and listed

    return wait_for(uploads, pause=0.1)


def test_uploads_are_limited_and_wrong_forms_are_refused_at_once(library):
    with client_for(library, upload_megabytes=0.01, queue=1) as client:
        for size in (10_001, 100_000):
            assert post(client, ("a.wav", bytes(size))).status_code == 413
        endless = [
            b'--x\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n',
            bytes(100_000),
        ]
        form = {"Content-Type": "multipart/form-data; boundary=x"}
        assert client.post("/api/uploads", content=iter(endless), headers=form).status_code == 413
        assert client.post("/api/uploads", content=b"no form").status_code == 400
        assert post(client, ("a.wav", NOISE), ("b.wav", NOISE)).status_code == 400
        for field, value in (("language", "Elvish"), ("speakers", "0"), ("speakers", "some")):
            answer = post(client, ("a.wav", NOISE), **{field: value})
            assert answer.status_code == 400 and answer.json()["detail"].startswith(field)
    assert stored(library) == KEPT


@pytest.mark.parametrize(
    ("sent", "held"),
    [
        ("bees.wav", "bees.wav"),
        ("bees.vtt", "bees.wav"),
        ("archive/notes.txt", "notes.txt"),
        ("archive/talk-000.wav", "talk-000.wav"),
    ],
)
def test_the_same_bytes_under_another_name_are_already_here(folder, library, client, ids, sent, held):
    again = upload(client, ("other" + sent[-4:], (folder / sent).read_bytes()))
    assert (again["state"], again["duplicate"], again["recording"]) == ("done", True, ids[held])
    assert (library.totals().recordings, stored(library)) == (len(ids), KEPT)


def test_an_upload_stands_in_for_a_file_that_is_missing(folder, library, client, ids):
    moved = (folder / "archive" / "notes.txt").rename(folder / "notes.txt")
    number = upload(client, moved)["recording"]
    assert number == ids["notes.txt"] and client.get(f"/api/recordings/{number}").json()["missing"] is False


def test_halves_that_come_apart_make_an_item_that_keeps_its_address_and_name(
    tmp_path, library, client, example
):
    captions = captions_for(
        tmp_path / "Lecture.en.vtt", example.with_name("solar-sail-script.txt").read_text()
    )
    number = upload(client, ("../../" + captions.name, captions.read_bytes()), language="English")[
        "recording"
    ]
    library.rename(number, "Engines")
    assert upload(client, ("lecture.opus", example.read_bytes()))["recording"] == number
    both = library.recording(number)
    assert (both.name, both.media.name, both.transcript.name) == ("Engines", "lecture.opus", captions.name)
    assert both.settings["language"] == "en" and stored(library) == [captions.name, *KEPT, "lecture.opus"]
    assert both.media.parent.parent.name == "library.sqlite-uploads"


def test_captions_join_their_recording_and_sending_it_again_applies_new_settings(tmp_path, library, client):
    sound = write_silence(tmp_path / "engines.wav", 42)
    first = upload(client, sound)
    assert first["notices"] == ["no speech found"]
    joined = upload(client, sound, write_captions(tmp_path / "engines.srt", talk(13)))
    assert (joined["recording"], joined["duplicate"], joined["notices"]) == (first["recording"], False, [])
    again = upload(client, sound, vocabulary="Trevithick")
    assert again["duplicate"] and again["notices"] == ["it was made again with the new settings"]
    about = library.recording(again["recording"])
    assert about.words and about.settings["vocabulary"] == ["Trevithick"]


def captions_for(path, text):
    """They cover the whole of the example, at the pace of speech."""
    words = text.split()
    return write_captions(path, [" ".join(words[at : at + 12]) for at in range(0, len(words), 12)])


@pytest.mark.parametrize("recording_first", [True, False])
def test_halves_of_one_name_are_joined_only_if_they_say_the_same(tmp_path, example, recording_first):
    script = example.with_name("solar-sail-script.txt")
    other = captions_for(tmp_path / "lecture.vtt", " ".join(line for n in (2, 3, 4) for line in talk(n)))
    sound, library = ("lecture.opus", example.read_bytes()), Library(tmp_path / "library.sqlite")
    with client_for(library) as client:
        first, second = (upload(client, file) for file in (sound, other)[:: 1 if recording_first else -1])
        assert first["recording"] != second["recording"] and "their words differ" in second["notices"][-1]
        [heard] = library.recordings(name="opus")
        assert heard.transcript is None and not library.search("glacier", folder=heard.source)
        assert upload(client, ("lecture.txt", script.read_bytes()))["recording"] == heard.id
    assert library.recording(heard).transcript.name == "lecture.txt" and library.totals().recordings == 2


@pytest.mark.parametrize("recording_first", [True, False])
def test_a_recording_in_which_nothing_is_heard_takes_no_namesake(tmp_path, client, recording_first):
    files = write_silence(tmp_path / "intro.wav", 42), write_captions(tmp_path / "intro.vtt", talk(13))
    first, second = (upload(client, file) for file in files[:: 1 if recording_first else -1])
    assert first["recording"] != second["recording"] and "no word was heard" in second["notices"][-1]


def test_halves_that_are_both_here_become_one_when_they_are_sent_together(tmp_path, library, client, ids):
    sound, captions = write_silence(tmp_path / "a.wav", 42), write_captions(tmp_path / "b.vtt", talk(13))
    number, apart = (upload(client, file)["recording"] for file in (sound, captions))
    library.rename(apart, "Engines")
    library.correct("boiler => kettle", recording=apart)
    assert upload(client, sound, ("a.vtt", captions.read_bytes()))["recording"] == number
    assert (library.totals().recordings, stored(library)) == (len(ids) + 1, ["a.vtt", "a.wav", *KEPT])
    assert library.recording(number).name == "Engines" and "kettle" in library.result(number).transcript.text


def test_a_transcript_sent_with_one_that_is_here_is_added_only_if_it_says_something_else(
    folder, library, client, ids
):
    held = folder / "archive" / "talk-002.vtt"
    again = upload(client, ("talk-002.txt", " ".join(talk(2))), held)
    assert (again["duplicate"], again["recording"], stored(library)) == (True, ids[held.name], KEPT)
    new = upload(client, held, ("talk-002.txt", "Knead the dough well, and leave it to rise overnight."))
    assert not new["duplicate"] and [hit.recording for hit in library.search('"dough"')] == [new["recording"]]
    assert library.totals().recordings == len(ids) + 1


def test_a_recording_that_joins_its_held_captions_names_those_left_unused(tmp_path, client):
    held, other = write_captions(tmp_path / "c.vtt", talk(21)), write_captions(tmp_path / "c.srt", talk(22))
    number = upload(client, held)["recording"]
    joined = upload(client, write_silence(tmp_path / "c.wav", 47), held, other)
    assert joined["recording"] == number and joined["notices"][0].startswith("c.srt was not used")


def test_new_captions_never_replace_a_recordings_words(folder, library, client, ids):
    other = write_captions(folder / "bees.srt", talk(7))
    again = upload(client, folder / "bees.wav", other)
    assert again["duplicate"] and again["notices"][0].startswith("bees.srt was not used")
    assert "pollen" in library.result(ids["bees.wav"]).transcript.text and stored(library) == KEPT


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["talk.de.srt", "Talk.MP3", "talk 2.mp3", "talk 2.txt"], [[1, 0], [2, 3]]),
        (["2024.01.02.mp3", "2024.01.03.mp3", "2024.01.03.vtt"], [[0], [1, 2]]),
        (["a.vtt", "a.srt", "a.vtt", "ab.txt"], [[0, 1], [2], [3]]),
    ],
)
def test_files_are_grouped_as_in_a_folder(names, expected):
    assert groups(names) == expected


@given(st.lists(st.tuples(st.text("aA. /ß", max_size=3), st.sampled_from([".mp3", ".vtt", ".en.srt", ""]))))
def test_each_file_is_in_one_group_where_no_other_has_its_name(parts):
    names = ["".join(name) for name in parts]
    found = groups(names)
    assert sorted(at for group in found for at in group) == list(range(len(names)))
    for group in found:
        kept = [safe_name(names[at]) for at in group]
        assert len({name.casefold() for name in kept}) == len(kept) and not any(map(is_recording, kept[1:]))


def test_the_queue_outlasts_a_restart_with_its_options_failures_and_notices(folder, library, ids):
    cut_off = (
        write_captions(folder / "cut.vtt", [*talk(15), "Über Ätna hinaus, grüß Gott."])
        .read_bytes()
        .replace(b"part", b"p\xc3")
    )
    sent = [
        ("stock.csv", "item,price\nhoney,4\nwax,2\n"),
        ("blank.txt", " \n"),
        ("nothing.mp3", b""),
        ("cancelled.txt", "Never mind."),
        ("cut.vtt", cut_off),
        ("one too many.txt", "No room."),
    ]
    stalled = client_for(library, queue=5)
    answers = [post(stalled, file, vocabulary="Etna, Hekla\nKatla") for file in sent]
    assert [answer.status_code for answer in answers] == [202] * 5 + [429]
    assert stalled.delete(answers[3].headers["location"]).status_code == 204
    with client_for(library) as client:
        ended = settled(client)
    cut, nothing, blank, stock, _ = ended
    assert stock["error"].startswith("stock.csv: a table") and blank["error"].startswith("blank.txt: ")
    assert nothing["error"] == "nothing.mp3: is empty" and "cut off" in cut["notices"][0]
    assert library.recording(cut["recording"]).settings["vocabulary"] == ["Etna", "Hekla", "Katla"]
    assert (library.totals().recordings, stored(library)) == (len(ids) + 1, [*KEPT, "cut.vtt"])
    with client_for(library) as client:
        assert client.get("/api/uploads").json() == ended
        assert "3 uploads failed" in client.get("/recordings").text
        client.delete("/api/uploads")
    with client_for(library) as client:
        assert client.get("/api/uploads").json() == [] and stored(library) == [*KEPT, "cut.vtt"]


def test_format_1s_waiting_uploads_are_taken_up_and_nothing_of_the_users_is_deleted(folder, library, ids):
    content = (folder / "archive" / "notes.txt").read_bytes()
    place = folder / "data/library.sqlite-uploads" / hashlib.sha256(b"old.txt" + content).hexdigest()[:16]
    place.mkdir()
    for name, held in ((".waiting", b""), ("old.txt", content), ("photo.jpg", NOISE)):
        (place / name).write_bytes(held)
    with client_for(library) as client:
        assert settled(client)[0]["recording"] == ids["notes.txt"]
    assert os.listdir(place) == ["photo.jpg"]  # noqa: PTH208


def test_an_upload_that_cannot_be_kept_names_the_place(folder, library):
    (folder / "data" / "library.sqlite-uploads").rename(folder / "aside")
    (folder / "data" / "library.sqlite-uploads").write_text("In the way")
    answer = post(client_for(library), ("a.txt", "Hi"))
    assert answer.status_code == 507 and "library.sqlite-uploads" in answer.json()["detail"]
