"""Take out what a transcript describes but nobody said: sounds, recognisers' marks and songs."""

import re
from collections.abc import Sequence
from itertools import pairwise, zip_longest

from earmark.transcripts.values import Draft, clean

_NOISES = r"""applau\w+|(?:laugh|chuckl|giggl|cough|sigh|gasp|cheer|clap|sneez|sniff|sniffl|groan|grunt|scoff
|sobb?|breath|inhal|exhal|whisper|mumbl|chatter|chirp|bark|beep|buzz|paus|smack)(?:e?s|ed?|ing|ter)?
|inaudible|unintelligible|indistinct|indiscernible|cross-?[ ]?talk(?:ing)?|overlapping|hesitation
|clear(?:s|ing)[ ](?:\w+[ ])?throat
|musi[ck]|musique|m[uú]sica|muziek|silence|noises?|risas|risos|rires|lach(?:en|t)|gelächter|aplausos|beifall
|unverständlich|музыка|аплодисменты|смех|音[楽乐樂]|拍手|掌声|笑声?|음악|박수|웃음"""
_NAMES_SOUND = re.compile(
    rf"""(?!(?:a|an|the|and|or|of|no|not|like|as|for|with|without|see|e\.g)\b) (?:[^\W\d_]+,?[ _-]){{0,3}}
    (?:{_NOISES})
    (?:[ ](?:\w+ly|play(?:s|ing)|continues?|fades?|stops|starts|ends|in|out|up))* (?:[ ,]*\d[\d:.]*)? [.?]?
    | speak(?:s|ing)[ ](?:in[ ])?(?:(?-i:[A-Z])\w+|(?:a[ ])?foreign[ ]language)""",
    re.IGNORECASE | re.VERBOSE,
)
# What is talked about as often as it is heard: "a filter (white noise)".
_ALSO_A_SUBJECT = re.compile(r"\s(?:music|noises?|silence|breath(?:ing)?)$", re.IGNORECASE)
_RECOGNISERS_MARK = re.compile(r"unk|sil|eps|oov|spn|nsn|foreign|\|.*\|", re.IGNORECASE)
# It only looks ahead, so that a sound is also found inside other brackets.
_ENCLOSED = re.compile(
    r"""(?=[\[(（【*<{%+]) (?<![A-Za-z0-9_]) (?=( \[ [^\[\]]{1,120} \] (?!\() | \( [^()]{1,60} \)
    | （[^（）]{1,20}） | 【[^【】]{1,20}】 | (?<!\*) \* (?![\s*]) [^*]{1,60} \* (?![\w*])
    | < [^<>]{1,30} > | \{ [\w -]{1,30} \} | \+\+ \w{1,30} \+\+
    | (?<!\S) % (?i:hesitation|uh|um|ah|eh|er|hm|mm) \b ))""",
    re.VERBOSE,
)
_DESCRIPTION = re.compile(r"[^\W\d_][\w\s'’,.:!?&/()-]+")
_STATEMENT = re.compile(r".*: .*|(?:\S+ ){3,}\S+[.?!]")
_CAPITALS = re.compile(r"[^\W\d_]+(?:[ ,'’-]{1,2}[^\W\d_]+){0,6}")
_OPENING_CAPITALS = re.compile(r"([A-Z]{2,20}(?: [A-Z]{2,20}){0,3}) (?=[A-Z][a-z' ])")

# A sound or song may span several drafts, so they are searched as one text, with these between them.
_LINE, _CUE, _BREAK = _SEAMS = "\x1f\x1e\x1d"
_SEAM = re.compile(f"[{_SEAMS}]")
_BEFORE_A_SENTENCE = '.?!…:。？！"”>-–—♪' + _BREAK

_NOTES = "♩-♬🎵🎶"
_NOTE = re.compile(f"[{_NOTES}]")
_PLAIN = f"[^{_NOTES}{_CUE}{_BREAK}]"
# Each line of a song may open with a note of its own.
_SUNG = rf"(?:{_PLAIN}|(?<={_LINE})[{_NOTES}](?=[ ]*\w))"
_SONG = re.compile(
    rf"""(?<![{_NOTES}]) [{_NOTES}]++ {_SUNG}{{1,2000}}+ [{_NOTES}]+
    # With no partner, one note opens a song that lasts to the end of its cue, or of the next.
    | (?<![\w,][ ]) (?<![{_NOTES}]) [{_NOTES}] {_SUNG}{{1,250}}+ (?=[{_CUE}{_BREAK}])
      (?: . [ ]* \w {_PLAIN}{{1,250}} [{_NOTES}]+ (?=[ ]*[{_CUE}{_BREAK}]) )?""",
    re.VERBOSE,
)


def names_sound(text: str) -> bool:
    """Whether the words, without their brackets, are such as "laughs" or "upbeat music playing"."""
    return bool(_NAMES_SOUND.fullmatch(" ".join(text.split())))


def drop_sounds(drafts: Sequence[Draft], *, typed: bool) -> None:
    """Blank out "[Music]", "(laughs)", "*birds chirping*", "<unk>" and "%HESITATION"."""
    text = _joined(drafts)
    kept: list[str] = []
    done, before = 0, _BREAK
    for found in _ENCLOSED.finditer(text):
        first, stop = found.span(1)
        if first < done:
            continue
        earlier, after = text[max(done, first - 20) : first], text[stop : stop + 9].lstrip(" ")[:1]
        before = earlier.rstrip(' "”' + _LINE + _CUE)[-1:] or before
        alone = earlier.rstrip(" ")[-1:] in _SEAMS and after in _SEAMS
        apart = before in _BEFORE_A_SENTENCE and not (after.islower() or after in tuple(",;.)"))
        if _is_sound(" ".join(found[1].split()), apart=apart, alone=alone, typed=typed):
            kept += text[done:first], _blank(found[1])
            done = stop
    if kept:
        _share_out("".join(kept) + text[done:], drafts)


def drop_songs(drafts: Sequence[Draft]) -> None:
    """Blank out the words between musical notes, unless the transcript is of nothing but a song."""
    if _NOTE.search("".join(draft.text for draft in drafts)):
        text = _joined(drafts)
        spoken = _SONG.sub(lambda song: _blank(song[0]), text)
        _share_out(_NOTE.sub(" ", spoken if any(map(str.isalnum, spoken)) else text), drafts)


def drop_capitalised_sounds(lines: Sequence[Draft]) -> None:
    """The BBC and others give a sound a line of its own, in capitals and without punctuation."""
    if sum(line.text.isupper() for line in lines) > 0.7 * sum(bool(line.text) for line in lines):
        return
    between_sentences = True
    for line, following in pairwise([*lines, Draft("")]):
        text = line.text.strip()
        if text.isupper() and _CAPITALS.fullmatch(text):
            # A wrapped sentence may leave "UNESCO" on a line of its own.
            apart = between_sentences and not following.text.lstrip()[:1].islower() and len(text) > 4
            if text.isascii() and (apart or names_sound(text)):
                line.text = ""
                continue
        elif (opening := _OPENING_CAPITALS.match(text)) and names_sound(opening[1]):
            line.text = text[opening.end() :]
        between_sentences = text[-1] in _BEFORE_A_SENTENCE + "])" if text else between_sentences


def _is_sound(enclosed: str, *, apart: bool, alone: bool, typed: bool) -> bool:
    """It may stand `apart` between two sentences, or `alone` on its line."""
    opener, inside = enclosed[0], enclosed[1:-1].strip()
    named = names_sound(inside.partition(": ")[0])
    match opener:
        case "%" | "+":
            return True
        case "<":
            return named or bool(_RECOGNISERS_MARK.fullmatch(inside))
        case "[":
            marked = re.fullmatch(rf"[?*]|[_{_NOTES}].*|[A-Z]+_[A-Z_]+", inside)
            placed = not typed or ((apart or alone) and not _STATEMENT.fullmatch(inside))
            return named or bool(marked) or (placed and bool(_DESCRIPTION.fullmatch(inside)))
        case "*":
            # One word between stars is emphasis, unless it is all there is.
            described = inside.islower() and inside[-1].isalpha() and (" " in inside or not typed)
            return described if apart else named and (" " in inside or inside.endswith("s"))
    if typed:
        return named and (apart or alone or not _ALSO_A_SUBJECT.search(inside))
    return named or (opener in "(（" and apart and alone and not _STATEMENT.fullmatch(inside))


def _joined(drafts: Sequence[Draft]) -> str:
    parts: list[str] = []
    for draft, following in zip_longest(drafts, drafts[1:]):
        ends_cue = draft.ends_cue or following is None or draft.speaker != following.speaker
        parts += clean(draft.text), _BREAK if draft.break_after else _CUE if ends_cue else _LINE
    return "".join(parts)


def _blank(text: str) -> str:
    return " " + "".join(_SEAM.findall(text))


def _share_out(text: str, drafts: Sequence[Draft]) -> None:
    for draft, part in zip(drafts, _SEAM.split(text[:-1]), strict=True):
        draft.text = part
