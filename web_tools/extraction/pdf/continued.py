"""A table that runs on to the next page gets its header again there."""

import re
from itertools import pairwise

from web_tools.extraction.pdf.parts import Paragraph, Sheet
from web_tools.extraction.pdf.regions import CAPTION

_PAGE_NUMBER = re.compile(r"\b\d{1,3}\b")
_KIND = re.compile(
    r"(?P<none>\W*|[nN]\W?[aA]\W?)"
    r"|(?P<year>(?:19|20)\d\d)"
    r"|(?P<number>[\W\d]+)"
    r"|(?P<measure>\W*\d.*)"
    r"|(?P<words>.*)"
)


def repeat_headers(sheets: list[Sheet]) -> None:
    """Only where nothing but running heads parts the two, and their columns are the same."""
    for one, two in pairwise(sheets):
        if not any(paragraph.fills_page for paragraph in one.paragraphs):
            continue
        margins = set(map(_identity, one.paragraphs)) & set(map(_identity, two.paragraphs))
        before, after = (
            [p for p in sheet.paragraphs if not _is_in_margin(p, margins)] for sheet in (one, two)
        )
        above, below = before[-1], next(iter(after), Paragraph(""))
        if not (above.fills_page and above.header_rows and _are_in_line(above, below)):
            continue
        lines, (first, _, *rows) = above.text.split("\n"), below.text.split("\n")
        header, body = lines[: above.header_rows + 1], lines[above.header_rows + 1 :]
        if not below.header_rows and first != header[0] and _is_like(first, body):
            below.text, below.header_rows = "\n".join([*header, first, *rows]), above.header_rows


def _identity(paragraph: Paragraph) -> tuple[str, int]:
    """A bold title such as `Region 2` is not the one before it with another page number."""
    text = paragraph.text if paragraph.bold else _PAGE_NUMBER.sub("", paragraph.text)
    return text, round(paragraph.y / 4)


def _is_in_margin(paragraph: Paragraph, on_both_pages: set[tuple[str, int]]) -> bool:
    if paragraph.lines != 1 or CAPTION.match(paragraph.text):
        return False
    return bool(_PAGE_NUMBER.fullmatch(paragraph.text)) or _identity(paragraph) in on_both_pages


def _is_like(row: str, body: list[str]) -> bool:
    """Whether each cell is of a kind that its column has, as the names of a new table are not."""
    return _kinds(row) <= set().union(*map(_kinds, body))


def _kinds(row: str) -> set[tuple[int, str | None]]:
    kinds = enumerate(map(_KIND.fullmatch, row[2:-2].split(" | ")))
    return {(at, kind.lastgroup) for at, kind in kinds if kind and kind["none"] is None}


def _are_in_line(above: Paragraph, below: Paragraph) -> bool:
    """The margins of left and right pages may differ."""
    if not above.columns or len(above.columns) != len(below.columns):
        return False
    return any(
        all(
            left < end + shift and start + shift < right
            for (left, right), (start, end) in zip(above.columns, below.columns, strict=True)
        )
        for shift in (0, above.columns[0][0] - below.columns[0][0])
    )
