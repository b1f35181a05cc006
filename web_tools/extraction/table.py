"""CSV, as spreadsheets and people write it, to a Markdown table."""

import csv
import io
import re
from collections import Counter
from itertools import islice

from web_tools.extraction.delimited import find_delimiter, read_rows, without_declaration
from web_tools.extraction.formats import CSV, read_as_is
from web_tools.extraction.pipe_table import pipe_table
from web_tools.models.options import ExtractOptions
from web_tools.models.page import Page

_SAMPLE_LENGTH = 50_000
_SAMPLE_ROWS = 100
_FEWEST_TABLE_ROWS = 2
_FEWEST_UNLABELLED_ROWS = 3
_LONGEST_COLUMN_NAME = 40
# Under one name, the comma in `1,5` or `1,250` parts no cells.
_ONE_COLUMN_OF_NUMBERS = re.compile(r"(?!sep=)[^,;\t|\n]+(?:\n++-?\d[\d.]*+(?:,[\d.]*+)?)++")
_COLUMN_NAME = re.compile(r"[^\W\d_][\w ./%()-]*")


def read_csv(text: str, *, url: str, options: ExtractOptions) -> Page:
    """A table, with any title lines above it; the text as it is if its quotes do not pair up."""
    return Page(url=url, markdown=_to_markdown(text), content_type=CSV.media_type)


def read_csv_or_text(text: str, *, url: str, options: ExtractOptions) -> Page:
    """Plain text, which is how many servers label CSV."""
    return (read_csv if _looks_like_csv(text) else read_as_is)(text, url=url, options=options)


def _looks_like_csv(text: str) -> bool:
    """Whether text with no label is surely a table: names, then rows of just as many cells."""
    rows = _sample(text, delimiter := _delimiter(text))
    return (
        delimiter != "|"
        and f"{delimiter} " not in text[:_SAMPLE_LENGTH].partition("\n")[0]
        and len(rows) >= _FEWEST_UNLABELLED_ROWS
        and all(len(row) == len(rows[0]) > 1 for row in rows)
        and all(len(n) <= _LONGEST_COLUMN_NAME and _COLUMN_NAME.fullmatch(n) for n in rows[0])
    )


def _to_markdown(text: str) -> str:
    if text.lstrip().startswith("```"):  # Pasted from Markdown, and readable as it is.
        return text
    reader = read_rows(io.StringIO(without_declaration(text)), _delimiter(text), strict=True)
    try:
        rows = [cells for row in reader if (cells := _cells(row))]
    except csv.Error:
        return text
    if not rows:
        return ""
    start = _header_row(rows)
    while start and 1 < len(list(filter(None, rows[start - 1]))) < len(rows[start - 1]):
        start -= 1  # Names with gaps between them stand over groups of columns.
    titles = [", ".join(filter(None, row)) for row in rows[:start]]
    return "\n\n".join([*titles, pipe_table(rows[start:])])


def _sample(text: str, delimiter: str) -> list[list[str]]:
    reader = read_rows(io.StringIO(text[:_SAMPLE_LENGTH]), delimiter)
    rows = list(islice(filter(any, reader), _SAMPLE_ROWS + 1))
    return rows[:-1] if len(text) > _SAMPLE_LENGTH and len(rows) > 1 else rows


def _delimiter(text: str) -> str:
    """The one that splits most rows into the same number of cells."""

    def agreement(delimiter: str) -> float:
        rows = _sample(text, delimiter)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        return max(widths.values()) / len(rows) if widths else 0

    if _ONE_COLUMN_OF_NUMBERS.fullmatch(text[:_SAMPLE_LENGTH].strip()):
        return "\t"
    return find_delimiter(text, agreement) or ","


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
