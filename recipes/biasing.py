"""Fit the regressions that decide where a term of the user's vocabulary replaces what was heard."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from earmark.audio import Recording
from earmark.core.records import Transcript
from earmark.evaluation.metrics import stems
from earmark.misheard import AcousticRescorer, biasing
from earmark.misheard.candidates import sound_alikes
from earmark.misheard.evidence import Features
from earmark.misheard.places import Places
from earmark.system import files
from earmark.text.respelling import Respelling, written_over
from recipes.biasing_speech import InBatches, training_readings
from recipes.biasing_vocabularies import vocabularies
from recipes.misheard_data import clean_readings, clean_recordings, heard_by, is_held_out
from recipes.misheard_speech import synthetic_speech

_ROUNDS = 3
_CONTEXT = 4
_PENALTY = 0.5
_TOLERANCE = 1e-10
# Evidence that can only speak for a term, or only against it. Left free, a weight takes the wrong sign to
# offset a like feature, and then misleads on speech that is unlike the training set.
_FOR = {
    *("letters_alike", "consonants_alike", "homophone", "neighbours", "neighbours_in_use", "relevance"),
    *("share_said", "term_count", "term_mentions", "term_has_won", "like_a_winner", "odds_elsewhere"),
    *("sound", "sound_pooled", "fit"),
}
_AGAINST = {
    *("heard_zipf", "confidence", "sure_elsewhere", "word_for_word", "word_for_new_name", "best_rival"),
    "misfit",
}


class Example(NamedTuple):
    """One recording as one model heard it, and every place where a term of a made-up vocabulary might go."""

    places: Places
    is_right: NDArray[np.bool_]


def fit(
    data: Path, work: Path, model: Path, *, recognisers: str = "base.en base", passages: int = 48
) -> None:
    whispers = [f"openai/whisper-{size}" for size in recognisers.split()]
    examples = list(_examples(data, work / "misheard", whispers, passages))
    if not any(example.is_right.any() for example in examples):
        raise SystemExit(f"{data}: no term of its scripts was misheard, so there is nothing to learn from")
    model.write_text(json.dumps([one._asdict() for one in fit_rounds(examples)], indent=2) + "\n", "utf-8")


def fit_rounds(examples: Sequence[Example]) -> Iterator[biasing.Round]:
    """Each round learns from what the one before it concluded."""
    places, labels = [example.places for example in examples], np.hstack([one.is_right for one in examples])
    chances = [np.zeros(len(some.changes)) for some in places]
    for _ in range(_ROUNDS):
        known = [(some, some.features(so_far)) for some, so_far in zip(places, chances, strict=True)]
        asking = _regression([features for _, features in known], labels, np.ones_like(labels))
        for some, features in known:
            biasing.ask(some, features, asking)
        heard = [features | some.sound_features() for some, features in known]
        deciding = _regression(heard, labels, np.hstack([some.is_asked for some in places]))
        weights = biasing.Round(asking, deciding)
        chances = [biasing.decide(some, features, weights) for some, features in known]
        yield weights


def _examples(data: Path, speech: Path, recognisers: Sequence[str], passages: int) -> Iterator[Example]:
    """Only the first recogniser hears the readings that are full of terms."""
    common = clean_recordings(data) | clean_readings(synthetic_speech(data, speech))
    common = {path: one for path, one in common.items() if not is_held_out(path.name.partition(".")[0])}
    full_of_terms = clean_readings(training_readings(data, speech, passages))
    for name in recognisers:
        scripts = common | full_of_terms if name == recognisers[0] else common
        for path, document in zip(scripts, heard_by(name, scripts, speech), strict=True):
            script, transcript = files.read_text(scripts[path]), document.recognised
            rescorer = AcousticRescorer(Recording(path), InBatches(name))
            for terms in vocabularies(data, path, script):
                places = Places(transcript, terms, sound_alikes(transcript, terms), rescorer)
                if places.changes:
                    changes = list(map(places.written, range(len(places.changes))))
                    yield Example(places, _labels(transcript, script, changes))


def _labels(transcript: Transcript, script: str, changes: Sequence[Respelling]) -> NDArray[np.bool_]:
    """A change is right if the script has room for its term there, and the words are no further from it."""
    heard, said = [stems(word.text) for word in transcript.words], list(map(stems, script.split()))
    blocks = Levenshtein.opcodes(heard, said)
    places = np.interp(
        np.arange(len(heard) + 1),
        [0, *(block.src_end for block in blocks)],
        [0, *(block.dest_end for block in blocks)],
    ).astype(int)
    labels = []
    for change in changes:
        first, stop = max(change.first - _CONTEXT, 0), min(change.last + _CONTEXT, len(heard))
        reference, term = sum(said[places[first] : places[stop]], ()), stems(change.text)
        written = written_over([word.text for word in transcript.words[slice(*change.span)]], change.text)
        old = sum(heard[first:stop], ())
        new = sum([*heard[first : change.first], *map(stems, written), *heard[change.last : stop]], ())
        is_no_further = Levenshtein.distance(new, reference) <= Levenshtein.distance(old, reference)
        labels.append(is_no_further and all(new.count(stem) <= reference.count(stem) for stem in term))
    return np.array(labels)


def _regression(
    features: Sequence[Features], labels: NDArray[np.bool_], is_used: NDArray[np.bool_]
) -> dict[str, float]:
    names = list(features[0])
    table = np.stack([np.concatenate([some[name] for some in features]) for name in names], axis=1)
    rows = (table * (2.0 * labels - 1)[:, None])[is_used]
    penalty = _PENALTY * np.array([name not in ("bias", "likeness") for name in names])

    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        margins = rows @ weights
        return penalty @ weights**2 - log_expit(margins).sum(), 2 * penalty * weights - expit(-margins) @ rows

    bounds = [(0 if name in _FOR else None, 0 if name in _AGAINST else None) for name in names]
    weights = minimize(loss, np.zeros(len(names)), jac=True, bounds=bounds, tol=_TOLERANCE).x
    return {name: round(float(weight), 3) for name, weight in zip(names, weights, strict=True)}
