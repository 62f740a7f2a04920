"""The spellings that the user has vouched for, which no filter doubts and every list keeps."""

from collections.abc import Iterable, Sequence, Set
from dataclasses import replace

from earmark.core.edits import shown_spans
from earmark.core.records import Keyphrase, Transcript
from earmark.corrections.atoms import ATOM, atoms_of, key_of
from earmark.corrections.rules import parse_rule
from earmark.corrections.speakers import is_label
from earmark.text import language_for, tokenize_phrase
from earmark.text.frequencies import zipf_frequencies
from earmark.text.regional import one_spelling

_LONGEST_NAME = 4
_JARGON = 3.0
"""The Zipf frequency in English below which a word in small letters is worth listening for."""


def names_in(lines: Iterable[str]) -> dict[str, list[str]]:
    """The names and jargon that rules write, each with what it replaces."""
    rules = [rule for rule in map(parse_rule, lines) if rule.writes_words and rule.old != rule.new]
    misspelt = {rule.old_keys for rule in rules if not rule.is_placed and rule.old_keys != rule.new_keys}
    names: dict[str, list[str]] = {}
    for rule in rules:
        if rule.new_keys in misspelt or is_label(rule.new) or len(rule.new.split()) > _LONGEST_NAME:
            continue
        if not rule.new.islower() or min(zipf_frequencies(rule.new_keys, "en")) < _JARGON:
            names.setdefault(rule.new, []).append(rule.old)
    return names


def names_over(transcript: Transcript, heard: Set[int]) -> list[str]:
    """The names and jargon that corrections have written over any of these heard words."""
    edits = (edit for edit in transcript.edits if not heard.isdisjoint(range(*edit.span)))
    return list(names_in(dict.fromkeys(edit.rule for edit in edits if edit.rule)))


def users_words(transcript: Transcript) -> list[str]:
    """The right sides of its corrections, and the text of the edits that were made by hand."""
    by_hand = [edit.text for edit in transcript.edits if edit.author == "user" and edit.rule is None]
    rules = (parse_rule(correction.rule) for correction in transcript.corrections)
    return [*(rule.new for rule in rules if rule.writes_words), *by_hand]


def spelt_as_corrected(phrases: Sequence[Keyphrase], transcript: Transcript) -> list[Keyphrase]:
    """A phrase with a corrected mention has the user's spelling, even if "ceph" was commoner than "Ceph"."""
    rules = {at: edit.rule for span, edit in shown_spans(transcript) if edit.rule for at in range(*span)}
    language = language_for(transcript.language)

    def stems(text: str) -> set[str]:
        return {token.key for token in tokenize_phrase(text, language)}

    def respelt(phrase: Keyphrase) -> Keyphrase:
        corrected = [one for one in phrase.mentions if not rules.keys().isdisjoint(range(*one.span))]
        if not corrected:
            return phrase
        # The ranker takes "MinIO" and "Min IO" for one thing, and lists the commoner.
        is_other_wording = all(stems(phrase.text).isdisjoint(stems(one.text)) for one in corrected)
        wording = min((one.text for one in corrected), key=len) if is_other_wording else phrase.text
        lines = dict.fromkeys(rules[at] for one in corrected for at in range(*one.span) if at in rules)
        atoms = (atom for line in lines for atom in atoms_of(parse_rule(line).new))
        spellings = {one_spelling(atom.key): atom.text for atom in atoms}
        text = ATOM.sub(lambda atom: spellings.get(one_spelling(key_of(atom[0])), atom[0]), wording)
        return replace(phrase, text=text)

    return list(map(respelt, phrases)) if rules else list(phrases)
