"""The hybrid method's ranker, for English and for every other language."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from earmark.text.lexicon import shipped_lexicon
from earmark.training.ranker import Example, make_example
from recipes.labelled_sets import Labelled, varied


def examples_from(
    documents: Iterable[Labelled], rng: np.random.Generator, *, is_english: bool
) -> list[Example]:
    examples = []
    for document in documents:
        transcript = varied(document, rng).transcript
        if example := make_example(
            transcript, document.keyphrases, shipped_lexicon() if is_english else None
        ):
            examples.append(replace(example, weight=document.weight))
    return examples
