"""Times for a script's words, from the words that were recognised in its recording."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from earmark.audio.spans import list_spans
from earmark.core.clock import clock
from earmark.core.edits import heard_words, with_edits
from earmark.core.records import Transcript, Word, joined, time_span
from earmark.core.types import Seconds
from earmark.recognition.alignment.anchors import spoken_order
from earmark.recognition.alignment.letters import Letters
from earmark.recognition.alignment.placing import SURE, FindSpeech, mean_confidence, place_words, spread

__all__ = ["Alignment", "align_script", "needs_times"]

_LONGEST_CUE: Seconds = 15.0
_ROUNDING: Seconds = 0.003
_LEAST_MATCH = 0.2
_MOST_QUOTED = 5
_QUOTE_LENGTH = 30


@dataclass(frozen=True)
class Alignment:
    transcript: Transcript
    """The script as it was, if it does not fit."""
    notices: tuple[str, ...]
    """Each can follow the script's name."""
    coverage: float
    """The share of the speech that the script has; zero if it does not fit."""
    is_sure: bool
    """The recogniser is sure of its words, so it is not to blame for a poor fit."""


def needs_times(transcript: Transcript) -> bool:
    """Whether it has none, or most of its words share theirs with far more than a subtitle holds."""
    words = heard_words(transcript)
    if all(word.start is None for word in words):
        return bool(words)
    coarse = (cue for cue in _cues(words) if time_span(cue[-1])[1] - time_span(cue[0])[0] > _LONGEST_CUE)
    return 2 * sum(map(len, coarse)) > len(words)


def align_script(script: Transcript, recognised: Transcript, find_speech: FindSpeech) -> Alignment:
    """The script's words, in the order in which they were said. Those that were not get no times.

    A transcript with coarse times is a record of the speech: it keeps its order, and every word gets a time.
    """
    words, language = heard_words(script), recognised.language or ""
    is_record = any(word.start is not None for word in words)
    written, heard = Letters.of(words, language), Letters.of(_in_order(recognised.words), language)
    keeps_order = is_record or script.edits or script.overruled  # Edits know their words by number.
    passages = [range(len(words))] if keeps_order else spoken_order(written, heard.text)
    if len(passages) > 1:
        written = Letters.of([words[index] for passage in passages for index in passage], language)
    duration = max([recognised.duration or 0.0, *(time_span(word)[1] for word in heard.words[-1:])])
    placed = place_words(written, heard, duration, find_speech)
    is_sure = bool(heard.words) and mean_confidence(heard.words) >= SURE
    if placed.matched <= _LEAST_MATCH * min(len(written.text), len(heard.text)):
        cause = "it is not what is said there" if is_sure else "too few of its words were recognised there"
        return Alignment(script, (f"was not aligned with the sound: {cause}",), 0.0, is_sure)
    timed = _all_timed(placed.words, duration) if is_record else placed.words
    notices = [*_unsaid(timed), *_moved(timed, passages)]
    if placed.unscripted:
        notices.append(f"has no words for the speech {list_spans(placed.unscripted)}")
    aligned = with_edits(replace(script, words=tuple(timed), edits=()), script.edits)
    return Alignment(aligned, tuple(notices), placed.matched / len(heard.text), is_sure)


def _cues(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    """The runs of words that shared one cue, which is told by their having one pace."""

    def is_seam(word: Word, following: Word) -> bool:
        (start, end), (next_start, next_end) = time_span(word), time_span(following)
        ratio = (len(following.text) + 2) / (len(word.text) + 2)
        is_paced = abs((end - start) * ratio - (next_end - next_start)) <= _ROUNDING * max(ratio, 1)
        return not (word.estimated and following.estimated and end == next_start and is_paced)

    seams = [index for index, pair in enumerate(pairwise(words), 1) if is_seam(*pair)]
    return (words[first:stop] for first, stop in pairwise([0, *seams, len(words)]) if stop > first + 1)


def _in_order(words: Sequence[Word]) -> list[Word]:
    """A user's recogniser may give words that overlap, or that have no times."""
    ordered, reached = [], 0.0
    for word in words:
        if word.start is not None:
            start = max(word.start, reached)
            reached = max(start, word.end or start)
            ordered.append(replace(word, start=start, end=reached))
    return ordered


def _untimed_runs(words: Sequence[Word]) -> Iterator[tuple[int, int]]:
    for is_untimed, group in groupby(range(len(words)), lambda index: words[index].start is None):
        if is_untimed:
            run = list(group)
            yield run[0], run[-1] + 1


def _all_timed(words: Sequence[Word], duration: Seconds) -> list[Word]:
    timed = list(words)
    for first, stop in _untimed_runs(words):
        start = time_span(words[first - 1])[1] if first else 0.0
        end = time_span(words[stop])[0] if stop < len(words) else duration
        timed[first:stop] = spread(words[first:stop], [(start, max(start, end))])
    return timed


def _unsaid(words: Sequence[Word]) -> Iterator[str]:
    if runs := list(_untimed_runs(words)):
        count = sum(stop - first for first, stop in runs)
        amount = "a word that was" if count == 1 else f"{count:,} words that were"
        yield f"has {amount} not heard, and got no time: {_quoted(words, runs)}"


def _moved(words: Sequence[Word], passages: Sequence[range]) -> Iterator[str]:
    """Names each passage that now follows a later one."""
    runs, reached = [], 0
    for before, passage in pairwise(filter(None, passages)):
        reached += len(before)
        said = [index for index in range(reached, reached + len(passage)) if words[index].start is not None]
        if said and passage.start < before.start:
            runs.append((said[0], said[-1] + 1))
    if runs:
        yield f"was put in the order of the speech, which goes back to {_quoted(words, runs)}"


def _quoted(words: Sequence[Word], runs: Sequence[tuple[int, int]]) -> str:
    """The longest runs, each by its first words and its place."""
    quotes = []
    for first, stop in sorted(sorted(runs, key=lambda run: run[0] - run[1])[:_MOST_QUOTED]):
        opening = joined(word.text for word in words[first : min(stop, first + _QUOTE_LENGTH)])
        if len(opening) > _QUOTE_LENGTH or stop - first > _QUOTE_LENGTH:
            opening = opening[:_QUOTE_LENGTH].rsplit(" ", 1)[0] + "…"
        time = words[first].start or (time_span(words[first - 1])[1] if first else 0.0)
        quotes.append(f"“{opening}” at {clock(time)}")
    return ", ".join(quotes) + f", and {len(runs) - len(quotes)} more" * (len(runs) > len(quotes))
