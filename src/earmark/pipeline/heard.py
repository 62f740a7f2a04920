"""What the first half of the job hands to the second."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from earmark.audio import Recording
from earmark.core.records import Transcript
from earmark.intonation import Intonation
from earmark.recognition import Recogniser


@dataclass(frozen=True)
class Heard:
    """A transcript, and the means to go back to its sound."""

    transcript: Transcript
    recording: Recording | None = None
    contour: Intonation | None = None
    recogniser: Recogniser | None = None
    """None if the words were given."""
    channels: Mapping[str, int] = field(default_factory=dict)
    """The channel of each speaker who has one to themselves."""
