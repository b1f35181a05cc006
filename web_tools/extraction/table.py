"""CSV, as spreadsheets and people write it, to a Markdown table."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from web_tools.extraction.pipe_table import pipe_table

_DELIMITERS = "\t;,|"  # On a tie the earlier wins: commas also mark decimals.
_DECLARED_DELIMITER = re.compile(r'\s*"?sep=(.)"?[,;]*\n', re.IGNORECASE)
_SAMPLE_LENGTH = 50_000
_SAMPLE_ROWS = 100
_FEWEST_TABLE_ROWS = 2
_FEWEST_UNLABELLED_ROWS = 3
_LONGEST_COLUMN_NAME = 40
_COLUMN_NAME = re.compile(r"[^\W\d_][\w ./%()-]*")


def looks_like_csv(text: str) -> bool:
    """Whether text with no label is surely a table: names, then rows of just as many cells."""
    rows = _sample(text, delimiter := _find_delimiter(text))
    return (
        delimiter != "|"
        and f"{delimiter} " not in text[:_SAMPLE_LENGTH].partition("\n")[0]
        and len(rows) >= _FEWEST_UNLABELLED_ROWS
        and all(len(row) == len(rows[0]) > 1 for row in rows)
        and all(len(n) <= _LONGEST_COLUMN_NAME and _COLUMN_NAME.fullmatch(n) for n in rows[0])
    )


def csv_to_markdown(text: str) -> str:
    """A table, with any title lines above it; the text as it is if its quotes do not pair up."""
    if text.lstrip().startswith("```"):  # Pasted from Markdown, and readable as it is.
        return text
    if declared := _DECLARED_DELIMITER.match(text):
        text = text[declared.end() :]
    delimiter = declared[1] if declared else _find_delimiter(text)
    try:
        rows = [cells for row in _reader(text, delimiter, strict=True) if (cells := _cells(row))]
    except csv.Error:
        return text
    if not rows:
        return ""
    start = _header_row(rows)
    titles = [", ".join(filter(None, row)) for row in rows[:start]]
    return "\n\n".join([*titles, pipe_table(rows[start:])])


def _reader(text: str, delimiter: str, *, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict)


def _sample(text: str, delimiter: str) -> list[list[str]]:
    rows = list(islice(filter(any, _reader(text[:_SAMPLE_LENGTH], delimiter)), _SAMPLE_ROWS + 1))
    return rows[:-1] if len(text) > _SAMPLE_LENGTH and len(rows) > 1 else rows


def _find_delimiter(text: str) -> str:
    """The one that splits most rows into the same number of cells."""

    def agreement(delimiter: str) -> float:
        rows = _sample(text, delimiter)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        return max(widths.values()) / len(rows) if widths else 0

    best = max(_DELIMITERS, key=agreement)
    return best if agreement(best) else ","


def _cells(row: list[str]) -> list[str]:
    cells = [" ".join(cell.split()) for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _header_row(rows: list[list[str]]) -> int:
    """The first full row if it holds names; else the first that is over half full."""
    sample = rows[:_SAMPLE_ROWS]
    widths = Counter(len(row) for row in sample if len(row) > 1)
    if widths.total() < _FEWEST_TABLE_ROWS:
        return 0
    usual = max(widths, key=lambda width: (widths[width], width))
    full = next(at for at, row in enumerate(sample) if len(row) >= usual)
    if not any(cell[:1].isdigit() for cell in sample[full]):
        return full
    return next(at for at, row in enumerate(sample) if len(row) > usual / 2)
