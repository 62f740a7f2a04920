"""The places where a term of the vocabulary may have been said, and the evidence for it at each."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from earmark.core.records import Transcript
from earmark.misheard.candidates import KNOWN_ZIPF, candidates, spelling_of
from earmark.misheard.evidence import Features
from earmark.misheard.fitting import fitted
from earmark.misheard.longer_terms import LongerTerms
from earmark.misheard.names import odds_to_respell
from earmark.misheard.rescoring import AcousticRescorer
from earmark.misheard.resemblance import Resemblance
from earmark.text import language_for
from earmark.text.arrays import Array, Flags, descending, first_seen
from earmark.text.respelling import Respelling
from earmark.text.sounds import likeness, said_by_letter, sounds_of

WON = 0.5
IN_USE = 0.3
"""The share of its terms from which a vocabulary is taken to be meant for the recording."""

_BEST_MISFIT = 0.3
"""Added to the surprisal of a term, whose logarithm would else have no floor."""
_CLEAR_LEAD = 3.0
"""In the log-odds of the sound."""
_LIKE_SOUND, _SAME_SOUND = 0.62, 0.8
_SURE = 0.7
_SAME_NAME = 0.87
"""From this likeness, the sound can hardly tell two names apart."""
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
        self.changes = candidates(transcript, terms, alikes)
        self._longer_terms = LongerTerms(transcript, terms)
        self._resemblance = Resemblance(transcript, self._longer_terms)
        self.is_asked = np.zeros(len(self.changes), bool)
        self._leads, self._fits = np.zeros((2, len(self.changes)))
        heard = [spelling_of(transcript.words, change) for change in self.changes]
        self._sounds = sounds_of(list(map(said_by_letter, heard)), self._language.code)
        self._term = first_seen(change.text.lower() for change in self.changes)
        self._word = first_seen(change.first for change in self.changes)
        self._span = first_seen(change.span for change in self.changes)
        self._group = first_seen(zip(self._term.tolist(), self._sounds, strict=True))
        """The same for the places where one sound may stand for one term."""

    def ask(self, wanted: Flags) -> None:
        """No place is asked about twice."""
        if rows := np.flatnonzero(wanted & ~self.is_asked).tolist():
            hearings = self._rescorer.hearings(self.transcript, list(map(self.written, rows)))
            self._leads[rows], self._fits[rows] = zip(*hearings, strict=True)
            self.is_asked[rows] = True

    def written(self, row: int) -> Respelling:
        """The change as it would be made."""
        change = self.changes[row]
        return change._replace(text=fitted(change, self.transcript, self._longer_terms))

    def features(self, chances: Array) -> Features:
        """What the text says, and how the term has fared elsewhere. `chances` are those so far."""
        wins = np.where(chances > WON, chances, 0)
        for_it = _elsewhere(self._group, chances) + _PRIOR_PLACES
        # A namesake has no chance, and says nothing of the other places.
        against = _elsewhere(self._group, (1 - chances) * (chances > 0)) + _PRIOR_PLACES
        like_a_winner = self._likeness_to_winners(wins > 0)
        is_new_sound = like_a_winner < _SAME_SOUND
        is_unwritten = self._from_text["unwritten"]
        return (
            self._from_text
            | self._relevance(chances)
            | {
                # A term that was said stands somewhere, but a rare one is seldom heard in many ways.
                "best_elsewhere": _best_elsewhere(self._term, chances) * is_unwritten * is_new_sound,
                "best_rival": _best_elsewhere(self._word, chances),
                "term_mentions": np.log1p(
                    np.expm1(self._from_text["term_count"]) + _elsewhere(self._term, wins)
                ),
                "term_has_won": _elsewhere(self._term, wins).clip(max=1),
                "like_a_winner": (like_a_winner - _LIKE_SOUND).clip(0),
                "odds_elsewhere": np.log(for_it / against),
            }
        )

    def sound_features(self) -> Features:
        places = 1 + _elsewhere(self._group, self.is_asked)
        return {
            "sound": self._leads,
            "sound_pooled": (self._leads + _elsewhere(self._group, self._leads)) / places,
            "fit": self._fits,
            "misfit": np.log(_BEST_MISFIT - self._fits.clip(max=0)),
        }

    def sounds_like_a_winner(self, is_won: Flags) -> Flags:
        return self._likeness_to_winners(is_won) >= _SAME_SOUND

    def anywhere(self, flags: Flags) -> Flags:
        """For each place, whether any place of its term is flagged."""
        return np.isin(self._term, self._term[flags])

    def count_with_that_sound(self, flags: Flags) -> Array:
        """For each place, how many are flagged of those where its sound may stand for its term."""
        return np.bincount(self._group, flags)[self._group]

    def on_the_same_words(self, flags: Flags) -> Flags:
        return np.isin(self._span, self._span[flags])

    def is_best_for_term(self, values: Array) -> Flags:
        """One place of each term."""
        return np.isin(np.arange(len(values)), _leaders(self._term, values))

    def is_outdone(self, is_rival: Flags) -> Flags:
        """Where the sound clearly prefers a rival for the same words, as it may when both are likely."""
        same_words, is_rival = self._span, is_rival & self.is_asked
        best = np.full(len(self.changes), -np.inf)
        np.maximum.at(best, same_words[is_rival], self._leads[is_rival])
        return np.asarray(self.is_asked & (self._leads < best[same_words] - _CLEAR_LEAD))

    def may_be_a_namesake(self, features: Features) -> Flags:
        """Where a known name was heard that may be right, so that a real Seth can stand beside Ceph.

        It stays if it is marked as a person's, or if the sound prefers it here and, by more than the term's
        other mentions weigh, on the whole. Not so another spelling of a term that is never written, if the
        recording uses the vocabulary: users list "Katelyn" because recognisers prefer "Caitlin".
        """
        answers, is_same_name = self._leads, self._from_text["likeness"] >= _SAME_NAME
        is_person = (answers < self._odds_to_respell) & ((answers < 0) | ~is_same_name)
        is_open = self.is_asked & ~(is_person & self.is_known_name)
        on_the_whole = np.bincount(self._group, answers * is_open) / np.bincount(self._group, is_open).clip(1)
        is_preferred = (answers < 0) & (on_the_whole[self._group] + features["term_mentions"] < 0)
        is_other_spelling = is_same_name & (features["share_said"] >= IN_USE)
        return np.asarray(self.is_known_name & (is_preferred | is_person) & ~is_other_spelling)

    @cached_property
    def stands_as_heard(self) -> Flags:
        """Where everyday words recur, are surely heard, and outnumber an everyday term that is like them.

        The sound is no help there: prompted with "solar cell", a recogniser may take "solar sail" for it.
        """
        text = self._from_text
        is_everyday = (text["word_for_word"] > 0) & (text["homophone"] == 0)
        places = self.count_with_that_sound(is_everyday)
        sureness = np.bincount(self._group, text["word_for_word"])[self._group] / places.clip(1)
        times_written = np.expm1(text["term_count"]).round()
        return np.asarray(is_everyday & (places > times_written.clip(1)) & (sureness >= _SURE))

    @cached_property
    def is_known(self) -> Flags:
        """Where a single known word or name was heard, which only the sound can overrule."""
        is_one = [change.last - change.first == 1 for change in self.changes]
        return np.asarray(is_one & (self._from_text["heard_zipf"] >= KNOWN_ZIPF))

    @cached_property
    def is_known_name(self) -> Flags:
        is_title = [spelling_of(self.transcript.words, change).istitle() for change in self.changes]
        return np.asarray(is_title & self.is_known)

    @cached_property
    def _odds_to_respell(self) -> Array:
        words, terms = self.transcript.words, set(" ".join(self._terms).lower().split())
        odds = np.zeros(len(self.changes))
        for row in np.flatnonzero(self.is_known_name):
            odds[row] = odds_to_respell(words, self.changes[row].first, self._language, terms)
        return odds

    def _relevance(self, chances: Array) -> Features:
        """Where few of the other terms are said, one that is never written rightly probably is not."""
        is_unwritten = self._from_text["unwritten"]
        won = np.zeros(self._term.max() + 1)
        np.maximum.at(won, self._term, np.where(chances > WON, chances, 0) * is_unwritten)
        said = self._terms_written + won.sum() - won[self._term]
        share = np.minimum((said + 1) / (len(self._terms) + _PRIOR_TERMS), 1)
        return {
            "relevance": np.log(share) * is_unwritten,
            "share_said": share * is_unwritten,
            "neighbours_in_use": share * self._from_text["neighbours"],
        }

    @cached_property
    def _terms_written(self) -> int:
        return sum(self._resemblance.times_written(term) > 0 for term in self._terms)

    def _likeness_to_winners(self, is_won: Flags) -> Array:
        """How far each place sounds like another that its term has taken."""
        found = np.zeros(len(self.changes))
        for term in np.unique(self._term[is_won]):
            rows = np.flatnonzero(self._term == term)
            winners = Counter(self._sounds[row] for row in rows[is_won[rows]])
            alike = likeness([self._sounds[row] for row in rows], list(winners))
            is_itself = is_won[rows, None] & (alike == 1) & (np.array(list(winners.values())) == 1)
            found[rows] = (alike * ~is_itself).max(axis=1)
        return found

    @cached_property
    def _from_text(self) -> Features:
        return self._resemblance.features(self.changes)


def _elsewhere(groups: Array, values: Array) -> Array:
    """For each row, the total over the other rows of its group."""
    return np.asarray(np.bincount(groups, values)[groups] - values)


def _leaders(groups: Array, values: Array) -> Array:
    """The row with the highest value in each group."""
    order = descending(values)
    return order[np.unique(groups[order], return_index=True)[1]]


def _best_elsewhere(groups: Array, values: Array) -> Array:
    """For each row, the highest value among the other rows of its group, or zero."""
    best, second = np.zeros((2, groups.max() + 1))
    leaders = _leaders(groups, values)
    best[groups[leaders]] = values[leaders]
    np.maximum.at(second, np.delete(groups, leaders), np.delete(values, leaders))
    return np.asarray(np.where(values == best[groups], second[groups], best[groups]))
