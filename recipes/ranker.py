"""The hybrid method's ranker, for English and for every other language."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from earmark.phrases.network import Network
from earmark.phrases.ranker import Judges, Passes, RankerModel, save_ranker
from earmark.text.lexicon import shipped_lexicon
from earmark.training.ranker import Example, make_example, shortlist_of
from recipes import subjects
from recipes.labelled_sets import Labelled, as_written, labelled_documents, spoken_documents, varied
from recipes.ranker_judges import Read, fit_fitness, fit_sameness, fit_second, fit_subject
from recipes.ranker_networks import fit_passes
from recipes.teaching import teach, teach_varied

FOLDS = 5


def fit(data: Path, work: Path, model: Path, *, folds: int = FOLDS) -> None:
    """It also leaves in `work` a ranker for each fold of `spoken`, which has not learnt from that fold."""
    rng, documents, spoken = np.random.default_rng(0), labelled_documents(data), spoken_documents(data)
    training, tuning = ([one for one in documents if one.part == part] for part in ("training", "tuning"))
    portable = fit_passes(portable_examples([*training, *tuning, *spoken], rng), rng)
    unread, same = fit_without_encoder(training, rng)
    unseen = read([*tuning, *spoken, *subjects.titled_documents(data, rng)], unread.first, rng)

    def ranker(without_fold: int | None) -> RankerModel:
        def is_kept(document: Labelled) -> bool:
            return document.set != "spoken" or fold_of(document) != without_fold

        kept = [one for one in unseen if is_kept(one.taught.version.document)]
        english, judges = fit_with_encoder(unread, same, kept, rng)
        return RankerModel(english, portable, shipped_lexicon(), judges)

    save_ranker(ranker(None), model, with_lexicon=False)
    for fold in range(folds):
        fold_path(work, fold).parent.mkdir(exist_ok=True)
        save_ranker(ranker(fold), fold_path(work, fold))


def fold_of(document: Labelled) -> int:
    return zlib.crc32(document.source.encode()) // 2 % FOLDS


def fold_path(work: Path, fold: int) -> Path:
    return work / "ranker" / f"fold-{fold}.npz"


def fit_without_encoder(documents: Iterable[Labelled], rng: np.random.Generator) -> tuple[Passes, Network]:
    """The two passes, and the network that tells rewordings. The encoder may have seen these documents."""
    taught = teach_varied(documents, rng)
    return fit_passes([one.example for one in taught], rng), fit_sameness(taught, rng)


def read(documents: Iterable[Labelled], first: Network, rng: np.random.Generator) -> list[Read]:
    """Each document as it is written and, now and then, in another version too."""
    versions = []
    for document in documents:
        other = varied(document, rng)
        versions += [as_written(document), *[other] * (other.transcript is not document.transcript)]
    taught = filter(None, map(teach, versions))
    return [Read(one, shortlist_of(one.example, first, is_read=True)) for one in taught]


def fit_with_encoder(
    unread: Passes, same: Network, documents: Sequence[Read], rng: np.random.Generator
) -> tuple[Passes, Judges]:
    # A title says what the subject is, and nothing of the other phrases.
    whole = [one for one in documents if one.taught.version.document.set != subjects.SET]
    second = fit_second(unread.second, whole, rng)
    judges = Judges(fit_subject(second, documents, rng), fit_fitness(second, documents, rng), same)
    return replace(unread, second=second), judges


def portable_examples(documents: Iterable[Labelled], rng: np.random.Generator) -> list[Example]:
    examples = []
    # Inspec's long compounds are a habit of English that other languages should not learn.
    for document in (one for one in documents if one.set != "inspec"):
        if example := make_example(varied(document, rng).transcript, document.keyphrases, None):
            examples.append(replace(example, weight=document.weight))
    return examples
