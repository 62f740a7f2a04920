"""CPU seconds to write many outputs into one folder, to write them again, and to search the folder.

python benchmarks/folders_speed.py
"""

import tempfile
import time
from pathlib import Path

from earmark import export
from earmark.inputs import find_items
from earmark.transcripts import from_text


def main() -> None:
    for count in (2_000, 20_000):
        with tempfile.TemporaryDirectory() as folder:
            marks = [time.process_time()]
            for words in (from_text("A solar sail."), from_text("A thin film.")):
                for number in range(count):
                    export.write(words, Path(folder, f"{number}.txt"), replace=False)
                marks.append(time.process_time())
            assert len(find_items([folder])) == count
            marks.append(time.process_time())
        steps = zip(("write", "replace", "search"), marks, marks[1:], strict=False)
        print(count, *(f"{name} {end - start:.2f}" for name, start, end in steps))


if __name__ == "__main__":
    main()
