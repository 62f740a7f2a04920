"""Speak the example's script with a Piper voice. Needs `pip install piper-tts`."""

import os
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import av
import numpy as np
from huggingface_hub import hf_hub_download
from piper import PiperVoice

VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"

here = Path(__file__).parent
voice = PiperVoice.load(*(hf_hub_download("rhasspy/piper-voices", VOICE + end) for end in ("", ".json")))
rate = voice.config.sample_rate
pause = np.zeros(rate // 3, np.float32)
sentences = voice.synthesize((here / "solar-sail-script.txt").read_text(encoding="utf-8"))
sound = np.concatenate([part for sentence in sentences for part in (pause, 0.8 * sentence.audio_float_array)])
frame = av.AudioFrame.from_ndarray(sound[None], format="flt", layout="mono")
frame.sample_rate = rate
with av.open(here / "solar-sail.opus", "w") as container:
    container.metadata["comment"] = "Synthetic speech: the Piper voice en_US-ljspeech-medium"
    track = container.add_stream("libopus", rate=24000, layout="mono", bit_rate=24000)
    container.mux([*track.encode(frame), *track.encode(None)])
