"""Read W3C's Timed Text Markup Language, which is also DFXP, IMSC, EBU-TT and Apple's iTT."""

import html
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from earmark.core.errors import InputError
from earmark.core.language_codes import language_code
from earmark.core.records import Transcript
from earmark.core.types import Seconds
from earmark.transcripts.cues import cue_words
from earmark.transcripts.markup import inline_time
from earmark.transcripts.values import Draft, clock_seconds, seconds, speaker_name

_CLOCK = re.compile(r"((?:\d+:){0,2}\d+(?:[.,]\d+)?)(?:[:;](\d+)(?:\.\d+)?)?")
_OFFSET = re.compile(r"(\d+(?:\.\d+)?)(h|ms|m|s|f|t)")
_SPACE = re.compile(r"\s+")


def read_ttml(root: Element) -> Transcript:
    """The names of its tags and attributes are in lower case, without their namespaces."""
    document = _Document(root)
    cues = [cue for body in root.iter("body") for cue in document.cues(body, 0.0, None, None)]
    return Transcript(cue_words(cues), language_code(root.get("lang")))


class _Document:
    def __init__(self, root: Element) -> None:
        above, below = map(float, root.get("frameratemultiplier", "1 1").split())
        frame_rate = float(root.get("framerate", 30)) * above / below
        tick_rate = float(root.get("tickrate", frame_rate if "framerate" in root.attrib else 1))
        self._seconds_in = {"h": 3600, "m": 60, "s": 1, "ms": 0.001, "f": 1 / frame_rate, "t": 1 / tick_rate}
        self._names = {agent.get("id"): agent.findtext("name") for agent in root.iter("agent")}

    def cues(
        self, element: Element, origin: Seconds, limit: Seconds | None, agent: str | None
    ) -> Iterator[Draft]:
        start, end = self._span(element, origin)
        end = limit if end is None else end
        agent = element.get("agent", agent)
        if element.tag == "p":
            text = self._text(element, start)
            timed = end is not None or start > 0 or "begin" in element.attrib
            speaker = speaker_name(self._names.get(agent) or agent)
            yield Draft(text, seconds(start) if timed else None, seconds(end), speaker=speaker)
            return
        origin = self._origin(element, start)
        for child in element:
            for cue in self.cues(child, origin, end, agent) if child.tag in ("div", "p") else ():
                yield cue
                if element.get("timecontainer") == "seq":
                    origin = cue.end or origin

    def _text(self, element: Element, start: Seconds) -> str:
        parts = [_escaped(element.text)]
        origin = self._origin(element, start)
        for child in element:
            if child.tag == "br":
                parts.append("\n")
            elif child.tag == "span" and child.get("ruby") not in ("text", "textContainer", "delimiter"):
                begin, _ = self._span(child, origin)
                parts += (
                    inline_time(seconds(begin) or 0.0) * ("begin" in child.attrib),
                    self._text(child, begin),
                )
            # Apple puts no space between the spans of its words.
            parts.append(" " * ("unit" in child.attrib) + _escaped(child.tail))
        return "".join(parts)

    def _origin(self, parent: Element, start: Seconds) -> Seconds:
        """Times count from the parent's start, though Apple and others give them on the recording's clock."""
        first = next((child.attrib["begin"] for child in parent if "begin" in child.attrib), None)
        return 0.0 if first and abs(self._time(first) - start) < 0.05 else start

    def _span(self, element: Element, origin: Seconds) -> tuple[Seconds, Seconds | None]:
        start = origin + self._time(element.get("begin", "0"))
        if end := element.get("end"):
            return start, origin + self._time(end)
        return start, start + self._time(length) if (length := element.get("dur")) else None

    def _time(self, written: str) -> Seconds:
        written = written.strip().lower()
        if offset := _OFFSET.fullmatch(written):
            return float(offset[1]) * self._seconds_in[offset[2]]
        if clock := _CLOCK.fullmatch(written):
            return clock_seconds(clock[1]) + int(clock[2] or 0) * self._seconds_in["f"]
        raise InputError(f"TTML with the time {written[:20]!r}, which is neither 00:01:02.5 nor 62.5s")


def _escaped(text: str | None) -> str:
    return html.escape(_SPACE.sub(" ", text or ""), quote=False)
