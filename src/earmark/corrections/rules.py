"""The lines of a corrections file, read and written: `[kind:] old => new [@ place]`, or `hide: phrase`."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from os import PathLike
from os.path import exists
from typing import TypeVar

from earmark.core.clock import clock
from earmark.core.errors import InputError
from earmark.core.types import Seconds, StrPath
from earmark.corrections.atoms import Keys, keys_of
from earmark.system.files import naming, read_text
from earmark.transcripts.values import clean, clock_seconds

_LONGEST_LINE = 500
_KINDS = ("word", "speaker", "hide", "chapter")
_QUOTES = list(zip("\"“«'‘„「`”", "\"”»'’“」`”", strict=True))

# Word turns a typed arrow into a Wingdings character, and a keyboard for Chinese types the wide forms.
_ARROW = r"[-=–—＝－]{1,3} ?[>＞]{1,2}|[→⇒⟶⟹➔➜➝➞➡⇨\uf0e0\uf0e8]\ufe0f?"
_QUOTED = "|".join(f"{opening}[^{closing}]+{closing}" for opening, closing in _QUOTES)
_TIME = r"\d+(?::[0-5]?\d){0,2}(?:[.,]\d+)?"
_SIDE = re.compile(
    rf""" [ ]? (?: (?P<quoted>{_QUOTED}) | (?P<plain>.*?) )
    (?: [ ]?[@＠][ ]? (?: (?P<time>{_TIME}) (?:[ ]?s)? | [Ww]ord[ ](?P<word>[1-9]\d*) ) )?
    (?: [ ]\(×\d+\) )?  # As the table lists a repair.
    [ ]? (?: (?P<arrow>{_ARROW.replace(" ", "[ ]")}|[=＝]) | (?<=[ ])(?:\#(?!\d)|//).* | $ )""",
    re.VERBOSE,
)
_KIND = re.compile(rf"({'|'.join(_KINDS)}) ?: ?(?!{_ARROW})", re.IGNORECASE)
_BULLET = re.compile(r"^(?:[-*•]|\d{1,4}[.)]) (?![-=→⇒])")
_EXAMPLE = "write it like 'Seth => Ceph'"
_Where = TypeVar("_Where")


@dataclass(frozen=True)
class Rule:
    old: str
    new: str
    time: Seconds | None = None
    """If given, only the word that is said then."""
    kind: str | None = None
    """ "word", "speaker", "hide" or "chapter". Without it, the recording decides between the first two."""
    word: int | None = None
    """In place of a time: the word's number among those that were heard, from 1."""

    @property
    def is_placed(self) -> bool:
        return self.time is not None or self.word is not None

    @property
    def chapter_time(self) -> Seconds | None:
        return clock_seconds(self.old) if ":" in self.old and re.fullmatch(_TIME, self.old) else self.time

    @property
    def is_local(self) -> bool:
        """Whether it makes sense in one recording only."""
        by_place = self.kind == "chapter" and (self.chapter_time is not None or self.old.isdecimal())
        return by_place or self.is_placed

    @property
    def writes_words(self) -> bool:
        """Or a speaker's name."""
        return self.kind not in ("hide", "chapter")

    @cached_property
    def old_keys(self) -> Keys:
        return keys_of(self.old)

    @cached_property
    def new_keys(self) -> Keys:
        return keys_of(self.new)

    @property
    def subject(self) -> tuple[object, ...]:
        """Two rules with one subject cannot both hold."""
        return self.kind, self.old_keys, self.time, self.word

    @cached_property
    def line(self) -> str:
        """The form in which it is stored and shown, with quotes only if it would not read back without."""
        for opening, closing in (("", ""), *_QUOTES):
            kind = f"{self.kind}: " if self.kind else ""
            sides = " => ".join(f"{opening}{side}{closing}" for side in (self.old, self.new) if side)
            line = f"{kind}{sides}{f' @ word {self.word}' if self.word else _at(self.time)}"
            with suppress(InputError):
                if not _is_comment(line) and _parsed(line) == self:
                    return line
        raise InputError("has too many kinds of quotation mark")


def read_rules(given: StrPath | Iterable[str]) -> list[Rule]:
    """The distinct rules of a file, or of a list of its lines."""
    if not isinstance(given, str | PathLike):
        with naming("corrections"):
            return _rules([line for entry in given for line in str(entry).splitlines() or [""]])
    if isinstance(given, str) and re.search(_ARROW, given) and not exists(given):  # noqa: PTH110
        raise InputError(f"{given}: no such file; corrections are given as a file, or in Python as a list")
    lines = read_text(given).split("\n")
    with naming(given):
        return _rules(lines)


def read_rule_files(files: Iterable[StrPath]) -> list[Rule]:
    return _distinct(((file, rule) for file in files for rule in read_rules(file)), _clash_of_files)


def looks_like_rules(text: str) -> bool:
    """Whether most lines have a kind, or an arrow that is not between two times as in subtitles."""
    lines = [line for line in map(str.strip, text.split("\n")) if not _is_comment(line)]

    def is_rule(line: str) -> bool:
        if not re.search(_ARROW, line[:_LONGEST_LINE]):
            return line.startswith("hide:")
        return bool(_KIND.match(line)) or not re.search(r"\d:\d", line.partition("@")[0])

    return 2 * sum(map(is_rule, lines)) > len(lines)


@lru_cache(maxsize=1 << 14)
def parse_rule(line: str) -> Rule:
    return _parsed(_tidied(line))


def _rules(lines: Sequence[str]) -> list[Rule]:
    return _distinct(_numbered(lines), _clash_of_lines)


def _numbered(lines: Sequence[str]) -> Iterator[tuple[int, Rule]]:
    for number, line in enumerate(map(_tidied, lines), 1):
        if not _is_comment(line):
            with naming(f"line {number}"):
                rule = parse_rule(line)
            yield number, rule


def _distinct(
    rules: Iterable[tuple[_Where, Rule]], describe_clash: Callable[[_Where, Rule, _Where, Rule], str]
) -> list[Rule]:
    """Each comes with where it stands. Two that correct one thing differently are refused."""
    found: dict[object, tuple[_Where, Rule]] = {}
    for where, rule in rules:
        first, earlier = found.setdefault(rule.subject, (where, rule))
        if earlier.new != rule.new:
            raise InputError(describe_clash(first, earlier, where, rule))
    return [rule for _, rule in found.values()]


def _clash_of_lines(first: int, earlier: Rule, number: int, rule: Rule) -> str:
    return (
        f"lines {first} and {number} correct {rule.old!r} to both {earlier.new!r} and {rule.new!r}: "
        f"remove one, or give it a time, as in '{rule.old} => {rule.new} @ 12:34'"
    )


def _clash_of_files(first: StrPath, earlier: Rule, file: StrPath, rule: Rule) -> str:
    return f"{first} has {earlier.line!r}, but {file} has {rule.line!r}: remove one"


def _tidied(line: str) -> str:
    return " ".join(unicodedata.normalize("NFC", clean(line).replace("\ufeff", "")).split())


def _is_comment(line: str) -> bool:
    """Or empty, or a ruled line."""
    return line.startswith(("#", "＃", "//")) or not line.strip('-=_*,;" ')


def _parsed(line: str) -> Rule:
    if len(line) > _LONGEST_LINE:
        raise InputError(f"is longer than the limit of {_LONGEST_LINE} characters")
    rest = _BULLET.sub("", line)
    if re.fullmatch(_QUOTED, rest):
        rest = rest[1:-1]
    kind = None
    if named := _KIND.match(rest):
        kind, rest = named[1].lower(), rest[named.end() :]
    left = _SIDE.match(rest)
    if kind == "hide":
        if not left or left["arrow"] or left["time"] or left["word"] or not keys_of(_text(left)):
            raise InputError(f"{line[:60]!r}: write one phrase and nothing else, like 'hide: solar sail'")
        return Rule(_without_clinging_marks(_text(left), "")[0], "", kind=kind)
    if not left or not left["arrow"]:
        raise InputError(f"{line[:60]!r} has no arrow: {_EXAMPLE}")
    right = _SIDE.match(rest, left.end())
    if not right or right["arrow"]:
        raise InputError(f"{line[:60]!r} has several arrows: give each correction a line of its own")
    old, new = _without_clinging_marks(_text(left), _text(right))
    if not keys_of(old):
        raise InputError(f"{line[:60]!r} has no word before the arrow: {_EXAMPLE}")
    if not keys_of(new):
        raise InputError(f"{line[:60]!r} has no word after the arrow; to hide a phrase, write 'hide: …'")
    time = right["time"] or left["time"]
    word = right["word"] or left["word"]
    if word and (time or kind == "chapter"):
        raise InputError(f"{line[:60]!r}: a word's number goes with no time, and with no chapter")
    if (time or word) and kind == "speaker":
        raise InputError(f"{line[:60]!r}: a speaker is named for the whole recording, so it takes no time")
    if kind == "chapter":
        new = _text(right)
    return Rule(old, new, clock_seconds(time) if time else None, kind, int(word) if word else None)


def _text(side: re.Match[str]) -> str:
    if side["quoted"]:
        return side["quoted"][1:-1].strip()
    if re.search(r"\s[@＠](?![^\W\d])", side["plain"]):
        raise InputError(f"{side['plain'][:60]!r}: write one time after the @, such as 12:34 or 1:02:03")
    return side["plain"].strip()


def _without_clinging_marks(old: str, new: str) -> tuple[str, str]:
    """Marks that were copied with a word or a speaker's name, or that end the entries of a list."""
    old, new = old.rstrip(",;:，；：、 "), new.rstrip(",;:，；：、 ")
    while old[-1:] == new[-1:] and old.endswith(tuple("!?。！？")):
        old, new = old[:-1].rstrip(), new[:-1].rstrip()
    return old, new


def _at(time: Seconds | None) -> str:
    if time is None:
        return ""
    return f" @ {clock(time)}" + f"{time % 1:.3f}"[1:].rstrip("0").rstrip(".")
