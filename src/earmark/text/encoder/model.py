"""The encoder on ONNX Runtime."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from earmark.core.errors import ModelError
from earmark.text.arrays import Array
from earmark.text.encoder.wordpieces import WordPieces

SHIPPED_ENCODER = Path(__file__).parents[2] / "data" / "encoder.onnx"
VERDICTS = (
    "chosen",  # A labeller would choose the span as a keyphrase.
    "fit",  # It is a topic at all: not generic, a fragment, boilerplate or misheard.
    "subject",  # It is what the whole is about.
    "explained",  # Of its mentions, this is where it is explained.
    "aside",  # A token is in an advert, a greeting, a disclaimer or small talk.
    "important",  # A token is in a key sentence: take the mean over the sentence.
    "closes",  # A sentence would end after a token, in a text with no punctuation.
)
"""What the encoder says of a span, as log-odds."""
OUTPUTS = (*VERDICTS, *(f"trait_{number}" for number in range(9)))
"""The traits are whatever else it found worth passing on to the ranker."""
DIMENSIONS = 384


class Outputs(NamedTuple):
    spans: Array
    """A row for each span that was asked about, and a column for each of `OUTPUTS`."""
    meanings: Array
    """A vector for each piece. Their sum over a sentence is its meaning."""
    passage: Array
    """The meaning of the whole."""


class Encoder:
    """Safe to use from several threads. Each passage runs alone, so no other can affect its rounding."""

    def __init__(self, path: Path) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        # The graph is saved as it should run, and a plan for each new length would only use memory.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.enable_mem_pattern = False
        try:
            self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors have no base class of their own.
            raise ModelError(f"{path}: the encoder is missing or damaged: install Earmark again") from error
        notes = self._session.get_modelmeta().custom_metadata_map
        self.wordpieces = WordPieces(notes["vocabulary"].split("\n"))
        self.version: str = notes["version"]
        """Vectors can be compared only with those of the same version."""

    def __call__(self, inputs: dict[str, Array]) -> Outputs:
        return Outputs(*self._session.run(Outputs._fields, inputs))


@cache
def shipped_encoder() -> Encoder:
    return Encoder(SHIPPED_ENCODER)
