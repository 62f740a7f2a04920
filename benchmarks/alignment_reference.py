"""Word times that owe nothing to Whisper: wav2vec2's forced alignment of the middle of each recording."""

import json
import re
import subprocess
import unicodedata
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
from harness import PEERS, WORK, peer_python
from numpy.typing import NDArray

from earmark.audio import Recording
from earmark.transcripts import read_transcript

SECONDS = 120
_FOLDER = WORK / "alignment"
_FRAME = 0.02
_AD_LIB = 2.5  # What each frame of a letter costs that is not the script's.
_ANY_LETTER = 1.0  # The same within a numeral, whose letters are unknown.
_JUMP = 25.0  # What it costs to go on anywhere else in the script.


def reference(data: Path, name: str) -> dict[int, tuple[float, float]]:
    """The start and end of the words that are said there, by their index in the script."""
    path = _FOLDER / f"{name}.json"
    if not path.exists():
        recording = Recording(data / f"recordings/{name}.opus")
        offset = int((recording.info().duration or 0) / 2) - SECONDS // 2
        if not path.with_suffix(".npz").exists():
            _FOLDER.mkdir(parents=True, exist_ok=True)
            np.save(path.with_suffix(".npy"), next(recording.excerpts([(offset, offset + SECONDS)])))
            peer = [peer_python("torch"), PEERS / "ctc_letters.py"]
            subprocess.run([*peer, path.with_suffix(".npy")], check=True)
        saved = np.load(path.with_suffix(".npz"))
        words = [word.text for word in read_transcript(data / f"recordings-reference/{name}.txt").words]
        path.write_text(json.dumps(_force(words, saved["scores"], saved["letters"].tolist(), offset)))
    return {index: (start, end) for index, start, end in json.loads(path.read_text())}


def _force(
    words: Sequence[str], scores: NDArray[np.float32], letters: list[str], offset: float
) -> list[tuple[int, float, float]]:
    scores = scores - scores.max(1, keepdims=True)
    blank, any_letter = scores[:, 0], scores[:, letters.index("|") + 1 :].max(1)
    pause = np.maximum(blank, scores[:, letters.index("|")])
    between, numeral = len(letters), len(letters) + 1
    extra = [np.maximum(pause, any_letter - _AD_LIB), np.maximum(pause, any_letter - _ANY_LETTER)]
    scores = np.column_stack([scores, *extra, any_letter - _ANY_LETTER])
    states: list[tuple[int, int]] = [(between, -1)]
    for index, word in enumerate(words):
        spelling = re.findall(r"[A-Z]|\d", unicodedata.normalize("NFKD", word).upper())
        for letter in spelling:
            symbol, after = (numeral + 1, numeral) if letter.isdigit() else (letters.index(letter), 0)
            states += [(symbol, index), (after, -1)]
        states[-1] = (between, -1)
    symbols, owners = np.array(states).T
    path = _best_path(scores, symbols, np.flatnonzero(symbols == between))
    times = []
    for index, group in groupby(np.flatnonzero(owners[path] >= 0), lambda frame: owners[path[frame]]):
        frames = list(group)
        times.append((int(index), offset + frames[0] * _FRAME, offset + (frames[-1] + 1) * _FRAME))
    return times[2:-2]  # The excerpt cuts through words.


def _best_path(
    scores: NDArray[np.float32], symbols: NDArray[np.intp], borders: NDArray[np.intp]
) -> NDArray[np.intp]:
    """Viterbi's, through letters and the blanks that alternate with them. It may jump between `borders`."""
    best = np.zeros(len(symbols), np.float32)
    no_skip = np.where((np.arange(len(symbols)) % 2 == 1) & (symbols != np.roll(symbols, 2)), 0, -np.inf)
    moves, origins = np.zeros((len(scores), len(symbols)), np.int8), []
    for frame, row in enumerate(scores):
        origins.append(borders[best[borders].argmax()])
        jump = np.full_like(best, -np.inf)
        jump[borders] = best[origins[-1]] - _JUMP
        for move, other in enumerate((np.roll(best, 1), np.roll(best, 2) + no_skip, jump), 1):
            moves[frame, other > best] = move
            best = np.maximum(best, other, dtype=np.float32)
        best += row[symbols]
    path = [int(best.argmax())]
    for frame in range(len(scores) - 1, 0, -1):
        move = int(moves[frame, path[-1]])
        path.append(origins[frame] if move == 3 else path[-1] - move)
    return np.array(path[::-1])
