"""From matches to edits, which keep the punctuation and the times of the words that they cover."""

import re
from collections.abc import Iterator, Sequence

from rapidfuzz.distance import Postfix, Prefix

from earmark.core.edits import heard_spans, heard_words
from earmark.core.records import Edit, Transcript, Word
from earmark.corrections.atoms import edges_of
from earmark.corrections.matching import Match, Reading
from earmark.corrections.rules import Rule
from earmark.text.frequencies import zipf_frequencies

_SENTENCE_START = re.compile(r"""(?:^|[.!?…\n])[\s"'“”‘’„«»()\[¿¡–—-]*\Z""")
_LOOK_BACK = 8
_BARE_APOSTROPHE = re.compile(r"(?<=[sS])['’](?!\w)")
_OPENING_QUOTE = re.compile(r"(?<!\w)['‘]\w")
_LONGEST_QUOTE = 300
_STUTTER = re.compile(r"(?<![\w-])([^\W\d_]|[b-df-hj-np-tv-xz]{2})-(?:\1-)*\Z", re.IGNORECASE)
_LONGEST_STUTTER = 20
_ORDINARY = 3.0
"""The Zipf frequency from which a word in small letters is no name like "kubectl"."""


def rewrites(
    transcript: Transcript, reading: Reading, matches: Sequence[Match]
) -> Iterator[tuple[range, list[Edit]]]:
    """For each stretch of heard words that the matches touch, the edits that it is to have."""
    heard, spans = heard_words(transcript), heard_spans(transcript)
    for shown, some in _grouped(reading, spans, matches):
        text, reached = "", reading.starts[shown.start]
        for match in some:
            start, stop, new = _replacement(reading, match)
            text, reached = text + reading.text[reached:start] + new, stop
        text += reading.text[reached : reading.starts[shown.stop] - 1]
        covered = range(spans[shown.start][0], spans[shown.stop - 1][1])
        yield covered, list(_edits(heard, covered, text.split(), some[0].rule))


def _grouped(
    reading: Reading, spans: Sequence[tuple[int, int]], matches: Sequence[Match]
) -> list[tuple[range, list[Match]]]:
    """Matches that share a word go together, and an earlier edit is covered whole."""
    groups: list[tuple[range, list[Match]]] = []
    for match in matches:
        words = reading.words_at(match.span)
        first, stop, some = words.start, words.stop, [match]
        while first and spans[first - 1] == spans[first]:
            first -= 1
        while stop < len(spans) and spans[stop - 1] == spans[stop]:
            stop += 1
        if groups and first < groups[-1][0].stop:
            earlier, others = groups.pop()
            first, some = earlier.start, [*others, match]
        groups.append((range(first, stop), some))
    return groups


def _replacement(reading: Reading, match: Match) -> tuple[int, int, str]:
    """The characters that go, and those that come."""
    (start, stop), rule, text = match.span, match.rule, reading.text
    (old_opening, old_closing), (new_opening, new_closing) = edges_of(rule.old), edges_of(rule.new)
    start -= _stutter_before(text, start, rule.new)
    new = _capitalised(rule, reading) if _opens_a_sentence(text, start) else rule.new
    if old_closing == "." and not _is_abbreviation(rule.old, reading):
        # It was copied from the end of a sentence.
        new, old_closing = new if _is_abbreviation(new, reading) else new.removesuffix("."), ""
        new_closing = edges_of(new)[1]
    start -= next(
        (len(marks) for marks in (old_opening, new_opening) if marks and text.endswith(marks, 0, start)), 0
    )
    stop += next(
        (len(marks) for marks in (old_closing, new_closing) if marks and text.startswith(marks, stop)), 0
    )
    if text.startswith(("'s", "’s"), stop) and new.endswith(("'s", "’s")):
        stop += 2
    elif reading.language.code == "en" and new[-1] not in "sS" and _is_bare_possessive(text, stop):
        new, stop = f"{new}{text[stop]}s", stop + 1
    return start, stop, new


def _stutter_before(text: str, start: int, new: str) -> int:
    """How many characters, as in "S-Seth", begin the old word and would not begin the new."""
    found = _STUTTER.search(text, max(0, start - _LONGEST_STUTTER), start)
    if found is None:
        return 0
    echo = found[1].lower()
    return len(found[0]) * (
        text[start : start + len(echo)].lower() == echo and not new.lower().startswith(echo)
    )


def _is_bare_possessive(text: str, stop: int) -> bool:
    """As in "James' book", where no quotation has been opened."""
    if not _BARE_APOSTROPHE.match(text, stop):
        return False
    return not _OPENING_QUOTE.search(text, max(0, stop - _LONGEST_QUOTE), stop)


def _is_abbreviation(text: str, reading: Reading) -> bool:
    last = text.split()[-1].removesuffix(".")
    return "." in last or len(last) == 1 or reading.language.fold(last) in reading.language.abbreviations


def _opens_a_sentence(text: str, start: int) -> bool:
    return text[start].isupper() and bool(_SENTENCE_START.search(text, max(0, start - _LOOK_BACK), start))


def _capitalised(rule: Rule, reading: Reading) -> str:
    """A name keeps the capitals that the user gave it, and so does a word whose capitals are the point."""
    language = reading.language
    if not rule.new.split()[0].islower() or (rule.old_keys == rule.new_keys and rule.old != rule.new):
        return rule.new
    [zipf] = zipf_frequencies(rule.new_keys[:1], language.list_code)
    return language.capitalised(rule.new) if zipf >= _ORDINARY else rule.new


def _edits(heard: Sequence[Word], covered: range, new: list[str], rule: Rule) -> Iterator[Edit]:
    """As few words as possible share their times."""
    old = [heard[index].text for index in covered]
    if len(old) == len(new):
        changes = [
            ((at, at + 1), text) for at, text in zip(covered, new, strict=True) if text != heard[at].text
        ]
    else:
        spare = min(len(old), len(new)) - 1
        before = min(Prefix.similarity(old, new), spare)
        after = min(Postfix.similarity(old, new), spare - before)
        changes = [((covered.start + before, covered.stop - after), " ".join(new[before : len(new) - after]))]
    return (Edit(span, text, "user", 1.0, rule=rule.line) for span, text in changes)
