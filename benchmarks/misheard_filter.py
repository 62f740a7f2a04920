"""`--filter auto` against `--filter none`: python benchmarks/misheard_filter.py DATA SPEECH EXPERIMENT...

SPEECH is WORK/misheard, which `python -m recipes DATA misheard` fills. Each document is judged by the
detector of the fold that has not seen its source. The experiments:
  errors    keyword errors and good keywords lost on the sets of recogniser errors, and calibration
  correct   F1@10 and changed lists on labelled text
  audio     Whisper on clean and degraded recordings, against the peer's results in SPEECH/peer
  MODULE.NAME=A,B,...   `errors` again for each value of a constant in earmark.misheard, to choose it by
"""

import json
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from earmark.audio import Recording
from earmark.core.records import Keyphrase, Rejection, Transcript
from earmark.evaluation import metrics
from earmark.evaluation.datasets import RecognisedDocument, read_labelled
from earmark.evaluation.metrics import Rate
from earmark.misheard.model import load_detector
from earmark.phrases import hybrid
from earmark.pipeline.api import analyse
from earmark.pipeline.heard import Heard
from earmark.pipeline.options import DEFAULT_MODEL, Options
from earmark.recognition.whisper import load_whisper
from earmark.system import files

sys.path.append(str(Path(__file__).parent.parent))
from recipes import misheard_data as material
from recipes.misheard_data import Reference, keywords

MOST = 150
"""Documents of each set, evenly spaced."""


def spaced(documents: Sequence) -> list:
    return [documents[place] for place in np.unique(np.linspace(0, len(documents) - 1, MOST).astype(int))]


class Review(NamedTuple):
    transcript: Transcript
    keyphrases: Sequence[Keyphrase]
    rejected: Sequence[Rejection]


def both(
    transcript: Transcript, source: str, speech: Path, media: Path | None = None
) -> tuple[Sequence[Keyphrase], Review]:
    """The top ten with no filter, and with a detector that never learnt from this source."""
    detector = load_detector(speech / f"fold-{material.fold_of(source)}.npz")
    heard = Heard(transcript, media and Recording(media), recogniser=media and load_whisper(DEFAULT_MODEL))
    with patch("earmark.misheard.confidence.load_detector", lambda: detector):
        none, auto = (analyse(heard, Options(filter=name)) for name in ("none", "auto"))
    return none.keyphrases, Review(auto.transcript, auto.keyphrases, auto.rejected)


def texts(phrases: Sequence[Keyphrase]) -> list[str]:
    return [phrase.text for phrase in phrases]


def errors_in(script: Reference, phrases: Sequence[str]) -> Rate:
    return Rate(len(script.unsaid(phrases)), len(keywords(phrases)))


def repairs_in(script: Reference, transcript: Transcript) -> tuple[Rate, Rate]:
    """Of the distinct repairs, those that gave a word that was said, and those that took one away."""
    pairs = {(word.heard, word.text) for word in transcript.words if word.heard}
    mended = sum(not script.unsaid([new]) for _, new in pairs)
    return Rate(mended, len(pairs)), Rate(sum(not script.unsaid([old]) for old, _ in pairs), len(pairs))


def judge(documents: Sequence[RecognisedDocument], speech: Path, rated: list) -> dict[str, Rate]:
    totals: dict[str, Rate] = {}
    for document in documents:
        plain, review = both(document.recognised, document.source, speech, document.media)
        script, before, after = Reference(document.manual.text), texts(plain), texts(review.keyphrases)
        good = keywords(before) & keywords(texts(hybrid.rank(document.manual, 10)))
        mended, spoilt = repairs_in(script, review.transcript)
        rates = {
            "kWER before": errors_in(script, before),
            "after": errors_in(script, after),
            "good lost": Rate(len(good - keywords(after)), len(good)),
            "short lists": Rate(len(after) < len(before), 1),
            "repairs right": mended,
            "harmful": spoilt,
        }
        totals = {name: totals.get(name, Rate()) + rate for name, rate in rates.items()}
        rated += [(phrase.confidence, not script.unsaid([phrase.text])) for phrase in review.keyphrases]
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


def errors(data: Path, speech: Path) -> None:
    rated, cuts, losses = [], [], []
    for name, documents in material.recogniser_errors(data).items():
        show(name, totals := judge(spaced(documents), speech, rated))
        cuts.append(100 * (1 - totals["after"].percent / totals["kWER before"].percent))
        losses.append(totals["good lost"].percent)
    print(f"mean: kWER cut by {fmean(cuts):.1f}% with {fmean(losses):.1f}% of good keywords lost")
    calibration(rated)


def correct(data: Path, speech: Path) -> None:
    for name in ("spoken", "duc2001", "inspec", "kpcrowd", "openstax"):
        documents = read_labelled(data / "keyphrases" / f"{name}.jsonl.xz")
        before, after, changed = [], [], Rate()
        for document in spaced([document for document in documents if document.split in (None, "test")]):
            plain, review = both(replace(document.transcript, language="en"), document.source, speech)
            before.append(100 * metrics.f1(document.keyphrases, texts(plain)))
            after.append(100 * metrics.f1(document.keyphrases, texts(review.keyphrases)))
            changed += Rate(len(set(texts(plain)) - set(texts(review.keyphrases))), len(plain))
        print(
            f"{name}: F1@10 {fmean(before):.2f} to {fmean(after):.2f}, {changed.percent:.1f}% changed",
            flush=True,
        )


def audio(data: Path, speech: Path) -> None:
    sets = material.whisper_errors(data, speech, DEFAULT_MODEL)
    rated: list = []
    pooled = {"peer": Rate(), "kWER before": Rate(), "after": Rate()}
    for name in ("clean", "degraded"):
        results = {document.id: speech / "peer" / f"{document.id}.json" for document in sets[name]}
        documents = [document for document in sets[name] if results[document.id].exists()]
        totals = {"peer": Rate()} | judge(documents, speech, rated)
        for document in documents:
            phrases = json.loads(results[document.id].read_bytes())["keyphrases"]
            totals["peer"] += errors_in(
                Reference(document.manual.text), [phrase["text"] for phrase in phrases]
            )
        show(f"{len(documents)} {name}", totals)
        pooled = {label: rate + totals[label] for label, rate in pooled.items()}
    show("pooled", pooled)
    calibration(rated)
    labels = list(files.read_json_lines(data / "recordings-reference" / "keyphrases.jsonl"))
    paths = [next((data / "recordings").glob(f"{row['id']}.*")) for row in labels]
    scores = []
    for row, path, heard in zip(labels, paths, material.recognise(paths), strict=True):
        plain, review = both(heard, path.stem, speech, path)
        scores.append(
            [metrics.f1(row["keyphrases"], texts(phrases)) for phrases in (plain, review.keyphrases)]
        )
    print("F1@10 from audio: {:.1f} to {:.1f}".format(*100 * np.mean(scores, axis=0)))


def sweep(data: Path, speech: Path, setting: str) -> None:
    constant, _, values = setting.partition("=")
    for value in json.loads(f"[{values}]"):
        print(f"{constant} = {value}")
        with patch(f"earmark.misheard.{constant}", value):
            errors(data, speech)


if __name__ == "__main__":
    folders = [Path(name) for name in sys.argv[1:3]]
    for experiment in sys.argv[3:]:
        if "=" in experiment:
            sweep(*folders, experiment)
        else:
            {"errors": errors, "correct": correct, "audio": audio}[experiment](*folders)
