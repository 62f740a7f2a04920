"""The `auto` filter: repair, rank again if that changed anything, screen and refill."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from earmark.coherence import Background
from earmark.misheard.listening import Ear
from earmark.misheard.model import Detector
from earmark.misheard.repair import repair
from earmark.misheard.screening import screen
from earmark.misheard.suspicion import Suspicion
from earmark.records import Keyphrase, Rejection, Transcript

_SPARE = 5
"""Phrases below the top that are repaired too: they refill it, or join it once their spellings are one."""


class Review(NamedTuple):
    transcript: Transcript
    keyphrases: list[Keyphrase]
    """The top, and then the rest of the list."""
    rejected: list[Rejection]


def review(
    transcript: Transcript,
    rank: Callable[[Transcript], list[Keyphrase]],
    top: int = 10,
    *,
    vocabulary: Sequence[str] = (),
    exclude: Sequence[str] = (),
    background: Background | None = None,
    ear: Ear | None = None,
    detector: Detector | None = None,
) -> Review:
    """`rank` should give a list several times as long as `top`. `background` is the user's own, if any."""
    ranked = rank(transcript)
    suspicion = Suspicion(transcript, vocabulary, background, detector)
    if not ranked or not suspicion.has_evidence:
        return Review(transcript, ranked, [])
    # A saved result that is ranked again has had its repairs, and perhaps the sound has refused others.
    is_repaired = ear is None and not vocabulary and any(word.heard for word in transcript.words)
    if not is_repaired and (repaired := repair(suspicion, ranked[: top + _SPARE], ear)):
        transcript, ranked = repaired, rank(repaired)
        suspicion = Suspicion(transcript, vocabulary, background, detector)
    return Review(transcript, *screen(suspicion, ranked, top, exclude))
