import random
from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from earmark.core.errors import OptionError
from earmark.core.records import Keyphrase, Mention, Transcript, Word
from earmark.sections import find_sections
from earmark.sections.cohesion import Prior, Uses, cut_scores, run_scores
from earmark.sections.partition import best_partition, best_partition_into
from earmark.sections.titles import title_from
from earmark.system.files import read_json_lines
from earmark.text import language_for


def talk(topic, length, seed=0):
    """Sentences of ten words: three in ten are of the topic, and the rest are common to all topics."""
    generator = random.Random(f"{topic}{seed}")
    return [
        generator.choices(
            (f"{topic}{generator.randrange(30)}", f"common{generator.randrange(500)}", "the"), (3, 3, 4)
        )[0]
        + "." * (at % 10 == 9)
        for at in range(length)
    ]


def timed(texts):
    return Transcript(tuple(Word(text, at * 0.4, at * 0.4 + 0.4) for at, text in enumerate(texts)), "en")


def firsts(transcript, count=None):
    return [section.span[0] for section in find_sections(transcript, (), count)]


THREE_TOPICS = talk("sail", 900) + talk("tide", 600) + talk("moss", 1200)


@pytest.mark.parametrize("count", [None, 3])
def test_changes_of_topic_are_found(count):
    assert firsts(timed(THREE_TOPICS), count) == pytest.approx([0, 900, 1500], abs=10)


def test_plain_text_has_sections_without_times():
    sections = find_sections(Transcript(tuple(Word(text.rstrip(".")) for text in THREE_TOPICS), "en"), ())
    assert [section.span[0] for section in sections] == pytest.approx([0, 900, 1500], abs=30)
    assert {(section.start, section.end) for section in sections} == {(None, None)}


@pytest.mark.parametrize("texts", [talk("sail", 9000), talk("sail", 100) + talk("tide", 100), ["the"] * 2000])
def test_a_short_or_single_topic_recording_stays_whole(texts):
    assert firsts(timed(texts)) == [0]


@pytest.mark.parametrize("cue", ["pause", "pitch", "speaker"])
@pytest.mark.parametrize("place", [160, 240])
def test_spoken_cues_decide_where_the_words_do_not(cue, place):
    def spoken(at, word):
        if cue == "pause":
            return replace(word, start=word.start + 3 * (at >= place), end=word.end + 3 * (at >= place))
        if cue == "pitch":
            return replace(word, pitch=(8 - (at - place) % 400 / 50,))
        return replace(word, speaker="AB"[at >= place])

    words = timed(["…"] * 400).words
    assert firsts(Transcript(tuple(spoken(*pair) for pair in enumerate(words)), "en"), 2) == [0, place]


def test_each_section_is_named_by_what_sets_it_apart():
    def phrase(text, score, *places):
        return Keyphrase(text, score, tuple(Mention(text, None, None, (at, at + 1)) for at in places))

    keyphrases = [
        phrase("nature", 0.9, 10, 1000, 2000),
        phrase("solar sail", 0.6, 20, 30, 40),
        phrase("spring tide", 0.5, 1010, 1020),
        phrase("sails", 0.4, 50, 60),
        phrase("peat moss", 0.3, 2010, 2020),
    ]
    sections = find_sections(timed(THREE_TOPICS), keyphrases)
    assert [section.title for section in sections] == [
        "Solar sail, nature",
        "Spring tide, nature",
        "Peat moss, nature",
    ]


def test_a_title_keeps_spellings_and_repeats_no_word():
    assert (
        title_from(["mRNA vaccine", "Vaccine trial", "lipids"], language_for("en")) == "mRNA vaccine, lipids"
    )


def test_no_words_make_no_sections():
    assert find_sections(Transcript(()), (), 3) == ()


def test_an_absurd_number_is_refused():
    with pytest.raises(OptionError, match="at most 1000"):
        find_sections(timed(THREE_TOPICS), (), 2000)


@given(st.integers(1, 700), st.none() | st.integers(1, 200), st.randoms(use_true_random=True))
def test_sections_cover_the_recording_in_order(length, count, generator):
    starts = [at + generator.uniform(0, 3) for at in range(length)]
    words = tuple(Word(generator.choice(["sail", "the", "tide.", "…", "um"]), at, at + 1) for at in starts)
    sections = find_sections(Transcript(words, "en", 1000.0), (), count)
    assert count is None or len(sections) == min(count, length)
    assert (sections[0].start, sections[0].span[0], sections[-1].end, sections[-1].span[1]) == (
        0,
        0,
        1000,
        length,
    )
    assert all(one.end == two.start and one.span[1] == two.span[0] for one, two in pairwise(sections))
    assert all(part.title and part.start <= part.end and part.span[0] < part.span[1] for part in sections)


@given(st.integers(0, 1000))
def test_the_search_agrees_with_trying_every_cut(seed):
    generator = np.random.default_rng(seed)
    scores, bonuses = generator.normal(size=(7, 7)).astype(np.float32), generator.normal(size=7)

    def worth(starts):
        return sum(
            scores[stop - 1, stop - 1 - first] + bonuses[first] for first, stop in pairwise([*starts, 7])
        )

    ways = [[0, *cuts] for size in range(7) for cuts in combinations(range(1, 7), size)]
    assert best_partition(scores, bonuses) == max(ways, key=worth)
    assert best_partition_into(3, scores, bonuses) == max((way for way in ways if len(way) == 3), key=worth)


def test_scores_are_the_dirichlet_multinomial_likelihood():
    keys = np.random.default_rng(0).integers(0, 12, 60)
    uses, prior = Uses(keys, np.arange(60), np.bincount(keys)[keys] / 60), Prior(50, 0.5)
    counts = prior.counts(uses.frequencies)

    def direct(first, stop):
        return sum(
            np.log((np.sum(keys[first:at] == keys[at]) + counts[at]) / (at - first + 50) / (counts[at] / 50))
            for at in range(first, stop)
        )

    assert run_scores(uses, prior, np.arange(0, 60, 10), 6)[4, 2] == pytest.approx(direct(20, 50), rel=1e-4)
    assert cut_scores(uses, prior, (5, 55), np.array([30])) == pytest.approx([direct(5, 30) + direct(30, 55)])


def test_joins_between_real_podcasts_are_found(data):
    texts = [row["text"].split() for row in read_json_lines(data / "keyphrases/spoken.jsonl.xz")]
    middles = [words[150:-150] for words in texts if 900 <= len(words) <= 1950]
    found = []
    for seed in range(5):
        drawn = random.Random(seed).sample(middles, 12)
        borders = np.array(firsts(timed([text for words in drawn for text in words])))
        assert len(borders) <= 24
        found.append(
            sum(np.abs(borders - join).min() <= 75 for join in np.cumsum(list(map(len, drawn)))[:-1])
        )
    assert np.mean(found) >= 9
