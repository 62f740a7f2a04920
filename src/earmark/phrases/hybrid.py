"""The default method: a learned ranker over the words, their meaning in context, and intonation."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, dropwhile, islice, takewhile

import numpy as np

from earmark import text
from earmark.core.records import Keyphrase, Mention, Transcript
from earmark.core.types import StrPath
from earmark.phrases import prosody
from earmark.phrases.description import Description, describe
from earmark.phrases.introductions import introduction
from earmark.phrases.ranker import RankerModel, load_ranker
from earmark.phrases.scoring import Scores, explain, score
from earmark.phrases.selection import Entry, select
from earmark.phrases.variants import rewordings
from earmark.text.arrays import Array
from earmark.text.view import PAUSE, SILENCE

LEAST_SCORE = 0.05
_SHORT_TEXT = 500
"""Past this many words there are ever more good phrases for each place, and the least score falls in step."""
_SPARE_SHARE = 0.2
"""Of the least score, down to which a phrase may still fill a place that a misheard one has left."""
_HEAD = 10
HEAD_WEIGHT = 4.0
"""Among the first entries the subject counts for so many times more, where it can cost no other its place."""


def rank(
    source: Transcript | text.TextView,
    count: int,
    *,
    ranker: StrPath | RankerModel | None = None,
    exclude: Sequence[str] = (),
    keep: Sequence[str] = (),
    intonation: bool = True,
) -> list[Keyphrase]:
    """At most `count` keyphrases, best first. A longer list begins with the shorter one.

    The names to `keep` are listed however low they score, if there is room.
    """
    return _keyphrases(source, count, ranker, intonation, partial(draw_up, exclude=exclude, keep=keep))


def spares(
    source: Transcript | text.TextView,
    count: int,
    *,
    ranker: StrPath | RankerModel | None = None,
    exclude: Sequence[str] = (),
    intonation: bool = True,
) -> list[Keyphrase]:
    """The best of the phrases that are too weak for any list."""
    return _keyphrases(source, count, ranker, intonation, partial(_just_below, exclude=exclude))


def draw_up(
    description: Description,
    scores: Scores,
    model: RankerModel,
    exclude: Sequence[str] = (),
    keep: Sequence[str] = (),
) -> Iterator[Entry]:
    """The entries that are good enough, best first."""
    entries = _entries(description, scores, model, exclude)
    good = _good_or_kept(entries, _logit(_least_score(description)), keep, description)
    return _with_subject_first(good, scores.evidence["subject"]) if "subject" in scores.evidence else good


def _just_below(
    description: Description, scores: Scores, model: RankerModel, exclude: Sequence[str]
) -> Iterator[Entry]:
    entries, least = _entries(description, scores, model, exclude), _least_score(description)
    weak = dropwhile(lambda entry: entry.logit >= _logit(least), entries)
    return takewhile(lambda entry: entry.logit >= _logit(_SPARE_SHARE * least), weak)


def _entries(
    description: Description, scores: Scores, model: RankerModel, exclude: Sequence[str]
) -> Iterator[Entry]:
    exclusions = text.Exclusions(exclude, description.view.language)
    same = rewordings(description, scores.logits, model.judges.same) if model.judges else {}
    return select(description, scores.logits, scores.shortlist, exclusions, same)


def _keyphrases(
    source: Transcript | text.TextView,
    count: int,
    ranker: StrPath | RankerModel | None,
    intonation: bool,
    choose: Callable[[Description, Scores, RankerModel], Iterator[Entry]],
) -> list[Keyphrase]:
    model = ranker if isinstance(ranker, RankerModel) else load_ranker(ranker)
    view = text.view_of(source)
    pause = PAUSE if intonation else SILENCE
    description = describe(view if view.pause == pause else replace(view, pause=pause), model.lexicon)
    if description is None:
        return []
    scores = score(description, model)
    if intonation:
        heard = prosody.added_odds(description)
        scores = Scores(scores.logits + heard, scores.shortlist, scores.evidence | {"intonation": heard})
    entries = list(islice(choose(description, scores, model), count))

    listed = np.array([entry.candidate for entry in entries], dtype=np.intp)
    keyphrases = []
    for entry, reasons, is_english in zip(
        entries, explain(description, listed, model), description.is_english(listed), strict=True
    ):
        reasons |= {signal: float(added[entry.candidate]) for signal, added in scores.evidence.items()}
        if "subject" in reasons:
            reasons["subject"] += entry.logit - float(scores.logits[entry.candidate])
        easing = _easing(entry.logit) if "subject" in reasons else 1.0
        reasons = {signal: easing * part for signal, part in reasons.items()}
        mentions = _mentions(description, entry.mentions, is_english=is_english)
        probability = 1 / (1 + math.exp(-easing * entry.logit))
        keyphrases.append(Keyphrase(entry.text, probability, mentions, evidence=reasons))
    return keyphrases


def _least_score(description: Description) -> float:
    return LEAST_SCORE * min(1, _SHORT_TEXT / len(description.tokens))


def _logit(score: float) -> float:
    return math.log(score / (1 - score))


def _good_or_kept(
    entries: Iterator[Entry], least_logit: float, keep: Sequence[str], description: Description
) -> Iterator[Entry]:
    """Below the least, only the best entry for each name that no better one holds."""

    def stems(phrase: str) -> set[str]:
        return {token.key for token in text.tokenize_phrase(phrase, description.view.language)}

    unlisted = list(filter(None, map(stems, keep)))
    for entry in entries:
        own = stems(entry.text) if unlisted else set()
        held = [name for name in unlisted if name <= own]
        if held or entry.logit >= least_logit:
            unlisted = [name for name in unlisted if name not in held]
            yield entry
        elif not unlisted:
            return


def _with_subject_first(entries: Iterator[Entry], subject: Array) -> Iterator[Entry]:
    head = [
        entry._replace(logit=entry.logit + HEAD_WEIGHT * float(subject[entry.candidate]))
        for entry in islice(entries, _HEAD)
    ]
    return chain(sorted(head, key=lambda entry: -entry.logit), entries)


def _easing(logit: float) -> float:
    """A factor that keeps the order. So much is added to the best that several would all show as 1.00."""
    return math.log1p(logit) / logit if logit > 0 else 1.0


def _mentions(description: Description, spans: Sequence[slice], *, is_english: bool) -> tuple[Mention, ...]:
    view = description.view
    best = introduction(view.reading, spans) if is_english else None
    return tuple(
        text.mention(view.transcript, view.tokens[span], introduces=place == best)
        for place, span in enumerate(spans)
    )
