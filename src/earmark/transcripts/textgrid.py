"""Read the words of a Praat TextGrid, with its speakers and ToBI's major breaks."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from earmark.errors import InputError
from earmark.records import Transcript
from earmark.transcripts.ctm import SILENCE
from earmark.transcripts.drafts import Draft, finish, interleave
from earmark.transcripts.values import expecting, seconds, speaker_name


def _names(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{pattern})(?![a-z])", re.IGNORECASE)


_WORDS = _names("words?|ort(?:-mau)?|mots?|w[oö]rt(?:er)?|pala[bv]ras?|tokens?(?:align)?")
_BREAKS = _names("breaks?|bi")
_SPEAKERS = re.compile("speakers?", re.IGNORECASE)
_NOT_WORDS = _names(
    "phon[a-z]*|segments?|mau|kan|syll[a-z]*|tones?|breaks?|bi|misc|comments?|notes?"
    "|keyphrases|sections|moves|units|accents"
)
_COUNTS = re.compile(r'(?:<exists>\n|"(?:Interval|Text)Tier"\n(?:.*\n){3})[a-z: =]*(\d{1,9})\n')
_BREAK_REACH = 0.1


@dataclass(frozen=True, slots=True)
class Tier:
    name: str
    labels: list[Draft]
    """A point has only an end, since ToBI marks words and breaks where they end."""


def read_textgrid(text: str, tier: str | None) -> Transcript:
    tiers, duration = read_tiers(text)
    chosen = _word_tiers(tiers, tier)
    for words in chosen:
        words.labels[:] = (label for label in words.labels if not SILENCE.fullmatch(label.text))
        owner = _owner(words)
        for label in words.labels if len(chosen) > 1 or " - " in words.name else ():
            label.speaker = owner or speaker_name(words.name)
        for other in tiers:
            if _SPEAKERS.fullmatch(other.name) and other is not words:
                _mark_speakers(words.labels, other.labels)
            elif _BREAKS.search(other.name) and (len(chosen) == 1 or (owner or "") in other.name):
                _mark_breaks(words.labels, other.labels)
    return Transcript(interleave(finish(words.labels) for words in chosen), duration=duration)


def read_tiers(text: str) -> tuple[list[Tier], float | None]:
    from praatio.utilities.errors import PraatioException
    from praatio.utilities.textgrid_io import parseTextgridStr

    # praatio counts lines, and knows only one of Praat's two names for a point's time.
    kind, content, *rows = [" ".join(row.split()) for row in text.split("\n") if row.strip()] + [""]
    tidy = re.sub(r"(?m)^time ?=", "number =", "\n".join([kind, content, "", *rows]))
    tiers = []
    with expecting("TextGrid"):
        try:
            grid = parseTextgridStr(tidy, includeEmptyIntervals=True)
        except (PraatioException, IndexError, ValueError) as error:
            raise InputError("a TextGrid that is damaged or cut off") from error
        for tier in grid["tiers"]:
            labels = [
                Draft(label, seconds(times[0]) if len(times) > 1 else None, seconds(times[-1]))
                for *times, label in tier["entries"]
                if label
            ]
            tiers.append(Tier(tier["name"], labels))
        # praatio stops without a word where a file does.
        declared = [int(count) for count in _COUNTS.findall(tidy)]
        found = [len(tiers), *(len(tier["entries"]) for tier in grid["tiers"])]
        if any(wanted > got for wanted, got in zip(declared, found, strict=False)):
            raise InputError("a TextGrid that is cut off: it holds less than it announces")
        return tiers, seconds(grid["xmax"])


def _word_tiers(tiers: Sequence[Tier], name: str | None) -> list[Tier]:
    listing = ", ".join(repr(tier.name) for tier in tiers[:20]) or "none"
    if name is not None:
        if named := [tier for tier in tiers if tier.name.casefold() == name.strip().casefold()]:
            return named
        raise InputError(f"no tier is called {name!r}; its tiers are {listing}")
    possible = [tier for tier in tiers if not _NOT_WORDS.search(tier.name.rpartition(" - ")[2])]
    chosen = [tier for tier in possible if _WORDS.search(tier.name)] or [
        tier for tier in possible if _holds_speech(tier)
    ]
    if not chosen or (len(chosen) > 1 and _same_speech(chosen)):
        raise InputError(f"cannot tell which tier holds the words: name one of {listing} with --tier")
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
    speakers_named = all(" - " in tier.name for tier in tiers)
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
