"""What the English lexicon learns from larger models: spaCy's parts of speech and MiniLM's word meanings."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from earmark.text import language_for
from earmark.text.arrays import Array
from earmark.text.pieces import split_word
from earmark.text.tagger import TAGS

ENCODER = "Xenova/all-MiniLM-L6-v2"
_DIMENSIONS = 128
_TAGGED_SHARE = 14  # One passage in this many is tagged: about four million words.
_PASSAGE = 200
_MERGED = {
    "NNPS": "NNP",
    "JJS": "JJR",
    "RBR": "RB",
    "RBS": "RB",
    "PDT": "DT",
    "EX": "PRP",
    "FW": "NN",
    "$": "CD",
}
_VERBS = dict.fromkeys(("am", "is", "are", "was", "were", "be", "been", "being"), "BE")
_VERBS |= dict.fromkeys(("have", "has", "had"), "HAVE")


def count_tags(texts: Iterable[str], pipeline: str) -> tuple[Counter[tuple[str, int]], Array]:
    """How often each word has each tag, and each tag follows another within and between runs."""
    import spacy

    tagger = spacy.load(pipeline, enable=["tok2vec", "tagger"])
    english = language_for("en")
    passages = (
        " ".join(words[start : start + _PASSAGE])
        for words in map(str.split, texts)
        for start in range(0, len(words), _PASSAGE)
    )
    sample = (passage for number, passage in enumerate(passages) if number % _TAGGED_SHARE == 0)
    words: Counter[tuple[str, int]] = Counter()
    pairs = np.zeros((2, len(TAGS), len(TAGS)))
    for document in tagger.pipe(sample, batch_size=16):
        text = document.text
        tags = {token.idx: token.tag_ for token in document}
        tagged = []
        for match in re.finditer(r"\S+", text):
            for piece in split_word(match[0], english):
                start = text.find(piece.text, match.start())
                inside = [tags[place] for place in range(start, start + len(piece.text)) if place in tags]
                tagged.append((piece, TAGS.index(_tag(piece.folded, inside or ["X"]))))
        words.update((piece.folded, tag) for piece, tag in tagged)
        for (piece, tag), (following, next_tag) in pairwise(tagged):
            pairs[int(piece.marked_after or following.marked_before), tag, next_tag] += 1
    pairs[0, 0, pairs.sum(axis=(0, 1)) == 0] = 1  # The tagger divides by each tag's count.
    return words, pairs


def _tag(word: str, parts: Sequence[str]) -> str:
    """One tag for a word that spaCy may have cut into parts."""
    if "-" in word and len(parts) > 1:
        return _MERGED.get(parts[-1], parts[-1]) if parts[-1].startswith(("NN", "CD")) else "JJ"
    if "'" in word and len(parts) > 1 and not word.endswith("n't"):
        return "NNP" if parts[0].startswith("NN") else "SUBJECT+VERB"
    tag = _VERBS.get(word) or ("WH" if parts[0].startswith("W") else _MERGED.get(parts[0], parts[0]))
    return tag if tag in TAGS else "X"


def word_vectors(words: Sequence[str]) -> Array:
    """MiniLM's embedding of each word alone, on its main axes, as bytes."""
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(ENCODER, "tokenizer.json")).compile()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(hf_hub_download(ENCODER, "onnx/model.onnx"), options)
    pieces = [[piece for piece in tokenizer.encode(word).ids if piece] for word in words]
    sizes = np.array([len(ids) for ids in pieces])
    vectors = np.zeros((len(words), session.get_outputs()[0].shape[-1]), dtype=np.float32)
    for size in np.unique(sizes):
        rows = np.flatnonzero(sizes == size)
        for batch in np.array_split(rows, len(rows) // 128 + 1):
            ids = np.array([pieces[row] for row in batch])
            inputs = {
                "input_ids": ids,
                "attention_mask": np.ones_like(ids),
                "token_type_ids": np.zeros_like(ids),
            }
            vectors[batch] = session.run(None, inputs)[0].mean(axis=1)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    # The words come commonest first; rare names should not choose the axes.
    common = vectors[: len(words) // 3]
    centre = common.mean(axis=0)
    axes = np.linalg.svd(common - centre, full_matrices=False)[2][:_DIMENSIONS]
    reduced = (vectors - centre) @ axes.T
    reduced /= np.linalg.norm(reduced, axis=1, keepdims=True)
    quantised: Array = np.round(reduced * 127).astype(np.int8)
    return quantised
