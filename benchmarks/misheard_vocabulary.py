"""What a vocabulary does to recognition: python benchmarks/misheard_vocabulary.py DATA_FOLDER [RECORDING...]

A RECORDING is the name of one in the data, or a WAV file with its script beside it as a .txt file.
A recording's own terms are its script's names and jargon: every word that the background corpus has under
100 times and that has a capital or is said twice, and its labelled keyphrases. The unrelated vocabulary is
the same for all: a hundred key terms of textbooks and fifty names from the news that no script holds.
"""

import random
import re
import sys
import time
from collections import Counter
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from earmark.coherence import load_background
from earmark.evaluation.metrics import Rate, stems, word_errors
from earmark.system import files
from earmark.text import language_for

sys.path.append(str(Path(__file__).parent.parent))
from recipes.misheard_data import AD_LIBBED, normalised, recognise

RARE = 100


def rare_terms(script: str) -> list[str]:
    background = load_background()
    assert background is not None
    words = re.findall(r"(?<![\w'’])[^\W\d_]{3,}(?![\w'’])", script)
    counts = Counter(map(str.lower, words))
    return [
        word
        for word in dict.fromkeys(words)
        if max(map(background.count, (word.lower(), normalised(word)))) < RARE
        and not language_for("en").is_stop(word)
        and (counts[word.lower()] > 1 if word.islower() else word.lower() not in words)
    ]


def unrelated_terms(data: Path, scripts: list[str]) -> list[str]:
    said = set(stems(" ".join(scripts)))
    terms = []
    for name, count in (("openstax", 100), ("kpcrowd", 50)):
        rows = list(files.read_json_lines(data / "keyphrases" / f"{name}.jsonl.xz"))
        if name == "openstax":
            found = {phrase for row in rows for phrase in row["keyphrases"]}
        else:
            found = {word for row in rows[::10] for word in rare_terms(row["text"]) if word.istitle()}
        terms += random.Random(0).sample(
            sorted(term for term in found if said.isdisjoint(stems(term))), count
        )
    return terms


def spelt_right(script: str, heard: str, terms: list[str]) -> Rate:
    """Mentions in the script whose every word is matched at that place in the transcript."""
    said, written = stems(normalised(script)), stems(normalised(heard))
    blocks = Levenshtein.opcodes(said, written)
    matched = {
        place for block in blocks if block.tag == "equal" for place in range(block.src_start, block.src_end)
    }
    mentions = [
        range(start, start + len(term))
        for term in {stems(normalised(term)) for term in terms}
        for start in range(len(said))
        if said[start : start + len(term)] == term
    ]
    return Rate(sum(matched.issuperset(mention) for mention in mentions), len(mentions))


def main(data: Path, names: list[str]) -> None:
    references = data / "recordings-reference"
    labels = {row["id"]: row["keyphrases"] for row in files.read_json_lines(references / "keyphrases.jsonl")}
    paths = [path for path in sorted((data / "recordings").iterdir()) if path.stem != AD_LIBBED]
    scripts = {path: files.read_text(references / f"{path.stem}.txt") for path in paths}
    unrelated = unrelated_terms(data, list(scripts.values()))
    totals: dict[tuple[str, str], Rate] = {}
    chosen = {path: script for path, script in scripts.items() if not names or path.stem in names}
    chosen |= {path: files.read_text(path.with_suffix(".txt")) for path in map(Path, names) if path.is_file()}
    for path, script in chosen.items():
        rare = rare_terms(script)
        own = [*labels.get(path.stem, ()), *rare]
        unsaid = [term for term in unrelated if set(stems(script)).isdisjoint(stems(term))]
        for kind, vocabulary in (("none", []), ("own", own), ("unrelated", unsaid)):
            started = time.process_time()
            [heard] = recognise([path], vocabulary=vocabulary)
            rates = {
                "terms right": spelt_right(script, heard.text, own),
                "rare terms right": spelt_right(script, heard.text, rare),
                "WER": word_errors(normalised(script), normalised(heard.text)),
                "respelt": Rate(sum(bool(word.heard) for word in heard.words), len(heard.words)),
            }
            counts = ", ".join(f"{name} {rate.count}/{rate.total}" for name, rate in rates.items())
            print(
                f"{path.stem}, {kind}: {counts}, {time.process_time() - started:.1f} core-seconds", flush=True
            )
            for name, rate in rates.items():
                totals[kind, name] = totals.get((kind, name), Rate()) + rate
    for (kind, name), rate in totals.items():
        print(f"vocabulary {kind}: {name} {rate.percent:.2f}% of {rate.total}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
