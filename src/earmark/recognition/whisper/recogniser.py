"""Whisper as a `Recogniser`: one pass, checked against the sound and mended where it failed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from earmark.audio import Samples
from earmark.audio.activity import deepest_pause
from earmark.audio.frames import Run, frames_in
from earmark.audio.windows import Window
from earmark.core.errors import OptionError
from earmark.core.language_codes import nearest_code
from earmark.core.records import Transcript, Word
from earmark.recognition.protocol import Passage, as_transcript
from earmark.recognition.whisper import checks
from earmark.recognition.whisper.engine import Decoding, Engine, Model, Read
from earmark.recognition.whisper.forced_decoding import Tokenizer, score_texts
from earmark.recognition.whisper.languages import Guess, guess_language, language_turns
from earmark.recognition.whisper.networks import Sound
from earmark.recognition.whisper.prepared import Prepared
from earmark.recognition.whisper.search import write_down
from earmark.recognition.whisper.thinning import FOR_CHOICES, Care
from earmark.recognition.whisper.timing import timed_words
from earmark.text import language_for

_Answer = TypeVar("_Answer")

_RETRIES = 3
_GAP_MARGIN = 0.25  # A stretch that was passed over once must be the more convincing.
_LEAST_TO_SPLIT = frames_in(4)
_QUIETEST_PEAK = 0.1
_CLEARLY_ANOTHER_LANGUAGE = 0.9
_ISO_CODES = {"jw": "jv"}


@dataclass(frozen=True)
class _Attempt:
    """How a window, or a part of one, is to be heard."""

    language: str | None
    retries: int = _RETRIES
    margin: float = 0.0
    surrounding_language: str | None = None
    may_change_language: bool = True
    unwanted: str | None = None
    """A language in which the window, if it has no other, is not to be heard."""


class _UnwantedError(Exception):
    pass


class _Heard(NamedTuple):
    word: Word
    guess: Guess


class _Outcome(NamedTuple):
    heard: list[_Heard]
    parts: list[Run]
    """To be heard again, each alone."""
    next_attempt: _Attempt
    parts_are_turns: bool = False


class Whisper:
    uses_vocabulary = False  # Terms are weighed afterwards with `rescore`, so a new one costs no recognition.

    def __init__(self, name: str, prepared: Prepared, cores: int, engine: Engine | None = None) -> None:
        self.name = name
        self.fingerprint = prepared.fingerprint
        self._spec = prepared.spec
        self._model = Model(prepared, cores)
        self._engine = engine or Engine(cores)
        self.concurrency = self._model.concurrency

    def get_ready(self) -> None:
        self._model.load_meanwhile()

    def recognise(self, samples: Samples, language: str | None, vocabulary: Sequence[str] = ()) -> Transcript:
        passages = self.passages(Window.of(0.0, samples), language) if len(samples) else []
        return as_transcript(passages, language)

    def passages(self, window: Window, language: str | None, vocabulary: Sequence[str] = ()) -> list[Passage]:
        return self._passages(window, _Attempt(self._code(language)))

    def passages_unless(self, language: str, window: Window) -> list[Passage] | None:
        """None, at the cost of little but the encoder, if all of the window is in that language."""
        try:
            return self._passages(window, _Attempt(None, unwanted=language))
        except _UnwantedError:
            return None

    def guess(self, window: Window, care: Care = FOR_CHOICES) -> Guess:
        def first_step() -> Decoding[Guess]:
            return guess_language(self._spec, (yield Read(self._spec.start, 0)))

        return self._run(Sound(window.samples, window.activity, care), first_step())

    def _passages(self, window: Window, attempt: _Attempt) -> list[Passage]:
        heard = sorted(self._hear(window, attempt), key=lambda one: one.word.start or 0)
        turns = [list(turn) for _, turn in groupby(heard, lambda one: one.guess.language)]
        changes = (((a[-1].word.end or 0) + (b[0].word.start or 0)) / 2 for a, b in pairwise(turns))
        return [
            Passage(
                start,
                end,
                tuple(one.word for one in turn),
                _ISO_CODES.get(turn[0].guess.language, turn[0].guess.language),
                max(one.guess.probability for one in turn),
            )
            for turn, (start, end) in zip(turns, pairwise([window.start, *changes, window.end]), strict=False)
        ]

    def rescore(self, samples: Samples, texts: Sequence[str], language: str) -> Sequence[float]:
        return self._scores(Sound(samples), "", texts, language)

    def rescore_prompted(
        self, samples: Samples, prompt: str, texts: Sequence[str], language: str
    ) -> Sequence[float]:
        return self._scores(Sound(samples, care=FOR_CHOICES), prompt, texts, language)

    def _scores(self, sound: Sound, prompt: str, texts: Sequence[str], language: str) -> Sequence[float]:
        earlier, *said = (self._tokenizer.tokens(text.split()) for text in (prompt, *texts))
        return self._run(sound, score_texts(self._spec, self._code(language) or "en", said, earlier))

    def _run(self, sound: Sound, decoding: Decoding[_Answer]) -> _Answer:
        return self._engine.run(self._model, replace(sound, samples=_audible(sound.samples)), decoding)

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        return Tokenizer(self._spec)

    def _code(self, language: str | None) -> str | None:
        """Whisper's code for the language that the user or else the checkpoint names."""
        if not language:
            return self._spec.language if self._spec.languages else "en"
        known = self._spec.languages or ["en"]
        if code := nearest_code(language_for(language).code, known):
            return code
        raise OptionError(
            f"model {self.name} has no language {language!r}; it has {', '.join(sorted(known))}"
        )

    def _hear(self, window: Window, attempt: _Attempt) -> list[_Heard]:
        # A foreign phrase goes unnoticed without the pauses. What is heard again may have passed for one.
        activity = window.activity if attempt.language and attempt.retries == _RETRIES else None
        outcome = self._run(Sound(window.samples, activity), self._pass(window, attempt))
        heard = list(outcome.heard)
        for part in outcome.parts:
            more = self._hear(window.between(*part), outcome.next_attempt)
            if not checks.is_echo([one.word for one in more], [one.word for one in outcome.heard]):
                heard += more
        if outcome.parts_are_turns and len({one.guess.language for one in heard}) == 1:
            # A false alarm, and the whole is heard better.
            return self._hear(window, replace(outcome.next_attempt, unwanted=attempt.unwanted))
        return heard

    def _pass(self, window: Window, attempt: _Attempt) -> Decoding[_Outcome]:
        spec, activity = self._spec, window.activity
        frames = len(activity.loud)
        first_step = yield Read(spec.start, 0)
        no_speech = float(first_step.probabilities[spec.no_speech])
        guess = Guess(attempt.language, 1.0) if attempt.language else guess_language(spec, first_step)
        if attempt.surrounding_language and guess.probability < _CLEARLY_ANOTHER_LANGUAGE:
            guess = Guess(attempt.surrounding_language, 0.0)
        unwanted, attempt = attempt.unwanted, replace(attempt, unwanted=None)
        if not attempt.language and attempt.may_change_language:
            turns = yield from language_turns(spec, activity, guess)
            attempt = replace(attempt, may_change_language=False)
            if len(turns) > 1:
                return _Outcome([], turns, attempt, parts_are_turns=True)
        if guess.language == unwanted:
            raise _UnwantedError

        draft = yield from write_down(spec, guess.language, frames, no_speech)
        margin = 0.0 if activity.aside.all() else attempt.margin  # It was passed over for being faint.
        spoken = timed_words(spec, draft, activity) if checks.is_speech(draft, margin) else []
        retry = replace(attempt, retries=attempt.retries - 1)
        # A loop's text cannot be trusted, and music can hide speech. Halves seldom fail in the same way.
        crammed = checks.crammed(spoken)
        has_failed = (draft.looped or bool(crammed)) if spoken else attempt.retries == _RETRIES
        if attempt.retries and has_failed and frames >= _LEAST_TO_SPLIT:
            middle = deepest_pause(activity.level, frames // 3, 2 * frames // 3)
            return _Outcome([], [(0, middle), (middle, frames)], retry)

        spoken = [word for index, word in enumerate(spoken) if index not in crammed]
        asides = checks.missed_asides(spoken, activity)
        spoken = [checks.clear_of(asides, word) for word in spoken]
        words = [word.word(window.start) for word in spoken]
        if words:
            retry = replace(retry, margin=_GAP_MARGIN, surrounding_language=guess.language)
        gaps = checks.skipped(spoken, activity, asides) if attempt.retries else []
        return _Outcome([_Heard(word, guess) for word in words], gaps, retry)


def _audible(samples: Samples) -> Samples:
    """Whisper takes very quiet speech for silence."""
    peak = float(np.abs(samples).max(initial=0))
    return samples * np.float32(_QUIETEST_PEAK / peak) if 0 < peak < _QUIETEST_PEAK else samples
