"""The median seconds that a warm process takes over each file: python text_warm.py yake|earmark FILE..."""

import statistics
import sys
import time
from pathlib import Path

tool, first, *files = sys.argv[1:]
if tool == "yake":
    import yake

    extractor = yake.KeywordExtractor(top=10)

    def extract(file: str) -> object:
        return extractor.extract_keywords(Path(file).read_text(encoding="utf-8"))
else:
    from earmark import extract

# Each text is new to the process, so that nothing remembered from the last one can help.
extract(first)
seconds = []
for file in files:
    began = time.perf_counter()
    extract(file)
    seconds.append(time.perf_counter() - began)
print(statistics.median(seconds))
