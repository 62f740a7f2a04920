"""A result that has something of every kind, to be written."""

from dataclasses import replace

import pytest
from formats.talk import talk

from earmark import Keyphrase, Mention, Rejection, Result, Section, Transcript, Word, export
from earmark.core.records import Sentence, Speaker


def phrase(words, text, score=0.5):
    size = len(text.split())
    mentions = tuple(
        Mention(text, words[n].start, words[n + size - 1].end, (n, n + size), words[n].speaker)
        for n in range(len(words))
        if " ".join(word.text for word in words[n : n + size]).lower().strip(".,") == text.lower()
    )
    return Keyphrase(text, score, mentions, 0.75, {"count": 3.0})


def sentence(words, first, stop):
    text = " ".join(word.text for word in words[first:stop])
    return Sentence(text, words[first].start, words[stop - 1].end, (first, stop), words[first].speaker)


@pytest.fixture
def result():
    words = [Word(word.text, word.start, word.end, word.confidence, word.speaker) for word in talk()]
    words[4] = replace(words[4], heard="sale", tone="fall", prominence=0.5, pitch=(1.0, 2.5), estimated=True)
    sail = phrase(words, "solar sail", 0.9)
    first, second, third = sail.mentions
    build, pushes, photon, tilt, fuel = (
        sentence(words, *span) for span in ((0, 8), (8, 18), (18, 32), (37, 49), (49, 62))
    )
    return Result(
        Transcript(tuple(words), "en", 40.0, "talks/café.mp3", "a model", ("a notice",)),
        (
            replace(sail, mentions=(first, replace(second, introduces=True), third), quote=pushes),
            replace(phrase(words, "rocket fuel"), quote=fuel),
        ),
        (Rejection("stanza", "incoherent", 0.25, (first,)),),
        (
            Section(0.0, 17.0, "Sails", ("thin film",), (0, 32), (photon, build)),
            Section(17.0, 40.0, "Steering", (), (32, 71), (tilt,)),
        ),
        {"top": 2},
        summary=(photon, pushes),
        speakers=(Speaker("Ann", 18.0, ("solar sail", "thin film")), Speaker("Zoë", 6.0)),
    )


def with_texts(*texts):
    words = tuple(Word(text, float(n), n + 0.9) for n, text in enumerate(texts))
    phrases = tuple(
        Keyphrase(w.text, 0.5, (Mention(w.text, w.start, w.end, (n, n + 1)),)) for n, w in enumerate(words)
    )
    return Result(Transcript(words, source=texts[0]), phrases)


def written(result, path):
    export.write(result, path)
    return path
