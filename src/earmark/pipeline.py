"""The main job: joins the stages, from sources to results."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from earmark import __version__, intonation, misheard
from earmark.coherence import Background, filter_keyphrases, load_background
from earmark.errors import EarmarkError, InputError
from earmark.files import read_list
from earmark.hearing import Heard, Progress, Source, hear_many
from earmark.options import Options, StrPath
from earmark.recognition import Rescorer
from earmark.records import Keyphrase, Result, Transcript, Word
from earmark.sections import find_sections
from earmark.text import detect_language

_Outcome = TypeVar("_Outcome")

_LEAST_DEPTH = 50
_WORDS_PER_PHRASE = 40


def extract(source: Source, **options: Any) -> Result:
    """The keyphrases of a path, a `Transcript` or `(samples, rate)`. The keywords are those of `Options`."""
    return _only(extract_many([source], **options))


def transcribe(source: Source, **options: Any) -> Transcript:
    """The words of a path or `(samples, rate)`, with their times, confidences and tones."""
    return _only(transcribe_many([source], **options))


def extract_many(
    sources: Iterable[Source], *, progress: Progress | None = None, **options: Any
) -> Iterator[Result | EarmarkError]:
    """A result for each source in order, or the error that it gave. Quicker than a call for each."""
    chosen = Options(**options)
    vocabulary, exclude = _listed(chosen.vocabulary), _listed(chosen.exclude)
    _check_models(chosen)
    for heard in hear_many(sources, chosen, vocabulary, progress, _warm_up):
        try:
            yield heard if isinstance(heard, EarmarkError) else _analyse(heard, chosen, vocabulary, exclude)
        except InputError as error:
            yield error


def transcribe_many(
    sources: Iterable[Source], *, progress: Progress | None = None, **options: Any
) -> Iterator[Transcript | EarmarkError]:
    """A transcript for each source in order, or the error that it gave."""
    chosen = Options(**options)
    vocabulary = _listed(chosen.vocabulary)
    for heard in hear_many(sources, chosen, vocabulary, progress):
        yield heard if isinstance(heard, EarmarkError) else _words(heard, vocabulary)


def _analyse(heard: Heard, options: Options, vocabulary: Sequence[str], exclude: Sequence[str]) -> Result:
    transcript = _words(heard, vocabulary)
    # The list is deeper than the user sees: it refills the top, and names the sections.
    depth = max(_LEAST_DEPTH, 3 * options.top, len(transcript.words) // _WORDS_PER_PHRASE)
    rank = partial(_rank, heard=heard, depth=depth, options=options, exclude=exclude)
    if options.filter == "auto":
        transcript, ranked, rejected = misheard.review(
            transcript,
            rank,
            options.top,
            vocabulary=vocabulary,
            exclude=exclude,
            background=load_background(options.background, transcript.language or "en")
            if options.background
            else None,
            ear=_ear(heard),
        )
    else:
        ranked, rejected = rank(transcript), []
    shown = ranked[: options.top]
    if options.filter in ("sum", "max") and shown:
        shown, rejected = filter_keyphrases(
            shown,
            transcript,
            _background_for(transcript, options),
            variant=options.filter,
            threshold=options.threshold,
            exclude=exclude,
        )
        ranked = [*shown, *ranked[options.top :]]
    content = heard.recording and heard.recording.content
    return Result(
        transcript=transcript,
        keyphrases=tuple(shown),
        rejected=tuple(rejected),
        sections=find_sections(transcript, ranked, options.sections),
        settings=_settings(options, heard, vocabulary, exclude),
        media=content if isinstance(content, Path) else None,
    )


def _rank(
    transcript: Transcript, heard: Heard, depth: int, options: Options, exclude: Sequence[str]
) -> list[Keyphrase]:
    if options.method == "hybrid":
        from earmark.phrases import hybrid

        return hybrid.rank(
            transcript, depth, ranker=options.ranker, exclude=exclude, intonation=options.intonation
        )
    if options.method == "extractor":
        from earmark.phrases import extractor

        return extractor.rank(transcript, depth, ranker=options.ranker, exclude=exclude)
    if heard.recording is None:
        raise InputError(
            "the intonation method needs audio: name the recording, with this as its --transcript"
        )
    contour = heard.contour or intonation.listen(heard.recording.blocks())
    return intonation.rank(transcript, contour, depth, exclude=exclude)


def _ear(heard: Heard) -> misheard.Ear | None:
    if heard.recording is None or not isinstance(heard.recogniser, Rescorer):
        return None
    return misheard.Ear(heard.recording, heard.recogniser)


def _background_for(transcript: Transcript, options: Options) -> Background:
    background = load_background(options.background, transcript.language or "en")
    if background is None:
        raise InputError(
            f"the {options.filter} filter has no word statistics for the language {transcript.language!r}: "
            "make them with 'earmark background build' and give them as --background"
        )
    return background


@cache
def _warm_up() -> None:
    """Load the default models on a spare core, rather than after a short clip's recognition."""
    words = tuple(Word(text, confidence=1.0) for text in ("solar", "sail"))
    _analyse(Heard(Transcript(words, "en")), Options(), (), ())


def _check_models(options: Options) -> None:
    """Fail on a wrong file now, not after an hour of recognition."""
    if options.background is not None:
        load_background(options.background)
    if options.ranker is not None and options.method != "intonation":
        nothing = Transcript((), "en")
        _rank(nothing, Heard(nothing), 1, options, ())


def _words(heard: Heard, vocabulary: Sequence[str]) -> Transcript:
    transcript = heard.transcript
    if not transcript.words:
        return transcript
    transcript = replace(transcript, language=transcript.language or detect_language(transcript))
    return misheard.apply_vocabulary(transcript, vocabulary)


def _settings(
    options: Options, heard: Heard, vocabulary: Sequence[str], exclude: Sequence[str]
) -> dict[str, Any]:
    names = ("top", "method", "filter", "threshold", "intonation", "language", "sections", "channel")
    return {
        "earmark": __version__,
        **{name: getattr(options, name) for name in names},
        "track": heard.recording and heard.recording.track,
        "model": heard.transcript.recogniser,
        "captions": heard.captions and heard.captions.name,
        "background": options.background and Path(options.background).name,
        "ranker": options.ranker and Path(options.ranker).name,
        "vocabulary": list(vocabulary),
        "exclude": list(exclude),
    }


def _listed(entries: StrPath | Sequence[str]) -> list[str]:
    return read_list(entries) if isinstance(entries, str | PathLike) else list(entries)


def _only(outcomes: Iterable[_Outcome | EarmarkError]) -> _Outcome:
    [outcome] = outcomes
    if isinstance(outcome, EarmarkError):
        raise outcome
    return outcome
