"""Rows of cells as a table: which of them are its header, and which cells are amounts."""

import re
from collections.abc import Container
from itertools import pairwise

from web_tools.extraction.pipe_table import pipe_table

Row = dict[int, str]
"""The cells that hold something, by column. Each is one line of Markdown."""

MOST_HEADER_ROWS = 3
_FEWEST_COUNTED_COLUMNS = 3
# A year or a date is more often a label.
_AMOUNT = re.compile(
    r"(?!(?:19|20)\d\d$|\d\d?\.\d\d?\.\d+$)"
    r"[^\w=]{0,4}(?:[A-Z]{3} ?)?\d[\d.,' ]*+(?:E[+-]\d+)?\W{0,3}[^\W\d]{0,3}\W?"
)


def write_table(rows: list[Row], groups: Container[int] = ()) -> str:
    """`groups` are the rows whose merged cells head the names in the next row."""
    columns = _columns(rows)
    lines = [[row.get(column, "") for column in columns] for row in rows]
    if len(rows) > 1 and is_data(rows[0], rows[1]):
        return pipe_table([[""], *lines])  # GFM demands a header, and data must not pass for one
    depth = 1
    while depth < min(MOST_HEADER_ROWS, len(rows) - 1):
        if depth - 1 not in groups:
            if not _lacks_names(*rows[depth - 1 : depth + 2]):
                break
            _spread(lines[depth - 1], lines[depth])
        depth += 1
    names = zip(*lines[:depth], strict=True)
    lines[:depth] = [[" ".join(dict.fromkeys(filter(None, each))) for each in names]]
    return pipe_table(lines)


def is_data(first: Row, second: Row) -> bool:
    """Whether a table's first row is no header. One may have numbers: `65+`, or months 1 to 12."""
    amounts = {column: text for column, text in sorted(first.items()) if is_amount(text)}
    counts = [str(count + 1) for count in range(max(len(amounts), _FEWEST_COUNTED_COLUMNS))]
    if not amounts or list(amounts.values()) == counts:
        return False
    below = amount_columns(second) & first.keys()
    return below <= amounts.keys() or 2 * len(amounts) >= len(first)


def amount_columns(row: Row) -> set[int]:
    return {column for column, text in row.items() if is_amount(text)}


def holds_names(row: Row) -> bool:
    return len(row) > 0 and not any(map(is_amount, row.values()))


def is_amount(text: str) -> bool:
    return bool(_AMOUNT.fullmatch(text))


def _columns(rows: list[Row]) -> list[int]:
    """Those in use, and an empty one where labels start again, as in tables side by side."""
    used = sorted(set().union(*rows))
    body = rows[min(1, len(rows) - 1)]
    gaps = [
        right - 1
        for left, right in pairwise(used[1:-1])
        if right > left + 1 and right in body and not is_amount(body[right])
    ]
    return sorted(used + gaps)


def _lacks_names(top: Row, row: Row, below: Row) -> bool:
    """Whether `row` names amounts that `top` leaves without a name."""
    unnamed = amount_columns(below) - top.keys()
    return len(row) >= len(top) and holds_names(row) and not unnamed.isdisjoint(row)


def _spread(groups: list[str], names: list[str]) -> None:
    """Repeat each group's name over its columns, if all groups have the same names under them."""
    starts = [at for at, group in enumerate(groups) if group and names[at]]
    spans = list(pairwise([*starts, len(groups)]))
    if len(spans) > 1 and len({tuple(names[start:end]) for start, end in spans}) == 1:
        for start, end in spans:
            groups[start:end] = [each or groups[start] for each in groups[start:end]]
