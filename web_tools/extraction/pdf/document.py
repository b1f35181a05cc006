"""A file's pages as one text: its headings, its running heads once, and a marker for each page."""

import re
from collections import Counter

from web_tools.extraction.pdf.continued import repeat_headers
from web_tools.extraction.pdf.parts import Paragraph, Sheet
from web_tools.extraction.pdf.regions import CAPTION

_HEADING_SIZE = 1.14  # Against the body's.
_LONGEST_HEADING = 160
_DEEPEST_HEADING = 5
_NUMBERED = re.compile(r"(?:\d{1,2}|[A-Z]|[IVX]{1,4})(?:\.\d{1,2})*\.? (?:\| )?[^\W\d]")
_WORD = re.compile(r"[^\W\d_]{2}")
_LONG_WORD = re.compile(r"[^\W\d_]{4,}")
_RUN_IN = re.compile(r"\w{3}(?: \d+)?[.:] \S.* \S")
_PAGE_NUMBER = re.compile(r"(?i)[- ]*(?:page )?(\d{1,4})(?: ?(?:/|of) ?\d{1,4})?[- ]*")
_FEWEST_REPEATS = 3
_MARGIN_GAP = 1.9  # In font sizes, between a running head and the body.


def write(sheets: list[Sheet]) -> list[str]:
    """Each page as Markdown."""
    styles: Counter[tuple[float, str, bool]] = Counter()
    for sheet in sheets:
        for paragraph in sheet.paragraphs:
            if paragraph.size:
                weight = len(paragraph.text) * min(paragraph.lines, 3)
                styles[paragraph.size, paragraph.font, paragraph.bold] += weight
    size, font, bold = max(styles, key=styles.__getitem__, default=(0, "", False))
    body = Paragraph("", size=size, font=font, bold=bold)
    repeat_headers(sheets)
    _drop_running_heads(sheets, size)
    headings = [
        paragraph
        for sheet in sheets
        for at, paragraph in enumerate(sheet.paragraphs)
        if _is_heading(paragraph, sheet.paragraphs[at + 1 : at + 2], body)
    ]
    sizes = sorted({round(heading.size) for heading in headings}, reverse=True)
    for heading in headings:
        level = min(1 + sizes.index(round(heading.size)), _DEEPEST_HEADING)
        heading.text = f"{'#' * level} {' '.join(heading.text.replace(' | ', ' ').split())}"
    return ["\n\n".join(paragraph.text for paragraph in sheet.paragraphs) for sheet in sheets]


def _is_heading(paragraph: Paragraph, following: list[Paragraph], body: Paragraph) -> bool:
    text, size = paragraph.text, paragraph.size
    if size < 0.9 * body.size or len(text) > _LONGEST_HEADING or not size or paragraph.lines > 4:
        return False
    if not _WORD.search(text) or CAPTION.match(text) or text.startswith("- ") or "=" in text:
        return False
    is_numbered = bool(_NUMBERED.match(text))
    if text.count(" | ") > is_numbered or text.count(",") > 3 or text[-1] in ",;":
        return False
    if size >= 1.4 * body.size:
        is_sentence = text[0].islower() or text[-1] == "."
        return paragraph.is_named_heading or not is_sentence or paragraph.lines == 1
    is_sentence = text[-1] == "." and not is_numbered and not text.isupper()
    if (
        text[0].islower()
        or is_sentence
        or (text[-1] == ":" and len(text) > 60)
        or paragraph.lines > 3
    ):
        return False
    if size < _HEADING_SIZE * body.size and _RUN_IN.search(text) and len(text) > 60:
        return False
    if paragraph.is_named_heading:
        is_plain = (size, paragraph.font) == (body.size, body.font)
        return not is_plain or is_numbered or text.isupper() or len(text) < 50
    if not following or paragraph.lines > 2 or (_RUN_IN.search(text) and not is_numbered):
        return False
    below = following[0]
    is_over_text = below.size <= size and below.y > paragraph.y
    if not (is_over_text and (len(below.text) > 50 or is_numbered)):
        return False
    if size >= _HEADING_SIZE * body.size or paragraph.bold > body.bold:
        return True
    is_apart = size >= body.size and paragraph.lines == 1 < below.lines and text[-1].isalpha()
    words = _LONG_WORD.findall(text)
    return is_apart and 1 < len(words) < 8 and all(word[0].isupper() for word in words)


def _drop_running_heads(sheets: list[Sheet], body_size: float) -> None:
    """Drop page numbers, and all but the first of a text that recurs in the margins."""

    def identity(text: str, y: float, page: int) -> tuple[str | int, int]:
        number = _PAGE_NUMBER.fullmatch(text)
        return int(number[1]) - page if number else text, round(y / 4)

    margins = [
        (
            sheet,
            line,
            {text: identity(text, line.y, sheet.number) for text in line.text.split(" | ")},
        )
        for sheet in sheets
        for line in _in_margins(sheet.paragraphs)
        if line.size <= body_size * 1.15
    ]
    repeats = Counter(key for _, _, keys in margins for key in keys.values())
    seen: set[tuple[str | int, int]] = set()
    for sheet, line, keys in margins:
        kept = [
            text
            for text, key in keys.items()
            if repeats[key] < _FEWEST_REPEATS or not (key in seen or isinstance(key[0], int))
        ]
        seen.update(keys.values())
        if not kept:
            sheet.paragraphs.remove(line)
        elif any(repeats[key] >= _FEWEST_REPEATS for key in keys.values()):
            line.text, line.size = " | ".join(kept), 0


def _in_margins(paragraphs: list[Paragraph]) -> list[Paragraph]:
    """The top and bottom lines, where they stand apart from the rest."""
    found: list[Paragraph] = []
    for outermost in (min, max) if paragraphs else ():
        edge = outermost(paragraphs, key=lambda paragraph: paragraph.y)
        near = [line for line in paragraphs if abs(line.y - edge.y) < _MARGIN_GAP * edge.size]
        is_row = all(line.lines == 1 and abs(line.y - edge.y) < edge.size / 2 for line in near)
        if is_row and len(found) + len(near) < len(paragraphs):
            found += near
    return found
