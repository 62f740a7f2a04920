"""The lines of a corrections file, read and written: `[kind:] old => new [@ time] [# comment]`."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from os import PathLike
from os.path import exists

from earmark.core.clock import clock
from earmark.core.errors import InputError
from earmark.core.types import Seconds, StrPath
from earmark.corrections.atoms import Keys, keys_of
from earmark.system.files import naming, read_text
from earmark.transcripts.values import clean, clock_seconds

_LONGEST_LINE = 500
_KINDS = ("word", "speaker")
_RESERVED_KINDS = ("hide", "chapter")
_QUOTES = list(zip("\"“«'‘„「`”", "\"”»'’“」`”", strict=True))

# Word turns a typed arrow into a Wingdings character, and a keyboard for Chinese types the wide forms.
_ARROW = r"[-=–—＝－]{1,3} ?[>＞]{1,2}|[→⇒⟶⟹➔➜➝➞➡⇨\uf0e0\uf0e8]\ufe0f?"
_QUOTED = "|".join(f"{opening}[^{closing}]+{closing}" for opening, closing in _QUOTES)
_SIDE = re.compile(
    rf""" [ ]? (?: (?P<quoted>{_QUOTED}) | (?P<plain>.*?) )
    (?: [ ]?[@＠][ ]? (?P<time>\d+(?::[0-5]?\d){{0,2}}(?:[.,]\d+)?) (?:[ ]?s)? )?
    (?: [ ]\(×\d+\) )?  # As the table lists a repair.
    [ ]? (?: (?P<arrow>{_ARROW.replace(" ", "[ ]")}|[=＝]) | (?<=[ ])(?:\#(?!\d)|//).* | $ )""",
    re.VERBOSE,
)
_KIND = re.compile(rf"({'|'.join(_KINDS + _RESERVED_KINDS)}) ?: ?(?!{_ARROW})", re.IGNORECASE)
_BULLET = re.compile(r"^(?:[-*•]|\d{1,4}[.)]) (?![-=→⇒])")
_EXAMPLE = "write it like 'Seth => Ceph'"


@dataclass(frozen=True)
class Rule:
    old: str
    new: str
    time: Seconds | None = None
    """If given, only the word that is said then."""
    kind: str | None = None
    """ "word" or "speaker". Without it, the recording decides."""

    @cached_property
    def old_keys(self) -> Keys:
        return keys_of(self.old)

    @cached_property
    def new_keys(self) -> Keys:
        return keys_of(self.new)

    @property
    def subject(self) -> tuple[object, ...]:
        """Two rules with one subject cannot both hold."""
        return self.kind, self.old_keys, self.time

    @cached_property
    def line(self) -> str:
        """The form in which it is stored and shown, with quotes only if it would not read back without."""
        for opening, closing in (("", ""), *_QUOTES):
            kind = f"{self.kind}: " if self.kind else ""
            line = f"{kind}{opening}{self.old}{closing} => {opening}{self.new}{closing}{_at(self.time)}"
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


def looks_like_rules(text: str) -> bool:
    """Whether most lines have an arrow, and not between two times as in subtitles."""
    lines = [line for line in map(str.strip, text.split("\n")) if not _is_comment(line)]
    with_arrows = (line for line in lines if re.search(_ARROW, line[:_LONGEST_LINE]))
    return 2 * sum(not re.search(r"\d:\d", line.partition("@")[0]) for line in with_arrows) > len(lines)


@lru_cache(maxsize=1 << 14)
def parse_rule(line: str) -> Rule:
    return _parsed(_tidied(line))


def _rules(lines: Sequence[str]) -> list[Rule]:
    found: dict[object, tuple[int, Rule]] = {}
    for number, line in enumerate(map(_tidied, lines), 1):
        if _is_comment(line):
            continue
        with naming(f"line {number}"):
            rule = parse_rule(line)
        first, earlier = found.setdefault(rule.subject, (number, rule))
        if earlier.new != rule.new:
            raise InputError(
                f"lines {first} and {number} correct {rule.old!r} to both {earlier.new!r} and {rule.new!r}: "
                f"remove one, or give it a time, as in '{rule.old} => {rule.new} @ 12:34'"
            )
    return [rule for _, rule in found.values()]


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
    if kind in _RESERVED_KINDS:
        raise InputError(f"this Earmark has no corrections of the kind {kind!r}")
    left = _SIDE.match(rest)
    if not left or not left["arrow"]:
        raise InputError(f"{line[:60]!r} has no arrow: {_EXAMPLE}")
    right = _SIDE.match(rest, left.end())
    if not right or right["arrow"]:
        raise InputError(f"{line[:60]!r} has several arrows: give each correction a line of its own")
    old, new = _without_clinging_marks(_text(left), _text(right))
    if not keys_of(old):
        raise InputError(f"{line[:60]!r} has no word before the arrow: {_EXAMPLE}")
    if not keys_of(new):
        raise InputError(f"{line[:60]!r} has no word after the arrow; to hide a phrase, use --exclude")
    time = right["time"] or left["time"]
    if time and kind == "speaker":
        raise InputError(f"{line[:60]!r}: a speaker is named for the whole recording, so it takes no time")
    return Rule(old, new, clock_seconds(time) if time else None, kind)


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
