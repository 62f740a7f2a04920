"""Words as the encoder's pieces."""

import re
import unicodedata
from collections.abc import Sequence

_PARTS = re.compile(r"[^\W_]+|\S")
_MOST_PIECES = 8
_LONGEST_PIECE = 18


class WordPieces:
    """BERT's WordPiece, for words that are already cut and folded.

    The `tokenizers` library changed its interface at 1.0, and recognisers that users install beside Earmark
    pin it to one side or the other.
    """

    def __init__(self, vocabulary: Sequence[str]) -> None:
        self.numbers = {piece: number for number, piece in enumerate(vocabulary)}

    def of(self, word: str) -> list[int]:
        letters = unicodedata.normalize("NFD", word.replace("’", "'"))
        plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
        parts = _PARTS.findall(plain[: _MOST_PIECES * _LONGEST_PIECE])
        return [piece for part in parts for piece in self._cut(part)][:_MOST_PIECES] or self._cut("[UNK]")

    def _cut(self, part: str) -> list[int]:
        """The longest known piece first, again and again."""
        pieces, prefix = [], ""
        while part:
            lengths = range(min(len(part), _LONGEST_PIECE), 0, -1)
            length = next((length for length in lengths if prefix + part[:length] in self.numbers), 0)
            if not length:
                return [self.numbers["[UNK]"]]
            pieces.append(self.numbers[prefix + part[:length]])
            part, prefix = part[length:], "##"
        return pieces
