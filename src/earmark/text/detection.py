"""Tell a transcript's language from its script and its commonest words."""

import math
import re
from collections import Counter
from functools import cache

from earmark.records import Transcript
from earmark.text.languages import UNKNOWN, common_words, fold, language_for

_SAMPLE = 600
_SCRIPTS = {
    "ja": "[\u3040-\u30ff]",
    "zh": "[\u4e00-\u9fff]",
    "ko": "[\uac00-\ud7af]",
    "th": "[\u0e00-\u0e7f]",
}
_PUNCTUATION = ".,;:!?¿¡\"'“”„«»()…।،"
# Running text in a listed language draws a quarter or more of its words from that language's list.
_LEAST_COVERAGE = 0.12
_ENOUGH_WORDS = 40


def detect_language(transcript: Transcript) -> str:
    """An ISO 639-1 code, judged from words throughout, or "und". A few plain words count as English."""
    step = max(1, len(transcript.words) // _SAMPLE)
    words = [fold(word.text).strip(_PUNCTUATION) for word in transcript.words[::step]]
    words = [word for word in words if word and not word[0].isdigit()]
    text = "".join(words)
    if not text.isascii() and (code := _by_script(text)):
        return code
    english = language_for("en")
    if (
        sum(map(english.is_stop, words)) >= 0.45 * len(words)
        and text.isascii()
        and len(words) > _ENOUGH_WORDS
    ):
        return "en"

    counts = Counter(words)
    scores = {
        code: sum(weights[word] * math.sqrt(counts[word]) for word in counts.keys() & weights.keys())
        for code, weights in _weights().items()
    }
    # One or two shared words, such as "die" or "a", are too little to leave the default for.
    scores["en"] += 6.0 if text.isascii() else 0.0
    best = max(scores, key=scores.__getitem__)
    known = sum(counts[word] for word in counts.keys() & _weights()[best].keys())
    if not scores[best] or (len(counts) >= _ENOUGH_WORDS and known < _LEAST_COVERAGE * len(words)):
        return UNKNOWN
    return {"nb": "no", "fil": "tl", "sh": "hr"}.get(best, best)


def _by_script(text: str) -> str | None:
    shares = {code: len(re.findall(letters, text)) / len(text) for code, letters in _SCRIPTS.items()}
    if sum(shares.values()) < 0.2:
        return None
    # Japanese has more kanji than kana at times, but Chinese has no kana.
    return "ja" if shares["ja"] > 0.1 * shares["zh"] else max(shares, key=shares.__getitem__)


@cache
def _weights() -> dict[str, dict[str, float]]:
    """By Zipf's law, how much likelier each listed word is than one just off the list, as a logarithm."""
    return {
        code: {word: math.log(3 * len(words) / (place + 5)) for place, word in enumerate(words)}
        for code, words in common_words().items()
    }
