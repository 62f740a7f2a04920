import pytest
from hypothesis import given
from hypothesis import strategies as st

from earmark import Transcript, Word, text
from earmark.transcripts import from_text


def tokens(words, language="en"):
    return text.tokenize(Transcript(tuple(map(Word, words.split())), language))


def texts(words, language="en"):
    return [token.text for token in tokens(words, language)]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ('"COVID-19," IL6; (C++) C#. S&P!', ["COVID-19", "IL6", "C++", "C#", "S&P"]),
        (".NET, Node.js, U.S. 10,000 $5 3.5%", [".NET", "Node.js", "U.S.", "10,000", "$5", "3.5%"]),
        ("the b-b-budget, th-the t-test, re-read", ["the", "budget", "the", "t-test", "re-read"]),
        ("um-um I-I w-we win-win", ["I", "we", "win-win"]),
        (
            "a pl-plan, a bu- budget, pre- and post-war",
            ["a", "plan", "a", "budget", "pre", "and", "post-war"],
        ),
        ("um, a t-test, a test, the test", ["a", "t-test", "a", "test", "the", "test"]),
        ("a p-problem, a T-type, um, co-conspirators", ["a", "problem", "a", "T-type", "co-conspirators"]),
        ("um, p-polarised, so p-polarised", ["p-polarised", "so", "p-polarised"]),
        ("a c-compiler", ["a", "c-compiler"]),
        ("(a 457(b), rule 12(b)(6))", ["a", "457(b)", "rule", "12(b)(6)"]),
        ("cells—the units", ["cells", "the", "units"]),
        ("neural neural network in Bora Bora", ["neural", "network", "in", "Bora", "Bora"]),
        ("cafe\u0301 soft\u00adware", ["café", "software"]),
    ],
)
def test_words_lose_only_what_clings_to_them(written, expected):
    assert texts(written) == expected


def test_fillers_depend_on_the_language():
    assert texts("um uh Energie") == ["Energie"]
    assert texts("um äh Energie", "de") == ["um", "Energie"]


def test_an_elided_article_is_a_token_of_its_own():
    found = tokens("aujourd’hui l’énergie de l'eau", "fr")
    assert [token.is_stop for token in found] == [True, True, False, True, True, False]
    assert text.join_tokens(found[2:]) == "énergie de l'eau"


def test_combining_marks_stay_in_their_word():
    assert texts("हिन्दी भाषा।", "hi") == ["हिन्दी", "भाषा"]


def test_a_title_or_initial_does_not_end_a_sentence():
    found = tokens("Dr. John F. Kennedy spoke. Then")
    assert [token.text for token in found if token.ends_sentence] == ["spoke"]


@pytest.mark.parametrize(
    ("language", "said"),
    [
        ("de", "Obst, z. B. Äpfel, d. h. Kernobst"),
        ("de", "Z. B. Obst, Äpfel (u. a. Kernobst)"),
        ("fr", "fruits, p. ex. pommes, poires"),
        ("ru", "фрукты, т. е. яблоки, груши и т. д."),
    ],
)
def test_an_abbreviation_with_a_space_is_no_word_and_ends_no_sentence(language, said):
    found = tokens(said, language)
    assert sum(not token.is_stop for token in found) == 3
    assert not any(token.ends_sentence for token in found)


def test_initials_are_no_abbreviation():
    assert texts("von D. H. Lawrence", "de") == ["von", "D.", "H.", "Lawrence"]


def test_capitals_make_a_name_only_among_small_letters():
    assert [token.is_stop for token in tokens("WHO told those who use Go")] == [
        False,
        False,
        True,
        True,
        False,
        False,
    ]
    assert tokens("PEOPLE WHO TRAVEL BY TRAIN")[1].is_stop
    assert tokens("GPUs")[0].key == tokens("GPU")[0].key


@pytest.mark.parametrize(
    "first",
    [
        Word("solar", 0.0, 0.2),
        Word("solar", 0.6, 1.0, speaker="A"),
        Word("solar", 0.6, 1.0, break_after=True),
    ],
)
def test_a_pause_a_new_speaker_or_a_break_ends_a_run(first):
    assert text.tokenize(Transcript((first, Word("sail", 1.0, 1.4))))[0].ends_run
    assert not text.tokenize(Transcript((Word("solar", 0.6, 1.0), Word("sail", 1.0, 1.4))))[0].ends_run


def test_a_hesitation_in_punctuated_text_does_not_end_a_run():
    words = (Word("Well,"), Word("solar", 0.0, 0.2), Word("sails", 1.2, 1.6), Word("fly."))
    assert not text.tokenize(Transcript(words))[1].ends_run


def test_a_loop_counts_once_and_a_true_repeat_stays():
    assert texts("solar sails fly. " * 40) == ["solar", "sails", "fly"]
    assert texts("solar sails fly. " * 2) == ["solar", "sails", "fly"] * 2


def test_chinese_words_are_found_across_a_recognisers_cuts():
    words = tuple(Word(letter, place, place + 1) for place, letter in enumerate("我们研究神经网络"))
    transcript = Transcript(words, "zh")
    mention = text.mention(transcript, text.tokenize(transcript)[-1:])
    assert (mention.text, mention.start, mention.end) == ("神经网络", 4, 8)


@pytest.mark.parametrize(
    ("code", "sentence"),
    [
        ("en", "photosynthesis"),
        ("en", "Die casting in Los Angeles"),
        ("en", "Plants turn the light of the sun into sugar."),
        ("fr", "Les plantes transforment la lumière du soleil en sucre."),
        ("de", "Die Pflanzen verwandeln das Licht der Sonne in Zucker."),
        ("es", "Las plantas convierten la luz del sol en azúcar y lo guardan."),
        ("pt", "As plantas transformam a luz do sol em açúcar."),
        ("it", "Le piante trasformano la luce del sole in zucchero che è dolce."),
        ("nl", "Planten zetten het licht van de zon om in suiker."),
        ("ru", "Растения превращают свет солнца в сахар, и это очень важно."),
        ("pl", "Rośliny zamieniają światło w cukier i to jest bardzo ważne."),
        ("zh", "植物把阳光变成糖。"),
        ("ja", "植物は太陽の光を糖に変えます。"),
        ("ka", "მცენარეები მზის სინათლეს შაქრად აქცევენ"),
    ],
)
def test_the_language_is_detected(code, sentence):
    assert text.detect_language(from_text(sentence)) == code


def test_real_sentences_are_given_their_language(data):
    paths = sorted((data / "languages").rglob("*.txt"))
    assert len(paths) == 40
    for path in paths:
        assert text.detect_language(from_text(path.read_text(encoding="utf-8"))) == path.name[:2]


def test_exclusions_match_whole_phrases_in_any_form():
    exclusions = text.Exclusions(["the Climate Services", "self driving car", "C"], text.language_for("en"))
    assert all(phrase in exclusions for phrase in ("climate service", "self-driving cars", "C"))
    assert not any(phrase in exclusions for phrase in ("climate", "climate policy", "C++"))


@given(
    st.lists(st.text(max_size=12), max_size=30),
    st.sampled_from([None, "en", "fr", "zh", "ja", "th", "ko", "tr", "sr", "xx", "../en"]),
)
def test_any_words_give_tokens_in_order(words, language):
    found = text.tokenize(Transcript(tuple(map(Word, words)), language))
    places = [place for token in found for place in (token.word, token.last_word)]
    assert places == sorted(places)
    assert all(0 <= place < len(words) for place in places)
    assert all(token.text and token.key for token in found)
    assert not found or found[-1].ends_run


def test_thai_keeps_its_space_beside_a_latin_word():
    words = tuple(map(Word, ["วิเคราะห์ข้อมูล", "machine", "โรงพยาบาล"]))
    assert text.join_tokens(text.tokenize(Transcript(words, "th"))[:]) == "วิเคราะห์ข้อมูล machine โรงพยาบาล"
