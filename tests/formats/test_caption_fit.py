import pytest
from formats.talk import plain, saved, srt, talk, whisper, zoom
from hypothesis import given
from hypothesis import strategies as st

from earmark import Transcript, Word
from earmark.inputs.captions import mismatch
from earmark.transcripts import from_text

GERMAN = (
    "Die Ingenieure bauen ein Segel aus dünner Folie, und der Druck des Lichts schiebt es von der Sonne weg. "
)
SWAHILI = (
    "Wahandisi hujenga tanga kutoka kwenye utando mwembamba kisha mwanga hulisukuma mbali zaidi angani. "
)
CHINESE = "工程师用薄膜制造太阳帆，光压把它推离太阳。"


def speech_of(words):
    return [(word.start, word.end) for word in words]


def spread(text, seconds):
    pieces = [word.text for word in from_text(text).words]
    step = seconds / len(pieces)
    return Transcript(tuple(Word(piece, n * step, (n + 1) * step) for n, piece in enumerate(pieces)))


@pytest.mark.parametrize("maker", [srt, zoom, whisper, plain])
def test_true_captions_stand_for_the_speech(read, maker):
    assert mismatch(read(saved(maker, talk(3))), speech_of(talk(3)), "en") is None


def test_captions_may_be_late_and_condensed():
    kept = [word for n, word in enumerate(talk(5)) if n % 3]
    late = Transcript(tuple(Word(word.text, word.start + 2, word.end + 2) for word in kept))
    assert mismatch(late, speech_of(talk(5)), "en") is None


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("WEBVTT\n", "no words"),
        ("WEBVTT\n\n00:01.000 --> 00:30.000\n[Music]\n", "no words"),
        ("WEBVTT\n\n00:01.000 --> 00:04.000\nCaptions are coming soon.\n", "covers only"),
        ("WEBVTT\n\n00:00.000 --> 01:40.000\nCaptions are coming soon.\n", "covers only"),
        (saved(zoom, talk(2)), "covers only"),
        ("This week we talk about solar sails. Thanks to our sponsor. " * 4, "too few words"),
        (saved(plain, talk(20)), "too many words"),
    ],
    ids=["empty", "sounds", "one cue", "one long cue", "cut off", "show notes", "a whole book"],
)
def test_captions_that_leave_speech_out_do_not(read, content, cause):
    assert cause in mismatch(read(content), speech_of(talk(3)), "en")


@given(st.floats(0, 1200), st.floats(40, 200))
def test_a_missing_stretch_is_noticed_however_long_the_rest(start, length):
    said = talk(50)
    kept = (Word(word.text, word.start, word.end) for word in said if not start < word.start < start + length)
    assert mismatch(Transcript(tuple(kept)), speech_of(said), None)


def test_pauses_need_no_captions():
    said = [*talk(), *(word._replace(start=word.start + 900, end=word.end + 900) for word in talk())]
    words = Transcript(tuple(Word(word.text, word.start, word.end) for word in said))
    assert mismatch(words, speech_of(said), "en") is None


@pytest.mark.parametrize(("text", "language"), [(GERMAN, "de"), (CHINESE, "zh")])
def test_a_translation_is_told_by_its_words(text, language):
    for captions in (spread(text * 5, 30), from_text(text * 5)):
        assert "language" in mismatch(captions, [(0, 30)], "en")
        assert mismatch(captions, [(0, 30)], language) is None
        assert mismatch(captions, [(0, 30)], None) is None


def test_a_language_without_a_word_list_is_not_held_against_its_own_speech():
    words = [
        f"{word}{ending}" for ending in ("", "ni", "ko", "po") for word in SWAHILI.replace(".", "").split()
    ]
    captions = spread(" ".join(words), 30)
    assert mismatch(captions, [(0, 30)], "sw") is None
    assert "language" in mismatch(captions, [(0, 30)], "en")


def test_where_no_speech_is_heard_any_words_stand():
    assert mismatch(from_text("A song."), [], None) is None
