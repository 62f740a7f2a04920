"""Keep once what captions show again and again. What was truly said again stays."""

import re
from collections.abc import Sequence
from itertools import pairwise

from earmark.transcripts.markup import INLINE_TIME, TAG
from earmark.transcripts.values import Draft

_HIGHLIGHT = re.compile(r"<u>|<font color", re.IGNORECASE)
# Two or three lines of captions hold far fewer words than this.
_LONGEST_REPEAT = 80
_TOUCHING = 0.25


def without_highlights(cues: list[Draft]) -> list[Draft]:
    """Whisper's --highlight_words shows a sentence again for each of its words."""
    lit_inside = sum(bool(_HIGHLIGHT.search(cue.text.strip(), 1)) for cue in cues)
    if not lit_inside or lit_inside < len(cues) / 5:
        return cues
    kept: list[Draft] = []
    sentence, seen = "", set[str]()
    for cue in cues:
        bare = TAG.sub("", cue.text).strip()
        # Between two words nothing is lit; the same word lit again means that the sentence was repeated.
        if kept and bare == sentence and cue.text.strip() not in seen:
            kept[-1].end = cue.end
        else:
            kept.append(cue)
            sentence, seen = bare, set()
        if _HIGHLIGHT.search(cue.text):
            seen.add(cue.text.strip())
    return kept


def drop_rolled(cues: Sequence[Draft], lines: Sequence[list[Draft]]) -> None:
    """Where most cues begin with the newest words of the cue before, as YouTube's do, keep the rest."""
    repeats, growing = _repeats(cues, lines)
    touching = [_touch(cue, following) for cue, following in pairwise(cues)]
    rolled = sum(bool(count) and touches for count, touches in zip(repeats[1:], touching, strict=True))
    if any(INLINE_TIME.search(cue.text) for cue in cues):
        rolling = sum(map(bool, repeats)) >= len(cues) / 3
    else:
        stacked = any(len(group) > 1 for group in lines)
        grows = growing >= max(2 if stacked else 3, len(cues) / 4)
        rolling = grows and rolled >= max(0.7 * sum(touching), len(cues) / 3)
    for count, group in zip(repeats, lines, strict=True) if rolling else ():
        for line in group:
            if count > 0:
                spaced = line.text.replace("<", " <").split()
                line.text, count = " ".join(spaced[count:]), count - len(spaced)


def _touch(cue: Draft, following: Draft) -> bool:
    return cue.end is None or following.start is None or following.start - cue.end <= _TOUCHING


def _repeats(cues: Sequence[Draft], lines: Sequence[list[Draft]]) -> tuple[list[int], int]:
    """How many words of each cue were shown just before, and how many cues add to such words."""
    stacked = any(len(group) > 1 for group in lines)
    repeats, growing = [], 0
    before: list[str] = []
    newest = 0
    for cue, group in zip(cues, lines, strict=True):
        shown = _shown(group)
        most = min(_old_words(cue, group, stacked), len(before), _LONGEST_REPEAT)
        # Words that a sentence happens to share with the one before are fewer than that one brought.
        count = next((n for n in range(most, max(newest, 1) - 1, -1) if shown[:n] == before[-n:]), 0)
        repeats.append(count)
        growing += 0 < count < len(shown) and shown != before
        before, newest = shown, min(len(shown) - count, len(_shown(group[-1:])))
    if len(cues) > 1 and len(lines[-1]) == 1 and lines[-2] and _old_words(cues[-1], lines[-1], stacked):
        # A download can be cut off inside the line that is repeated.
        cut_off = " ".join(_shown(lines[-2][-1:])).startswith(" ".join(before))
        repeats[-1] = len(before) if cut_off else repeats[-1]
    return repeats, growing


def _shown(lines: Sequence[Draft]) -> list[str]:
    return [word for line in lines for word in INLINE_TIME.sub("", line.text).split()]


def _old_words(cue: Draft, lines: Sequence[Draft], stacked: bool) -> int:
    """How many of a cue's first words could have been shown before."""
    if len(lines) > 1:
        lines = lines[:-1]
    elif not cue.text.partition("\n")[0].strip() or (stacked and INLINE_TIME.search(cue.text)):
        return 0
    return len(INLINE_TIME.split(" ".join(line.text for line in lines), maxsplit=1)[0].split())
