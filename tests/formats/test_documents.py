"""Word files, web pages, and captions and annotations in XML; and what a folder's search makes of each."""

import io
import json
import subprocess
import sys
import zipfile

import docx
import pytest
from formats.damage import assert_survives_damage
from formats.talk import MAKERS, grid, plain, saved, talk

from earmark import InputError
from earmark.transcripts import is_transcript, sniff

TURNS = (
    ("Zoë Hart", 3, "Solar sails fly."),
    ("Bob", 9, "Thin film works."),
    ("Zoë Hart", 20, "So we launch."),
)
TEXT = " ".join(text for _, _, text in TURNS)


def openings(transcript):
    assert transcript.text == TEXT
    return [(word.speaker, word.start) for word in transcript.words[::3]]


def each(layout):
    return [
        layout.format(n=n, name=name, at=at, end=at + 2, text=text)
        for n, (name, at, text) in enumerate(TURNS)
    ]


def word_file(paragraphs=(), table=()):
    document = docx.Document()
    document.add_heading("Launch review", 0)
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    for row in table:
        cells = document.add_table(1, len(row)).rows[0].cells
        for cell, text in zip(cells, row, strict=True):
            cell.text = text
    document.sections[0].footer.paragraphs[0].text = "Confidential"
    document.save(file := io.BytesIO())
    return file.getvalue()


def repacked(content, change):
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(file := io.BytesIO(), "w", 8) as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == "word/document.xml" else old.read(name))
    return file.getvalue()


WORD_FILES = {
    "Teams": [
        *("March 3, 2025, 2:00PM", "12m 5s", "Bob started transcription"),
        *each("\n{name}   0:{at:02}\n{text}"),
        "Bob stopped transcription",
    ],
    "older Teams": each("0:0:{at}.0 --> 0:0:{end}.90\n{name}\n{text}"),
    "Otter": [
        *("Mon, Mar 03, 2025 2:00PM • 12:05", "SUMMARY KEYWORDS", "sails, film", "SPEAKERS", "Zoë Hart, Bob"),
        *"|".join(each("{name}  00:{at:02}|{text}")).split("|"),
    ],
    "Meet": [
        *("Attendees", "Zoë Hart, Bob", "Transcript", "A computer made this transcript. It may have errors."),
        *"|".join(each("00:00:{at:02}|{name}: {text}")).split("|"),
        "Meeting ended after 00:00:31 👋",
    ],
}


@pytest.mark.parametrize("paragraphs", WORD_FILES.values(), ids=WORD_FILES)
def test_word_files(read, paragraphs):
    assert openings(read(word_file(paragraphs))) == [turn[:2] for turn in TURNS]


@pytest.mark.parametrize("header", [[], [("Time", "Speaker", "Text")]])
def test_a_table_in_a_word_file(read, header):
    rows = [row.split("|") for row in each("0:{at:02}|{name}|{text}")]
    assert openings(read(word_file(table=header + rows))) == [turn[:2] for turn in TURNS]


def test_tracked_changes_are_read_as_accepted(read):
    changes = (
        b"</w:t></w:r><w:del><w:r><w:delText>sales</w:delText></w:r></w:del>"
        b"<w:ins><w:r><w:t>sails</w:t></w:r></w:ins><w:r><w:t>"
    )
    content = repacked(word_file(["Solar HERE."]), lambda xml: xml.replace(b"HERE", changes))
    assert read(content).text == "Launch review Solar sails."


def test_bombs_are_refused(read):
    with pytest.raises(InputError, match=r"unpacks to 2\d MB"):
        read(repacked(word_file(), lambda xml: xml.replace(b"<w:body>", b"<w:body>" + b"<w:p/>" * 2**22)))
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    with pytest.raises(InputError, match="declares entities"):
        read(f'<?xml version="1.0"?><!DOCTYPE tt [<!ENTITY e0 "ha">{entities}]><tt><p>&e12;</p></tt>')
    with pytest.raises(InputError, match="nesting"):
        read("<tt><body>" + "<div>" * 5000 + "</div>" * 5000 + "</body></tt>")


def lines(*parts):
    return "\n".join(line for part in parts for line in ([part] if isinstance(part, str) else part)) + "\n"


MARKED_UP = {
    "TTML": lines(
        '<?xml version="1.0" encoding="utf-8"?>',
        '<tt xmlns="http://www.w3.org/ns/ttml" xmlns:m="http://www.w3.org/ns/ttml#metadata">',
        '<head><m:title>Launch</m:title></head><body><div begin="1s">',
        [
            f'<p begin="{(at - 1) * 1000}ms" dur="2s" m:agent="{name}"><span>{text}</span></p>'
            for name, at, text in TURNS
        ],
        "</div></body></tt>",
    ),
    "TTML in ticks": lines(
        '<tt:tt xmlns:tt="http://www.w3.org/ns/ttml" xmlns:p="p" p:tickRate="10"><tt:body>',
        each('<tt:p begin="{at}0t" end="00:00:{end:02}:15">{name}:<tt:br/>{text}</tt:p>'),
        "</tt:body></tt:tt>",
    ),
    "srv3": lines(
        '<timedtext format="3"><body>',
        each('<p t="{at}000" d="2000">{name}: {text}</p>'),
        "</body></timedtext>",
    ),
    "srv1": lines("<transcript>", each('<text start="{at}" dur="2">{name}: {text}</text>'), "</transcript>"),
    "SAMI": lines(
        "<SAMI><HEAD><STYLE><!-- .EN { lang: en; } .FR { lang: fr; } --></STYLE></HEAD><BODY>",
        each(
            "<SYNC Start={at}000><P Class=EN>{name}:<br>{text}<P Class=FR>Oui.\n"
            "<SYNC Start={end}000><P Class=EN>&nbsp;"
        ),
        "</BODY></SAMI>",
    ),
    "podcast HTML": lines(each("<cite>{name}:</cite>\n<time>0:{at:02}</time>\n<p>{text}</p>")),
    "ELAN": lines(
        "<ANNOTATION_DOCUMENT><TIME_ORDER>",
        each(
            '<TIME_SLOT TIME_SLOT_ID="s{n}" TIME_VALUE="{at}000"/>'
            '<TIME_SLOT TIME_SLOT_ID="e{n}" TIME_VALUE="{end}000"/>'
        ),
        "</TIME_ORDER>",
        each(
            '<TIER TIER_ID="t{n}" PARTICIPANT="{name}"><ANNOTATION>'
            '<ALIGNABLE_ANNOTATION ANNOTATION_ID="a{n}" TIME_SLOT_REF1="s{n}" TIME_SLOT_REF2="e{n}">'
            "<ANNOTATION_VALUE>{text}</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION></TIER>"
        ),
        '<TIER TIER_ID="French" PARENT_REF="t0"><ANNOTATION>'
        '<REF_ANNOTATION ANNOTATION_ID="f" ANNOTATION_REF="a0">',
        "<ANNOTATION_VALUE>Voiles solaires.</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION></TIER>",
        "</ANNOTATION_DOCUMENT>",
    ),
}


@pytest.mark.parametrize("text", MARKED_UP.values(), ids=MARKED_UP)
def test_marked_up_formats_however_they_were_saved(read, text):
    clean = read(text)
    assert openings(clean) == [turn[:2] for turn in TURNS]
    assert read(text.replace("\n", "\r\n").encode("utf-16")) == clean
    assert read(text.replace("\n", " \t\r").encode("cp1252")) == clean
    assert read("\n\n" + text.replace(" ", "  ")) == clean
    lower = [(w.text.lower(), w.start, w.speaker.lower()) for w in clean.words]
    assert [(w.text, w.start, w.speaker) for w in read(text.lower()).words] == lower


def test_an_elan_tier_can_be_named(read):
    transcript = read(MARKED_UP["ELAN"], tier="french")
    assert (transcript.text, transcript.words[0].start) == ("Voiles solaires.", 3)


@pytest.mark.parametrize(
    "text",
    [
        '<timedtext format="3"><body><p t="5000" d="900"><s>solar</s>'
        '<s t="400"> sails</s></p></body></timedtext>',
        '<tt><body><p begin="5s" end="6s">'
        '<span begin="0s">solar</span> <span begin="0.4s">sails</span></p></body></tt>',
        '<tt><body><p begin="5.0" end="6.0"><span begin="5.0">solar</span>'
        '<span begin="5.4">sails</span></p></body></tt>',
    ],
)
def test_words_with_times_of_their_own(read, text):
    assert [(word.text, word.start) for word in read(text).words] == [("solar", 5), ("sails", 5.4)]


def test_apples_words_have_no_spaces_between_them(read):
    text = (
        '<tt><body><p begin="1"><span unit="word">solar</span><span unit="word">sails</span></p></body></tt>'
    )
    assert read(text).text == "solar sails"


@pytest.mark.parametrize(
    "text", [*MARKED_UP.values(), word_file(WORD_FILES["Teams"])], ids=[*MARKED_UP, "Word"]
)
def test_damage_gives_sound_words_or_a_clear_error(read, text):
    assert_survives_damage(read, text if isinstance(text, bytes) else text.encode())


@pytest.mark.parametrize("repeats", [1, 150])
@pytest.mark.parametrize("maker", MAKERS, ids=lambda maker: maker.__name__)
def test_sniffing_tells_how_fine_the_times_are(tmp_path, maker, repeats):
    (path := tmp_path / "talk.txt").write_text(saved(maker, talk(repeats)), "utf-8")
    assert sniff(path) == ("words" if "t" in MAKERS[maker] else "text" if maker is plain else "cues")


@pytest.mark.parametrize(
    ("name", "content", "timing"),
    [
        ("meeting.docx", word_file(WORD_FILES["Teams"]), "cues"),
        ("letter.docx", word_file(["Thank you for the sails."]), None),
        ("interview.md", "\n\n".join(each("**{name}:** {text}")), "text"),
        ("README.md", "# Sails\n\nRun it at 10:30.", None),
        ("talk.ttml", MARKED_UP["TTML"], "cues"),
        ("talk.TextGrid", grid({"English": [(0, 1, "sails")], "French": [(0, 1, "voiles")]}, 1), "cues"),
        ("feed.xml", "<?xml version='1.0'?><rss/>", None),
        ("index.html", "<html><p>Sails</p></html>", None),
        ("talk.csv", "start,end,text\n0,1500,Solar sails\n", "cues"),
        ("prices.csv", "part,price\nboom,120\n", None),
        ("package.json", '{"name": "sails"}', None),
        ("tsconfig.json", '{"strict": true, // always\n}', None),
        ("large.json", json.dumps([{"id": n, "text": "sails"} for n in range(9000)]), None),
        ("server.log", "10:00:01 started\n10:00:09 stopped\n", None),
        ("sail.py", "print('solar sails')\n", None),
        ("empty.txt", "\n", None),
        ("photo.png", b"\x89PNG\r\n\x1a\n" + bytes(99), None),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 15 else "",
)
def test_sniffing_other_files(tmp_path, name, content, timing):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    assert sniff(tmp_path / name) == timing


@pytest.mark.parametrize(
    "content", ['{"text": " Solar sa', '{"segments": [{"start": 0, "text": "sol', "Scenarist_SCC V1.0\n"]
)
def test_sniffing_names_a_transcript_that_cannot_be_read(tmp_path, content):
    (path := tmp_path / "talk.dat").write_text(content)
    assert is_transcript(path)
    with pytest.raises(InputError, match=r"talk\.dat: "):
        sniff(path)


def test_a_recording_is_known_without_importing_a_reader(tmp_path):
    (tmp_path / "talk.wav").write_bytes(b"RIFF" + bytes(99))
    script = "import sys, earmark.transcripts as t; print(t.is_transcript('talk.wav'), *sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).split()
    assert printed[0] == "False" and not {"earmark.transcripts.cues", "chardet"} & set(printed)
