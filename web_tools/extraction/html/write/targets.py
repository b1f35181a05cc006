"""Where in the Markdown each of the page's ids has gone."""

import re
from collections import deque

from turbohtml import Element

from web_tools.extraction.html.elements import element_after
from web_tools.extraction.html.outline import HEADINGS, TARGETS, TextBlock

_PARTING = re.compile(r"\n(?:[> ]*\n)?")
_LONGEST_ID = 300
_MOST_PASSED = 8
_ROW_REACH = 5000
_BOXES = frozenset({"aside", "div", "footer", "form", "header", "nav", "ol", "ul"})
_CONTROLS = ("button", "label")


class Targets:
    """The offset of each id.

    Attributes:
        passed: The last targets that had no text to go to. A section may open with something
            that is dropped, such as its own menu.
    """

    def __init__(self) -> None:
        self.offsets: dict[str, int] = {}
        self.passed: deque[Element] = deque(maxlen=_MOST_PASSED)

    def place(self, lines: list[TextBlock], written: str, end: int) -> None:
        """Note the ids of a paragraph, which was `written` up to the offset `end`."""
        first = lines[0]
        # It starts past the line that parts it from the one before, which in a quote is not empty.
        parting = _PARTING.match(written)
        text = written[parting.end() :] if parting else written
        offset = end - len(text)
        if self.passed:
            around = {first.parent, *first.parent.ancestors} if first.parent else set()
            for element in self.passed:
                if (element in around or not len(element)) and _marks_a_place(element):
                    self._note(element, offset)
            self.passed.clear()
        for line in lines:
            for element in line.targets:
                if _ends_a_paragraph(element):
                    self.passed.append(element)
                elif _marks_a_place(element):
                    self._note(element, offset)
        if first.whole is not None:
            self._place_inside(first.whole, text, offset)

    def _place_inside(self, whole: Element, text: str, offset: int) -> None:
        """An id in a table or a listing goes to the line that holds its first word."""
        at = 0
        for element in whole.select(TARGETS):
            holder = element if len(element) else element.parent or element
            word = (next(holder.stripped_strings, "").split(None, 1) or ["-"])[0]
            at = max(at, text.find(word, at, at + _ROW_REACH))
            self._note(element, offset + text.rfind("\n", max(at - _ROW_REACH, 0), at) + 1)

    def _note(self, element: Element, offset: int) -> None:
        for name in (element.attr("id"), element.tag == "a" and element.attr("name")):
            if name and len(name) <= _LONGEST_ID:
                self.offsets.setdefault(name, offset)


def _marks_a_place(element: Element) -> bool:
    """A box with nothing to read is a widget or waits for a script, bar one before a heading."""
    if element.tag not in _BOXES:
        return element.tag not in _CONTROLS
    if len(element):
        return any(element.stripped_strings) or element.find("img") is not None
    after = element_after(element)
    return after is not None and after.tag in HEADINGS


def _ends_a_paragraph(element: Element) -> bool:
    """Where a page leaves out `</p>`, an anchor for the next part lands at the end of this one."""
    if element.tag != "a" or len(element) or element.previous_sibling is None:
        return False
    after, parent = element.next_sibling, element.parent
    is_last = after is None or (after.next_sibling is None and not after.text.strip())
    return is_last and isinstance(parent, Element) and parent.tag == "p"
