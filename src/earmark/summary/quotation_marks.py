"""A sentence that is cut from a longer quotation gets the mark that it lacks."""

import re

_PAIRS = ('""', "“”", "«»", "„“", "「」")
_MARK = re.compile(f"[{''.join(_PAIRS)}]")
_CLOSING = {pair[0]: pair[1] for pair in _PAIRS}
_OPENING = {closing: opening for opening, closing in _CLOSING.items()}


def balanced(text: str) -> str:
    unopened, awaited = "", ""
    for found in _MARK.finditer(text):
        mark, before, after = found[0], text[: found.start()][-1:], text[found.end() :][:1]
        clings_back = not after or (bool(before.strip()) and not after.isalnum())
        if awaited.startswith(mark):
            awaited = awaited[1:]
        elif mark in _CLOSING and not (mark in _OPENING and clings_back):
            awaited = _CLOSING[mark] + awaited
        elif not before.isdigit():  # That would be inches.
            unopened = _OPENING[mark] + unopened
    is_reversed = (unopened, awaited) == ("«", "»")  # As in Danish: »so«.
    return text if is_reversed else unopened + text + awaited
