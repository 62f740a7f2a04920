"""Any audio or video in, blocks of 16 kHz mono samples out."""

from earmark.audio.container import MediaInfo, open_container, probe
from earmark.audio.decode import decode_blocks
from earmark.audio.recording import Recording
from earmark.audio.samples import RATE, Samples

__all__ = ["RATE", "MediaInfo", "Recording", "Samples", "decode_blocks", "open_container", "probe"]
