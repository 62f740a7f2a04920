"""English words that mean much the same as those of a query, by the lexicon's vectors."""

from collections.abc import Collection, Sequence

from earmark.library.snippets import Span, Stretch
from earmark.text import language_for
from earmark.text.hashing import hash_words
from earmark.text.lexicon import shipped_lexicon

_LIKENESS = 0.6
"""Of "lawyer" and "attorney" it is 0.86, and of "guitar" and "piano" 0.45."""


def synonyms_in(stretch: Stretch, terms: Sequence[str], asked: Collection[str]) -> list[list[Span]]:
    """For each of the terms. Those that were `asked` for stand only for themselves."""
    stop_words = language_for("en").stop_words
    said = list(
        {part.term for part in stretch.parts("en")[0] if part.spelling not in stop_words} - set(asked)
    )
    vectors = shipped_lexicon().meanings(hash_words([*terms, *said])[:, 0])
    is_alike = vectors[: len(terms)] @ vectors[len(terms) :].T >= _LIKENESS
    return [
        sorted(span for at in row.nonzero()[0] for span in stretch.find([said[at]], "en")) for row in is_alike
    ]
