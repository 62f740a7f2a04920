"""Everything in a transcript that might be quoted: whole statements by one speaker, and their clauses."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from earmark.core.records import Sentence, joined, time_span
from earmark.summary import english
from earmark.summary.clauses import Part, quotable_parts
from earmark.summary.fluency import fluent_words, read_words
from earmark.summary.quotation_marks import balanced
from earmark.summary.sentences import FEWEST_TOKENS, MOST_TOKENS, find_sentences, part_run_ons, token_at
from earmark.summary.wording import Wording
from earmark.text import TextView
from earmark.text.arrays import Array, Flags, Indexes, prefix_sums
from earmark.text.pieces import split_word
from earmark.text.unsaid import unsaid_words

_FEWEST_CONTENT_TOKENS = 2
_MOST_UNREAD = 4
"""Words that make no token. Many of them are a stuck recogniser's loop."""
_QUESTION_MARKS = frozenset("?？؟¿")
_PLAIN_WORD = re.compile(r"(?:[^\W\d_]|['’-])+,?")
"""Not a name such as "node.js", which keeps its small letter."""
_PAUSING_MARKS = ",;:-–—、，；："


@dataclass(frozen=True, eq=False)
class Candidates:
    """In order of their sentences. Those from one sentence may overlap."""

    view: TextView
    wording: Wording
    is_fluent: Flags
    """For each word."""
    is_bare: Flags
    """For each word, whether the ends of its sentence had to be guessed."""
    start: Indexes
    """The first word of each."""
    stop: Indexes
    sentence_stop: Indexes
    lacks_start: Flags
    lacks_end: Flags

    def __len__(self) -> int:
        return len(self.start)

    @cached_property
    def token_at(self) -> Indexes:
        return token_at(self.view)

    @cached_property
    def first(self) -> Indexes:
        """The first token of each."""
        return self.token_at[self.start]

    @cached_property
    def last(self) -> Indexes:
        return self.token_at[self.stop] - 1

    @cached_property
    def lengths(self) -> Array:
        """In tokens."""
        return self.total(np.ones(len(self.view.tokens)))

    def within(self, start: int, stop: int) -> Indexes:
        """Those that lie among some words."""
        near = self._near(start, stop)
        return near[(start <= self.start[near]) & (self.stop[near] <= stop)]

    def holding(self, start: int, stop: int) -> Indexes:
        near = self._near(start, stop)
        return near[(self.start[near] <= start) & (stop <= self.stop[near])]

    def _near(self, start: int, stop: int) -> Indexes:
        first, last = self.sentence_stop.searchsorted([start + 1, stop])
        final = self.sentence_stop[min(last, len(self) - 1)]
        return np.arange(first, self.sentence_stop.searchsorted(final, "right"))

    def total(self, values: Array) -> Array:
        """For each, the sum of a value over the tokens that it keeps."""
        sums = prefix_sums(values * self.is_fluent[self.view.tokens.word].astype(float))
        totals: Array = sums[self.last + 1] - sums[self.first]
        return totals

    def mean(self, values: Array) -> Array:
        means: Array = self.total(values) / self.lengths
        return means

    def total_of_words(self, values: Array) -> Array:
        sums = prefix_sums(values)
        totals: Array = sums[self.stop] - sums[self.start]
        return totals

    def places(self, index: int) -> list[int]:
        """Of the words that one keeps."""
        start, stop = self.start[index], self.stop[index]
        places: list[int] = (start + np.flatnonzero(self.is_fluent[start:stop])).tolist()
        return places

    def sentence(self, index: int) -> Sentence:
        words, places = self.view.transcript.words, self.places(index)
        first, last = words[places[0]], words[places[-1]]
        texts = [self._written(place, after) for place, after in pairwise(places)]
        texts.append(self._closed(last.text, int(self.sentence_stop[index]) - 1))
        texts = [self._unstuttered(text) for text in texts]
        if texts[0].islower() and _PLAIN_WORD.fullmatch(texts[0]):
            texts[0] = self.view.language.capitalised(texts[0])
        start, end = (None, None) if first.start is None else time_span(first, last)
        return Sentence(balanced(joined(texts)), start, end, (places[0], places[-1] + 1), first.speaker)

    def _written(self, place: int, after: int) -> str:
        """A comma that only set off a filler goes with it, as in "the, um, budget"."""
        wording = self.wording
        leads_on = (
            wording.kinds[place] not in (None, "other") and wording.bare[place] not in english.POINTING_BACK
        )
        is_needless = after > place + 1 and wording.has_comma(after - 1) and leads_on
        return wording.written[place].removesuffix(",") if is_needless else wording.written[place]

    def _unstuttered(self, text: str) -> str:
        """Only where it can be nothing else, as in "b-b-budget": "t-test" has the shape of "b-budget"."""
        pieces = split_word(text, self.view.language) if "-" in text else ()
        if not (pieces and pieces[0].stuttered):
            return text
        return re.sub(rf"(?:\w+-)+(?={re.escape(pieces[0].text)})", "", text, count=1)

    def _closed(self, text: str, sentence_end: int) -> str:
        """The last word takes the full stop of the sentence from which it was cut."""
        mark = self.wording.written[sentence_end][-1:]
        text = text.rstrip(_PAUSING_MARKS)
        return text + mark if mark in ".。" and text[-1:] not in '.!。！…"”' else text


def find_candidates(view: TextView, *, parts_run_ons: bool = False) -> Candidates:
    """The model learns from sentences as they were graded, with run-ons left whole."""
    wording, tokens = Wording.of(view), view.tokens
    is_fluent = fluent_words(view, wording)
    starts, is_bare = find_sentences(view, wording)
    if parts_run_ons and wording.is_english and starts:
        starts, is_bare = part_run_ons(view, wording, starts, is_bare)
    rows = [
        (part.places[0], part.places[-1] + 1, stop, part.lacks_start, part.lacks_end)
        for start, stop in pairwise(starts)
        for part in _statements(wording, (start + np.flatnonzero(is_fluent[start:stop])).tolist(), stop)
    ]
    columns = np.array(rows, np.intp).reshape(-1, 5).T

    def of(columns: Indexes) -> Candidates:
        start, stop, sentence_stop, lacks_start, lacks_end = np.ascontiguousarray(columns)
        return Candidates(
            view, wording, is_fluent, is_bare, start, stop, sentence_stop, lacks_start > 0, lacks_end > 0
        )

    every = of(columns)
    if not len(every):
        return every
    is_sized = (every.lengths >= FEWEST_TOKENS) & (every.lengths <= MOST_TOKENS)
    is_sized &= every.total(tokens.is_content) >= _FEWEST_CONTENT_TOKENS
    unread = every.total_of_words(is_fluent & ~read_words(view))
    is_looped = unread > np.maximum(every.lengths / 2, _MOST_UNREAD)
    is_said = every.total_of_words(unsaid_words(view.transcript)) == 0
    return of(columns[:, is_sized & ~is_looped & is_said])


def _statements(wording: Wording, places: Sequence[int], stop: int) -> Iterator[Part]:
    if not places or not _QUESTION_MARKS.isdisjoint("".join(wording.written[places[0] : stop])):
        return
    for part in quotable_parts(wording, places):
        tests = (_is_inverted, _is_broken) if wording.is_english else ()
        if not any(is_no_statement(wording, part.places) for is_no_statement in tests):
            yield part


def _is_broken(wording: Wording, places: Sequence[int]) -> bool:
    """It opens in the middle of a sentence, or stops where more must follow."""
    first, last = places[0], places[-1]
    is_cut_off = wording.kinds[last] is not None and wording.written[last].endswith(("-", "—"))
    return wording.bare[first] in english.CONTINUING or wording.bare[last] in english.AWAITING or is_cut_off


def _is_inverted(wording: Wording, places: Sequence[int]) -> bool:
    """It opens as an English question does: "do we", "what is the". Recognisers drop question marks."""
    if len(places) < 3:
        return False
    verb = int(wording.bare[places[0]] in english.CLASSES["asking"])
    is_verb = wording.kinds[places[verb]] == "auxiliary" and wording.bare[places[verb]] in english.INVERTING
    return is_verb and wording.kinds[places[verb + 1]] in ("pronoun", "article")
