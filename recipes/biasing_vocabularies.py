"""Vocabularies such as users bring, made up for a script."""

import math
import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from functools import cache
from itertools import islice, pairwise
from pathlib import Path

import numpy as np

from earmark.evaluation.metrics import stems
from earmark.system import files
from earmark.text import language_for
from earmark.text.frequencies import word_frequencies, zipf_frequencies
from earmark.text.respelling import bare
from earmark.text.sounds import likeness, sounds_of

_RAREST_EVERYDAY_ZIPF = 3.3
_RAREST_SPELT_RIGHT = 2.0
_PHRASES = 20
_STANDING_SIZES = (100, 300, 1000)
_UNSAID_SIZES = (10, 30, 150)
_NEAR_MISSES, _NEAR, _EVERYDAY = 8, 0.75, 12_000
_SOUND_ALIKES, _VERY_NEAR = 10, 0.88
_FULL_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+(?: [A-Z][a-z]+){1,2}\b")


def vocabularies(data: Path, sound: Path, script: str) -> list[list[str]]:
    """Own terms, phrases, own terms in a standing list, unsaid terms, and two with near misses."""
    rng = random.Random(sound.name.partition(".")[0])
    own = list(dict.fromkeys([*keyphrases(data, sound), *uncommon_words(script), *full_names(script)]))
    pairs, said = phrases(script), set(stems(script))
    standing = standing_list(data, script, rng.choice(_STANDING_SIZES))
    near_misses = list(_near_misses([*pairs[:_NEAR_MISSES], *own], said, rng))
    unsaid = [term for term in standing if not said.issuperset(stems(term))][: rng.choice(_UNSAID_SIZES)]
    mixed = [*rng.sample(own, len(own) // 2), *rng.sample(near_misses, min(len(near_misses), 3))]
    alike = unsaid_sound_alikes(script, shortest=3, least_likeness=_VERY_NEAR)
    chosen = rng.sample(alike, min(len(alike), _SOUND_ALIKES))
    sound_alikes = [rng.choice((word, word.title())) for word in chosen]
    return [own, pairs, [*own, *standing], unsaid, mixed, [*own, *sound_alikes]]


def keyphrases(data: Path, sound: Path) -> list[str]:
    """Those that a recording or a reading is labelled with, if any."""
    if (listed := sound.with_suffix(".terms")).is_file():
        return files.read_text(listed).splitlines()
    rows = files.read_json_lines(data / "recordings-reference/keyphrases.jsonl")
    return next((row["keyphrases"] for row in rows if row["id"] == sound.stem), [])


def uncommon_words(text: str) -> list[str]:
    """Each in small letters, unless it always has a capital. Likely typing errors are left out."""
    counts = Counter(re.findall(r"(?<![\w'’])[^\W\d_]{3,}(?![\w'’])", text))
    forms = sorted(word for word in counts if word.islower() or word.lower() not in counts)
    return [
        form
        for form, zipf in zip(forms, zipf_frequencies(forms, "en"), strict=True)
        if zipf < _RAREST_EVERYDAY_ZIPF
        and (zipf > _RAREST_SPELT_RIGHT or counts[form] > 1 or not form.islower())
    ]


def full_names(text: str) -> list[str]:
    return list(dict.fromkeys(_FULL_NAME.findall(text)))


def phrases(text: str) -> list[str]:
    """Pairs of content words, those that recur first. Few of the labelled keyphrases are ever misheard."""
    is_stop = language_for("en").is_stop
    pairs = Counter(
        f"{first} {bare(second)}"
        for first, second in pairwise(text.split())
        if (first + bare(second)).isalpha() and not (is_stop(first) or is_stop(bare(second)))
    )
    return [pair for pair, _ in pairs.most_common(_PHRASES)]


def standing_list(data: Path, script: str, size: int) -> list[str]:
    """The terms of the texts that are nearest in subject, as a show lists them. Few are said."""
    texts, weights = _texts_with_terms(data)
    said = _words(script)
    nearness = [sum(weights[word] for word in said & words) / math.sqrt(len(words)) for words, _ in texts]
    nearest = sorted(range(len(texts)), key=lambda number: -nearness[number])
    return list(dict.fromkeys(term for number in nearest for term in texts[number][1]))[:size]


def _near_misses(terms: Sequence[str], said: Set[str], rng: random.Random) -> Iterator[str]:
    """Each term with a like-sounding everyday word for one of its own, as "solar cell" is to "solar sail"."""
    everyday, sounds = _commonest_words(_EVERYDAY)
    for words in map(str.split, terms):
        place = rng.randrange(len(words))
        [alike] = likeness(sounds_of([words[place]], "en"), sounds)
        near = [everyday[at] for at in np.flatnonzero((alike >= _NEAR) & (alike < 1))]
        if unsaid := [word for word in near if said.isdisjoint(stems(word))]:
            words[place] = rng.choice(unsaid) if words[place].islower() else rng.choice(unsaid).title()
            yield " ".join(words)


def unsaid_sound_alikes(script: str, shortest: int, least_likeness: float) -> list[str]:
    """Words and names, rare ones too, that sound nearly as one of the script's: "Payne" for "pain"."""
    is_stop, said = language_for("en").is_stop, set(stems(script))
    spoken = {
        word for word in re.findall(r"\b[a-z]+\b", script) if len(word) >= shortest and not is_stop(word)
    }
    words, sounds = _commonest_words(None)
    nearness = likeness(sounds, sounds_of(sorted(spoken), "en")).max(axis=1)
    near = (words[at] for at in np.flatnonzero(nearness >= least_likeness))
    return [word for word in near if said.isdisjoint(stems(word))]


@cache
def _commonest_words(count: int | None) -> tuple[list[str], list[str]]:
    is_stop = language_for("en").is_stop
    commonest = islice(word_frequencies("en"), count)
    words = [word for word in commonest if word.isalpha() and not is_stop(word)]
    return words, sounds_of(words, "en")


@cache
def _texts_with_terms(data: Path) -> tuple[list[tuple[set[str], list[str]]], dict[str, float]]:
    """With each word's weight. A crowd marks any word, so the terms of news are its names."""
    texts = []
    for name in ("openstax", "spoken", "kpcrowd"):
        for row in files.read_json_lines(data / f"keyphrases/{name}.jsonl.xz"):
            terms = full_names(row["text"]) if name == "kpcrowd" else row["keyphrases"]
            texts.append((_words(row["text"]), terms))
    counts = Counter(word for words, _ in texts for word in words)
    return texts, {word: math.log(len(texts) / count) ** 2 for word, count in counts.items()}


def _words(text: str) -> set[str]:
    return set(text.lower().split())
