"""What the table, the notes and the page all show of a result, in the same way."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import PureWindowsPath

from earmark.core.records import Result, Sentence, Speaker
from earmark.core.talk import talk_of, talk_time
from earmark.core.types import Seconds


@dataclass(frozen=True, slots=True)
class Talker:
    """A speaker, with their part in the whole."""

    name: str
    seconds: Seconds | None
    keyphrases: tuple[str, ...]
    share: float
    """Of all the talk or, without times, of the words."""
    start: Seconds | None
    """When they are first heard."""


def talkers(result: Result) -> list[Talker]:
    """A result that was stored without descriptions of its speakers still has them in its words."""
    talk = talk_of(result.words)
    speakers = result.speakers or [Speaker(name, talk_time(own)) for name, own in talk.items()]
    amounts = [speaker.seconds or 0.0 for speaker in speakers]
    if any(amounts):
        # Someone whose lines in a script were never said has talked for no time.
        speakers = [replace(speaker, seconds=speaker.seconds or 0.0) for speaker in speakers]
    else:
        said = Counter(word.speaker for word in result.words)
        amounts = [said[speaker.name] for speaker in speakers]
    total = sum(amounts) or 1
    starts = {name: own[0][0] for name, own in talk.items() if own}
    return [
        Talker(speaker.name, speaker.seconds, speaker.keyphrases, amount / total, starts.get(speaker.name))
        for speaker, amount in zip(speakers, amounts, strict=True)
    ]


def shown_name(speaker: str) -> str:
    """Some recognisers only number their speakers."""
    return f"Speaker {speaker}" if speaker.isdigit() else speaker


def in_order(sentences: Iterable[Sentence]) -> list[Sentence]:
    """As they were said. A summary is kept best first."""
    return sorted(sentences, key=lambda sentence: (sentence.start or 0.0, sentence.span))


def file_name(source: str | None) -> str | None:
    """Without the folders, which are private."""
    # A result may come from another system, and a Windows path splits at either kind of slash.
    name = PureWindowsPath(source or "").name
    return None if name in ("", "-") else name
