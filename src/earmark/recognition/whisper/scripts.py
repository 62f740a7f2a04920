"""What is asked of the decoder: to write down a window, or to weigh given texts against it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from earmark.recognition.whisper.engine import Script, Step
from earmark.recognition.whisper.networks import MAX_TOKENS
from earmark.recognition.whisper.spec import Spec

_LONGEST_LOOP = 48
_LOOP_TOKENS = 20
_LOOP_REPEATS = 3
_TOKENS_PER_FRAME = 0.5  # 25 a second: more than anyone says, in any script.


@dataclass(frozen=True)
class Draft:
    """One greedy pass over a window."""

    tokens: list[int]
    confidences: list[float]
    attention: NDArray[np.float32]
    """For each token, and for the end of the text, where the decoder looked among the frames."""
    language: str
    no_speech: float
    """The model's probability that there is no speech, or that the text is a note such as "[Music]"."""
    looped: bool
    """The text ran into a loop, and is cut after its first turn."""


def write_down(spec: Spec, language: str | None, frames: int) -> Script[Draft]:
    step, position, language, no_speech = yield from _prompt(spec, language)
    suppressed = np.array(spec.suppressed, np.int64)
    annotation = float(step.probabilities[suppressed].sum())
    tokens: list[int] = []
    confidences: list[float] = []
    attention = []
    limit = min(min(MAX_TOKENS, spec.positions) - position, _LOOP_TOKENS + _TOKENS_PER_FRAME * frames)
    while True:
        attention.append(step.attention.copy())
        text = step.probabilities[: spec.end + 1]
        text[suppressed] = 0
        token = int(text.argmax())
        if token == spec.end or len(tokens) >= limit:
            looped = False
            break
        tokens.append(token)
        confidences.append(float(text[token]))
        if looped := bool(surplus := repeated_tail(tokens)):
            del tokens[-surplus:], confidences[-surplus:], attention[len(tokens) + 1 :]
            break
        step = yield token, position + len(tokens) - 1
    by_frame = np.repeat(np.array(attention), step.sizes, axis=1)[:, :frames]
    return Draft(tokens, confidences, by_frame, language, max(no_speech, annotation), looped)


def weigh(spec: Spec, language: str, texts: Sequence[Sequence[int]]) -> Script[list[float]]:
    """Each text's log probability. Texts share the work on the tokens that they start with."""
    step, position, _, _ = yield from _prompt(spec, language)
    room = min(MAX_TOKENS, spec.positions) - position
    scores = [0.0] * len(texts)
    branches: list[tuple[int, int, list[int]]] = []
    members, depth = list(range(len(texts))), 0
    while True:
        onward: dict[int, list[int]] = {}
        for index in members:
            if depth < len(texts[index]):
                scores[index] += math.log(step.probabilities[texts[index][depth]] + 1e-30)
            if depth + 1 < min(len(texts[index]), room):
                onward.setdefault(texts[index][depth], []).append(index)
        branches += [(token, depth + 1, group) for token, group in onward.items()]
        if not branches:
            return scores
        token, depth, members = branches.pop()
        step = yield token, position + depth - 1


def repeated_tail(tokens: Sequence[int]) -> int:
    """How many of the last tokens only repeat the ones before them, if that looks like a loop."""
    for period in range(1, min(_LONGEST_LOOP, len(tokens) // _LOOP_REPEATS) + 1):
        length = max(_LOOP_REPEATS * period, _LOOP_TOKENS)
        if (
            tokens[-1] == tokens[-1 - period]
            and length <= len(tokens)
            and tokens[-length:-period] == tokens[period - length :]
        ):
            return length - period
    return 0


def _prompt(spec: Spec, language: str | None) -> Script[tuple[Step, int, str, float]]:
    """The step that gives the first token of text, its position, the language and the chance of no speech."""
    step = yield spec.start, 0
    no_speech = float(step.probabilities[spec.no_speech])
    prompt = spec.task
    if not spec.languages:
        language = "en"
    else:
        chances = step.probabilities[list(spec.languages.values())]
        language = language or list(spec.languages)[int(chances.argmax())]
        prompt = [spec.languages[language], *prompt]
    for position, token in enumerate(prompt, 1):
        step = yield token, position
    return step, len(prompt) + 1, language, no_speech
