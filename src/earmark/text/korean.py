"""Part a Korean word from its particles, or a noun from the verb that it forms."""

import re

from earmark.core.scripts import HANGUL
from earmark.text.frequencies import word_frequencies

# Several particles have one form after a consonant and another after a vowel.
_AFTER_CONSONANT = "이 은 을 과 으로 이나 이랑 이란 이라 이라는 이라고 이며 이고 이다 이에요 이야 이죠 이지만"
_AFTER_VOWEL = "가 는 를 와 로 나 랑 란 라는 라고 예요"
_AFTER_ANY = (
    "의 에 에서 에게 에게서 께서 한테 부터 까지 보다 처럼 마다 만큼 조차 마저 밖에 도 만 들 인데 입니다"
)
_LONGEST_PARTICLE = 3
# 하다, 되다, 시키다 and the copula make a verb of the noun before them.
_VERB = re.compile(
    r"(?:하[겠게고기는니다더던도러려며면세셨시였여자죠지]|되[겠게고기는니다도려며면어었죠지]|시[키켜켰킨킬킵]"
    r"|[합했됩됐]|[한할된될][다까]|해[도서야요주봅보]|돼|이었|입니|였[다습어]).*|[한할해된될]$"
)
_PREDICATE = re.compile(
    r".(?:니다|니까|[어아여해세네예에까지나군래게]요|죠|는데|[으다려라]면|면서|지만|[았었였겠했].*"
    r"|[어아]서|다|다고|다는|려고|도록)$|..[게고며던운]$|^[있없않같많좋싶].?$"
)
_SYLLABLE = re.compile(f"[{HANGUL}]")
_FINALS, _RIEUL = 28, 8
_UNLISTED = 1e-7
_ENDING_SHARE = 0.05
"""About how many of a noun's uses have any one particle."""


def split_ending(word: str) -> tuple[str, str]:
    """ "회의에서는" is "회의" and "에서는". A noun that only looks so, such as "고양이", stays whole.

    wordfreq lists Korean nouns without their particles, so the likelier reading can be looked up.
    """
    if not _SYLLABLE.match(word[-1:]):
        return word, ""
    frequencies = word_frequencies("ko")
    readings = [(frequencies.get(word, 0.0), -len(word))]
    for cut in range(1, len(word)):
        noun, ending = word[:cut], word[cut:]
        if (cut > 1 and _VERB.fullmatch(ending)) or _are_particles(noun, ending):
            # One syllable is too often a noun by chance to be trusted as far as two.
            listed = frequencies.get(noun.lower(), _UNLISTED * (cut > 1)) * (1 if cut > 1 else 0.01)
            readings.append((listed * _ENDING_SHARE * (0.1 if word in frequencies else 1), -cut))
    chance, cut = max(readings)
    return (word[:-cut], word[-cut:]) if chance else (word, "")


def stem(word: str) -> str:
    """An unlisted noun may end as a particle does. It loses that too, so that all its forms agree."""
    noun, ending = split_ending(word)
    return stem(noun) if ending else noun


def is_predicate(word: str) -> bool:
    """Whether a word ends as only verbs and adjectives do."""
    return bool(_PREDICATE.search(word)) and (
        word not in word_frequencies("ko") or word[0] in "있없않같많좋싶"
    )


def _are_particles(before: str, ending: str) -> bool:
    return not ending or any(
        _may_follow(before[-1], ending[:size]) and _are_particles(ending[:size], ending[size:])
        for size in range(1, min(len(ending), _LONGEST_PARTICLE) + 1)
    )


def _may_follow(letter: str, particle: str) -> bool:
    after_consonant, after_vowel = particle in _AFTER_CONSONANT.split(), particle in _AFTER_VOWEL.split()
    if not _SYLLABLE.match(letter) or not (after_consonant or after_vowel):
        return after_consonant or after_vowel or particle in _AFTER_ANY.split()
    final = (ord(letter) - ord("가")) % _FINALS
    return after_vowel if final == 0 or (final == _RIEUL and particle in ("로", "으로")) else after_consonant
