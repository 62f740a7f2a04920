"""Turn captions' cues into words: markup, speakers, inline times and lines that roll."""

import html
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from earmark.records import Seconds, Word
from earmark.transcripts.drafts import Draft, finish, slow_speech
from earmark.transcripts.speakers import split_turns, take_name_lines, take_speakers
from earmark.transcripts.values import clock_seconds, speaker_name

_INLINE_TIME = re.compile(r"<((?:\d{1,5}:)?\d\d:\d\d[.,]\d{1,3})>")
_VOICE = re.compile(r"<v(?:\.[\w.-]{1,80})?\s([^<>]{1,200})>", re.IGNORECASE)
_MARKUP = re.compile(
    r"<rt>[^<]*|</?(?!v[\s.])[a-z][^<>\n]{0,200}>|\{\\[^{}]*\}|<[/\w:.]{0,20}\s*\Z", re.IGNORECASE
)
_HIGHLIGHT = re.compile(r"<u>|<font color", re.IGNORECASE)
_LINE_BREAK = re.compile(r"<br ?/?>|\\N")
_ASIDE = re.compile(r"\s*(?:- ?)?\((?!speaker)[^()]*\)\s*", re.IGNORECASE)
# Two or three lines of captions hold far fewer words than this.
_LONGEST_REPEAT = 80


@dataclass(slots=True)
class Cue:
    start: Seconds | None
    end: Seconds | None
    text: str
    """With its markup and line ends."""
    speaker: str | None = None


def cue_words(cues: Iterable[Cue]) -> tuple[Word, ...]:
    ordered = list(cues)
    if all(cue.start is not None for cue in ordered):
        ordered.sort(key=lambda cue: cue.start or 0.0)
    ordered = _without_highlights(ordered)
    lines = [_lines(cue) for cue in ordered]
    take_name_lines(lines)
    _drop_rolled(ordered, lines)
    take_speakers([line for shown in lines for line in shown], captions=True)
    for (cue, shown), (following, next_shown) in pairwise(zip(ordered, lines, strict=True)):
        # Automatic captions stay on screen while the next ones are spoken, but two people may overlap.
        if shown and next_shown and shown[-1].speaker != next_shown[-1].speaker:
            continue
        if cue.start is not None and cue.end and following.start and cue.start < following.start < cue.end:
            cue.end = following.start
    return finish(piece for cue, shown in zip(ordered, lines, strict=True) for piece in _pieces(cue, shown))


def _without_highlights(cues: list[Cue]) -> list[Cue]:
    """Whisper's --highlight_words shows a sentence again for each of its words. Keep one copy."""
    if sum(bool(_HIGHLIGHT.search(cue.text)) for cue in cues) < len(cues) / 3:
        return cues
    kept: list[Cue] = []
    sentence, seen = "", set[str]()
    for cue in cues:
        bare = _MARKUP.sub("", cue.text).strip()
        # Between two words nothing is lit; the same word lit again means that the sentence was repeated.
        if kept and bare == sentence and cue.text.strip() not in seen:
            kept[-1] = replace(kept[-1], end=cue.end)
        else:
            kept.append(cue)
            sentence, seen = bare, set()
        if _HIGHLIGHT.search(cue.text):
            seen.add(cue.text.strip())
    return kept if len(kept) <= len(cues) / 2 else cues


def _lines(cue: Cue) -> list[Draft]:
    lines: list[Draft] = []
    speaker = cue.speaker
    for row in _MARKUP.sub("", _LINE_BREAK.sub("\n", cue.text)).split("\n"):
        for index, part in enumerate(_VOICE.split(row)):
            if index % 2:
                speaker = speaker_name(html.unescape(part))
            elif part.strip() and not _ASIDE.fullmatch(part):
                lines += (Draft(turn, speaker=speaker) for turn in split_turns(html.unescape(part)))
    return lines


def _drop_rolled(cues: Sequence[Cue], lines: Sequence[list[Draft]]) -> None:
    """Where most cues begin with the end of the cue before, as YouTube's do, keep only the new words."""
    shown = [[word for line in group for word in _INLINE_TIME.sub("", line.text).split()] for group in lines]
    stacked = any(len(group) > 1 for group in lines)
    repeats = [0] * len(cues)
    for index in range(1, len(cues)):
        most = min(_old_words(cues[index], lines[index], stacked), len(shown[index - 1]), _LONGEST_REPEAT)
        repeats[index] = next((n for n in range(most, 0, -1) if shown[index][:n] == shown[index - 1][-n:]), 0)
    if len(cues) > 1 and len(lines[-1]) == 1 and lines[-2] and _old_words(cues[-1], lines[-1], stacked):
        # A download can be cut off inside the line that is repeated.
        before = " ".join(_INLINE_TIME.sub("", lines[-2][-1].text).split())
        repeats[-1] = len(shown[-1]) if before.startswith(" ".join(shown[-1])) else repeats[-1]
    growing = sum(0 < count < len(words) for count, words in zip(repeats, shown, strict=True))
    timed = any(_INLINE_TIME.search(cue.text) for cue in cues)
    repeating = sum(map(bool, repeats))
    if not (repeating >= len(cues) / 3 if timed else growing >= 2 and repeating >= len(cues) / 2):
        return
    for count, group in zip(repeats, lines, strict=True):
        for line in group:
            if count > 0:
                spaced = line.text.replace("<", " <").split()
                line.text, count = " ".join(spaced[count:]), count - len(spaced)


def _old_words(cue: Cue, lines: Sequence[Draft], stacked: bool) -> int:
    """How many of a cue's first words could have been shown before."""
    if len(lines) > 1:
        lines = lines[:-1]
    elif not cue.text.partition("\n")[0].strip() or (stacked and _INLINE_TIME.search(cue.text)):
        return 0
    return len(_INLINE_TIME.split(" ".join(line.text for line in lines), maxsplit=1)[0].split())


def _pieces(cue: Cue, lines: Sequence[Draft]) -> list[Draft]:
    """The cue's text, cut at each inline time."""
    pieces: list[Draft] = []
    start, inline = cue.start, False
    for line in lines:
        for index, part in enumerate(_INLINE_TIME.split(line.text)):
            if index % 2:
                start, inline = clock_seconds(part), True
            elif part.strip():
                pieces.append(Draft(part, start, speaker=line.speaker))
                start = None
        if line.break_after:
            pieces.append(Draft("", break_after=True))
    if last := next((piece for piece in reversed(pieces) if piece.text), None):
        last.end = cue.end
        if inline and last.start is not None and cue.end is not None:
            # A rolling line stays up through the pause that follows it.
            last.end = min(cue.end, last.start + slow_speech(last.text))
    return pieces
