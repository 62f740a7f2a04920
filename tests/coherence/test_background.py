import bz2
import gzip
import json
import lzma
import math
import random
import subprocess
import sys
from collections import Counter
from dataclasses import fields
from itertools import permutations

import numpy as np
import pytest

from earmark import ModelError
from earmark.coherence import find_outliers, load_background, pairs, storage
from earmark.coherence.background import SHIPPED
from earmark.coherence.build import build_background, merge
from earmark.coherence.shards import count_shard

WORDS = [f"w{first}{second}k" for first in "bcdfg" for second in "bcdfgh"]


def random_texts(count, seed=0):
    """Each is short enough to be one passage."""
    chance = random.Random(seed)
    weights = [1 / rank for rank in range(1, len(WORDS) + 1)]
    return [" the ".join(chance.choices(WORDS, weights, k=chance.randint(0, 14))) for _ in range(count)]


TEXTS = random_texts(900)


@pytest.fixture(scope="module")
def model():
    return build_background(TEXTS, "en", processes=1)


def assert_same(one, other):
    for field in fields(one.stored):
        np.testing.assert_array_equal(getattr(one.stored, field.name), getattr(other.stored, field.name))


def test_counts_and_pmi_agree_with_plain_counting(model):
    together = Counter(pair for text in TEXTS for pair in permutations(set(text.split()) - {"the"}, 2))
    assert max(together.values()) > storage.LARGE
    totals = {word: sum(together[word, other] for other in WORDS) for word in WORDS}
    expected = [
        [math.log(1 + together[a, b] / (totals[a] * totals[b] / together.total() + 1)) for b in WORDS]
        for a in WORDS
    ]
    np.testing.assert_allclose(model.pmi(WORDS, WORDS), expected, rtol=1e-5)
    said = Counter(" ".join(TEXTS).split())
    assert {word: model.count(word) for word in said} == said == model.spellings


def test_shards_volumes_and_blocks_do_not_change_a_pruned_model(monkeypatch):
    whole = build_background(TEXTS, "en", processes=1, scale=0.0003)
    monkeypatch.setattr(pairs, "_VOLUME", 500)
    monkeypatch.setattr(pairs, "_BLOCK", 100)
    assert_same(whole, build_background(TEXTS[::-1], "en", processes=2, shard_characters=3000, scale=0.0003))
    assert len(whole.stored.row_totals) == 20


def test_pruning_keeps_exact_counts_whatever_the_blocks(model, monkeypatch, tmp_path):
    shard = count_shard(TEXTS, "en")
    size = len(shard.stems)
    table = pairs.passage_table(shard.content, shard.passage_starts, size)

    def count(limit):
        return pairs.count_pairs([table], size, limit, tmp_path, 2, lambda share: None)[0].toarray()

    everything, pruned = count(10**6), count(50)
    monkeypatch.setattr(pairs, "_BLOCK", 100)
    np.testing.assert_array_equal(count(50), pruned)
    assert 80 < np.count_nonzero(pruned) <= 100
    np.testing.assert_array_equal(pruned[pruned > 0], everything[pruned > 0])


def test_two_halves_merge_into_the_whole(model):
    halves = (build_background(half, "en", processes=1) for half in (TEXTS[:5], TEXTS[5:]))
    assert_same(merge(*halves), model)


def test_long_texts_are_cut_into_even_passages():
    shard = count_shard(["the", " of ".join(WORDS), "In 1984, (Cities) and/or the city's!"], "en")
    assert np.diff(shard.passage_starts).tolist()[:3] == [0, 15, 15]
    assert {"Cities", "city's"} < shard.spellings.keys()
    assert "1984" not in shard.spellings


def test_unknown_words_repeats_and_empty_lists(model):
    table = model.pmi(["zzz", WORDS[0], "the"], [WORDS[1], "zzz", WORDS[1].upper(), WORDS[0]])
    assert table[1, 0] == table[1, 2] > 0
    assert np.count_nonzero(table) == 2
    assert (model.pmi([], WORDS).shape, model.pmi(WORDS, []).shape) == ((0, 30), (30, 0))
    assert model.count("zzz") == 0


def test_the_file_round_trips_and_a_rebuilt_one_is_noticed(model, tmp_path):
    storage.write_counts(model.stored, tmp_path / "model")
    assert_same(load_background(tmp_path / "model", "en-GB"), model)
    assert load_background(tmp_path / "model", "de") is None
    if sys.platform != "win32":  # Windows cannot replace a mapped file.
        storage.write_counts(merge(model, model).stored, tmp_path / "model")
        assert load_background(tmp_path / "model").count("the") == 2 * model.count("the")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[: len(data) // 2], "damaged or cut off"),
        (lambda data: data.replace(b'format\\": 1', b'format\\": 2'), "upgrade"),
        (lambda data: b"", "not a background model"),
        (lambda data: b"some words", "not a background model"),
    ],
)
def test_a_bad_file_is_refused_by_name(model, tmp_path, damage, message):
    storage.write_counts(model.stored, tmp_path / "good")
    (tmp_path / "bad").write_bytes(damage((tmp_path / "good").read_bytes()))
    with pytest.raises(ModelError, match=f"bad: .*{message}"):
        load_background(tmp_path / "bad")


def test_the_shipped_model_is_small_credited_and_sensible():
    english = load_background()
    assert SHIPPED.stat().st_size <= 25_000_000
    assert "Wikipedia" in " ".join(english.stored.sources)
    related, unrelated = english.pmi(["doctor"], ["nurses", "volcano"])[0]
    assert related > 1 > unrelated
    assert english.count("Cities") == english.count("city") > 0
    assert {"debtors", "London"} <= english.spellings.keys()
    assert load_background(None, "fr") is None


def test_lookups_need_no_scipy():
    code = (
        "import sys, earmark.coherence as c; c.load_background().pmi([], []); print('scipy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_the_command_reads_every_kind_of_file_in_a_folder(cli, tmp_path):
    corpus = tmp_path / "corpus"
    (corpus / "deep").mkdir(parents=True)
    sentence = "Die Katze jagt in der Nacht, und die Mäuse sind nicht zu sehen."
    line = (json.dumps({"text": sentence}) + "\n").encode()
    (corpus / "a.txt").write_text(sentence, encoding="utf-16")
    (corpus / "b.txt.gz").write_bytes(gzip.compress(sentence.encode()))
    (corpus / "deep" / "c.jsonl.xz").write_bytes(lzma.compress(line))
    (corpus / "d.json.bz2").write_bytes(bz2.compress(2 * line))
    (corpus / "e.srt").write_text(f"1\n00:00:01,000 --> 00:00:04,000\n<i>{sentence}</i>\n", encoding="utf-8")
    (corpus / ".hidden.jsonl").write_bytes(line)
    (corpus / "picture.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(100))
    (corpus / "z.jsonl").write_text('{"body": "Katze"}')
    outcome = cli("background", "build", corpus, corpus / "a.txt", "-o", tmp_path / "de.background")
    assert outcome.returncode == 1
    assert 'z.jsonl: record 1 has no "text"' in outcome.stderr
    german = load_background(tmp_path / "de.background", "de")
    assert german.count("Katzen") == 6
    assert german.pair_counts(["Katze"], ["Mäuse"])[0][0, 0] == 6


def test_added_jargon_becomes_known_and_coherent(cli, tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("The Zorblax cluster has its storage on the disks of each server.\n" * 30)
    assert cli("background", "build", notes, "--add", "-o", tmp_path / "mine").returncode == 0
    shipped, mine = load_background(), load_background(tmp_path / "mine")
    assert (shipped.count("zorblax"), mine.spellings["Zorblax"]) == (0, 30)
    assert mine.count("river") == shipped.count("river")
    assert mine.pair_counts(["war"], ["nazis"])[0] == shipped.pair_counts(["war"], ["nazis"])[0] > 0
    assert list(find_outliers(["Zorblax", "cluster", "storage", "disks", "server", "stanza"], mine)) == [
        "stanza"
    ]


@pytest.mark.parametrize(
    ("content", "extra", "message"),
    [
        ("", [], "no content words"),
        ("Die Katze jagt.", ["--add", "--language", "de"], "cannot be added"),
        ("The cat.", ["--scale", "0"], "--scale"),
        ("The cat.", ["-o", "corpus.txt"], "name a new file"),
        ("The cat.", ["--add", "-o", "."], "name a new file"),
    ],
)
def test_a_bad_build_says_why_and_writes_nothing(cli, tmp_path, monkeypatch, content, extra, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "corpus.txt").write_text(content)
    outcome = cli("background", "build", "corpus.txt", "--language", "en", "-o", "model", *extra)
    assert outcome.returncode and message in outcome.stderr
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("corpus.txt", content)]
