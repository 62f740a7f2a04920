"""What the page's script needs to list, make and undo edits."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from earmark.core.clock import clock
from earmark.core.edits import heard_spans, shown_spans
from earmark.core.records import Result, Transcript
from earmark.corrections import parse_rule
from earmark.corrections.matching import breaks_in
from earmark.corrections.speakers import applies_to_words, renamings
from earmark.export.gist import shown_name
from earmark.export.html.speakers import Lane
from earmark.text import language_for


@dataclass(frozen=True, slots=True)
class Kept:
    """One correction. Without an `id`, it is only the result's own."""

    rule: str
    matches: int
    id: int | None = None
    for_all: bool = False


@dataclass(frozen=True, slots=True)
class Keeper:
    """A server that keeps the page's edits."""

    url: str
    corrections: Sequence[Kept]


def editing_data(result: Result, lanes: Mapping[str, Lane], keeper: Keeper | None) -> dict[str, Any]:
    first_names: dict[str, dict[str, None]] = {name: {} for name in lanes}
    for word in result.words:
        if word.speaker in first_names:
            first_names[word.speaker][shown_name(word.heard_speaker or word.speaker)] = None
    return {
        "url": keeper and keeper.url,
        "rules": list(_rules(result.transcript, keeper)) if keeper else [],
        "isSequel": not keeper and bool(result.transcript.corrections),
        "written": [] if keeper else list(_written(result.transcript)),
        "breaks": breaks_in(result.words),
        "fillers": sorted(filter(str.isalpha, language_for(result.language).fillers)),
        "voices": [list(names) for names in first_names.values()],
        "chapters": _chapter_names(result) if keeper else _following_chapter_names(result),
    }


def shifts_of(transcript: Transcript) -> dict[str, list[int]]:
    """From each of `firsts` on, a word's place among those heard is its place as shown, plus `by`."""
    shifts = [first - index for index, (first, _) in enumerate(heard_spans(transcript))]
    firsts = [index for index, shift in enumerate(shifts) if shift != (shifts[index - 1] if index else 0)]
    return {"firsts": firsts, "by": [shifts[index] for index in firsts]}


def _written(transcript: Transcript) -> Iterator[dict[str, Any]]:
    """What concealed rules wrote, and where, which a line has to know if it is to follow them."""
    for line in dict.fromkeys(edit.rule for edit in transcript.edits if edit.rule):
        rule = parse_rule(line)
        yield {"kind": "word", "old": rule.new, "new": rule.new, "time": rule.time, "word": rule.word}


def _rules(transcript: Transcript, keeper: Keeper) -> Iterator[dict[str, Any]]:
    kept = keeper.corrections
    lines = {one.rule for one in kept}
    listed = [
        *(Kept(one.rule, one.matches) for one in transcript.corrections if one.rule not in lines),
        *kept,
    ]
    rules = [parse_rule(one.rule) for one in listed]
    chains = renamings((word.heard_speaker for word in transcript.words), rules).values()
    of_speakers = {rule for chain in chains for rule in chain}
    wrote = defaultdict[str | None, list[int]](list)
    for span, edit in shown_spans(transcript):
        wrote[edit.rule] += range(*span)
    for one, rule in zip(listed, rules, strict=True):
        is_word = applies_to_words(rule, names_a_speaker=rule in of_speakers)
        yield {
            "id": one.id,
            "line": one.rule,
            "kind": rule.kind or ("word" if is_word else "speaker"),
            "old": rule.old,
            "new": rule.new,
            "time": rule.time,
            "word": rule.word,
            "matches": one.matches,
            "forAll": one.for_all,
            "isFixed": one.id is None,
            "wrote": wrote[one.rule],
        }


def _chapter_names(result: Result) -> list[str]:
    """How a rule names each section: by its start or, where those do not tell them apart, its number."""
    starts = [section.start for section in result.sections if section.start is not None]
    times = [clock(round(start)) for start in starts]
    return (
        times
        if len(set(times)) == len(result.sections)
        else [str(at + 1) for at in range(len(result.sections))]
    )


def _following_chapter_names(result: Result) -> list[str]:
    """A section that a concealed rule has titled goes by that title, so that the two lines do not clash."""
    rules = (parse_rule(correction.rule) for correction in result.transcript.corrections)
    given = {rule.new for rule in rules if rule.kind == "chapter"}
    titles = [section.title for section in result.sections]
    return [
        title if title in given and titles.count(title) == 1 else name
        for title, name in zip(titles, _chapter_names(result), strict=True)
    ]
