"""The core-seconds of each stage of the main job: python benchmarks/where_time_goes.py DATA"""

import os
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import material
from harness import print_heading, print_row

import earmark
from earmark.system.cores import available_cores

SECONDS = 900
STAGES = {
    "recognition.whisper.networks:Networks.encode": "Encoder",
    "recognition.whisper.networks:Batch.step": "Decoder",
    "recognition.whisper.engine:Engine._work": "Choosing tokens, filling batches",
    "recognition.whisper.networks:Networks.__init__": "Loading the models",
    "recognition.whisper.recogniser:timed_words": "Word times",
    "recognition.session:Session.start": "Decoding MP3, cutting windows",
    "intonation.listener:Listener.feed": "Intonation",
    "intonation:annotate": "Intonation",
    "pipeline.finishing:analyse": "Ranking, repair, sections and summary, with their loading",
}

spent: Counter[str] = Counter()
calls: Counter[str] = Counter()
local = threading.local()


def timed(function: Callable[..., Any], stage: str) -> Callable[..., Any]:
    """Charge the stage with the function's time, less that of the stages inside it."""

    def wrapper(*arguments: Any, **keywords: Any) -> Any:
        outer, local.inner, began = getattr(local, "inner", 0.0), 0.0, time.thread_time()
        try:
            return function(*arguments, **keywords)
        finally:
            elapsed = time.thread_time() - began
            spent[stage] += elapsed - local.inner
            calls[stage] += 1
            local.inner = outer + elapsed

    return wrapper


for place, stage in STAGES.items():
    module, _, path = place.partition(":")
    owner, _, name = path.rpartition(".")
    holder = resolve_name(f"earmark.{module}:{owner}")
    setattr(holder, name, timed(getattr(holder, name), stage))

recording = material.recording(Path(sys.argv[1]), SECONDS)
wall, cpu = time.perf_counter(), time.process_time()
earmark.extract(recording, cache=False)
for worker in (thread for thread in threading.enumerate() if thread.name.startswith("earmark")):
    worker.join()
wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
spent["The rest"], spent["Idle"] = cpu - spent.total(), wall * available_cores() - cpu
print_heading("Stage", "Core-seconds for each 30 s", "Share", "Calls")
for stage, seconds in spent.most_common():
    print_row(stage, f"{seconds * 30 / SECONDS:.3f}", f"{seconds / spent.total():.0%}", calls[stage] or "")
