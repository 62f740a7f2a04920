"""Leaning toward the user's vocabulary, by going back to the sound of the words that resemble a term.

A term is tried only in place of words that sound like it, so it is never inserted. One logistic regression
says from the text whether the sound is worth asking, and a second decides. `recipes/biasing.py` fits both.
"""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.core.edits import without_overlaps
from earmark.core.records import Transcript, Word
from earmark.misheard.forest import sigmoid
from earmark.misheard.rescoring import AcousticRescorer, Context, Question
from earmark.recognition.protocol import TokenCounter
from earmark.text import Language, language_for
from earmark.text.frequencies import zipf_frequencies
from earmark.text.respelling import Respelling, bare, vocabulary_of
from earmark.text.sounds import likeness, sounds_of
from earmark.text.unspaced import is_unspaced

SHIPPED = Path(__file__).parent.parent / "data" / "biasing.json"
WORTH_ASKING = -3.5
"""A logit. Each question costs about as much as six seconds of recognition."""

_ACCEPTED = 1.0  # A logit: 73%, near the chance from which a repair is made.
_LEAST_LIKENESS, _LEAST_LIKENESS_WHEN_SURE = 0.62, 0.88
_CONTEXT = Context(words_before=14, reach=7.0, strongest_logit=25.0)
_LEAST_CONFIDENCE = 0.02
_MOST_EXTRA_TOKENS = 3

Features = dict[str, NDArray[np.float64]]


class Weights(NamedTuple):
    """By the names of the features."""

    asking: dict[str, float]
    deciding: dict[str, float]


def supported_by_sound(
    transcript: Transcript, terms: Sequence[str], rescorer: AcousticRescorer
) -> list[tuple[Respelling, float]]:
    """The respellings that the sound bears out, likeliest first, each with its probability."""
    if not isinstance(rescorer.rescorer, TokenCounter) or not (changes := candidates(transcript, terms)):
        return []
    weights = load_weights()
    is_asked = logits(weights.asking, text_features(transcript, changes)) > WORTH_ASKING
    if not (changes := list(compress(changes, is_asked))):
        return []
    scores = logits(weights.deciding, sound_features(transcript, changes, rescorer))
    accepted = (row for row in np.argsort(-scores, kind="stable") if scores[row] > _ACCEPTED)
    return [(changes[row], round(float(sigmoid(scores[row])), 4)) for row in accepted]


def candidates(transcript: Transcript, terms: Sequence[str]) -> list[Respelling]:
    """What differs only in capitals is not for the sound to decide."""
    language, words = language_for(transcript.language), transcript.words
    if is_unspaced(language):
        return []
    alikes = vocabulary_of(tuple(terms), language).sound_alikes(
        [word.text for word in words], _LEAST_LIKENESS
    )
    by_term = defaultdict(list)
    for change in alikes:
        by_term[change.text.lower()].append(change)
    # A term also resembles its sound-alike with a neighbour added. Only the likest span is tried.
    likest = (change for rivals in by_term.values() for change in without_overlaps(rivals))
    return [
        _capitalised(change, words)
        for change in likest
        if change.text.lower() != bare(words[change.first].text).lower()
        and _is_open_to(words[change.first : change.last], change)
    ]


def text_features(transcript: Transcript, changes: Sequence[Respelling]) -> Features:
    language, words = language_for(transcript.language), transcript.words
    counts = Counter(language.stem(bare(word.text)) for word in words)
    rows = [_describe(change, words[change.first : change.last], counts, language) for change in changes]
    return _columns(rows)


def sound_features(
    transcript: Transcript, changes: Sequence[Respelling], rescorer: AcousticRescorer
) -> Features:
    """Rivals for the same words share a question."""
    rivals = defaultdict(list)
    for change in changes:
        rivals[change.first, change.last].append(change)
    questions = [
        Question(first, [one.text for one in some], last - first) for (first, last), some in rivals.items()
    ]
    answers = rescorer.logits(transcript, questions, _CONTEXT)
    by_change = {
        change: answer
        for some, its_answers in zip(rivals.values(), answers, strict=True)
        for change, answer in zip(some, its_answers, strict=True)
    }
    counter = rescorer.rescorer
    assert isinstance(counter, TokenCounter)
    rows = []
    for change in changes:
        heard = transcript.words[change.first : change.last]
        rows.append(
            {
                "sound": by_change[change],
                "likeness": change.likeness,
                "surprisal": _surprisal(heard),
                "extra_tokens": min(counter.count_tokens(change.text) - 1, _MOST_EXTRA_TOKENS),
                "spelt_by_ear": counter.count_tokens(" ".join(bare(word.text) for word in heard))
                > len(heard),
            }
        )
    return _columns(rows)


def logits(weights: dict[str, float], features: Features) -> NDArray[np.float64]:
    return np.asarray(sum(weight * features[name] for name, weight in weights.items()))


@cache
def load_weights(path: Path = SHIPPED) -> Weights:
    return Weights(**json.loads(path.read_bytes()))


def _describe(
    change: Respelling, heard: Sequence[Word], counts: Counter[str], language: Language
) -> dict[str, float]:
    forms, term = [bare(word.text) for word in heard], change.text.lower().split()
    sounds = sounds_of([" ".join(forms), change.text], language.code)
    heard_zipf = min(zipf_frequencies(forms, language.list_code))
    return {
        "likeness": change.likeness,
        # Only the differing words of a longer term are changed. That the others match is evidence too.
        "likeness_from_context": change.likeness - likeness(sounds[:1], sounds[1:])[0, 0],
        "homophone": change.likeness == 1,
        "surprisal": _surprisal(heard),
        "heard_zipf": heard_zipf,
        "stop_word_at_edge": language.is_stop(forms[0]) or language.is_stop(forms[-1]),
        "term_zipf": min(zipf_frequencies(term, language.list_code)),
        "term_count": np.log1p(min(counts[language.stem(word)] for word in term)),
    }


def _columns(rows: Sequence[dict[str, float]]) -> Features:
    return {name: np.array([row[name] for row in rows], float) for name in rows[0]} | {
        "bias": np.ones(len(rows))
    }


def _confidence(words: Sequence[Word]) -> float:
    return math.prod(1.0 if word.confidence is None else word.confidence for word in words)


def _surprisal(words: Sequence[Word]) -> float:
    return -math.log(max(_confidence(words), _LEAST_CONFIDENCE))


def _is_open_to(heard: Sequence[Word], change: Respelling) -> bool:
    """The words must be one speaker's, with times. The surer they are, the more alike a term must sound."""
    least = _LEAST_LIKENESS + (_LEAST_LIKENESS_WHEN_SURE - _LEAST_LIKENESS) * _confidence(heard)
    is_timed = all(word.start is not None and word.end is not None for word in heard)
    return change.likeness >= least and is_timed and len({word.speaker for word in heard}) == 1


def _capitalised(change: Respelling, words: Sequence[Word]) -> Respelling:
    """With a capital where a sentence starts."""
    opens = change.first == 0 or words[change.first - 1].text.endswith((".", "?", "!"))
    is_capital = opens and words[change.first].text[0].isupper() and change.text.islower()
    return change._replace(text=change.text.capitalize()) if is_capital else change
