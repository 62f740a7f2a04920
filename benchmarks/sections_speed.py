"""The processor time and memory that sections take, beyond the reading that ranking has made.

python benchmarks/sections_speed.py DATA [--hours 1 10] [--language en]
"""

import argparse
import time
import tracemalloc
from itertools import chain, cycle, islice
from pathlib import Path

from harness import print_heading, print_row
from sections_material import SECONDS_A_WORD, joined

from earmark.sections import find_sections
from earmark.system.files import read_json_lines
from earmark.text import TextView


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--hours", nargs="+", type=float, default=(1, 10))
    parser.add_argument("--language", default="en", help="any other is read without the encoder")
    arguments = parser.parse_args()
    talks = read_json_lines(arguments.data / "topics" / "talks.jsonl.xz")
    spoken = list(chain.from_iterable(text.split() for talk in talks for _, text in talk["turns"]))
    find_sections(joined([spoken[:2000]], arguments.language)[0], ())  # Loads the models.
    print_heading("Hours", "Sections", "Seconds", "Peak megabytes")
    for hours in arguments.hours:
        words = list(islice(cycle(spoken), round(hours * 3600 / SECONDS_A_WORD)))
        view = TextView(joined([words], arguments.language)[0])
        _ = view.reading if arguments.language == "en" else view.tokens
        began = time.process_time()
        sections = find_sections(view, ())
        seconds = time.process_time() - began
        tracemalloc.start()
        find_sections(view, ())
        print_row(hours, len(sections), f"{seconds:.2f}", round(tracemalloc.get_traced_memory()[1] / 1e6))
        tracemalloc.stop()


if __name__ == "__main__":
    main()
