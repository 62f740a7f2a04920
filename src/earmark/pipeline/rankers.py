"""The methods of ranking. A new one is a function here, an entry in `RANKERS` and a name in `Method`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from earmark.core.errors import InputError
from earmark.core.records import Keyphrase
from earmark.core.types import StrPath
from earmark.pipeline.heard import Heard
from earmark.pipeline.options import Method
from earmark.text import TextView

_TOLERANCE = 0.3
"""The paper's p."""


@dataclass(frozen=True)
class Request:
    count: int
    model: StrPath | None
    """The user's own, from `earmark train`."""
    exclude: Sequence[str]
    keep: Sequence[str]
    """Names to list even if they score too low, for a method that ends its list by the score."""
    use_tones: bool


Ranker = Callable[[TextView, Heard, Request], list[Keyphrase]]
"""Gives the best keyphrases, best first."""


def _hybrid(view: TextView, heard: Heard, asked: Request) -> list[Keyphrase]:
    from earmark.phrases import hybrid

    return hybrid.rank(
        view,
        asked.count,
        ranker=asked.model,
        exclude=asked.exclude,
        keep=asked.keep,
        intonation=asked.use_tones,
    )


def _hybrid_spares(view: TextView, heard: Heard, asked: Request) -> list[Keyphrase]:
    from earmark.phrases import hybrid

    return hybrid.spares(
        view, asked.count, ranker=asked.model, exclude=asked.exclude, intonation=asked.use_tones
    )


def _extractor(view: TextView, heard: Heard, asked: Request) -> list[Keyphrase]:
    from earmark.phrases import extractor

    return extractor.rank(view, asked.count, ranker=asked.model, exclude=asked.exclude)


def _intonation(
    view: TextView, heard: Heard, asked: Request, tolerance: float | None = None
) -> list[Keyphrase]:
    from earmark import intonation

    if heard.recording is None:
        raise InputError(
            "the intonation method needs audio: name the recording, with this as its --transcript"
        )
    contour = heard.contour or intonation.listen(heard.recording.blocks())
    return intonation.rank(view, contour, asked.count, exclude=asked.exclude, tolerance=tolerance)


RANKERS: dict[Method, Ranker] = {
    "hybrid": _hybrid,
    "extractor": _extractor,
    "intonation": _intonation,
    "tone-moves": partial(_intonation, tolerance=_TOLERANCE),
}
SPARES: dict[Method, Ranker] = {"hybrid": _hybrid_spares}
"""For a method that leaves weak phrases out, the best of those."""
