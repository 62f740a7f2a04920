"""Misheard words: repair them where that is safe, and keep the rest out of the list."""

from earmark.misheard.listening import Ear
from earmark.misheard.review import Review, review
from earmark.misheard.vocabulary import apply_vocabulary

__all__ = ["Ear", "Review", "apply_vocabulary", "review"]
