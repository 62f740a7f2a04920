"""A recording's voices, kept with recognised speech. Another number of speakers needs no second hearing."""

import json
from base64 import b64decode, b64encode
from contextlib import suppress
from io import BytesIO
from itertools import count

import numpy as np

from earmark.audio import Recording
from earmark.core.errors import InputError
from earmark.recognition import speech_cache
from earmark.system.cache import speech
from earmark.voices.models import Models
from earmark.voices.records import Voices

_RECIPE = 1  # Raise this when a change to the listener changes what it keeps.
_PRUNE_EVERY = 50
_writes = count()


class Entry:
    """Make it before the recording is decoded."""

    def __init__(self, recording: Recording, models: Models) -> None:
        self._recording, self._version = recording, recording.stamp()
        place = recording.digest(), recording.track, recording.channel
        self._key = speech_cache.cache_key("voices", _RECIPE, *place, models.fingerprint)

    def recall(self) -> Voices | None:
        if (body := speech.read(self._key)) is None:
            return None
        return Voices(**np.load(BytesIO(b64decode(json.loads(body)))))

    def remember(self, voices: Voices) -> None:
        """A full or read-only disk costs only time, and a file that changed meanwhile is not remembered."""
        packed = BytesIO()
        np.savez_compressed(packed, **voices._asdict())
        with suppress(OSError, InputError):
            if self._recording.stamp() == self._version:
                speech.write(self._key, b'"%s"' % b64encode(packed.getbuffer()))
                if next(_writes) % _PRUNE_EVERY == 0:
                    speech_cache.prune()
