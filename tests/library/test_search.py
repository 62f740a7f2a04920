import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from library.shelf import CUE_SECONDS, TOPICS, talk, write_captions, write_talks

from earmark import InputError, Library

ASIDES = [
    "We walked past the old harbour in the rain.",
    "Someone there had a solar sail on a poster.",
    "The deptors were kept in the north wing.",
    "She writes C++ and he writes C# for S&P.",
    "It was the, um, neural uh network that failed.",
    "They asked to be or not to be told about COVID-19.",
    "A self-driving car took us to the café in Zürich.",
    "All debtors need some help with kelp.",
    "A little help goes a long way.",
]
FRENCH = [
    "Nous parlons aujourd'hui de l'énergie et des éoliennes.",
    "Les chevaux sont dans le pré avec une vache.",
    "Il faut que nous développions les régions qui sont au bord de la mer.",
]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("search")
    write_talks(folder / "talks", 10)
    write_captions(folder / "asides.vtt", ASIDES)
    write_captions(folder / "french.vtt", FRENCH)
    write_captions(folder / "chinese.vtt", ["今天我们讨论太阳能电池的效率。", "这是一个非常重要的问题。"])
    write_captions(
        folder / "long.vtt", [f"Item w{number}a w{number}b w{number}c is here now." for number in range(30)]
    )
    (folder / "notes.txt").write_text("The lighthouse keeper wrote of nothing but the lighthouse.")
    library = Library(folder / "library.sqlite")
    library.index(folder, top=2)
    return library


def marked(hit):
    return [piece for piece, matches in hit.pieces() if matches]


def test_keyphrase_matches_come_first_at_their_best_mention(library):
    hits = library.search("solar sail", limit=50)
    kinds = [hit.match for hit in hits]
    hits = hits[: kinds.count("keyphrase") + kinds.count("phrase")]
    assert kinds[: len(hits)] == sorted(kinds[: len(hits)]) and {hit.match for hit in hits} == {
        "keyphrase",
        "phrase",
    }
    result = library.result(hits[0].source)
    best = next(phrase for phrase in result.keyphrases if phrase.text == hits[0].keyphrase).best_mention
    assert (hits[0].start, hits[0].end) == (best.start, best.end)
    assert {Path(hit.source).stem for hit in hits} == {"talk-000", "talk-008", "asides"}


@pytest.mark.parametrize(
    ("query", "file", "cue", "words", "match"),
    [
        ("harbours", "asides", 0, ["harbour"], None),
        ("WALKING", "asides", 0, ["walked"], None),
        ("rain harbour", "asides", 0, ["harbour", "rain"], "words"),
        ("where do they talk about the harbour?", "asides", 0, ["harbour"], None),
        ("harbor", "asides", 0, ["harbour"], "spelling"),
        ("old hrabour", "asides", 0, ["old harbour"], "spelling"),
        ("old harbour rain xylophone", "asides", 0, ["old harbour", "rain"], "partial"),
        ("c++", "asides", 3, ["C++"], None),
        ("C#", "asides", 3, ["C#"], None),
        ("s&p", "asides", 3, ["S&P"], None),
        ("neural networks", "asides", 4, ["neural uh network"], None),
        ("to be or not to be", "asides", 5, ["to be or not to be"], "phrase"),
        ("covid19", "asides", 5, ["COVID-19"], None),
        ("self driving cars", "asides", 6, ["self-driving car"], None),
        ("cafe in zurich", "asides", 6, ["café in Zürich"], None),
        ("energie", "french", 0, ["l'énergie"], None),
        ("cheval", "french", 1, ["chevaux"], None),
    ],
)
def test_a_query_finds_its_moment(library, query, file, cue, words, match):
    (hit,) = library.search(query)
    assert (Path(hit.source).stem, hit.start // CUE_SECONDS, marked(hit)) == (file, cue, words)
    assert hit.match == match or (match is None and hit.match in ("keyphrase", "phrase", "words"))


def test_chinese_is_found_inside_a_sentence(library):
    (hit,) = library.search("太阳能")
    assert "讨论太阳能电池" in hit.text and hit.start < CUE_SECONDS


def test_a_misheard_spelling_follows_the_right_one_but_another_word_does_not(library):
    assert [marked(hit) for hit in library.search("debtors")] == [["debtors"], ["deptors"]]
    assert [marked(hit) for hit in library.search("kelp")] == [["kelp"]]
    assert library.search("pain") == []


def test_every_phrase_is_found_once_wherever_passages_are_cut(library):
    for number in range(30):
        hits = library.search(f"item w{number}a w{number}b w{number}c")
        (hit,) = (hit for hit in hits if hit.match in ("keyphrase", "phrase"))
        assert hit.start == number * CUE_SECONDS


def test_text_without_times_is_found_without_times(library):
    hit = library.search("keeper")[0]
    assert (hit.start, hit.end) == (None, None)


@pytest.mark.parametrize(
    "query", ['"harbour', "harbour*", "(harbour)", "-harbour", "^harbour", "NOT harbour", "harbour';--"]
)
def test_operators_are_plain_text(library, query):
    assert [marked(hit) for hit in library.search(query)] == [["harbour"]]


@given(
    st.text(st.characters() | st.sampled_from('"*():^-+{} \0\ud800'), max_size=30) | st.just("a OR b NEAR(c)")
)
def test_any_text_is_a_query(library, query):
    for hit in library.search(query, limit=3):
        assert "".join(piece for piece, _ in hit.pieces()).strip("… ") == hit.text
        assert marked(hit) or hit.match in ("name", "speaker", "section", "meaning")


def test_an_endless_query_is_refused(library):
    with pytest.raises(InputError, match="limit of 1,000"):
        library.search("sail " * 300)


def test_related_recordings_share_a_topic(library):
    first = next(recording for recording in library.recordings() if recording.source.endswith("talk-001.vtt"))
    (other,) = library.related(first)
    assert other.source.endswith("talk-009.vtt") and set(other.keyphrases) <= set(TOPICS[1])


def test_the_phrase_index_is_alphabetical(library):
    everything = [phrase.text for phrase in library.phrases(starting="", limit=500)]
    by_letter = [
        phrase.text for initial in library.initials() for phrase in library.phrases(starting=initial)
    ]
    assert by_letter == everything and len(everything) == len(library.phrases(limit=500)) > 10


def test_a_shows_opening_is_discounted_though_the_show_is_a_small_part_of_the_library(tmp_path):
    opening = [
        "Welcome to Harbour Radio Hour.",
        "Harbour Radio Hour is made by friends of Harbour Radio Hour.",
    ]
    for number in range(4):
        write_captions(tmp_path / "show" / f"{number}.vtt", opening + talk(number))
    for number in range(12):
        write_captions(tmp_path / "others" / f"{number}.vtt", [f"The w{number}x is a kind of w{number}y."])
    library = Library(tmp_path / "library.sqlite")

    def place():
        return library.recording(tmp_path / "show" / "0.vtt").keyphrases.index("Harbour Radio Hour")

    library.index(tmp_path / "show" / "0.vtt")
    alone = place()
    score = library.result(tmp_path / "show" / "0.vtt").keyphrases[alone].score
    library.index(tmp_path / "show", tmp_path / "others")
    discounted = library.result(tmp_path / "show" / "0.vtt").keyphrases[place()]
    assert place() > alone and discounted.score < score / 10
    assert discounted.text == "Harbour Radio Hour"
    assert "Harbour Radio Hour" not in [phrase.text for phrase in library.phrases(limit=10)]
    assert len({hit.source for hit in library.search("harbour radio hour")}) == 4
    library.remove(*(tmp_path / "show" / f"{number}.vtt" for number in (1, 2, 3)))
    assert place() == alone


@pytest.mark.parametrize("at_the_end", [False, True])
def test_stock_wording_is_discounted_though_one_episode_alone_lists_it(tmp_path, at_the_end):
    def episode(number, sentence):
        said = [line for part in range(number + 1, number + 9) for line in talk(part)]
        lines = [*said, sentence] if at_the_end else [sentence, *said]
        return write_captions(tmp_path / "show" / f"{number}.vtt", lines)

    def score():
        return {phrase.text: phrase.score for phrase in library.result(first).keyphrases}["Harbour Radio"]

    stock = "This programme was made by Harbour Radio, and Harbour Radio is paid for by its listeners."
    library = Library(tmp_path / "library.sqlite")
    library.index(first := episode(0, stock), method="extractor", top=100, threads=1)
    alone = score()
    in_passing = ["My aunt once sang on Harbour Radio at night.", "He sold Harbour Radio an old mast."]
    library.index(map(episode, (1, 2), in_passing), exclude=["Harbour Radio"], threads=1)
    assert score() == alone
    library.index(episode(3, stock), episode(4, stock), exclude=["Harbour Radio"], threads=1)
    assert score() < alone / 5


def test_the_command_gives_hits_as_json_a_table_and_csv(library, cli):
    def run(*words):
        done = cli("search", *words, "--library", library.path)
        assert done.returncode == 0
        return done

    (hit,) = json.loads(run("old", "harbour", "--format", "json").stdout)
    assert (
        hit["source"].endswith("asides.vtt")
        and 0 < hit["start"] < hit["end"] < 4
        and "old harbour" in hit["text"]
    )
    assert "0:01" in run("old harbour").stdout
    assert run("harbour", "-f", "csv").stdout.startswith("\ufeffsource,start,end,text")
    assert json.loads(run("xylophone", "-f", "json").stdout) == []
    assert "nothing found" in run("xylophone").stderr
    assert len(run("--phrases", "--top", "3").stdout.splitlines()) == 3
    assert "talk-008" in run("--related", library.path.parent / "talks" / "talk-000.vtt").stdout


@pytest.fixture(scope="module")
def languages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("languages")
    talks = {
        "korean": ["도서관이 다음 달에 문을 엽니다.", "주민들은 고양이를 좋아합니다."],
        "turkish": [
            "İnşaat bu yıl Iğdır'da başladı ve çok zor.",
            "Irmak her bahar taşıyor, ama bir plan var.",
        ],
        "thai": ["ชาวนาปลูกข้าวหอมมะลิในภาคอีสาน"],
        "mixed": [
            *ASIDES[:2],
            "Para los vecinos del puerto el ruido de los motores es un problema muy serio.",
            *ASIDES[4:],
        ],
    }
    for name, cues in talks.items():
        write_captions(folder / f"{name}.vtt", cues)
    library = Library(folder / "library.sqlite")
    library.index(folder, top=2)
    return library


@pytest.mark.parametrize(
    ("query", "file", "word"),
    [
        ("도서관", "korean", "도서관이"),
        ("도서관에서", "korean", "도서관이"),
        ("고양이", "korean", "고양이를"),
        ("inşaat", "turkish", "İnşaat"),
        ("İNŞAAT", "turkish", "İnşaat"),
        ("ırmak", "turkish", "Irmak"),
        ("IĞDIR", "turkish", "Iğdır'da"),
        ("Iğdır'ın", "turkish", "Iğdır'da"),
        ("หอมมะลิ", "thai", "หอมมะลิ"),
        ("motor", "mixed", "motores"),
        ("vecina", "mixed", "vecinos"),
        ("harbours", "mixed", "harbour"),
    ],
)
def test_words_are_found_in_each_languages_way(languages, query, file, word):
    [hit] = languages.search(query)
    assert (Path(hit.source).stem, hit.match in ("keyphrase", "phrase")) == (file, True)
    assert word in "".join(marked(hit))


def test_times_beyond_four_bytes_of_milliseconds(tmp_path):
    early = "1\n00:00:01,000 --> 00:00:31,000\n" + " ".join(f"w{number}" for number in range(69)) + " gull."
    late = "2\n700:00:05,000 --> 700:00:06,000\nAlbatross."
    (tmp_path / "late.srt").write_text(f"{early}\n\n{late}\n")
    library = Library(tmp_path / "library.sqlite")
    library.index(tmp_path / "late.srt")
    assert library.search("albatross")[0].start == 700 * 3600 + 5
    assert library.search("w0")[0].start == 1


@pytest.mark.parametrize(
    ("query", "opening", "closing"),
    [
        ("w0a", "Item w0a", "Item w2a …"),
        ("w10a", "…", " …"),
        ("w29c", "… w28a", "now."),
        ("keeper", "The lighthouse", "lighthouse."),
    ],
)
def test_a_sentence_that_a_hit_cuts_has_an_ellipsis(library, query, opening, closing):
    hit = library.search(f'"{query}"')[0]
    shown = "".join(piece for piece, _ in hit.pieces())
    assert shown.startswith(opening) and shown.endswith(closing)
    assert hit.text == shown.strip("… ")
    assert next(piece for piece, marked in hit.pieces() if marked).endswith(query)
