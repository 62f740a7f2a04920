"""The CPU time of key sentences and quotes, after ranking has read the text.

python benchmarks/summary_speed.py DATA [HOURS...]
"""

import sys
import time
from itertools import chain, cycle, islice
from pathlib import Path

from harness import print_heading, print_row

from earmark import Transcript
from earmark.core.records import Section
from earmark.phrases import hybrid
from earmark.summary import Summariser
from earmark.text import TextView

sys.path.append(str(Path(__file__).parent.parent))
from recipes.topics import discussions

WORDS_AN_HOUR, WORDS_A_SECTION = 9000, 500


def seconds(transcript: Transcript) -> float:
    view, size = TextView(transcript), len(transcript.words)
    ranked = hybrid.rank(view, 50)
    assert len(view.reading.sentences)
    began = time.process_time()
    summariser = Summariser(view, ranked)
    summariser.summary()
    summariser.quoted(ranked[:10])
    for start in range(0, size, WORDS_A_SECTION):
        summariser.summarised(Section(None, None, "", (), (start, min(start + WORDS_A_SECTION, size))))
    return time.process_time() - began


if __name__ == "__main__":
    talks = discussions(Path(sys.argv[1]), "talks")
    print_heading("Hours", "Seconds", "For each hour")
    for hours in map(int, sys.argv[2:] or (1, 10, 100)):
        words = cycle(chain.from_iterable(talk.transcript.words for talk in talks))
        taken = seconds(Transcript(tuple(islice(words, hours * WORDS_AN_HOUR)), "en"))
        print_row(hours, f"{taken:.2f}", f"{taken / hours:.2f}")
