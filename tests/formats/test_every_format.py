"""One talk in every readable format: clean, saved differently, and damaged."""

import json
import re
import unicodedata

import pytest
from formats.talk import MAKERS, lines, plain, saved, talk, text_of, whisper, youtube
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import earmark
from earmark import InputError, export

every_format = pytest.mark.parametrize("maker", MAKERS, ids=lambda maker: maker.__name__)
reusing_the_file = settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=30)
TALK = talk()


@every_format
def test_each_format_gives_what_it_carries(read, maker):
    transcript, carries = read(saved(maker)), MAKERS[maker]
    assert transcript.text == text_of(TALK)
    for word, said in zip(transcript.words, TALK, strict=True):
        assert word.speaker == (said.speaker if "s" in carries else None)
        assert word.confidence == (said.confidence if "c" in carries else None)
        if "t" in carries:
            assert (word.start, word.end, word.estimated) == (said.start, said.end, False)
        elif maker is plain:
            assert word.start is None
        else:
            cue = lines(TALK)[said.line]
            assert cue[0].start <= word.start < word.end <= cue[-1].end
            assert word.estimated


@every_format
def test_each_format_gives_the_same_keyphrases(read, maker):
    def phrases(maker):
        result = earmark.extract(read(saved(maker)), top=5)
        return {phrase.text: [mention.span for mention in phrase.mentions] for phrase in result.keyphrases}

    found = phrases(maker)
    assert len(found["solar sail"]) == 3
    assert found == phrases(whisper)


SAVINGS = {
    "mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-be"),
    "windows-1252": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "old mac line ends": lambda text: text.replace("\n", "\r"),
    "decomposed accents": lambda text: unicodedata.normalize("NFD", text),
    "trailing blanks": lambda text: text.replace("\n", " \t\n"),
    "empty lines around": lambda text: f"\n\n{text}\n\n\n",
    "no last line end": lambda text: text.rstrip("\n"),
    "indented": lambda text: re.sub(r"(?m)^", "  ", text),
    "double spaces": lambda text: text.replace(" ", "  "),
}


@every_format
def test_how_a_file_was_saved_makes_no_difference(read, maker):
    clean = read(saved(maker))
    for name, save in SAVINGS.items():
        assert read(save(saved(maker))) == clean, name


@pytest.mark.parametrize("name", ["srt", "zoom", "teams", "youtube", "ass", "ctm"])
@pytest.mark.parametrize("change", [str.upper, str.lower, lambda text: text.replace("\n", "\r\r\n")])
def test_letter_case_and_doubled_line_ends_change_no_structure(read, name, change):
    def shape(text):
        return [(w.text.lower(), w.start, w.end, str(w.speaker).lower()) for w in read(text).words]

    text = saved(next(maker for maker in MAKERS if maker.__name__ == name))
    # ASS's own line break is a capital letter, and WebVTT's NOTE is one by its standard.
    text = text.replace("\\N", " ").replace("NOTE duration: long\n\n", "")
    assert shape(change(text)) == shape(text)


def assert_result_or_clear_error(read, content):
    try:
        transcript = read(content)
    except InputError as error:
        assert re.fullmatch(r".*talk\.dat: \S.{5,400}", str(error))
        return
    for word in transcript.words:
        assert word.text == word.text.strip() != ""
        assert word.start is None or 0 <= word.start <= word.end
        assert word.confidence is None or 0 <= word.confidence <= 1
    json.loads(export.render(transcript, "json").encode(), parse_constant=pytest.fail)


@every_format
@reusing_the_file
@given(data=st.data())
def test_damaged_and_cut_off_files(read, maker, data):
    content = saved(maker).encode()
    place = data.draw(st.integers(0, len(content)))
    scraps = [b"", b"-", b"9" * 400, b"\n", b'"', b"<", b"[", b"-->", b"\x00", b"\xff", b"nan", b"\\ud800"]
    patch = data.draw(st.sampled_from(scraps) | st.binary(max_size=8))
    assert_result_or_clear_error(read, content[:place])
    assert_result_or_clear_error(
        read, content[:place] + patch + content[place + data.draw(st.integers(0, 30)) :]
    )


@pytest.mark.parametrize("maker", [maker for maker in MAKERS if isinstance(maker(TALK), dict)])
@reusing_the_file
@given(data=st.data())
def test_json_with_a_value_of_the_wrong_kind(read, maker, data):
    document = parent = maker(TALK[:12])
    while True:
        key = data.draw(st.sampled_from(list(parent) if isinstance(parent, dict) else range(len(parent))))
        if not (parent[key] and isinstance(parent[key], dict | list)) or data.draw(st.integers(0, 5)) == 5:
            break
        parent = parent[key]
    parent[key] = data.draw(
        st.sampled_from([None, True, -1, 1e308, float("nan"), "", "x", [], [[]], {}, {"a": 1}])
    )
    assert_result_or_clear_error(read, document)


def test_cut_off_captions_keep_the_words_before_the_cut(read):
    text = saved(youtube)
    for length in range(60, len(text), 7):
        words = [word.text for word in read(text[:length]).words]
        assert words[:-1] == [word.text for word in TALK[: len(words)]][:-1], length
        assert not re.search(r"[<>\d]", "".join(words)), length


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"name": "a package", "text": "with prose in it"}', "unknown shape (keys 'name', 'text')"),
        ('["solar sail", "thin film"]', "unknown shape"),
        ("[1, 2, 3]", "unknown shape"),
        ('{"segments": [{"text": "solar', "cut-off JSON at line 1"),
        ("{'text': 'printed by Python'}", "damaged"),
        ('```json\n{"segments": []}\n```', "damaged"),
        ("[" * 100_000, "nesting"),
        ('{"format": 2, "words": []}', "format 2"),
        ('{"audio_url": "a.mp3", "status": "queued", "words": null}', "not finished"),
        ("1\n99999:00:00,000 --> 99999:00:01,000\nHello", "10,000 hours"),
        ("a 1 0.0 0.5 solar\nb 1 0.0 0.5 sail\n", "2 recordings"),
        ("#EXTM3U\n#EXTINF:1,\nother.mp3\n", "playlist"),
        ("<?xml version='1.0'?><rss><title>solar sail</title></rss>", "XML of an unknown kind (<rss>)"),
        ("<html><body><p>Solar sails fly.</p></body></html>", "a web page with no times"),
        ("<tt><body><p begin='1s'>solar", "cut-off XML"),
        ("Scenarist_SCC V1.0\n\n00:00:02:00\t9420 9420 c8e9 942f\n", "Scenarist"),
        ("{25}{75}Solar sails|fly\n", "MicroDVD"),
        ("@UTF8\n@Begin\n*CHI:\tsolar sail .\n", "CHAT"),
        ("SPEAKER talk 1 0.5 2.0 <NA> <NA> ann <NA> <NA>\n", "RTTM"),
        ("- start: 0.5\n  end: 2\n  text: Solar sails\n- start: 2\n  end: 4\n  text: fly\n", "YAML"),
        (
            '[[cue]]\nstart = 0.5\nend = 2.5\ntext = "A."\n[[cue]]\nstart = 2.5\nend = 4.5\ntext = "B."',
            "TOML",
        ),
        ("speaker,start,end\nAnn,0.5,2.5\nBob,2.5,4.0\n", "no column of text"),
        ("part,maker,price\nboom,Acme,120\nfilm,Brix,80\nmast,Acme,95\n", "a table with no columns"),
        ("a1 0x3f 12/7\n" * 9, "mostly numbers"),
        ('[{"text": "Paris", "start": 4, "end": 9, "label": "CITY"}]', "unknown shape"),
        ('[{"time": 1, "message": "server up"}, {"time": 9, "message": "server down"}]', "unknown shape"),
        ('[{"user": "U1", "text": "lunch?", "ts": "1700000000.01"}]', "unknown shape"),
        (bytes(range(256)) * 4, "not a text file"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_refusals_name_the_file_and_the_cause(read, content, cause):
    with pytest.raises(InputError, match=rf"talk\.dat: .*{re.escape(cause)}"):
        read(content)


def test_prose_in_a_json_file_is_refused(read):
    with pytest.raises(InputError, match="JSON"):
        read("Internal Server Error", "talk.json")


@pytest.mark.parametrize(
    ("name", "count", "first", "speakers"),
    [
        ("transcripts/assemblyai-speakers.json", 60, ("Yeah.", 0.17, 0.718), 1),
        ("transcripts/aws.json", 1791, ("There", 13.03, 13.22), 0),
        ("transcripts/captions.vtt", 878, ("We", 0.599, 0.764), 7),
        ("transcripts/deepgram-speakers.json", 62, ("Yeah.", 0.08, 0.32), 0),
        ("transcripts/google.json", 1767, ("There", 12.9, 13.3), 0),
        ("transcripts/scores.ctm", 5, ("transcript", 0.1, 0.18), 0),
        ("transcripts/speechmatics.json", 1791, ("There", 13.05, 13.23), 3),
        ("transcripts/watson.json", 1780, ("there", 13.04, 13.23), 1),
        ("transcripts/whisper-timestamped.json", 59, ("Yeah,", 0.12, 0.38), 0),
        ("word-times/acoustic_corpus.TextGrid", 58, ("this", 1.05, 1.2), 0),
    ],
)
def test_real_samples(read, data, name, count, first, speakers):
    words = read((data / name).read_bytes()).words
    assert (len(words), (words[0].text, words[0].start, words[0].end)) == (count, first)
    assert len({word.speaker for word in words} - {None}) == speakers
