"""What each signal and rule of the English ranker is worth: python benchmarks/hybrid_ablation.py DATA

The networks are smaller than the shipped ones and learn from half the documents. They are scored in two
folds, on the documents that the encoder never saw.
"""

import sys
from dataclasses import replace
from itertools import islice
from pathlib import Path
from unittest import mock

import numpy as np
from harness import print_heading, print_row
from hybrid_quality import interval

from earmark.evaluation.metrics import f1, stems
from earmark.phrases import hybrid, scoring, selection, variants
from earmark.phrases.ranker import Judges, RankerModel, load_ranker
from earmark.training.ranker import shortlist_of

sys.path.append(str(Path(__file__).parent.parent))
from recipes.labelled_sets import as_written, labelled_documents, spoken_documents
from recipes.ranker import fold_of
from recipes.ranker_judges import Read, fit_fitness, fit_second, fit_subject
from recipes.ranker_networks import fit_passes
from recipes.teaching import teach, teach_varied

SIGNALS = ("reading", "usage", "grammar", "meaning", "position", "capitals", "rivals")
RULES = {
    "the subject's lead": (scoring, "SUBJECT_WEIGHT", 0),
    "the penalty for junk": (scoring, "JUNK_WEIGHT", 0),
    "learned rewordings": (variants, "LIKELY_SAME", 1),
    "acronyms and spellings": (selection, "group_variants", lambda *_: {}),
    "skipping overlaps": (selection, "_repeats", lambda *_: False),
    "the least score": (hybrid, "LEAST_SCORE", 1e-12),
}


def rankers(examples, unseen, leave_out=()):
    """One for each fold."""
    rng, shipped = np.random.default_rng(0), load_ranker(None)
    unread = fit_passes(examples, rng, members=1, leave_out=leave_out)
    read = [
        Read(one, shortlist_of(one.example, unread.first, is_read="reading" not in leave_out))
        for one in unseen
    ]
    for fold in range(2):
        seen = [one for one in read if fold_of(one.taught.version.document) % 2 != fold]
        second = fit_second(unread.second, seen, rng)
        judges = Judges(fit_subject(second, seen, rng), fit_fitness(second, seen, rng), shipped.judges.same)
        yield RankerModel(replace(unread, second=second), shipped.portable, shipped.lexicon, judges)


def measure(unseen, models):
    """F1@10; whether the subject leads; and the shares of the list that were graded junk, or repeats."""
    columns = [], [], [], []
    for taught in unseen:
        document, description = taught.version.document, taught.example.description
        model = models[fold_of(document) % 2]
        entries = list(islice(hybrid.draw_up(description, scoring.score(description, model), model), 10))
        columns[0].append(f1(document.keyphrases, [entry.text for entry in entries]))
        if document.grades and entries:
            candidates, found = (
                [entry.candidate for entry in entries],
                {stems(entry.text) for entry in entries},
            )
            columns[1].append(float(taught.is_subject[candidates[0]]))
            columns[2].append(np.mean(taught.fit[candidates] == 0))
            repeats = sum(max(0, len(found & set(map(stems, group))) - 1) for group in document.same)
            columns[3].append(repeats / len(entries))
    return columns


def main(data):
    documents = [one for one in labelled_documents(data) if one.set != "inspec" and one.keyphrases]
    training = [one for one in documents if one.part == "training"][::2]
    examples = [one.example for one in teach_varied(training, np.random.default_rng(0))]
    unseen = [*(one for one in documents if one.part == "tuning"), *spoken_documents(data)]
    unseen = list(filter(None, map(teach, map(as_written, unseen))))

    models = list(rankers(examples, unseen))
    full = measure(unseen, models)
    print_heading("Left out", "F1@10", "Subject first", "Junk", "Repeats")
    print_row(f"nothing ({len(unseen)} documents)", *map(interval, full))
    for rule, change in RULES.items():
        with mock.patch.object(*change):
            print_row(rule, *map(interval, measure(unseen, models), full))
    for signal in SIGNALS:
        print_row(signal, *map(interval, measure(unseen, list(rankers(examples, unseen, (signal,)))), full))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
