"""What the networks know of each possible title."""

import numpy as np

from earmark.phrases.features import Features
from earmark.sections.titles.grammar import (
    LETTERS,
    LONGEST,
    SHAPES,
    Spans,
)
from earmark.sections.titles.speech import CONTEXT, CUES, Speech
from earmark.text import TextView
from earmark.text.arrays import Array, following, occurrences, preceding, unit_vectors
from earmark.text.encoder.model import VERDICTS
from earmark.text.encoder.script import LONGEST_SPAN
from earmark.text.hashing import hash_spans
from earmark.text.lexicon import PHRASE_COLUMNS, shipped_lexicon

_OPENING = 80
_STEM_FACTORS = 1_000_003 ** np.arange(LONGEST)
"""They hash a row of stems."""
_JUDGED = [VERDICTS.index(name) for name in ("chosen", "fit", "subject", "explained")]


def span_features(speech: Speech, part: slice, spans: Spans) -> Features:
    """All that is cheap enough to ask of every span in a section."""
    inside = spans.inside
    features = _form(speech, spans, inside) | _setting(speech, part, spans)
    return features | _substance(speech, part, inside - part.start) | _nouns(speech, part, inside)


def meaning_features(view: TextView, part: slice, vectors: Array) -> Features:
    """How near the `vectors` of some titles are to the section, to its opening, and to what is around it."""
    sentences = view.reading.sentences

    def within(start: int, stop: int) -> tuple[Array, Array]:
        first, last = sentences.holding(np.clip([start, stop - 1], 0, len(view.tokens) - 1))
        lengths = np.diff(sentences.starts[first : last + 2]).clip(max=25)
        return sentences.vectors[first : last + 1].astype(np.float32), lengths / lengths.sum()

    own, shares = within(part.start, part.stop)
    opening = within(part.start, min(part.start + _OPENING, part.stop))
    context = within(part.start - CONTEXT // 2, part.stop + CONTEXT // 2)
    centres = unit_vectors(np.array([weights @ rows for rows, weights in ((own, shares), opening, context)]))
    whole, early, around = centres @ vectors.T
    by_sentence = own @ vectors.T
    features = {
        "whole": whole,
        "opening": early,
        "distinct": whole - around,
        "covered": shares @ np.maximum(by_sentence - 0.25, 0) * 5,
    }
    behind = {f"{name}_behind": values.max() - values for name, values in features.items()}
    return {f"meaning.{name}": 3 * values for name, values in (features | behind).items()}


def _form(speech: Speech, spans: Spans, inside: Array) -> Features:
    parts, columns, first, last = speech.parts, speech.columns, spans.first, spans.last
    after = np.minimum(last + 1, len(parts.codes) - 1)
    closes, opens = columns["ends_run"][last], columns["ends_run"][first - 1]
    is_nominal = np.isin(
        spans.shape, [SHAPES.index(name) for name in ("noun", "of", "pair", "linked", "chain")]
    )
    features: Features = {f"shape.{name}": spans.shape == number for number, name in enumerate(SHAPES)}
    for place, codes, letters in (
        ("before", np.where(opens, -1, parts.codes[first - 1]), "NJVBIDO&xTS"),
        ("first", parts.codes[first], "JGPCBH"),
        ("last", parts.codes[last], "NGC"),
        ("after", np.where(closes, -1, parts.codes[after]), "NJGPVBITDO&xS"),
    ):
        features |= {f"{place}.{letter}": codes == LETTERS.index(letter) for letter in letters}
    return features | {
        "length": last - first + 1,
        "length.one": last == first,
        "length.two": last == first + 1,
        "opens_run": opens,
        "closes_run": closes,
        "closes_sentence": columns["ends_sentence"][last],
        "is_nominal": is_nominal,
        "is_cut_clause": ~is_nominal & ~closes,
        "closing_odds": speech.view.reading.spans[last, 0, VERDICTS.index("closes")],
        "certainty": parts.certainty[inside].min(axis=1),
        "noun.last": parts.noun[last],
        "noun.after": parts.noun[after] * ~closes,
        "name.first": parts.name[first],
        "name.last": parts.name[last],
        "plural.last": parts.plural[last],
        "possessive.last": columns["possessive"][last],
        "capital.first": columns["capital"][first],
        "capital.last": columns["capital"][last],
        "splits_name": columns["in_name"][first - 1] | columns["in_name"][last],
        "stands_alone": opens & closes,
        "rarest": columns["zipf"][inside].min(axis=1),
        "zipf.first": columns["zipf"][first],
        "zipf.last": columns["zipf"][last],
        "has_scrap": columns["is_scrap"][inside].any(axis=1),
        "has_number": (parts.codes[inside] == LETTERS.index("C")).any(axis=1),
        "has_person": np.isin(parts.codes[inside], [LETTERS.index("S"), LETTERS.index("Y")]).any(axis=1),
        "has_filler": (columns["after_filler"][inside] & (inside > first[:, None])).any(axis=1),
    }


def _setting(speech: Speech, part: slice, spans: Spans) -> Features:
    names = ("asks", "into_sentence", "important", "aside", *(f"cue.{name}" for name in CUES))
    into, size = spans.first - part.start, part.stop - part.start
    return {name: speech.columns[name][spans.first] for name in names} | {
        "into_section": into,
        "into_section.share": into / size,
        "section.size": np.full(len(spans), size),
        "section.share": np.full(len(spans), size / min(len(speech.view.tokens), 2 * CONTEXT + size)),
    }


def _substance(speech: Speech, part: slice, inside: Array) -> Features:
    """Whether its words are those that the section dwells on. `inside` counts from the section's start."""
    tokens, columns = speech.view.tokens, speech.columns
    information, is_content = columns["information"][part], tokens.is_content[part]
    _, firsts, stems, counts = np.unique_all(tokens.stem[part])
    counts = counts[stems]
    share = counts / np.maximum(columns["nearby"][part], counts)
    weights = {"common": information * np.log1p(counts - 0.8), "own": information * np.log(counts) * share}
    weights["early"] = weights["common"] * np.exp(-firsts[stems] / _OPENING)
    stem_inside = stems[inside]
    is_new = ~np.tril(stem_inside[:, :, None] == stem_inside[:, None, :], -1).any(axis=2) & is_content[inside]
    sizes = np.maximum(is_new.sum(axis=1), 1)
    said = is_content[inside] & (np.diff(inside, prepend=-1) > 0)
    features: Features = {"content": sizes, "repeats_word": said.sum(axis=1) > sizes}
    for name, values in (weights | {"information": information, "share": share}).items():
        held = (values / max(values.max(), 1e-6))[inside] * is_new
        features |= {
            f"{name}.most": held.max(axis=1),
            f"{name}.least": np.where(is_new, held, 1).min(axis=1),
            f"{name}.sum": held.sum(axis=1),
            f"{name}.last": values[inside[:, -1]] / max(values.max(), 1e-6),
        }

    word_vectors = shipped_lexicon().meanings(tokens.form_hashes[tokens.form[part][firsts], 0])[stems]
    sums = np.cumsum(np.pad(word_vectors * information[:, None], ((1, 0), (0, 0))), axis=0)
    vectors = unit_vectors(sums[inside[:, -1] + 1] - sums[inside[:, 0]])
    topics = unit_vectors(np.array([values / np.sqrt(counts) for values in weights.values()]) @ word_vectors)
    for name, likeness in zip(weights, topics @ vectors.T, strict=True):
        features[f"{name}.likeness_behind"] = 3 * (likeness.max() - likeness)
    return features


def _nouns(speech: Speech, part: slice, inside: Array) -> Features:
    """What the encoder and the corpus say of its noun phrases, and how often the section repeats them."""
    tokens, reading = speech.view.tokens, speech.view.reading
    in_noun = np.isin(speech.parts.codes[part], [LETTERS.index(letter) for letter in "NJGPC"])
    goes_on = in_noun & following(in_noun, False) & ~speech.columns["ends_run"][part]
    phrase = np.cumsum(~preceding(goes_on, False)) - 1
    ends = np.flatnonzero(~goes_on)
    starts = np.r_[0, ends[:-1] + 1]

    # For each token of each span, as much of its noun phrase as the span holds.
    own = inside - part.start
    last = np.minimum(ends[phrase[own]], own[:, -1:])
    first = np.maximum(np.maximum(starts[phrase[own]], own[:, :1]), last - LONGEST_SPAN + 1)
    is_noun = in_noun[own]
    hashes = tokens.form_hashes[tokens.form[part]]
    hashes = np.pad(hashes, ((0, LONGEST_SPAN), (0, 0)))
    grams = np.stack(
        [hash_spans(hashes, np.arange(len(phrase)), 1 + more) for more in range(LONGEST_SPAN)], axis=1
    )
    _, which, counts = np.unique(grams, return_inverse=True, return_counts=True)
    which = which.reshape(grams.shape)
    judged = reading.spans[part][:, :, _JUDGED].astype(np.float32)
    usage = shipped_lexicon().usage(grams.ravel()).reshape(*grams.shape, -1) / 32
    values: Features = {VERDICTS[column]: judged[:, :, at] for at, column in enumerate(_JUDGED)}
    values["usually_chosen"] = (np.bincount(which.ravel(), values["chosen"].ravel()) / counts)[which]
    values |= {"count": counts[which], "count_long": counts[which] * (np.arange(LONGEST_SPAN) > 0)}
    values |= {name: usage[:, :, PHRASE_COLUMNS.index(name)] for name in ("written", "spoken", "bursts")}
    features: Features = {}
    for name, table in values.items():
        held = table[first, last - first]
        features[f"noun.{name}.most"] = np.where(is_noun, held, table.min()).max(axis=1)
        features[f"noun.{name}.first"], features[f"noun.{name}.last"] = held[:, 0], held[:, -1]
    stems = np.where(np.diff(own, prepend=-1) > 0, tokens.stem[inside] + 1, 0)
    splits_noun = preceding(goes_on, False)[own[:, 0]]
    return features | {
        "splits_noun": splits_noun,
        "mentions": occurrences(stems @ _STEM_FACTORS),
        "before.chosen_gain": _gain(judged[:, :, 0], first[:, 0], last[:, 0]) * splits_noun,
    }


def _gain(odds: Array, first: Array, last: Array) -> Array:
    """What a phrase would gain from the token before it."""
    gain: Array = odds[first - 1, np.minimum(last - first + 1, LONGEST_SPAN - 1)] - odds[first, last - first]
    return gain
