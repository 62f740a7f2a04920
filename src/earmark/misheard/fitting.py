"""A term as it is written in one place: with the ending, spacing and other parts of what was heard there."""

import re

from earmark.core.records import Transcript
from earmark.misheard.candidates import spelling_of
from earmark.misheard.longer_terms import LongerTerms
from earmark.misheard.names import is_name
from earmark.text import language_for
from earmark.text.respelling import Respelling
from earmark.text.sounds import likeness_of

_LEAST_WITH_ENDING = 0.85
# For each English ending, how the end of a word changes before it.
_ENDINGS = {
    "s": [(r"(?<=[^aeiou])y$", "ie"), (r"(?<=[xz])$|(?<=[cs]h)$", "e")],
    "ed": [(r"(?<=[^aeiou])y$", "i"), ("e$", "")],
    "ing": [(r"(?<=[^e])e$", "")],
}


def fitted(change: Respelling, transcript: Transcript, longer_terms: LongerTerms) -> str:
    heard, term = spelling_of(transcript.words, change), change.text
    longer = longer_terms.completed_by(change)
    if longer.text.lower() != term.lower():
        return longer.text
    if longer.neighbours and term.islower() and change.first and is_name(transcript.words, change.first - 1):
        term = longer.text
    parts, code = heard.split("-"), language_for(transcript.language).code
    likest = max([heard, *parts], key=lambda part: likeness_of(part, term, code))
    if code == "en":
        term = _inflected(term, likest)
    return term if likest == heard else "-".join(term if part == likest else part for part in parts)


def _inflected(term: str, heard: str) -> str:
    """With the ending that was heard, if the rest is much like the term. A name only has a plural."""
    for ending, changes in _ENDINGS.items():
        if heard.endswith(ending) and not term.endswith(("s", ending)) and (term.islower() or ending == "s"):
            stem = term
            for pattern, replacement in changes if term.islower() else ():
                stem = re.sub(pattern, replacement, stem)
            with_ending = likeness_of(heard, stem + ending, "en")
            if with_ending >= _LEAST_WITH_ENDING and with_ending > likeness_of(heard, term, "en"):
                return stem + ending
    return term
