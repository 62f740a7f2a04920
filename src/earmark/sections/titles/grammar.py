"""The stretches of English speech that have the shape of a heading."""

import re
from dataclasses import dataclass

import numpy as np

from earmark.text import Tokens
from earmark.text.arrays import Array, Flags, Indexes
from earmark.text.lexicon import shipped_lexicon
from earmark.text.tagger import TAGS

LONGEST = 11
"""In tokens."""

# Each token is written as one letter, so that a shape is a regular expression. "x" is in no shape.
_BY_TAG = {
    "N": "NN NNS NNP",
    "J": "JJ JJR",
    "G": "VBG",
    "P": "VBN",
    "C": "CD",
    "V": "VB VBP VBZ VBD",
    "B": "BE HAVE MD",
    "I": "IN",
    "T": "TO",
    "R": "RB",
    "U": "RP",
}
_BY_WORD = {
    "D": "a an the",
    "Y": "your our",
    "O": "of",
    "&": "and or & versus vs vs.",
    "B": "do does did don't doesn't didn't can't cannot won't isn't aren't",
    "H": "how why what",
    "W": "when where who which",
    "Q": "what's",
    "S": "you we i",
    "R": "not today tonight tomorrow yesterday",
    # These point at something that a title does not show, or only fill time.
    "x": "like if because that whether than so as though although while since kind sort bit lot lots stuff "
    "thing things couple bunch gonna wanna gotta",
}
LETTERS = "NJGPCVBITRUDYO&HWQSx"

_NOUN = r"[JPCGN]{0,4}[NG]C?"
_OBJECT = rf"[DY]?{_NOUN}"
_LINK = rf"[OIT&]{_OBJECT}"
_VERB = r"B{0,2}R?[VPGB]U?"
_SHAPES = {
    "noun": _NOUN,
    "action": rf"GU?[IT]?{_OBJECT}(?:{_LINK})?",
    "of": rf"{_NOUN}O{_OBJECT}",
    "pair": rf"{_NOUN}&{_OBJECT}",
    "linked": rf"{_NOUN}[IT]{_OBJECT}",
    "chain": rf"(?:{_NOUN}(?:{_LINK}){{2}}|J&J{_NOUN}(?:{_LINK})?|{_NOUN}(?:TV|[GP][IT]?){_OBJECT})",
    "list": rf"{_NOUN},{_OBJECT},?&{_OBJECT}",
    "statement": rf"{_NOUN}(?:O{_OBJECT})?{_VERB}(?:TV)?(?:[IT]?{_OBJECT}|R?J)(?:{_LINK})?",
    "method": rf"HTVU?[IT]?{_OBJECT}(?:{_LINK})?",
    "clause": r"HJ?(?:[DY]?[JPCGN]*N|S)[^,HW]*?(?:[VB][^,HW]*[NGVPJUCR]|[VB])",
    "question": r"(?:[HW][JNR]{0,2}[BV]|B[SDYJN]|HI|Q)[^,HW]*[NGVPJUCR]",
}
SHAPES = tuple(_SHAPES)
_ASKED = re.compile(f"(?P<question>{_SHAPES['question']})")
_STATED = re.compile("|".join(f"(?P<{name}>{_SHAPES[name]})" for name in SHAPES if name != "question"))
_UNBROKEN = re.compile("[^x]+")
_OPENERS, _CLOSERS = frozenset("NJGPCBHWQ"), frozenset("NGCVPJUBR")
_UNFINISHED = re.compile("[NJGPC]N|[JGP]J|[GP][DY]")
"""A last token and the one after it, where a phrase goes on."""


@dataclass(frozen=True)
class Parts:
    """The part of speech of each token."""

    letters: str
    codes: Array
    """Places in `LETTERS`."""
    certainty: Array
    noun: Array
    """The chance that it is one."""
    name: Array
    plural: Array


@dataclass(frozen=True)
class Spans:
    """Possible titles. None begins with its article."""

    first: Indexes
    last: Indexes
    shape: Indexes
    """Places in `SHAPES`."""

    def __len__(self) -> int:
        return len(self.first)

    @property
    def inside(self) -> Indexes:
        """The tokens of each, in rows filled out with its last."""
        return np.asarray(np.minimum(self.first[:, None] + np.arange(LONGEST), self.last[:, None]))


def parts_of_speech(tokens: Tokens, is_barred: Flags) -> Parts:
    """A token that is barred gets a letter that no shape holds."""
    chances = shipped_lexicon().tags([form.folded for form in tokens.forms], tokens.form, tokens.ends_run)
    of_tag = {tag: letter for letter, tags in _BY_TAG.items() for tag in tags.split()}
    of_word = {word: letter for letter, words in _BY_WORD.items() for word in words.split()}
    has_letter = [[of_tag.get(tag, "x") == one for one in LETTERS] for tag in TAGS]
    by_letter = chances @ np.array(has_letter, np.float32)
    letters = np.array(list(LETTERS))[by_letter.argmax(axis=1)]
    letters[~tokens.is_content & np.isin(letters, list("NJCR"))] = "x"
    listed = tokens.column(
        lambda form: of_word.get(form.folded, "") if form.is_stop or form.text.islower() else ""
    )
    letters = np.where(listed == "", letters, listed)
    letters[is_barred] = "x"
    codes = (letters[:, None] == np.array(list(LETTERS))).argmax(axis=1).astype(np.int8)
    name, plural = (chances[:, TAGS.index(tag)].copy() for tag in ("NNP", "NNS"))
    certainty = np.where(listed == "", by_letter.max(axis=1), 1)
    return Parts("".join(letters.tolist()), codes, certainty, by_letter[:, 0].copy(), name, plural)


def heading_spans(parts: Parts, tokens: Tokens, ends_sentence: Array, asks: Array, part: slice) -> Spans:
    """Within some tokens. `asks` says of each token whether it is in a question."""
    letters, found = parts.letters[part] + "x", []
    ends, asked = ends_sentence[part].tolist(), asks[part].tolist()
    closes = (ends_sentence[part] | tokens.ends_run[part]).tolist()
    for stretch in _UNBROKEN.finditer(letters):
        for first in range(*stretch.span()):
            if letters[first] not in _OPENERS:
                continue
            # Elsewhere "which" opens a relative clause, and an auxiliary follows its subject.
            may_ask = letters[first] in "HQ" or closes[first - 1] or letters[first - 1] in "x&"
            may_ask &= asked[first] or letters[first : first + 2] == "HB"
            written = ""
            for last in range(first, min(first + LONGEST, stretch.end())):
                written += letters[last]
                if letters[last] in _CLOSERS and (closes[last] or not _UNFINISHED.match(letters, last)):
                    question = may_ask and closes[last] and _ASKED.fullmatch(written)
                    match = question or _STATED.fullmatch(written)
                    if match and (match.lastgroup != "clause" or closes[last] or letters[last + 1] == "&"):
                        found.append((first, last, SHAPES.index(match.lastgroup)))
                if ends[last] or (closes[last] and letters[last] != "N"):
                    break
                written += "," * closes[last]
    firsts, lasts, shapes = np.array(found, np.intp).reshape(-1, 3).T
    return Spans(firsts + part.start, lasts + part.start, shapes)
