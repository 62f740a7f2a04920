"""What recognisers get wrong in their lists of words."""

import pytest


def pieces(parts, start=0.0):
    return [
        {"word": part, "start": start + n / 2, "end": start + n / 2 + 0.5} for n, part in enumerate(parts)
    ]


@pytest.mark.parametrize("with_text", [True, False])
def test_pieces_without_a_leading_space_are_one_word(read, with_text):
    parts = [" An", " e", "-mail", " on", " 2", ".5", " Ker", "os", "ene", " cells", "[", "i", "]", "."]
    segment = {"words": pieces(parts)} | ({"text": "".join(parts)} if with_text else {})
    words = read({"segments": [segment]}).words
    assert [word.text for word in words] == ["An", "e-mail", "on", "2.5", "Kerosene", "cells[i]."]
    assert (words[4].start, words[4].end) == (3, 4.5)


def test_bare_words_are_spelled_as_in_the_running_text(read):
    document = {
        "text": 'An e-mail said "2.5 metres", twice.',
        "words": pieces(["An", "e", "mail", "said", "2", "5", "metres", "twice"]),
    }
    assert read(document).text == document["text"]


def test_a_segment_without_words_keeps_its_text(read):
    segments = [
        {"start": 0, "end": 1, "text": " Solar sails", "words": pieces([" Solar", " sails"])},
        {"start": 2, "end": 4, "text": " need no rocket fuel."},
    ]
    assert read({"segments": segments}).text == "Solar sails need no rocket fuel."


def test_words_on_another_clock_are_moved_into_their_segment(read):
    segment = {"start": 40, "end": 41, "text": " Solar sails", "words": pieces([" Solar", " sails"], 2)}
    assert [(word.start, word.end) for word in read({"segments": [segment]}).words] == [
        (40, 40.5),
        (40.5, 41),
    ]


@pytest.mark.parametrize("key", ["channel", "speaker"])
def test_an_interjection_keeps_its_time_and_cuts_no_phrase(read, key):
    said = [("tide", 0, "1"), ("mhm", 0.2, "2"), ("tables", 0.5, "1"), ("lie.", 1, "1")]
    words = read(
        {"words": [{"text": text, "start": at, "end": at + 0.5, key: who} for text, at, who in said]}
    ).words
    assert [(word.text, word.start, word.speaker[-1]) for word in words] == [said[n] for n in (0, 2, 3, 1)]


@pytest.mark.parametrize("sentence", ["Čeští řidiči žádají delší přestávky.", "潮汐表は間違っています。"])
def test_tokens_that_cut_characters_in_two(read, sentence):
    def part(text, start, end):
        return b'{"text": "%s", "offsets": {"from": %d, "to": %d}' % (text, start, end)

    data = sentence.encode()
    tokens = b", ".join(part(data[n : n + 1], n * 50, n * 50 + 50) + b"}" for n in range(len(data)))
    assert read(b'{"transcription": [%s, "tokens": [%s]}]}' % (part(data, 0, 3000), tokens)).text == sentence


def test_text_that_looks_like_markup_stays(read):
    text = "Use <nav> or <b> for rows[i] of List<String>, at a.org/?b=1&copy=2."
    assert read({"segments": [{"start": 0, "end": 5, "text": text}]}).text == text
    assert read({"words": pieces(text.split())}).text == text
    assert read([{"start": 0, "duration": 2, "text": "<i>It&#39;s</i> here"}]).text == "It's here"
