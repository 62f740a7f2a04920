from hypothesis import given
from hypothesis import strategies as st

from earmark.core.records import Keyphrase, Mention, Speaker, Transcript, Word
from earmark.core.talk import talk_of
from earmark.phrases.speakers import describe_speakers
from earmark.text import TextView

FILLING = " and so on" * 40


def described(turns, phrases, timed=True):
    """Each word takes a second. The phrases are best first."""
    said = [(text, speaker) for speaker, turn in turns for text in turn.split()]
    words = [
        Word(text, *((at, at + 1) if timed else (None, None)), speaker=speaker)
        for at, (text, speaker) in enumerate(said)
    ]
    texts = [word.text for word in words]

    def mentions(parts):
        spans = ((at, at + len(parts)) for at in range(len(texts)) if texts[at : at + len(parts)] == parts)
        return tuple(Mention(" ".join(parts), None, None, span) for span in spans)

    ranked = [Keyphrase(text, 1 / rank, mentions(text.split())) for rank, text in enumerate(phrases, 1)]
    return describe_speakers(TextView(Transcript(tuple(words), "en")), ranked)


def test_a_phrase_belongs_to_whoever_says_it_most():
    turns = [("Zoë", "budget orbit sail" + FILLING), ("Ann", "sail sail orbit fuel" + FILLING)]
    assert described(turns, ["orbit", "sail", "budget", "fuel"]) == (
        Speaker("Zoë", 123, ("budget",)),
        Speaker("Ann", 124, ("sail", "fuel")),
    )


def test_names_and_echoes_are_left_out():
    turns = [("Zoë", "Ann solar sails sail fuel" + FILLING), ("Ann Lee", "yes")]
    assert described(turns, ["Ann", "solar sails", "sail", "fuel"])[0].keyphrases == ("solar sails", "fuel")


def test_someone_who_says_little_gets_few_phrases():
    assert described([("Ann", "sail fuel orbit")], ["sail", "fuel", "orbit"])[0].keyphrases == ("sail",)


def test_without_times_or_speakers():
    assert described([("Ann", "sail"), (None, "fuel")], ["fuel", "sail"], timed=False) == (
        Speaker("Ann", None, ("sail",)),
    )
    assert described([(None, "sail")], ["sail"]) == ()


def test_talk_includes_short_pauses_but_not_silences_or_other_peoples_turns():
    spans = [("A", 0, 1), ("A", 1.25, 2), ("A", 5, 6), ("B", 6, 6.25), ("A", 6.25, 8), ("B", 7, 7.5)]
    assert talk_of(Word("so", start, end, speaker=name) for name, start, end in spans) == {
        "A": [(0, 2), (5, 6), (6.25, 8)],
        "B": [(6, 6.25), (7, 7.5)],
    }


@given(st.lists(st.tuples(st.sampled_from("AB"), st.integers(0, 80), st.integers(0, 8))))
def test_every_word_lies_in_exactly_one_stretch_of_its_speaker(spans):
    words = [Word("so", start / 4, (start + length) / 4, speaker=name) for name, start, length in spans]
    talk = talk_of(words)
    for word in words:
        assert sum(start <= word.start and word.end <= end for start, end in talk[word.speaker]) == 1
