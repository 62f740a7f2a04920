"""Results as labels beside the sound, for Praat and Audacity."""

from itertools import groupby

from earmark.core.records import Result, time_span
from earmark.export.words import by_time
from earmark.formatting.display import one_line
from earmark.formatting.textgrid import Interval, to_textgrid


def textgrid(result: Result) -> str:
    """A tier of words, and one each for whichever of speakers, tones, keyphrases and sections there are."""
    words = by_time(result.words)
    turns = [list(turn) for speaker, turn in groupby(words, key=lambda word: word.speaker) if speaker]
    optional: dict[str, list[Interval]] = {
        "speakers": [(*time_span(turn[0], turn[-1]), turn[0].speaker or "") for turn in turns],
        "tones": [(*time_span(word), word.tone) for word in words if word.tone],
        "keyphrases": _mentions(result),
        "sections": [(part.start or 0.0, part.end or 0.0, part.title) for part in result.sections],
    }
    tiers = {"words": [(*time_span(word), word.text) for word in words]}
    return to_textgrid(tiers | {name: tier for name, tier in optional.items() if tier}, result.duration)


def audacity(result: Result) -> str:
    """A label for every mention of every keyphrase."""
    return "".join(f"{start:.6f}\t{end:.6f}\t{one_line(text)}\n" for start, end, text in _mentions(result))


def _mentions(result: Result) -> list[Interval]:
    return sorted(
        (mention.start, mention.end, phrase.text)
        for phrase in result.keyphrases
        for mention in phrase.mentions
        if mention.start is not None and mention.end is not None
    )
