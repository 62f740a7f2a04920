"""From what was heard to what the user gets: a result, or the words alone."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from earmark.core.edits import add_edits
from earmark.core.records import Result, Transcript, Word
from earmark.core.version import VERSION
from earmark.pipeline import analysis
from earmark.pipeline.heard import Heard
from earmark.pipeline.hearing import open_hearing
from earmark.pipeline.listening import open_listening
from earmark.pipeline.options import Options
from earmark.pipeline.recognising import open_session
from earmark.system.cores import available_cores
from earmark.text.meanings import meanings_if_read


def analyse(heard: Heard, options: Options, *, keyphrases_only: bool = False) -> Result:
    job = analysis.Analysis.of(heard, options.threads or available_cores(), intonation=options.intonation)
    for stage in analysis.KEYPHRASE_STAGES if keyphrases_only else analysis.STAGES:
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


def edited_words(heard: Heard, options: Options) -> Transcript:
    job = analysis.Analysis.of(heard)
    for stage in (analysis.withdraw_corrections, analysis.withdraw_repairs, analysis.apply_vocabulary):
        job = stage(options, job)
    job = job.with_words(add_edits(job.transcript, job.earlier_repairs))
    return analysis.correct(options, job).transcript


@cache
def warm_up() -> None:
    """Load the default models on a spare core, rather than after a short clip's recognition."""
    words = tuple(Word(text, confidence=1.0) for text in ("solar", "sail"))
    analyse(Heard(Transcript(words, "en")), Options())


def check_ranker(options: Options) -> None:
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
