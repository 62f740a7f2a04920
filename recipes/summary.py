"""Fit the regressions that judge a sentence: clear alone, worth knowing, key, and a decision."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from earmark.core.records import Keyphrase, Transcript
from earmark.phrases import hybrid
from earmark.summary.candidates import Candidates, find_candidates
from earmark.summary.features import Features, describe, plain_columns
from earmark.summary.model import Judgements, Model
from earmark.text import TextView
from earmark.text.arrays import Array
from recipes.labelled_sets import SPLICED, Labelled, as_written, asides, labelled_documents, with_aside
from recipes.summary_labels import GOOD, UNCLEAR, Grade, graded_texts

UNKNOWN = -1
_CUES, _RAREST_CUE = 3000, 4
_DEPTH = 50


class Penalties(NamedTuple):
    columns: float
    meaning: float
    cues: float


_PENALTIES = {
    "clear": Penalties(50, 1, 8),
    "good": Penalties(50, 1, 8),
    "key": Penalties(30, 2, 30),
    "decision": Penalties(30, 0.4, 3),
}


class Examples(NamedTuple):
    """Some of one text's candidates."""

    columns: dict[str, Array]
    plain_names: list[str]
    meanings: Array
    cues: list[list[str]]
    answers: Array
    """A column for each of the `Judgements`: 1, 0 or `UNKNOWN`."""


def fit(data: Path, work: Path, model: Path) -> None:
    np.savez_compressed(model, allow_pickle=False, **vars(fit_model(list(_examples(data)))))


def fit_model(examples: Sequence[Examples]) -> Model:
    names, plain_names = list(examples[0].columns), examples[0].plain_names
    table = np.stack([np.concatenate([one.columns[name] for one in examples]) for name in names], axis=1)
    meanings = np.concatenate([one.meanings for one in examples]).astype(np.float32)
    answers = np.concatenate([one.answers for one in examples])
    cues, has_cue = _cue_table([own for one in examples for own in one.cues], answers[:, 0] != UNKNOWN)
    plain = table[:, [names.index(name) for name in plain_names]]
    full_fits, plain_fits = [], []
    for name, answer in zip(Judgements._fields, answers.T, strict=True):
        known, penalties = answer != UNKNOWN, _PENALTIES[name]
        full_fits.append(_regression(table[known], meanings[known], has_cue[known], answer[known], penalties))
        plain_fits.append(
            _regression(plain[known], meanings[known, :0], has_cue[known, :0], answer[known], penalties)[0]
        )
    weights, meaning_weights, cue_weights = (
        np.array(part, np.float32).T for part in zip(*full_fits, strict=True)
    )
    plain_weights = np.array(plain_fits, np.float32).T
    return Model(
        np.array(names),
        weights,
        np.array(cues),
        cue_weights,
        meaning_weights,
        np.array(plain_names),
        plain_weights,
    )


def _examples(data: Path) -> Iterator[Examples]:
    """The encoder's verdicts on key sentences are weighed only on texts that are new to it."""
    keys = {
        document.transcript.text: document
        for document in labelled_documents(data)
        if document.sentences and document.part == "tuning"
    }
    hosts = []
    for graded in graded_texts(data, held_out=False):
        document = keys.pop(graded.transcript.text, None)
        yield from _of_text(graded.transcript, graded.grades, document.sentences if document else ())
        if graded.set == "written" and not graded.is_bare:
            hosts.append(graded.transcript)
    for document in keys.values():
        yield from _of_text(document.transcript, (), document.sentences)
    yield from of_asides(hosts)


def of_asides(hosts: Sequence[Transcript]) -> Iterator[Examples]:
    """Adverts, greetings and disclaimers, spliced into texts. However clear, they are unfit to quote."""
    rng, every = np.random.default_rng(0), [*asides("training"), *asides("tuning")]
    for number, host in enumerate(hosts):
        version = as_written(Labelled("", "", host, ()))
        for aside in every[number :: len(hosts)]:
            version = with_aside(version, aside, rng)
        view = TextView(version.transcript)
        candidates = find_candidates(view)
        spans = np.c_[candidates.start, candidates.stop][version.origins[candidates.start] == SPLICED]
        grades = [Grade(start, stop, UNCLEAR, False) for start, stop in spans.tolist()]
        yield examples_of(candidates, hybrid.rank(view, _DEPTH), grades, ())


def _of_text(transcript: Transcript, grades: Sequence[Grade], keys: Sequence[int]) -> Iterator[Examples]:
    view = TextView(transcript)
    if len(candidates := with_graded(find_candidates(view), grades)):
        yield examples_of(candidates, hybrid.rank(view, _DEPTH), grades, keys)


def with_graded(candidates: Candidates, grades: Sequence[Grade]) -> Candidates:
    """A grade outlasts the rules that offered its span."""
    found = set(zip(candidates.start.tolist(), candidates.stop.tolist(), strict=True))
    missing = [grade[:2] for grade in grades if grade[:2] not in found]
    start, stop = np.array(missing, np.intp).reshape(-1, 2).T
    whole = np.zeros(len(missing), bool)
    added = {"start": start, "stop": stop, "sentence_stop": stop, "lacks_start": whole, "lacks_end": whole}
    return replace(
        candidates, **{name: np.r_[getattr(candidates, name), more] for name, more in added.items()}
    )


def examples_of(
    candidates: Candidates, ranked: Sequence[Keyphrase], grades: Sequence[Grade], keys: Sequence[int]
) -> Examples:
    features = describe(candidates, ranked)
    assert features.meanings is not None
    answers = _answers(features, grades, keys)
    known = np.flatnonzero((answers != UNKNOWN).any(axis=1))
    return Examples(
        {name: np.asarray(column, np.float32)[known] for name, column in features.columns.items()},
        list(plain_columns(candidates, ranked)),
        features.meanings[known],
        [list(features.cues(index)) for index in known.tolist()],
        answers[known],
    )


def _answers(features: Features, grades: Sequence[Grade], keys: Sequence[int]) -> Array:
    candidates = features.candidates
    clear, good, key, decision = answers = np.full((len(Judgements._fields), len(candidates)), UNKNOWN)
    for grade in grades:
        at = (candidates.start == grade.start) & (candidates.stop == grade.stop)
        clear[at], good[at], decision[at] = grade.grade != UNCLEAR, grade.grade == GOOD, grade.is_decision
    if keys:
        sentences = candidates.view.reading.sentences
        key[:] = np.isin(
            sentences.holding(candidates.first), sentences.holding(candidates.token_at[list(keys)])
        )
    return answers.T


def _cue_table(cues_of: Sequence[list[str]], is_graded: Array) -> tuple[list[str], sparse.csr_matrix]:
    """The words and pairs that the graded sentences most often have, and which candidates have each."""
    counts = Counter(cue for own, counted in zip(cues_of, is_graded, strict=True) if counted for cue in own)
    cues = [cue for cue, count in counts.most_common(_CUES) if count >= _RAREST_CUE]
    numbers = {cue: number for number, cue in enumerate(cues)}
    rows, columns = np.array(
        [(row, numbers[cue]) for row, own in enumerate(cues_of) for cue in own if cue in numbers]
    ).T
    return cues, sparse.csr_matrix((np.ones(len(rows)), (rows, columns)), shape=(len(cues_of), len(cues)))


def _regression(
    table: Array, meanings: Array, has_cue: sparse.csr_matrix, answers: Array, penalties: Penalties
) -> tuple[Array, Array, Array]:
    """Logistic. Gives the weights of the columns followed by the bias, of the meaning, and of the cues."""
    if not len(answers):
        return np.zeros(table.shape[1] + 1), np.zeros(meanings.shape[1]), np.zeros(has_cue.shape[1])
    mean, spread = table.mean(axis=0), table.std(axis=0) + 0.05 * np.abs(table).max(axis=0, initial=1e-3)
    dense = np.c_[(table - mean) / spread, np.ones(len(table)), meanings].astype(np.float32)
    sizes = (table.shape[1], 1, meanings.shape[1], has_cue.shape[1])
    penalty = np.repeat([penalties.columns, 0.01, penalties.meaning, penalties.cues], sizes)
    split, cue_has = dense.shape[1], has_cue.T.tocsr()

    def loss(weights: Array) -> tuple[float, Array]:
        odds = dense @ weights[:split].astype(np.float32) + has_cue @ weights[split:]
        errors = expit(odds) - answers
        slope = np.r_[errors.astype(np.float32) @ dense, cue_has @ errors] + penalty * weights
        return (np.logaddexp(0, odds) - answers * odds).sum() + penalty @ weights**2 / 2, slope

    found = minimize(loss, np.zeros(sum(sizes)), jac=True, method="L-BFGS-B", options={"maxiter": 150}).x
    scaled, bias, of_meaning, of_cues = np.split(found, np.cumsum(sizes)[:-1])
    return np.r_[scaled / spread, bias - scaled @ (mean / spread)], of_meaning, of_cues
