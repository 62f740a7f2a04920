"""Leave out the headers, footers, headings and notices around a timed text, which nobody said."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from earmark.transcripts.speakers import is_name, opening_label

_HEADING_OR_RULE = re.compile(r"^(?:#{1,6} (?![^:\n]{1,50}:).*|[-=_*~ ]{3,})$", re.MULTILINE)
# A turn's first line was said, whatever it says.
_NOTICE = re.compile(
    r"\n(?:page \d+(?: of \d+)?|(?P<name>.{1,80}) "
    r"(?:(?:started|stopped) (?:the )?(?:transcription|recording)|(?:joined|left) the meeting))$",
    re.IGNORECASE | re.MULTILINE,
)
_ABOUT_THE_FILE = re.compile(
    r"trans[ck]ri|\b(?:generated|exported|downloaded|powered|captions?|subtitles) (?:by|with|from|on|using)\b"
    r"|https?://|www\.|©|copyright|rights reserved|\b(?:meeting|recording|call) ended|^\W*end of\b"
    r"|^[\w.-]+\.[a-z]\w+$",
    re.IGNORECASE,
)
_SPOKEN_BY_SOMEONE = re.compile(r"\b(?:I|we|you|me|my|our|let's|thanks?)\b", re.IGNORECASE)
_SENTENCE_ENDS = (".", "?", "!", "…", '."', ".”", "。", "？", "！", "]")
_FASTEST = 5
_LONGEST_FOOTER = 600


def without_asides(text: str) -> str:
    def judged(notice: re.Match[str]) -> str:
        name = notice["name"]
        return "\n" if name is None or (":" not in name and is_name(name)) else notice[0]

    return _HEADING_OR_RULE.sub("", _NOTICE.sub(judged, text)).strip()


def is_about_the_file(line: str) -> bool:
    return bool(_ABOUT_THE_FILE.search(line)) and not _SPOKEN_BY_SOMEONE.search(line)


def spoken_header(header: str, names: Collection[str], time: float, *, runs_on: bool) -> str:
    """What was said before the first time: turns of known speakers, or sentences that there is time for.

    The header's last line `runs_on` if the first time stands inside a sentence.
    """
    lines = header.split("\n")
    labels = [(opening_label(line) or "").casefold() for line in lines]
    uses = Counter(labels)
    for index, (line, label) in enumerate(zip(lines, labels, strict=True)):
        # A list of those present may have the form "Ann: Chair" too.
        is_speech = line.endswith(_SENTENCE_ENDS) or len(line) > 60
        if label and is_speech and (label in names or uses[label] > 1):
            return "\n".join(lines[index:])
    first = len(lines) - runs_on
    while first and not (lines[first - 1] and _is_heading(lines[first - 1], lines[first : first + 1])):
        first -= 1
    said = "\n".join(lines[first:]).strip()
    return said if len(said.split()) <= _FASTEST * time else lines[-1] * runs_on


def without_footer(turns: Sequence[str], names: Collection[str]) -> str:
    """The last turn, up to where it no longer has the shape of the others or speaks of the file itself."""
    *others, last = turns
    more_lines = any("\n" in without_asides(turn) for turn in others)
    more_paragraphs = any("\n\n" in without_asides(turn) for turn in others)
    punctuated = sum(turn.endswith(_SENTENCE_ENDS) for turn in others) > 0.8 * len(others)
    lines = last.split("\n")
    left = len(last)
    for index in range(1, len(lines)):
        line, apart = lines[index], not lines[index - 1]
        left -= len(lines[index - 1]) + 1
        if not line or left > _LONGEST_FOOTER or _has_speaker(lines[index:], names):
            continue
        unlike_the_others = len(others) > 2 and not (more_paragraphs if apart else more_lines)
        unfinished = punctuated and not lines[-1].endswith(_SENTENCE_ENDS) and len(line.split()) <= 20
        after_sentence = apart or lines[index - 1].endswith(_SENTENCE_ENDS)
        reads_on = not apart and (line[0].islower() or line.endswith(_SENTENCE_ENDS))
        is_credit = is_about_the_file(line) and not reads_on and (after_sentence or not more_lines)
        if is_credit or (unlike_the_others and apart and unfinished):
            return "\n".join(lines[:index])
    return last


def _has_speaker(lines: Sequence[str], names: Collection[str]) -> bool:
    return any((opening_label(line) or "").casefold() in names for line in lines)


def _is_heading(line: str, following: Sequence[str]) -> bool:
    """Neither a sentence, nor a wrapped part of one."""
    if is_about_the_file(line):
        return True
    wrapped = len(line) > 40 and bool(following and following[0]) and not opening_label(line)
    long = len(line.split()) > 20
    return not (line.endswith((*_SENTENCE_ENDS, ",")) or wrapped or line[0].islower() or long)
