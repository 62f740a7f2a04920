"""Add recordings and transcripts to a searchable library, and keep it up to date.

Unchanged files are skipped, and a run that is stopped goes on where it left off."""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from typing import TYPE_CHECKING

from earmark.cli.arguments import add_options
from earmark.cli.library_shared import TOP, add_library, index_options, open_library, say_failures
from earmark.cli.skipped import add_list_skipped, count_skipped, list_skipped
from earmark.core.errors import OptionError

if TYPE_CHECKING:
    from earmark.library import IndexReport

_EXAMPLES = """Each item remembers its options; one that is given other options is made again.

examples:
  earmark index lectures/                              add what is new or changed
  earmark index --rerank --exclude hosts.txt           rank again, without the audio
  earmark index --moved /mnt/old /mnt/new              follow an archive that has moved
  earmark index --catch-up                             give an older library its vectors
  earmark index /mnt/archive --scheduler tcp://hub:8786"""


def configure(parser: ArgumentParser) -> None:
    parser.usage = "earmark index PATH... [options]"
    parser.epilog = _EXAMPLES
    parser.add_argument("paths", nargs="*", metavar="PATH", help="a folder, recording or transcript")
    add_library(parser)
    add = parser.add_mutually_exclusive_group().add_argument
    add("--force", action="store_true", help="make unchanged items again too")
    add("--rerank", action="store_true", help="rank the stored words again, for PATH or the whole library")
    add("--moved", nargs=2, metavar=("OLD", "NEW"), help="point what was under folder OLD at folder NEW")
    add(
        "--catch-up",
        action="store_true",
        help="give every item that lacks them its vectors, without the audio",
    )
    parser.add_argument(
        "--encoder",
        metavar="ID",
        help="search other languages than English by meaning too, with this hub id or folder; or none",
    )
    parser.add_argument("--scheduler", metavar="ADDRESS", help="do the work on this Dask cluster")
    add_list_skipped(parser)
    add_options(parser, top=TOP)


def run(arguments: Namespace) -> int:
    from earmark.cli.console import ProgressBar, say
    from earmark.cli.gather import survey

    if arguments.moved and arguments.paths:
        raise OptionError("--moved takes the old and the new folder, and no other path")
    if arguments.catch_up and arguments.paths:
        raise OptionError("--catch-up is for the whole library, so it takes no path")
    if arguments.encoder is not None and (arguments.rerank or arguments.moved):
        raise OptionError("--encoder cannot go with --rerank or --moved")
    if not (
        arguments.paths or arguments.rerank or arguments.moved or arguments.catch_up or arguments.encoder
    ):
        raise OptionError("name a folder or file to index")
    options = index_options(arguments)
    library = open_library(arguments)
    if arguments.list_skipped:
        list_skipped(survey(arguments.paths, options.get("language")).skipped)
        return 0
    if arguments.catch_up:
        library.totals()  # A mistyped name must not make a new library.
    if arguments.moved:
        report = library.relocate(*arguments.moved)
        status = say_failures(report)
        say(_summary(report))
        return status

    said = 0
    with closing(ProgressBar(["ranking" if arguments.rerank else "indexing"], [1.0])) as bar:

        def progress(fraction: float, report: "IndexReport") -> None:
            nonlocal said
            bar.update(0, fraction)
            # A run can take days, so each failure is told when it happens.
            for failure in report.failed[said:]:
                with bar.aside():
                    say(failure)
            said = len(report.failed)

        options |= {"scheduler": arguments.scheduler, "progress": progress}
        if arguments.rerank:
            report = library.rerank(*arguments.paths, **options)
        else:
            report = library.index(
                *arguments.paths, force=arguments.force, encoder=arguments.encoder, **options
            )
    for message in (*report.failed[said:], *report.warnings):
        say(message)
    if report.missing:
        others = f" and {len(report.missing) - 1:,} more" * (len(report.missing) > 1)
        say(f"not found, but kept until 'earmark remove --missing': {report.missing[0]}{others}")
    say(_summary(report))
    count_skipped(report.skipped)
    return int(bool(report.failed))


def _summary(report: "IndexReport") -> str:
    outcomes = ("added", "updated", "moved", "unchanged", "missing", "failed")
    counts = [f"{len(sources):,} {name}" for name in outcomes if (sources := getattr(report, name))]
    counts += [f"{len(report.encoded):,} given vectors"] * bool(report.encoded)
    return ", ".join(counts) or "nothing to do"
