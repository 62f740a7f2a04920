"""Table I of Lezhenin et al.: how many labelled tones each of the two models finds."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias, get_args

import numpy as np

from earmark.audio import decode_blocks
from earmark.core.errors import InputError
from earmark.core.records import Tone
from earmark.core.types import Seconds
from earmark.evaluation.metrics import Rate
from earmark.inputs import find_items
from earmark.intonation import STEP, Intonation, Settings, find_moves, find_units, listen
from earmark.intonation.accent import closing_glide
from earmark.intonation.polynomial import TONES
from earmark.intonation.settings import Model
from earmark.system.files import naming, read_text
from earmark.transcripts.kinds import kind_of
from earmark.transcripts.textgrid import read_tiers

Confusion: TypeAlias = Counter[tuple[Tone, Tone | None]]
"""Counts by labelled tone and found tone. None means that no tone was found."""

_SYMBOLS: dict[str, Tone] = {"\\": "fall", "/": "rise", "/\\": "rise-fall", "\\/": "fall-rise", "-": "level"}
_ARROWS = str.maketrans("↘↗→", "\\/-")
_TONE_TIER = re.compile("tones?|units", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Label:
    """A tone over an interval, at a point (no start), or for a whole clip (no times)."""

    tone: Tone
    start: Seconds | None = None
    end: Seconds | None = None


def labelled_recordings(path: Path, *, tier: str | None = None) -> list[tuple[Path, list[Label]]]:
    """Recordings with a TextGrid of the same name beside them, or in a folder that is named after a tone."""
    with naming(path):
        path.stat()
    found = []
    for media in (item.media for item in find_items([path]) if item.media):
        grids = (media.with_suffix(suffix) for suffix in (".TextGrid", ".textgrid", ".TEXTGRID"))
        if grid := next(filter(Path.is_file, grids), None):
            found.append((media, read_labels(grid, tier)))
        elif tone := _tone(media.absolute().parent.name):
            found.append((media, [Label(tone)]))
        else:
            raise InputError(
                f"{media}: has no labels: put {media.stem}.TextGrid beside it, "
                "or put it in a folder named after its tone"
            )
    if not found:
        raise InputError(f"{path}: holds no recordings; name the audio, and its TextGrid is found beside it")
    return found


def read_labels(path: Path, tier: str | None = None) -> list[Label]:
    """The tones on one tier of a TextGrid; by default the tier called "tones" or "units"."""
    text = read_text(path)
    with naming(path):
        if kind_of(text, path) != "textgrid":
            raise InputError("is empty or not a TextGrid")
        tiers, _ = read_tiers(text)
        pattern = re.compile(re.escape(tier), re.IGNORECASE) if tier else _TONE_TIER
        chosen = [one for one in tiers if pattern.fullmatch(one.name) or (len(tiers) == 1 and not tier)]
        if len(chosen) != 1:
            names = ", ".join(repr(one.name) for one in tiers)
            raise InputError(f"cannot tell which tier holds the tones: name one of {names} with --tier")
        labels = []
        for entry in chosen[0].labels:
            if (tone := _tone(entry.text)) is None:
                raise InputError(f"{entry.text[:30]!r} at {entry.end:g} s is not one of {', '.join(TONES)}")
            labels.append(Label(tone, entry.start, entry.end))
        return labels


def confusions(recordings: Iterable[tuple[Path, list[Label]]], settings: Settings) -> dict[str, Confusion]:
    """Each model's answers. Both hear the same pitch and the same accents."""
    tables: dict[str, Confusion] = {model: Counter() for model in get_args(Model)}
    for path, labels in recordings:
        intonation = listen(decode_blocks(path), settings)
        if late := [label.end for label in labels if (label.start or label.end or 0) > intonation.duration]:
            raise InputError(f"{path}: ends at {intonation.duration:g} s, before its label at {late[0]:g} s")
        for model in get_args(Model):
            found = _found(replace(intonation, settings=replace(settings, model=model)), labels)
            tables[model].update(zip((label.tone for label in labels), found, strict=True))
    return tables


def recall(confusion: Confusion, tone: Tone | None = None) -> Rate:
    """The paper's R, for one tone or for all."""
    counts = [(label == found, count) for (label, found), count in confusion.items() if tone in (label, None)]
    return Rate(sum(count for right, count in counts if right), sum(count for _, count in counts))


def _found(intonation: Intonation, labels: list[Label]) -> Iterator[Tone | None]:
    points = any(label.start is None and label.end is not None for label in labels)
    moves = find_moves(intonation) if points else []
    for label in labels:
        if label.end is None:
            yield next((unit.tone for unit in reversed(find_units(intonation))), None)
        elif label.start is None:
            yield next((move.tone for move in moves if move.start <= label.end <= move.end), None)
        else:
            span = slice(round(label.start / STEP), round(label.end / STEP))
            pitch, loudness = intonation.pitch[span].astype(float), intonation.loudness[span].astype(float)
            yield None if np.isnan(pitch).all() else closing_glide(pitch, loudness, intonation.settings).tone


def _tone(text: str) -> Tone | None:
    """Understands "fall-rise", "Falling rising", "\\/" and "↘↗" alike."""
    name = "-".join(re.findall("[a-z]+", text.lower().replace("rising", "rise").replace("falling", "fall")))
    symbol = _SYMBOLS.get(text.strip().translate(_ARROWS))
    return next((tone for tone in TONES if name in (tone, tone.replace("-", ""))), symbol)
