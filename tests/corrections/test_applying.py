"""What corrections do to words and speakers."""

import pytest
from corrections.talks import dialogue, reloaded
from hypothesis import given
from hypothesis import strategies as st
from misheard.talks import spoken

import earmark
from earmark import Edit, Transcript, Word, export
from earmark.core.edits import heard_words, with_edits
from earmark.corrections import with_corrections, without_corrections


def speakers(transcript):
    return list(dict.fromkeys(word.speaker for word in transcript.words))


@pytest.mark.parametrize(
    ("language", "heard", "rules", "expected"),
    [
        (
            "en",
            "“Seth,” SETH's (seth) Seth-based Seth’ll.",
            "Seth => Ceph",
            "“Ceph,” Ceph's (Ceph) Ceph-based Ceph’ll.",
        ),
        ("en", "Sethe Elspeth seth.com O'Seth", "Seth => Ceph", None),
        ("en", "James' book, James’s pen", "James => Jamie", "Jamie's book, Jamie’s pen"),
        ("en", "James' book", "James => Jaymes", "Jaymes' book"),
        ("en", "she said 'ask James' twice", "James => Jamie", "she said 'ask Jamie' twice"),
        ("en", "Don don't", "don => Dawn", "Dawn don't"),
        ("en", "see C++ and C.", "word: C => Sea", "see C++ and Sea."),
        (
            "en",
            "cube control, cube-control. cube. Control",
            "cube control => kubectl",
            "kubectl, kubectl. cube. Control",
        ),
        (
            "en",
            "Cube control runs. Their is their",
            "cube control => kubectl|their => there",
            "kubectl runs. There is there",
        ),
        ("en", "in newyork.", "newyork => New York", "in New York."),
        ("en", "Jon met Jon Smith", "Jon => Jon Smith", "Jon Smith met Jon Smith"),
        ("en", "Seth Rogen uses Seth", "Seth Rogen => Seth Rogen|Seth => Ceph", "Seth Rogen uses Ceph"),
        ("en", "Sef and Seth FS", "Sef => Seth|Seth => Ceph|Ceph FS => CephFS", "Ceph and CephFS"),
        ("en", "May June", "June => July|May => June", "June July"),
        ("en", "left right", "left => right|right => left", "right left"),
        ("en", "Seth or Seth.", "Seth. => Ceph.", "Ceph or Ceph."),
        ("en", "the U.S. and ink.", "U.S. => US|ink => Inc.", "the US and Inc."),
        ("en", "Macdonald's and Macdonald", "Macdonald => McDonald's", "McDonald's and McDonald's"),
        ("fr", "l'Otan d’Otan", "otan => OTAN", "l'OTAN d’OTAN"),
        ("de", "STRASSE", "Straße => Gasse", "Gasse"),
        ("tr", "IŞIK İzmir'de", "ışık => Işıl|izmir => İzmit", "Işıl İzmit'de"),
        ("ru", "Сет, сеть", "сет => Ceph", "Ceph, сеть"),
        ("hi", "राम रामू", "राम => श्याम", "श्याम रामू"),
        ("zh", "我们用赛 夫存储，赛夫很快。", "赛夫 => 塞弗", "我们用塞弗存储，塞弗很快。"),
        ("zh", "用Seth存储", "Seth => Ceph", "用Ceph存储"),
        ("ja", "セスのプロセス", "セス => セフ", "セフのプロセス"),
        ("ja", "東京都と京都", "京都 => 奈良", "東京都と奈良"),
        ("ko", "세스는 프로세스 세스코 세스", "세스 => 세프", "세프는 프로세스 세스코 세프"),
        ("th", "คุณสมชายไปตลาด", "สมชาย => สมชัย", "คุณสมชัยไปตลาด"),
    ],
)
def test_whole_words_are_corrected_inside_their_punctuation(language, heard, rules, expected):
    assert with_corrections(spoken(heard, language=language), rules.split("|")).text == (expected or heard)


def test_words_keep_their_times():
    heard = spoken("the rados block devise of newyork")
    words = with_corrections(
        heard, ["rados block devise => RADOS block device", "of newyork => of New York"]
    ).words
    assert [word.start for word in words[:6]] == [word.start for word in heard.words]
    assert words[-1].end == heard.words[-1].end


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        (["Seth => Ceph @ 0:02"], "Seth and Ceph and Seth"),
        (["Seth => Seth @ 0:04", "Seth => Ceph"], "Ceph and Ceph and Seth"),
        (["Seth => Ceph", "Ceph => Seth @ 0:00"], "Seth and Ceph and Ceph"),
        (["Seth => Sef @ 0:02", "Sef => Ceph @ 0:02"], "Seth and Ceph and Seth"),
        (["Seth => Ceph @ 0:30"], "Seth and Seth and Seth"),
    ],
)
def test_a_time_picks_one_place(rules, expected):
    assert with_corrections(dialogue((None, "Seth and Seth and Seth")), rules).text == expected


def test_speakers_are_named_merged_and_swapped():
    call = dialogue(("A", "a host"), ("Host", "ask Jon"), ("Jon", "plan B"), ("SPEAKER_1", "yes"))
    named = with_corrections(call, ["A => Ann", "host => Ann", "Jon => John", "Speaker 1 => Bo", "B => Cy"])
    assert (speakers(named), named.text) == (["Ann", "John", "Bo"], "a host ask John plan B yes")
    assert without_corrections(reloaded(named)) == call
    assert speakers(with_corrections(call, ["A => Host", "Host => A"]))[:2] == ["Host", "A"]
    assert speakers(with_corrections(call, ["A => Host", "Host => Ann"]))[:2] == ["Ann", "Jon"]
    assert speakers(with_corrections(call, ["word: Jon => John"])) == speakers(call)


def test_a_numbered_speaker_answers_to_the_name_that_is_shown():
    talk = dialogue(("0", "Good morning."), ("1", "Hello."), ("2", "Hi."))
    assert "Speaker 0: Good" in export.render(talk, "txt")
    named = with_corrections(talk, ["Speaker 0 => Ann", "1 => Bob"])
    assert speakers(named) == ["Ann", "Bob", "2"]
    assert without_corrections(named) == talk


@pytest.mark.parametrize(
    ("heard", "rules", "expected"),
    [
        ("Sef Smith met Sef", ["Sef => Jon", "Jon => Jon Smith"], "Jon Smith met Jon Smith"),
        ("Jon Smith spoke", ["Jon => Jon Smith @ 0:00"], "Jon Smith spoke"),
    ],
)
def test_a_surname_is_never_added_twice(heard, rules, expected):
    assert with_corrections(dialogue((None, heard)), rules).text == expected


def test_a_correction_that_runs_into_unsaid_words_keeps_the_time_that_there_is():
    talk = Transcript((Word("cube", 1.0, 1.5), Word("control")), "en")
    [word] = with_corrections(talk, ["cube control => kubectl"]).words
    assert (word.start, word.end) == (1.0, 1.5)


@pytest.mark.parametrize(
    ("said", "rules", "expected"),
    [
        ("Seth met Seth", ["Seth => Ceph", "Ceph => Sam @ word 3", "Ceph => CephFS"], "CephFS met Sam"),
        ("saw the the cat", ["the the => the @ word 2", "the => a @ word 2"], "saw a cat"),
        ("saw big cat", ["big cat => cat @ word 2", "cat => dog @ word 2"], "saw dog"),
        ("Jon Smith met Jon", ["Jon => Jon Smith @ word 1"], "Jon Smith met Jon"),
    ],
)
def test_a_rule_for_one_place_stays_there_whatever_other_rules_wrote(said, rules, expected):
    assert with_corrections(dialogue((None, said)), rules).text == expected


def test_changes_by_hand_to_a_corrected_result_stay():
    call = dialogue(("A", "Seth and Seth"), ("B", "yes"))
    document = export.to_json(with_corrections(call, ["Seth => Ceph", "A => Ann", "B => Bo"]))
    document["words"][2] |= {"text": "Seth", "speaker": "Bo"}
    again = earmark.transcribe(export.from_json(document).transcript)
    assert (again.text, [word.speaker for word in again.words]) == (
        "Ceph and Seth yes",
        ["Ann", "Ann", "Bo", "Bo"],
    )


_SIDES = st.lists(
    st.sampled_from(["Seth", "ceph", "store", "赛", "夫", "A", "B"]), min_size=1, max_size=2
).map(" ".join)
_RULES = st.lists(
    st.builds("{} => {}{}".format, _SIDES, _SIDES, st.sampled_from(["", "", " @ 0:01", " @ 0:06"])),
    max_size=5,
)
_SAID = st.lists(
    st.sampled_from(["Seth", "Seth's", "(ceph),", "store.", "Seth-store", "赛夫", "赛"]),
    min_size=4,
    max_size=6,
)
_EDITS = st.lists(
    st.builds(
        lambda first, length, text, author: Edit((first, first + length), text, author),
        *(st.integers(0, 2), st.integers(1, 2), _SIDES, st.sampled_from(["user", "vocabulary", "repair"])),
    ),
    max_size=2,
)


@given(_SAID, _SAID, _EDITS, _RULES, _RULES)
def test_withdrawing_gives_the_first_transcript_back(one, other, edits, rules, later):
    first = with_edits(dialogue(("A", " ".join(one)), ("B", " ".join(other))), edits)
    corrected = reloaded(with_corrections(first, rules))
    assert [word.text for word in heard_words(corrected)] == one + other
    assert without_corrections(corrected) == first
    assert with_corrections(corrected, later) == with_corrections(first, later)
    assert with_corrections(first, [one.rule for one in corrected.corrections]).words == corrected.words


@pytest.mark.parametrize(
    ("said", "rule", "expected"),
    [
        ("a cube, uh, um control tool", "cube control => kubectl", "a kubectl tool"),
        ("the cube. Uh, control it", "cube control => kubectl", "the cube. Uh, control it"),
        ("the ER doctor, the er doctor", "the doctor => Dr Lee", "the ER doctor, Dr Lee"),
        ("the cube uh control", "cube uh => Cuba", "the Cuba control"),
        ("ask S-Seth or s-s-Seth", "Seth => Ceph", "ask Ceph or Ceph"),
        ("Th-their t-test", "their => our", "Our t-test"),
        ("a t-test, a re-read and an X-test", "test => tests", "a t-tests, a re-read and an X-tests"),
    ],
)
def test_a_rule_takes_in_the_fillers_and_stutters_of_its_words(said, rule, expected):
    assert with_corrections(dialogue(("Ann", said)), [rule]).text == expected
