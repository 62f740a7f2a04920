"""The `earmark` command: picks a subcommand and turns errors into one line and an exit status."""

import sys
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

from earmark.cli.console import prepare_streams, say
from earmark.cli.stopping import Stopped, orderly_stop
from earmark.core.errors import EarmarkError, OptionError
from earmark.core.version import VERSION
from earmark.system.cores import tune_process

# Each names a module here with `configure(parser)` and `run(arguments) -> int`.
COMMANDS = {
    "transcribe": "write the words only",
    "tones": "find the tones of speech, with no recogniser",
    "index": "add recordings to a searchable library",
    "search": "find the moments where something is talked about",
    "list": "show what a library holds",
    "correct": "fix words and name speakers in a library",
    "remove": "take recordings out of a library",
    "serve": "browse and search a library in the browser",
    "evaluate": "measure results with the two papers' metrics",
    "background": "build word statistics from your own corpus",
    "train": "fit the extractor or the ranker to your own labels",
    "cache": "show or clear what Earmark has cached",
}


def main(argv: Sequence[str] | None = None) -> int:
    tune_process()
    words = [*(sys.argv[1:] if argv is None else argv)]  # Here `list` may name the subcommand's module.
    name = words.pop(0) if words and words[0] in COMMANDS else None
    command = import_module(f"earmark.cli.{name or 'extract'}")
    parser = ArgumentParser(
        prog=f"earmark {name}" if name else "earmark",
        description=command.__doc__,
        formatter_class=RawDescriptionHelpFormatter,
    )
    command.configure(parser)
    if name is None:
        parser.add_argument("--version", action="version", version=f"earmark {VERSION}")
        listing = "\n".join(f"  earmark {other:<12}{summary}" for other, summary in COMMANDS.items())
        parser.epilog = f"{parser.epilog or ''}\n\nother commands, each with its own --help:\n{listing}"
    # Inputs may follow flags, though argparse cannot allow that with subcommands, and then forgets a "--".
    in_order = name in ("evaluate", "background") or "--" in words
    parse = parser.parse_args if in_order else parser.parse_intermixed_args
    prepare_streams()
    try:
        with orderly_stop():
            status: int = command.run(parse(words))
            sys.stdout.flush()
    except BrokenPipeError:
        return 141
    except EarmarkError as error:
        say(error)
        return 2 if isinstance(error, OptionError) else 1
    except OSError as error:
        say(": ".join(str(part) for part in (error.filename, error.strerror or error) if part))
        return 1
    except Stopped as stop:
        with suppress(OSError):  # The terminal may be gone.
            say(stop)
        return stop.status
    except KeyboardInterrupt:
        say("interrupted")
        return 130
    return status
