"""Times as text."""

from earmark.core.types import Seconds


def clock(time: Seconds | None) -> str:
    """As a player shows it: "4:07" or "1:04:07". An unknown time is empty."""
    if time is None:
        return ""
    minutes, seconds = divmod(int(time), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


def timestamp(time: Seconds, decimal: str = ".") -> str:
    """As subtitles write it: "00:04:07.250"."""
    seconds, milliseconds = divmod(round(time * 1000), 1000)
    minutes, seconds = divmod(seconds, 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours:02}:{minutes:02}:{seconds:02}{decimal}{milliseconds:03}"
