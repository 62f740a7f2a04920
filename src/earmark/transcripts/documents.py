"""Reduce Markdown, Word files and web pages to lines of text.

A heading starts with "# ", a table's cells are parted by tabs, and an empty line ends a paragraph.
"""

import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from earmark.core.errors import InputError
from earmark.transcripts.sounds import names_sound

if TYPE_CHECKING:
    from markdown_it.token import Token

MAX_UNPACKED_BYTES = 2**28
# Word's own XML packs to a fiftieth at best.
_MOST_PACKING = 250
_SMALL_BYTES = 2**23

_MARKDOWN = re.compile(
    r"(?<![\w*])\*\*(?=\S)[^*\n]{1,200}\*\*(?!\d)|\[[^\[\]\n]{1,200}\]\((?i:https?):[^\s()]{1,999}\)|\\\[\d{1,3}:\d\d"
)
_FRONT_MATTER = re.compile(r"\A\s*---\n(?:[\w-]+:.*\n|[ -] .*\n){1,50}---\n")
# CommonMark would read "2*3*4" as 234.
_TIMES_SIGN = re.compile(r"(?<=[0-9A-Za-z])\*(?=[0-9A-Za-z])")
_LINE_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
# The parser's time grows with the square of a paragraph's length, so it gets long ones in parts.
_PART = re.compile(r".{1,20000}(?=\n|\Z)|.{1,20000}", re.DOTALL)
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_RUN_PARTS = {
    f"{_WORD}{tag}": text for tag, text in {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}.items()
}
_HTML_BLOCK = re.compile("p|div|li|tr|d[td]|blockquote|section|article|pre|cite|time|br")
_HTML_HEADING = re.compile("h[1-6]")
_HTML_UNSEEN = ("head", "script", "style", "nav", "footer", "template", "svg", "button")


def looks_like_markdown(text: str) -> bool:
    return bool(_MARKDOWN.search(text))


def markdown_text(text: str) -> str:
    from markdown_it import MarkdownIt

    # "[0:03]: Hello" is no link's definition, an indented turn no code, and a turn above a rule no heading.
    blocks = MarkdownIt("js-default").disable(["reference", "code", "lheading"])
    blocks.core.ruler.disable("inline")
    parser = MarkdownIt("js-default")
    parts: list[str] = []
    for token in blocks.parse(_TIMES_SIGN.sub(r"\\*", _FRONT_MATTER.sub("", text))):
        match token.type:
            case "inline":
                for part in _PART.findall(token.content):
                    parts.append(_inline_text(parser.parseInline(part)[0].children or ()))
            case "fence":
                parts.append(token.content + "\n")
            case "heading_open":
                parts.append("# ")
            case "th_close" | "td_close":
                parts.append("\t")
            case "tr_close":
                parts.append("\n")
            case "paragraph_close" | "heading_close" | "table_close":
                parts.append("\n\n")
    return _LINE_BREAK.sub("\n", "".join(parts))


def word_text(path: Path) -> str:
    """The body of a .docx file, as it reads with its tracked changes accepted."""
    import docx
    from docx.opc.exceptions import OpcError

    try:
        _refuse_bomb(path)
        with path.open("rb") as file:
            document = docx.Document(file)
        styles = {style.style_id: (style.name or "").lower() for style in document.styles}
        headings = {key for key, name in styles.items() if name.startswith(("heading", "title", "subtitle"))}
        return "".join(_word_blocks(document.element.body, headings))
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, OpcError, EOFError, RuntimeError) as error:
        raise InputError("a Word file that is damaged or locked with a password") from error
    except (AttributeError, KeyError, SyntaxError, TypeError, ValueError) as error:
        raise InputError("a Word file that is damaged") from error


def html_text(text: str) -> str:
    from lxml import etree  # type: ignore[import-untyped]

    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    page = etree.fromstring(text.encode(), parser)
    if page is None or parser.error_log.filter_from_fatals():
        raise InputError("a web page that is empty or too deeply nested")
    etree.strip_elements(page, *_HTML_UNSEEN, with_tail=False)
    parts = []
    for event, element in etree.iterwalk(page, events=("start", "end")):
        if _HTML_HEADING.fullmatch(element.tag):
            parts.append("\n# " if event == "start" else "\n")
        elif _HTML_BLOCK.fullmatch(element.tag):
            parts.append("\n")
        elif element.tag in ("td", "th"):
            parts.append("\t")
        parts.append(re.sub(r"\s+", " ", (element.text if event == "start" else element.tail) or ""))
    return "\n".join(filter(None, map(str.strip, "".join(parts).split("\n"))))


def _inline_text(tokens: Sequence["Token"]) -> str:
    parts = []
    for index, token in enumerate(tokens):
        if token.type in ("softbreak", "hardbreak"):
            parts.append("\n")
        elif token.type in ("text", "code_inline"):
            emphasised = index > 0 and tokens[index - 1].type == "em_open"
            parts.append(f"*{token.content}*" if emphasised and names_sound(token.content) else token.content)
    return "".join(parts)


def _refuse_bomb(path: Path) -> None:
    """Python unpacks no more of a part than the archive states, so the stated sizes can be trusted."""
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(part.file_size for part in archive.infolist())
    if unpacked > min(MAX_UNPACKED_BYTES, max(_SMALL_BYTES, _MOST_PACKING * path.stat().st_size)):
        raise InputError(f"a Word file that unpacks to {unpacked >> 20:,} MB, which is past the limit")


def _word_blocks(parent: Any, headings: set[str]) -> Iterator[str]:
    for block in parent:
        if block.tag == f"{_WORD}p":
            style = block.find(f"{_WORD}pPr/{_WORD}pStyle")
            is_heading = style is not None and style.get(f"{_WORD}val") in headings
            if text := _paragraph_text(block).strip():
                yield f"# {text}\n\n" if is_heading else f"{text}\n\n"
        elif block.tag == f"{_WORD}tr":
            cells = (
                " ".join(map(_paragraph_text, cell.iter(f"{_WORD}p"))) for cell in block.findall(f"{_WORD}tc")
            )
            yield "\t".join(" ".join(cell.split()) for cell in cells) + "\n"
        else:
            yield from _word_blocks(block, headings)


def _paragraph_text(paragraph: Any) -> str:
    """python-docx's own `text` leaves out tracked insertions and content controls."""
    runs = (
        run
        for run in paragraph.iter(f"{_WORD}r")
        if next(run.iterancestors(f"{_WORD}r", f"{_WORD}moveFrom"), None) is None
    )
    return "".join(
        (part.text or "") if part.tag == f"{_WORD}t" else _RUN_PARTS.get(part.tag, "")
        for run in runs
        for part in run
    )
