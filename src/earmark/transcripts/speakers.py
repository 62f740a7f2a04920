"""Find the labels that say who is speaking: "Name:", "[SPEAKER_00]:", ">>" and a dialogue's dash."""

import re
from collections import Counter
from collections.abc import Sequence

from earmark.transcripts.drafts import Draft, drop_sounds
from earmark.transcripts.values import speaker_name

_TURN = re.compile(r"\s*(?:>>+|[-–—](?![\d-]))\s*")
_NUMBERED = r"(?:speaker|spk|channel|ch)[ _]?(?:\d+|[a-z?])"
_BRACKETED = re.compile(
    rf"\s*(?:\[([^\[\]\d][^\[\]]{{0,50}})\] ?:|[\[(]({_NUMBERED})[\])]:?|({_NUMBERED}):)", re.IGNORECASE
)
_LABEL = re.compile(r"\s*([^\W\d][\w.,'’&@| -]{0,48}?)(?: ?[(\[][^()\[\]]{1,40}[)\]])? ?(?::(?=\s|$)|：)")
_PARTICLES = frozenset({"van", "von", "de", "der", "den", "da", "di", "del", "la", "le", "bin", "al"})
# What comes before a colon in ordinary sentences and headings.
_NOT_NAMES = re.compile(
    r"\b(?:notes?|warning|caution|important|remember|example|step|chapter|part|section|figure|table|tip|rule"
    r"|first|second|third|finally|summary|title|source|update|is|are|was|were|this|that|said|says|to|you|we)\b",
    re.IGNORECASE,
)


def take_speakers(lines: Sequence[Draft], *, captions: bool) -> None:
    """Move labels out of each line's text into its speaker, who goes on until the next label."""
    turns = set()
    for index, line in enumerate(lines):
        if (turn := _TURN.match(line.text)) and (captions or ">" in turn[0]):
            line.text = line.text[turn.end() :]
            turns.add(index)
        if label := _BRACKETED.match(line.text):
            line.speaker, line.text = speaker_name(label[label.lastindex or 0]), line.text[label.end() :]
    drop_sounds(lines)
    for index, label in _labels(lines, turns, captions=captions).items():
        lines[index].speaker, lines[index].text = speaker_name(label[1]), label.string[label.end() :]
    # One person typed as "ALICE" and as "Alice" is still one person.
    spellings: dict[str, str] = {}
    speaker = None
    for index, line in enumerate(lines):
        if line.speaker is not None:
            speaker = spellings.setdefault(line.speaker.casefold(), line.speaker)
        elif index in turns:
            speaker = None
            if index:
                lines[index - 1].break_after = True
        line.speaker = speaker


def take_name_lines(turns: Sequence[Sequence[Draft]]) -> None:
    """Where every turn opens with a line that is only a name, as in Teams' documents, make it the speaker."""
    named = [
        (turn, label[1])
        for turn in turns
        if len(turn) > 1 and turn[1].text and (label := _LABEL.fullmatch(f"{turn[0].text.strip()}:"))
        if _is_name(label[1]) and len(label[1].split()) <= 5 and not _NOT_NAMES.search(label[1])
    ]
    # The same few people speak again and again; the first lines of captions differ.
    most_people = min(0.7 * len(named), 3 * len(named) ** 0.5)
    if len(named) < 0.8 * len(turns) or len({name for _, name in named}) > most_people:
        return
    for (first, second, *_), name in named:
        first.text, second.speaker = "", speaker_name(name)
        first.start, second.start = None, first.start


def split_turns(line: str) -> list[str]:
    """Broadcast captions start a new turn with ">>", even in the middle of a line."""
    return re.split(r"(?<=\s)(?=>>)", line) if ">>" in line else [line]


def _labels(lines: Sequence[Draft], turns: set[int], *, captions: bool) -> dict[int, re.Match[str]]:
    """The words before a colon that are names, judged by how the whole file uses them."""
    spoken = [index for index, line in enumerate(lines) if line.text.strip()]
    found = {
        index: label
        for index in spoken
        if lines[index].speaker is None
        and (label := _LABEL.match(lines[index].text))
        and len(label[1].split()) <= 5
        and not _NOT_NAMES.search(label[1])
    }
    counts = Counter(label[1].casefold() for label in found.values())
    # Meeting software labels every cue, with names in any case and script.
    if len(found) > len(counts) and len(found) >= len(spoken) / 2:
        return found
    named = {index: label for index, label in found.items() if _is_name(label[1])}
    opens = bool(spoken) and spoken[0] in named
    if captions:
        dialogue = opens or len(named) > 1
    else:
        # A title such as "Solar Sails: A History" opens a text too, but is no sentence.
        dialogue = opens and (len(named) > 1 or lines[spoken[0]].text.rstrip().endswith((".", "?", "!")))
    return {
        index: label
        for index, label in named.items()
        if dialogue
        or index in turns
        or counts[label[1].casefold()] > 1
        or (captions and (label[1].isupper() or _ends_sentence(lines[index - 1].text)))
    }


def _is_name(label: str) -> bool:
    return label[0].isupper() and all(not word[0].islower() or word in _PARTICLES for word in label.split())


def _ends_sentence(text: str) -> bool:
    return text.rstrip()[-1:] in ".?!…"
