"""Find the times that meeting software, video sites and recognisers put on the lines of plain text."""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise

from earmark.records import Seconds
from earmark.transcripts.drafts import Draft
from earmark.transcripts.speakers import take_name_lines
from earmark.transcripts.values import clock_seconds

# Video editors count frames after the seconds, at a rate that they do not state.
_CLOCK = r"(?P<clock>(?:\d{1,3}:)?\d{1,3}:[0-5]\d(?:[.,]\d{1,3})?)(?:[:;]\d\d)?"
_UNTIL = r"(?: ?(?:[-–—]+>?|→) ?\d{1,3}:[\d:;.,]{2,12})?"
_NAME = r"(?P<name>[^\W\d][\w.,'’&@| -]{0,48}?)(?: ?\([^()\d][^()]{0,40}\))?"
_SPOKEN = r"(?:1 (?:hour|minute|second)|\d\d? (?:hour|minute|second)s)"
_STAMPS = tuple(
    map(
        re.compile,
        (
            rf"[\[(]{_CLOCK}{_UNTIL}[\])](?: -(?= |$)|:)? ?",
            # Copied from YouTube's panel, a time runs into its own spoken form: "1:071 minute, 7 seconds".
            rf"(?P<clock>(?:\d\d?:)?\d\d?:[0-5]\d){_SPOKEN}(?:, {_SPOKEN}){{0,2}}",
            rf"{_CLOCK}{_UNTIL}(?: -)?(?: |$)",
            rf"{_NAME} [\[(]?{_CLOCK}{_UNTIL}(?:[\])]:(?: |$)|[\])]?$)",
            rf"\[(?P<attendee>[^\[\]]{{1,80}})\] {_CLOCK}$",
            r"\[(?P<clock>\d{1,6}\.\d{1,3})s -> [\d.]{1,10}s\] ?",
            r"(?P<clock>\d{1,6}\.\d{6}) \d{1,6}\.\d{6}(?: |$)",
        ),
    )
)
_NOTICE = re.compile(r"Transcribed by https://otter\.ai|.{1,80} (?:started|stopped) transcription")
_LONGEST_HEADING = 300
_DAY = 24 * 3600
# No excerpt of a recording starts this far in, but most meetings do.
_EARLIEST_TIME_OF_DAY = 6 * 3600


def take_times(lines: Sequence[Draft]) -> tuple[str, ...] | None:
    """Move times such as "[00:01:02]" out of the text, if they start near the top and run forward.

    Gives any notices for the user, or None if the text is not timed.
    """
    stamped = [(index, stamp) for index, line in enumerate(lines) if (stamp := _stamp(line.text))]
    if len(stamped) < 2 or sum(len(line.text) for line in lines[: stamped[0][0]]) > _LONGEST_HEADING:
        return None
    times = [clock_seconds(stamp["clock"]) for _, stamp in stamped]
    from_zoom = "attendee" in stamped[0][1].groupdict()
    of_day = (3600 if from_zoom else _EARLIEST_TIME_OF_DAY) <= times[0] < _DAY
    if of_day:
        times = [time - times[0] + _DAY * (time < times[0] - _DAY / 2) for time in times]
    if not _run_forward(times):
        return None
    for (index, stamp), time in zip(stamped, accumulate(times, max), strict=True):
        named = stamp.groupdict()
        lines[index].text = stamp.string[stamp.end() :]
        lines[index].speaker = named.get("name") or named.get("attendee")
        spoken = next((line for line in lines[index : index + 3] if line.text), lines[index])
        spoken.start = time
    starts = [
        index for index, stamp in stamped if stamp.end() == len(stamp.string) and not lines[index].speaker
    ]
    take_name_lines([lines[index + 1 : index + 3] for index in starts])
    for line in (*lines[: stamped[0][0]], *lines[-3:]):
        if _NOTICE.fullmatch(line.text):
            line.text = ""
    notice = f"its times are times of day, so they are counted from the first, {stamped[0][1]['clock']}"
    return (notice,) if of_day else ()


def _stamp(text: str) -> re.Match[str] | None:
    return next(filter(None, (form.match(text) for form in _STAMPS)), None)


def _run_forward(times: Sequence[Seconds]) -> bool:
    """Where people talk over each other, a few turns are out of order."""
    steps_back = [time - following for time, following in pairwise(times) if following < time]
    return len(steps_back) <= len(times) / 4 and all(step <= 120 for step in steps_back)
