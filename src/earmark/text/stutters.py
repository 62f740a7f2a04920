"""Stutters and false starts that show only beside the words around them."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from earmark.text.arrays import Flags, first_seen, following
from earmark.text.pieces import Piece, make_piece
from earmark.text.placing import Placed

_ECHO = re.compile(r"([^\W\d_]{1,3})-(\1[^\W\d_].*)", re.IGNORECASE)
# What may stand before its own letters in a true compound: "re-read", "co-conspirator", "pre-press".
_PREFIXES = frozenset({"bi", "co", "de", "ex", "mid", "mis", "neo", "non", "pre", "pré", "re", "sub", "tri"})


def without_stutters(placed: Placed) -> Placed:
    """Read "b-budget" as "budget". It has the shape of "t-test", so the rest of the text must decide."""
    echoes = {number: echo for number, piece in enumerate(placed.pieces) if (echo := _echo(piece))}
    if not echoes:
        return placed
    said: Counter[str] = Counter()
    for piece, times in zip(placed.pieces, np.bincount(placed.piece).tolist(), strict=False):
        said[piece.key] += times
    is_verbatim = any(piece.stuttered or piece.folded in piece.language.fillers for piece in placed.pieces)
    pieces = list(placed.pieces)
    for number, echo in echoes.items():
        whole, plain = pieces[number], make_piece(echo[2], pieces[number].language)
        # A compound such as "T-tubule" or "X-axis" has a capital; a stutter has one only to open a sentence.
        is_slip = said[whole.key] == 1 and (said[plain.key] > 0 or (is_verbatim and echo[1].islower()))
        if plain.is_stop or is_slip or said[plain.key] > said[whole.key]:
            pieces[number] = whole._replace(
                text=plain.text, folded=plain.folded, key=plain.key, is_stop=plain.is_stop
            )
    return replace(placed, pieces=pieces)


def _echo(piece: Piece) -> re.Match[str] | None:
    """A piece whose letters before a hyphen are the start of what follows, and is no known compound."""
    echo = _ECHO.fullmatch(piece.text)
    if echo is None or echo[1].lower() in _PREFIXES:
        return None
    is_name = len(echo[1]) > 1 and echo[2].istitle()
    return None if is_name or piece.key in map(piece.language.stem, piece.language.compounds) else echo


def false_starts(placed: Placed) -> Flags:
    """Pieces that are said again at once: "the the", or "bud- budget"."""
    pieces = placed.pieces
    spellings = first_seen([*(piece.text for piece in pieces), *(piece.folded for piece in pieces)])
    written, folded = placed.each(spellings[: len(pieces)]), placed.each(spellings[len(pieces) :])
    # The second is in lower case, which spares a name such as "Bora Bora".
    repeated = (following(written, -1) == folded) & ~placed.ends_run & ~placed.where(lambda p: p.glued)
    for place in np.flatnonzero(placed.where(lambda piece: piece.cut_off)[:-1]).tolist():
        fragment, word = pieces[placed.piece[place]], pieces[placed.piece[place + 1]]
        repeated[place] |= word.folded.startswith(fragment.folded) and word.key != fragment.key
    return np.asarray(repeated)
