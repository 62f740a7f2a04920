"""Turn what a reader found (words, tokens or whole cues) into the same finished words."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from earmark.core.records import Word
from earmark.core.scripts import HAN, HIRAGANA, KATAKANA, UNSPACED_LETTERS
from earmark.core.types import Seconds
from earmark.transcripts.sounds import drop_songs, drop_sounds
from earmark.transcripts.values import Draft, clean

_TURN_PAUSE = 0.5
_OVERLAP = 0.05

# Chinese and Japanese have no spaces. Their clauses are cut as recognisers cut them, into characters and
# runs of kana; `text.tokenize` finds the true words again.
_CJK = HAN + HIRAGANA + KATAKANA
_CLAUSE = re.compile(f"[{_CJK}]{{5}}")
_CLAUSE_GAP = re.compile(f"(?<=[{_CJK}]{{3}})[ \u3000]+(?=[{_CJK}]{{3}})")
_SEAM = re.compile(
    rf"(?<=[。，、！？；])(?=\w)|(?<=[{_CJK}])(?=[{HAN}「『（])"
    rf"|(?<=[{HAN}{KATAKANA}」』])(?=[{HIRAGANA}])|(?<=[{HAN}{HIRAGANA}」』])(?=[{KATAKANA}])(?!ー)"
)
_UNSPACED_END = re.compile(f"[{UNSPACED_LETTERS}]。?$")
_CLOSING = frozenset(".,;:!?…)]»”’%。，、！？；：」』،؟।")
_OPENING = frozenset("¿¡(«“„「『")


def finish(drafts: Iterable[Draft], *, typed: bool = False) -> tuple[Word, ...]:
    """One word each, without sounds, with punctuation attached and missing times estimated.

    In `typed` text, brackets inside a sentence are the writer's own unless they name a sound.
    """
    spoken = list(drafts)
    drop_sounds(spoken, typed=typed)
    drop_songs(spoken)
    _end_unpunctuated_cues(spoken)
    if _has_clauses(spoken):
        spoken = _parted_at_spaces(spoken)
        for draft in spoken:
            draft.text = _SEAM.sub(" ", draft.text)
    words = _attach_punctuation(word for draft in spoken for word in _split(draft))
    if all(word.start is None and word.end is None for word in words):
        return tuple(_word(word, None, None, estimated=False) for word in words)
    return tuple(_timed(words))


def interleave(tracks: Iterable[Sequence[Word]]) -> tuple[Word, ...]:
    """Merge channels, speakers or languages turn by turn, so that none cuts another's phrase in two."""
    turns: list[tuple[int, list[Word]]] = []
    for number, track in enumerate(tracks):
        previous = None
        for word in track:
            if previous is None or _ends_turn(previous, word):
                turns.append((number, []))
            turns[-1][1].append(word)
            previous = word
    turns.sort(key=lambda turn: turn[1][0].start or 0.0)
    for (number, turn), (next_number, following) in pairwise(turns):
        if number != next_number and turn[-1].speaker == following[0].speaker:
            turn[-1] = replace(turn[-1], break_after=True)
    return tuple(word for _, turn in turns for word in turn)


def untangle(words: tuple[Word, ...]) -> tuple[Word, ...]:
    """Where people talk at once and their words are listed by time, give each their whole phrases."""
    if not any(
        word.speaker != following.speaker and (following.start or 0.0) < (word.end or 0.0) - _OVERLAP
        for word, following in pairwise(words)
    ):
        return words
    tracks = defaultdict(list)
    for word in words:
        tracks[word.speaker].append(word)
    return interleave(tracks.values())


def slow_speech(text: str) -> Seconds:
    """The longest that words with no end of their own are taken to last, which leaves pauses visible."""
    return sum(0.4 + 0.06 * len(word) for word in text.split())


def _ends_turn(word: Word, following: Word) -> bool:
    return word.text[-1] in ".?!。？！" or (following.start or 0.0) - (word.end or 0.0) >= _TURN_PAUSE


def _end_unpunctuated_cues(drafts: Sequence[Draft]) -> None:
    """Chinese, Japanese and Thai captions mostly have no full stops: the cue's end stands for one."""
    ends = [draft for draft in drafts if draft.ends_cue and _UNSPACED_END.search(draft.text.rstrip()[-2:])]
    if ends and sum(draft.text.count("。") for draft in drafts) < 0.2 * len(ends):
        for draft in ends:
            draft.break_after = True


def _parted_at_spaces(drafts: Sequence[Draft]) -> list[Draft]:
    """Chinese and Japanese captions that have no commas part their clauses with a space instead."""
    spaces = sum(len(_CLAUSE_GAP.findall(draft.text)) for draft in drafts)
    if sum(draft.text.count(mark) for draft in drafts for mark in "，、。") >= spaces:
        return list(drafts)
    parted = []
    for draft in drafts:
        *clauses, last = _CLAUSE_GAP.split(draft.text)
        for text in clauses:
            parted.append(Draft(text, draft.start, None, draft.confidence, draft.speaker, break_after=True))
            draft.start = None
        draft.text = last
        parted.append(draft)
    return parted


def _has_clauses(drafts: Sequence[Draft]) -> bool:
    """Whether the text is unspaced, and neither cut into words already nor merely quoting a name."""
    clauses = sum(
        len(part) for d in drafts if not d.text.isascii() for part in d.text.split() if _CLAUSE.search(part)
    )
    return clauses > 0 and clauses > 0.3 * sum(len(draft.text) for draft in drafts)


def _split(draft: Draft) -> list[Draft]:
    parts = clean(draft.text).split()
    if len(parts) <= 1:
        draft.text = "".join(parts)
        return [draft]
    words = [Draft(part, None, None, draft.confidence, draft.speaker) for part in parts]
    words[0].start, words[-1].end, words[-1].break_after = draft.start, draft.end, draft.break_after
    return words


def _attach_punctuation(drafts: Iterable[Draft]) -> list[Draft]:
    words: list[Draft] = []
    opening = ""
    for draft in drafts:
        if _CLOSING.issuperset(draft.text):
            if words:
                last = words[-1]
                last.text += draft.text if len(last.text) < 100 else ""
                last.break_after |= draft.break_after
                if last.end is None:
                    last.end = draft.end
        elif _OPENING.issuperset(draft.text):
            opening = draft.text
        else:
            draft.text, opening = opening + draft.text, ""
            words.append(draft)
    return words


def _timed(words: Sequence[Draft]) -> Iterator[Word]:
    """Share each stretch between two known times among its words, by their lengths."""
    first = 0
    reached: Seconds | None = None
    for stop, word in enumerate(words, 1):
        following = words[stop].start if stop < len(words) else None
        if word.end is None and following is None and stop < len(words):
            continue
        run, first = words[first:stop], stop
        if len(run) == 1 and word.start is not None and word.end is not None:
            reached = max(word.start, word.end)
            yield _word(word, word.start, reached, estimated=False)
            continue
        start, reached = _stretch(run, reached, following)
        pace = (reached - start) / sum(len(part.text) + 2 for part in run)
        for part in run:
            end = start + pace * (len(part.text) + 2)
            yield _word(part, round(start, 3), round(end, 3), estimated=len(run) > 1 or part.start is None)
            start = end


def _stretch(run: Sequence[Draft], before: Seconds | None, after: Seconds | None) -> tuple[Seconds, Seconds]:
    start, end = run[0].start, run[-1].end
    longest = sum(slow_speech(word.text) for word in run)
    if start is None:
        limit = (after or 0.0) if end is None else end
        start = before if before is not None and end is None else max(before or 0.0, limit - longest)
    if end is None:
        end = start + longest if after is None else min(after, start + longest)
    return start, max(start, end)


def _word(draft: Draft, start: Seconds | None, end: Seconds | None, *, estimated: bool) -> Word:
    return Word(
        draft.text,
        start,
        end,
        draft.confidence,
        draft.speaker,
        break_after=draft.break_after,
        estimated=estimated,
    )
