"""How wrong the encoder is about one document."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from earmark.text.arrays import Array, prefix_sums
from earmark.text.encoder.model import OUTPUTS, VERDICTS
from recipes.encoder_lessons import Lesson
from recipes.encoder_network import Network, Packed
from recipes.teaching import UNKNOWN

WEIGHTS = {"chosen": 1.0, "pooled": 1.0, "fit": 0.5, "subject": 0.04, "explained": 0.05, "important": 0.08}
WEIGHTS |= {"aside": 0.15, "closes": 1.0, "passage": 8.0, "sentence": 2.0, "query": 3.0}
_USUAL_CANDIDATES = 60
_KEPT_PASSAGES, _KEPT_SENTENCES = 0.15, 0.15
_LONGEST_KEPT_SENTENCE = 40
_SENTENCES_FOR_A_QUERY = 4


class Pooling(nn.Module):
    """From the verdicts on mentions to those on candidates. The ranker learns this step afresh."""

    def __init__(self) -> None:
        super().__init__()
        self.by_counts = nn.Sequential(nn.Linear(3, 16), nn.GELU(), nn.Linear(16, 3))
        self.by_traits = nn.Sequential(nn.Linear(3 * len(OUTPUTS) + 3, 64), nn.GELU(), nn.Linear(64, 1))

    def forward(self, mentions: Tensor, lesson: Lesson) -> dict[str, Tensor]:
        owner = torch.from_numpy(lesson.listed.owner)[:, None].expand_as(mentions)
        counts = torch.from_numpy(lesson.counts).float()
        empty = mentions.new_zeros(len(counts), mentions.shape[1])
        mean, most = (
            empty.scatter_reduce(0, owner, mentions, how, include_self=False) for how in ("mean", "amax")
        )
        simple = mean[:, :3] + self.by_counts(counts)
        usual = mean[:20].mean(dim=0).expand_as(mean)
        pooled = simple[:, 0] + self.by_traits(torch.cat([mean, most, usual, counts], dim=1))[:, 0]
        return dict(zip(VERDICTS[:3], simple.T, strict=True)) | {"pooled": pooled}


class Exercise:
    """A lesson's passages, with a sample of them and of its sentences whose meanings must be kept."""

    def __init__(self, lesson: Lesson, rng: np.random.Generator) -> None:
        self.lesson = lesson
        script = lesson.script
        passages = list(script.passages())
        # Each passage has a piece before it and one after it.
        self._passage = np.arange(len(passages)).repeat([one.stop - one.start for one in passages])
        self._first = script.starts[:-1] + 2 * self._passage + 1
        self._last = script.stops + 2 * self._passage
        self.passages = [script.inputs(passage) for passage in passages]
        self.kept_passages = np.flatnonzero(rng.random(len(passages)) < _KEPT_PASSAGES)
        self._sentences = [
            slice(start, stop)
            for start, stop in pairwise([*lesson.sentence_starts, len(self._first)])
            if 2 < stop - start <= _LONGEST_KEPT_SENTENCE
            and self._passage[start] == self._passage[stop - 1]
            and rng.random() < _KEPT_SENTENCES
        ]
        self.kept_sentences = [script.inputs(sentence) for sentence in self._sentences]

    def sentence_sums(self, states: Tensor) -> Tensor:
        holds = torch.zeros(len(self._sentences), len(states))
        for row, sentence in zip(holds, self._sentences, strict=True):
            row[self._first[sentence.start] : self._last[sentence.stop - 1] + 1] = 1
        return holds @ states.float()

    def losses(self, network: Network, pooling: Pooling, roles: Tensor) -> Iterator[tuple[str, Tensor]]:
        lesson, tokens = self.lesson, np.arange(len(self._first))
        asked = [np.stack([lesson.listed.first, lesson.listed.last]), np.stack([tokens, tokens])]
        asked += [mentions for mentions, _ in lesson.explained]
        first, last = np.concatenate(asked, axis=1)
        # As in a reading, a span is cut short at the end of its passage.
        last = np.minimum(last, np.searchsorted(self._passage, self._passage[first], "right") - 1)
        outputs = network.spans(
            roles, torch.from_numpy(self._first[first]), torch.from_numpy(self._last[last])
        )
        mentions, singles, *compared = torch.split(outputs, [spans.shape[1] for spans in asked])
        yield from _of_candidates(lesson, pooling(mentions, lesson))
        yield from _of_tokens(lesson, dict(zip(VERDICTS, singles.T, strict=False)))
        for rows, (_, is_best) in zip(compared, lesson.explained, strict=True):
            yield "explained", -rows[:, VERDICTS.index("explained")].softmax(dim=0)[is_best].sum().log()


def losses(
    exercises: Sequence[Exercise], network: Network, pooling: Pooling, teacher: Network
) -> Iterator[tuple[str, Tensor, float]]:
    """The name, value and weight of each loss in one step."""
    passages = [passage for exercise in exercises for passage in exercise.passages]
    sentences = [sentence for exercise in exercises for sentence in exercise.kept_sentences]
    # A search brings no hints, and no text around it.
    queries = [
        sentence | {"hints": 0 * sentence["hints"]} for sentence in sentences[::_SENTENCES_FOR_A_QUERY]
    ]
    offsets = prefix_sums(np.array([len(exercise.passages) for exercise in exercises]))
    kept = np.concatenate([start + one.kept_passages for start, one in zip(offsets, exercises, strict=False)])
    packed = Packed.of([*passages, *queries])
    with _reduced_precision():
        states = network.states(packed, packed.pieces, packed.hints)
        roles = network.roles_of(states)
    sizes = np.diff(packed.starts[offsets], append=len(roles)).tolist()

    sums = []
    parts = zip(exercises, torch.split(roles, sizes), torch.split(states[1], sizes), strict=False)
    for exercise, own_roles, own in parts:
        sums.append(exercise.sentence_sums(own))
        for name, loss in exercise.losses(network, pooling, own_roles):
            yield name, loss, WEIGHTS[name] * exercise.lesson.weight
    if len(kept) and sentences:
        gists, wanted = (
            network.gist(packed.means(states[1])),
            _meanings(teacher, [*sentences, *(passages[n] for n in kept)]),
        )
        of_sentences = wanted[: len(sentences)]
        pairs = {
            "passage": (gists[kept], wanted[len(sentences) :]),
            "sentence": (network.meaning(torch.cat(sums)), of_sentences),
            "query": (gists[len(passages) :], of_sentences[::_SENTENCES_FOR_A_QUERY]),
        }
        yield from ((name, _distance(*pair), WEIGHTS[name]) for name, pair in pairs.items())


def _of_candidates(lesson: Lesson, logits: dict[str, Tensor]) -> Iterator[tuple[str, Tensor]]:
    for name, targets in (("chosen", lesson.chosen), ("pooled", lesson.chosen), ("fit", lesson.fit)):
        yield name, _logistic(logits[name], targets).sum() / _USUAL_CANDIDATES
    if lesson.subject is not None:
        yield "subject", -logits["subject"].log_softmax(dim=0)[lesson.subject]


def _of_tokens(lesson: Lesson, logits: dict[str, Tensor]) -> Iterator[tuple[str, Tensor]]:
    for name, targets in (("aside", lesson.aside), ("closes", lesson.closes)):
        if (targets != UNKNOWN).any():
            yield name, _logistic(logits[name], targets).mean()
    if len(lesson.important):
        sizes = torch.from_numpy(np.diff(lesson.sentence_starts, append=len(lesson.aside)))
        means = torch.segment_reduce(logits["important"], "mean", lengths=sizes)
        yield "important", -means.log_softmax(dim=0)[lesson.important].mean()


@torch.no_grad()
def _meanings(teacher: Network, texts: Sequence[dict[str, Array]]) -> Tensor:
    """What each meant alone to MiniLM."""
    packed = Packed.of(texts)
    with _reduced_precision():
        return packed.means(teacher.states(packed, packed.pieces, packed.hints)[1])


def _reduced_precision() -> torch.autocast:
    return torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported())


def _distance(found: Tensor, wanted: Tensor) -> Tensor:
    return 1 - functional.cosine_similarity(found.float(), wanted).mean()


def _logistic(logits: Tensor, targets: Array) -> Tensor:
    known = targets != UNKNOWN
    wanted = torch.from_numpy(targets[known]).float()
    return functional.binary_cross_entropy_with_logits(logits[known].float(), wanted, reduction="none")
