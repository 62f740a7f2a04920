"""What running a checkpoint needs to know about it."""

from dataclasses import dataclass

FRAME_SECONDS = 0.02
"""The step of the encoder's output."""


@dataclass(frozen=True)
class Spec:
    width: int
    mel_bins: int
    encoder_layers: int
    encoder_heads: int
    layers: int
    """Of the decoder, as is `heads`."""
    heads: int
    frames: int
    """The encoder's length: 1,500 frames for 30 s."""
    positions: int
    """The most tokens that the decoder can hold."""
    alignment_heads: list[list[int]]
    """Layer and head of each cross-attention that follows the speech."""
    start: int
    end: int
    """The token that ends a text. Every lower id is a piece of text."""
    no_speech: int
    task: list[int]
    """The prompt's tokens after the language."""
    languages: dict[str, int]
    """Each language's token; empty for an English-only model."""
    language: str | None
    """The one of them that a fine-tune names as its own."""
    suppressed: list[int]
    """Symbols that stand for no speech, such as brackets and musical notes."""
    pieces: list[str]
    """The bytes of each text token, as Latin-1."""

    @property
    def start_of_previous(self) -> int:
        """The token that opens the text of the speech before the window."""
        return self.no_speech - 1

    @property
    def tokens(self) -> int:
        """How many tokens there are before the timestamps."""
        return self.task[-1] + 1
