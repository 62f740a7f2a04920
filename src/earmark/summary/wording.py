"""A transcript's words as the rules for quoting see them."""

from dataclasses import dataclass

from earmark.text import TextView
from earmark.text.languages import fold
from earmark.text.pieces import ends_sentence

_CLINGING = "\"'“”‘’„«»()[]{}<>*_.,;:!?¿¡…-–—、，。！？；：「」"


@dataclass(frozen=True)
class Wording:
    """Each list has an item for each word."""

    written: list[str]
    bare: list[str]
    """In lower case, without the punctuation that clings to it."""
    kinds: list[str | None]
    """The class of a stop word, such as "pronoun"."""
    is_english: bool

    @classmethod
    def of(cls, view: TextView) -> "Wording":
        written = [word.text for word in view.transcript.words]
        bare_of = {text: fold(text).strip(_CLINGING) for text in set(written)}
        bare = [bare_of[text] for text in written]
        return cls(written, bare, list(map(view.language.stop_words.get, bare)), view.language.code == "en")

    def has_comma(self, place: int) -> bool:
        return self.written[place].endswith((",", "、", "，"))

    def is_marked(self, place: int) -> bool:
        """Punctuation follows the word."""
        return self.written[place].endswith((",", ";", ":", "-", "–", "—")) or self.closes(place)

    def closes(self, place: int) -> bool:
        return ends_sentence(self.written[place].rstrip("\"'”’»)]」")[-1:])
