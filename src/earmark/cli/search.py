"""Find the moments in a library where something is talked about, or a question is answered."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from earmark.cli.library_shared import add_format, add_library, open_library, print_records
from earmark.core.errors import OptionError

if TYPE_CHECKING:
    from earmark.library import Hit

_EXAMPLES = """examples:
  earmark search solar sails                   moments, best first
  earmark search why did the launch slip?      or ask a question
  earmark search '"solar sail"' fuel           with exactly the words in quotes
  earmark search budget --speaker Ann --since 2024-03
  earmark search --phrases                     what the library is about
  earmark search --related lectures/week3.mp3  recordings on the same topics"""


def configure(parser: ArgumentParser) -> None:
    parser.usage = "earmark search QUERY [options]"
    parser.epilog = _EXAMPLES
    parser.add_argument("query", nargs="*", metavar="QUERY", help="plain words, or a question")
    add_library(parser)
    add_format(parser)
    parser.add_argument(
        "-n", "--top", "--limit", type=int, default=20, metavar="N", help="how many to show (default: 20)"
    )
    add = parser.add_argument
    add("--speaker", metavar="NAME", help="only what this person says")
    add("--folder", metavar="PATH", help="only recordings in this folder")
    add("--since", metavar="DATE", help="only recordings of this date or later: 2024, 2024-03 or 2024-03-05")
    add("--until", metavar="DATE", help="only recordings of this date or earlier")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--phrases", action="store_true", help="list the library's top phrases instead")
    add("--related", metavar="PATH", help="list the recordings most like this one instead")


def run(arguments: Namespace) -> int:
    from earmark.cli.console import say
    from earmark.formatting.display import counted, one_line

    if bool(arguments.query) == (arguments.phrases or arguments.related is not None):
        raise OptionError("give one of a query, --phrases and --related")
    filters = {name: getattr(arguments, name) for name in ("speaker", "folder", "since", "until")}
    if not arguments.query and (given := [name for name, value in filters.items() if value is not None]):
        raise OptionError(f"--{given[0]} narrows a search, so it needs a query")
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
        found = library.search(" ".join(arguments.query), limit=arguments.top, **filters)
        columns = ["source", "start", "end", "text", "match", "keyphrase", "speaker", "section", "why"]
        columns += ["opening_speaker"]
        lines = list(map(_shown, found))
    if arguments.format != "table":
        print_records(
            ({name: asdict(one)[name] for name in columns} for one in found), arguments.format, columns
        )
    elif lines:
        print(*lines, sep="\n")
    else:
        say("nothing found")
    if not arguments.phrases and (behind := library.unencoded()):
        say(
            f"{counted(behind, 'recording')} searched by words alone; 'earmark index --catch-up' adds meaning"
        )
    return 0


def _shown(hit: "Hit") -> str:
    from earmark.cli.console import wants_colour
    from earmark.core.clock import clock
    from earmark.formatting.display import one_line

    bold, dim, plain = ("\x1b[1;33m", "\x1b[2m", "\x1b[0m") if wants_colour() else ("", "", "")
    text = "".join(
        bold + one_line(piece) + plain if marked else one_line(piece) for piece, marked in hit.pieces()
    )
    place = " › ".join(map(one_line, filter(None, (hit.source, hit.section))))
    speaker = f"{one_line(hit.opening_speaker)}: " if hit.opening_speaker else ""
    return f"{clock(hit.start):>8}  {dim}{place}  ({one_line(hit.why)}){plain}\n{'':10}{speaker}{text}"
