"""Split a transcript where its topic changes, and name each part."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise

from earmark.core.records import Keyphrase, Section, Transcript
from earmark.core.types import Seconds
from earmark.sections.borders import find_borders
from earmark.sections.phrases import distinctive_phrases
from earmark.sections.titles import find_titles
from earmark.text import TextView, view_of

__all__ = ["find_sections"]


def find_sections(
    transcript: Transcript | TextView,
    keyphrases: Sequence[Keyphrase],
    count: int | None = None,
    *,
    avoid: Iterable[str] = (),
) -> tuple[Section, ...]:
    """Sections that cover the transcript in order. Each takes its own from `keyphrases`, a long ranked list.

    Without `count`, a short transcript on one topic stays one section. One with no words has none.
    No title holds a phrase of `avoid`, such as one that was misheard.
    """
    view = view_of(transcript)
    words = view.transcript.words
    if not words:
        return ()
    borders = find_borders(view, count)
    phrases = distinctive_phrases(keyphrases, view, borders)
    titles = find_titles(view, borders, phrases, avoid)
    spans = pairwise([*borders, len(words)])
    times = pairwise(_border_times(view.transcript, borders))
    return tuple(
        Section(start, end, title, named, span)
        for title, named, span, (start, end) in zip(titles, phrases, spans, times, strict=True)
    )


def _border_times(transcript: Transcript, borders: Sequence[int]) -> Sequence[Seconds | None]:
    """Each section's start and the last one's end, leaving none of the recording out."""
    ends = [word.end for word in transcript.words if word.end is not None]
    if not ends:
        return [None] * (len(borders) + 1)
    # A section may open with words that have no time, such as a script's heading.
    following = [max(ends)]
    for word in reversed(transcript.words):
        following.append(following[-1] if word.start is None else word.start)
    starts = [following[-1 - border] for border in borders[1:]]
    # Overlapping speakers can put words out of order; sections never run backwards.
    return list(accumulate([0.0, *starts, max(*ends, transcript.duration or 0.0)], max))
