"""What is known of each candidate: how it is worded, what it holds, and what the encoder made of it."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import numpy as np

from earmark.core.records import Keyphrase
from earmark.summary import english
from earmark.summary.candidates import Candidates
from earmark.summary.fluency import is_stray
from earmark.summary.languages import marks_of
from earmark.summary.topicality import topicality
from earmark.text.arrays import Array, Flags, following, logistic, preceding, window_sums
from earmark.text.encoder.model import VERDICTS
from earmark.text.lexicon import shipped_lexicon
from earmark.text.tagger import TAGS
from earmark.text.tokens import KINDS, Tokens

Columns: TypeAlias = dict[str, Array]

_RETRACED = 7
"""A pair of words that comes again within so many was probably a false start."""
_NEARBY = 60
"""In tokens, each way."""
_LISTED_PHRASES = 30
_OPENING_WORDS = 150
_LONGEST_PREFERRED = 28
_FINITE = ("VBP", "VBZ", "VBD", "MD", "BE", "HAVE", "SUBJECT+VERB")
_SYMBOLS = frozenset("@/*=|•<>{}")
_BRACKET = re.compile(r'[()\[\]"“”«»]')


@dataclass(frozen=True, eq=False)
class Features:
    candidates: Candidates
    columns: Columns
    meanings: Array | None
    """The unit vector of each one's sentence, if the encoder knows the language."""

    def cues(self, index: int) -> Iterator[str]:
        """One's words and pairs of words, with its opening and its end marked."""
        bare = self.candidates.wording.bare
        words = [bare[place] for place in self.candidates.places(index)]
        yield from dict.fromkeys([*words, *map(" ".join, zip(["^", *words], [*words, "$"], strict=True))])


def describe(candidates: Candidates, ranked: Sequence[Keyphrase]) -> Features:
    """There must be some candidates."""
    columns = plain_columns(candidates, ranked)
    if not candidates.wording.is_english:
        return Features(candidates, columns, None)
    sentences = candidates.view.reading.sentences
    meanings = sentences.vectors[sentences.holding(candidates.first)]
    columns |= _grammar(candidates) | _slips(candidates) | _verdicts(candidates)
    columns |= topicality(candidates, ranked)
    return Features(candidates, columns, meanings)


def plain_columns(candidates: Candidates, ranked: Sequence[Keyphrase]) -> Columns:
    """Those that any language has."""
    view, tokens, lengths = candidates.view, candidates.view.tokens, candidates.lengths
    is_pronoun = tokens.kind == KINDS.index("pronoun")
    repetition = np.log(tokens.stem_counts[tokens.stem]) * tokens.is_content
    is_new = (tokens.stem_starts[tokens.stem] == np.arange(len(tokens))) * repetition
    letters = tokens.column(lambda form: len(form.text))
    is_closed = np.array([candidates.wording.closes(stop - 1) for stop in candidates.sentence_stop.tolist()])
    has_symbol = np.array([not _SYMBOLS.isdisjoint(text) for text in candidates.wording.written])
    brackets = np.array([len(_BRACKET.findall(text)) for text in candidates.wording.written])
    columns = {
        "length": np.log(lengths),
        "shortness": np.maximum(10 - lengths, 0),
        "excess": np.maximum(lengths - _LONGEST_PREFERRED, 0),
        "content": candidates.mean(tokens.is_content),
        "content words": np.log1p(candidates.total(tokens.is_content)),
        "symbols": candidates.total_of_words(has_symbol) > 0,
        "open bracket": candidates.total_of_words(brackets) % 2,
        "letters": candidates.mean(letters) / letters.mean(),
        "pronouns": candidates.mean(is_pronoun),
        "opens with a pronoun": is_pronoun[candidates.first],
        "opens with content": tokens.is_content[candidates.first],
        "ends with content": tokens.is_content[candidates.last],
        "repetition": candidates.mean(repetition) / max(repetition.mean(), 0.01),
        "introduces": np.log1p(candidates.total(is_new)),
        "hesitation": candidates.total_of_words(~candidates.is_fluent) / lengths,
        "unfinished": ~is_closed & ~candidates.is_bare[candidates.stop - 1],
        "early": np.exp(-candidates.start / _OPENING_WORDS),
        "place": candidates.start / len(view.transcript.words),
    }
    return columns | _keyphrases(candidates, ranked) | _marks(candidates)


def _among(tokens: Tokens, words: Collection[str]) -> Flags:
    return tokens.column(lambda form: form.folded in words and (form.is_stop or not form.text.isupper()))


def _marks(candidates: Candidates) -> Columns:
    tokens, marks = candidates.view.tokens, marks_of(candidates.view.language.list_code)
    is_pronoun, is_demonstrative, is_courtesy = (_among(tokens, words) for words in marks)
    is_alone = is_pronoun | (is_demonstrative & ~following(tokens.is_content, False))
    # As in "thanks to the grant", and "we welcome the bill".
    is_polite = is_courtesy & ~following(_among(tokens, ("to", "the", "à", "a")), False)
    return {
        "dangles": is_alone[candidates.first],
        "demonstratives": np.sqrt(candidates.total(is_demonstrative)),
        "third persons": np.sqrt(candidates.total(is_pronoun)),
        "courtesy": is_courtesy[candidates.first] | (candidates.total(is_polite) > 0),
    }


def _keyphrases(candidates: Candidates, ranked: Sequence[Keyphrase]) -> Columns:
    weights, firsts, best = np.zeros((3, len(candidates.is_fluent)))
    for rank, phrase in enumerate(ranked[:_LISTED_PHRASES]):
        starts, weight = [mention.span[0] for mention in phrase.mentions], 1 / np.sqrt(rank + 1)
        weights[starts] += weight
        firsts[starts[0]] += weight
        best[starts] += rank < 3
    return {
        "keyphrases": np.sqrt(np.maximum(candidates.total_of_words(weights), 0)),
        "first mentions": candidates.total_of_words(firsts),
        "leading keyphrase": candidates.total_of_words(best) > 0,
    }


def _grammar(candidates: Candidates) -> Columns:
    tokens, lexicon = candidates.view.tokens, shipped_lexicon()
    spellings = [form.folded for form in tokens.forms]
    tags = dict(zip(TAGS, lexicon.tags(spellings, tokens.form, tokens.ends_run).T, strict=True))
    rarity = np.clip(6 - lexicon.zipf(spellings), 0, 3)[tokens.form]

    among = partial(_among, tokens)
    is_noun = (
        (tags["NN"] + tags["NNS"] + tags["NNP"] > 0.5) & tokens.is_content & ~among(english.CLASSES["vague"])
    )
    finite = np.sum([tags[tag] for tag in _FINITE], axis=0)
    is_pointing = among(english.CLASSES["pointing"])
    is_that = among(frozenset({"that"}))
    heads_clause = is_that & (
        preceding(is_noun & ~tokens.ends_run, False) | following(tags["DT"] + tags["PRP"] > 0.5, False)
    )
    points, precedes_content = is_pointing & ~heads_clause, following(tokens.is_content, False)
    is_anaphor = among(english.POINTING_BACK) & ~heads_clause
    nouns, anaphors = np.flatnonzero(np.r_[is_noun, True]), np.flatnonzero(np.r_[is_anaphor, True])
    first_noun = np.minimum(nouns[np.searchsorted(nouns, candidates.first)], candidates.last + 1)
    first_anaphor = anaphors[np.searchsorted(anaphors, candidates.first)]
    is_subject = among(english.SUBJECTS)
    is_rarely_said = tokens.stem_counts[tokens.stem] <= 2
    columns = {
        "rarity": candidates.mean(rarity),
        "nouns": np.log1p(candidates.total(is_noun)),
        "wait for a noun": np.log1p(first_noun - candidates.first),
        "no verb": np.maximum(1 - candidates.total(finite), 0),
        "verbs": candidates.total(finite),
        "anaphors": np.sqrt(candidates.total(is_anaphor)),
        "anaphor before any noun": first_anaphor < first_noun,
        "opens with an anaphor": is_anaphor[candidates.first],
        "early anaphor": np.exp((candidates.first - first_anaphor) / 6) * (first_anaphor <= candidates.last),
        "points at a noun": candidates.total(points & precedes_content) > 0,
        "points at nothing": candidates.total(points & ~precedes_content) > 0,
        "passing nouns": candidates.mean(is_noun & is_rarely_said),
        "points at a verb": (is_pointing & following(finite > 0.5, False))[candidates.first],
        "later clauses": np.sqrt(np.maximum(candidates.total(is_subject) - is_subject[candidates.first], 0)),
        "run-on clause": candidates.total(is_subject & preceding(is_noun & ~tokens.ends_run, False)) > 0,
        "opens with a subordinator": among(english.SUBORDINATORS)[candidates.first],
        "lacks start": candidates.lacks_start,
        "lacks end": candidates.lacks_end,
        "talk of us": np.full(len(candidates), min(among(english.CLASSES["group"]).mean(), 0.03)),
    }
    columns |= {
        f"{name} words": np.sqrt(candidates.total(among(words))) for name, words in english.CLASSES.items()
    }
    columns |= _surprise(candidates, np.stack(list(tags.values()), axis=1))
    for tag, odds in tags.items():
        columns[f"share of {tag}"] = candidates.mean(odds)
        columns[f"opens with {tag}"] = odds[candidates.first]
        columns[f"ends with {tag}"] = odds[candidates.last]
    return columns


def _surprise(candidates: Candidates, tags: Array) -> Columns:
    """How unusual its order of parts of speech is. Garbled speech has orders that clean speech lacks."""
    pairs = shipped_lexicon().tag_pairs.sum(axis=0) + 1.0
    lift = pairs * pairs.sum() / np.outer(pairs.sum(axis=1), pairs.sum(axis=0))
    kept = np.flatnonzero(candidates.is_fluent[candidates.view.tokens.word])
    surprise = np.zeros(len(tags))
    surprise[kept[1:]] = -np.log(np.einsum("ij,ij->i", tags[kept[:-1]] @ lift, tags[kept[1:]]) + 1e-3)
    surprise[candidates.view.reading.sentences.starts[:-1]] = 0
    return {
        "surprise": candidates.mean(surprise),
        "great surprises": np.sqrt(candidates.total(np.maximum(surprise - 0.7, 0))),
        "doubtful tags": candidates.mean(1 - tags.max(axis=1)),
    }


def _slips(candidates: Candidates) -> Columns:
    """Signs of broken speech that clearing the fillers leaves."""
    wording, tokens = candidates.wording, candidates.view.tokens
    places = range(len(wording.bare))
    strays = np.array([is_stray(wording, place) for place in places]) & candidates.is_fluent
    dashes = np.array([text.endswith(("-", "—", "–", "...", "…")) for text in wording.written])
    is_capital = tokens.column(
        lambda form: form.is_stop and form.text.istitle() and form.folded[:2] not in ("i", "i'")
    )
    kept = np.flatnonzero(candidates.is_fluent[tokens.word])
    echoes = np.zeros(len(tokens))
    for gap in range(1, 5):
        echoes[kept[gap:]] += tokens.stem[kept[gap:]] == tokens.stem[kept[:-gap]]
    opening = np.array([wording.written[start][:1].islower() for start in candidates.start.tolist()])
    follows_full_stop = preceding(tokens.ends_sentence, True)[candidates.first]
    is_turn_start = np.r_[True, candidates.view.speaker_changes][candidates.start]
    return _false_starts(candidates, kept) | {
        "stray letters": np.sqrt(candidates.total_of_words(strays)),
        "capitals": candidates.mean(tokens.column(lambda form: form.text[0].isupper())),
        "dashes": np.sqrt(candidates.total_of_words(dashes)),
        "fresh starts": np.sqrt(np.maximum(candidates.total(is_capital) - is_capital[candidates.first], 0)),
        "echoes": candidates.mean(echoes),
        "commas": candidates.mean(tokens.ends_run),
        "resumes": opening
        & (follows_full_stop | is_turn_start)
        & candidates.view.is_punctuated[candidates.start],
    }


def _false_starts(candidates: Candidates, kept: Array) -> Columns:
    """As in "we have to, we really have to" and "the we". `kept` are the tokens that are no fillers."""
    tokens = candidates.view.tokens
    pairs = tokens.stem[kept[1:]] * len(tokens) + tokens.stem[kept[:-1]]
    retraces = np.zeros(len(tokens))
    for gap in range(2, _RETRACED + 1):
        retraces[kept[gap + 1 :]] += pairs[gap:] == pairs[:-gap]
    awaits_more = _among(tokens, english.SUBJECTS | english.LEADING_ON) & ~tokens.ends_sentence
    is_abandoned = _among(tokens, english.SUBJECTS) & preceding(awaits_more, False)
    return {
        "retraces": np.sqrt(candidates.total(retraces)),
        "abandoned starts": np.sqrt(candidates.total(is_abandoned)),
    }


def _verdicts(candidates: Candidates) -> Columns:
    reading = candidates.view.reading
    important, aside, closes = (reading.of_tokens(name) for name in ("important", "aside", "closes"))
    is_bare = candidates.is_bare[candidates.start] | candidates.is_bare[candidates.stop - 1]
    is_aside, may_close = logistic(aside), logistic(closes)
    # Openers such as "so" may lie between the end of the last sentence and a candidate.
    before = np.r_[1, may_close]
    may_open = np.max([before[np.maximum(candidates.first - back, 0)] for back in range(3)], axis=0)
    columns = {
        "important here": candidates.mean(important - important.mean()),
        "important nearby": candidates.mean(window_sums(important - important.mean(), _NEARBY)) / _NEARBY,
        "aside": candidates.mean(is_aside),
        "aside nearby": candidates.mean(window_sums(is_aside, _NEARBY)) / _NEARBY,
        "bare": is_bare,
        "bare length": is_bare * np.log(candidates.lengths / 12),
        "doubtful start": is_bare * (1 - may_open),
        "doubtful first word": is_bare * (1 - before[candidates.first]),
        "doubtful end": is_bare * (1 - may_close[candidates.last]),
        "runs on": is_bare * np.sqrt(np.maximum(candidates.total(may_close) - may_close[candidates.last], 0)),
    }
    for name in ("chosen", "fit", "explained"):
        odds = reading.spans[:, :2, VERDICTS.index(name)].max(axis=1).astype(float)
        columns[name] = np.log(
            candidates.total(np.exp(odds.clip(-8, 8)) * candidates.view.tokens.is_content) + 1e-3
        )
    return columns
