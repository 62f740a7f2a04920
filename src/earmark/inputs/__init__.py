"""From the paths that users name to items of work: a recording, a transcript, or the two together."""

from earmark.inputs.finding import Item, NotAFileError, Skipped, find_items, item_for, looks_like_media

__all__ = ["Item", "NotAFileError", "Skipped", "find_items", "item_for", "looks_like_media"]
