"""Work out a timed text's layout: on which side of each time its speech and its speaker's name stand."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from earmark.transcripts.margins import is_about_the_file
from earmark.transcripts.speakers import NAME, could_be_name, few_people, is_dialogue, is_name, opening_label
from earmark.transcripts.stamps import SEPARATORS, Stamp, whole_label

_MARK = r"(?P<mark>:(?=\s|$)|：|\s[-–—>•·»/~]{1,2}\s|\||\t|;\s|,\s?(?=\")|\n|$)"
_NAMES_FIRST = (
    re.compile(rf"(?:#+ )?(?P<mark>[\[(<{{【]){NAME}[\])>}}】]"),
    re.compile(rf"(?:#+ )?{NAME} ?(?P<mark>[\])])"),
    re.compile(rf"(?:#+ )?{NAME} ?{_MARK}"),
)
_NAMES_LAST = (
    re.compile(rf"(?P<mark>^|\n)(?:#+ |\d+\.? )?[\[(<\"]?{NAME}(?:[\])>]|\"(?: \(\d+\))?)? ?:?$"),
    re.compile(rf"(?P<mark>[\[(<{{]){NAME}[\])>}}]?$"),
    re.compile(rf"(?P<mark>\t|\||\s[-–—>•·»/~]{{1,2}}\s|;\s) ?{NAME} ?:?$"),
)
_LEADING_MARKS = re.compile(r"(?:[ \t\])|,;:：•·]|[-–—=→/~]+>?(?=\s|$)|>(?=\s))*")
_SENTENCE_END = re.compile(r"\w{3}[.?!](?:\s|$)|[。？！]")
_REACH = 100
_FEW_TURNS = 6


@dataclass(slots=True)
class Turn:
    stamp: Stamp
    text: str
    speaker: str | None = None


class Layout(NamedTuple):
    header: str
    turns: list[Turn]
    trailing: bool
    """Each time stands after its speech."""
    names: list[str]
    """Each use of a name, also those before a colon that are left in the text."""


class _Field(NamedTuple):
    name: str
    mark: str
    """What parts it from the speech."""
    rest: str


def find_layout(text: str, stamps: Sequence[Stamp]) -> Layout:
    """The times cut the text into stretches; a name is the first or the last field of one."""
    edges = [0, *(edge for stamp in stamps for edge in (stamp.first, stamp.stop)), len(text)]
    stretches = [text[first:stop] for first, stop in zip(edges[::2], edges[1::2], strict=True)]
    stretches[1:] = map(_without_leading_marks, stretches[1:])
    stretches[-1] = _without_credits(stretches[-1])
    trailing = _times_trail(stamps, stretches)
    speakers = _take_labels(stamps, stretches, trailing)
    header = ""
    stretches = [part.strip() for part in stretches]
    if trailing:
        header, stretches[0] = _split_header(stretches)
    labels = [opening_label(part) for part in stretches]
    if sum(name is not None for name in speakers) < len(stamps) / 2:
        fields = _take_names(stretches, trailing)
        speakers = [own or found for own, found in zip(speakers, fields, strict=True)]
    if trailing:
        spoken = stretches[:-1]
        spoken[-1] += "\n\n" + stretches[-1]
    else:
        header, *spoken = stretches
    turns = [Turn(*parts) for parts in zip(stamps, spoken, speakers, strict=True)]
    _drop_signs_of_the_next(turns)
    return Layout(header, turns, trailing, list(filter(None, speakers if any(speakers) else labels)))


def _without_leading_marks(text: str) -> str:
    return _LEADING_MARKS.sub("", text[:_REACH], count=1) + text[_REACH:]


def _times_trail(stamps: Sequence[Stamp], stretches: Sequence[str]) -> bool:
    if sum(stamp.place == "end" for stamp in stamps) > len(stamps) / 2:
        return True
    first, last = stretches[0].strip(), stretches[-1].strip()
    too_long = len(first) > 5 * max(map(len, stretches[1:])) + _REACH
    if len(stamps) < 2 or stamps[0].place == "inside" or too_long:
        return False
    beside = (part.partition("\n")[0] for part in stretches[1:])
    if sum(len(words) > 1 and not whole_label(words) for words in beside) > len(stamps) / 2:
        return False
    said_last = any(map(str.isalnum, last)) and not is_name(whole_label(last) or "nobody")
    return _is_speech(first) and not said_last


def _take_labels(stamps: Sequence[Stamp], stretches: list[str], trailing: bool) -> list[str | None]:
    """Remove what stands before each time on its line, if that is a name, a number or mere marks."""
    counts = Counter(stamp.label for stamp in stamps)
    usual = counts[None] <= len(stamps) / 2
    speakers: list[str | None] = []
    for index, stamp in enumerate(stamps):
        above, _, before = stretches[index].rpartition("\n")
        believed = usual or (not trailing and (counts[stamp.label] > 1 or ":" in before))
        speakers.append(stamp.label if believed else None)
        if speakers[-1] or stamp.place in ("alone", "start"):
            stretches[index] = above
        elif trailing:
            stretches[index] = stretches[index].rstrip(SEPARATORS + "([")
    return speakers


def _split_header(stretches: Sequence[str]) -> tuple[str, str]:
    """With times at the ends of turns, the first turn is no taller than the others."""
    tallest = max((part.count("\n") for part in stretches[1:-1]), default=0)
    lines = stretches[0].split("\n")
    cut = max(len(lines) - tallest - 1, 0)
    above, gap, paragraph = "\n".join(lines[cut:]).rpartition("\n\n")
    names_a_turn = any(part.startswith(above + gap) for part in stretches[1:])
    if gap and not names_a_turn and not _is_speech(above):
        cut = len(lines) - paragraph.count("\n") - 1
    return "\n".join(lines[:cut]), "\n".join(lines[cut:]).strip()


def _is_speech(text: str) -> bool:
    return any(_SENTENCE_END.search(line) or opening_label(line) for line in text.split("\n")[-2:])


def _without_credits(last: str) -> str:
    """A footer would hide a name at the end of the last turn."""
    speech, gap, footer = last.rstrip().rpartition("\n\n")
    return speech if gap and len(footer) < 2 * _REACH and is_about_the_file(footer) else last


def _take_names(stretches: list[str], trailing: bool) -> list[str | None]:
    """Try both ends of the stretches before and after the times, and take the end where names recur."""
    count = len(stretches) - 1
    firsts, lasts = _fields(stretches, _first_fields), _fields(stretches, _last_fields)
    choices = [(firsts, 0), (lasts, 0), (firsts, 1)] if trailing else [(firsts, 1), (lasts, 0), (lasts, 1)]

    def strength(choice: tuple[list[_Field | None], int]) -> tuple[int, int]:
        names = [field.name for field in _names(choice[0][choice[1] :][:count], count).values()]
        return len(names), -len(set(names))

    fields, shift = max(choices, key=strength)
    names = _names(fields[shift:][:count], count)
    if not names and not trailing:
        fields, shift = [None, *_recurring_openings(stretches[1:])], 1
        names = _names(fields[1:], count)
    speakers: list[str | None] = [None] * count
    for index, field in names.items():
        speakers[index], stretches[index + shift] = field.name, field.rest
    return speakers


def _fields(stretches: Sequence[str], find: Callable[[str], Iterator[_Field]]) -> list[_Field | None]:
    """Each stretch's field, of those that are set off by the commonest mark."""
    found = [{field.mark: field for field in find(part) if could_be_name(field.name)} for part in stretches]
    marks = Counter(mark for fields in found for mark in fields if mark)
    mark = marks.most_common(1)[0][0] if marks else ""
    # A stretch at either end of the text may hold nothing but the name.
    for fields in found[1:-1]:
        fields.pop("", None)
    return [fields.get(mark) or fields.get("") for fields in found]


def _first_fields(stretch: str) -> Iterator[_Field]:
    for pattern in _NAMES_FIRST:
        if (found := pattern.match(stretch, 0, _REACH)) and found.end() < _REACH:
            rest = _without_leading_marks(stretch[found.end() :]).strip()
            yield _Field(found["name"].strip(), (found["mark"].strip(" ") or "\n") if rest else "", rest)


def _last_fields(stretch: str) -> Iterator[_Field]:
    for pattern in _NAMES_LAST:
        if found := pattern.search(stretch, max(len(stretch) - _REACH, 0)):
            rest = stretch[: found.start()].rstrip(SEPARATORS + "\n")
            yield _Field(found["name"].strip(), found["mark"].strip(" ") if rest else "", rest)


def _recurring_openings(stretches: Sequence[str]) -> list[_Field | None]:
    """Names that nothing sets off: the capitalised words that turns share before their own sentence."""
    openings = [part[:_REACH].split(" ")[:4] for part in stretches]
    shared: dict[str, list[str]] = {}
    for words in openings:
        name = shared.setdefault(words[0], words[:3])
        while name and not (words[: len(name)] == name and "".join(words[len(name) :])[:1].isupper()):
            name.pop()
    names = [" ".join(shared[words[0]]) for words in openings]
    named = all(name and is_name(name) and whole_label(name) == name for name in names)
    if not named or not is_dialogue(names) or all(map(str.isupper, stretches)):
        return [None] * len(stretches)
    return [_Field(name, " ", part[len(name) + 1 :]) for name, part in zip(names, stretches, strict=True)]


def _names(fields: Sequence[_Field | None], count: int) -> dict[int, _Field]:
    """The fields that are names, if most turns have one."""
    found = {index: field for index, field in enumerate(fields) if field}
    names = [field.name for field in found.values()]
    if len(found) < 0.6 * count:
        return {}
    if few_people(names):
        uses = Counter(map(str.casefold, names))
        everywhere = len(found) >= 0.9 * count
        return {
            index: field
            for index, field in found.items()
            if everywhere or uses[field.name.casefold()] > 1 or is_name(field.name)
        }
    # In a short exchange nobody speaks twice. A name before a colon is then judged with the other lines.
    plain = all(
        is_name(field.name)
        and field.mark != ":"
        and not field.rest[:1].islower()
        and not field.rest.isupper()
        for field in found.values()
    )
    return found if plain and 1 < len(found) == count <= _FEW_TURNS else {}


def _drop_signs_of_the_next(turns: Sequence[Turn]) -> None:
    """Above its time, a turn may have its number, or its speaker's initials and name once more."""
    numbered = sum(turn.text.rpartition("\n")[2].isdigit() for turn in turns) >= max(
        2, 0.8 * (len(turns) - 1)
    )
    for turn, following in reversed(list(pairwise(turns))):
        if not turn.text and not turn.speaker:
            turn.speaker = following.speaker
        name = following.speaker or ""
        initials = {word[0] for word in name.upper().split()}
        above, _, last = turn.text.rpartition("\n")
        if name and last == name and above:
            turn.text = above.rstrip()
            above, _, last = turn.text.rpartition("\n")
        if above and (
            numbered if last.isdigit() else len(last) <= len(name.split()) and set(last) <= initials
        ):
            turn.text = above.rstrip()
