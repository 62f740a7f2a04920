"""Find the words among the tiers of an annotation, with their speakers and ToBI's major breaks."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from earmark.core.records import Word
from earmark.transcripts.drafts import finish, interleave
from earmark.transcripts.nist import SILENCE
from earmark.transcripts.values import Draft, TierError, speaker_name


def _names(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{pattern})(?![a-z])", re.IGNORECASE)


_WORDS = _names("words?|ort(?:-mau)?|mots?|w[oö]rt(?:er)?|pala[bv]ras?|tokens?(?:align)?")
_BREAKS = _names("breaks?|bi")
_SPEAKERS = re.compile("speakers?", re.IGNORECASE)
_NOT_WORDS = _names(
    "phon[a-z]*|segments?|mau|kan|syll[a-z]*|tones?|breaks?|bi|misc|comments?|notes?"
    "|keyphrases|sections|moves|units|accents|translations?|gloss(?:es)?|gestures?|gaze"
)
_BREAK_REACH = 0.1


@dataclass(slots=True)
class Tier:
    name: str
    labels: list[Draft]
    """A point has only an end, since ToBI marks words and breaks where they end."""
    speaker: str | None = None
    describes_another: bool = False
    """It holds such things as a translation or glosses."""


def tier_words(tiers: Sequence[Tier], name: str | None) -> tuple[Word, ...]:
    chosen = _word_tiers(tiers, name)
    for words in chosen:
        words.labels[:] = (label for label in words.labels if not SILENCE.fullmatch(label.text))
        owner = words.speaker or _owner(words)
        for label in words.labels if len(chosen) > 1 or " - " in words.name or words.speaker else ():
            label.speaker = owner or speaker_name(words.name)
        for other in tiers:
            if _SPEAKERS.fullmatch(other.name) and other is not words:
                _mark_speakers(words.labels, other.labels)
            elif _BREAKS.search(other.name) and (len(chosen) == 1 or (owner or "") in other.name):
                _mark_breaks(words.labels, other.labels)
    return interleave(finish(words.labels) for words in chosen)


def _word_tiers(tiers: Sequence[Tier], name: str | None) -> list[Tier]:
    listing = ", ".join(repr(tier.name) for tier in tiers[:20]) or "none"
    if name is not None:
        if named := [tier for tier in tiers if tier.name.casefold() == name.strip().casefold()]:
            return named
        raise TierError(f"no tier is called {name!r}; its tiers are {listing}")
    possible = [tier for tier in tiers if not _NOT_WORDS.search(tier.name.rpartition(" - ")[2])]
    chosen = [tier for tier in possible if _WORDS.search(tier.name) and tier.labels] or [
        tier for tier in possible if _holds_speech(tier) and not tier.describes_another
    ]
    if not chosen or (len(chosen) > 1 and _same_speech(chosen)):
        raise TierError(f"cannot tell which tier holds the words: name one of {listing} with --tier")
    return chosen


def _holds_speech(tier: Tier) -> bool:
    lengths = [(label.end or 0.0) - label.start for label in tier.labels if label.start is not None]
    phones = lengths and median(lengths) < 0.15 and median(len(label.text) for label in tier.labels) <= 3
    return bool(lengths) and not phones and not _SPEAKERS.fullmatch(tier.name)


def _same_speech(tiers: Sequence[Tier]) -> bool:
    """Speakers mostly take turns. Tiers that overlap throughout describe the same speech twice."""
    spans = sorted(
        (label.start, label.end or 0.0)
        for tier in tiers
        for label in tier.labels
        if label.start is not None and not SILENCE.fullmatch(label.text)
    )
    covered = reached = 0.0
    for start, end in spans:
        covered += max(0.0, end - max(start, reached))
        reached = max(reached, end)
    speakers = {tier.speaker for tier in tiers} - {None}
    speakers_named = len(speakers) == len(tiers) or all(" - " in tier.name for tier in tiers)
    return not speakers_named and sum(end - start for start, end in spans) > 1.7 * covered


def _owner(tier: Tier) -> str | None:
    """ "Ann" from "Ann - words"."""
    return speaker_name(_WORDS.sub("", tier.name).strip(" -_:@."))


def _mark_speakers(words: Sequence[Draft], turns: Sequence[Draft]) -> None:
    starts = [turn.start or 0.0 for turn in turns]
    for word in words:
        index = bisect_right(starts, word.start or 0.0) - 1
        if index >= 0 and (word.start or 0.0) < (turns[index].end or 0.0):
            word.speaker = speaker_name(turns[index].text)


def _mark_breaks(words: Sequence[Draft], breaks: Sequence[Draft]) -> None:
    ends = [word.end or 0.0 for word in words]
    for mark in breaks:
        if words and mark.text[0] in "34":
            time = mark.end or 0.0
            index = bisect_left(ends, time)
            # A mark in a pause belongs to the word before the pause.
            if index == len(ends) or (
                index and ends[index] - time > min(_BREAK_REACH, time - ends[index - 1])
            ):
                index -= 1
            words[index].break_after = True
