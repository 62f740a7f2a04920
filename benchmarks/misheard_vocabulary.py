"""What a vocabulary does to recognition: python benchmarks/misheard_vocabulary.py DATA SPEECH [MODEL]

SPEECH is WORK/misheard, which `python -m recipes DATA biasing` fills. Only held-out recordings and synthetic
readings are scored, which set no weight. The first run makes 16 of the readings, and needs `piper-tts`.
A recording's own terms are its script's names and jargon: every word that the background corpus has under
100 times and that has a capital or is said twice, and its labelled keyphrases. A standing list holds the
terms of the labelled texts that are nearest in subject. Near misses are ten words that are never said, but
sound much like one of the script's. The unrelated vocabulary is the same for all: a hundred key terms of
textbooks and fifty names from the news that no script holds.
"""

import random
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from earmark.audio import Recording
from earmark.coherence import load_background
from earmark.core.records import Transcript
from earmark.evaluation.metrics import Rate, stems, word_errors
from earmark.pipeline import analysis
from earmark.pipeline.heard import Heard
from earmark.pipeline.options import Options
from earmark.system import files
from earmark.text import language_for

sys.path.append(str(Path(__file__).parent.parent))
from recipes import misheard_data as material
from recipes.biasing_speech import InBatches, held_out_readings
from recipes.biasing_vocabularies import keyphrases, standing_list, unsaid_sound_alikes
from recipes.misheard_data import normalised

RARE = 100
NEAR_MISSES, NEAR = 10, 0.93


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


def near_misses(script: str) -> list[str]:
    nearest = unsaid_sound_alikes(script, shortest=4, least_likeness=NEAR)
    return random.Random(0).sample(nearest, min(len(nearest), NEAR_MISSES))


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


def wrongly_respelt(script: str, transcript: Transcript) -> Rate:
    """Of the words that were respelt, those that match nothing at that place in the script."""
    owned = [
        (place, stem) for place, word in enumerate(transcript.words) for stem in stems(normalised(word.text))
    ]
    blocks = Levenshtein.opcodes([stem for _, stem in owned], stems(normalised(script)))
    matched = {
        place for one in blocks if one.tag == "equal" for place, _ in owned[one.src_start : one.src_end]
    }
    respelt = {place for place, word in enumerate(transcript.words) if word.heard}
    return Rate(len(respelt - matched), len(respelt))


def judge(name: str, scripts: dict[Path, Path], data: Path, speech: Path, model: str) -> None:
    unrelated = unrelated_terms(data, list(map(files.read_text, material.clean_recordings(data).values())))
    scripts = {
        path: one for path, one in scripts.items() if material.is_held_out(path.name.partition(".")[0])
    }
    totals: dict[str, dict[str, Rate]] = defaultdict(dict)
    for document in material.heard_by(model, scripts, speech):
        script = files.read_text(scripts[document.media])
        rare, said = rare_terms(script), set(stems(script))
        own = [*keyphrases(data, document.media), *rare]
        vocabularies = {
            "none": [],
            "own": own,
            "own and 1,000 standing": [*own, *standing_list(data, script, 1000)],
            "own and near misses": [*own, *near_misses(script)],
            "unrelated": [term for term in unrelated if said.isdisjoint(stems(term))],
        }
        job = analysis.Analysis.of(
            Heard(document.recognised, Recording(document.media), recogniser=InBatches(model))
        )
        for kind, vocabulary in vocabularies.items():
            heard = analysis.apply_vocabulary(Options(vocabulary=vocabulary), job).transcript
            rates = {
                "terms right": spelt_right(script, heard.text, own),
                "rare terms right": spelt_right(script, heard.text, rare),
                "WER": word_errors(normalised(script), normalised(heard.text)),
                "wrongly respelt": wrongly_respelt(script, heard),
            }
            show(f"  {document.id}, {kind}", rates)
            totals[kind] |= {label: totals[kind].get(label, Rate()) + rate for label, rate in rates.items()}
    for kind, total in totals.items():
        show(f"{len(scripts)} {name}, vocabulary {kind}", total)


def show(name: str, rates: dict[str, Rate]) -> None:
    figures = (
        f"{label} {rate.percent or 0:.2f}% ({rate.count}/{rate.total})" for label, rate in rates.items()
    )
    print(f"{name}: {', '.join(figures)}", flush=True)


def main(data: Path, speech: Path, model: str = material.WHISPER) -> None:
    judge("recordings", material.clean_recordings(data), data, speech, model)
    judge("readings", material.clean_readings(speech / "synthetic"), data, speech, model)
    judge(
        "readings in accents", material.clean_readings(held_out_readings(data, speech)), data, speech, model
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), *sys.argv[3:])
