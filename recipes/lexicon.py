"""The English lexicon: how words and phrases are used, their parts of speech and their meanings."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import wordfreq

from earmark.phrases.candidates import LONGEST
from earmark.text import language_for
from earmark.text.arrays import Array
from earmark.text.hashing import hash_spans, hash_words, shorten
from earmark.text.lexicon import LOG_STEPS
from earmark.text.pieces import Piece, make_piece, split_word
from earmark.text.tagger import TAGS, endings
from recipes.corpus import Article, articles
from recipes.labelled_texts import is_labelled
from recipes.lexicon_teachers import count_tags, word_vectors

_WORDS = 100_000
_PASSAGE = 1000
_LEAST_PASSAGES = 4


@dataclass(frozen=True)
class Corpus:
    pieces: Sequence[Piece]
    """Each distinct written word."""
    tokens: Array
    """The corpus as indices into `pieces`."""
    passages: Array
    spoken: Array
    """For each token, whether it comes from a podcast."""


def read_corpus(data: Path) -> Corpus:
    english = language_for("en")
    numbers: defaultdict[str, int] = defaultdict(lambda: len(numbers))
    tokens, spoken = [], []
    for article in _articles(data):
        words = np.fromiter(map(numbers.__getitem__, article.text.split()), dtype=np.int32)
        for passage in np.array_split(words, len(words) // _PASSAGE + 1):
            tokens.append(passage)
            spoken.append(article.is_spoken)
    mark = make_piece("", english)._replace(is_stop=True, marked_before=True, marked_after=True)
    pieces = [next(iter(split_word(written, english)), mark) for written in numbers]
    passages = np.repeat(np.arange(len(tokens), dtype=np.int32), [len(passage) for passage in tokens])
    return Corpus(pieces, np.concatenate(tokens), passages, np.array(spoken)[passages])


def _articles(data: Path) -> Iterator[Article]:
    """Less the texts that train the ranker, whose phrases would seem better known than a new talk's."""
    return (article for article in articles(data) if not is_labelled(article.title))


def phrase_tables(corpus: Corpus) -> dict[str, Array]:
    """For each common phrase, in the order of `lexicon.PHRASE_COLUMNS`, how the corpus uses it."""
    stop_words = language_for("en").stop_words
    flags = [
        (
            p.is_stop,
            p.marked_before,
            p.marked_after,
            stop_words.get(p.folded) == "article",
            p.text[:1].isupper(),
        )
        for p in corpus.pieces
    ]
    stop, marked_before, marked_after, article, capital = (
        column[corpus.tokens] for column in np.array(flags).T
    )
    ends_run = marked_after | np.roll(marked_before, -1)
    ends_run[-1] = True
    free_left, free_right = np.roll(ends_run | stop, 1), ends_run | np.roll(stop, -1)
    capital &= ~np.roll(ends_run, 1)
    words = hash_words(piece.key for piece in corpus.pieces)[corpus.tokens]

    spans = []
    starts = np.flatnonzero(~stop).astype(np.int32)
    for length in range(1, LONGEST + 1):
        whole = starts[~stop[starts + length - 1]]
        spans.append((hash_spans(words, whole, length), whole, whole + length - 1))
        starts = starts[~ends_run[starts + length - 1]]
    hashes, first, last = (np.concatenate(column) for column in zip(*spans, strict=True))
    order = np.argsort(hashes, kind="stable")
    hashes, first, last = hashes[order], first[order], last[order]
    opens = hashes != np.roll(hashes, 1)
    groups = np.flatnonzero(opens)

    def total(values: Array) -> Array:
        return np.add.reduceat(values, groups, dtype=np.int32)

    passage = corpus.passages[first]
    passages = total(opens | (passage != np.roll(passage, 1)))
    count, spoken = np.diff(groups, append=len(hashes)), total(corpus.spoken[first])
    shares = (free_left[first], free_right[last], article[first - 1], capital[last])
    columns = [
        LOG_STEPS * np.log1p(count - spoken),
        LOG_STEPS * np.log1p(spoken),
        64 * np.log(count / passages),
    ]
    columns += [255 * (total(share) + 0.5) / (count + 1) for share in shares]
    common = passages >= _LEAST_PASSAGES
    table = np.stack([np.minimum(column[common], 255).round() for column in columns], axis=1).astype(np.uint8)
    keys, rows = np.unique(shorten(hashes[groups[common]]), return_index=True)
    return {"phrase_keys": keys, "phrases": table[rows]}


def vocabulary(corpus: Corpus) -> list[str]:
    """The commonest words in the corpus and in wordfreq's list taken together, in order."""
    shares = Counter(wordfreq.get_frequency_dict("en"))
    for piece, count in zip(corpus.pieces, np.bincount(corpus.tokens).tolist(), strict=True):
        shares[piece.folded] += count / len(corpus.tokens)
    return [word for word, _ in shares.most_common() if word and "00" not in word][:_WORDS]


def word_tables(words: Sequence[str], tagged: Counter[tuple[str, int]], pairs: Array) -> dict[str, Array]:
    """Each word's frequency and tags, the tags of word endings, and the tagger's transitions."""
    counts: defaultdict[str, Array] = defaultdict(lambda: np.zeros(len(TAGS)))
    for (word, tag), count in tagged.items():
        counts[word][tag] = count
    by_ending: defaultdict[str, Array] = defaultdict(lambda: np.zeros(len(TAGS)))
    for word, row in counts.items():
        if row.sum() < 50:  # An unknown word behaves like a rare one.
            for ending in endings(word):
                by_ending[ending] += row / row.sum()
    guesses = {ending: row / row.sum() for ending, row in by_ending.items() if row.sum() >= 15}
    guesses[""] = np.mean(list(guesses.values()), axis=0)
    rows = dict(guesses)
    for word in words:
        row = counts[word] + next(guesses[ending] for ending in [*endings(word), ""] if ending in guesses)
        rows[word] = row / row.sum()
    names = list(rows)
    keys, order = np.unique(shorten(hash_words(names)[:, 0]), return_index=True)
    frequencies = wordfreq.get_frequency_dict("en")
    zipf = np.log10([frequencies.get(name, 1e-9) * 1e9 for name in names])
    return {
        "word_keys": keys,
        "word_zipf": np.round(zipf * 25).astype(np.uint8)[order],
        # Square roots keep small probabilities apart from zero.
        "word_tags": np.round(255 * np.sqrt(list(rows.values()))).astype(np.uint8)[order],
        "tag_pairs": pairs.astype(np.float32),
    }


def vector_tables(words: Sequence[str], size: int) -> dict[str, Array]:
    """A vector for each common stem: that of its commonest word."""
    english = language_for("en")
    forms: dict[str, str] = {}
    for word in words:
        forms.setdefault(english.stem(word), word)
    stems = list(forms)[:size]
    keys, order = np.unique(shorten(hash_words(stems)[:, 0]), return_index=True)
    return {"vector_keys": keys, "vectors": word_vectors([forms[stem] for stem in stems])[order]}


def fit(
    data: Path, work: Path, model: Path, *, tagger: str = "en_core_web_sm", vectors: int = 50_000
) -> None:
    """`tagger` is a spaCy pipeline's name or folder."""
    tagged, pairs = count_tags((article.text for article in _articles(data)), tagger)
    corpus = read_corpus(data)
    words = vocabulary(corpus)
    tables = phrase_tables(corpus) | word_tables(words, tagged, pairs) | vector_tables(words, vectors)
    np.savez(model, allow_pickle=False, **tables)
