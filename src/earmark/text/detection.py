"""Tell the language that most of a transcript is in."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import chain
from tempfile import gettempdir
from typing import Any

from earmark.core.records import Transcript, Word, joined
from earmark.system.writing import writing_to
from earmark.text.languages import (
    UNKNOWN,
    bare_word,
    common_word_weights,
    common_words,
    fold,
    language_for,
    list_code_of,
)
from earmark.text.stretches import find_stretches

_SAMPLES, _SAMPLE_WORDS = 25, 40
_SAMPLE_LETTERS = 400
_ENGLISH_STOP_SHARE = 0.35
_ENGLISH_LEAD = 6.0
"""One or two shared words, such as "die" or "a", are too little to leave the default for. In nats."""
_FEW_WORDS = 8
_COMMON_WORD_WEIGHT = 2.0
_UNLISTED_COST = 8.0
"""In nats: a short text is more likely in a major language than in its small neighbour."""
# The identifier's names for varieties that Earmark treats as one language.
_VARIETIES = {"ary": "ar", "arz": "ar", "wuu": "zh", "yue": "zh", "pcm": "en", "hbo": "he", "grc": "el"}


def detect_language(transcript: Transcript) -> str:
    """An ISO 639-1 code, judged from passages throughout, or "und". A few plain words count as English."""
    words = transcript.words
    step = max(_SAMPLE_WORDS, len(words) // _SAMPLES)
    samples = [words[at : at + _SAMPLE_WORDS] for at in range(0, len(words), step)]
    unsure = [sample for sample in samples if not _is_plain_english([word.text for word in sample])]
    sampled = list(chain.from_iterable(samples))
    votes = Counter({"en": _letters(sampled) - sum(map(_letters, unsure))})
    # The identifier takes almost half a second to load, which most transcripts can do without.
    if 2 * votes["en"] >= _letters(sampled):
        return "en"
    for sample in unsure:
        votes[_identify([word.text for word in sample])] += _letters(sample)
    # A passage in two languages may have voted for the lesser.
    shares: Counter[str] = Counter()
    for start, stop, language in find_stretches(sampled, language_for(votes.most_common(1)[0][0])):
        shares[language.code] += _letters(sampled[start:stop])
    return shares.most_common(1)[0][0]


def _letters(words: Sequence[Word]) -> int:
    return sum(letter.isalpha() for word in words for letter in word.text)


def _common_word_scores(words: Sequence[str]) -> dict[str, float]:
    scores: dict[str, float] = {}
    for word, count in Counter(bare_word(fold(word)) for word in words).items():
        for code, weight in common_word_weights().get(word, {}).items():
            scores[code] = scores.get(code, 0) + weight * math.sqrt(count)
    return scores


def _is_plain_english(sample: Sequence[str]) -> bool:
    words = [word for word in map(bare_word, map(fold, sample)) if word[:1].isalpha()]
    plain = [word for word in words if word.isascii()]
    scores = _common_word_scores(words)
    lead = scores.pop("en", 0) - max(scores.values(), default=0)
    if len(set(words)) < _FEW_WORDS and len(plain) == len(words):
        return lead > -_ENGLISH_LEAD
    stop_words = sum(map(language_for("en").is_stop, plain))
    return (
        lead > _ENGLISH_LEAD
        and stop_words >= _ENGLISH_STOP_SHARE * len(words)
        and len(plain) > 0.9 * len(words)
    )


def _identify(sample: Sequence[str]) -> str:
    """Letter sequences tell 139 languages apart, and the commonest words steady them on a short text."""
    common = _common_word_scores(sample)
    listed = {*common_words(), "zh", "ja"}
    scores: dict[str, float] = {}
    for label, score in _identifier().rank(joined(sample)[:_SAMPLE_LETTERS].lower()):
        code = _VARIETIES.get(label, label)
        scores.setdefault(code, score - _UNLISTED_COST * (list_code_of(code) not in listed))
    best = max(scores, key=scores.__getitem__)
    # Only languages that have a list can be compared by it.
    if list_code_of(best) in listed:
        rivals = [code for code in scores if list_code_of(code) in listed]
        best = max(rivals, key=lambda c: scores[c] + _COMMON_WORD_WEIGHT * common.get(list_code_of(c), 0))
    return best if len(best) == 2 else UNKNOWN


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # type: ignore[import-untyped]

    with writing_to(f"the working files in {gettempdir()}"):  # It unpacks its model there.
        return LanguageIdentifier.from_model_file(MODEL_FILE)
