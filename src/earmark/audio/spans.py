"""Stretches of a recording, and how a notice names them."""

from collections.abc import Sequence
from typing import TypeAlias

from earmark.core.clock import clock
from earmark.core.types import Seconds

Span: TypeAlias = tuple[Seconds, Seconds]

_JOINED_WITHIN: Seconds = 1.0
_MOST_LISTED = 20


def add_span(spans: list[Span], span: Span) -> None:
    """Append a later span, or join it to the last one if they nearly touch."""
    if spans and span[0] - spans[-1][1] <= _JOINED_WITHIN:
        spans[-1] = spans[-1][0], max(spans[-1][1], span[1])
    else:
        spans.append(span)


def list_spans(spans: Sequence[Span]) -> str:
    """Such as "at 0:03, from 0:06 to 0:15". Of very many, the longest are named."""
    longest = sorted(spans, key=lambda span: span[0] - span[1])[:_MOST_LISTED]
    times = [(clock(start), clock(round(end))) for start, end in sorted(longest)]
    listed = ", ".join(f"at {start}" if start == end else f"from {start} to {end}" for start, end in times)
    return listed + f", and in {len(spans) - len(longest)} shorter places" * (len(spans) > len(longest))
