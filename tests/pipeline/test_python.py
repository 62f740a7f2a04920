"""What someone sees at Python's prompt: records in brief, and help with a mistyped option."""

import pickle
from inspect import signature

import pytest
from lxml import html
from threadpoolctl import threadpool_info, threadpool_limits

import earmark
from earmark import Keyphrase, Library, OptionError, Options, Result, Transcript, Word

LONG = Transcript(
    tuple(Word(f"w{n}" + "." * (n % 25 == 24), n, n + 1) for n in range(10_000)), "en", 10_000.0, "talk.mp3"
)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("tpo", "top"),
        ("top_n", "top"),
        ("lang", "language"),
        ("Language", "language"),
        ("vocab", "vocabulary"),
        ("num_speakers", "speakers"),
        ("speaker", "speakers"),
        ("speaker-model", "speaker_model"),
        ("model_size", "model"),
        ("no_cache", "cache=False"),
    ],
)
def test_an_unknown_option_suggests_the_right_one(typed, meant):
    with pytest.raises(OptionError, match=rf"^there is no option '{typed}': did you mean {meant}\?$"):
        Options(**{typed: 1})


def test_an_option_like_no_other_gets_the_list():
    with pytest.raises(OptionError, match=r"the options are background, cache, .*vocabulary$"):
        Options(beam_size=5)


def test_every_entry_point_checks_its_options(tmp_path):
    library = Library(tmp_path / "library.sqlite")
    for call in (
        lambda **options: earmark.extract(LONG, **options),
        lambda **options: earmark.transcribe(LONG, **options),
        lambda **options: list(earmark.extract_many([LONG], **options)),
        lambda **options: list(earmark.transcribe_many([LONG], **options)),
        lambda **options: library.index(tmp_path, **options),
        library.rerank,
    ):
        with pytest.raises(OptionError, match="did you mean exclude"):
            call(excludes=["sail"])


def test_options_keep_their_signature_and_travel_to_workers():
    assert signature(Options).parameters["top"].default == 10
    assert pickle.loads(pickle.dumps(Options(top=3))) == Options(top=3)


def test_records_print_as_one_line():
    assert repr(LONG) == "<Transcript talk.mp3 · 2:46:40 · en · 10,000 words: 'w0 w1 w2 w3 w4 w5 w6 w7 …'>"
    assert repr(Transcript((Word("Hi"),))) == "<Transcript 1 word: 'Hi'>"
    phrases = tuple(Keyphrase(text, 1.0, ()) for text in "abcdef")
    assert repr(Result(LONG, phrases)).endswith("10,000 words: 'a', 'b', 'c', 'd', 'e', …>")
    assert repr(Result(Transcript(()), ())) == "<Result 0 words: no keyphrases>"


def view(transcript):
    page = html.fromstring(f"<div>{transcript._repr_html_()}</div>")
    return [[cell.text for cell in row] for row in page.iter("tr")], [line.text for line in page.iter("p")]


def test_a_notebook_shows_the_opening_of_a_long_transcript():
    rows, lines = view(LONG)
    assert [row[0] for row in rows[:3]] == ["Start", "0:00", "0:25"]
    assert " ".join(row[1] for row in rows[1:]).split() == [word.text for word in LONG.words[:500]]
    assert "first 500 words" in lines[-1]


def test_a_notebook_shows_turns_and_notices_as_text():
    words = (Word("<script>", speaker="<b>Ann"), Word("Yes.", speaker="Bob"))
    rows, lines = view(Transcript(words, warnings=("<i>damaged",)))
    assert rows == [["Speaker", "Words"], ["<b>Ann", "<script>"], ["Bob", "Yes."]]
    assert lines == ["2 words", "<i>damaged"]
    assert view(Transcript(())) == ([], ["0 words"])


def test_blas_has_one_thread_only_while_a_result_is_being_made():
    def blas_threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    def after_another_job(_notice):
        earmark.transcribe(LONG)
        seen.append(blas_threads())

    if not blas_threads():
        pytest.skip("this BLAS has no threads to set")
    seen = []
    with threadpool_limits(2, "blas"):
        job = earmark.transcribe_many([LONG], corrections=["unsaid => x"], notify=after_another_job)
        next(job)
        assert blas_threads() == {2}
        assert not list(job)
        assert (seen, blas_threads()) == ([{1}], {2})
