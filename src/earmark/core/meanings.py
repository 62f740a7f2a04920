"""What an encoder made of a transcript, in the form in which a library takes it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Meanings:
    """Passages, and sentences, lie end to end. Their starts are words, and end with the number of words."""

    encoder: str
    """Its version. Vectors can be compared only with those of the same."""
    passage_starts: "NDArray[Any]"
    passages: "NDArray[Any]"
    """A unit vector for each."""
    sentence_starts: "NDArray[Any]"
    sentences: "NDArray[Any]"
