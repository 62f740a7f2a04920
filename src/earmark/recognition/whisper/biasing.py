"""Leaning toward the user's vocabulary, while the window is still in the decoder.

A term is tried only in place of words that sound like it, so it is never inserted. The decoder reads the
window again with the term there, and the term stays unless that makes the speech much less likely.
"""

import math
from collections.abc import Iterator, Sequence

from earmark.core.records import Word
from earmark.recognition.whisper.engine import Decoding
from earmark.recognition.whisper.forced_decoding import ForcedDecoder, Tokenizer
from earmark.text import Language
from earmark.text.respelling import Respelling, bare, respell, vocabulary_of, without_overlaps, written_over
from earmark.text.unspaced import UNSPACED

_LEAST_LIKENESS = 0.62
_LEAST_WHEN_SURE = 0.88
_WORDS_AFTER = 2
_MOST_RIVALS = 3
_AGAINST_A_PLAIN_WORD = 3.0
"""An everyday word that was clearly heard is no name that sounds the same: "class" is not "Klass"."""


def bias(
    words: list[Word], terms: Sequence[str], language: Language, decoder: ForcedDecoder, tokenizer: Tokenizer
) -> Decoding[list[Word]]:
    """Goes from left to right, so that a term once accepted makes its next mention likelier."""
    if language.list_code in UNSPACED:
        return words
    vocabulary = vocabulary_of(tuple(terms), language)
    alikes = vocabulary.sound_alikes([word.text for word in words], _LEAST_LIKENESS)
    accepted: list[Respelling] = []
    for rivals in _overlapping(
        [_in_place(change, words) for change in alikes if _is_worth_trying(change, words)]
    ):
        margins = {}
        for change in sorted(rivals, key=lambda change: -change.likeness)[:_MOST_RIVALS]:
            given = tokenizer.tokens([word.text for word in respell(words[: change.first], accepted)])
            heard = [word.text for word in words[change.first : change.last]]
            after = [word.text for word in words[change.last : change.last + _WORDS_AFTER]]
            old, new = (
                tokenizer.tokens([*middle, *after]) for middle in (heard, written_over(heard, change.text))
            )
            if len(given) + max(len(old), len(new)) <= decoder.room:
                floor = (yield from decoder.log_probability(given, old)) - _allowance(
                    change, words, tokenizer
                )
                margins[change] = (yield from decoder.log_probability(given, new, floor)) - floor
        passed = (change for change in margins if margins[change] > 0)
        accepted += without_overlaps(sorted(passed, key=margins.__getitem__, reverse=True))
    return list(respell(words, accepted))


def _confidence(change: Respelling, words: Sequence[Word]) -> float:
    return math.prod(word.confidence or 0.0 for word in words[change.first : change.last])


def _is_worth_trying(change: Respelling, words: Sequence[Word]) -> bool:
    """What differs only in capitals is not for the sound to decide."""
    least = _LEAST_LIKENESS + (_LEAST_WHEN_SURE - _LEAST_LIKENESS) * _confidence(change, words)
    return change.likeness >= least and change.text.lower() != bare(words[change.first].text).lower()


def _allowance(change: Respelling, words: Sequence[Word], tokenizer: Tokenizer) -> float:
    """How much log probability a term may cost.

    A word of many tokens is rare: as the term, the model undervalues it; as heard, it was spelt by ear.
    """
    term, heard = change.text.split(), [bare(word.text) for word in words[change.first : change.last]]
    rarity = min(len(tokenizer.tokens(term)) - 1, 3)
    by_ear = len(tokenizer.tokens(heard)) > len(heard)
    doubt = min(-math.log(_confidence(change, words) + 1e-9), 3)
    if len(heard) == 1 and heard[0].islower() and not by_ear and doubt < math.log(2):
        return _AGAINST_A_PLAIN_WORD
    return 25 * (change.likeness - 0.77) + 2.2 * rarity + (1.5 * by_ear + doubt) * min(rarity + 1, 2) / 2


def _in_place(change: Respelling, words: Sequence[Word]) -> Respelling:
    """With a capital where a sentence starts."""
    opens = change.first == 0 or words[change.first - 1].text.endswith((".", "?", "!"))
    is_capital = opens and words[change.first].text[0].isupper() and change.text.islower()
    return change._replace(text=change.text.capitalize()) if is_capital else change


def _overlapping(changes: Sequence[Respelling]) -> Iterator[list[Respelling]]:
    group: list[Respelling] = []
    for change in sorted(changes):
        if group and change.first >= max(other.last for other in group):
            yield group
            group = []
        group.append(change)
    if group:
        yield group
