"""Extractor's parameters, tuned by GenEx on half of the sources. The other half is kept for scoring."""

import zlib
from pathlib import Path

from earmark.evaluation.datasets import LabelledDocument, read_labelled
from earmark.phrases.extractor_parameters import save_parameters
from earmark.training.genex import TRIALS, tune

_EACH = 40


def in_first_half(document: LabelledDocument) -> bool:
    return zlib.crc32(document.source.encode()) % 2 == 0


def sample(documents: list[LabelledDocument], size: int) -> list[LabelledDocument]:
    return documents[:: max(1, len(documents) // size)][:size]


def fit(data: Path, work: Path, model: Path, *, trials: int = TRIALS) -> None:
    spoken, openstax, inspec = (
        read_labelled(data / "keyphrases" / f"{name}.jsonl.xz") for name in ("spoken", "openstax", "inspec")
    )
    documents = [
        *filter(in_first_half, spoken),
        *sample(list(filter(in_first_half, openstax)), _EACH),
        *sample([document for document in inspec if document.split == "train"], _EACH),
    ]
    save_parameters(tune(documents, seed=0, trials=trials), model)
