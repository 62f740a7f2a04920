"""CPU time and memory of intonation, on one recording repeated to several lengths.

    python benchmarks/intonation_speed.py RECORDING [MINUTES...]

Decoding is not counted. Stand-in words come at 150 a minute. Run it on an idle machine.
"""

import sys
import time
import tracemalloc
from itertools import islice

import numpy as np

from earmark import Transcript, Word
from earmark.audio import RATE, decode_blocks
from earmark.intonation import Listener, annotate, find_moves


def main(path: str, lengths: list[int]) -> None:
    minute = np.resize(np.concatenate(list(islice(decode_blocks(path), 60))), 60 * RATE)
    for minutes in lengths:
        tracemalloc.start()
        clock = [time.process_time()]
        listener = Listener()
        for _ in range(minutes):
            listener.feed(minute)
        intonation = listener.finish()
        clock.append(time.process_time())
        memory = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        words = tuple(Word("word", at * 0.4, at * 0.4 + 0.35) for at in range(150 * minutes))
        annotate(Transcript(words), intonation)
        clock.append(time.process_time())
        find_moves(intonation)
        clock.append(time.process_time())
        tracking, annotating, moves = np.diff(clock) / (2 * minutes) * 1000
        print(
            f"{minutes:4} min: core-milliseconds per 30 s: pitch {tracking:.1f}, words {annotating:.1f}, "
            f"moves {moves:.1f}; peak memory of tracking {memory:.0f} MB"
        )


if __name__ == "__main__":
    main(sys.argv[1], [int(minutes) for minutes in sys.argv[2:]] or [10, 60, 600])
