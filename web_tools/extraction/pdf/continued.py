"""A table that runs on to the next page gets its header again there."""

import re
from itertools import pairwise

from web_tools.extraction.pdf.parts import Paragraph, Sheet
from web_tools.extraction.pdf.regions import CAPTION

_DIGITS = re.compile(r"\d+")


def repeat_headers(sheets: list[Sheet]) -> None:
    """Only where nothing but running heads parts the two, and their columns are the same."""
    for one, two in pairwise(sheets):
        if not any(paragraph.header_rows for paragraph in one.paragraphs):
            continue
        margins = set(map(_identity, one.paragraphs)) & set(map(_identity, two.paragraphs))
        before, after = (
            [p for p in sheet.paragraphs if not _is_in_margin(p, margins)] for sheet in (one, two)
        )
        above, below = before[-1], next(iter(after), Paragraph(""))
        if above.header_rows and not below.header_rows and _are_in_line(above, below):
            header = above.text.split("\n")[: above.header_rows + 1]
            first, _, *rows = below.text.split("\n")
            below.text, below.header_rows = "\n".join([*header, first, *rows]), above.header_rows


def _identity(paragraph: Paragraph) -> tuple[str, int]:
    return _DIGITS.sub("", paragraph.text), round(paragraph.y / 4)


def _is_in_margin(paragraph: Paragraph, on_both_pages: set[tuple[str, int]]) -> bool:
    is_line = paragraph.lines == 1 and not CAPTION.match(paragraph.text)
    return is_line and (paragraph.text.isdigit() or _identity(paragraph) in on_both_pages)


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
