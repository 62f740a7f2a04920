"""Who said each word, from the voices in one channel."""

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
