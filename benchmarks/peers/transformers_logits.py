"""Transformers' answer to some tokens: python transformers_logits.py MODEL IN.npz OUT.npy"""

import sys

import numpy as np
import torch
from transformers import WhisperFeatureExtractor, WhisperForConditionalGeneration

name, question, answer = sys.argv[1:]
given = np.load(question)
features = WhisperFeatureExtractor.from_pretrained(name)(
    given["samples"], sampling_rate=16000, return_tensors="pt"
)
with torch.no_grad():
    model = WhisperForConditionalGeneration.from_pretrained(name)
    output = model(features.input_features, decoder_input_ids=torch.tensor(given["tokens"][None]))
np.save(answer, output.logits[0].numpy())
