"""What the user is told about corrections that did nothing, may have done too much, or no longer hold."""

from collections.abc import Container, Iterable, Sequence

from earmark.core.records import Transcript
from earmark.corrections.atoms import atoms_of
from earmark.corrections.matching import NEAR, NEAR_WORDS
from earmark.corrections.rules import Rule, parse_rule
from earmark.corrections.speakers import applies_to_words
from earmark.text import language_for
from earmark.text.frequencies import zipf_frequencies

_OPENING = "the correction '"
_EVERYDAY = 3.5
"""The Zipf frequency from which a word in small letters is no slip for the name, as with "rust"."""


class Tally:
    """Follows the given corrections through a batch, so that each gets at most one notice."""

    def __init__(self, lines: Sequence[str]) -> None:
        self._lines = lines
        self._matched: set[str] = set()
        self._saved: dict[str, None] = {}
        self._overreaching: dict[str, str] = {}
        self._is_used = False

    def add(self, before: Transcript, after: Transcript) -> None:
        self._is_used = True
        self._saved.update((one.rule, None) for one in before.corrections if one.matches)
        self._matched.update(one.rule for one in after.corrections if one.matches)
        self._overreaching = overreach_notices(self._lines, after) | self._overreaching

    def notices(self) -> list[str]:
        if not (self._lines and self._is_used):
            return []
        gone = [line for line in self._saved if line not in self._lines]
        withdrawn = [f"{_OPENING}{line}' is withdrawn, as it is not among those given" for line in gone]
        return [*withdrawn, *unmatched_notices(self._lines, self._matched), *self._overreaching.values()]


def unmatched_notices(lines: Iterable[str], matched: Container[str]) -> list[str]:
    return [
        f"{_OPENING}{line}' matches nothing{_hint(parse_rule(line))}" for line in lines if line not in matched
    ]


def overreach_notices(lines: Container[str], transcript: Transcript) -> dict[str, str]:
    """By line, where a rule for a name, such as "WHO" or "Will", has changed an everyday word too."""
    notices: dict[str, str] = {}
    for edit in transcript.edits:
        if edit.rule is None or edit.rule not in lines or not may_overreach(edit.rule):
            continue
        rule, language = parse_rule(edit.rule), language_for(transcript.language)
        for atom in atoms_of(" ".join(word.text for word in edit.heard)):
            is_plainer = (atom.key,) == rule.old_keys and _capitals(atom.text) < _capitals(rule.old)
            if is_plainer and zipf_frequencies([atom.key], language.list_code)[0] >= _EVERYDAY:
                notices.setdefault(
                    edit.rule,
                    f"{_OPENING}{edit.rule}' also changed '{atom.text}', as rules match in any case: "
                    "to limit it, put a neighbouring word on both sides, or add a time such as '@ 12:34'",
                )
    return notices


def may_overreach(line: str) -> bool:
    """Whether it turns one word with capitals into another, everywhere."""
    rule = parse_rule(line)
    return len(rule.old_keys) == 1 and not rule.is_placed and all(map(_capitals, (rule.old, rule.new)))


def is_notice(warning: str) -> bool:
    return warning.startswith(_OPENING)


def _capitals(text: str) -> int:
    return sum(map(str.isupper, text))


def _hint(rule: Rule) -> str:
    if not rule.writes_words:
        return ""
    if rule.word:
        return f" within {NEAR_WORDS} words of that one"
    if rule.time is not None:
        return f" within {NEAR:.0f} s of that time"
    if not applies_to_words(rule, names_a_speaker=False):
        may_be_a_word = rule.kind is None and len(rule.old) <= 2
        return ": no speaker has that name" + "; for a word, start the line with 'word:'" * may_be_a_word
    return ": give each spelling a line of its own" if set(rule.old) & set(",;|/") else ""
