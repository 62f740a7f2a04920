"""Table 1 and Figure 2 of Inkpen and Désilets: the errors that a filter removes, and what it costs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from earmark import coherence, text
from earmark.coherence.filtering import keywords_of, remove_outliers
from earmark.core.errors import ModelError
from earmark.core.records import Keyphrase, Transcript
from earmark.evaluation import metrics
from earmark.evaluation.datasets import RecognisedDocument
from earmark.evaluation.metrics import Rate
from earmark.pipeline import api
from earmark.pipeline.options import TONE_METHODS

_FINDERS: dict[str, Callable[..., dict[str, float]]] = {
    "sum": partial(coherence.find_outliers, variant="sum"),
    "max": partial(coherence.find_outliers, variant="max"),
    "anchored": coherence.anchored_outliers,
    "cluster": coherence.cluster_outliers,
}


@dataclass(frozen=True, slots=True)
class Outcome:
    """A filter's effect on keywords. Add outcomes up to pool documents."""

    before: Rate = Rate()  # noqa: RUF009
    """kWER with no filter."""
    after: Rate = Rate()  # noqa: RUF009
    lost: Rate = Rate()  # noqa: RUF009

    def __add__(self, other: "Outcome") -> "Outcome":
        return Outcome(self.before + other.before, self.after + other.after, self.lost + other.lost)

    @property
    def cut(self) -> float | None:
        """How much of kWER went, in per cent."""
        before, after = self.before.percent, self.after.percent
        return 100 * (1 - after / before) if before and after is not None else None


class Trial:
    """One document's keyphrases, extracted once and then filtered in any way.

    `options` are those of `earmark.extract`, less the filter and its threshold.
    """

    def __init__(self, document: RecognisedDocument, options: Mapping[str, Any]) -> None:
        self._options = options
        self._media = document.media
        manual = document.manual
        self._code = options.get("language") or manual.language or text.detect_language(manual)
        self._language = text.language_for(self._code)
        self._heard = replace(document.recognised, language=self._code)
        self._said = set(metrics.stems(manual.text, self._code))
        self._phrases = self._extract(self._heard, self._media)
        self._keywords = self._keywords_in(self._phrases)
        # The script has no times, which the intonation method needs: any keyword that was said is good.
        if options.get("method") in TONE_METHODS:
            self._good = self._keywords & self._said
        else:
            self._good = self._keywords & self._keywords_in(
                self._extract(replace(manual, language=self._code))
            )
        self._outcomes: dict[frozenset[str], Outcome] = {}

    def outcome(self, name: str, threshold: float | None = None, *, by_word: bool = False) -> Outcome:
        """The effect of the filter "auto", "transcript", or one that works on a list of keywords.

        Users get phrases trimmed or dropped. With `by_word`, only the outliers go, as in the paper.
        """
        if name == "auto":
            return self._judge(self._keywords_in(self._extract(self._heard, self._media, "auto")))
        if name == "transcript":
            rest, _ = coherence.filter_transcript(self._heard, self._background, threshold=threshold)
            return self._judge(self._keywords_in(self._extract(rest, self._media)))
        outliers = _FINDERS[name](self._words, self._background, threshold=threshold)
        if by_word:
            return self._judge(self._keywords - metrics.keywords(outliers, self._code))
        if (key := frozenset(outliers)) not in self._outcomes:
            kept, _ = remove_outliers(self._phrases, self._heard, outliers, self._language)
            self._outcomes[key] = self._judge(self._keywords_in(kept))
        return self._outcomes[key]

    @cached_property
    def _words(self) -> list[str]:
        return keywords_of(self._phrases, self._language)

    @cached_property
    def _background(self) -> coherence.Background:
        background = coherence.load_background(self._options.get("background"), self._code)
        if background is None:
            raise ModelError(
                f"there is no background model for {self._code!r}: make one with earmark background build"
            )
        return background

    def _extract(
        self, words: Transcript, media: Path | None = None, name: str = "none"
    ) -> Sequence[Keyphrase]:
        options = {**self._options, "filter": name}
        if media is None:
            return api.keyphrases_of(words, **options)
        return api.keyphrases_of(media, **options, transcript=words)

    def _keywords_in(self, phrases: Sequence[Keyphrase]) -> set[str]:
        return metrics.keywords((phrase.text for phrase in phrases), self._code)

    def _judge(self, kept: set[str]) -> Outcome:
        return Outcome(
            Rate(len(self._keywords - self._said), len(self._keywords)),
            Rate(len(kept - self._said), len(kept)),
            Rate(len(self._good - kept), len(self._good)),
        )
