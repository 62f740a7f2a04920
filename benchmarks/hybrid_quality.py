"""F1@10 of the hybrid on text: python benchmarks/hybrid_quality.py DATA_FOLDER [TABLE...]

The tables are held-out, cross-validation and ablation.
"""

import sys
import zlib
from collections import defaultdict
from dataclasses import astuple
from itertools import islice
from pathlib import Path

import numpy as np
import yake

from earmark import text
from earmark.evaluation.datasets import read_labelled
from earmark.evaluation.metrics import f1, paired_bootstrap
from earmark.phrases.hybrid import rank
from earmark.phrases.ranker import load_ranker
from earmark.phrases.scoring import score
from earmark.phrases.selection import select
from earmark.training.ranker import make_example

sys.path.append(str(Path(__file__).parent.parent))
from recipes.ranker import examples_for, training_sets, without_marks
from recipes.ranker_networks import fit_passes

HELD_OUT = {"duc2001": "en", "inspec": "en", "broadcast-news-pt": "pt", "wikinews-fr": "fr"}
ABLATIONS = [("grammar",), ("usage",), ("meaning",), ("grammar", "usage", "meaning", "cues"), ("position",)]
ABLATIONS += [("rivals",), ("cues",), ("capitals",)]
OWN_SETS = ("podcasts", "news", "textbooks")


def interval(scores, others=None):
    mean, low, high = astuple(paired_bootstrap(scores, np.zeros(len(scores)) if others is None else others))
    sign = "" if others is None else "+"
    return f"{100 * mean:{sign}.1f} ({100 * low:{sign}.1f} to {100 * high:{sign}.1f})"


def held_out_set(data, name):
    documents = read_labelled(data / "keyphrases" / f"{name}.jsonl.xz")
    return [document for document in documents if document.split in (None, "test")]


def held_out(data):
    print("| Set | Hybrid | No capitals or punctuation | YAKE | YAKE, single words |")
    for name, language in HELD_OUT.items():
        columns = defaultdict(list)
        for document in held_out_set(data, name):
            transcript = document.transcript
            lists = [
                [entry.text for entry in rank(words, 10)] for words in (transcript, without_marks(transcript))
            ]
            for longest in (3, 1):
                extractor = yake.KeywordExtractor(lan=language, n=longest, top=10)
                lists.append([phrase for phrase, _ in extractor.extract_keywords(transcript.text)])
            for column, found in enumerate(lists):
                columns[column].append(f1(document.keyphrases, found, language=language))
        print(f"| {name} | {' | '.join(map(interval, columns.values()))} |")


def example_f1(document, example, passes):
    logits, shortlist, _ = score(example.description, passes)
    entries = select(example.description, logits, shortlist, text.Exclusions((), text.language_for("en")))
    return f1(document.keyphrases, [entry.text for entry in islice(entries, 10)])


def prepare(data):
    lexicon = load_ranker(None).lexicon
    sets = training_sets(data)
    return [
        (name, doc, examples_for(name, doc, lexicon)) for name, documents in sets.items() for doc in documents
    ]


def folds(prepared, count, without=(), **settings):
    """Each fold's model, with the documents that it has not seen."""

    def fold(document):
        # All the meetings play out one scenario, so they count as one source.
        return zlib.crc32(("ami" if document.id.startswith("ami") else document.source).encode()) % count

    for number in range(count):
        seen = [examples for name, doc, examples in prepared if fold(doc) != number and name not in without]
        unseen = [
            (name, doc, examples) for name, doc, examples in prepared if fold(doc) == number and examples
        ]
        yield fit_passes([example for examples in seen for example in examples], **settings), unseen


def cross_validation(data):
    prepared = prepare(data)
    spoken = [(document, examples[0]) for name, document, examples in prepared if name == "spoken"]
    covered = sum(example.is_keyphrase.sum() for _, example in spoken) / sum(
        len(doc.keyphrases) for doc, _ in spoken
    )
    rate = sum(len(example.is_keyphrase) for _, example in spoken) / sum(
        len(doc.transcript.words) for doc, _ in spoken
    )
    print(f"spoken: {100 * rate:.1f} candidates for 100 words hold {covered:.1%} of the labels")
    scores = defaultdict(lambda: ([], []))
    for passes, unseen in folds(prepared, 5):
        for name, document, examples in unseen:
            rows = [name, f"spoken, {document.id.partition('-')[0]}"] if name == "spoken" else [name]
            for column, example in enumerate(examples if name != "inspec" else ()):
                result = example_f1(document, example, passes)
                for row in rows:
                    scores[row][column].append(result)
    print("| Set | Documents | As written | No capitals or punctuation |")
    for row, (written, bare) in sorted(scores.items()):
        print(f"| {row} | {len(written)} | {interval(written)} | {interval(bare)} |")


def ablation(data):
    prepared, lexicon = prepare(data), load_ranker(None).lexicon
    news = [
        (doc, make_example(doc.transcript, doc.keyphrases, lexicon)) for doc in held_out_set(data, "duc2001")
    ]

    def measure(**settings):
        spoken, by_model = [], []
        for passes, unseen in folds(prepared, 3, members=1, epochs=4, **settings):
            spoken += [
                example_f1(doc, examples[0], passes) for name, doc, examples in unseen if name == "spoken"
            ]
            by_model.append([example_f1(doc, example, passes) if example else 0 for doc, example in news])
        return spoken, np.mean(by_model, axis=0)

    full = measure()
    print(f"| Left out | spoken | duc2001 |\n| nothing | {' | '.join(map(interval, full))} |", flush=True)
    for settings in [{"without": OWN_SETS}, *({"leave_out": signals} for signals in ABLATIONS)]:
        changes = " | ".join(map(interval, measure(**settings), full))
        print(f"| {', '.join(*settings.values())} | {changes} |", flush=True)


if __name__ == "__main__":
    tables = {"held-out": held_out, "cross-validation": cross_validation, "ablation": ablation}
    for table in sys.argv[2:] or tables:
        tables[table](Path(sys.argv[1]))
