"""Read a text whose turns have times, in any layout. Prose that mentions times is left alone."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from statistics import median, pvariance

from earmark.core.records import Transcript
from earmark.transcripts.cues import cue_words
from earmark.transcripts.drafts import slow_speech
from earmark.transcripts.margins import is_about_the_file, spoken_header, without_asides, without_footer
from earmark.transcripts.speakers import few_people, is_dialogue, is_name
from earmark.transcripts.stamps import SEPARATORS, Stamp, find_stamps
from earmark.transcripts.turns import Layout, find_layout
from earmark.transcripts.values import Draft, padded, seconds

_DAY = 24 * 3600
# No excerpt of a recording starts this far in, but most meetings do.
_EARLIEST_TIME_OF_DAY = 6 * 3600
_LONGEST_STEP_BACK = 120
# In words a second, a word being six bytes.
_SLOWEST, _FASTEST = 0.5, 9.0
_LONGEST_WAIT = 30
_LONG_STRETCH = 1000
_FIRST_HOUR = 4
_SENTENCES = re.compile(r"[^a-z].*[.?!]", re.DOTALL)
_FIELD_START = r"(?im)(?:^|(?<=[|,;\t] )|(?<=\t))"
_NAMED_START = re.compile(_FIELD_START + r"(?:start|begin|time)(?: ?time|stamp|code)? ?[:=] ?(?=\d)")
_NAMED_FIELD = re.compile(_FIELD_START + "(?:speaker|name|text) ?[:=] ?")
_NAMED_END = re.compile(r"[,;]?\s(?:end|stop)(?: ?time)? ?[:=] ?(?=\d)", re.IGNORECASE)
_PRECISE = re.compile(r"\d[:;]\d\d?[:;.,]\d")


def read_timed_text(text: str) -> Transcript | None:
    """None if the text has no times that run forward through it. It has single spaces and tabs."""
    text = _without_field_names(padded(text))
    for stamps in _series(list(find_stamps(text))):
        layout = find_layout(text, stamps)
        if _covers(layout) and _believable(layout, text):
            return _transcript(layout, text)
    return None


def _without_field_names(text: str) -> str:
    """Scripts print turns as "Start: 0:03", "Speaker: Ann" and "Text: Hello"."""
    bare, count = _NAMED_START.subn("", text)
    throughout = count > max(1, text.count("\n") / 30)
    return _NAMED_FIELD.sub("", _NAMED_END.sub(" - ", bare)) if throughout else text


def _series(stamps: Sequence[Stamp]) -> Iterator[list[Stamp]]:
    """The times that are written and placed alike and run forward, the commonest kind first."""
    labels = Counter(stamp.label for stamp in stamps)
    kinds = defaultdict(list)
    for stamp in stamps:
        kinds[stamp.style, stamp.bracket, stamp.place].append(stamp)
    for alike in sorted(kinds.values(), key=len, reverse=True)[:5]:
        series = _forward(alike)
        if not series or len(series) < 0.75 * len(alike) - 1:
            continue
        # Times of the same form in other places belong to the series where they fall into it.
        chosen = {stamp.first for stamp in series}
        merged: list[Stamp] = []
        passed = 0
        for stamp in stamps:
            if stamp.first in chosen:
                merged.append(stamp)
                passed += 1
            elif _goes_with(stamp, series[0], labels):
                latest = series[passed].start if passed < len(series) else math.inf
                if (merged[-1].start if merged else 0) <= stamp.start <= latest:
                    merged.append(stamp)
        yield merged


def _forward(stamps: Sequence[Stamp]) -> list[Stamp]:
    """Without stray values. Where people talk over each other, a few turns are out of order."""
    kept: list[Stamp] = []
    # A header may give the recording's length.
    if len(stamps) > 2 and stamps[1].start < stamps[-1].start <= stamps[0].start < _DAY - 3600:
        stamps = stamps[1:]
    for stamp, following in zip(stamps, [*stamps[1:], None], strict=True):
        before = kept[-1].start if kept else 0.0
        after = following.start if following else math.inf
        marked = stamp.place == "alone" or stamp.bracket
        if marked or not kept or before > _DAY - 3600 or not _strays(before, stamp.start, after):
            kept.append(stamp)
    steps_back = sum(following.start < stamp.start < _DAY - 3600 for stamp, following in pairwise(kept))
    return kept if steps_back <= len(kept) / 4 else []


def _strays(before: float, time: float, after: float) -> bool:
    return before <= after and not before - _LONGEST_STEP_BACK <= time <= after + _LONGEST_STEP_BACK


def _goes_with(stamp: Stamp, model: Stamp, labels: Counter[str | None]) -> bool:
    if stamp.style != model.style:
        return stamp.style == "clock" and stamp.bracket == "["
    if stamp.bracket:
        return stamp.bracket == model.bracket or (stamp.style == "clock" and stamp.bracket != "(")
    if model.place == "end":
        return not model.bracket and stamp.place in ("alone", "heading")
    if stamp.label:
        like_the_others = model.label is not None or stamp.place == "heading"
        named = like_the_others and is_name(stamp.label) and not is_about_the_file(stamp.label)
        return labels[stamp.label] > 1 or named
    return stamp.place == "alone" or (stamp.place == "start" and model.place == "named")


def _covers(layout: Layout) -> bool:
    """A list of chapters before or after an article does not make the article timed."""
    *others, last = (len(turn.text) for turn in layout.turns)
    among_times = sum(others) + last
    # A meeting's notes may come before it, and its last turn may be long.
    named = is_dialogue(layout.names) and len(layout.names) > len(others) / 2
    meeting = named and layout.turns[0].stamp.style == "clock"
    if len(layout.header) > max(among_times, 400) and not meeting:
        return False
    return among_times > 0 and (not others or meeting or last < max(_LONG_STRETCH, 5 * sum(others)))


def _believable(layout: Layout, text: str) -> bool:
    """Whether these are a recording's times, and not an agenda, verses, scores or numbered sections."""
    stamps = [turn.stamp for turn in layout.turns]
    first = stamps[0]
    ((place, _),) = Counter(stamp.place for stamp in stamps).most_common(1)
    written = text[first.first : first.stop]
    precise = first.style == "clock" and (bool(_PRECISE.search(written)) or first.bracket not in "(")
    named = all(is_name(name) or name.lower() == name.upper() for name in layout.names)
    own_line = place == "alone" or (place == "heading" and named)
    early = first.start < 60
    if len(stamps) == 1:
        opens = len(layout.header) < 100 and place not in ("end", "inside")
        marked = (early and (own_line or bool(first.bracket))) or (precise and first.end is not None)
        return first.style == "clock" and opens and marked

    dialogue = is_dialogue(layout.names)
    set_off = sum(_is_set_off(stamp, text, layout.trailing) for stamp in stamps) >= 0.8 * len(stamps)
    pace = _pace(layout)
    at_speaking_pace = _SLOWEST <= pace <= _FASTEST
    on_the_fives = all(stamp.start % 5 == 0 for stamp in stamps)
    match first.style:
        case "daytime":
            return dialogue
        case "number":
            marked = dialogue or first.end is not None or place == "alone" or first.bracket == "["
            return marked and pace <= _FASTEST and place != "inside"
        case "units" | "dotted":
            marked = own_line or set_off or first.end is not None or ":" in written or " " not in written
            return place != "inside" and (
                (dialogue and pace <= _FASTEST) or (marked and (early or at_speaking_pace))
            )
    if place in ("end", "inside"):
        return set_off and (precise or dialogue or (early and len(stamps) > 2))
    if place in ("heading", "named") and not (dialogue or named):
        return few_people(layout.names) and early
    if precise or (early and (own_line or dialogue or pace <= 2 * _FASTEST)):
        return True
    if place == "named" and not set_off and any(turn.text[:1].islower() for turn in layout.turns):
        return False
    # A diary has whole sentences after its hours; captions that start late do not.
    sentences = all(_SENTENCES.fullmatch(turn.text) for turn in layout.turns)
    if place == "start" and sentences and not layout.names:
        return at_speaking_pace and not _FIRST_HOUR <= first.start / 60 < 24
    if on_the_fives:
        return (own_line or dialogue) and at_speaking_pace
    return at_speaking_pace or (pace <= _FASTEST and (own_line or (dialogue and set_off)))


def _is_set_off(stamp: Stamp, text: str, trailing: bool) -> bool:
    """Whether more than a space parts the time from its speech."""
    if trailing:
        closes = text.startswith((")", "]"), stamp.stop)
        beside = ")" if closes else text[max(stamp.first - 2, 0) : stamp.first].rstrip(" ")[-1:]
    else:
        beside = text[stamp.stop : stamp.stop + 2].lstrip(" ")[:1]
    marks = SEPARATORS.replace(",", "") + '.?!"”。\n])'
    return bool(stamp.bracket or (trailing and stamp.label)) or beside in marks


def _words(text: str) -> float:
    return len(text.encode()) / 6 + 0.1


def _pace(layout: Layout) -> float:
    paces = [
        _words((following if layout.trailing else turn).text) / (following.stamp.start - turn.stamp.start)
        for turn, following in pairwise(layout.turns)
        if following.stamp.start > turn.stamp.start and turn.text
    ]
    return median(paces) if paces else math.inf


def _transcript(layout: Layout, text: str) -> Transcript:
    times, notices = _recording_times(layout, text)
    mark_ends = layout.trailing and _mark_ends(layout, times)
    names = {name.casefold() for name in layout.names}
    texts = [turn.text for turn in layout.turns]
    texts[-1] = without_footer(texts, names)
    cues = []
    for index, (turn, said) in enumerate(zip(layout.turns, texts, strict=True)):
        start, end = times[index], turn.stamp.end
        said = without_asides(said)
        if end is not None:
            end += times[index] - turn.stamp.start
        elif mark_ends:
            start = times[index - 1] if index else max(0.0, times[0] - slow_speech(said) - _LONGEST_WAIT)
            end = min(times[index], start + slow_speech(said))
        cues.append(Draft(said, seconds(start), seconds(end), speaker=turn.speaker))
    first = layout.turns[0]
    runs_on = not layout.trailing and not first.speaker and first.stamp.place not in ("alone", "start")
    opening = spoken_header(layout.header, names, 0.0 if layout.trailing else times[0], runs_on=runs_on)
    if (left_out := len(layout.header.split()) - len(opening.split())) > 100:
        notices.append(f"{left_out:,} words before its first turn were taken for a heading and left out")
    if opening:
        cues.insert(0, Draft(without_asides(opening), end=cues[0].start))
    subtitles = not names and all(
        turn.stamp.end is not None and turn.stamp.place == "alone" for turn in layout.turns
    )
    words = cue_words(cues, subtitles=subtitles, typed=not subtitles)
    return Transcript(words, warnings=tuple(notices))


def _recording_times(layout: Layout, text: str) -> tuple[list[float], list[str]]:
    """Each turn's time on the player's clock, and notices for the user."""
    stamps = [turn.stamp for turn in layout.turns]
    first, times, notices = stamps[0], [stamp.start for stamp in stamps], []
    from_zoom = first.label is not None and text[max(first.first - 2, 0)] == "]"
    earliest = 3600 if from_zoom else _EARLIEST_TIME_OF_DAY
    if first.style == "daytime" or (first.style == "clock" and earliest <= first.start < _DAY):
        times = [max(0, time - first.start + _DAY * (time < first.start - _DAY / 2)) for time in times]
        written = text[first.first : first.stop].strip("[]()")
        notices.append(f"its times are times of day, so they are counted from the first, {written}")
    if _mend_jumps(times, layout):
        notices.append("its clock starts again, so the later times are counted on from the earlier")
    # A turn with no end of its own cannot overlap the one before.
    return (times if first.end is not None else list(accumulate(times, max))), notices


def _mend_jumps(times: list[float], layout: Layout) -> bool:
    """Put a mistyped time back among its neighbours, and count on where a new part starts from zero."""
    offset = 0.0
    for index in range(1, len(times)):
        before, time = times[index - 1], times[index] + offset
        after = times[index + 1] + offset if index + 1 < len(times) else math.inf
        if _strays(before, time, after):
            time = min(before + slow_speech(layout.turns[index - 1].text), (before + after) / 2)
        elif time < before - _LONGEST_STEP_BACK:
            offset = before + slow_speech(layout.turns[index - 1].text)
            time = times[index] + offset
        times[index] = time
    return offset > 0


def _mark_ends(layout: Layout, times: Sequence[float]) -> bool:
    """A time after a turn is its end, as in f4, unless the turns' lengths fit better with a start."""
    if layout.turns[0].stamp.bracket == "#":
        return True
    lengths = [_words(turn.text) for turn in layout.turns]
    if lengths[0] > _FASTEST * times[0]:
        return False

    def unevenness(spans: Sequence[tuple[float, float]]) -> float:
        return pvariance([math.log(max(span, 0.1) / length) for span, length in spans])

    gaps = [following - time for time, following in pairwise(times)]
    as_ends = unevenness(list(zip([times[0], *gaps], lengths, strict=True)))
    return len(gaps) < 2 or as_ends <= unevenness(list(zip(gaps, lengths, strict=False)))
