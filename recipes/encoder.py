"""The encoder: MiniLM, tuned to judge phrases and sentences in context, and still to give their meanings."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch

from earmark.phrases import network as phrase_network
from earmark.text.encoder.wordpieces import WordPieces
from recipes.encoder_export import export
from recipes.encoder_lessons import make_lesson
from recipes.encoder_losses import WEIGHTS, Exercise, Pooling, losses
from recipes.encoder_network import Network, pretrained_vocabulary
from recipes.labelled_sets import Labelled, labelled_documents
from recipes.ranker_networks import fit_first
from recipes.teaching import teach_varied

_WORDS_IN_A_STEP = 1500
_HEAD_RATE = 1.5e-3
_WARM_UP = 0.05
_SHORTLISTING_DOCUMENTS = 600
_STEPS_BETWEEN_REPORTS = 50


def fit(data: Path, work: Path, model: Path, *, epochs: int = 2, rate: float = 2.5e-4) -> None:
    """A processor with bfloat16 takes about a quarter of an hour for each epoch on one core."""
    rng = np.random.default_rng(0)
    documents = [document for document in labelled_documents(data) if document.part == "training"]
    sample = [documents[number] for number in rng.permutation(len(documents))[:_SHORTLISTING_DOCUMENTS]]
    first_pass = fit_first([taught.example for taught in teach_varied(sample, rng)], rng)
    export(train(documents, first_pass, epochs, rate, rng), model)


def train(
    documents: Sequence[Labelled],
    first_pass: phrase_network.Network,
    epochs: int,
    rate: float,
    rng: np.random.Generator,
) -> Network:
    """`first_pass` chooses the candidates that are worth judging."""
    torch.manual_seed(0)
    network, teacher, pooling = Network(), Network().eval(), Pooling()
    wordpieces = WordPieces(pretrained_vocabulary())
    steps = [step for _ in range(epochs) for step in _steps(documents, rng)]
    optimiser = _optimiser(network, pooling, rate)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, _rise_and_fall(len(steps)))
    seen: defaultdict[str, list[float]] = defaultdict(list)
    for number, step in enumerate(steps, 1):
        lessons = [make_lesson(taught, first_pass, wordpieces) for taught in teach_varied(step, rng)]
        total = torch.zeros(())
        for name, loss, weight in losses([Exercise(one, rng) for one in lessons], network, pooling, teacher):
            total = total + weight * loss
            seen[name].append(loss.item())
        total.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        if number % _STEPS_BETWEEN_REPORTS == 0:
            means = " ".join(f"{name} {np.mean(seen.pop(name, 0)):.3f}" for name in WEIGHTS)
            print(f"step {number} of {len(steps)}: {means}", flush=True)
    return network


def _steps(documents: Sequence[Labelled], rng: np.random.Generator) -> list[list[Labelled]]:
    steps: list[list[Labelled]] = [[]]
    for number in rng.permutation(len(documents)):
        if sum(len(document.transcript.words) for document in steps[-1]) >= _WORDS_IN_A_STEP:
            steps.append([])
        steps[-1].append(documents[number])
    return steps


def _optimiser(network: Network, pooling: Pooling, rate: float) -> torch.optim.AdamW:
    """What is new learns faster than what was pretrained."""
    new = [network.hints, *network.roles.parameters(), *network.verdicts.parameters(), *pooling.parameters()]
    old = [
        one for one in network.parameters() if one.requires_grad and not any(one is other for other in new)
    ]
    groups = [{"params": old, "lr": rate}, {"params": new, "lr": _HEAD_RATE}]
    return torch.optim.AdamW(groups, weight_decay=0.02, fused=True)


def _rise_and_fall(steps: int) -> Callable[[int], float]:
    return lambda step: min((step + 1) / (_WARM_UP * steps + 1), 1 - step / steps)
