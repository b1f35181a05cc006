"""The one door to anydoc, which turns a document's text, lists, tables and notes into Markdown."""

import re
from typing import Literal

import anydoc

from web_tools.errors import TooLargeError
from web_tools.extraction.office.contents import Contents
from web_tools.extraction.office.package import Package, damaged, encrypted
from web_tools.extraction.office.tables import amount_columns, holds_names, write_table

_ANCHOR = re.compile(r"""^<a id="[^"<>]*+"></a>\n\n|(?<!\\)<a id="[^"<>]*+"></a>""", re.MULTILINE)
# Code is matched so that it is passed over.
_LIST = re.compile(r"^(`{3,}).*\n(?s:.*?)^\1$|^(?:- |\d+\. ).*(?:\n++ .*)++", re.MULTILINE)
_TABLE_WITHOUT_HEADER = re.compile(
    r"^(`{3,}).*\n(?s:.*?)^\1$|^\|(?:  \|){3,}\n\|(?: --- \|)++((?:\n\| .*){2,})", re.MULTILINE
)
_BULLET = re.compile(r"- |\d+\. ")


def to_markdown(
    content: bytes, kind: Literal["doc", "docx", "epub", "odp", "odt", "pptx", "rtf", "xlsx"]
) -> str:
    try:
        # With ocr="hosted", it would upload the file.
        markdown = anydoc.to_markdown_bytes(content, kind, ocr="reject")
    except anydoc.EncryptedError:
        raise encrypted() from None
    except anydoc.ResourceLimitError as error:
        raise TooLargeError(
            f"The file is a zip bomb, or too large to read: it is past the limit {error.limit}. "
            "Use another source, or split it."
        ) from None
    except anydoc.ConvertError:  # its message may quote the file
        raise damaged("its main part is missing or malformed") from None
    markdown = _ANCHOR.sub("", markdown) if "<a id=" in markdown else markdown
    if "|  |  |  |\n| --- " in markdown:
        markdown = _TABLE_WITHOUT_HEADER.sub(_with_header, markdown)
    return _LIST.sub(_reindented, markdown) if "\n    " in markdown else markdown


def _with_header(match: re.Match[str]) -> str:
    """anydoc finds no header in a table with merged cells, and each chunk needs one."""
    if match[1]:
        return match[0]
    lines = [line[2:-2].split(" | ") for line in match[2].split("\n")[1:]]
    rows = [
        {at: cell.replace(r"\|", "|") for at, cell in enumerate(line) if cell} for line in lines
    ]
    has_header = len(rows[0]) > 1 and holds_names(rows[0]) and any(map(amount_columns, rows[1:]))
    return write_table(rows) if has_header else match[0]


def _reindented(match: re.Match[str]) -> str:
    """anydoc indents an item's lines past all of `- Article 1.`, which Markdown takes for code."""
    if match[1]:
        return match[0]
    lines: list[str] = []
    levels = [(0, 0)]  # the indent of each open item's content: as it is, and as it should be
    opened = None
    for line in match[0].split("\n"):
        if text := line.lstrip(" "):
            indent = len(line) - len(text)
            if opened and indent > levels[-1][0]:
                levels.append((indent, opened))
            while indent < levels[-1][0]:
                levels.pop()
            old, new = levels[-1]
            line = " " * new + line[old:]
            bullet = _BULLET.match(text) if indent == old else None
            opened = bullet and new + bullet.end()
        lines.append(line)
    return "\n".join(lines)


def read_xlsb(package: Package, contents: Contents) -> None:
    """Binary workbooks are rare, so they come as anydoc reads them."""
    markdown = to_markdown(package.replacing({}), "xlsx")
    contents.markdown = f"## Sheet\n\n{markdown}" if markdown.startswith("|") else markdown
    contents.note("visible_cells_only")
