"""From the paths that users name to items of work: a recording, a transcript, or the two together."""

from earmark.inputs.finding import (
    Item,
    Skipped,
    find_items,
    item_for,
    looks_like_media,
    never_read,
    refuse_stream,
)

__all__ = ["Item", "Skipped", "find_items", "item_for", "looks_like_media", "never_read", "refuse_stream"]
