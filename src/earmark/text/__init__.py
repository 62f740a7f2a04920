"""From a transcript's words to tokens that can be counted and compared, in any language."""

from typing import TYPE_CHECKING

from earmark.core.lazy import lazy_names

if TYPE_CHECKING:
    from earmark.text.detection import detect_language
    from earmark.text.exclusions import Exclusions
    from earmark.text.languages import Language, language_for
    from earmark.text.mentions import join_tokens, mention
    from earmark.text.tokens import Token, Tokens
    from earmark.text.view import TextView, tokenize, tokenize_phrase, view_of

__all__ = [
    "Exclusions",
    "Language",
    "TextView",
    "Token",
    "Tokens",
    "detect_language",
    "join_tokens",
    "language_for",
    "mention",
    "tokenize",
    "tokenize_phrase",
    "view_of",
]
__getattr__ = lazy_names(
    __name__,
    {
        "detection": ["detect_language"],
        "exclusions": ["Exclusions"],
        "languages": ["Language", "language_for"],
        "mentions": ["join_tokens", "mention"],
        "tokens": ["Token", "Tokens"],
        "view": ["TextView", "tokenize", "tokenize_phrase", "view_of"],
    },
)
