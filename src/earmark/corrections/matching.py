"""Finding where rules apply in a transcript's words. The page's `matching.js` takes the same steps."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise, zip_longest
from typing import NamedTuple

from earmark.core.edits import without_overlaps
from earmark.core.records import Word
from earmark.core.types import Seconds
from earmark.corrections.atoms import Atom, atoms_of, contains
from earmark.corrections.boundaries import is_whole
from earmark.corrections.chains import in_loops
from earmark.corrections.rules import Rule
from earmark.text import Language

NEAR: Seconds = 3.0
"""How far from its time a rule looks. Times are read off a player, and another model moves them a little."""
NEAR_WORDS = 5

_BREAK = "\n"
_SPACES_AND_HYPHENS = re.compile(r"[ \-‐‑–]")
_AROUND_FILLERS = {" ", ", "}
_MARGIN = 200
"""Characters on each side of the words near a time, for a rule of several words and its context."""


class Match(NamedTuple):
    span: tuple[int, int]
    """Of characters, in the reading's `text`."""
    rule: Rule


class Reading:
    """Words as one text, in which no match runs across a break or a change of speaker."""

    def __init__(
        self, words: Sequence[Word], language: Language, heard: Sequence[tuple[int, int]] = ()
    ) -> None:
        """`heard` gives the heard words that each stands for, if these are not they."""
        self.words, self.language, self._heard = words, language, heard
        gaps = dict.fromkeys(breaks_in(words), _BREAK)
        self.text = "".join(word.text + gaps.get(at, " ") for at, word in enumerate(words))[:-1]
        self.starts = list(accumulate((len(word.text) + 1 for word in words), initial=0))
        self.atoms = atoms_of(self.text)
        self._atom_starts = [atom.start for atom in self.atoms]

    def words_at(self, span: tuple[int, int]) -> range:
        return range(bisect_right(self.starts, span[0]) - 1, bisect_left(self.starts, span[1]))

    def everywhere(self, rules: Sequence[Rule]) -> list[Match]:
        """The longest match has each place. These rules name no place."""
        return _longest(self._find(self.atoms, _guarded(rules)))

    def as_corrected(self, rules: Sequence[Rule]) -> list[Match]:
        """Where the words are already what a rule would make them."""
        origins = {_keeping(rule): rule for rule in rules}
        return [Match(span, origins[guard]) for span, guard in self._find(self.atoms, origins)]

    def nearest(self, rule: Rule, drafts: Sequence[Sequence[Match]] = ()) -> Match | None:
        """The one place for a rule that names one: in the words, or in what any draft made of them."""
        distances = self._distances(rule)
        if not distances:
            return None
        first = bisect_left(self._atom_starts, self.starts[min(distances)] - _MARGIN)
        stop = bisect_left(self._atom_starts, self.starts[max(distances)] + _MARGIN)
        atoms = self.atoms[first:stop]
        rules = _guarded([rule])
        wordings = [*(_rewritten(atoms, draft) for draft in reversed(drafts)), atoms]
        found = _longest_with_guards(match for wording in wordings for match in self._find(wording, rules))
        near = [match for match in found if self.words_at(match.span)[0] in distances]
        best = min(near, key=lambda match: distances[self.words_at(match.span)[0]], default=None)
        # If that place is right already, no other was meant.
        return best if best and best.rule.kind != "guard" else None

    def matches(self, rules: Sequence[Rule]) -> tuple[list[Match], Counter[Rule]]:
        """What is to be rewritten, in order, and how often each rule applied on the way there."""
        untimed = [rule for rule in rules if not rule.is_placed]
        chosen = self.everywhere(untimed)
        counts = Counter(match.rule for match in chosen)
        drafts = []
        while chosen and (latest := self._following(chosen, untimed)):
            counts.update(match.rule for match in latest)
            drafts.append(chosen)
            chosen = without_overlaps([*latest, *chosen])
        for rule in rules:
            if rule.is_placed and (match := self.nearest(rule, [*drafts, chosen])):
                counts[rule] += 1
                chosen = without_overlaps([match, *chosen])
        return sorted(chosen, key=lambda match: match.span), counts

    def _distances(self, rule: Rule) -> dict[int, float]:
        """Of the words that are near the rule's place."""
        if rule.time is None:
            assert rule.word is not None
            firsts = [first for first, _ in self._heard] or range(len(self.words))
            away = ((index, abs(first + 1 - rule.word)) for index, first in enumerate(firsts))
            return {index: words for index, words in away if words <= NEAR_WORDS}
        # A player shows 12:34 for a whole second.
        time = rule.time + 0.5 * (rule.time % 1 == 0)
        return {
            index: abs(word.start - time)
            for index, word in enumerate(self.words)
            if word.start is not None and abs(word.start - time) <= NEAR
        }

    def _following(self, chosen: Sequence[Match], rules: Sequence[Rule]) -> list[Match]:
        """Where a later rule names what an earlier one wrote."""
        order, looped = {rule: place for place, rule in enumerate(rules)}, in_loops(rules)
        authors = {match.span[0]: match.rule for match in chosen}

        def follows(match: Match) -> bool:
            earlier = [authors[at] for at in range(*match.span) if at in authors]
            return bool(earlier) and all(order[rule] < order[match.rule] for rule in earlier)

        guarded = _guarded([rule for rule in rules if rule not in looped])
        found = self._find(_rewritten(self.atoms, chosen), guarded)
        return _longest(match for match in found if match.rule.kind == "guard" or follows(match))

    def _find(self, atoms: Sequence[Atom], rules: Iterable[Rule]) -> list[Match]:
        """In order. A phrase is listed without the fillers inside it, so a rule finds it so too."""
        by_first = defaultdict(list)
        for rule in rules:
            by_first[rule.old_keys[0]].append(rule)
        found = list(self._runs(atoms, by_first))
        if len(fluent := _without_fillers(atoms, self.language)) < len(atoms):
            found += self._runs(fluent, by_first)
        return sorted(dict.fromkeys(found), key=lambda match: match.span[0])

    def _runs(self, atoms: Sequence[Atom], by_first: Mapping[str, Sequence[Rule]]) -> Iterator[Match]:
        keys = tuple(atom.key for atom in atoms)
        for first, key in enumerate(keys):
            for rule in by_first.get(key, ()):
                stop = first + len(rule.old_keys)
                if keys[first:stop] == rule.old_keys and self._fits(atoms, first, stop, rule):
                    yield Match((atoms[first].start, atoms[stop - 1].stop), rule)

    def _fits(self, atoms: Sequence[Atom], first: int, stop: int, rule: Rule) -> bool:
        # The atoms that one rule wrote share a start, and are corrected together or not at all.
        if any(0 < at < len(atoms) and atoms[at - 1].start == atoms[at].start for at in (first, stop)):
            return False
        for said, typed in zip(atoms[first + 1 : stop], atoms_of(rule.old)[1:], strict=True):
            if _marks(said.gap) not in ("", _marks(typed.gap)):
                return False
        return is_whole(atoms, first, stop, self.language)


def breaks_in(words: Sequence[Word]) -> list[int]:
    """The words after which no match runs on."""
    pairs = enumerate(pairwise(words))
    return [at for at, (one, after) in pairs if one.break_after or one.speaker != after.speaker]


def _keeping(rule: Rule) -> Rule:
    return replace(rule, old=rule.new, kind="guard")


def _guarded(rules: Sequence[Rule]) -> list[Rule]:
    """ "Jon => Jon Smith" must not add a second "Smith", so a guard takes the places that have one."""
    adding = (rule for rule in rules if rule.new_keys != rule.old_keys)
    return [*rules, *(_keeping(rule) for rule in adding if contains(rule.new_keys, rule.old_keys))]


def _longest(matches: Iterable[Match]) -> list[Match]:
    return [match for match in _longest_with_guards(matches) if match.rule.kind != "guard"]


def _longest_with_guards(matches: Iterable[Match]) -> list[Match]:
    return without_overlaps(sorted(matches, key=lambda match: -len(match.rule.old_keys)))


def _marks(gap: str) -> str:
    return _SPACES_AND_HYPHENS.sub("", gap).replace("’", "'")


def _without_fillers(atoms: Sequence[Atom], language: Language) -> list[Atom]:
    """Those that only spaces and commas set off, which go with them. "ER" is none."""
    fluent, follows_filler = [], False
    for atom, after in zip_longest(atoms, atoms[1:]):
        is_filler = atom.key in language.fillers and not atom.text[1:].isupper()
        if after and is_filler and {atom.gap, after.gap} <= _AROUND_FILLERS:
            follows_filler = True
        else:
            fluent.append(atom._replace(gap=" ") if follows_filler else atom)
            follows_filler = False
    return fluent


def _rewritten(atoms: Sequence[Atom], matches: Iterable[Match]) -> list[Atom]:
    """The atoms once the matches are applied. Each new one has the whole span of its match."""
    by_start = {match.span[0]: match for match in matches}
    rewritten: list[Atom] = []
    for atom in atoms:
        if match := by_start.get(atom.start):
            new = [one._replace(start=atom.start, stop=match.span[1]) for one in atoms_of(match.rule.new)]
            rewritten += [new[0]._replace(gap=atom.gap), *new[1:]]
        elif not rewritten or atom.start >= rewritten[-1].stop:
            rewritten.append(atom)
    return rewritten
