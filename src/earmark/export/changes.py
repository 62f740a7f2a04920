"""The places where the words differ from what was heard, as the table and the page list them."""

from collections.abc import Iterator
from typing import NamedTuple

from earmark.core.edits import shown_spans
from earmark.core.records import Edit, Transcript, joined

_MARKS = '.,;:?!"“”()'


class Change(NamedTuple):
    heard: str
    text: str
    is_correction: bool
    """The user asked for it."""


def changes(transcript: Transcript) -> dict[Change, list[tuple[int, int]]]:
    """Each with its spans of words, in order of first appearance."""
    words = transcript.words
    edits = {at: edit for span, edit in shown_spans(transcript) for at in range(*span)}
    found: dict[Change, list[tuple[int, int]]] = {}
    for first, stop in _runs(transcript, edits):
        # Every word of one edit notes all that the edit covers.
        covered = dict.fromkeys((edits.get(at), words[at].heard or "") for at in range(first, stop))
        heard, text = joined(heard for _, heard in covered), joined(word.text for word in words[first:stop])
        is_correction = first in edits and edits[first].author == "user"
        change = Change(_bare(heard), _bare(text), is_correction)
        found.setdefault(change, []).append((first, stop))
    return found


def _runs(transcript: Transcript, edits: dict[int, Edit]) -> Iterator[tuple[int, int]]:
    """Neighbours that were changed for one reason are one change, up to any punctuation."""
    words = transcript.words

    def runs_on(at: int) -> bool:
        if at + 1 == len(words) or words[at + 1].heard is None:
            return False
        edit, following = edits.get(at), edits.get(at + 1)
        if edit and edit is following:
            return True
        is_alike = (edit and (edit.author, edit.rule)) == (following and (following.author, following.rule))
        return is_alike and words[at].text[-1:].isalnum() and not words[at].break_after

    first = 0
    for at, word in enumerate(words):
        if word.heard is None:
            first = at + 1
        elif not runs_on(at):
            yield first, at + 1
            first = at + 1


def _bare(text: str) -> str:
    """The stop of ".NET" stays."""
    return text.rstrip(_MARKS).lstrip(_MARKS.replace(".", ""))
