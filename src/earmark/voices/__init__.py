"""Who said each word, from the voices in one channel.

1. `listener`: the segmenter finds up to three voices in each window, and each piece of what one of them says
   alone gets a vector.
2. `stretches`: pieces are joined into stretches. Neighbouring pieces also show how far one voice's vectors
   scatter in this recording, which is the unit of every later distance.
3. `clustering`: the likest clusters of stretches are merged into speakers.
4. `beliefs`: each piece gets a probability for each speaker.
5. `words`: Viterbi's algorithm gives the words their speakers.
"""

from typing import TYPE_CHECKING

from earmark.core.lazy import lazy_names

if TYPE_CHECKING:
    from earmark.voices.cache import Entry
    from earmark.voices.files import public_name
    from earmark.voices.listener import Listener
    from earmark.voices.models import Models
    from earmark.voices.naming import annotate

__all__ = ["Entry", "Listener", "Models", "annotate", "public_name"]
__getattr__ = lazy_names(
    __name__,
    {
        "cache": ["Entry"],
        "files": ["public_name"],
        "listener": ["Listener"],
        "models": ["Models"],
        "naming": ["annotate"],
    },
)
