"""Phrases that the user never wants listed."""

from collections.abc import Iterable

from earmark.core.records import Transcript, Word
from earmark.text.languages import Language
from earmark.text.tokens import tokenize


class Exclusions:
    """Matches whole phrases, whatever their case, inflection, hyphens or leading article."""

    def __init__(self, phrases: Iterable[str], language: Language) -> None:
        self._language = language
        self._keys = {self._key(phrase) for phrase in phrases} - {""}

    def __contains__(self, phrase: str) -> bool:
        return bool(self._keys) and self._key(phrase) in self._keys

    def __bool__(self) -> bool:
        return bool(self._keys)

    def _key(self, phrase: str) -> str:
        tokens = tokenize(Transcript(tuple(map(Word, phrase.split())), self._language.code))[:]
        if (
            len(tokens) > 1
            and self._language.stop_words.get(self._language.fold(tokens[0].text)) == "article"
        ):
            del tokens[0]
        return "".join(token.key for token in tokens).replace("-", "").lower()
