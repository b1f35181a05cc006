"""Puts blocks inside their lists and quotes."""

import re

from turbohtml import Element, Node

from web_tools.extraction.html.outline import LISTS

_INTEGER = re.compile(r"\d{1,8}")
_OPENS_A_BLOCK = ("```", "| ")
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}
_LARGEST_LETTERED = 3999


class Margins:
    """Puts each block inside its lists and quotes, and parts it from the block before."""

    def __init__(self) -> None:
        self._nest: tuple[Element, ...] = ()
        self._margins: list[str] = []
        self._numbers: dict[Element, int] = {}
        self._item_widths: dict[Element, int] = {}
        self._sections: set[Element] = set()

    def heading(self, level: int, text: str, nest: tuple[Element, ...]) -> str:
        """A heading, flush left. The list items around it are sections, and lose their margins."""
        is_step = len(nest) > 1 and nest[-2].tag == "ol" and nest[-1] not in self._sections
        if is_step and not text[0].isdigit():
            text = f"{self._count(nest[-1], nest[-2])}. {text}"
        self._sections.update(element for element in nest if element.tag == "li")
        return self.indent(f"{'#' * level} {text}", nest)

    def indent(self, text: str, nest: tuple[Element, ...]) -> str:
        """`text` with its markers and margins, and the line breaks that come before it."""
        if self._sections and not self._sections.isdisjoint(nest):
            depth = max(at for at, element in enumerate(nest) if element in self._sections) + 1
            nest = (*(each for each in nest[:depth] if each.tag == "blockquote"), *nest[depth:])
        if not nest and not self._nest:
            return "\n\n" + text
        shared = min(len(nest), len(self._nest))
        while nest[:shared] != self._nest[:shared]:
            shared -= 1
        self._nest = nest
        del self._margins[shared:]
        outer, opened = "".join(self._margins), ""
        for depth in range(shared, len(nest)):
            marker, letters = self._marker(nest, depth)
            self._margins.append(marker if marker == "> " else " " * len(marker))
            opened += marker + letters
            if letters and (depth + 1 < len(nest) or text.startswith(_OPENS_A_BLOCK)):
                margin = "".join(self._margins)
                opened = f"{opened.rstrip()}\n{margin.rstrip()}\n{margin}"
        if "\n" in text:
            margin = "".join(self._margins)
            lines = text.split("\n")
            text = "\n".join([lines[0], *(margin + s if s else margin.rstrip() for s in lines[1:])])
        return (
            ("\n" if _is_tight(nest, shared, opened) else f"\n{outer.rstrip()}\n")
            + outer
            + opened
            + text
        )

    def _marker(self, nest: tuple[Element, ...], depth: int) -> tuple[str, str]:
        """What opens `nest[depth]`. Markdown counts only in digits, so letters follow a bullet."""
        element = nest[depth]
        holder = nest[depth - 1] if depth and nest[depth - 1].tag in LISTS else None
        if element.tag == "blockquote":
            return "> ", ""
        if element.tag in LISTS:
            # Editors put a sublist beside its parent item, and browsers indent it all the same.
            return " " * self._item_widths.get(holder, 0) if holder else "", ""
        count = f"{self._count(element, holder)}. " if holder and holder.tag == "ol" else ""
        marker, letters = (count, "") if count[:1].isdigit() else ("- ", count)
        if holder:
            self._item_widths[holder] = len(marker)
        return marker, letters

    def _count(self, item: Element, ordered: Element) -> str:
        number, kind = self._number(item, ordered), item.attr("type") or ordered.attr("type") or ""
        is_lettered = kind in ("a", "A", "i", "I") and 0 < number <= _LARGEST_LETTERED
        return _letters(number, kind) if is_lettered else str(number)

    def _number(self, item: Element, ordered: Element) -> int:
        if ordered not in self._numbers:
            self._numbers[ordered] = 0
            items = [li for li in ordered.iter_elements("li") if _list_of(li) == ordered]
            step = 1 if ordered.attr("reversed") is None else -1
            number = _integer(ordered.attr("start"), 1 if step > 0 else len(items))
            for each in items:
                self._numbers[each] = number = _integer(each.attr("value"), number)
                number = max(number + step, 0)
        return self._numbers.get(item, 1)


def _is_tight(nest: tuple[Element, ...], shared: int, markers: str) -> bool:
    """Whether a block that opens `nest[shared:]` goes on with a list, and needs no blank line."""
    if not 0 < shared < len(nest) or nest[shared - 1].tag == "blockquote":
        return False
    # Of a sublist's markers, only these may interrupt a paragraph.
    return nest[shared].tag == "li" or markers.lstrip().startswith(("- ", "1. "))


def _list_of(item: Element) -> Node | None:
    parent = item.parent
    return parent if isinstance(parent, Element) and parent.tag == "ol" else item.closest("ol, ul")


def _integer(value: str | None, default: int) -> int:
    return int(value) if value and _INTEGER.fullmatch(value) else default


def _letters(number: int, kind: str) -> str:
    """`number` as a list of the type `a`, `A`, `i` or `I` shows it."""
    text = ""
    if kind in "iI":
        for sign, value in _ROMAN.items():
            count, number = divmod(number, value)
            text += sign * count
    while number:
        number, letter = divmod(number - 1, 26)
        text = chr(ord("a") + letter) + text
    return text.upper() if kind.isupper() else text
