"""Extractor: Turney (2000), "Learning algorithms for keyphrase extraction".

A reconstruction of its ten steps:

1. Leave out stop words, numerals and words under three letters. A stem is the first `stem_length` letters.
2. A stem's score is its count, times `first_low_factor` if it first comes before word `first_low_thresh`, and
   times `first_high_factor` if after word `first_high_thresh`.
3. Keep the best stems, five for each phrase asked for.
4. Find the runs of one to three stems that cross no left-out word, punctuation or pause.
5. Score the runs as in step 2, times `factor_two_one` for two words or `factor_three_one` for three.
6. Each kept stem gives way to the best run that holds it, and hands on its own rank and score.
7. Drop repeats.
8. Show each run in its commonest form. Forms that end in -al, -ic or -ible, or hold a common verb, come last.
9. Give each word its least capitalised spelling or, if the words then disagree, the phrase its own.
10. List the phrases, less those with such an ending or verb and, with `suppress_proper`, names. A phrase must
    be longer than `min_length_low_rank` times the candidates' mean, rank better than `min_rank_low_length`,
    or be an abbreviation.

The rules on endings, verbs and spelled-out numerals are for English only, and also drop nouns such as
"hospital". Unlike Turney, Earmark fills a short list, divides scores by the best one, and matches mentions by
Snowball stem, since truncation would make "internet" a mention of "international".

The work that the parameters cannot change is kept in `Document`, so that GenEx can try many settings quickly.
"""

import math
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from earmark import text
from earmark.core.records import Keyphrase, Transcript
from earmark.core.types import StrPath
from earmark.phrases.extractor_parameters import Parameters, load_parameters, tuned_parameters
from earmark.text.arrays import Groups, descending

_ADJECTIVE_ENDINGS = ("al", "ic", "ible")
# Only forms that are seldom nouns: "use", "work" and "show" are left out.
_COMMON_VERBS = frozenset(
    """added allow allows allowed ask asked became become becomes began begin believe believed bring brought
    called came come comes consider considered continue continued continues create created describe
    described expect expected find found gave give given gives happen happened happens include included
    includes including keep kept knew know known looked looking made make makes making meant needed provide
    provided provides put said say saying says see seeing seem seemed seems seen take taken takes taking tell
    think told took tried try trying used using want wanted wants went""".split()  # noqa: SIM905
)
# Some recognisers spell numerals out. They are no more words than their digits would be.
_NUMERALS = frozenset(
    """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand
    percent""".split()  # noqa: SIM905
)
_WORKING_PER_PHRASE = 5
# Lengths are judged against a top-ten list's candidates, so asking for more never reorders the top.
_LENGTH_SAMPLE = 10 * _WORKING_PER_PHRASE


class Form(NamedTuple):
    """A phrase as it is shown."""

    text: str
    key: tuple[str, ...]
    usable: bool
    is_proper: bool
    is_abbreviation: bool


class _Runs:
    """Every distinct run of one to three stems, numbered in order of first appearance."""

    def __init__(self, stems: list[str], spans: list[tuple[int, int]]) -> None:
        numbers: dict[tuple[str, ...], int] = {}
        said = np.array([numbers.setdefault(tuple(stems[a:b]), len(numbers)) for a, b in spans], np.intp)
        starts = np.array([start for start, _ in spans], np.intp)
        self.size = np.array([len(run) for run in numbers], np.intp)
        self.count = np.bincount(said)
        self.first = starts[np.unique(said, return_index=True)[1]]
        self.starts = Groups(said, starts)
        held = np.array([numbers[(stem,)] for run in numbers for stem in run], np.intp)
        self.holders = Groups(held, np.repeat(np.arange(len(numbers)), self.size))
        self.forms: dict[int, Form] = {}


class Document:
    """A transcript made ready for extraction with any parameters."""

    def __init__(self, source: Transcript | text.TextView) -> None:
        view = text.view_of(source)
        self.language, self.tokens = view.language, view.tokens[:]
        self._folded = [token.folded.casefold() for token in self.tokens]
        self._runs: dict[int, _Runs] = {}
        self._spellings: dict[str, set[str]] = defaultdict(set)
        # Steps 1 and 4: spans that cross no stop word, short word or punctuation.
        self.spans: list[tuple[int, int]] = []
        numerals = _NUMERALS if self.language.code == "en" else ()
        run = 0
        for place, token in enumerate(self.tokens):
            is_content = not token.is_stop and _is_word(token.text) and self._folded[place] not in numerals
            run = run + 1 if is_content else 0
            self.spans += [(place - back, place + 1) for back in range(min(run, 3))]
            if run:
                self._spellings[self._folded[place]].add(token.text)
            if token.ends_run:
                run = 0

    def extract(
        self,
        parameters: Parameters,
        count: int,
        exclusions: text.Exclusions | None = None,
        *,
        fill: bool = True,
    ) -> list[tuple[Form, float]]:
        """Up to `count` phrases with Extractor's own scores, best first.

        Turney lets a list run short. With `fill`, phrases that failed only for their length come last.
        """
        length = parameters.stem_length
        if length not in self._runs:
            self._runs[length] = _Runs([word[:length] for word in self._folded], self.spans)
        runs = self._runs[length]
        # Steps 2 and 5.
        size_factors = np.array([0, 1, parameters.factor_two_one, parameters.factor_three_one])
        scores = runs.count * size_factors[runs.size]
        scores[runs.first < parameters.first_low_thresh] *= parameters.first_low_factor
        scores[runs.first > parameters.first_high_thresh] *= parameters.first_high_factor
        # Step 3.
        stems = np.flatnonzero(runs.size == 1)
        stems = stems[descending(scores[stems])][: _WORKING_PER_PHRASE * max(count, 10)]
        # Steps 6 and 7.
        candidates: dict[tuple[str, ...], tuple[Form, float]] = {}
        lengths = []
        for place, stem in enumerate(stems.tolist()):
            holders = runs.holders[stem]
            form = self._form(runs, int(holders[scores[holders].argmax()]))
            if form.key not in candidates:
                candidates[form.key] = form, float(scores[stem])
                if place < _LENGTH_SAMPLE:
                    lengths.append(len(form.text))
        # Step 10.
        long = parameters.min_length_low_rank * fmean(lengths or [0])
        passed: list[tuple[Form, float]] = []
        short: list[tuple[Form, float]] = []
        for place, (form, score) in enumerate(candidates.values(), 1):
            suppressed = parameters.suppress_proper and form.is_proper
            if form.usable and not suppressed and not (exclusions and form.text in exclusions):
                may_be_short = place < parameters.min_rank_low_length or form.is_abbreviation
                (passed if may_be_short or len(form.text) > long else short).append((form, score))
        if fill:
            lowest = passed[-1][1] if passed else math.inf
            passed += [(form, min(score, lowest)) for form, score in short]
        return passed[:count]

    def _form(self, runs: _Runs, run: int) -> Form:
        if run not in runs.forms:
            runs.forms[run] = self._choose_form(runs.starts[run].tolist(), int(runs.size[run]))
        return runs.forms[run]

    def _choose_form(self, starts: list[int], size: int) -> Form:
        # Step 8.
        said = Counter(tuple(self._folded[start : start + size]) for start in starts)
        words = max(said, key=lambda form: said[form] * self._is_usable(form))
        spans = [self.tokens[at : at + size] for at in starts if tuple(self._folded[at : at + size]) == words]
        # Step 9. Where the words disagree, as "Volga" and "river" do, a written form stays.
        least = [min(sorted(self._spellings[word]), key=_capitals) for word in words]
        if len({word.islower() for word in least}) > 1:
            plainest = min(spans, key=lambda span: _capitals(text.join_tokens(span)))
            least = [token.text for token in plainest]
        respelt = [token._replace(text=word) for token, word in zip(spans[0], least, strict=True)]
        shown = text.join_tokens(respelt)
        is_abbreviation = shown.isupper() and len(shown) <= 5
        is_proper = shown[0].isupper() and not shown.isupper()
        key = tuple(token.key for token in spans[0])
        return Form(shown, key, self._is_usable(words), is_proper, is_abbreviation)

    def _is_usable(self, words: tuple[str, ...]) -> bool:
        return self.language.code != "en" or (
            not words[-1].endswith(_ADJECTIVE_ENDINGS) and _COMMON_VERBS.isdisjoint(words)
        )


def rank(
    transcript: Transcript | text.TextView,
    count: int,
    *,
    ranker: StrPath | None = None,
    exclude: Sequence[str] = (),
) -> list[Keyphrase]:
    """The best `count` keyphrases. `ranker` is a file from `earmark train --method extractor`."""
    view = text.view_of(transcript)
    document = Document(view)
    exclusions = text.Exclusions(exclude, document.language)
    found = document.extract(
        tuned_parameters() if ranker is None else load_parameters(ranker), count, exclusions
    )
    # Truncation gives "internet" and "international" one stem, so mentions match by true stems instead.
    spans: dict[tuple[str, ...], list[tuple[int, int]]] = {form.key: [] for form, _ in found}
    keys = [token.key for token in document.tokens]
    for start, end in document.spans:
        said = spans.get(tuple(keys[start:end]))
        if said is not None and (not said or said[-1][1] <= start):
            said.append((start, end))
    return [
        Keyphrase(
            form.text,
            score / found[0][1],
            tuple(
                text.mention(view.transcript, document.tokens[start:end]) for start, end in spans[form.key]
            ),
            evidence={"extractor_score": score},
        )
        for form, score in found
    ]


def _is_word(word: str) -> bool:
    """Three letters or more, where a Chinese, Japanese or Korean character counts as two."""
    wide = not word.isascii() and unicodedata.east_asian_width(word[0]) == "W"
    return len(word) >= (2 if wide else 3) and any(map(str.isalpha, word))


def _capitals(word: str) -> int:
    return sum(map(str.isupper, word))
