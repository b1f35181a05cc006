"""A file of URLs as people save it: a plain list, or a spreadsheet with a column of them."""

import csv
import io
import os
import re
from collections import Counter
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from web_tools._common.text import clip
from web_tools.errors import InvalidRequestError, InvalidURLError
from web_tools.extraction.decode import decode
from web_tools.extraction.delimited import find_delimiter, read_rows, without_declaration
from web_tools.models.outcome import safe_to_show
from web_tools.net.urls import parse_url

_URL = re.compile(r"https?://", re.IGNORECASE)
# Enough like an address to be a mistake rather than a title: a scheme, or a dotted name alone.
_MEANT_AS_URL = re.compile(r"\S*://|\w+:/|[\w.-]+\.[a-z]{2,}([/:?]\S*)?\Z", re.IGNORECASE)
_URL_HEADING = re.compile(r"((page|web|site)[ _-]?)?(url|link|address)(e?s)?", re.IGNORECASE)
_COMMENT = re.compile(r"\A\s*+#(?![,;|\t]).*")
_REMARK = re.compile(r"\s#.*")
_LINES_SAMPLED = 200
_SHOWN_CHARS = 100

Row = tuple[int, list[str]]


@dataclass(frozen=True)
class BadLine:
    """A line that holds no usable URL. `number` counts from 1, and `text` has no password."""

    number: int
    text: str
    problem: str

    def __str__(self) -> str:
        return f"line {self.number}: {self.text}: {self.problem}"


@dataclass(frozen=True)
class UrlFile:
    """A file's URLs in their order, once each, and the lines that gave none."""

    urls: list[str]
    bad_lines: list[BadLine]


def read_url_file(source: str | os.PathLike[str] | bytes) -> UrlFile:
    """The URLs in the file at a path, or in its bytes.

    Blank lines, `#` comments, and titles or headers above the first URL are passed over.

    Raises:
        InvalidRequestError: The file cannot be read, has no URL, or has two columns of them.
    """
    try:
        content = source if isinstance(source, bytes) else Path(source).read_bytes()
    except OSError as error:
        raise InvalidRequestError(f"{error.filename} cannot be read: {error.strerror}.") from None
    if content.startswith(b"PK\x03\x04"):
        raise InvalidRequestError("The file is a workbook or an archive. Save it as CSV or text.")
    rows = _rows(decode(content, None))
    column = _url_column(rows)
    urls: dict[str, None] = {}
    bad_lines: list[BadLine] = []
    for number, cells in rows:
        cell = cells[column] if column < len(cells) else ""
        if not (urls or bad_lines or _MEANT_AS_URL.match(cell or cells[0])):
            continue
        try:
            urls[_checked(cell)] = None
        except InvalidURLError as error:
            shown = clip(safe_to_show(cell or " ".join(cells)), _SHOWN_CHARS)
            bad_lines.append(BadLine(number, shown, str(error)))
    if not urls and not bad_lines:
        raise InvalidRequestError("The file has no URL. Give one a line, starting with https://.")
    return UrlFile(list(urls), bad_lines)


def _checked(cell: str) -> str:
    if not cell:
        raise InvalidURLError("The column of URLs is empty here.")
    url = _REMARK.sub("", cell).rstrip()
    if re.search(r"[\s,;|]https?://", url) and not re.search(r"\?\S*\Z", url):
        raise InvalidURLError("There are several URLs here. Give each a line of its own.")
    parse_url(url)
    return url


def _rows(text: str) -> list[Row]:
    """The rows that hold something, each with its line number."""
    lines = [_COMMENT.sub("", line) for line in io.StringIO(without_declaration(text))]
    if delimiter := _delimiter(text, lines):
        rows = _table(lines, delimiter)
    else:
        rows = [(number, [line]) for number, line in enumerate(lines, 1)]
    tidy = ((number, [_unwrapped(cell) for cell in cells]) for number, cells in rows)
    return [(number, cells) for number, cells in tidy if any(cells)]


def _unwrapped(cell: str) -> str:
    cell = cell.replace("\ufeff", "").strip()
    return cell[1:-1].strip() if cell[:1] + cell[-1:] in ('""', "''", "<>") else cell


def _table(lines: list[str], delimiter: str) -> list[Row]:
    # A blank last line comes back as an empty row, unless an open quote has swallowed it.
    reader = read_rows([*lines, "\n"], delimiter)
    rows, number = [], 1
    try:
        for cells in reader:
            rows.append((number, cells))
            number = reader.line_num + 1
    except csv.Error as error:
        raise InvalidRequestError(f"Line {number} is not valid CSV: {error}.") from None
    if rows[-1][1]:
        raise InvalidRequestError(f"Line {rows[-1][0]} opens a quote that is never closed.")
    return rows


def _delimiter(text: str, lines: list[str]) -> str | None:
    """What parts the columns, if anything does. A comma alone is no sign: URLs hold them."""
    with_url = [line.strip(" \n") for line in lines if _URL.search(line)][:_LINES_SAMPLED]
    above = takewhile(lambda line: not _URL.search(line), lines)
    headers = [line for line in above if _URL_HEADING.search(line)]

    def evidence(mark: str) -> int:
        having = [line for line in with_url if mark in line]
        names = (list(map(_unwrapped, header.split(mark))) for header in headers)
        if any(len(row) > 1 and any(map(_URL_HEADING.fullmatch, row)) for row in names):
            return _LINES_SAMPLED + 1 + len(having)  # a header outranks all other signs
        if 2 * len(having) <= len(with_url):
            return 0
        return sum(_parts_cells(line, mark) for line in having)

    return find_delimiter(text, evidence)


def _parts_cells(line: str, mark: str) -> bool:
    """Whether `line` cannot be one URL that happens to hold `mark`."""
    line = _unwrapped(_REMARK.sub("", line)) if line.count('"') <= 2 else line
    first, *others = line.split(mark)
    return (
        not _URL.match(first)
        or line.endswith(mark)
        or bool(re.search(r'[\s"]', line))
        or ("?" not in first and any(map(_URL.match, others)))
    )


def _url_column(rows: list[Row]) -> int:
    """The one column that is mostly URLs; among several, the one that a header calls so."""
    counts = Counter(i for _, cells in rows for i, cell in enumerate(cells) if _URL.match(cell))
    columns = sorted(i for i, count in counts.items() if 2 * count > max(counts.values()))
    for _, cells in takewhile(lambda row: not any(map(_URL.match, row[1])), rows):
        named = [i for i, cell in enumerate(cells) if _URL_HEADING.fullmatch(cell)]
        if len(named) == 1 and (named[0] in counts or not counts):
            return named[0]
    if len(columns) > 1:
        numbers = " and ".join(str(column + 1) for column in columns)
        raise InvalidRequestError(f'Columns {numbers} hold URLs. Head the one to fetch "url".')
    return columns[0] if columns else 0
