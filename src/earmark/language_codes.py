"""A language's code, however a file or a user writes it."""

import re
from typing import Any

from earmark.errors import OptionError

_LANGUAGE_TAG = re.compile(r"([a-z]{2})(?:[-_][a-z0-9]+)*")
# OpenAI's hosted Whisper spells the language out, as users do; media files have three-letter codes.
_SPELLED_OUT = {
    "ar": "arabic ara",
    "de": "german deutsch deu ger",
    "en": "english eng",
    "es": "spanish español spa",
    "fr": "french français fra fre",
    "it": "italian italiano ita",
    "ja": "japanese jpn jp",
    "ko": "korean kor kr",
    "nl": "dutch nederlands nld dut",
    "pt": "portuguese português por",
    "ru": "russian rus",
    "zh": "chinese mandarin zho chi cmn cn",
}
_LANGUAGE_NAMES = {name: code for code, names in _SPELLED_OUT.items() for name in names.split()}


def language_code(value: Any) -> str | None:
    """ "en" from "en-US", "en_us" or "English"."""
    name = str(value).strip().lower()
    tag = _LANGUAGE_TAG.fullmatch(name)
    return _LANGUAGE_NAMES.get(name) or (tag[1] if tag else None)


def chosen_language(text: str) -> str:
    """A name that passed for a code would silently get no stop words and no stemmer."""
    code = language_code(text) or str(text).lower()
    if not (code.isascii() and code.isalpha() and len(code) in (2, 3)):
        raise OptionError(f"language must be a code such as en, de or sv, not {text!r}")
    return code
