"""Tells tables of data from tables that lay out a page, and puts their cells on a grid."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from turbohtml import Element, Node

from web_tools.extraction.html.elements import child_elements
from web_tools.extraction.pipe_table import pipe_table

_LAYOUT_CONTENT = ("table", "pre", "article", "blockquote", "form", "h1", "h2", "nav")
_SECTION_ORDER = {"thead": 0, "tbody": 1, "tfoot": 2}
_ROWS_SAMPLED = 50
_LONGEST_PLAIN_CELL = 400
_MOST_LINES_IN_PLAIN_CELL = 4
_WIDEST_SPAN = 100
_LONGEST_REPEATED_CELL = 200
# Spans may add this many cells for each real one, so output stays linear in input.
_FILLER_PER_CELL = 8
_FILLER_ALLOWANCE = 1000


def holds_data(table: Element) -> bool:
    """Whether the table's rows and columns mean something, and so should stay a table."""
    if table.attr("role") in ("presentation", "none"):
        return False
    found = _rows(table)
    rows = list(map(_cells, islice(found, 2)))
    if len(rows) < 2:
        return False
    if not (has_header := _is_header(rows[0]) or _is_header(rows[1])):
        rows += map(_cells, islice(found, _ROWS_SAMPLED - 2))
        if max(map(len, rows)) < 2:
            return False
    if has_header or all(row[0].tag == "th" for row in rows if row):
        # A pipe cell has one line, which would ruin a listing or a whole post.
        for inner in table.iter_elements(("article", "blockquote", "h1", "pre")):
            if inner.tag != "pre" or not _is_one_statement(inner):
                return False
        return True
    if any(table.iter_elements(_LAYOUT_CONTENT)):
        return False
    # Without a header, it takes two rows of short cells side by side.
    filled = sum(sum(map(_is_filled, row)) > 1 for row in rows)
    return filled > 1 and all(_is_plain(cell) for row in rows for cell in row)


def _is_header(row: list[Element]) -> bool:
    return len(row) > 1 and "td" not in [cell.tag for cell in row[1:]]


def _is_one_statement(pre: Element) -> bool:
    """Whether a listing has one line, or breaks only after commas as a long signature does."""
    return all(line.rstrip().endswith(",") for line in pre.text.strip().split("\n")[:-1])


def _is_filled(cell: Element) -> bool:
    return (
        any(cell.stripped_strings)
        or cell.select_one("i[aria-label]:not([aria-label=''])") is not None
    )


def _is_plain(cell: Element) -> bool:
    lines = sum(1 for _ in cell.iter_elements(("p", "br", "li")))
    return lines <= _MOST_LINES_IN_PLAIN_CELL and len(cell.text.strip()) <= _LONGEST_PLAIN_CELL


def _rows(parts: Iterable[Node]) -> Iterator[Element]:
    for part in parts:
        if type(part) is Element and part.tag != "caption":
            for row in part:
                if type(row) is Element and row.tag == "tr":
                    yield row


def _cells(row: Element) -> list[Element]:
    return [cell for cell in row if type(cell) is Element and cell.tag in ("td", "th")]


def table_to_markdown(table: Element, write: Callable[[Element], str]) -> str:
    """The table in GFM, with each cell, as `write` gives it, in its own column."""
    rows = list(_rows(sorted(child_elements(table), key=_position) if len(table) > 1 else table))
    cells = list(map(_cells, rows))
    has_spans = table.select_one("[colspan], [rowspan]") is not None
    written = _grid(cells, write) if has_spans else [list(map(write, row)) for row in cells]
    grid = list(filter(any, written))
    if not grid:
        return ""
    # GFM demands a header. A table of names and values has none, and must not be given one.
    is_pair = len(top := cells[0]) == 2 and top[1].tag == "td" and top[0].tag == "th"
    if is_pair and not rows[0].matches("thead > *"):
        grid.insert(0, [""])
    return pipe_table(grid)


def _position(part: Element) -> int:
    return _SECTION_ORDER.get(part.tag, 1)


def _grid(cells: list[list[Element]], write: Callable[[Element], str]) -> Iterator[list[str]]:
    """Rows of text with spans filled in: a cell is repeated downwards, and a header across."""
    filler = _filler_limit(cells)
    carried: defaultdict[int, dict[int, str]] = defaultdict(dict)
    for number, row in enumerate(cells):
        placed = carried.pop(number, {})
        column = 0
        for cell in row:
            while column in placed:
                column += 1
            placed[column] = text = write(cell)
            if cell.attr("colspan") or cell.attr("rowspan"):
                across = _span(cell, "colspan", _WIDEST_SPAN)
                down = _span(cell, "rowspan", len(cells) - number)
                if across * down <= filler:
                    filler -= across * down + column * (down - 1)
                    copy = text if len(text) <= _LONGEST_REPEATED_CELL else ""
                    beside = copy if cell.tag == "th" and len(row) > 1 else ""
                    rest = dict.fromkeys(range(column + 1, column + across), beside)
                    placed.update(rest)
                    for below in range(number + 1, number + down):
                        carried[below].update({column: copy, **rest})
            column += 1
        yield [placed.get(column, "") for column in range(max(placed, default=-1) + 1)]


def _filler_limit(cells: list[list[Element]]) -> int:
    return _FILLER_ALLOWANCE + _FILLER_PER_CELL * sum(map(len, cells))


def _span(cell: Element, name: str, most: int) -> int:
    digits = re.match(r"\s*(\d{1,9})", cell.attr(name) or "")
    span = int(digits[1]) if digits else 1
    # rowspan="0" means all the rows that remain.
    return min(span or (most if name == "rowspan" else 1), most)
