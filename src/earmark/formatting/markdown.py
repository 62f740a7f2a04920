"""Users' text inside Markdown."""

import re

from earmark.formatting.display import one_line

# Notes are also pasted as they are, so a sign is escaped only where it could mean something.
_MARKUP = re.compile(
    r"""[\\`*_\[\]<>|~$]
    | &(?=\#?\w+;)              # an entity
    | :(?=//) | (?<=www)\.      # an address that would become a link
    | ^[-+\#=] | \#(?=\#*$)     # a list, a rule, or either end of a heading
    """,
    re.VERBOSE,
)
_NUMBERED = re.compile(r"^(\d+)([.)](?: |$))")


def escaped(text: str) -> str:
    """One line that shows as it was written, in CommonMark and on GitHub."""
    return _NUMBERED.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", " ".join(one_line(text).split())))
