"""The main job as Python users call it."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import cache, partial
from os import PathLike
from pathlib import Path
from threading import Event
from typing import Any, TypeAlias, TypeVar

from earmark.coherence import load_background
from earmark.core.edits import add_edits
from earmark.core.errors import EarmarkError, InputError
from earmark.core.records import Result, Transcript, Word
from earmark.core.version import VERSION
from earmark.corrections import Tally, read_rules
from earmark.pipeline import analysis
from earmark.pipeline.heard import Heard
from earmark.pipeline.hearing import Pending, open_hearing
from earmark.pipeline.listening import open_listening
from earmark.pipeline.lookahead import start_ahead
from earmark.pipeline.options import TONE_METHODS, Options
from earmark.pipeline.recognising import Transcriber, open_session
from earmark.pipeline.sources import Source
from earmark.system.cores import available_cores
from earmark.system.files import read_list
from earmark.text.meanings import meanings_if_read

Progress: TypeAlias = Callable[[int, float], object]
"""Told the index of a source and how much of it is done, from any thread."""
Notify: TypeAlias = Callable[[str], object]
"""Told, after the last source, what concerns them all: such as a correction that matched in none."""

_Outcome = TypeVar("_Outcome", Result, Transcript)


def extract(source: Source, **options: Any) -> Result:
    """The keyphrases of a path, a `Transcript` or `(samples, rate)`. The keywords are those of `Options`."""
    notices: list[str] = []
    result = _only(extract_many([source], notify=notices.append, **options))
    return replace(result, transcript=_warned(result.transcript, notices))


def transcribe(source: Source, **options: Any) -> Transcript:
    """The words of a path or `(samples, rate)`, with their times, confidences and tones."""
    notices: list[str] = []
    return _warned(_only(transcribe_many([source], notify=notices.append, **options)), notices)


def extract_many(
    sources: Iterable[Source],
    *,
    progress: Progress | None = None,
    notify: Notify = warnings.warn,
    **options: Any,
) -> Iterator[Result | EarmarkError]:
    """A result for each source in order, or the error that it gave. Quicker than a call for each."""
    chosen = with_lists_read(Options(**options))
    _check_models(chosen)
    yield from _run(sources, chosen, progress, notify, analyse, meanwhile=_warm_up)


def transcribe_many(
    sources: Iterable[Source],
    *,
    progress: Progress | None = None,
    notify: Notify = warnings.warn,
    **options: Any,
) -> Iterator[Transcript | EarmarkError]:
    """A transcript for each source in order, or the error that it gave."""
    yield from _run(sources, with_lists_read(Options(**options)), progress, notify, _words)


def analyse(heard: Heard, options: Options) -> Result:
    job = analysis.Analysis.of(heard, options.threads or available_cores(), intonation=options.intonation)
    for stage in analysis.STAGES:
        job = stage(options, job)
    content = heard.recording and heard.recording.content
    return Result(
        transcript=job.transcript,
        keyphrases=tuple(job.shown),
        rejected=tuple(job.rejected),
        sections=job.sections,
        settings=_settings(options, replace(heard, transcript=job.transcript)),
        media=content if isinstance(content, Path) else None,
        summary=job.summary,
        speakers=job.speakers,
        meanings=meanings_if_read(job.view),
    )


def with_lists_read(options: Options) -> Options:
    lists: dict[str, Any] = {name: getattr(options, name) for name in ("vocabulary", "exclude")}
    for name, entries in lists.items():
        lists[name] = read_list(entries) if isinstance(entries, str | PathLike) else list(entries)
    if options.corrections is not None:
        lists["corrections"] = [rule.line for rule in read_rules(options.corrections)]
    return replace(options, **lists)


def _run(
    sources: Iterable[Source],
    options: Options,
    progress: Progress | None,
    notify: Notify,
    finish: Callable[[Heard, Options], _Outcome],
    meanwhile: Callable[[], object] = lambda: None,
) -> Iterator[_Outcome | EarmarkError]:
    """Finish each source while later ones are heard. `meanwhile` is called before waiting on a recogniser."""
    abandoned = Event()
    transcriber = Transcriber(options, abandoned)
    hearing = open_hearing(options, transcriber, open_listening(options), abandoned)

    def start(index: int, source: Source) -> Pending:
        return hearing.start(source, partial(progress or (lambda *_: None), index))

    tally = Tally(analysis.correct.settings(options)["corrections"] or ())
    with closing(transcriber), closing(start_ahead(sources, start, abandoned)) as started:
        for pending in started:
            if transcriber.is_loaded:
                meanwhile()
            try:
                if isinstance(pending, InputError):
                    raise pending
                heard = pending()
                outcome = finish(heard, options)
            except InputError as error:
                yield error
            else:
                tally.add(heard.transcript, outcome.transcript if isinstance(outcome, Result) else outcome)
                yield outcome
    for notice in tally.notices():
        notify(notice)


def _words(heard: Heard, options: Options) -> Transcript:
    job = analysis.Analysis.of(heard)
    for stage in (analysis.withdraw_corrections, analysis.withdraw_repairs, analysis.apply_vocabulary):
        job = stage(options, job)
    job = job.with_words(add_edits(job.transcript, job.earlier_repairs))
    return analysis.correct(options, job).transcript


def _warned(transcript: Transcript, notices: Iterable[str]) -> Transcript:
    return replace(transcript, warnings=(*transcript.warnings, *notices))


@cache
def _warm_up() -> None:
    """Load the default models on a spare core, rather than after a short clip's recognition."""
    words = tuple(Word(text, confidence=1.0) for text in ("solar", "sail"))
    analyse(Heard(Transcript(words, "en")), Options())


def _check_models(options: Options) -> None:
    """Fail on a wrong file now, not after an hour of recognition."""
    if options.background is not None:
        load_background(options.background)
    if options.ranker is not None and options.method not in TONE_METHODS:
        analysis.rank(options, analysis.Analysis.of(Heard(Transcript((), "en"))))


def _settings(options: Options, heard: Heard) -> dict[str, Any]:
    """Every option that a stage depends on, as JSON values that give away no folder."""
    settings = {"earmark": VERSION}
    for stage in (open_hearing, open_listening, open_session, *analysis.STAGES):
        settings |= stage.settings(options)
    del settings["transcript"]  # The transcript names its own origin.
    return settings | {
        "corrections": [correction.rule for correction in heard.transcript.corrections],
        "model": heard.transcript.recogniser,
        "track": heard.recording and heard.recording.track,
        "background": options.background and Path(options.background).name,
        "ranker": options.ranker and Path(options.ranker).name,
    }


def _only(outcomes: Iterable[_Outcome | EarmarkError]) -> _Outcome:
    [outcome] = outcomes
    if isinstance(outcome, EarmarkError):
        raise outcome
    return outcome
