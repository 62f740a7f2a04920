"""What corrections do to a whole result, and to its outputs."""

import re
from dataclasses import replace

import pytest
from corrections.talks import dialogue, reloaded
from hypothesis import given, settings
from hypothesis import strategies as st
from misheard.talks import PRISON, STORAGE, spoken, texts

import earmark
from earmark import Edit, Keyphrase, Mention, export
from earmark.core.edits import with_edits
from earmark.corrections import spelt_as_corrected, with_corrections
from earmark.export.html import Keeper, render_page
from earmark.misheard import without_suggestions


@pytest.fixture(scope="module")
def talk():
    heard = spoken(f"{PRISON.format('deptors')} {STORAGE.format('Sef', 'Seth')}", ["deptors", "Sef"])
    return replace(
        heard, words=tuple(replace(word, speaker=f"Speaker {1 + (word.start > 30)}") for word in heard.words)
    )


@pytest.fixture(scope="module")
def first(talk):
    return earmark.extract(reloaded(earmark.extract(talk, vocabulary=["Ceph"])))


def test_of_two_merged_wordings_the_users_is_listed():
    talk = dialogue((None, "MinIO and MinIO and mini oh and prison and prison and prisms"))
    talk = with_corrections(talk, ["mini oh => Min IO", "prisms => prisons"])

    def phrase(*spans):
        said = [Mention(" ".join(w.text for w in talk.words[slice(*at)]), None, None, at) for at in spans]
        return Keyphrase(said[0].text, 1.0, tuple(said))

    phrases = [phrase((0, 1), (2, 3), (4, 6)), phrase((7, 8), (9, 10), (11, 12))]
    assert [one.text for one in spelt_as_corrected(phrases, talk)] == ["Min IO", "prison"]


def test_corrections_are_shown_whole_and_apart_from_repairs():
    talk = dialogue((None, "Jon, Jon uses sale dot net and cube control."))
    talk = with_edits(talk, [Edit((3, 4), "sail", "repair")])
    rules = ["Jon => Jon Smith", "dot net => .NET", "cube control => kube ctl"]
    result = earmark.Result(with_corrections(talk, rules), ())
    assert export.render(result, "table").splitlines()[-2:] == [
        "  Corrected  Jon → Jon Smith (×2), dot net → .NET, cube control → kube ctl",
        "  Repaired  sale → sail",
    ]
    page = render_page(result, keeper=Keeper("/corrections", ()))
    assert "Corrected · 3" in page and "Repaired · 1" in page


def test_a_page_for_others_holds_nothing_that_a_correction_replaced():
    talk = dialogue(("Oksana Brill", "Quentin Farrow saw the sale."), ("Tom", "The patient saw Zelda."))
    talk = with_edits(talk, [Edit((4, 5), "sail.", "repair"), Edit((8, 9), "her.", "user")])
    rules = ["Oksana Brill => Nurse", "Quentin Farrow => Quill", "Quill => Q", "Yorick => patient"]
    corrected = with_corrections(talk, rules)
    page = export.render(earmark.Result(corrected, ()), "html")
    assert " ".join(corrected.text.split()) == "Q saw the sail. The patient saw her."
    assert [name for name in ("Oksana", "Farrow", "Quill", "Yorick", "Zelda") if name in page] == []
    assert "Nurse" in page and "Repaired · 1" in page


def test_only_the_formats_that_the_manual_names_hold_what_was_replaced():
    talk = dialogue(("Oksana", "Farrow keeps bees, and Farrow sells honey."), ("Tom", "Farrow has hives."))
    talk = replace(talk, words=tuple(replace(word, unit_tone="fall", prominence=0.5) for word in talk.words))
    result = earmark.extract(talk, corrections=["Oksana => Nurse", "Farrow => Quill", "Yorick => Quill"])
    outputs = {format: export.render(result, format) for format in export.FORMATS}
    telling = {format for format, text in outputs.items() if re.search("(?i)oksana|farrow|yorick", text)}
    assert telling == {"json", "table", "markdown"}


_NAMED = ["Seth", "Sef", "Ceph", "deptors", "debtors", "storage system", "Speaker 1", "Speaker 2"]


@settings(max_examples=12)
@given(
    st.dictionaries(st.sampled_from(_NAMED), st.sampled_from([*_NAMED, "Ann Lee"]), min_size=1, max_size=4)
)
def test_withdrawing_gives_the_first_result_back(first, rules):
    corrected = earmark.extract(
        first.transcript, corrections=[f"{old} => {new}" for old, new in rules.items()]
    )
    saved = reloaded(corrected)
    assert earmark.extract(saved).keyphrases == corrected.keyphrases
    assert export.to_json(earmark.extract(saved, corrections=[])) == export.to_json(first)


@pytest.mark.parametrize(
    "rule", ["deptors => Depters", "debtors => Depters", "Sef => Depters", "Ceph => Depters"]
)
def test_a_rule_names_a_word_as_heard_or_as_shown(talk, rule):
    plain = earmark.extract(talk, vocabulary=["Ceph"])
    assert {edit.author for edit in plain.transcript.edits} == {"vocabulary", "repair"}
    result = earmark.extract(talk, vocabulary=["Ceph"], corrections=[rule])
    heard = "deptors" if rule.startswith("d") else "Sef"
    changed = [word.text for word in result.words if (word.heard or "").startswith(heard)]
    assert changed and all(text.startswith("Depters") for text in changed)
    assert not without_suggestions(result.transcript).warnings


def test_the_users_spelling_is_not_repaired(talk):
    result = earmark.extract(talk, corrections=["debters => deptors"])
    assert result.transcript.text.count("deptors") == 2


@pytest.mark.parametrize("options", [{}, {"filter": "sum", "threshold": 500}, {"method": "extractor"}])
def test_the_users_word_is_listed_and_never_rejected(options):
    heard = spoken(STORAGE.format("zorbulax", "Seth"), ["zorbulax", "Seth"])
    result = earmark.extract(heard, corrections=["Seth => ZorbuLax"], **options)
    assert "ZorbuLax" in " ".join(texts(result))
    assert "zorbulax" not in [rejection.text.lower() for rejection in result.rejected]


@pytest.mark.parametrize("name", ["Will", "Mark"])
def test_a_listed_name_stays_listed_once_it_is_corrected(name):
    said = "We keep bees on the roof of the school. The bees make honey in summer. "
    talk = dialogue(("Ann", said + "Our town is Vorlanti. The children sell honey in Vorlanti."))
    assert "Vorlanti" in texts(earmark.extract(talk))
    assert name in texts(earmark.extract(talk, corrections=[f"Vorlanti => {name}"]))


def test_notices(first):
    result = earmark.extract(first.transcript, corrections=["Seth => Ceph", "Nobody => Ann"])
    assert result.transcript.warnings == ("the correction 'Nobody => Ann' matches nothing",)
    [notice] = earmark.transcribe(reloaded(result), corrections=["Speaker 1 => Ann"]).warnings
    assert "'Seth => Ceph' is withdrawn" in notice


@pytest.mark.parametrize(
    ("rule", "also"),
    [
        ("Will => Wil", "will"),
        ("WHO => W.H.O.", "Who"),
        ("Will Smith => Wil Smith", None),
        ("Will => Wil @ 0:01", None),
        ("Smith => Smyth", None),
        ("Vorlanti => Forlanti", None),
        ("who => WHO", None),
    ],
)
def test_a_rule_for_a_name_says_when_it_changes_an_everyday_word(rule, also):
    talk = dialogue((None, "Ask Will Smith at the WHO in vorlanti. Who knows what he will say?"))
    notices = [notice.partition(",")[0] for notice in earmark.transcribe(talk, corrections=[rule]).warnings]
    assert notices == [f"the correction '{rule}' also changed '{also}'"] * bool(also)


def test_a_folder_follows_its_corrections_file_and_gets_one_notice(cli, tmp_path):
    folder, out = tmp_path / "talks", tmp_path / "out"
    folder.mkdir()
    export.write(spoken(STORAGE.format("Seth", "Seth")), folder / "storage.vtt")
    export.write(spoken(PRISON.format("deptors")), folder / "prison.vtt")
    for name in ("Ceph", "Lustre"):
        (folder / "fixes.txt").write_text(f"Seth => {name}\ndeptors => debtors\nNobody => Ann\n")
        run = cli("transcribe", folder, "-o", out, "--corrections", folder / "fixes.txt")
        notices = [line for line in run.stderr.splitlines() if "correction" in line]
        assert (run.returncode, notices) == (0, ["earmark: the correction 'Nobody => Ann' matches nothing"])
        assert (out / "storage.txt").read_text().count(name) == 5
    assert sorted(path.name for path in out.glob("*.txt")) == ["prison.txt", "storage.txt"]
    run = cli(folder / "storage.vtt", "--corrections", folder / "fixes.txt", "-o", folder / "fixes.txt")
    assert "never overwritten" in run.stderr
