"""Runs of styled text, which make up a block."""

import re
from dataclasses import dataclass

from turbohtml import Element

from web_tools.extraction.html import joins

STRONG, EMPHASIS, STRIKE, CODE, SUPER, SUB, TEX, IMAGE = (1 << bit for bit in range(8))
MARKS = {
    **dict.fromkeys(("b", "strong"), STRONG),
    **dict.fromkeys(("i", "em"), EMPHASIS),
    **dict.fromkeys(("s", "del", "strike"), STRIKE),
    **dict.fromkeys(("code", "kbd", "samp", "tt"), CODE),
    "sup": SUPER,
    "sub": SUB,
    "math": TEX,
}
_CENTS = re.compile(r"[.,]?\d\d(?!\d)")


@dataclass(slots=True)
class Style:
    """What a stretch of text inherits from the inline elements around it. Runs share one."""

    marks: int = 0
    href: str | None = None


PLAIN = Style()

TextRun = tuple[str | Element, Style]
"""A stretch of text, or an image."""


def without(marks: int, runs: list[TextRun]) -> list[TextRun]:
    """`runs` with none of these `marks`."""
    for _, style in runs:
        if style.marks & marks:
            return [(text, Style(each.marks & ~marks, each.href)) for text, each in runs]
    return runs


def join(
    runs: list[TextRun], text: str, style: Style, closed: Element | None, opened: Element | None
) -> None:
    """Add `text`, with the space or the decimal mark that a reader sees before it."""
    before, last = runs[-1]
    if type(before) is not str or not before or before[-1].isspace():
        runs.append((text, style))
        return
    marks = style.marks | last.marks
    if marks & TEX or (closed is None and opened is None):
        runs.append((text, style))
        return
    is_apart = False
    if opened is not None and style.href is None and not marks & CODE and _CENTS.match(text):
        recent = "".join([part for part, _ in runs[-4:] if isinstance(part, str)])[-30:]
        whole = recent.removesuffix(".").removesuffix(",")
        digits = text.lstrip(".,")
        if whole[-1:].isdigit() and (mark := joins.decimal_mark(whole, digits, opened)):
            text = text if (whole, digits) != (recent, text) else mark + text
            runs.append((text, Style(style.marks & ~(SUPER | SUB))))
            return
    if marks & CODE:
        is_apart = bool(style.marks & last.marks & CODE) and joins.are_two_snippets(closed, opened)
    elif marks & (SUPER | SUB):
        is_apart = bool(last.marks & SUPER and not style.marks & SUPER and before[-1].isdigit())
        is_apart = is_apart and text[0].isdigit()
    elif opened is not None and _is_note_number(text, style) and style.href != last.href:
        style = Style(style.marks | SUPER, style.href)
    elif before[-1].isdigit() and text[0].isdigit():
        is_apart = joins.are_two_numbers(before, text, closed, opened)
    elif closed is not None and opened is not None and not text[0].isspace():
        if style.href and last.href and style.href != last.href:
            is_apart = before[-1] not in "([/-"
        else:
            is_apart = joins.are_two_words(before, text, closed, opened)
    elif opened is not None:
        is_apart = joins.starts_a_line(before, text, opened)
    if is_apart:
        gap = Style(href=style.href if style.href == last.href else None)
        runs.append((" ", style if style == last and not marks & CODE else gap))
    runs.append((text, style))


def _is_note_number(text: str, style: Style) -> bool:
    return len(text) < 4 and text.isdigit() and "#" in (style.href or "")
