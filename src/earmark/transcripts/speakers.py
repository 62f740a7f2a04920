"""Find the labels that say who is speaking: "Name:", "[SPEAKER_00]:", ">>" and a dialogue's dash."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise

from earmark.transcripts.sounds import drop_sounds, names_sound
from earmark.transcripts.values import Draft, speaker_name

_PHONE = r"\+\d[\d* -]{6,18}\d|\d[\d*]{8,14}"
_IN_A_NAME = r"[\w\u0300-\u036f\u0900-\u0e7f\u2700-\u27bf\ufe0f\U0001f300-\U0001faff.,'’&@#|/ -]"
NAME = rf"(?P<name>[^\W\d]{_IN_A_NAME}{{0,48}}?|{_PHONE})(?: ?[(\[][^()\[\]\n]{{1,40}}[)\]])?"
"""A pattern for a name as meeting software shows it, and for a firm or pronouns in brackets after it."""

_TURN = re.compile(r"\s*(?:>>+|[-–—](?![\d-]))\s*")
_NEW_TURN = re.compile(r"(?<=\W\s)(?=>>)|(?<=\s)(?=>>+ ?[A-Z][\w' ])")
_NUMBERED = r"(?:speaker|spk|channel|ch)[ _]?(?:\d+|[a-z?])"
_CERTAIN = re.compile(
    rf"\s*(?:\[([^\[\]\d][^\[\]]{{0,50}})\] ?:|[\[(]({_NUMBERED})[\])]:?|({_NUMBERED}):)", re.IGNORECASE
)
_LABEL = re.compile(rf"\s*{NAME} ?(?::(?=\s|$)|：)")
_ENCLOSED = re.compile(r"\s*[\[(<](?P<name>[^\W\d][\w.,'’ -]{1,48})(?<!ing|ING)[\])>](?=\s+\S)")
_COLUMN = re.compile(rf"{NAME}(?:\t| [-–—|] )(?=[^\sa-z])")
_AFTER_LINE_NUMBER = re.compile(rf"\[?\d{{1,6}}[\].)]?\s{NAME}:\s")
_NAME_LINE = re.compile(NAME)
_SENTENCE_MARK = re.compile(r"(?:[^\W\d_]{2}\.|,|-)$")
_PARTICLES = frozenset({"van", "von", "de", "der", "den", "da", "di", "del", "la", "le", "bin", "al", "&"})
# What comes before a colon in ordinary sentences and headings. A verb with a capital may be a name: "Said".
_NOT_NAMES = re.compile(
    r"\b(?:notes?|warning|caution|important|remember|example|step|chapter|part|section|figure|table|tip|rule"
    r"|first|second|third|finally|summary|title|source|update|this|that|to|we|at|by|after|until"
    r"|(?!(?-i:[A-Z][a-z]))(?:is|are|was|were|said|says))\b|.\byou\b|\byou\b.",
    re.IGNORECASE,
)
_LONGEST_NAME = 5
_MOST_INTRODUCED = 3
_LONGEST_INTRODUCTION = 1000


def take_speakers(
    cues: Sequence[Sequence[Draft]], *, subtitles: bool, typed: bool, prose: bool = False
) -> None:
    """Move labels out of each line's text into its speaker, who goes on until the next label.

    What may be `prose`, since it has no times, has speakers only if it is a script throughout.
    """
    lines = [line for cue in cues for line in cue]
    turns, certain = set(), False
    for index, line in enumerate(lines):
        if (turn := _TURN.match(line.text)) and (subtitles or ">" in turn[0]):
            line.text = line.text[turn.end() :]
            turns.add(index)
        if label := _CERTAIN.match(line.text):
            line.speaker, line.text = speaker_name(label[label.lastindex or 0]), line.text[label.end() :]
            certain = True
    for pattern in (_ENCLOSED, _COLUMN, _AFTER_LINE_NUMBER) if prose else (_ENCLOSED,):
        _take_recurring_names(lines, pattern)
    drop_sounds(lines, typed=typed)
    labels = _labels(lines, turns, len(cues), subtitles=subtitles, dialogue=certain)
    for index, label in labels.items() if not prose or certain or turns or _is_script(lines, labels) else ():
        lines[index].speaker, lines[index].text = speaker_name(label["name"]), label.string[label.end() :]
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
    """Where every turn opens with a line that is only a name, make it the speaker."""
    named = [
        (turn, label["name"])
        for turn in turns
        if len(turn) > 1 and turn[0].speaker is None and (label := _NAME_LINE.fullmatch(turn[0].text.strip()))
        if is_name(label["name"]) and not turn[1].text.isupper()
    ]
    if len(named) >= 0.8 * len(turns) and few_people([name for _, name in named]):
        for (first, second, *_), name in named:
            first.text, second.speaker = "", speaker_name(name)


def opening_label(line: str) -> str | None:
    """What could be a name before a colon."""
    label = _LABEL.match(line)
    return label["name"] if label and could_be_name(label["name"]) else None


def could_be_name(label: str) -> bool:
    """In any case or script. Whether it is one depends on how the file uses it."""
    return (
        len(label.split()) <= _LONGEST_NAME
        and not _NOT_NAMES.search(label)
        and not (_SENTENCE_MARK.search(label) and not label.endswith(("Jr.", "Sr.")))
        and not names_sound(label)
    )


def is_name(label: str) -> bool:
    capitals = label[0].isupper() and all(
        not part[0].islower() or part in _PARTICLES for part in label.split()
    )
    return capitals and could_be_name(label)


def few_people(names: Collection[str]) -> bool:
    """The same few people speak again and again, while the first words of sentences differ."""
    return 0 < len({name.casefold() for name in names}) <= min(0.75 * len(names), 3 * len(names) ** 0.5)


def is_dialogue(names: Collection[str]) -> bool:
    return len(set(names)) > 1 and few_people(names)


def split_turns(line: str) -> list[str]:
    """Broadcast captions start a new turn with ">>", even in the middle of a line. "a >> b" starts none."""
    return _NEW_TURN.split(line) if ">>" in line else [line]


def _take_recurring_names(lines: Sequence[Draft], pattern: re.Pattern[str]) -> None:
    """In these rarer forms, it takes several people who are named again and again. "[Ann]" may be a sound."""
    labels = [
        (line, label)
        for line in lines
        if line.speaker is None and (label := pattern.match(line.text)) and is_name(label["name"])
    ]
    common = len(labels) >= sum(bool(line.text) for line in lines) / 4
    if common and is_dialogue([label["name"] for _, label in labels]):
        for line, label in labels:
            line.speaker, line.text = speaker_name(label["name"]), line.text[label.end() :]


def _labels(
    lines: Sequence[Draft], turns: set[int], cue_count: int, *, subtitles: bool, dialogue: bool
) -> dict[int, re.Match[str]]:
    """The words before a colon that are names, judged by how the whole file uses them."""
    spoken = [index for index, line in enumerate(lines) if line.text.strip()]
    found = {
        index: label
        for index in spoken
        if lines[index].speaker is None and (label := _LABEL.match(lines[index].text))
        if could_be_name(label["name"])
    }
    if not found:
        return {}
    counts = Counter(label["name"].casefold() for label in found.values())
    # Meeting software labels every cue, with names in any case and script.
    meeting = len(found) > len(counts) and len(found) >= min(len(spoken), cue_count) / 2
    cased = sum(map(_runs_on, found.values())) < 0.5 * len(found) or not meeting
    if meeting and len(found) == len(spoken):
        return {
            index: label
            for index, label in found.items()
            if counts[label["name"].casefold()] > 1 or not (cased and _runs_on(label))
        }
    known = {line.speaker.casefold() for line in lines if line.speaker}
    known.update(name for name, count in counts.items() if meeting and count > 1)
    named = {
        index: label
        for index, label in found.items()
        if (is_name(label["name"]) or (meeting and _is_account(label["name"])))
        and not (cased and _runs_on(label) and not label["name"].isupper())
    }
    known.update(name for label in named.values() if counts[name := label["name"].casefold()] > 1)
    known.update(
        label["name"].casefold()
        for index, label in named.items()
        if index in turns or (subtitles and label["name"].isupper() and not _runs_on(label))
    )
    if dialogue or any(name in known for name in counts) or _opens_dialogue(lines, spoken, named):
        known.update(label["name"].casefold() for label in named.values())
    return {index: label for index, label in found.items() if label["name"].casefold() in known}


def _is_script(lines: Sequence[Draft], labels: dict[int, re.Match[str]]) -> bool:
    """Articles have a headline with a colon, or an "Answer:" here and there."""
    names = [label["name"].casefold() for label in labels.values()]
    share = len(labels) / max(1, sum(bool(line.text) for line in lines))
    if len(set(names)) < 2 or share >= 0.5:
        return len(names) > 1 and (share == 1 or len(set(names)) > 1)
    lengths = [len(line.text) for line in lines]
    starts_early = sum(lengths[: min(labels)]) <= max(_LONGEST_INTRODUCTION, sum(lengths) / 10)
    take_turns = sum(name != following for name, following in pairwise(names)) >= len(names) / 3
    return starts_early and take_turns and (min(labels) == 0 or few_people(names))


def _runs_on(label: re.Match[str]) -> bool:
    """A turn starts with a capital; the rest of a sentence does not."""
    return label.string[label.end() : label.end() + 4].lstrip()[:1].islower()


def _is_account(label: str) -> bool:
    """Such as "j smith" or "山田". The start of a sentence has a capital, and then none."""
    return not label[0].isupper() and len(label.split()) <= 2


def _opens_dialogue(lines: Sequence[Draft], spoken: Sequence[int], named: dict[int, re.Match[str]]) -> bool:
    """Whether a text starts with a speaker, though nobody speaks twice. A title or a glossary does not."""
    if spoken[0] not in named or len(named) > _MOST_INTRODUCED:
        return False
    words = {word.strip(".,;?!") for line in lines[:1000] for word in line.text.split()}
    if any(label["name"].lower() in words for label in named.values()):
        return False
    return len(named) > 1 or lines[spoken[0]].text.rstrip().endswith((".", "?", "!"))
