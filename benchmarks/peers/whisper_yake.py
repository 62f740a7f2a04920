"""The peer: faster-whisper (int8, batched, greedy, word times, all cores) followed by YAKE.

Runs in an environment of its own: python whisper_yake.py MODEL_FOLDER OUTPUT_FOLDER RECORDING...
"""

import json
import os
import sys
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import yake
from faster_whisper import BatchedInferencePipeline, WhisperModel

model, output, *recordings = sys.argv[1:]
cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
recogniser = BatchedInferencePipeline(WhisperModel(model, "cpu", compute_type="int8", cpu_threads=cores))
for recording in recordings:
    segments, info = recogniser.transcribe(recording, beam_size=1, word_timestamps=True)
    words = [word for segment in segments for word in segment.words]
    phrases = yake.KeywordExtractor(lan=info.language, top=10).extract_keywords(
        "".join(word.word for word in words)
    )
    result = {
        "format": 1,
        "language": info.language,
        "duration": info.duration,
        "keyphrases": [{"text": phrase, "score": 0.0, "mentions": []} for phrase, _ in phrases],
        "words": [{"text": word.word, "start": word.start, "end": word.end} for word in words],
    }
    Path(output, f"{Path(recording).stem}.json").write_text(json.dumps(result), encoding="utf-8")
