"""Where in the Markdown each of the page's ids has gone."""

from collections import deque
from collections.abc import Iterable

from turbohtml import Element

from web_tools.extraction.html.elements import element_after
from web_tools.extraction.html.outline import HEADINGS, TextBlock

_TARGETS = "[id], a[name]"
_LONGEST_ID = 300
_MOST_PASSED = 8
_ROW_REACH = 5000


class Targets:
    """Is told of each block, kept or not, in order. `offsets` holds the result."""

    def __init__(self) -> None:
        self.offsets: dict[str, int] = {}
        self._passed: deque[Element] = deque(maxlen=_MOST_PASSED)

    def pass_over(self, block: TextBlock) -> None:
        """A section may open with something that is dropped, such as its own menu."""
        self._passed.extend(block.targets)

    def are_due(self, lines: list[TextBlock]) -> bool:
        """Whether `place` may have anything to note for a paragraph. For most it has not."""
        first = lines[0]
        return bool(first.targets or self._passed or len(lines) > 1 or first.whole is not None)

    def place(self, lines: list[TextBlock], text: str, offset: int) -> None:
        """Note the ids of a paragraph that was written as `text`, at `offset`."""
        first = lines[0]
        if self._passed:
            around = {first.parent, *first.parent.ancestors} if first.parent else set()
            passed = (each for each in self._passed if each in around or not len(each))
            self._note(filter(_marks_a_place, passed), offset)
            self._passed.clear()
        for line in lines:
            if line.targets:
                late = [each for each in line.targets if _ends_a_paragraph(each)]
                own = (each for each in line.targets if each not in late and _marks_a_place(each))
                self._note(own, offset)
                self._passed.extend(late)
        if first.whole is not None:
            self._place_inside(first.whole, text, offset)

    def _place_inside(self, whole: Element, text: str, offset: int) -> None:
        """An id in a table or a listing goes to the line that holds its first word."""
        at = 0
        for element in whole.select(_TARGETS):
            holder = element if len(element) else element.parent or element
            word = (next(holder.stripped_strings, "").split(None, 1) or ["-"])[0]
            at = max(at, text.find(word, at, at + _ROW_REACH))
            self._note([element], offset + text.rfind("\n", max(at - _ROW_REACH, 0), at) + 1)

    def _note(self, elements: Iterable[Element], offset: int) -> None:
        for element in elements:
            for name in (element.attr("id"), element.tag == "a" and element.attr("name")):
                if name and len(name) <= _LONGEST_ID:
                    self.offsets.setdefault(name, offset)


def _marks_a_place(element: Element) -> bool:
    """An empty `div` waits for a script to fill it, unless it stands just before a heading."""
    if element.tag != "div" or len(element):
        return True
    after = element_after(element)
    return after is not None and after.tag in HEADINGS


def _ends_a_paragraph(element: Element) -> bool:
    """Where a page leaves out `</p>`, an anchor for the next part lands at the end of this one."""
    if element.tag != "a" or len(element) or element.previous_sibling is None:
        return False
    after, parent = element.next_sibling, element.parent
    is_last = after is None or (after.next_sibling is None and not after.text.strip())
    return is_last and isinstance(parent, Element) and parent.tag == "p"
