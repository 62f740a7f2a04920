"""How good the hybrid's lists are on text: python benchmarks/hybrid_quality.py DATA WORK [TABLE...]

WORK is the `ranker` recipe's, which leaves a ranker for each fold of `spoken` there. The tables are human,
spoken, own, asides, mentions and peers. The last needs `pip install yake`, and for KeyBERT spaCy's
`en_core_web_sm`.
"""

import json
import subprocess
import sys
import zlib
from collections import defaultdict
from dataclasses import astuple
from functools import cache
from pathlib import Path

import numpy as np
from harness import PEERS, peer_python, print_heading, print_row

from earmark.evaluation.datasets import read_labelled
from earmark.evaluation.metrics import f1, paired_bootstrap, stems
from earmark.phrases.hybrid import rank
from earmark.phrases.introductions import introduction

sys.path.append(str(Path(__file__).parent.parent))
from recipes import labelled_sets
from recipes.encoder_lessons import compared_mentions
from recipes.labelled_sets import SPLICED, as_written, bare, spoken_documents
from recipes.ranker import fold_of, fold_path
from recipes.teaching import teach

HUMAN = {"duc2001": "en", "inspec": "en", "broadcast-news-pt": "pt", "wikinews-fr": "fr"}


def interval(scores, others=None):
    mean, low, high = astuple(paired_bootstrap(scores, np.zeros(len(scores)) if others is None else others))
    sign = "" if others is None else "+"
    return f"{100 * mean:{sign}.1f} ({100 * low:{sign}.1f} to {100 * high:{sign}.1f})"


def listed(transcript, ranker=None):
    return [entry.text for entry in rank(transcript, 10, ranker=ranker)]


def has_most_said_label(document, found):
    """Whether a label that no other is said more often than is among the first five."""
    said = " ".join(("", *stems(document.transcript.text), "")).replace(" ", "  ")
    counts = {stems(label): said.count(f" {'  '.join(stems(label))} ") for label in document.keyphrases}
    return any(counts.get(stems(phrase)) == max(counts.values()) for phrase in found[:5])


def test_split(data, name):
    documents = read_labelled(data / "keyphrases" / f"{name}.jsonl.xz")
    return [document for document in documents if document.split in (None, "test")]


@cache
def own_test_part(data):
    return [one for one in labelled_sets.labelled_documents(data) if one.part == "test" and one.keyphrases]


def print_sets(rows, language_of=lambda name: "en"):
    """Each row is a set's name, a document and its ranker."""
    columns = defaultdict(lambda: defaultdict(list))
    for names, document, ranker in rows:
        found, language = listed(document.transcript, ranker), language_of(names[0])
        figures = {
            "written": f1(document.keyphrases, found, language=language),
            "bare": f1(document.keyphrases, listed(bare(document.transcript), ranker), language=language),
            "most said": has_most_said_label(document, found),
        }
        for name in names:
            for column, figure in figures.items():
                columns[name][column].append(figure)
    print_heading("Set", "Documents", "F1@10", "No capitals or punctuation", "Most said label in five")
    for name, (written, *others) in ((name, list(found.values())) for name, found in columns.items()):
        print_row(name, len(written), interval(written), *(f"{100 * np.mean(one):.1f}" for one in others))


def human(data, work):
    print_sets((([name], document, None) for name in HUMAN for document in test_split(data, name)), HUMAN.get)


def spoken(data, work):
    def names(document):
        half = "the half that chose settings" if zlib.crc32(document.id.encode()) % 2 else "the other half"
        return ["spoken", document.id.partition("-")[0], half]

    print_sets((names(one), one, fold_path(work, fold_of(one))) for one in spoken_documents(data))


def own(data, work):
    print_sets((["own", document.set], document, None) for document in own_test_part(data))


def asides(data, work):
    """Asides that nothing learnt from, each spliced into a document that nothing learnt from."""
    rng, documents, intruded = np.random.default_rng(0), own_test_part(data), defaultdict(list)
    documents = [one for one in documents if 300 < len(one.transcript.words) < 2000]
    for aside in labelled_sets.asides("test") * 3:
        version = labelled_sets.with_aside(as_written(documents[rng.integers(len(documents))]), aside, rng)
        origins = [
            {version.origins[mention.span[0]] for mention in entry.mentions}
            for entry in rank(version.transcript, 10)
        ]
        intruded[aside["kind"]].append({SPLICED} in origins)
    print_heading("Aside", "Lists", "With one of its phrases")
    for kind, flags in intruded.items():
        print_row(kind, len(flags), sum(flags))


def mentions(data, work):
    """How often the chosen mention is one that the labeller found best."""
    ours, first = [], []
    for document in (one for one in own_test_part(data) if one.explained):
        description = teach(as_written(document)).example.description
        for spans, is_best in compared_mentions(as_written(document), description):
            shown = [slice(start, last + 1) for start, last in spans.T]
            ours.append(is_best[introduction(description.view.reading, shown)])
            first.append(is_best[0])
    print_heading("Phrases", "Chosen mention", "First mention", "Gain")
    print_row(
        len(ours),
        f"{np.mean(ours):.0%}",
        f"{np.mean(first):.0%}",
        interval(np.r_[ours] * 1.0, np.r_[first] * 1.0),
    )


def peers(data, work):
    import yake

    print_heading("Set", "KeyBERT over noun phrases", "YAKE", "YAKE, single words")
    for name, language in (HUMAN | {"spoken": "en"}).items():
        documents = test_split(data, name)
        texts = [document.transcript.text for document in documents]
        lists = [keybert(texts) if language == "en" else None]
        for longest in (3, 1):
            extractor = yake.KeywordExtractor(lan=language, n=longest, top=10)
            lists.append([[phrase for phrase, _ in extractor.extract_keywords(text)] for text in texts])
        labels = [document.keyphrases for document in documents]
        scores = (
            found and [f1(*pair, language=language) for pair in zip(labels, found, strict=True)]
            for found in lists
        )
        print_row(name, *(f"{100 * np.mean(column):.1f}" if column else "" for column in scores))


def keybert(texts):
    command = [peer_python("torch"), PEERS / "text_keybert_phrases.py"]
    return json.loads(subprocess.check_output(command, input=json.dumps(texts).encode()))


if __name__ == "__main__":
    tables = {table.__name__: table for table in (human, spoken, own, asides, mentions, peers)}
    for table in sys.argv[3:] or tables:
        tables[table](Path(sys.argv[1]), Path(sys.argv[2]))
