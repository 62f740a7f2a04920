"""What intonation adds to the hybrid: python benchmarks/hybrid_intonation.py DATA_FOLDER [RESULTS_FOLDER]

RESULTS_FOLDER holds NAME.json for each recording, to save recognising them again.
"""

import math
import sys
from itertools import islice
from pathlib import Path

import numpy as np
from hybrid_quality import interval
from scipy.optimize import minimize

import earmark
from earmark import text, transcripts
from earmark.evaluation.metrics import f1, stems
from earmark.phrases import prosody
from earmark.phrases.description import describe
from earmark.phrases.hybrid import draw_up, rank
from earmark.phrases.ranker import load_ranker
from earmark.phrases.scoring import score
from earmark.system import files
from earmark.text.view import PAUSE, SILENCE

sys.path.append(str(Path(__file__).parent.parent))
from recipes.labelled_sets import bare

PAUSES = (0.3, 0.5, PAUSE, 1.0, SILENCE)
PRIOR_SPREAD = 0.5


class Recording:
    """A transcript, scored by its text with phrases ended at one length of pause."""

    def __init__(self, transcript, labels, pause):
        ranker = load_ranker(None)
        self.labels = labels
        self.description = describe(text.TextView(transcript, pause=pause), ranker.lexicon)
        self.scores = score(self.description, ranker)
        self.logits, self.shortlist, _ = self.scores
        tokens, candidates = self.description.tokens, self.description.candidates
        prominence = np.array([transcript.words[token.word].prominence or 0 for token in tokens])
        # What is left of prominence once the word's length is allowed for.
        letters = np.log([len(token.text) for token in tokens])
        prominence -= np.polyval(np.polyfit(letters, prominence, 1), letters)
        stress = candidates.total(prominence[candidates.first] + prominence[candidates.last]) / 2
        self.cues = {
            "tones": prosody.proclaimed(self.description),
            "prominence": stress / (candidates.counts + 1),
        }
        phrases = [text.join_tokens(tokens[row[0] : row[-1] + 1]) for row in candidates.words[self.shortlist]]
        self.chosen = np.array([stems(phrase) in set(map(stems, labels)) for phrase in phrases])

    def f1(self, cue="tones", weight=0.0):
        scores = self.scores._replace(logits=self.logits + weight * self.cues[cue])
        entries = draw_up(self.description, scores, load_ranker(None))
        return f1(self.labels, [entry.text for entry in islice(entries, 10)])


def fit_weight(recordings, cue):
    """Logistic regression on top of the text's log-odds, with the weight drawn towards nothing."""
    rows = [(one.logits[one.shortlist], one.cues[cue][one.shortlist], one.chosen) for one in recordings]
    logits, values, chosen = map(np.concatenate, zip(*rows, strict=True))

    def loss(weights):
        revised = weights[0] + weights[1] * logits + weights[2] * values
        return (
            np.logaddexp(0, np.where(chosen, -revised, revised)).sum() + (weights[2] / PRIOR_SPREAD) ** 2 / 2
        )

    weights = minimize(loss, [0, 1, 0]).x
    return weights[2] / weights[1]


def source(name):
    """Parts of one story, and talks that overlap, are one source."""
    return name.rstrip("-0123456789")


def report(words, labels):
    by_pause = {
        pause: {name: Recording(words[name], labels[name], pause) for name in words} for pause in PAUSES
    }
    alone = [recording.f1() for recording in by_pause[SILENCE].values()]
    rows = {"pauses": [], "pauses and tones": [], "pauses and prominence": []}
    for name in words:
        others = [other for other in words if source(other) != source(name)]
        pause = max(PAUSES, key=lambda pause: math.fsum(by_pause[pause][other].f1() for other in others))
        rows["pauses"].append(by_pause[pause][name].f1())
        for cue in ("tones", "prominence"):
            weight = fit_weight([by_pause[pause][other] for other in others], cue)
            rows[f"pauses and {cue}"].append(by_pause[pause][name].f1(cue, weight))
    rows["as shipped"] = [f1(labels[name], [entry.text for entry in rank(words[name], 10)]) for name in words]
    print(f"| text alone | {interval(alone)} |")
    for row, scores in rows.items():
        print(f"| {row} | {100 * np.mean(scores):.1f} | {interval(scores, alone)} |")
    print({cue: f"{fit_weight(by_pause[PAUSE].values(), cue):.2f}" for cue in ("tones", "prominence")})


def main(data, results=None):
    rows = files.read_json_lines(data / "recordings-reference" / "keyphrases.jsonl")
    labels = {row["id"]: row["keyphrases"] for row in rows}
    words = {
        name: transcripts.read_transcript(results / f"{name}.json")
        if results
        else earmark.extract(next((data / "recordings").glob(f"{name}.*")), filter="none").transcript
        for name in labels
    }
    print("As recognised")
    report(words, labels)
    print("No capitals or punctuation")
    report({name: bare(transcript) for name, transcript in words.items()}, labels)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
