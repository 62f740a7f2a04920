"""JSON, XML and tables whose items have a text and a time."""

import json

import pytest
from formats.damage import assert_survives_damage
from formats.talk import clock

import earmark

TURNS = (("Ann", 1.0, "Solar sails fly."), ("Bob", 3.0, "Thin film works."), ("Ann", 65.0, "So we launch."))
WORDS = [(name, start + n / 2, text) for name, start, said in TURNS for n, text in enumerate(said.split())]
TEXT = " ".join(said for _, _, said in TURNS)


def ms(time):
    return round(time * 1000)


def by_turn(make):
    return [make(name, start, start + 1.5, text) for name, start, text in TURNS]


def by_word(make, start=None):
    """All words, or those of the turn that starts then."""
    return [
        make(name, at, at + 0.5, text)
        for name, at, text in WORDS
        if start is None or start <= at < start + 1.5
    ]


def bare(text):
    return text.lower().strip(".")


def rev_elements(start):
    for _, at, end, text in by_word(lambda *word: word, start):
        yield {"type": "text", "value": text.strip("."), "ts": at, "end_ts": end, "confidence": 1}
        yield {"type": "punct", "value": "." if "." in text else " "}


def elevenlabs_words():
    yield {"text": "(door slams)", "start": 0, "end": 1, "type": "audio_event", "speaker_id": "Ann"}
    for name, at, text in WORDS:
        yield {
            "text": text,
            "start": at,
            "end": at + 0.4,
            "type": "word",
            "speaker_id": name,
            "logprob": -0.1,
        }
        yield {"text": " ", "start": at + 0.4, "end": at + 0.5, "type": "spacing", "speaker_id": name}


SHAPES = {
    "Azure batch": {
        "combinedRecognizedPhrases": [{"channel": 0, "display": TEXT}],
        "recognizedPhrases": by_turn(
            lambda who, a, b, text: {
                "channel": 0,
                "speaker": who,
                "offset": f"PT{a}S",
                "duration": "PT1.5S",
                "nBest": [
                    {
                        "lexical": bare(text),
                        "display": text,
                        "words": by_word(
                            lambda _, a, b, w: {
                                "word": bare(w),
                                "offsetInTicks": a * 1e7,
                                "durationInTicks": 5e6,
                            },
                            a,
                        ),
                    },
                    {"lexical": "wrong", "display": "Wrong."},
                ],
            }
        ),
    },
    "Azure fast": {
        "phrases": by_turn(
            lambda who, a, b, text: {
                "speaker": who,
                "offsetMilliseconds": ms(a),
                "durationMilliseconds": 1500,
                "text": text,
            }
        )
    },
    "Azure SDK": by_turn(
        lambda who, a, b, text: {
            "SpeakerId": who,
            "Offset": ms(a) * 10_000,
            "Duration": 15_000_000,
            "DisplayText": text,
        }
    ),
    "Rev.ai": {
        "monologues": by_turn(lambda who, a, b, text: {"speaker": who, "elements": [*rev_elements(a)]})
    },
    "ElevenLabs": {"language_code": "eng", "text": TEXT, "words": list(elevenlabs_words())},
    "AWS Call Analytics": {
        "Transcript": by_turn(
            lambda who, a, b, text: {
                "ParticipantRole": who,
                "Content": text,
                "BeginOffsetMillis": ms(a),
                "EndOffsetMillis": ms(b),
                "Items": by_word(
                    lambda _, a, b, w: {"Content": w, "BeginOffsetMillis": ms(a), "EndOffsetMillis": ms(b)}, a
                ),
            }
        )
    },
    "Podcasting 2.0": {
        "version": "1.0.0",
        "segments": by_word(lambda who, a, b, w: {"speaker": who, "startTime": a, "endTime": b, "body": w}),
    },
    "Gladia": {
        "result": {
            "transcription": {
                "full_transcript": TEXT,
                "utterances": by_turn(
                    lambda who, a, b, text: {
                        "speaker": who,
                        "channel": 0,
                        "start": a,
                        "end": b,
                        "text": text,
                        "words": by_word(lambda _, a, b, w: {"word": " " + w, "start": a, "end": b}, a),
                    }
                ),
            },
            "translation": {
                "utterances": by_turn(lambda who, a, b, text: {"start": a, "end": b, "text": "Non " * 9})
            },
        }
    },
    "Stream": {
        "entries": by_turn(
            lambda who, a, b, text: {
                "speakerDisplayName": who,
                "startOffset": clock(a) + "0000",
                "endOffset": clock(b) + "0000",
                "text": text,
            }
        )
    },
    "Recall": by_turn(
        lambda who, a, b, text: {
            "participant": {"id": 7, "name": who},
            "words": by_word(
                lambda _, a, b, w: {
                    "text": w,
                    "start_timestamp": {"relative": a},
                    "end_timestamp": {"relative": b},
                },
                a,
            ),
        }
    ),
    "Fireflies": {
        "data": {
            "transcript": {
                "sentences": by_turn(
                    lambda who, a, b, text: {
                        "speaker_name": who,
                        "speaker_id": 0,
                        "start_time": a,
                        "end_time": b,
                        "text": text,
                    }
                )
            }
        }
    },
    "Soniox": {
        "tokens": [
            {"text": part, "start_ms": ms(at), "end_ms": ms(at + 0.5), "speaker": name}
            for name, at, text in WORDS
            for part in (" " + text[:2], text[2:])
            if part
        ]
    },
    "FunASR": [
        {
            "key": "a",
            "text": TEXT,
            "sentence_info": by_turn(
                lambda who, a, b, text: {"spk": who, "start": ms(a), "end": ms(b), "text": text}
            ),
        }
    ],
    "speakers apart": {
        "diarization": by_turn(lambda who, a, b, text: {"speaker": who, "start": a, "end": b}),
        "words": by_word(lambda _, a, b, w: {"word": w, "start": a, "end": b}),
    },
    "a table of speakers": {
        "speakers": [{"id": "A", "name": "Ann"}, {"id": "B", "name": "Bob"}],
        "lines": by_turn(lambda who, a, b, text: {"speaker": who[0], "from": a, "to": b, "content": text}),
    },
    "start alone": by_turn(lambda who, a, b, text: {"name": who, "time": clock(a), "text": text}),
    "pairs": {
        "speakers": by_turn(lambda who, a, b, text: {"speaker": who, "timestamp": [a, b], "text": text})
    },
    "grouped times": by_turn(
        lambda who, a, b, text: {"who": who, "time": {"begin": a, "end": b}, "text": text}
    ),
    "keyed by number": dict(
        enumerate(by_turn(lambda who, a, b, text: {"SPEAKER": who, "START TIME (S)": a, "TEXT": text}))
    ),
    "names in the text": by_turn(
        lambda who, a, b, text: {"offset": ms(a), "duration": 1500, "text": f"{who}: {text}"}
    ),
    "rows": {"segments": by_turn(lambda who, a, b, text: [a, b, f"{who}: {text}"])},
    "a span in one value": by_turn(
        lambda who, a, b, text: {"timestamp": f"{clock(a)} - {clock(b)}", "speaker": who, "text": text}
    ),
    "columns": dict(zip(("speaker", "start", "text"), zip(*TURNS, strict=True), strict=True)),
    "columns from pandas": {
        key: dict(enumerate(column))
        for key, column in zip(("speaker", "start", "text"), zip(*TURNS, strict=True), strict=True)
    },
    "rows with speakers": by_turn(lambda who, a, b, text: [a, b, who, text]),
    "a list for each speaker": {
        name: {
            "segments": [
                {"start": at, "end": at + 1.5, "text": text} for who, at, text in TURNS if who == name
            ]
        }
        for name in ("Ann", "Bob")
    },
    "another name for the speaker": by_turn(
        lambda who, a, b, text: {"speakerConfidence": 1, "speakerAlias": who, "start": a, "text": text}
    ),
    "Video Indexer": {
        "insights": {
            "transcript": by_turn(
                lambda who, a, b, text: {
                    "text": text,
                    "speakerId": who,
                    "instances": [{"start": clock(a), "end": clock(b)}],
                }
            )
        }
    },
    "hundredths": by_turn(
        lambda who, a, b, text: {"t0": a * 100, "t1": b * 100, "text": text, "speaker": who}
    ),
}


def rows(layout, header=""):
    return header + "".join(
        by_turn(
            lambda who, a, b, text: layout.format(
                who=who, a=a, b=b, ms=(ms(a), ms(b)), at=clock(a), text=text
            )
        )
    )


TEXTS = {
    "JSON Lines": "\n".join(map(json.dumps, SHAPES["Azure SDK"])),
    "CSV": rows('{who},{at},"{text}"\n', "Speaker Name,Start Time,Transcript\n"),
    "CSV with a unit": rows("{text};{ms[0]};{who}\n", "Harbour meeting\n\nText;Start (ms);Speaker\n"),
    "CSV with no header": rows('{ms[0]},{ms[1]},{who},"{text}"\n'),
    "CSV with spans": rows("{at} - 00:02:00,{who}:,{text}\n", "Timespan,Speaker,Content\n"),
    "CSV in German": rows("{who};{a};{b};{text}\n", "Sprecher;Anfang;Ende;Wortlaut\n"),
    "TSV with no header": rows("{who}\t{a}\t{b}\t{text}\n"),
    "Markdown": rows("| {at} | **{who}** | {text} |\n", "| Time | Speaker | Text |\n| --- | --- | --- |\n"),
    "XML": rows('<turn who="{who}" start="{a}" end="{b}">{text}</turn>', "<?xml version='1.0'?><call>")
    + "</call>",
    "XML with elements": rows("<u><speaker>{who}</speaker><start>{a}</start><text>{text}</text></u>", "<a>")
    + "</a>",
    "STM": rows("talk 1 {who} {a} {b} <o,f0,male> {text}\n", ";; a comment\n"),
}


@pytest.mark.parametrize("name", [*SHAPES, *TEXTS])
def test_any_list_of_timed_items(read, name):
    text = TEXTS.get(name) or json.dumps(SHAPES[name], indent=1)
    for content in (
        text,
        text.replace("\n", " \r\n").encode("utf-16"),
        f"\n\n{text}\n\n".encode("utf-8-sig"),
    ):
        transcript = read(content)
        assert transcript.text == TEXT
        assert [(word.speaker, word.start) for word in transcript.words[::3]] == [turn[:2] for turn in TURNS]


@pytest.mark.parametrize("name", [*SHAPES, *TEXTS])
def test_damage_gives_sound_words_or_a_clear_error(read, name):
    assert_survives_damage(read, (TEXTS.get(name) or json.dumps(SHAPES[name])).encode())


def test_whispers_csv_without_its_header(read):
    transcript = read('0,1500," Solar sails, then."\n1500,3000," Thin film."\n')
    assert (transcript.text, transcript.words[3].start) == ("Solar sails, then. Thin film.", 1.5)


@pytest.mark.parametrize("name", ["cleaned", "chapters"])
def test_a_list_that_tells_the_same_speech_is_no_second_speaker(read, name):
    segments = by_turn(lambda who, a, b, text: {"start": a, "end": b, "text": text})
    other = segments if name == "cleaned" else [{"start": 0, "end": 70, "text": "Launch"}]
    assert read({"segments": segments, name: other}).text == TEXT


def test_few_words_in_long_segments_are_not_timed_in_milliseconds(read):
    segments = [{"start": a, "end": b, "text": "Yes."} for a, b in ((0, 30), (30, 90), (90, 150))]
    assert [word.start for word in read(segments).words] == [0, 30, 90]


def test_dates_count_from_the_first(read):
    entries = by_turn(
        lambda who, a, b, text: {
            "participant": who,
            "text": text,
            "startTime": f"2025-03-12T{clock(36000 + a)}Z",
            "endTime": f"2025-03-12T{clock(36000 + b)}Z",
        }
    )
    assert [word.start for word in read({"entries": entries}).words[::3]] == [0, 2, 64]


def test_a_documents_author_is_not_its_speaker(read):
    document = {"author": "Harbour FM", "segments": [{"start": 0, "end": 1, "text": "Solar sails"}]}
    assert [word.speaker for word in read(document).words] == [None, None]


def test_a_bad_time_in_a_table_without_a_header_loses_no_row_in_silence(read):
    with pytest.raises(earmark.InputError, match="a table"):
        read("n/a,900,Solar sails\n1000,1900,Thin film\n2000,2900,Long booms\n", "talk.csv")


def test_turns_without_times(read):
    for content in (
        by_turn(lambda who, a, b, text: {"speaker": who, "text": text}),
        rows("{who},{text}\n", "speaker,text\n"),
    ):
        assert [(word.speaker, word.start) for word in read(content).words[::3]] == [
            (who, None) for who, _, _ in TURNS
        ]
