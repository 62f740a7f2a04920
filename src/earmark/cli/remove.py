"""Take recordings out of a library. The files themselves are never touched."""

from argparse import ArgumentParser, Namespace

from earmark.cli.library_shared import add_library, open_library


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="a recording, or a folder for all under it")
    add_library(parser)
    parser.add_argument(
        "--missing",
        action="store_true",
        help="only those whose file is gone; first make sure that every drive and share is mounted",
    )


def run(arguments: Namespace) -> int:
    from earmark.cli.console import say
    from earmark.formatting.display import counted, one_line

    removed = open_library(arguments).remove(*arguments.paths, missing=arguments.missing)
    for source in removed:
        print(one_line(source))
    say(f"removed {counted(len(removed), 'recording')}")
    return 0
