"""A language's code, however a file or a user writes it."""

import re
from collections.abc import Collection
from typing import Any

from earmark.core.errors import OptionError

_LANGUAGE_TAG = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]+)*")
_SAME_LANGUAGE = 5  # In CLDR's distances between languages.
_NO_LANGUAGE = ("und", "mul", "mis", "zxx")
# OpenAI's hosted Whisper spells the language out, as users do.
_SPELLED_OUT = {
    "ar": "arabic",
    "de": "german deutsch",
    "en": "english",
    "es": "spanish español",
    "fr": "french français",
    "it": "italian italiano",
    "ja": "japanese jp",
    "ko": "korean kr",
    "nl": "dutch nederlands",
    "pt": "portuguese português",
    "ru": "russian",
    "zh": "chinese mandarin cn",
}
_LANGUAGE_NAMES = {name: code for code, names in _SPELLED_OUT.items() for name in names.split()}


def language_code(value: Any) -> str | None:
    """ "en" from "en-US", "en_us" or "English"."""
    name = str(value).strip().lower()
    if name in _LANGUAGE_NAMES:
        return _LANGUAGE_NAMES[name]
    tag = _LANGUAGE_TAG.fullmatch(name)
    if not tag or tag[1] in _NO_LANGUAGE:
        return None
    if len(tag[1]) == 2:
        return tag[1]
    import langcodes

    # Media files have three-letter codes, even for languages that have one of two.
    language = langcodes.Language.get(tag[1]).prefer_macrolanguage()
    return language.language if language.is_valid() else None


def nearest_code(code: str, choices: Collection[str]) -> str | None:
    """The choice that names the same language, if need be by an older or wider code, as "no" does "nb"."""
    if code in choices:
        return code
    import langcodes

    return langcodes.closest_supported_match(code, list(choices), max_distance=_SAME_LANGUAGE)


def chosen_language(text: str) -> str:
    """A name that passed for a code would silently get no stop words and no stemmer."""
    if (code := language_code(text)) is None:
        raise OptionError(f"language must be a code such as en, de or sv, not {text!r}")
    return code
