"""`--filter auto` against `--filter none`: python benchmarks/misheard_filter.py DATA SPEECH EXPERIMENT...

SPEECH is WORK/misheard, which `python -m recipes DATA misheard` fills. Only the held-out sources are scored,
by the detector there, whose weights and thresholds owe nothing to them. The experiments:
  errors    keyword errors and good keywords lost on sets of recogniser errors, refills, and calibration
  correct   F1@10 and changed lists on labelled text, and changed lists on people's transcripts
  audio     the same for whisper-base.en, on clean recordings, degraded copies and synthetic speech
  sizes     each size of Whisper on a sample of those, without its calibration and with it
"""

import re
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

import numpy as np

from earmark.audio import Recording
from earmark.core.records import Keyphrase, Transcript
from earmark.evaluation import metrics
from earmark.evaluation.datasets import RecognisedDocument, read_labelled
from earmark.evaluation.metrics import Rate
from earmark.misheard.model import Detector, load_detector
from earmark.phrases import hybrid
from earmark.pipeline import analysis
from earmark.pipeline.analysis import Analysis
from earmark.pipeline.heard import Heard
from earmark.pipeline.options import Options

sys.path.append(str(Path(__file__).parent.parent))
from recipes import misheard_data as material
from recipes.misheard import HELD_OUT_DETECTOR
from recipes.misheard_answers import Remembering
from recipes.misheard_data import Reference, is_held_out, keywords, spaced
from recipes.misheard_examples import Example

MOST, MOST_CORRECT = 120, 60
"""Documents of each set, evenly spaced."""
SIZES = ("tiny.en", "base.en", "small.en", "large-v3-turbo")


def held_out(documents: Sequence, most: int = MOST) -> list:
    return spaced([document for document in documents if is_held_out(document.source)], most)


def both(transcript: Transcript, media: Path | None = None) -> tuple[Sequence[Keyphrase], Analysis]:
    """The top ten with no filter, and the job when it is ready to be screened."""
    recogniser = media and Remembering(transcript.recogniser)
    job, options = (
        Analysis.of(Heard(transcript, media and Recording(media), recogniser=recogniser)),
        Options(),
    )
    job = analysis.rank(options, job)
    plain = job.ranked[: options.top]
    for stage in (analysis.repair, analysis.rank, analysis.suggest):
        job = stage(options, job)
    return plain, job


def screened(job: Analysis) -> Analysis:
    return analysis.screen(Options(), job)


def with_fewer_refills(job: Analysis) -> tuple[list[str], list[str]]:
    """The screened list with no refill from below the ranker's least score, and with no refill at all."""
    with patch.dict(analysis.SPARES, clear=True):
        shown = screened(job).shown
    least = min((phrase.score for phrase in job.ranked[: Options().top]), default=0)
    return texts(shown), texts([phrase for phrase in shown if phrase.score >= least])


def texts(phrases: Sequence[Keyphrase]) -> list[str]:
    return [phrase.text for phrase in phrases]


def errors_in(script: Reference, phrases: Sequence[str]) -> Rate:
    return Rate(len(script.unsaid(phrases)), len(keywords(phrases)))


def repairs_in(script: Reference, transcript: Transcript) -> tuple[Rate, Rate]:
    """Of the distinct repairs, those that gave a word that was said, and those that took one away."""
    pairs = {(word.heard, word.text) for word in transcript.words if word.heard}
    mended = sum(not script.unsaid([new]) for _, new in pairs)
    return Rate(mended, len(pairs)), Rate(sum(not script.unsaid([old]) for old, _ in pairs), len(pairs))


def judge(documents: Sequence[RecognisedDocument], rated: list) -> dict[str, Rate]:
    totals: dict[str, Rate] = {}
    for document in documents:
        plain, job = both(document.recognised, document.media)
        review, (strong, unrefilled) = screened(job), with_fewer_refills(job)
        script, before, after = Reference(document.manual.text), texts(plain), texts(review.shown)
        good = keywords(before) & keywords(texts(hybrid.rank(document.manual, 10)))
        mended, spoilt = repairs_in(script, review.transcript)
        lines = re.findall(r"'(\S+) => (\S+)'", " ".join(review.transcript.warnings))
        offers = [new for _, new in lines if new != "?"]
        rates = {
            "kWER before": errors_in(script, before),
            "after": errors_in(script, after),
            "with no weak refill": errors_in(script, strong),
            "with no refill": errors_in(script, unrefilled),
            "good lost": Rate(len(good - keywords(after)), len(good)),
            "right phrases removed": Rate(
                sum(not script.unsaid([gone.text]) for gone in review.rejected), len(plain)
            ),
            "short lists": Rate(len(after) < len(before), 1),
            "repairs right": mended,
            "harmful": spoilt,
            "suggestions needed": Rate(sum(bool(script.unsaid([old])) for old, _ in lines), len(lines)),
            "offers said": Rate(sum(not script.unsaid([new]) for new in offers), len(offers)),
        }
        totals = {name: totals.get(name, Rate()) + rate for name, rate in rates.items()}
        rated += [(phrase.confidence, not script.unsaid([phrase.text])) for phrase in review.shown]
        rated += [(gone.score, not script.unsaid([gone.text])) for gone in review.rejected]
    return totals


def show(name: str, totals: dict[str, Rate]) -> None:
    figures = (
        f"{label} {rate.percent or 0:.1f}% ({rate.count}/{rate.total})" for label, rate in totals.items()
    )
    print(f"{name}: {', '.join(figures)}", flush=True)


def calibration(rated: list) -> None:
    confidence, right = np.array(rated, float).T
    bins = np.digitize(confidence, [0.2, 0.4, 0.6, 0.8, 0.9, 0.97])
    rows = [
        (confidence[bins == n].mean(), right[bins == n].mean(), (bins == n).sum()) for n in np.unique(bins)
    ]
    print("confidence, share right:", "; ".join(f"{said:.2f}, {true:.2f} of {n}" for said, true, n in rows))
    print(f"calibration error {sum(abs(said - true) * n for said, true, n in rows) / len(right):.3f}")


def cut(totals: dict[str, Rate], after: str = "after") -> float:
    return 100 * (1 - totals[after].percent / totals["kWER before"].percent)


def errors(data: Path) -> None:
    rated, sets = [], []
    for name, documents in material.recogniser_errors(data).items():
        sets.append(judge(documents := held_out(documents), rated))
        show(f"{name}, {len(documents)} stories, cut {cut(sets[-1]):.1f}%", sets[-1])
    loss = fmean(totals["good lost"].percent for totals in sets)
    print(f"mean: kWER cut by {fmean(map(cut, sets)):.1f}% with {loss:.1f}% of good keywords lost")
    for fewer in ("with no weak refill", "with no refill"):
        print(f"  {fewer}, by {fmean(cut(totals, fewer) for totals in sets):.1f}%")
    pooled = {label: sum((totals[label] for totals in sets), Rate()) for label in sets[0]}
    show(f"pooled, cut {cut(pooled):.1f}%", pooled)
    calibration(rated)


def correct(data: Path) -> None:
    """The detector learns from none of these documents."""
    for name in ("duc2001", "inspec", "kpcrowd"):
        documents = read_labelled(data / "keyphrases" / f"{name}.jsonl.xz")
        before, after, changed = [], [], Rate()
        for document in spaced([one for one in documents if one.split in (None, "test")], MOST_CORRECT):
            plain, shown = lists_of(replace(document.transcript, language="en"))
            before.append(100 * metrics.f1(document.keyphrases, plain))
            after.append(100 * metrics.f1(document.keyphrases, shown))
            changed += changes(plain, shown)
        print(f"{name}: F1@10 {fmean(before):.2f} to {fmean(after):.2f}, {changed.percent:.1f}% changed")
    sets = material.recogniser_errors(data)
    for name in ("earnings-google", "meetings"):
        manuals = (document.manual for document in held_out(sets[name], MOST_CORRECT))
        show(f"{name}, as typed", {"changed": sum((changes(*lists_of(one)) for one in manuals), Rate())})


def lists_of(transcript: Transcript) -> tuple[list[str], list[str]]:
    plain, job = both(transcript)
    return texts(plain), texts(screened(job).shown)


def changes(plain: Sequence[str], shown: Sequence[str]) -> Rate:
    return Rate(len(set(plain) - set(shown)), len(plain))


def heard_unseen(model: str, scripts: dict[Path, Path], speech: Path) -> list[RecognisedDocument]:
    unseen = {path: script for path, script in scripts.items() if is_held_out(path.name.partition(".")[0])}
    return material.heard_by(model, unseen, speech)


def audio(data: Path, speech: Path) -> None:
    rated: list = []
    made = {name: material.made_recordings(speech / name) for name in ("degraded", "synthetic")}
    for name, scripts in ({"clean": material.clean_recordings(data)} | made).items():
        documents = heard_unseen(material.WHISPER, scripts, speech)
        show(f"{len(documents)} {name}", judge(documents, rated))
    calibration(rated)


def sizes(data: Path, speech: Path, detector: Detector) -> None:
    for size in SIZES:
        documents = heard_unseen(f"openai/whisper-{size}", material.sampled_recordings(data, speech), speech)
        for name, tried in {
            "uncalibrated": replace(detector, calibrations={}),
            "calibrated": detector,
        }.items():
            with using(tried):
                show(f"{size}, {name}, {len(documents)} recordings", judge(documents, []))
                expected_errors([Example(size, document) for document in documents])


def expected_errors(examples: Sequence[Example]) -> None:
    """Over all the keywords, as the lists alone hold too few errors."""
    chances = np.hstack([example.estimator.error_probabilities(example.terms) for example in examples])
    is_wrong = np.hstack([example.words.answers for example in examples])
    print(f"  of {len(chances)} keywords {is_wrong.mean():.1%} are wrong, and {chances.mean():.1%} expected")


def using(detector: Detector) -> AbstractContextManager:
    return patch("earmark.misheard.confidence.load_detector", lambda: detector)


if __name__ == "__main__":
    data, speech = map(Path, sys.argv[1:3])
    detector = load_detector(speech / HELD_OUT_DETECTOR)
    experiments = {
        "errors": lambda: errors(data),
        "correct": lambda: correct(data),
        "audio": lambda: audio(data, speech),
        "sizes": lambda: sizes(data, speech, detector),
    }
    with using(detector):
        for experiment in sys.argv[3:]:
            experiments[experiment]()
