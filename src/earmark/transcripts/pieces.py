"""Join a recogniser's pieces into whole words. A piece that opens a word starts with a space."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from earmark.core.scripts import UNSPACED_TEXT
from earmark.transcripts.values import Draft

_UNSPACED = re.compile(f"[{UNSPACED_TEXT}]")
_MARKS_AFTER = re.compile(r"[^\w\s]{1,4}(?=\s|$)|[。，、！？；：]")
_REACH = 40
_LONGEST_WORD = 200


def spell_as(pieces: Sequence[Draft], text: str) -> None:
    """Give pieces the spaces, capitals and punctuation of the running text, which bare words lack."""
    if [piece.text.strip() for piece in pieces] == text.split():
        for piece in pieces:
            piece.text = " " + piece.text.strip()
        return
    folded = text.lower() if len(text.lower()) == len(text) else text
    position = 0
    previous: Draft | None = None
    for piece in pieces:
        if not (bare := piece.text.strip()):
            continue
        limit = position + len(bare) + _REACH
        found = folded.find(bare.lower() if folded is not text else bare, position, limit)
        between = text[position : max(found, position)]
        follows = found >= 0 and not any(map(str.isalnum, between))
        stands_alone = (
            found > 0
            and text[found - 1].isspace()
            and not text[found + len(bare) : found + len(bare) + 1].isalnum()
        )
        if (
            previous
            and (marks := _MARKS_AFTER.match(text, position))
            and not (follows and marks.end() > found)
        ):
            previous.text += marks[0]
            between = between[len(marks[0]) :]
        previous = piece if follows or stands_alone else None
        if previous:
            opens = not follows or not position or any(map(str.isspace, between))
            lead = " " + re.split(r"\s", between)[-1] if opens else between
            position = found + len(bare)
            piece.text = lead + text[found:position]
    if previous and (marks := _MARKS_AFTER.match(text, position)):
        previous.text += marks[0]


def join_pieces(pieces: Iterable[Draft]) -> list[Draft]:
    words: list[Draft] = []
    for piece in pieces:
        if not (words and _continues(words[-1], piece)):
            words.append(piece)
            continue
        word = words[-1]
        word.text += piece.text
        word.ends_cue, word.break_after = piece.ends_cue, piece.break_after
        if any(map(str.isalnum, piece.text)):
            word.start = piece.start if word.start is None else word.start
            word.end = word.end if piece.end is None else piece.end
            known = (share for share in (word.confidence, piece.confidence) if share is not None)
            word.confidence = min(known, default=None)
    return words


def _continues(word: Draft, piece: Draft) -> bool:
    if not piece.text[:1].strip() or not word.text[-1:].strip():
        return False
    last = word.text[-_LONGEST_WORD:].rpartition(" ")[2]
    if len(last) >= _LONGEST_WORD or piece.speaker not in (None, word.speaker):
        return False
    if unicodedata.category(piece.text[0]).startswith("M"):
        return True
    # In these scripts nothing starts with a space, and each piece keeps its own time.
    if _UNSPACED.match(piece.text) or _UNSPACED.match(last[-1]):
        return False
    new_sentence = piece.text[0].isupper() and (
        " " in piece.text.strip() or (last[-1] in ".?!" and len(last) > 4)
    )
    return not new_sentence
