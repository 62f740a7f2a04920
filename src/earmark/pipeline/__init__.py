"""The main job, as stages from sources to results. Importing this package loads none of them."""

from typing import TYPE_CHECKING

from earmark.core.lazy import lazy_names

if TYPE_CHECKING:
    from earmark.pipeline.finishing import analyse, check_ranker, edited_words, warm_up

__all__ = ["analyse", "check_ranker", "edited_words", "warm_up"]
__getattr__ = lazy_names(__name__, {"finishing": __all__})
