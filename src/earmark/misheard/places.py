"""The places where a term of the vocabulary may have been said, and the evidence for it at each."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from earmark.core.edits import without_overlaps
from earmark.core.records import Transcript, Word
from earmark.misheard.evidence import Features
from earmark.misheard.rescoring import AcousticRescorer, Context, Question
from earmark.text import Language, language_for
from earmark.text.arrays import Array, Flags, first_seen
from earmark.text.frequencies import zipf_frequencies
from earmark.text.respelling import Respelling, bare
from earmark.text.sounds import likeness, said_by_letter, sounds_of
from earmark.text.unspaced import is_unspaced

LEAST_LIKENESS = 0.62
WON = 0.5

_CONTEXT = Context(words_before=10, reach=5.0, strongest_logit=20.0, is_primed=True)
_LEAST_CONFIDENCE = 0.02
_CLEARLY_AGAINST = -6.0
"""Log-odds of the sound. Above this, a recogniser may merely favour the word that it wrote."""
_STOP_WORD_COST = 0.1
"""In likeness. A stop word beside a sound-alike was most likely said as well."""
_KNOWN = 3.0
"""A Zipf frequency."""
# Imagined places and terms, which keep a few from standing for many.
_PRIOR_PLACES, _PRIOR_TERMS = 0.5, 4


class Places:
    """Each of `changes` is one term at one place, and a row of the features."""

    def __init__(
        self,
        transcript: Transcript,
        terms: Sequence[str],
        alikes: Sequence[Respelling],
        rescorer: AcousticRescorer,
    ) -> None:
        self.transcript, self._terms, self._rescorer = transcript, terms, rescorer
        self._language = language_for(transcript.language)
        self.changes = (
            [] if is_unspaced(self._language) else _candidates(transcript.words, alikes, self._language)
        )
        self.is_asked = np.zeros(len(self.changes), bool)
        self._answers = np.zeros(len(self.changes))
        heard = [spelling_of(transcript.words, change) for change in self.changes]
        self._heard = list(map(str.lower, heard))
        self._sounds = sounds_of(list(map(said_by_letter, heard)), self._language.code)
        self._term = first_seen(change.text.lower() for change in self.changes)
        self._group = first_seen(zip(self._term.tolist(), self._sounds, strict=True))
        """The same for the places where one sound may stand for one term."""

    def ask(self, wanted: Flags) -> None:
        """No place is asked about twice, and rivals for the same words share a question."""
        rivals = defaultdict(list)
        for row in np.flatnonzero(wanted & ~self.is_asked).tolist():
            rivals[self.changes[row].span].append(row)
        questions = [
            Question(first, [self.changes[row].text for row in rows], last - first)
            for (first, last), rows in rivals.items()
        ]
        answers = self._rescorer.logits(self.transcript, questions, _CONTEXT)
        for rows, logits in zip(rivals.values(), answers, strict=True):
            self._answers[rows], self.is_asked[rows] = logits, True

    def features(self, chances: Array) -> Features:
        """What the text says, and how the term has fared elsewhere. `chances` are those so far."""
        wins = np.where(chances > WON, chances, 0)
        for_it = _elsewhere(self._group, chances) + _PRIOR_PLACES
        against = _elsewhere(self._group, (1 - chances) * self.is_asked) + _PRIOR_PLACES
        return self._from_text | {
            "term_mentions": np.log1p(np.expm1(self._from_text["term_count"]) + _elsewhere(self._term, wins)),
            "term_has_won": _elsewhere(self._term, wins).clip(max=1),
            "like_a_winner": self._likeness_to_winners(wins > 0),
            "odds_elsewhere": np.log(for_it / against),
        }

    def sound_features(self) -> Features:
        answers, others = self._answers, _elsewhere(self._group, self.is_asked)
        return {
            "sound": answers,
            "sound_against": np.minimum(answers - _CLEARLY_AGAINST, 0),
            "sound_pooled": (answers + _elsewhere(self._group, answers)) / (1 + others),
        }

    def anywhere(self, flags: Flags) -> Flags:
        """For each place, whether any place of its term is flagged."""
        return np.isin(self._term, self._term[flags])

    def may_be_a_namesake(self) -> Flags:
        """Where a known name was heard and the sound prefers it, so that a real Seth may stand beside Ceph.

        Such a place follows the others with its sound only if they favour the term on the whole, and nothing
        marks a person.
        """
        words, is_term = self.transcript.words, set(" ".join(self._terms).lower().split()).__contains__
        is_known_name = np.array(
            [
                change.last - change.first == 1 and bare(words[change.first].text).istitle()
                for change in self.changes
            ]
        ) & (self._from_text["heard_zipf"] >= _KNOWN)
        is_contested = is_known_name & (self._answers < 0)
        in_full_name, is_addressed = np.zeros((2, len(self.changes)), bool)
        for row in np.flatnonzero(is_contested):
            place = self.changes[row].first
            in_full_name[row] = not all(map(is_term, _names_beside(words, place, self._language)))
            is_addressed[row] = _is_set_off(words, place)
        is_person = is_addressed | (np.bincount(self._group, in_full_name)[self._group] > 0)
        return np.asarray(is_contested & (is_person | (self.sound_features()["sound_pooled"] < 0)))

    def _likeness_to_winners(self, is_won: Flags) -> Array:
        """How far each place sounds like another that its term has taken."""
        found = np.zeros(len(self.changes))
        for term in np.unique(self._term[is_won]):
            rows = np.flatnonzero(self._term == term)
            winners = Counter(self._sounds[row] for row in rows[is_won[rows]])
            alike = likeness([self._sounds[row] for row in rows], list(winners))
            is_itself = is_won[rows, None] & (alike == 1) & (np.array(list(winners.values())) == 1)
            found[rows] = (alike * ~is_itself).max(axis=1)
        return (found - LEAST_LIKENESS).clip(0)

    @cached_property
    def _from_text(self) -> Features:
        language, words = self._language, self.transcript.words
        counts = Counter(language.stem(bare(word.text)) for word in words)
        rows = [self._describe(row, counts) for row in range(len(self.changes))]
        columns = {name: np.array([row[name] for row in rows], float) for name in rows[0]}
        # Where few of the terms are said, one that is never written rightly was probably not said either.
        said = sum(all(counts[language.stem(word)] for word in term.split()) for term in self._terms)
        relevance = math.log((said + 1) / (len(self._terms) + _PRIOR_TERMS))
        is_unwritten = columns["term_count"] == 0
        return columns | {
            "unwritten": is_unwritten,
            "relevance": relevance * is_unwritten,
            "word_for_new_name": columns["word_for_name"] * is_unwritten,
            "bias": np.ones(len(rows)),
        }

    def _describe(self, row: int, counts: Counter[str]) -> dict[str, float]:
        language, words, change = self._language, self.transcript.words, self.changes[row]
        forms, term = self._heard[row].split() or [""], change.text.lower().split()
        heard = words[change.first : change.last]
        confidence = math.prod(1.0 if word.confidence is None else word.confidence for word in heard)
        term_sounds = sounds_of([said_by_letter(change.text)], language.code)
        own_likeness = likeness([self._sounds[row]], term_sounds)[0, 0]
        heard_zipf = min(zipf_frequencies(forms, language.list_code))
        is_word_for_name = heard[0].text.islower() and not change.text.islower() and len(heard) == 1
        return {
            "likeness": change.likeness,
            # Only the differing words of a longer term are changed. That the others match is evidence too.
            "likeness_from_context": change.likeness - own_likeness,
            "homophone": change.likeness == 1,
            "surprisal": -math.log(max(confidence, _LEAST_CONFIDENCE)),
            "heard_zipf": heard_zipf,
            "word_for_name": is_word_for_name * max(heard_zipf - _KNOWN, 0) * confidence,
            "stop_word_at_edge": language.is_stop(forms[0]) or language.is_stop(forms[-1]),
            "same_opening": term[0].startswith(forms[0]) or forms[0].startswith(term[0]),
            "name_for_name": _is_name(words, change.first) and not change.text.islower(),
            "term_zipf": min(zipf_frequencies(term, language.list_code)),
            "term_count": math.log1p(min(counts[language.stem(word)] for word in term)),
        }


def spelling_of(words: Sequence[Word], change: Respelling) -> str:
    """The words that it would replace, without punctuation."""
    return " ".join(bare(word.text) for word in words[change.first : change.last])


def _candidates(words: Sequence[Word], alikes: Sequence[Respelling], language: Language) -> list[Respelling]:
    """What differs only in capitals is not for the sound to decide."""

    def merit(change: Respelling) -> float:
        edges = {change.first, change.last - 1}
        return change.likeness - _STOP_WORD_COST * sum(language.is_stop(bare(words[at].text)) for at in edges)

    by_term = defaultdict(list)
    for change in sorted(alikes, key=merit, reverse=True):
        by_term[change.text.lower()].append(change)
    # A term also resembles its sound-alike with a neighbour added. Only the likest span is tried.
    likest = (change for rivals in by_term.values() for change in without_overlaps(rivals))
    return [
        _capitalised(change, words)
        for change in likest
        if change.text.lower() != bare(words[change.first].text).lower()
        and _is_one_timed_turn(words[change.first : change.last])
    ]


def _elsewhere(groups: Array, values: Array) -> Array:
    """For each row, the total over the other rows of its group."""
    return np.asarray(np.bincount(groups, values)[groups] - values)


def _is_one_timed_turn(heard: Sequence[Word]) -> bool:
    is_timed = all(word.start is not None and word.end is not None for word in heard)
    return is_timed and len({word.speaker for word in heard}) == 1


def _opens_sentence(words: Sequence[Word], place: int) -> bool:
    return place == 0 or words[place - 1].text.endswith((".", "?", "!"))


def _is_name(words: Sequence[Word], place: int) -> bool:
    return bare(words[place].text)[:1].isupper() and not _opens_sentence(words, place)


def _names_beside(words: Sequence[Word], place: int, language: Language) -> Iterator[str]:
    """The capitalised words that run on from this one or into it, in lower case."""
    for other in (place - 1, place + 1):
        if 0 <= other < len(words) and words[min(place, other)].text[-1:].isalpha():
            name = bare(words[other].text)
            if _is_name(words, other) and name.istitle() and not language.is_stop(name):
                yield name.lower()


def _is_set_off(words: Sequence[Word], place: int) -> bool:
    """As the name of someone who is spoken to is."""
    return place > 0 and words[place - 1].text.endswith(",") and words[place].text.endswith(tuple(",.?!"))


def _capitalised(change: Respelling, words: Sequence[Word]) -> Respelling:
    """With a capital where a sentence starts."""
    has_capital = _opens_sentence(words, change.first) and words[change.first].text[0].isupper()
    return change._replace(text=change.text.capitalize()) if has_capital and change.text.islower() else change
