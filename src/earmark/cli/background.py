"""Build word statistics from your own corpus, for --background."""

import math
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from tempfile import gettempdir

from earmark.cli.console import ProgressBar, say
from earmark.cli.skipped import add_list_skipped, count_skipped, list_skipped
from earmark.core.errors import InputError, ModelError, OptionError, OutputError
from earmark.core.language_codes import chosen_language
from earmark.system.writing import writing_to

_LANGUAGE_SAMPLE = 20


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    summary = "count the words and pairs of a corpus"
    build = actions.add_parser("build", help=summary, description=summary)
    add = build.add_argument
    add(
        "corpus",
        nargs="+",
        metavar="PATH",
        help='text, transcripts or JSON Lines of {"text"}, plain or compressed, or folders of them',
    )
    add("-o", "--output", required=True, type=Path, metavar="FILE", help="where to write the model")
    add("--add", action="store_true", help="add the corpus to the English model that comes with Earmark")
    add("--language", metavar="CODE", help="such as en or de (default: detected)")
    add(
        "--credit",
        action="append",
        default=[],
        metavar="TEXT",
        help="a source to name in the file (repeatable)",
    )
    add("--scale", type=float, default=1.0, metavar="X", help="keep X times as many rare words and pairs")
    add("--threads", type=int, metavar="N", help="how many cores to use (default: all)")
    add("--scheduler", metavar="ADDRESS", help="read the words on this Dask cluster")
    add_list_skipped(build)


def run(arguments: Namespace) -> int:
    from earmark import text, transcripts
    from earmark.cli.gather import survey
    from earmark.coherence.background import load_background
    from earmark.coherence.build import build_background
    from earmark.coherence.corpus import corpus_files, read_corpus
    from earmark.coherence.storage import read_counts, write_counts
    from earmark.formatting.display import counted
    from earmark.inputs import Skipped, never_read

    output: Path = arguments.output
    given_language = arguments.language and chosen_language(arguments.language)
    if not 0 < arguments.scale < math.inf:
        raise OptionError(f"--scale must be a number above 0, not {arguments.scale}")
    if arguments.threads is not None and arguments.threads < 1:
        raise OptionError(f"--threads must be a whole number from 1 up, not {arguments.threads}")
    if output.is_dir() or (output.is_file() and output.stat().st_size):
        try:
            read_counts(output)
        except ModelError as error:
            raise OutputError(
                f"{output}: exists and is no background model to replace: name a new file"
            ) from error
    found = corpus_files(arguments.corpus)
    seen = survey(arguments.corpus)
    recordings = [Skipped(item.media, "is a recording, not text") for item in seen.items if item.media]
    skipped = never_read(seen.skipped + recordings, found)
    if arguments.list_skipped:
        list_skipped(skipped)
        return 0
    bar = ProgressBar(["reading", "counting pairs"], [1, 1])
    failed = []

    def skip(error: InputError) -> None:
        failed.append(error)
        with bar.aside():
            say(f"skipped {error}")

    def texts() -> Iterator[str]:
        numbers = {path: number for number, path in enumerate(found)}
        for path, content in read_corpus(found, skip):
            bar.update(0, numbers[path] / len(found))
            yield content

    with closing(bar), writing_to(f"the working files in {gettempdir()}"):
        stream = texts()
        if not (first := list(islice(stream, _LANGUAGE_SAMPLE))):
            raise InputError(f"{', '.join(arguments.corpus)}: holds no text")
        sample = transcripts.from_text("\n".join(content[:5000] for content in first))
        # Jargon can hide a text's language, and only English can be added to.
        language = given_language or text.detect_language(sample)
        if language == "und" and not arguments.add:
            raise InputError("the corpus's language is not clear: name it with --language")
        model = build_background(
            chain(first, stream),
            "en" if language == "und" else language,
            base=load_background() if arguments.add else None,
            sources=arguments.credit,
            scale=arguments.scale,
            scheduler=arguments.scheduler,
            processes=arguments.threads,
            progress=lambda done: bar.update(1, done),
        )
    stored = model.stored
    write_counts(stored, output)
    sizes = (
        counted(stored.words, "word"),
        counted(len(stored.stems), "stem"),
        counted(len(stored.columns) // 2, "pair"),
    )
    say(f"wrote {output} ({stored.language}: {', '.join(sizes)})")
    count_skipped(skipped)
    return 1 if failed else 0
