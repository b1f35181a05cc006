"""A sheet's cells, as every workbook format fills them in."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from web_tools.errors import TooLargeError
from web_tools.extraction.markdown_links import destination
from web_tools.extraction.office.tables import Row

MAX_CELLS = 5_000_000

# In a printed header or footer: a font, a size, a colour, or a field such as the page's number.
_MARGIN_CODE = re.compile(r'&(?:"[^"]*+"|\d++|K[\dA-Fa-f+-]{6}|.)')


class Area(NamedTuple):
    """Rows and columns count from 0."""

    rows: range
    columns: range


@dataclass
class Sheet:
    """Each cell is one line of Markdown, by row and column. Empty ones are left out."""

    name: str
    is_hidden: bool = False
    hides_cells: bool = False
    uncalculated: int = 0
    rows: defaultdict[int, Row] = field(default_factory=lambda: defaultdict(dict))
    merged: list[Area] = field(default_factory=list)
    text_boxes: list[str] = field(default_factory=list)
    comments: list[tuple[int, int, str | None, str]] = field(default_factory=list)
    """Row, column, author and text."""

    def cell(self, row: int, column: int) -> str:
        return self.rows.get(row, {}).get(column, "")

    def link(self, row: int, column: int, url: str) -> None:
        text = self.cell(row, column)
        if text and text != url and "[" not in text and "]" not in text:
            self.rows[row][column] = f"[{text}]({destination(url)})"


def check_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise TooLargeError(f"The workbook has more than {MAX_CELLS:,} cells. Split it first.")


def margin_texts(code: str) -> list[str]:
    """The left, middle and right parts of a header or footer, in Excel's notation."""
    texts = {"&&": "&", "&L": "\0", "&C": "\0", "&R": "\0"}
    return _MARGIN_CODE.sub(lambda match: texts.get(match[0], ""), code).split("\0")


def cell_name(row: int, column: int) -> str:
    """Such as `AB12`."""
    letters = ""
    while column >= 0:
        column, letter = column // 26 - 1, column % 26
        letters = chr(ord("A") + letter) + letters
    return f"{letters}{row + 1}"
