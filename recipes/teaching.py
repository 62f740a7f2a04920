"""A document's labels, as what each of its candidates should be taken for."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from earmark.phrases.description import describe
from earmark.text import TextView
from earmark.text.arrays import Array
from earmark.text.lexicon import shipped_lexicon
from earmark.training.ranker import Example, candidates_named
from recipes.labelled_sets import SPLICED, Labelled, Version, varied

UNKNOWN = -1.0
"""A target that nobody labelled."""
JUNK = ("generic", "fragment", "boilerplate", "misheard")


@dataclass(frozen=True)
class Taught:
    version: Version
    example: Example
    is_subject: Array
    is_as_good: Array
    """The labeller did not choose it, but found it as good as those that it did."""
    only_aside: Array
    """It is said only in what was spliced in."""
    fit: Array
    """One for a topic, zero for junk, or `UNKNOWN`."""


def teach(version: Version) -> Taught | None:
    """None if the document has no English candidates."""
    document, description = version.document, describe(TextView(version.transcript), shipped_lexicon())
    if description is None or description.vectors is None:
        return None
    candidates = description.candidates
    only_aside = candidates.highest(version.origins[description.tokens.word[candidates.first]]) == SPLICED

    def graded(*grades: str) -> Array:
        return candidates_named(
            description, (one for grade in grades for one in document.grades.get(grade, ()))
        )

    is_keyphrase = candidates_named(description, document.keyphrases) & ~only_aside
    # Labels with no graded phrases beside them would teach that everything is fit.
    is_topic = (is_keyphrase | graded("as_good", "acceptable")) & bool(document.grades)
    is_junk = graded(*JUNK) | only_aside | (not document.keyphrases)
    return Taught(
        version,
        Example(description, is_keyphrase, document.weight),
        candidates_named(description, document.keyphrases[:1] if document.set != "inspec" else ()),
        graded("as_good"),
        only_aside,
        np.select([is_topic, is_junk], [1, 0], UNKNOWN),
    )


def teach_varied(documents: Iterable[Labelled], rng: np.random.Generator) -> list[Taught]:
    return list(filter(None, (teach(varied(document, rng)) for document in documents)))
