"""Find the stretches of a transcript that are in another language than the rest.

A quick look at scripts and common words names the suspects. Near them, a hidden Markov model gives each word
its language. Leaving a language costs more in mid-sentence than a name or a short quotation can gain.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from earmark.core.records import Word
from earmark.core.scripts import HAN, HANGUL, HIRAGANA, KATAKANA, THAI
from earmark.text.arrays import Flags, Floats, Indexes, first_seen, window_sums
from earmark.text.frequencies import word_frequencies
from earmark.text.languages import Language, bare_word, common_word_weights, common_words, language_for
from earmark.text.pieces import ends_sentence

_SCRIPTS = {"zh": HAN, "ja": HIRAGANA + KATAKANA, "ko": HANGUL, "th": THAI}
_LETTERS = {code: re.compile(f"[{letters}]") for code, letters in _SCRIPTS.items()}
_OWN_SCRIPT = re.compile(f"[{''.join(_SCRIPTS.values())}]")
_LETTERS_IN_A_WORD = {"zh": 1.5, "ja": 2.0, "ko": 2.5, "th": 4.0}
# These share too many words to be told apart by a sentence.
_TOO_ALIKE = ({"da", "nb"}, {"id", "ms"}, {"cs", "sk"}, {"bg", "mk"})

_WINDOW = 12
_SUSPICIOUS = 5.0
"""By how much a window's common words must favour a language for it to be tried, in nats."""
_RARE_LETTER_BONUS = 3.0
_MOST_SUSPECTS = 6
_REACH = 200
_FEWEST_WORDS = 7
"""Different words that must speak for a language before a transcript is taken to hold it."""

# Evidence and costs, in nats.
_MOST_EVIDENCE = 5.0
_LEAST_GAIN = 22.0
"""What a language must gain over the whole transcript, net of the costs of changing."""
_BORDER_COST, _SCRIPT_COST, _INSIDE_COST = 3.0, 7.0, 14.0
_FOREIGN_COST = 0.5
"""What each word pays for not being in the main language."""
_NAME_WEIGHT = 0.2
_KANJI_COST = 0.5
_UNLISTED, _TYPICAL = 2e-7, 1e-4
_BORDER_PAUSE = 0.7


class Stretch(NamedTuple):
    """`words[start:stop]` are in this language."""

    start: int
    stop: int
    language: Language


def find_stretches(words: Sequence[Word], main: Language) -> list[Stretch]:
    """Stretches that cover the words in order. What is not clearly in another language is in `main`."""
    distinct = list(dict.fromkeys(word.text for word in words))
    written = first_seen(word.text for word in words)
    suspects, near = _suspects(distinct, written, main)
    if not suspects:
        return [Stretch(0, len(words), main)] if words else []

    places = np.flatnonzero(near)
    used, rows = np.unique(written[places], return_inverse=True)
    texts = [distinct[number] for number in used.tolist()]
    languages = [main, *suspects]
    evidence = np.array([_evidence(text, languages) for text in texts])
    costs = _change_costs([words[place] for place in places.tolist()])
    while True:
        path = _likeliest_path(evidence, rows, costs)
        weakest = _least_supported(path, evidence, rows, costs, texts)
        if weakest is None:
            break
        del languages[weakest]
        evidence = np.delete(evidence, weakest, axis=1)

    chosen = np.zeros(len(words), np.intp)
    chosen[places] = path
    borders = [0, *(np.flatnonzero(np.diff(chosen)) + 1).tolist(), len(words)]
    return [Stretch(start, stop, languages[chosen[start]]) for start, stop in pairwise(borders)]


def stretch_codes() -> list[str]:
    """Every language that a stretch can be found to be in."""
    return [_code(listed) for listed in dict.fromkeys([*common_words(), *_SCRIPTS])]


def _code(list_code: str) -> str:
    return {"nb": "no", "fil": "tl", "sh": "hr"}.get(list_code, list_code)


def _suspects(distinct: Sequence[str], written: Indexes, main: Language) -> tuple[list[Language], Flags]:
    """The languages worth trying, and for each word whether it is near a sign of one."""
    signs: dict[str, dict[int, float]] = defaultdict(dict)
    for number, text in enumerate(distinct):
        for code, weight in _signs(text, main):
            signs[code][number] = weight

    def column(code: str) -> Floats:
        weights = np.zeros(len(distinct))
        weights[list(signs[code])] = list(signs[code].values())
        return weights

    own = column(main.list_code)
    totals, found = {}, np.zeros(len(written), bool)
    for code in [code for code in signs if _may_join(code, main)]:
        lead = column(code) - own
        if lead[lead > 0].sum() < _SUSPICIOUS:
            continue
        leads = window_sums(lead[written], _WINDOW // 2)
        if (suspicious := leads >= _SUSPICIOUS).any():
            totals[code] = leads[suspicious].sum()
            found |= suspicious
    best = sorted(totals, key=totals.__getitem__, reverse=True)[:_MOST_SUSPECTS]
    return [language_for(_code(code)) for code in best], window_sums(found * 1.0, _REACH) > 0


def _signs(text: str, main: Language) -> Iterator[tuple[str, float]]:
    if _OWN_SCRIPT.search(text):
        yield from ((code, _MOST_EVIDENCE * size) for code, size in _script_words(text).items())
    else:
        weight = _NAME_WEIGHT if text.istitle() else 1
        listed = common_word_weights().get(bare_word(main.fold(text)), {})
        # A word with letters beyond ASCII is seldom in another language's list by chance.
        bonus = 0 if text.isascii() else _RARE_LETTER_BONUS
        yield from (
            (code, weight * (value + bonus)) for code, value in listed.items() if code not in _SCRIPTS
        )


def _may_join(code: str, main: Language) -> bool:
    if code == main.list_code or {code, main.list_code} in _TOO_ALIKE:
        return False
    # With no list of its own, a language would lose its words to its nearest relative.
    return code == "en" or code in _SCRIPTS or main.list_code in (*common_words(), *_SCRIPTS)


def _script_words(text: str) -> dict[str, float]:
    """About how many words it holds in each script that marks a language."""
    counts = {code: len(letters.findall(text)) for code, letters in _LETTERS.items()}
    return {code: count / _LETTERS_IN_A_WORD[code] for code, count in counts.items() if count}


def _evidence(text: str, languages: Sequence[Language]) -> list[float]:
    """How much likelier a word is in each language than in the first, as a logarithm."""
    if _OWN_SCRIPT.search(text):
        scores = [_script_score(text, language.list_code) for language in languages]
        return [score - scores[0] for score in scores]
    if not any(map(str.isalpha, text)):
        return [0.0] * len(languages)
    scores = [_word_score(text, language) for language in languages]
    # One word is only so much evidence: it may be a loan word, a name, or misheard.
    scores = [max(score, max(scores) - _MOST_EVIDENCE) for score in scores]
    weight = _NAME_WEIGHT if text.istitle() else 1
    return [0.0, *(weight * (score - scores[0] - _FOREIGN_COST) for score in scores[1:])]


def _script_score(text: str, code: str) -> float:
    sizes = _script_words(text)
    if code != "ja":
        return _MOST_EVIDENCE * sizes.get(code, 0)
    # Japanese shares Chinese characters, but mixes them with kana, and lacks those outside its own standard.
    han = "".join(_LETTERS["zh"].findall(text))
    kanji = len(han.encode("cp932", errors="ignore").decode("cp932"))
    return _MOST_EVIDENCE * (sizes.get("ja", 0) + kanji / _LETTERS_IN_A_WORD["zh"]) - _KANJI_COST * kanji


def _word_score(text: str, language: Language) -> float:
    if language.list_code in _SCRIPTS:
        return math.log(_UNLISTED)
    if not (frequencies := word_frequencies(language.list_code)):
        return math.log(_TYPICAL)
    word = bare_word(language.fold(text))
    parts = [word] if word in frequencies else re.split("['-]", word)
    return math.log(min(frequencies.get(part, _UNLISTED) for part in parts))


def _change_costs(words: Sequence[Word]) -> list[float]:
    """For each word, the cost of changing language just before it."""

    def cost(word: Word, after: Word) -> float:
        paused = word.end is not None and after.start is not None and after.start - word.end >= _BORDER_PAUSE
        if word.break_after or paused or word.speaker != after.speaker or ends_sentence(word.text[-2:]):
            return _BORDER_COST
        return _SCRIPT_COST if _is_latin(word.text) != _is_latin(after.text) else _INSIDE_COST

    return [_BORDER_COST, *(cost(*pair) for pair in pairwise(words))]


def _is_latin(text: str) -> bool:
    return text.isascii() or any(map(str.isascii, filter(str.isalpha, text)))


def _likeliest_path(evidence: Floats, rows: Indexes, costs: Sequence[float]) -> Indexes:
    """Each word's column, by Viterbi's algorithm. The path comes from the first column and returns to it."""
    path = np.zeros(len(rows), np.intp)
    if (columns := evidence.shape[1]) == 1:
        return path
    table = evidence.tolist()
    totals = [0.0] + [-math.inf] * (columns - 1)
    sources = bytearray()
    for row, cost in zip(rows.tolist(), costs, strict=True):
        leader = totals.index(best := max(totals))
        changed = best - cost
        sources.extend([column if total >= changed else leader for column, total in enumerate(totals)])
        totals = [max(total, changed) + gain for total, gain in zip(totals, table[row], strict=True)]
    totals[0] += _BORDER_COST
    column = totals.index(max(totals))
    for place in reversed(range(len(rows))):
        path[place] = column
        column = sources[place * columns + column]
    return path


def _least_supported(
    path: Indexes, evidence: Floats, rows: Indexes, costs: Sequence[float], texts: Sequence[str]
) -> int | None:
    """The column of the language that most lacks support, if any does."""
    gains = evidence[rows, path]
    for place in (np.flatnonzero(np.diff(path)) + 1).tolist():
        gains[place if path[place] else place - 1] -= costs[place]
    lacking = {}
    for column in range(1, evidence.shape[1]):
        witnesses = np.unique(rows[(path == column) & (evidence[rows, column] > 1)])
        spellings = {bare_word(texts[row]) for row in witnesses.tolist()}
        size = sum(sum(_script_words(spelling).values()) or 1 for spelling in spellings)
        if (gain := gains[path == column].sum()) < _LEAST_GAIN or size < _FEWEST_WORDS:
            lacking[column] = gain
    return min(lacking, key=lacking.__getitem__, default=None)
