"""Score Extractor's shipped parameters on documents that they were not tuned on.

python benchmarks/coherence_genex.py DATA
"""

import sys
from argparse import ArgumentParser
from pathlib import Path
from statistics import fmean

from earmark.evaluation import metrics
from earmark.evaluation.datasets import read_labelled
from earmark.phrases import extractor
from earmark.phrases.extractor_parameters import TUNED, Parameters, load_parameters

sys.path.append(str(Path(__file__).parent.parent))
from recipes.extractor import in_first_half, sample


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    arguments = parser.parse_args()
    spoken, openstax, inspec, duc, kpcrowd = (
        read_labelled(arguments.data / "keyphrases" / f"{name}.jsonl.xz")
        for name in ("spoken", "openstax", "inspec", "duc2001", "kpcrowd")
    )
    held_out = {
        "spoken, other half": [document for document in spoken if not in_first_half(document)],
        "recordings' scripts": read_labelled(arguments.data / "recordings-reference" / "keyphrases.jsonl"),
        "openstax, other books": sample(
            [document for document in openstax if not in_first_half(document)], 200
        ),
        "inspec test": [document for document in inspec if document.split == "test"],
        "duc2001": duc,
        "kpcrowd test": [document for document in kpcrowd if document.split == "test"],
    }
    print("| Set | Documents | Sample | Tuned | Gain (95% interval) |\n| --- | --- | --- | --- | --- |")
    for name, documents in held_out.items():
        prepared = [extractor.Document(document.transcript) for document in documents]
        before, after = (
            [
                100
                * metrics.f1(document.keyphrases, [form.text for form, _ in ready.extract(parameters, 10)])
                for document, ready in zip(documents, prepared, strict=True)
            ]
            for parameters in (Parameters(), load_parameters(TUNED))
        )
        gain = metrics.paired_bootstrap(after, before)
        print(
            f"| {name} | {len(documents)} | {fmean(before):.1f} | {fmean(after):.1f} "
            f"| {gain.mean:+.1f} ({gain.low:+.1f} to {gain.high:+.1f}) |"
        )


if __name__ == "__main__":
    main()
