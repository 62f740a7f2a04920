"""Let the words decide a transcript's language, and part the two languages of bilingual captions."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache

from earmark.core.records import Transcript, Word
from earmark.transcripts.values import Draft

_KNOWN_BY_SCRIPT = ("zh", "yue", "ja", "ko", "th")
_SAMPLE = 600
_FEWEST_WORDS = 12
# Running text draws a third or more of its words from its own language's stop words.
_LEAST_SHARE = 0.2
_FITTING_SHARE = 0.25
_MOST_SHARED = 0.3


def true_language(transcript: Transcript) -> str | None:
    """The stated language, unless the words are clearly in another: a translation, or a tool's default."""
    from earmark.text import detect_language, language_for

    stated = transcript.language
    if stated is None or not transcript.words:
        return stated
    sample = transcript.words[:: len(transcript.words) // _SAMPLE + 1]
    words = [word.text.strip(".,;:!?¿¡\"'“”") for word in sample]

    def share(code: str) -> float:
        return sum(map(language_for(code).is_stop, words)) / len(words)

    if share(stated) >= _FITTING_SHARE:
        return stated
    found = detect_language(Transcript(transcript.words))
    if found in _KNOWN_BY_SCRIPT:
        return found if stated not in _KNOWN_BY_SCRIPT and _script(" ".join(words)) != "LATIN" else stated
    # A language with no word list would always lose to its nearest relative.
    comparable = language_for(stated).stop_words or found == "en"
    clear = len(words) >= _FEWEST_WORDS and share(found) >= max(_LEAST_SHARE, 2 * share(stated))
    return found if comparable and clear else stated


def by_language(cues: Sequence[list[Draft]]) -> list[Sequence[list[Draft]]]:
    """Each cue's lines as one track, or as two if most cues hold a text and its translation."""
    stacked = [lines for lines in cues if len(lines) > 1]
    enough = max(2, 0.6 * sum(map(bool, cues)))
    if len(stacked) < enough:
        return [cues]
    sample = stacked[:: len(stacked) // _SAMPLE + 1]
    scripts = Counter((_script(lines[0].text), _script(lines[-1].text)) for lines in sample)
    (upper, lower), count = scripts.most_common(1)[0]
    if upper != lower and count >= 0.6 * len(sample):
        cuts = [next((at for at, line in enumerate(c) if _script(line.text) == lower), len(c)) for c in cues]
    elif _differ([lines[0] for lines in sample], [lines[-1] for lines in sample]):
        cuts = [(len(lines) + 1) // 2 for lines in cues]
    else:
        return [cues]
    return [
        [lines[:cut] for lines, cut in zip(cues, cuts, strict=True)],
        [lines[cut:] for lines, cut in zip(cues, cuts, strict=True)],
    ]


def _differ(upper: Sequence[Draft], lower: Sequence[Draft]) -> bool:
    sides = [tuple(Word(text) for line in lines for text in line.text.split()) for lines in (upper, lower)]
    # The detector is slow to load. A translation is about as long as its text, and shares few words with it.
    known = {word.text.lower() for word in sides[1]}
    shared = sum(word.text.lower() in known for word in sides[0])
    shorter, longer = sorted(map(len, sides))
    if shared > _MOST_SHARED * len(sides[0]) or shorter < max(_FEWEST_WORDS, 0.6 * longer):
        return False
    from earmark.text import detect_language

    first, second = (detect_language(Transcript(words)) for words in sides)
    return (
        first != second
        and true_language(Transcript(sides[0], second)) == first
        and true_language(Transcript(sides[1], first)) == second
    )


def _script(text: str) -> str:
    """Latin words turn up in every other script, so a fair share of another one decides."""
    counts = Counter(_letter_script(letter) for letter in text if letter.isalpha())
    latin = counts.pop("LATIN", 0)
    return counts.most_common(1)[0][0] if counts.total() > latin / 4 else "LATIN"


@cache
def _letter_script(letter: str) -> str:
    name = unicodedata.name(letter, "LATIN").partition(" ")[0]
    return "CJK" if name.startswith(("HIRAGANA", "KATAKANA")) else name
