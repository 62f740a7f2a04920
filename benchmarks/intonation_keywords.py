"""How often the words that tones mark are labelled keywords, and the paper's Table II.

    python benchmarks/intonation_keywords.py DATA [TRANSCRIPTS]

DATA holds recordings/ and recordings-reference/. TRANSCRIPTS holds a NAME.json for each recording, to
save recognising them. Needs `pip install yake`.
"""

import sys
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import yake

import earmark
from earmark.audio import decode_blocks
from earmark.evaluation.datasets import read_keyword_lists
from earmark.evaluation.intonation_overlap import overlaps
from earmark.evaluation.metrics import f1, keywords
from earmark.intonation import annotate, find_moves, listen, rank
from earmark.intonation.marks import map_moves
from earmark.phrases import extractor
from earmark.text import tokenize
from earmark.transcripts import read_transcript

TOP = 10


def main(data: Path, transcripts: Path | None) -> None:
    paths = sorted(data.glob("recordings/*"))
    references = read_keyword_lists(data / "recordings-reference/keyphrases.jsonl", [p.stem for p in paths])
    shares: dict[str, list[tuple[int, int]]] = defaultdict(list)
    columns: dict[str, Counter[str]] = defaultdict(Counter)
    scores: dict[str, list[float]] = defaultdict(list)
    for path, reference in zip(paths, references, strict=True):
        heard = (
            read_transcript(transcripts / f"{path.stem}.json") if transcripts else earmark.transcribe(path)
        )
        intonation = listen(decode_blocks(path))
        transcript = annotate(heard, intonation)
        tokens = tokenize(transcript)
        content = [at for at, token in enumerate(tokens) if not token.is_stop]
        marks = list(map_moves(transcript, tokens, find_moves(intonation), 0.3))
        marked = {at for mark in marks for at in range(mark.start, mark.end)}
        prominent = sorted(content, key=lambda at: -(transcript.words[tokens[at].word].prominence or 0))
        lists = {
            "reference": reference,
            "tone-moves": [phrase.text for phrase in rank(transcript, intonation, TOP, tolerance=0.3)],
            "extractor": [phrase.text for phrase in extractor.rank(transcript, TOP)],
            "YAKE": [text for text, _ in yake.KeywordExtractor(top=TOP).extract_keywords(transcript.text)],
        }
        said = [stem for at in content for stem in keywords([tokens[at].text])]
        groups = {
            "content words, every time said": said,
            "content words, each once": set(said),
            "words of the top ten": keywords(lists["tone-moves"]),
            "the ten commonest content words": [stem for stem, _ in Counter(said).most_common(TOP)],
            "content words under a move": [
                stem for at in content if at in marked for stem in keywords([tokens[at].text])
            ],
            "the most prominent fifth": [
                stem for at in prominent[: len(content) // 5] for stem in keywords([tokens[at].text])
            ],
        }
        labelled = keywords(reference)
        for name, group in groups.items():
            shares[name].append((sum(stem in labelled for stem in group), len(group)))
        for column in (path.stem.partition("-")[0], "all"):
            columns[column].update(overlaps(lists))
        lists["intonation"] = [phrase.text for phrase in rank(transcript, intonation, TOP)]
        for name in list(lists)[1:]:
            scores[name].append(f1(reference, lists[name]))

    draws = np.random.default_rng(0).integers(len(paths), size=(2000, len(paths)))
    base = np.array(shares["content words, every time said"])
    for name, counts in shares.items():
        rate = np.divide(*np.sum(counts, axis=0))
        ratios = np.divide(*np.array(counts)[draws].sum(axis=1).T) / np.divide(*base[draws].sum(axis=1).T)
        low, high = np.percentile(ratios, [2.5, 97.5])
        print(
            f"{name:34}{rate:6.1%} labelled, x{rate / np.divide(*base.sum(0)):.2f} ({low:.2f} to {high:.2f})"
        )
    top, said_at_large = (np.sum(counts[1::2], axis=0) for counts in (shares["words of the top ten"], base))
    print(f"top ten on the held-out recordings: x{np.divide(*top) / np.divide(*said_at_large):.2f}")
    print("F1@10:", ", ".join(f"{name} {100 * np.mean(values):.1f}" for name, values in scores.items()))
    names = sorted(columns, key=lambda name: name == "all")
    print(f"{'':24}", *(f"{name:>6}" for name in names))
    for row in columns["all"]:
        print(f"{row:24}", *(f"{columns[name][row]:6}" for name in names))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]) if len(sys.argv) > 2 else None)
