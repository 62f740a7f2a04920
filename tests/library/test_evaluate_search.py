import json

import pytest
from library.shelf import talk, write_talks

from earmark import InputError, Library
from earmark.evaluation.search import Answer, Question, read_set


def figures(done):
    assert done.returncode == 0, done.stderr
    return {
        row["kind"]: (row["asked"], row["in 5"], row["no hits"]) for row in json.loads(done.stdout)["results"]
    }


def test_a_set_with_its_own_transcripts(cli, tmp_path):
    turns = [["Ann", " ".join(talk(2))], ["Bob", " ".join(talk(6))]]
    questions = [
        {"text": "What does a honey bee do to the pollen?", "turns": [[1, 2]]},
        {"text": "Who won the chess match?", "turns": [[0, 1]]},
    ]
    sections = [{"title": "The glacier and its ice core", "turn": 0}, {"title": "Bees", "turn": 1}]
    records = [{"id": "nature", "turns": turns, "questions": questions, "sections": sections}]
    (tmp_path / "set.jsonl").write_text("\n".join(map(json.dumps, records)))
    found = figures(cli("evaluate", "search", tmp_path, "-f", "json", "--threads", "1"))
    assert found == {"questions": (2, 50, 50), "headings": (1, 100, 0)}


def test_the_users_own_questions_about_their_library(cli, tmp_path, archive):
    write_talks(archive, 3)
    library = Library(tmp_path / "library.sqlite")
    library.index(archive, threads=1)
    (path := tmp_path / "mine.csv").write_text(
        "Question;Source;Start;End\nwhat is an amino acid?;talk-001;0:00;0:45\n"
        "meltwater;talk-002.vtt;10:00;\nmoon landing;;;\n",
        encoding="utf-16",
    )
    asking = ("evaluate", "search", path, "--library", library.path)
    assert figures(cli(*asking, "-f", "json")) == {"questions": (2, 50, 0), "unanswerable": (1, 0, 100)}
    assert [line.split()[0] for line in cli(*asking, "--misses").stdout.splitlines()[1:]] == ["meltwater"]
    path.write_text("question,source\nbees,talk-009\n")
    assert "talk-009 is not in the library" in cli(*asking).stderr


def test_a_hit_must_start_within_an_answer():
    question = Question("?", [Answer("talks/a", 10, 20)])
    hits = [("/x/talks/a.mp3", 20), ("/x/talks/ba.mp3", 15), ("/x/talks/a.mp3", None), ("/x/talks/a.mp3", 10)]
    assert question.rank_in(hits) == 4 and question.rank_in(hits[:3]) is None


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"source": "a"}, "field 'question'"),
        ({"question": "?", "start": 3}, "field 'source'"),
        ({"question": "?", "source": "a", "start": "soon"}, "damaged value"),
        ({"id": "../a", "turns": []}, "cannot be a file's name"),
    ],
)
def test_a_wrong_record_is_named(tmp_path, record, cause):
    (path := tmp_path / "set.jsonl").write_text(json.dumps(record))
    with pytest.raises(InputError, match=f"record 1.*{cause}"):
        read_set(path)
