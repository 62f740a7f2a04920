"""The main job as Python users call it."""

import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from os import PathLike
from threading import Event
from typing import Any, TypeAlias, TypeVar, cast

from earmark import pipeline
from earmark.core.errors import EarmarkError, InputError
from earmark.core.records import Keyphrase, Result, Transcript
from earmark.corrections import Tally, read_rules
from earmark.pipeline.heard import Heard
from earmark.pipeline.hearing import Pending, open_hearing
from earmark.pipeline.listening import open_listening
from earmark.pipeline.lookahead import start_ahead
from earmark.pipeline.options import TONE_METHODS, Options
from earmark.pipeline.recognising import Transcriber
from earmark.pipeline.sources import Source
from earmark.system.blas import with_one_blas_thread
from earmark.system.files import read_list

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
    chosen = _for_ranking(options)
    job = _run(sources, chosen, progress, notify, _result, meanwhile=lambda: pipeline.warm_up())
    yield from with_one_blas_thread(job)


def transcribe_many(
    sources: Iterable[Source],
    *,
    progress: Progress | None = None,
    notify: Notify = warnings.warn,
    **options: Any,
) -> Iterator[Transcript | EarmarkError]:
    """A transcript for each source in order, or the error that it gave."""
    job = _run(sources, with_lists_read(Options(**options)), progress, notify, _words)
    yield from with_one_blas_thread(job)


def keyphrases_of(source: Source, **options: Any) -> Sequence[Keyphrase]:
    """Those of `extract`, less their quotes. An evaluation would spend most of its time on the rest."""
    chosen = _for_ranking(options)
    job = _run([source], chosen, None, lambda _: None, partial(pipeline.analyse, keyphrases_only=True))
    return _only(with_one_blas_thread(job)).keyphrases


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
) -> Generator[_Outcome | EarmarkError, None, None]:
    """Finish each source while later ones are heard. `meanwhile` is called before waiting on a recogniser."""
    abandoned = Event()
    transcriber = Transcriber(options, abandoned)
    hearing = open_hearing(options, transcriber, open_listening(options), abandoned)

    def start(index: int, source: Source) -> Pending:
        return hearing.start(source, partial(progress or (lambda *_: None), index))

    tally = Tally(cast(Sequence[str], options.corrections or ()))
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


# The second half of the job is reached by name, so it is imported while the first source is being heard.
def _result(heard: Heard, options: Options) -> Result:
    return pipeline.analyse(heard, options)


def _words(heard: Heard, options: Options) -> Transcript:
    return pipeline.edited_words(heard, options)


def _warned(transcript: Transcript, notices: Iterable[str]) -> Transcript:
    return replace(transcript, warnings=(*transcript.warnings, *notices))


def _for_ranking(given: dict[str, Any]) -> Options:
    """Fail on a wrong file now, not after an hour of recognition."""
    options = with_lists_read(Options(**given))
    if options.background is not None:
        from earmark.coherence import load_background

        load_background(options.background)
    if options.ranker is not None and options.method not in TONE_METHODS:
        pipeline.check_ranker(options)
    return options


def _only(outcomes: Iterable[_Outcome | EarmarkError]) -> _Outcome:
    [outcome] = outcomes
    if isinstance(outcome, EarmarkError):
        raise outcome
    return outcome
