"""Fit the ranker, or Extractor's parameters, to your own labelled documents, for --ranker."""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

import earmark
from earmark.cli.arguments import add_recognition_options, options_from
from earmark.cli.console import ProgressBar, say
from earmark.core.errors import InputError, ModelError, OptionError, OutputError


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "sets",
        nargs="+",
        type=Path,
        metavar="SET",
        help='JSON Lines of {"id", "text", "keyphrases"}, or recordings and transcripts with NAME.key lists',
    )
    add("-o", "--output", required=True, type=Path, metavar="FILE", help="where to write the model")
    add(
        "--method",
        choices=["hybrid", "extractor"],
        default="hybrid",
        type=str.lower,
        help="(default: hybrid)",
    )
    add(
        "--reference",
        type=Path,
        metavar="PATH",
        help="the lists, if they lie elsewhere, as for earmark evaluate",
    )
    add("--split", metavar="NAME", help='only the records with this "split", such as train')
    add("--seed", type=int, default=0, metavar="N", help="the same seed gives the same model (default: 0)")
    add_recognition_options(parser)


def run(arguments: Namespace) -> int:
    from earmark.evaluation.datasets import read_labelled
    from earmark.formatting.display import counted
    from earmark.phrases import extractor_parameters

    options = options_from(arguments)
    if not 0 <= arguments.seed < 2**32:
        raise OptionError(f"--seed must be a whole number from 0 to {2**32 - 1}, not {arguments.seed}")
    _protect(arguments.output, arguments.method)
    documents = [
        replace(
            one, transcript=replace(one.transcript, language=arguments.language or one.transcript.language)
        )
        for path in arguments.sets
        for one in read_labelled(path, arguments.reference, transcribe=partial(earmark.transcribe, **options))
        if arguments.split in (None, one.split)
    ]
    if not documents:
        raise InputError(f'no record has the "split" {arguments.split!r}')
    if arguments.method == "extractor":
        from earmark.training.genex import tune

        with closing(ProgressBar(["tuning"], [1])) as bar:
            parameters = tune(documents, seed=arguments.seed, progress=partial(bar.update, 0))
        extractor_parameters.save_parameters(parameters, arguments.output)
    else:
        from earmark.training.ranker import train_ranker

        train_ranker(documents, arguments.output, seed=arguments.seed)
    flags = "--method extractor --ranker" if arguments.method == "extractor" else "--ranker"
    say(f"learned from {counted(len(documents), 'document')}; use it with {flags} {arguments.output}")
    return 0


def _protect(output: Path, method: str) -> None:
    """Replace only an earlier model, never the user's labels or any other file."""
    from earmark.phrases.extractor_parameters import load_parameters
    from earmark.phrases.ranker import FeatureVersionError, load_ranker

    if output.is_dir() or (output.is_file() and output.stat().st_size):
        try:
            (load_parameters if method == "extractor" else load_ranker)(output)
        except FeatureVersionError:
            return
        except ModelError as error:
            raise OutputError(
                f"{output}: exists and is no {method} model to replace: name a new file"
            ) from error
