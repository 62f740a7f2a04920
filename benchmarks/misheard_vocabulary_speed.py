"""What a vocabulary costs, in processor time: python benchmarks/misheard_vocabulary_speed.py DATA [NAME]

The recording's keyphrases open each vocabulary, and the terms of the texts nearest in subject fill it up.
"""

import sys
import time
from pathlib import Path
from unittest.mock import patch

from harness import print_heading, print_row

import earmark
from earmark.recognition.whisper import Whisper
from earmark.system import files

sys.path.append(str(Path(__file__).parent.parent))
from recipes.biasing_vocabularies import keyphrases, standing_list

SIZES = (10, 1000, 10_000)


def cost(sound: Path, **options: object) -> float:
    started = time.process_time()
    earmark.extract(sound, threads=1, **options)
    return time.process_time() - started


def main(data: Path, name: str = "story-open-boat-2") -> None:
    sound = data / f"recordings/{name}.opus"
    standing = standing_list(data, files.read_text(data / f"recordings-reference/{name}.txt"), max(SIZES))
    terms = list(dict.fromkeys([*keyphrases(data, sound), *standing]))
    duration = earmark.extract(sound, threads=1).duration  # This loads the models, and caches the words.
    whole, from_cache = cost(sound, cache=False), cost(sound)
    print(f"{duration / 60:.1f} minutes: {whole:.1f} core-seconds with no vocabulary")
    print_heading("Terms", "Clips scored", "Core-seconds more", "Share of the job")
    for size in SIZES:
        with patch.object(
            Whisper, "rescore_prompted", autospec=True, side_effect=Whisper.rescore_prompted
        ) as calls:
            spent = cost(sound, vocabulary=terms[:size]) - from_cache
        print_row(len(terms[:size]), calls.call_count, f"{spent:.1f}", f"{spent / whole:.0%}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
