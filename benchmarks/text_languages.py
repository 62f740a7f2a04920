"""How well languages are told: python benchmarks/text_languages.py DATA_FOLDER [LOCALE_FOLDER]

The sentences are the translated messages of a Linux system's programs, in /usr/share/locale by default.
"""

import gettext
import random
import re
import sys
from pathlib import Path
from statistics import fmean

from harness import print_heading, print_row

from earmark import Transcript, Word
from earmark.evaluation.datasets import read_labelled
from earmark.text import detect_language, language_for
from earmark.text.stretches import find_stretches, stretch_codes

ONE_LANGUAGE = {
    "duc2001": "en",
    "inspec": "en",
    "spoken": "en",
    "broadcast-news-pt": "pt",
    "wikinews-fr": "fr",
}
SCRIPT = Path(__file__).parent.parent / "examples" / "solar-sail-script.txt"
TRIALS = 10


def words_of(*texts):
    return tuple(map(Word, " ".join(texts).split()))


def sentences_in(folder):
    found = []
    for path in sorted(folder.glob("LC_MESSAGES/*.mo")):
        try:
            with path.open("rb") as file:
                catalogue = gettext.GNUTranslations(file)._catalog
        except (ValueError, LookupError):
            continue
        for english, text in catalogue.items():
            is_sentence = isinstance(english, str) and len(english.split()) >= 7 and text != english
            if is_sentence and not path.name.startswith("iso_") and not re.search(r"[%<=/\\{]|--", text):
                found.append(text.replace("_", "").strip().rstrip(".") + ".")
    random.Random(0).shuffle(found)
    return found


def languages_in(locales):
    folders = {folder.name: folder for folder in sorted(locales.glob("??"))} | {"zh": locales / "zh_CN"}
    languages = {{"nb": "no"}.get(code, code): sentences_in(folder) for code, folder in folders.items()}
    return {code: said for code, said in languages.items() if len(said) >= 10 * TRIALS and code != "en"}


def passages(sentences, size):
    return [words_of(*sentences[start : start + size]) for start in range(0, size * TRIALS, size)]


def share_found(code, turn):
    """Of a turn in an English talk."""
    before, *after = SCRIPT.read_text(encoding="utf-8").split("\n\n")
    words = words_of(before) + turn + words_of(*after)
    own = range(len(words_of(before)), len(words_of(before)) + len(turn))
    stretches = [each for each in find_stretches(words, language_for("en")) if each.language.code == code]
    return sum(place in own for each in stretches for place in range(each.start, each.stop)) / len(turn)


def main(data, locales=Path("/usr/share/locale")):
    languages = languages_in(locales)
    print_heading("Task", "Languages", "Right", "Under 70%")
    for size in (1, 10):
        shares = {
            code: fmean(detect_language(Transcript(words)) == code for words in passages(said, size))
            for code, said in languages.items()
        }
        report(f"The language of {size} sentence(s)", shares)
    shares = {
        code: fmean(share_found(code, turn) for turn in passages(said, 2))
        for code, said in languages.items()
        if code in stretch_codes()
    }
    report("Two sentences in an English talk", shares)

    for name, code in ONE_LANGUAGE.items():
        texts = [each.transcript.words for each in read_labelled(data / "keyphrases" / f"{name}.jsonl.xz")]
        stretches = [each for words in texts for each in find_stretches(words, language_for(code))]
        strays = sum(each.stop - each.start for each in stretches if each.language.code != code)
        print(f"{name}: {strays} of {sum(map(len, texts)):,} words were given another language")


def report(task, shares):
    weak = " ".join(code for code, share in shares.items() if share < 0.7)
    print_row(task, len(shares), f"{fmean(shares.values()):.0%}", weak)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
