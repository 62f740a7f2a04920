"""Take out what a transcript describes but nobody said: sounds, recognisers' marks and songs."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from earmark.transcripts.values import Draft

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
_RECOGNISERS_MARK = re.compile(r"unk|sil|eps|oov|spn|nsn|foreign|\|.*\|", re.IGNORECASE)
_ENCLOSED = re.compile(
    r"""(?<![A-Za-z0-9_]) (?: \[ [^\[\]]{1,120} \] (?!\() | \( [^()]{1,60} \) | （[^（）]{1,20}）
    | 【[^【】]{1,20}】 | (?<!\*) \* (?![\s*]) [^*]{1,60} \* (?![\w*])
    | < [^<>]{1,30} > | \{ [\w -]{1,30} \} | \+\+ \w{1,30} \+\+ )
    | (?<!\S) % (?i:hesitation|uh|um|ah|eh|er|hm|mm) \b""",
    re.VERBOSE,
)
_MAY_HOLD_SOUND = re.compile(r"[\[(（【*<{%+]")
_DESCRIPTION = re.compile(r"[^\W\d_][\w\s'’,.:!?&/()-]+")
_SENTENCE_ENDS = '.?!…:。？！"”>-–—♪'
_CLOSERS = {"[": "]", "(": ")", "*": "*"}
_LONGEST_SOUND = 8

_NOTES = re.compile("[♩-♬🎵🎶]+")
_LONGEST_SUNG_CUE = 40
_CAPITALS = re.compile(r"[^\W\d_]+(?:[ ,'’-]{1,2}[^\W\d_]+){0,6}")
_OPENING_CAPITALS = re.compile(r"([A-Z]{2,20}(?: [A-Z]{2,20}){0,3}) (?=[A-Z][a-z' ])")


def names_sound(text: str) -> bool:
    """Whether the words, without their brackets, are such as "laughs" or "upbeat music playing"."""
    return bool(_NAMES_SOUND.fullmatch(" ".join(text.split())))


def drop_sounds(drafts: Sequence[Draft], *, typed: bool) -> None:
    """Blank out "[Music]", "(laughs)", "*birds chirping*", "<unk>" and "%HESITATION"."""
    before = ""
    for index, draft in enumerate(drafts):
        if _MAY_HOLD_SOUND.search(draft.text):
            draft.text = _without_sounds(draft.text, before, typed=typed)
            _drop_divided(drafts[index : index + _LONGEST_SOUND], before, typed=typed)
        before = "" if draft.break_after else draft.text.rstrip()[-1:] or before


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
        between_sentences = text[-1] in _SENTENCE_ENDS + "])" if text else between_sentences


def drop_songs(drafts: Sequence[Draft]) -> None:
    """Blank out the words between musical notes, unless the transcript is of nothing but a song."""
    if not any(_NOTES.search(draft.text) for draft in drafts):
        return
    spoken: list[str] = []
    left_open = False
    for cue in _cues(drafts):
        texts, left_open = _unsung([draft.text for draft in cue], left_open)
        spoken += texts
    only_sung = not any(map(str.isalnum, "".join(spoken)))
    for draft, text in zip(drafts, spoken, strict=True):
        draft.text = _NOTES.sub(" ", draft.text) if only_sung else text


def _without_sounds(text: str, before: str, *, typed: bool) -> str:
    """`before` is the last character of the text that came earlier."""
    reached = 0

    def judged(found: re.Match[str]) -> str:
        nonlocal before, reached
        before, reached = text[reached : found.start()].rstrip()[-1:] or before, found.end()
        after = text[reached : reached + 3].lstrip()[:1]
        alone = not text[: min(found.start(), 9)].strip() and not after
        between_sentences = before in _SENTENCE_ENDS and not after.islower()
        if _is_sound(found[0], apart=between_sentences, alone=alone, typed=typed):
            return " "
        before = found[0][-1]
        return found[0]

    return _ENCLOSED.sub(judged, text)


def _is_sound(enclosed: str, *, apart: bool, alone: bool, typed: bool) -> bool:
    opener, inside = enclosed[0], enclosed[1:-1].strip()
    if opener in "%+":
        return True
    if opener == "<":
        return bool(_RECOGNISERS_MARK.fullmatch(inside)) or names_sound(inside)
    if opener == "[":
        marked = inside.startswith("_") or bool(_NOTES.match(inside)) or inside in ("?", "*")
        described = bool(_DESCRIPTION.fullmatch(inside)) and (
            apart or alone or not typed or (inside.isupper() and len(inside) > 6)
        )
        return marked or described or names_sound(inside)
    if opener == "*":
        # One word between stars is emphasis, unless it is all there is.
        described = inside.islower() and inside[-1].isalpha() and (" " in inside or not typed)
        return described if apart else names_sound(inside) and (" " in inside or inside.endswith("s"))
    return names_sound(inside) or (opener in "(（" and apart and alone and not typed)


def _drop_divided(drafts: Sequence[Draft], before: str, *, typed: bool) -> None:
    """A sound's words may lie on two lines, or each have a time of their own."""
    first = drafts[0]
    at = max(map(first.text.rfind, _CLOSERS))
    if at < 0 or first.text[at - 1 : at].strip() or _CLOSERS[first.text[at]] in first.text[at + 1 :]:
        return
    head, sound, closer = first.text[:at], first.text[at:], _CLOSERS[first.text[at]]
    for count, other in enumerate(drafts[1:], 1):
        inside, closed, tail = other.text.partition(closer)
        sound += " " + inside.strip()
        if closed:
            if not _without_sounds(sound + closed, head.rstrip()[-1:] or before, typed=typed).strip():
                first.text, other.text = head, tail
                for between in drafts[1:count]:
                    between.text = ""
            return


def _cues(drafts: Sequence[Draft]) -> Iterator[Sequence[Draft]]:
    first = 0
    for stop, draft in enumerate(drafts, 1):
        if (
            draft.ends_cue
            or draft.break_after
            or stop == len(drafts)
            or draft.speaker != drafts[stop].speaker
        ):
            yield drafts[first:stop]
            first = stop


def _unsung(texts: Sequence[str], left_open: bool) -> tuple[list[str], bool]:
    """One cue's texts without what is sung, and whether its song runs on."""
    whole = " ".join(texts).strip()
    notes = _NOTES.findall(whole)
    if len(notes) == 1 and left_open and whole.endswith(notes[0]):
        return [""] * len(texts), False
    # A run of notes with no partner only says that music plays.
    lone = len(notes) == 1 and (len(notes[0]) > 1 or whole.endswith(notes[0]))
    if not notes or lone or (len(notes) % 2 and len(whole.split()) > _LONGEST_SUNG_CUE):
        return [_NOTES.sub(" ", text) for text in texts], False
    kept, singing = [], False
    for text in texts:
        first, *parts = _NOTES.split(text)
        spoken = [] if singing else [first]
        if parts and parts[0].strip() and not first.strip():
            singing = False  # Each line of a song may open with a note of its own.
        for part in parts:
            singing = not singing
            spoken += [] if singing else [part]
        kept.append(" ".join(spoken))
    return kept, singing
