"""The hybrid method's ranker, for English and for every other language."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from earmark import transcripts
from earmark.core.records import Transcript
from earmark.evaluation.datasets import LabelledDocument, read_labelled
from earmark.phrases.ranker import RankerModel, save_ranker
from earmark.system import files
from earmark.text.lexicon import Lexicon, shipped_lexicon
from earmark.training.ranker import Example, make_example
from recipes.ranker_networks import fit_passes

LABELS = Path(__file__).with_name("ranker_labels.jsonl")
"""Keyphrases that a language model chose for this project, for stretches of texts in the data folder."""
WEIGHTS = {"spoken": 1.5, "podcasts": 1.0, "news": 1.0, "textbooks": 1.0, "inspec": 0.3}
"""The weight of each set's documents."""
_TEXTS = {
    "podcasts": "corpus/podcasts-*",
    "news": "keyphrases/kpcrowd.*",
    "textbooks": "keyphrases/openstax.*",
}


def training_sets(data: Path) -> dict[str, list[LabelledDocument]]:
    def labelled(name: str) -> list[LabelledDocument]:
        return read_labelled(data / "keyphrases" / f"{name}.jsonl.xz")

    sets = {
        "spoken": labelled("spoken"),
        "inspec": [document for document in labelled("inspec") if document.split != "test"],
        **{name: _own_set(name, data) for name in _TEXTS},
    }
    return {
        name: [
            replace(document, transcript=replace(document.transcript, language="en"))
            for document in documents
        ]
        for name, documents in sets.items()
    }


def _own_set(name: str, data: Path) -> list[LabelledDocument]:
    labels = {row["id"]: row for row in files.read_json_lines(LABELS) if row["set"] == name}
    documents = []
    for path in sorted(data.glob(_TEXTS[name])):
        for record in files.read_json_lines(path):
            if row := labels.get(record.get("id") or record["title"].partition(":")[0]):
                transcript = transcripts.from_text(" ".join(record["text"].split()[slice(*row["words"])]))
                documents.append(
                    LabelledDocument(row["id"], transcript, tuple(row["keyphrases"]), row["source"])
                )
    return documents


def without_marks(transcript: Transcript) -> Transcript:
    """The words as a recogniser that writes no capitals or punctuation would give them."""
    words = (
        replace(word, text=re.sub(r"^\W+|[^\w+#%]+$", "", word.text.lower())) for word in transcript.words
    )
    return replace(transcript, words=tuple(replace(word, break_after=False) for word in words if word.text))


def examples_for(name: str, document: LabelledDocument, lexicon: Lexicon | None) -> list[Example]:
    """The document as it is and, if it is like speech, without capitals and punctuation too."""
    # Inspec's long compounds are a habit of English that other languages should not learn.
    if name == "inspec" and lexicon is None:
        return []
    versions = [document.transcript]
    if name != "inspec":
        versions.append(without_marks(document.transcript))
    examples = (make_example(version, document.keyphrases, lexicon) for version in versions)
    return [replace(example, weight=WEIGHTS[name]) for example in examples if example]


def fit_ranker(sets: Mapping[str, Sequence[LabelledDocument]], lexicon: Lexicon) -> RankerModel:
    english, portable = (
        fit_passes(
            [
                example
                for name in sets
                for document in sets[name]
                for example in examples_for(name, document, known)
            ],
        )
        for known in (lexicon, None)
    )
    return RankerModel(english, portable, lexicon)


def fit(data: Path, work: Path, model: Path) -> None:
    ranker = fit_ranker(training_sets(data), shipped_lexicon())
    save_ranker(ranker, model, with_lexicon=False)
