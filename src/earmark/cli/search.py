"""Find the moments in a library where something is talked about."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from earmark.cli.library_shared import add_format, add_library, open_library, print_records
from earmark.core.errors import OptionError

if TYPE_CHECKING:
    from earmark.library import Hit

_EXAMPLES = """examples:
  earmark search solar sails                   moments, best first
  earmark search --phrases                     what the library is about
  earmark search --related lectures/week3.mp3  recordings on the same topics"""


def configure(parser: ArgumentParser) -> None:
    parser.usage = "earmark search QUERY [options]"
    parser.epilog = _EXAMPLES
    parser.add_argument("query", nargs="*", metavar="QUERY", help="plain words; none is an operator")
    add_library(parser)
    add_format(parser)
    parser.add_argument(
        "-n", "--top", "--limit", type=int, default=20, metavar="N", help="how many to show (default: 20)"
    )
    add = parser.add_mutually_exclusive_group().add_argument
    add("--phrases", action="store_true", help="list the library's top phrases instead")
    add("--related", metavar="PATH", help="list the recordings most like this one instead")


def run(arguments: Namespace) -> int:
    from earmark.cli.console import say
    from earmark.formatting.display import counted, one_line

    if bool(arguments.query) == (arguments.phrases or arguments.related is not None):
        raise OptionError("give one of a query, --phrases and --related")
    library = open_library(arguments)
    found: list[Any]
    if arguments.phrases:
        found = library.phrases(limit=arguments.top)
        columns = ["text", "score", "recordings", "mentions"]
        widest = max((len(phrase.text) for phrase in found), default=0)
        lines = [
            f"{one_line(phrase.text):<{widest}}  "
            f"{counted(phrase.recordings, 'recording')}, {counted(phrase.mentions, 'mention')}"
            for phrase in found
        ]
    elif arguments.related is not None:
        found = library.related(arguments.related, limit=arguments.top)
        columns = ["source", "score", "keyphrases"]
        lines = [f"{one_line(other.source)}\n  {one_line(', '.join(other.keyphrases))}" for other in found]
    else:
        found = library.search(" ".join(arguments.query), limit=arguments.top)
        columns = ["source", "start", "end", "text", "match", "keyphrase"]
        lines = list(map(_shown, found))
    if arguments.format != "table":
        print_records(
            ({name: asdict(one)[name] for name in columns} for one in found), arguments.format, columns
        )
    elif lines:
        print(*lines, sep="\n")
    else:
        say("nothing found")
    return 0


def _shown(hit: "Hit") -> str:
    from earmark.cli.console import wants_colour
    from earmark.core.clock import clock
    from earmark.formatting.display import one_line

    bold, dim, plain = ("\x1b[1;33m", "\x1b[2m", "\x1b[0m") if wants_colour() else ("", "", "")
    text = "".join(
        bold + one_line(piece) + plain if marked else one_line(piece) for piece, marked in hit.pieces()
    )
    note = f"  {dim}({one_line(hit.note)}){plain}" if hit.note else ""
    return f"{clock(hit.start):>8}  {dim}{one_line(hit.source)}{plain}{note}\n{'':10}{text}"
