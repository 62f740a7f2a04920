"""Which of the words that sound like a term are worth weighing against it."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from earmark.core.edits import without_overlaps
from earmark.core.records import Transcript, Word
from earmark.misheard.longer_terms import letters
from earmark.misheard.names import opens_sentence
from earmark.text import Language, language_for
from earmark.text.frequencies import zipf_frequencies
from earmark.text.respelling import Respelling, bare, vocabulary_of
from earmark.text.sounds import likeness_of, said_by_letter
from earmark.text.unspaced import is_unspaced

KNOWN_ZIPF = 3.0

_LEAST_IF_SURE, _LEAST_IF_DOUBTED = 0.64, 0.5
_DOUBT_IF_UNKNOWN = 0.6
_SHORT_VOCABULARY = 40
_PER_TENFOLD, _MOST_FOR_LENGTH = 0.08, 0.2
_LEAST_WORD_LIKENESS = 0.4
_STOP_WORD_COST = 0.1
"""In likeness. A stop word beside a sound-alike was most likely said as well."""


def sound_alikes(
    transcript: Transcript, terms: Sequence[str], least: float | None = None
) -> list[Respelling]:
    """With no `least` likeness, it is the lower the more doubtful the words and the shorter the vocabulary.

    Initials are compared as they are said, unless they may be part of a term.
    """
    language, texts = language_for(transcript.language), [word.text for word in transcript.words]
    if language.code == "en":
        listed = " ".join(map(letters, terms))
        said = {text: text if letters(bare(text)) in listed else said_by_letter(text) for text in set(texts)}
        texts = [said[text] for text in texts]
    vocabulary = vocabulary_of(tuple(terms), language)
    if least is not None:
        return vocabulary.sound_alikes(texts, least)
    is_unknown = np.array(zipf_frequencies(map(bare, texts), language.list_code)) < KNOWN_ZIPF
    doubts = np.maximum([1 - sureness([word]) for word in transcript.words], _DOUBT_IF_UNKNOWN * is_unknown)
    for_length = _PER_TENFOLD * math.log10(max(len(terms) / _SHORT_VOCABULARY, 1))
    by_word = np.interp(doubts, [0, 1], [_LEAST_IF_SURE, _LEAST_IF_DOUBTED])
    return vocabulary.sound_alikes(texts, by_word, min(for_length, _MOST_FOR_LENGTH))


def sureness(words: Sequence[Word]) -> float:
    return math.prod(1.0 if word.confidence is None else word.confidence for word in words)


def candidates(
    transcript: Transcript, terms: Sequence[str], alikes: Sequence[Respelling]
) -> list[Respelling]:
    """What differs only in capitals is not for the sound to decide."""
    words, language = transcript.words, language_for(transcript.language)
    if is_unspaced(language):
        return []
    listed = " ".join(terms).lower().split()
    zipfs = zipf_frequencies(listed, language.list_code)
    rare = {word for word, zipf in zip(listed, zipfs, strict=True) if zipf < KNOWN_ZIPF}
    by_term = defaultdict(list)
    for change in sorted(alikes, key=lambda change: -_merit(change, words, language)):
        by_term[change.text.lower()].append(change)
    # A term also resembles its sound-alike with a neighbour added. Only the likest span is tried.
    likest = (change for rivals in by_term.values() for change in without_overlaps(rivals))
    return [
        _capitalised(change, words)
        for change in likest
        if change.text.lower() != bare(words[change.first].text).lower()
        and not _swallows(change, words, rare)
        and _is_alike_throughout(change, words, language)
        and not _repeats_a_neighbour(change, words, language)
        and _is_one_timed_turn(words[change.first : change.last])
    ]


def spelling_of(words: Sequence[Word], change: Respelling) -> str:
    """The words that it would replace, without punctuation."""
    return " ".join(bare(word.text) for word in words[change.first : change.last])


def _merit(change: Respelling, words: Sequence[Word], language: Language) -> float:
    """A stop word costs nothing where it stands for the term's prefix, as "some plots" for "subplots"."""
    forms = [bare(word.text).lower() for word in words[change.first : change.last]]
    stop_words = sum(language.is_stop(forms[at]) for at in {0, len(forms) - 1})
    is_prefix = (
        len(forms) == 2 and not language.is_stop(forms[1]) and change.text.lower()[1:].endswith(forms[1])
    )
    return change.likeness - _STOP_WORD_COST * stop_words * (not is_prefix)


def _swallows(change: Respelling, words: Sequence[Word], rare_terms: set[str]) -> bool:
    """Whether a figure would be lost, or another term, or a word beside the term's own letters."""
    heard, meant = spelling_of(words, change).lower(), letters(change.text)
    forms = heard.split()
    runs = (forms[first:stop] for first, stop in combinations(range(len(forms) + 1), 2))
    return (
        not set(re.findall(r"\d", heard)) <= set(meant)
        or any(form in rare_terms and letters(form) not in meant for form in forms)
        or (letters(heard) != meant and any(letters("".join(run)) == meant for run in runs))
    )


def _is_alike_throughout(change: Respelling, words: Sequence[Word], language: Language) -> bool:
    """Where it goes word for word, one that sounds like its part must not carry one that does not."""
    heard, term = spelling_of(words, change).split(), change.text.split()
    if len(term) == 1 or len(term) != len(heard):
        return True
    pairs = zip(heard, term, strict=True)
    return all(likeness_of(*pair, language.code) >= _LEAST_WORD_LIKENESS for pair in pairs)


def _repeats_a_neighbour(change: Respelling, words: Sequence[Word], language: Language) -> bool:
    """Whether the first or last of its several words stands there already."""
    term = change.text.split()
    return len(term) > 1 and any(
        0 <= place < len(words) and language.stem(bare(words[place].text)) == language.stem(word)
        for place, word in ((change.first - 1, term[0]), (change.last, term[-1]))
    )


def _is_one_timed_turn(heard: Sequence[Word]) -> bool:
    is_timed = all(word.start is not None and word.end is not None for word in heard)
    return is_timed and len({word.speaker for word in heard}) == 1


def _capitalised(change: Respelling, words: Sequence[Word]) -> Respelling:
    """With a capital where a sentence starts."""
    has_capital = opens_sentence(words, change.first) and words[change.first].text[0].isupper()
    return change._replace(text=change.text.capitalize()) if has_capital and change.text.islower() else change
