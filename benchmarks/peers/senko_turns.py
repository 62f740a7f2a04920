"""The peer for speakers: senko with its defaults, on one core. It writes NAME.json beside each NAME.wav.

Runs in an environment of its own: python senko_turns.py RECORDING.wav...
"""

import json
import sys
import time
from pathlib import Path

import senko
import torch

diarizer = senko.Diarizer(device="cpu", warmup=False)
torch.set_num_threads(1)
began = time.process_time()
for recording in sys.argv[1:]:
    turns = (diarizer.diarize(recording) or {}).get("merged_segments", [])
    rows = [[float(turn["start"]), float(turn["end"]), turn["speaker"]] for turn in turns]
    Path(recording).with_suffix(".json").write_text(json.dumps(rows))
print(f"senko took {time.process_time() - began:.1f} core-seconds after loading", file=sys.stderr)
