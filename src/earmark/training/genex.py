"""GenEx: tune Extractor's parameters on labelled documents (Turney 2000).

Turney used a steady-state genetic algorithm. SciPy's differential evolution stands in for it, with his
population, number of trials and fitness.
"""

from collections.abc import Callable, Sequence
from dataclasses import astuple
from functools import cache
from statistics import fmean

from scipy.optimize import differential_evolution

from earmark.core.errors import InputError
from earmark.evaluation import metrics
from earmark.evaluation.datasets import LabelledDocument
from earmark.phrases.extractor import Document
from earmark.phrases.extractor_parameters import RANGES, Parameters

POPULATION = 50
TRIALS = 1050


def tune(
    documents: Sequence[LabelledDocument],
    *,
    seed: int = 0,
    top: int = 10,
    trials: int = TRIALS,
    progress: Callable[[float], None] | None = None,
) -> Parameters:
    """The fittest parameters found. The sample values compete too, so these are never less fit."""
    if not documents:
        raise InputError("there are no labelled documents to learn from")
    stems = cache(metrics.stems)
    prepared = [Document(document.transcript) for document in documents]
    labels = [
        {stems(phrase, ready.language.code) for phrase in document.keyphrases}
        for document, ready in zip(documents, prepared, strict=True)
    ]
    tried = 0

    def unfitness(genes: Sequence[float]) -> float:
        nonlocal tried
        parameters = _parameters(genes)
        found = [
            {stems(form.text, ready.language.code) for form, _ in ready.extract(parameters, top, fill=False)}
            for ready in prepared
        ]
        emitted = fmean(map(len, found))
        matches = fmean(len(phrases & wanted) for phrases, wanted in zip(found, labels, strict=True))
        tried += 1
        if progress:
            progress(min(1.0, tried / trials))
        # Precision alone would favour settings that emit one safe phrase.
        return -matches / emitted * (emitted / top) ** 2 if emitted else 0.0

    best = differential_evolution(
        unfitness,
        list(RANGES.values()),
        x0=astuple(Parameters()),
        integrality=[isinstance(low, int) for low, _ in RANGES.values()],
        popsize=POPULATION // len(RANGES),
        maxiter=max(0, trials // POPULATION - 1),
        tol=0,
        polish=False,
        seed=seed,
    )
    if not best.fun:
        raise InputError("Extractor finds none of the labelled keyphrases in these documents")
    return _parameters(best.x)


def _parameters(genes: Sequence[float]) -> Parameters:
    return Parameters(
        *(
            round(gene) if isinstance(low, int) else round(float(gene), 3)  # type: ignore[arg-type]
            for gene, (low, _) in zip(genes, RANGES.values(), strict=True)
        )
    )
