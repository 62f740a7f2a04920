"""Read plain text."""

import re

from earmark.records import Transcript, Word


def from_text(text: str) -> Transcript:
    words: list[Word] = []
    for paragraph in re.split(r"\n\s*\n", text):
        if parts := paragraph.split():
            words += map(Word, parts[:-1])
            words.append(Word(parts[-1], break_after=True))
    return Transcript(tuple(words))
