"""The one view of a transcript that all stages read."""

from hypothesis import given
from hypothesis import strategies as st
from misheard.talks import PRISON, spoken

import earmark
from earmark.text import TextView, language_for, view, view_of
from earmark.transcripts import from_text


def views_made(monkeypatch, transcript, **options):
    """The result, and how many times the whole transcript was cut up."""
    lengths, place_pieces = [], view.place_pieces

    def counted(words, *others):
        lengths.append(len(words))
        return place_pieces(words, *others)

    monkeypatch.setattr(view, "place_pieces", counted)
    return earmark.extract(transcript, **options), lengths.count(len(transcript.words))


def test_a_transcript_is_cut_up_once_for_each_version_of_its_words(monkeypatch):
    for options in ({}, {"filter": "max"}, {"method": "extractor", "sections": 2}):
        assert views_made(monkeypatch, spoken(PRISON.format("debtors")), **options)[1] == 1
    repaired, times = views_made(monkeypatch, spoken(PRISON.format("deptors"), ["deptors"]))
    assert repaired.transcript.edits
    assert times == 2


def test_a_view_is_used_again_unless_the_language_differs():
    first = TextView(spoken("The sail opens."))
    assert view_of(first) is view_of(first, language_for("en")) is first
    assert view_of(first, language_for("de")).language.code == "de"


@given(
    st.lists(st.sampled_from(["sail", "sails", "solar", "wind,", "of", "uh", "mast."]), max_size=30),
    st.lists(st.sampled_from(["sail", "solar", "wind", "of", "absent"]), min_size=1, max_size=3),
)
def test_a_phrase_is_found_wherever_it_is_said_within_a_run(words, keys):
    tokens = view_of(from_text(" ".join(["First", *words])), language_for("en")).tokens
    spans = (slice(start, start + len(keys)) for start in range(len(tokens)))
    assert tokens.find(keys) == [
        span
        for span in spans
        if [token.key for token in tokens[span]] == keys and not any(t.ends_run for t in tokens[span][:-1])
    ]
