"""wav2vec2's log probabilities of letters, every 20 ms: ctc_letters.py SAMPLES.npy... writes each's .npz."""

import sys
from pathlib import Path

import numpy as np
import torch
from transformers import AutoTokenizer, Wav2Vec2ForCTC

MODEL = "facebook/wav2vec2-base-960h"
HOP, PIECE, CONTEXT = 320, 600, 50

torch.set_num_threads(1)
model = Wav2Vec2ForCTC.from_pretrained(MODEL).eval()
letters = AutoTokenizer.from_pretrained(MODEL).convert_ids_to_tokens(range(model.config.vocab_size))
for path in map(Path, sys.argv[1:]):
    samples, pieces = np.load(path), []
    for first in range(0, len(samples) // HOP, PIECE):
        before = min(first, CONTEXT)
        sound = torch.from_numpy(samples[(first - before) * HOP : (first + PIECE + CONTEXT) * HOP])
        with torch.inference_mode():
            logits = model(((sound - sound.mean()) / (sound.std() + 1e-7))[None]).logits[0]
        pieces.append(logits[before : before + PIECE].log_softmax(-1).numpy())
    np.savez(path.with_suffix(".npz"), scores=np.concatenate(pieces), letters=letters)
