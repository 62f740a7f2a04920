"""The second half of the job: from words to a result, as stages that each add to an `Analysis`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from earmark import misheard
from earmark.coherence import find_outliers, load_background
from earmark.coherence.filtering import keywords_of, remove_outliers
from earmark.core.edits import add_edits, heard_spans, withdraw_edits
from earmark.core.errors import InputError
from earmark.core.records import Edit, Keyphrase, Rejection, Section, Sentence, Speaker, Transcript
from earmark.core.types import StrPath
from earmark.corrections import (
    hidden_phrases,
    names_over,
    spelt_as_corrected,
    users_words,
    with_corrections,
    with_titles,
    without_corrections,
)
from earmark.phrases.speakers import describe_speakers
from earmark.pipeline.heard import Heard
from earmark.pipeline.options import Filter, Method
from earmark.pipeline.rankers import RANKERS, SPARES, Request
from earmark.pipeline.stage import Stage
from earmark.recognition import Rescorer
from earmark.sections import find_sections
from earmark.summary import Summariser
from earmark.text import TextView, tokenize_phrase
from earmark.text.unsaid import unsaid_words
from earmark.text.view import PAUSE, SILENCE

_LEAST_DEPTH = 50
_WORDS_PER_PHRASE = 40


@dataclass(frozen=True)
class Analysis:
    heard: Heard
    view: TextView
    """Of the words as they now stand. Stages read this, so that the text is cut up only once."""
    earlier_repairs: Sequence[Edit] = ()
    earlier_corrections: Sequence[str] = ()
    once_listed: frozenset[int] = frozenset()
    """The heard words of the phrases that were ranked before any correction."""
    ranked: Sequence[Keyphrase] | None = None
    """Deeper than the user sees: the rest refills the top, and names the sections. None until ranked."""
    estimator: misheard.ConfidenceEstimator | None = None
    shown: Sequence[Keyphrase] = ()
    rejected: Sequence[Rejection] = ()
    sections: tuple[Section, ...] = ()
    summary: tuple[Sentence, ...] = ()
    speakers: tuple[Speaker, ...] = ()

    @classmethod
    def of(cls, heard: Heard, threads: int = 1, *, intonation: bool = True) -> "Analysis":
        return cls(heard, TextView(heard.transcript, threads, PAUSE if intonation else SILENCE))

    @property
    def transcript(self) -> Transcript:
        return self.heard.transcript

    def with_words(self, transcript: Transcript) -> "Analysis":
        """All that was worked out from other words is dropped."""
        if transcript == self.transcript:
            return self
        heard, view = replace(self.heard, transcript=transcript), self.view.with_words(transcript)
        return Analysis(heard, view, self.earlier_repairs, self.earlier_corrections, self.once_listed)


@Stage
def withdraw_corrections(job: Analysis) -> Analysis:
    """Until `correct`, the stages see the same words with or without corrections, so make the same edits."""
    earlier = [correction.rule for correction in job.transcript.corrections]
    return replace(job.with_words(without_corrections(job.transcript)), earlier_corrections=earlier)


@Stage
def withdraw_repairs(job: Analysis) -> Analysis:
    """A saved result is judged afresh from what was heard, so ranking it again gives the same."""
    earlier = [edit for edit in job.transcript.edits if edit.author == "repair"]
    as_heard = misheard.without_suggestions(withdraw_edits(job.transcript, "repair"))
    return replace(job.with_words(as_heard), earlier_repairs=earlier)


@Stage
def apply_vocabulary(job: Analysis, *, vocabulary: Sequence[str]) -> Analysis:
    edits = misheard.vocabulary_edits(job.transcript, vocabulary, _rescorer(job.heard))
    return job.with_words(add_edits(job.transcript, edits))


@Stage
def rank(
    job: Analysis,
    *,
    method: Method,
    ranker: StrPath | None,
    exclude: Sequence[str],
    top: int,
    intonation: bool,
) -> Analysis:
    if job.ranked is not None:
        return job
    depth = max(_LEAST_DEPTH, 3 * top, len(job.transcript.words) // _WORDS_PER_PHRASE)
    corrected = names_over(job.transcript, job.once_listed)
    ranked = RANKERS[method](
        job.view, job.heard, Request(depth, ranker, _unwanted(job, exclude), corrected, intonation)
    )
    ranked = _said(ranked, job.transcript)
    return replace(job, ranked=ranked, once_listed=job.once_listed or _heard_in(ranked, job.transcript))


@Stage
def repair(
    job: Analysis, *, filter: Filter, top: int, vocabulary: Sequence[str], background: StrPath | None
) -> Analysis:
    if filter != "auto":
        return job
    estimator = _estimator(job, vocabulary, background)
    rescorer = _rescorer(job.heard)
    found = misheard.find_repairs(estimator, job.ranked or (), top, rescorer)
    # Earlier repairs may rest on sound that is no longer at hand, so they stay unless the user objects.
    earlier = [
        edit for edit in job.earlier_repairs if not rescorer and not estimator.trusts(edit.heard[0].text)
    ]
    repaired = add_edits(job.transcript, [*earlier, *found])
    return replace(job, estimator=estimator).with_words(repaired)


@Stage
def correct(job: Analysis, *, corrections: Sequence[str] | None) -> Analysis:
    """After every other edit, so that the user has the last word. None keeps a saved result's own."""
    lines = job.earlier_corrections if corrections is None else corrections
    return job.with_words(with_corrections(job.transcript, lines))


@Stage
def spell_as_corrected(job: Analysis) -> Analysis:
    return replace(job, ranked=spelt_as_corrected(job.ranked or (), job.transcript))


@Stage
def suggest(
    job: Analysis, *, filter: Filter, top: int, vocabulary: Sequence[str], background: StrPath | None
) -> Analysis:
    """Before screening, which may take the doubtful phrases away."""
    if filter != "auto" or not job.ranked:
        return job
    estimator = _estimator(job, vocabulary, background)
    transcript = misheard.with_suggestions(estimator, job.ranked[:top])
    return replace(job, heard=replace(job.heard, transcript=transcript), estimator=estimator)


@Stage
def screen(
    job: Analysis,
    *,
    filter: Filter,
    threshold: float | None,
    top: int,
    vocabulary: Sequence[str],
    exclude: Sequence[str],
    background: StrPath | None,
    method: Method,
    ranker: StrPath | None,
    intonation: bool,
) -> Analysis:
    ranked, exclude = job.ranked or (), _unwanted(job, exclude)

    def spares() -> Sequence[Keyphrase]:
        asked = Request(2 * top, ranker, exclude, (), intonation)
        weak = SPARES[method](job.view, job.heard, asked) if method in SPARES else []
        return spelt_as_corrected(_said(weak, job.transcript), job.transcript)

    if filter == "none" or not ranked:
        return replace(job, shown=ranked[:top])
    if filter == "auto":
        ranked, rejected = misheard.screen(
            _estimator(job, vocabulary, background), ranked, top, exclude, spares
        )
        return replace(job, ranked=ranked, shown=ranked[:top], rejected=rejected)
    language = job.transcript.language
    if (statistics := load_background(background, language or "en")) is None:
        raise InputError(
            f"the {filter} filter has no word statistics for the language {language!r}: "
            "make them with 'earmark background build' and give them as --background"
        )
    keywords = keywords_of(ranked[:top], statistics.language)
    found = find_outliers(keywords, statistics, variant=filter, threshold=threshold)
    corrected = _stems(" ".join(users_words(job.transcript)), job.view)
    outliers = {word: score for word, score in found.items() if corrected.isdisjoint(_stems(word, job.view))}
    shown, rejected = remove_outliers(ranked[:top], job.view, outliers, statistics.language, exclude=exclude)
    return replace(job, ranked=[*shown, *ranked[top:]], shown=shown, rejected=rejected)


@Stage
def divide(job: Analysis, *, sections: int | None, exclude: Sequence[str]) -> Analysis:
    unwanted = [*_unwanted(job, exclude), *(rejection.text for rejection in job.rejected)]
    return replace(job, sections=find_sections(job.view, job.ranked or (), sections, avoid=unwanted))


@Stage
def summarise(job: Analysis, *, summary: int | None) -> Analysis:
    summariser = Summariser(job.view, job.ranked or ())
    return replace(
        job,
        summary=summariser.summary(summary),
        sections=tuple(map(summariser.summarised, job.sections)),
        shown=summariser.quoted(job.shown),
    )


@Stage
def retitle(job: Analysis) -> Analysis:
    sections, transcript = with_titles(job.sections, job.transcript)
    return replace(job, heard=replace(job.heard, transcript=transcript), sections=sections)


@Stage
def list_speakers(job: Analysis) -> Analysis:
    return replace(job, speakers=describe_speakers(job.view, job.ranked or ()))


KEYPHRASE_STAGES = (
    withdraw_corrections,
    withdraw_repairs,
    apply_vocabulary,
    rank,
    repair,
    correct,
    rank,
    spell_as_corrected,
    suggest,
    screen,
)
"""In order. The second `rank` has work only if a repair or a correction changed the words."""
STAGES = (*KEYPHRASE_STAGES, divide, summarise, retitle, list_speakers)


def _heard_in(phrases: Sequence[Keyphrase], transcript: Transcript) -> frozenset[int]:
    spans = heard_spans(transcript)
    shown = (at for phrase in phrases for mention in phrase.mentions for at in range(*mention.span))
    return frozenset(heard for at in shown for heard in range(*spans[at]))


def _said(phrases: Sequence[Keyphrase], transcript: Transcript) -> list[Keyphrase]:
    is_unsaid = unsaid_words(transcript)
    return [phrase for phrase in phrases if not is_unsaid[phrase.best_mention.span[0]]]


def _unwanted(job: Analysis, exclude: Sequence[str]) -> list[str]:
    return [*exclude, *hidden_phrases(job.transcript)]


def _stems(text: str, view: TextView) -> set[str]:
    return {token.key for token in tokenize_phrase(text, view.language)}


def _estimator(
    job: Analysis, vocabulary: Sequence[str], background: StrPath | None
) -> misheard.ConfidenceEstimator:
    if job.estimator is not None:
        return job.estimator
    own = load_background(background, job.transcript.language or "en") if background else None
    return misheard.ConfidenceEstimator(job.view, vocabulary, own)


def _rescorer(heard: Heard) -> misheard.AcousticRescorer | None:
    if heard.recording is None or not isinstance(heard.recogniser, Rescorer):
        return None
    return misheard.AcousticRescorer(heard.recording, heard.recogniser, heard.channels)
