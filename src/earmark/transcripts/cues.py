"""Turn cues into words. A cue is a draft of one or more lines, with their markup, names and inline times."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, pairwise

from earmark.core.records import Word
from earmark.transcripts.drafts import finish, interleave, slow_speech, untangle
from earmark.transcripts.languages import by_language
from earmark.transcripts.markup import INLINE_TIME, VOICE, unescaped, without_tags
from earmark.transcripts.repeats import drop_rolled, without_highlights
from earmark.transcripts.sounds import drop_capitalised_sounds
from earmark.transcripts.speakers import split_turns, take_name_lines, take_speakers
from earmark.transcripts.values import Draft, clock_seconds, speaker_name

_ASIDE = re.compile(r"(?:- ?)?\((?!speaker)[^()]*\)|[♩-♬🎵🎶\s]+", re.IGNORECASE)
# Teletext has no musical note.
_SUNG = re.compile(r"^# | #$")


def cue_words(cues: Iterable[Draft], *, subtitles: bool = True, typed: bool = False) -> tuple[Word, ...]:
    """`subtitles` have conventions of their own: tags, dashes for turns, and sounds in capitals."""
    ordered = list(cues)
    if all(cue.start is not None for cue in ordered):
        ordered.sort(key=lambda cue: cue.start or 0.0)
    if subtitles:
        ordered = list(_joined_layers(without_highlights(ordered)))
    lines = [list(_lines(cue, subtitles=subtitles)) for cue in ordered]
    take_name_lines(lines)
    drop_rolled(ordered, lines)
    take_speakers(lines, subtitles=subtitles, typed=typed)
    if subtitles:
        drop_capitalised_sounds([line for shown in lines for line in shown])
    _end_replaced(ordered, lines)
    lines = [[line for line in shown if line.text or line.break_after] for shown in lines]
    pieces = (chain.from_iterable(map(_pieces, ordered, track)) for track in by_language(lines))
    tracks = [finish(track, typed=typed) for track in pieces]
    return interleave(tracks) if len(tracks) > 1 else untangle(tracks[0])


def _joined_layers(cues: Sequence[Draft]) -> Iterator[Draft]:
    """Up to four lines that are shown together may be saved as a cue each."""
    for _, group in groupby(cues, lambda cue: (cue.start, cue.end, cue.speaker)):
        first, *others = group
        if first.end and len(others) < 4 and not any("<v" in cue.text for cue in others):
            first.text, others = "\n".join(cue.text for cue in (first, *others)), []
        yield from (first, *others)


def _lines(cue: Draft, *, subtitles: bool) -> Iterator[Draft]:
    speaker, voice = cue.speaker, None
    rows = without_tags(cue.text, subtitles=subtitles).split("\n")
    for row, following in pairwise([*rows, "."]):
        for index, part in enumerate(VOICE.split(row)):
            part = part.strip()
            if index % 2:
                voice = speaker_name(unescaped(part))
            elif part and not (subtitles and _ASIDE.fullmatch(part)):
                for turn in split_turns(unescaped(_SUNG.sub(" ♪ ", part) if subtitles else part)):
                    ends_paragraph = not subtitles and not following
                    yield Draft(turn, speaker=voice or speaker, break_after=ends_paragraph)
                    speaker = None


def _end_replaced(cues: Sequence[Draft], lines: Sequence[list[Draft]]) -> None:
    """Automatic captions stay on screen while the next ones are spoken, but two people may overlap."""
    for (cue, shown), (following, next_shown) in pairwise(zip(cues, lines, strict=True)):
        if shown and next_shown and shown[-1].speaker != next_shown[-1].speaker:
            continue
        if cue.start is not None and cue.end and following.start and cue.start < following.start < cue.end:
            cue.end = following.start


def _pieces(cue: Draft, lines: Sequence[Draft]) -> list[Draft]:
    """The cue's text, cut at each inline time."""
    pieces: list[Draft] = []
    start, inline = cue.start, False
    for line in lines:
        for index, part in enumerate(INLINE_TIME.split(line.text)):
            if index % 2:
                start, inline = clock_seconds(part), True
            elif part.strip():
                pieces.append(Draft(part, start, None, cue.confidence, line.speaker))
                start = None
        if line.break_after:
            pieces.append(Draft("", break_after=True))
    if last := next((piece for piece in reversed(pieces) if piece.text), None):
        # A rolling line ends wherever it is full, and stays up through the pause that follows it.
        last.end, last.break_after, last.ends_cue = cue.end, cue.break_after, not inline
        if inline and last.start is not None and cue.end is not None:
            last.end = min(cue.end, last.start + slow_speech(last.text))
    return pieces
