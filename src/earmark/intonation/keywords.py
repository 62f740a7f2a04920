"""Keywords from tones: the word-to-frame mapping of Lezhenin et al., and a ranking of what it finds."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from earmark.errors import InputError, OptionError
from earmark.intonation.listener import Intonation
from earmark.intonation.tones import Move, find_moves
from earmark.records import Keyphrase, Transcript
from earmark.text import Exclusions, Token, detect_language, language_for, mention, tokenize

# In Brazil's model these tones proclaim what is new; the rising ones refer to what is shared.
_PROCLAIMING = ("fall", "rise-fall")
_REFERRING_WEIGHT = 0.5
_LONGEST_PHRASE = 3


@dataclass(frozen=True, slots=True)
class Mark:
    """A move and the words that it falls on: `tokens[start:end]`."""

    move: Move
    start: int
    end: int


def map_moves(
    transcript: Transcript, tokens: Sequence[Token], moves: Sequence[Move], tolerance: float
) -> Iterator[Mark]:
    """The one, two or three words under each move."""
    words = transcript.words
    times = np.array([(words[token.word].start, words[token.last_word].end) for token in tokens], float)
    starts, ends = times.reshape(-1, 2).T
    # Where people talk at once the words are not in time order.
    order = np.argsort(starts, kind="stable")
    sorted_starts, latest_ends = starts[order], np.fmax.accumulate(ends[order])
    for move in moves:
        if move.tone == "level":
            continue
        length = move.end - move.start
        near = order[np.searchsorted(latest_ends, move.start) : np.searchsorted(sorted_starts, move.end)]
        overlaps = np.minimum(ends[near], move.end) - np.maximum(starts[near], move.start)
        # Either the word lies within the frame, or the frame within a long word.
        inside = (overlaps > 0) & (
            overlaps >= (1 - tolerance) * np.minimum(ends[near] - starts[near], length)
        )
        if not inside.any():
            continue
        this = last = int(near[inside][0])
        while (
            last - this + 1 < _LONGEST_PHRASE
            and not tokens[last].ends_run
            and length >= (1 + tolerance) * (ends[last] - starts[this])
        ):
            last += 1
        yield Mark(move, this, last + 1)


def rank(
    transcript: Transcript,
    intonation: Intonation,
    count: int,
    *,
    exclude: Sequence[str] = (),
    tolerance: float = 0.3,
) -> list[Keyphrase]:
    """The phrases that tone moves fall on, best first, each with all its mentions.

    `tolerance` is the paper's p: the share by which a move and its words may differ in time.
    """
    if not 0 <= tolerance <= 1:
        raise OptionError(f"tolerance must be from 0 to 1, not {tolerance!r}")
    if transcript.words and all(word.start is None for word in transcript.words):
        raise InputError("the intonation method needs words with times, and this transcript has none")
    transcript = replace(transcript, language=transcript.language or detect_language(transcript))
    tokens = tokenize(transcript)
    keys = [token.key for token in tokens]
    marks: dict[tuple[str, ...], list[Mark]] = defaultdict(list)
    for mark in map_moves(transcript, tokens, find_moves(intonation), tolerance):
        content = [at for at in range(mark.start, mark.end) if _is_content(tokens[at])]
        if content:
            start, end = content[0], content[-1] + 1
            marks[tuple(keys[start:end])].append(Mark(mark.move, start, end))
    places: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for start in range(len(tokens)):
        for end in range(start + 1, start + _LONGEST_PHRASE + 1):
            if (key := tuple(keys[start:end])) in marks:
                places[key].append(start)
            if tokens[end - 1].ends_run:
                break

    weights = {key: sum(_weight(mark.move) for mark in found) for key, found in marks.items()}
    excluded = Exclusions(exclude, language_for(transcript.language))
    listed: list[Keyphrase] = []
    covered: set[int] = set()
    for key in sorted(weights, key=lambda key: -weights[key]):
        if len(listed) == count:
            break
        spans = [range(start, start + len(key)) for start in places[key]]
        if all(covered.issuperset(span) for span in spans):
            continue
        covered.update(*spans)
        keyphrase = _keyphrase(transcript, tokens, spans, marks[key], weights[key])
        if keyphrase.text not in excluded:
            listed.append(keyphrase)
    return listed


def _is_content(token: Token) -> bool:
    return not token.is_stop and any(map(str.isalpha, token.text))


def _weight(move: Move) -> float:
    """How clear a move is. The logarithm keeps one wild swing from outweighing several accents."""
    return float(np.log1p(move.strength * move.correlation)) * (
        1 if move.tone in _PROCLAIMING else _REFERRING_WEIGHT
    )


def _keyphrase(
    transcript: Transcript,
    tokens: Sequence[Token],
    spans: Sequence[range],
    marks: Sequence[Mark],
    weight: float,
) -> Keyphrase:
    proclaimed = [mark.start for mark in marks if mark.move.tone in _PROCLAIMING]
    # A mention that a move marked shows that move's tone, and not that of its last word alone.
    tones = {mark.start: mark.move.tone for mark in marks}
    mentions = []
    for span in spans:
        found = mention(transcript, tokens[span.start : span.stop], introduces=[span.start] == proclaimed[:1])
        mentions.append(replace(found, tone=tones.get(span.start, found.tone)))
    forms = Counter(found.text for found in mentions)
    evidence = {"tone moves": float(len(marks)), "proclaiming moves": float(len(proclaimed))}
    score = round(weight / (weight + 2), 4)
    return Keyphrase(forms.most_common(1)[0][0], score, tuple(mentions), evidence=evidence)
