"""What British and American spellings differ in."""

import re

_ENDINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"(?<=\w{3})our(?=(?:s|ed|ing|abl[ey]|ites?|al|hoods?|ful|less|ers?)?\b)", "or"),
        (r"(?<=\w{3}[iy])z(?=(?:e[sdr]?|ers|ing|ations?|ational)\b)", "s"),
        (r"(?<=\w\wt)re(?=s?\b)|(?<=\w[^\Wm]b)re(?=s?\b)", "er"),
        (r"(?<=\w{3}[ea])ll(?=(?:ed|ing|ers?|ors?)\b)", "l"),
        (r"(?<=defen|offen|licen|reten)c(?=e)", "s"),
    ]
]


def one_spelling(word: str) -> str:
    """The same for "colour" and "color", or "organise" and "organize". Give it a word in lower case.

    It takes "-ise", which a stemmer leaves on: "paradize" would be stemmed as "parade" is.
    """
    for pattern, replacement in _ENDINGS:
        word = pattern.sub(replacement, word)
    return word
