"""Show what a library holds, or export its results."""

import shutil
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import PurePath

from earmark.cli.library_shared import add_format, add_library, open_library, print_records, say_failures

_COLUMNS = ("source", "duration", "language", "words", "recogniser", "keyphrases")
_SHOWN_PHRASES = 6


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="only this folder or recording")
    add_library(parser)
    add_format(parser)
    add("--export", metavar="FOLDER", help="write each item's whole result into this folder")
    add(
        "--as",
        dest="export_format",
        default="json",
        type=str.lower,
        metavar="F",
        help="the format of the export: json (default), html, vtt or any other of the main job",
    )


def run(arguments: Namespace) -> int:
    from earmark.cli.console import say
    from earmark.core.clock import clock
    from earmark.formatting.display import counted, one_line

    library = open_library(arguments)
    if arguments.export:
        report = library.export(arguments.export, *arguments.paths, format=arguments.export_format)
        say(f"wrote {counted(len(report.added), 'file')} to {arguments.export}")
        return say_failures(report)
    recordings = library.recordings(*arguments.paths)
    if arguments.format != "table":
        # Ids follow the order in which workers happened to finish, so they stay out of listings.
        records = (
            {name: value for name, value in asdict(item).items() if name != "id"} for item in recordings
        )
        print_records(records, arguments.format, _COLUMNS)
        return 0
    room = shutil.get_terminal_size((120, 0)).columns - 10
    for recording in recordings:
        given = f" ({recording.name})" * (recording.name != PurePath(recording.source).name)
        print(f"{clock(recording.duration):>8}  {one_line(recording.source + given)}")
        phrases = list(recording.keyphrases[:_SHOWN_PHRASES])
        while len(phrases) > 1 and len(", ".join(phrases)) > room:
            phrases.pop()
        print(f"{'':10}{one_line(', '.join(phrases or recording.warnings))}".rstrip())
    length = sum(recording.duration or 0.0 for recording in recordings)
    in_all = f", {clock(length)} in all," if length else ""
    say(f"{counted(len(recordings), 'recording')}{in_all} in {library.path}")
    return 0
