"""Each language's way with words, and transcripts that hold more than one."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import earmark
from earmark import Transcript, Word, text
from earmark.text.stretches import find_stretches

ENGLISH = [
    "The harbour ferry carries commuters across the bay every morning.",
    "Its diesel engine is old, and the city wants an electric ferry instead.",
    "A charging station would have to be built at the north pier.",
    "We think that the electric ferry could pay for itself in ten years.",
]
TURNS = {
    "es": "Para los vecinos del puerto el ruido de los motores es un problema, porque no duermen.",
    "fr": "Pour les habitants du port le bruit des moteurs est un problème, car ils ne dorment pas la nuit.",
    "de": "Für die Anwohner ist der Lärm der Motoren ein Problem, weil sie nicht schlafen können.",
    "pl": "Dla mieszkańców portu hałas silników to jest duży problem, bo nie mogą spać w nocy.",
    "ru": "Для жителей порта шум моторов это большая проблема, потому что они не могут спать.",
    "ko": "항구 주민들은 엔진 소음 때문에 밤에 잠을 잘 수 없어서 아주 힘들어합니다.",
    "zh": "港口的居民因为发动机的噪音晚上睡不着觉。",
    "ja": "港の住民はエンジンの騒音のせいで夜に眠ることができません。",
    "th": "ชาวบ้านที่ท่าเรือนอนไม่หลับเพราะเสียงเครื่องยนต์ดังมากในตอนกลางคืน",
}


def lines(*said, language=None):
    """With a break after each line."""
    words = []
    for line in said:
        words += map(Word, line.split())
        words[-1] = replace(words[-1], break_after=True)
    return Transcript(tuple(words), language)


def listed(transcript, top=30):
    return {phrase.text: len(phrase.mentions) for phrase in earmark.extract(transcript, top=top).keyphrases}


def stretches(transcript, main):
    return [
        (language.code, " ".join(word.text for word in transcript.words[start:stop]))
        for start, stop, language in find_stretches(transcript.words, text.language_for(main))
        if language.code != main
    ]


@given(st.sampled_from(sorted(TURNS)), st.integers(0, len(ENGLISH)))
def test_a_turn_in_another_language_is_found_wherever_it_stands(code, place):
    assert stretches(lines(*ENGLISH[:place], TURNS[code], *ENGLISH[place:]), "en") == [(code, TURNS[code])]


@pytest.mark.parametrize("code", sorted(TURNS))
def test_an_english_turn_is_found_in_another_language(code):
    assert stretches(lines(TURNS[code], ENGLISH[3], TURNS[code]), code) == [("en", ENGLISH[3])]


def test_a_turn_is_found_with_no_punctuation_to_go_by():
    said = " ".join([*ENGLISH[:2], TURNS["es"], *ENGLISH[2:]]).lower().replace(".", "").replace(",", "")
    [(code, found)] = stretches(lines(said), "en")
    assert code == "es" and "los vecinos del puerto" in found and "ferry" not in found


def test_each_stretch_has_its_own_stop_words_and_is_not_taken_for_misheard():
    talk = lines(*ENGLISH[:2], TURNS["es"], "El ruido de los motores nos molesta a todos.", *ENGLISH[2:])
    result = earmark.extract(talk, top=30)
    phrases = {phrase.text: phrase for phrase in result.keyphrases}
    edges = {word.lower() for phrase in phrases for word in (phrase.split()[0], phrase.split()[-1])}
    assert edges.isdisjoint(["los", "del", "el", "de", "es", "un", "porque", "por", "la", "para", "the"])
    assert phrases["electric ferry"].confidence > 0.5
    noise = next(phrase for wording, phrase in phrases.items() if "motores" in wording)
    assert (len(noise.mentions), noise.confidence, result.rejected, result.language) == (2, None, (), "en")


def test_a_name_said_in_two_languages_is_one_phrase():
    talk = lines(*ENGLISH, "They tried one in Valencia.", TURNS["es"], "Lo mismo pasa en Valencia.")
    assert listed(talk)["Valencia"] == 2


@pytest.mark.parametrize(
    "aside",
    [
        'The captain said "je ne sais quoi" and shrugged.',
        "He shouted: Ich bin ein Berliner!",
        "She studied at the Universidad Nacional de la Plata and at the Museo de las Artes y de los Oficios.",
        "It was a de facto fait accompli, agreed a la carte and en masse.",
        "The sign said 北京 in red.",
        "Hasta la vista.",
    ],
)
def test_a_quotation_a_name_or_a_loan_word_changes_no_language(aside):
    assert stretches(lines(*ENGLISH[:2], aside, *ENGLISH[2:], aside), "en") == []


def test_english_terms_stay_part_of_another_language():
    assert stretches(lines("我们用 machine learning 和 deep learning 来分析港口的噪音。"), "zh") == []
    assert stretches(lines(TURNS["de"], "Wir nutzen dafür machine learning in der cloud."), "de") == []


@pytest.mark.parametrize(
    ("others", "wanted"),
    [
        (["渡轮在早上穿过海湾", "渡轮的发动机很旧", "城市想要电动渡轮", "码头需要充电站"], "电动渡轮"),
        (
            [
                "el barco cruza la bahía cada día",
                "el motor del barco es muy viejo",
                "la ciudad quiere un barco",
                "hace falta un cargador en el muelle",
            ],
            "barco",
        ),
    ],
)
def test_bilingual_subtitles_never_mix_in_a_phrase(others, wanted):
    english = [
        "each day the bay is crossed by the ferry",
        "the ferry has a very old engine",
        "the city wants an electric ferry",
        "they will need a charger at the pier",
    ]
    said = [line for pair in zip(english, others, strict=True) for line in pair]
    phrases = listed(lines(*said))
    assert all(any(phrase in line for line in said) for phrase in phrases)
    assert {wanted, "electric ferry"} <= phrases.keys()
    assert phrases.keys().isdisjoint({"the", "el", "la", "del", "un", "的", *others})


def test_a_change_of_language_ends_a_phrase_by_itself():
    tokens = text.tokenize(lines(f"{TURNS['zh'][:-1]} {ENGLISH[2]} {ENGLISH[3]}", language="zh"))
    assert [token.ends_run for token in tokens if token.language.code == "zh"][-1]


def test_phrases_stay_inside_unpunctuated_chinese_lines():
    said = ["今天我们介绍风力发电", "农民用风力发电抽水", "电网需要储能电池", "储能电池价格下降"]
    words = [Word(letter, break_after=letter == line[-1]) for line in said for letter in line]
    phrases = listed(Transcript(tuple(words)))
    assert phrases and all(any(phrase in line for line in said) for phrase in phrases)


THAI = ["ชาวนาปลูกข้าวหอมมะลิในภาคอีสาน", "ราคาของข้าวหอมมะลิสูงขึ้นเพราะภัยแล้ง", "ชาวนาต้องการระบบชลประทาน"]


def test_thai_is_cut_into_words():
    phrases = listed(lines(*THAI))
    assert (phrases["ข้าวหอมมะลิ"], phrases["ชาวนา"], phrases["ภัยแล้ง"]) == (2, 2, 1)
    assert phrases.keys().isdisjoint([*THAI, "ใน", "ของ", "เพราะ"])


def test_thai_words_are_found_across_a_recognisers_cuts_but_not_across_clauses():
    cut = Transcript(tuple(Word(THAI[0][at : at + 3]) for at in range(0, len(THAI[0]), 3)), "th")
    assert [t.text for t in text.tokenize(cut)] == [t.text for t in text.tokenize(lines(THAI[0]))]
    tokens = text.tokenize(lines(" ".join(THAI)))
    assert [token.word for token in tokens if token.ends_run] == [0, 1, 2]


def test_korean_nouns_match_without_their_particles():
    phrases = listed(
        lines(
            "도서관이 다음 달에 문을 엽니다.",
            "주민들은 도서관을 오래 기다렸습니다.",
            "도서관에서는 고양이 그림을 전시합니다.",
            "고양이가 도서관의 상징입니다.",
        )
    )
    assert phrases["도서관"] == 4
    assert not any(phrase.endswith(("니다", "을", "은", "에서는", "고양")) for phrase in phrases)


@pytest.mark.parametrize(
    "noun", ["고양이", "회의", "결과", "속도", "국가", "도로", "아보카도", "쿠버네티스", "API"]
)
def test_a_korean_noun_has_one_stem_whatever_it_ends_in(noun):
    korean = text.language_for("ko")
    assert {korean.stem(noun + particle) for particle in ("", "가", "를", "에서는", "의")} == {
        korean.stem(noun)
    }
    assert korean.split_ending(f"{noun}를") == (noun, "를")


def test_turkish_has_two_letters_i():
    talk = lines(
        "İnşaat bu yıl Iğdır'da başladı.",
        "Irmak kenarında inşaat çok zor, çünkü ırmak her bahar taşıyor.",
        "IRMAK için Iğdır'ın yeni bir planı var.",
    )
    view = text.TextView(talk)
    counts = [len(view.tokens.find([view.language.stem(word)])) for word in ("inşaat", "ırmak", "ığdır")]
    assert (view.language.code, counts) == ("tr", [2, 3, 2])
    assert text.language_for("tr").capitalised("inşaat") == "İnşaat"


@pytest.mark.parametrize(
    ("code", "sentence"),
    [
        *TURNS.items(),
        ("uk", "Для мешканців порту шум двигунів є великою проблемою, бо вони не можуть спати."),
        ("sw", "Wakazi wa bandari hawawezi kulala usiku kwa sababu ya kelele za injini za meli."),
        ("cy", "Mae sŵn yr injan yn broblem fawr i bobl yr harbwr oherwydd nad ydyn nhw'n gallu cysgu."),
        ("af", "Die geraas van die enjins is 'n groot probleem, want die mense kan nie snags slaap nie."),
        ("fi", "Sataman asukkaat eivät saa öisin nukuttua, koska moottorien melu on niin kova."),
        ("en", " ".join([*ENGLISH * 3, TURNS["es"]])),
        ("es", " ".join([ENGLISH[0], *[TURNS["es"]] * 6])),
    ],
)
def test_the_language_of_most_of_the_words_is_detected_in_any_case(code, sentence):
    assert {text.detect_language(lines(written)) for written in (sentence, sentence.upper())} == {code}
