"""What the words around a name say of it: whether it is one, and whether it is a person's."""

import math
from collections.abc import Container, Iterator, Sequence

from earmark.core.records import Word
from earmark.text import Language
from earmark.text.pieces import ends_sentence
from earmark.text.respelling import MOSTLY_CAPITALISED, bare, share_capitalised

# The log-odds of the sound from which a term may replace a name, by how well that is marked as a person's.
_UNMARKED, _HINTED, _MARKED = -math.inf, 0.0, 8.0
# How often the corpus gives a word a capital: "Green" often, "Gateway" seldom.
_OFTEN = 0.25
_GREETINGS = frozenset(["hi", "hello", "hey", "thanks", "welcome", "sorry", "bye", "goodbye", "dear"])
_TO_A_LISTENER = _GREETINGS | {"you", "your", "please"}
_TITLES = frozenset(["mr", "mrs", "ms", "miss", "dr", "doctor", "prof", "professor"])
_RELATIONS = frozenset(["colleague", "friend", "brother", "sister", "husband", "wife", "boss"])
_ADDRESS_REACH = 3


def opens_sentence(words: Sequence[Word], place: int) -> bool:
    return place == 0 or ends_sentence(words[place - 1].text[-2:])


def is_name(words: Sequence[Word], place: int) -> bool:
    return bare(words[place].text)[:1].isupper() and not opens_sentence(words, place)


def odds_to_respell(words: Sequence[Word], place: int, language: Language, terms: Container[str]) -> float:
    """What the sound must give a term before it replaces this name. `terms` are single words in lower case.

    A mark counts only where it stands, or one capitalised neighbour would split a term's entry in two.
    """
    others = [name for name in _names_beside(words, place, language) if name not in terms]
    marks = [_as_address(words, place), _as_introduced(words, place)]
    return max([*marks, *(_as_full_name(name, language) for name in others)])


def _as_introduced(words: Sequence[Word], place: int) -> float:
    """As in "Dr. Seth" and "my colleague Seth". A word before a full stop introduces nobody."""
    last = words[place - 1].text.lower() if place else ""
    return _MARKED if last.rstrip(".") in _TITLES or last.rstrip(",") in _RELATIONS else _UNMARKED


def _as_address(words: Sequence[Word], place: int) -> float:
    """Someone who is spoken to is greeted, or set off by commas. So is a thing, though with no "you" near."""
    first, stop = max(place - _ADDRESS_REACH, 0), place + _ADDRESS_REACH + 1
    before, after = (
        [bare(word.text).lower() for word in some] for some in (words[first:place], words[place + 1 : stop])
    )
    text, is_opening = words[place].text, opens_sentence(words, place)
    is_closed = text.endswith(",") or ends_sentence(text[-2:])
    is_greeted = is_closed and (before[-2:] == ["thank", "you"] or not _GREETINGS.isdisjoint(before[-1:]))
    if is_greeted:
        return _MARKED
    if not (text.endswith(",") if is_opening else is_closed and words[place - 1].text.endswith(",")):
        return _UNMARKED
    same_sentence = [*([] if is_opening else before), *(after if text.endswith(",") else [])]
    if not _TO_A_LISTENER.isdisjoint(same_sentence):
        return _MARKED
    return _UNMARKED if is_opening and not _is_a_question(words, place) else _HINTED


def _is_a_question(words: Sequence[Word], place: int) -> bool:
    ends = (words[at].text[-2:] for at in range(place, len(words)))
    return "?" in next(filter(ends_sentence, ends), "")


def _as_full_name(other: str, language: Language) -> float:
    if language.code != "en":
        return _HINTED
    capitals = share_capitalised(other, language)
    return _MARKED if capitals >= MOSTLY_CAPITALISED else _HINTED if capitals >= _OFTEN else _UNMARKED


def _names_beside(words: Sequence[Word], place: int, language: Language) -> Iterator[str]:
    """The capitalised words that run on from this one or into it, in lower case."""
    for other in (place - 1, place + 1):
        if 0 <= other < len(words) and words[min(place, other)].text[-1:].isalpha():
            name = bare(words[other].text)
            if is_name(words, other) and name.istitle() and not language.is_stop(name):
                yield name.lower()
