"""Puts `sup` or `sub` around short text that only a style or a class raises or lowers."""

import re

from turbohtml import Element, Text

from web_tools.extraction.html.clean.classes import ClassIndex
from web_tools.extraction.html.clean.effects import Effect
from web_tools.extraction.html.clean.styles import Styled
from web_tools.extraction.html.elements import by_tag, short_text

INLINE = ("span", "small", "a", "button", "cite", "label", "sup", "font")
NUMBER = re.compile(r"\d{1,3}(?:[,–-] ?\d{1,3})*")
_EXPONENT = re.compile(r"[-−+]?\d{1,3}(?:[,.–-] ?\d{1,3})*|[a-z]")
_RAISED_NAME = re.compile(r" (?:exp|exponent|raised) | -top-[\d\[]|align-(?:text-)?top .*text-xs")
_LONGEST_NUMBER = 12


def mark_raised(body: Element, classes: ClassIndex, styled: Styled, notes: list[Element]) -> None:
    """`notes` are named as the markers of footnotes are, so a number in one is raised."""
    raised = [element for element, effect, _ in styled if effect is Effect.RAISED]
    raised += classes.having((" exp", " raised ", "-top"), _RAISED_NAME)
    lowered = [element for element, effect, _ in styled if effect is Effect.LOWERED]
    lowered += classes.named("align-sub", "sub", "subscript")
    for tag, elements in (("sup", raised), ("sub", lowered)):
        for element in filter(_is_script, dict.fromkeys(elements)):
            element.wrap_children(Element(tag))
    for element in dict.fromkeys([*notes, *by_tag(body, "p button")]):
        first = element[0] if len(element) else None
        if first is not None and not element.closest("sup, pre, code") and not element.find("sup"):
            if is_number(element) and (element.tag != "button" or _touches_text(element)):
                element.wrap_children(Element("sup"))
            elif isinstance(first, Text) and NUMBER.fullmatch(first.data) and len(element) > 1:
                first.wrap(Element("sup"))


def is_number(element: Element) -> bool:
    """Whether all its text could be the number of a note."""
    return bool(NUMBER.fullmatch(short_text(element, _LONGEST_NUMBER)))


def _is_script(element: Element) -> bool:
    """Styles also nudge badges and counters, which stand apart from the text before them."""
    if element.tag not in INLINE or not _EXPONENT.fullmatch(short_text(element, _LONGEST_NUMBER)):
        return False
    return _touches_text(element) and not element.closest("sup, sub, pre, code")


def _touches_text(element: Element) -> bool:
    before = element.previous_sibling or (element.parent and element.parent.previous_sibling)
    return before is not None and bool(before.text[-1:].strip())
