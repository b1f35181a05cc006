"""Puts blocks inside their lists and quotes."""

import re

from turbohtml import Element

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
        self._numbers: dict[Element, dict[Element, int]] = {}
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
        if not nest and not self._nest:
            return "\n\n" + text
        if self._sections and not self._sections.isdisjoint(nest):
            depth = max(at for at, element in enumerate(nest) if element in self._sections) + 1
            nest = (*(each for each in nest[:depth] if each.tag == "blockquote"), *nest[depth:])
        if "\n" not in text and (marker := self._next_item(nest)):
            return f"\n{marker}{text}"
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

    def _next_item(self, nest: tuple[Element, ...]) -> str:
        """The quick way to open an item that follows another of its list, with a marker as wide."""
        last = self._nest
        if not 1 < len(nest) == len(last) or nest[-2] is not last[-2] or nest[-1] == last[-1]:
            return ""
        item, holder = nest[-1], nest[-2]
        if item.tag != "li" or holder.tag not in LISTS or last[-1].tag != "li":
            return ""
        marker = f"{self._count(item, holder)}. " if holder.tag == "ol" else "- "
        if len(marker) != len(self._margins[-1]) or marker[0].isalpha():
            return ""
        self._nest = nest
        return "".join(self._margins[:-1]) + marker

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
        if (numbers := self._numbers.get(ordered)) is None:
            numbers = self._numbers[ordered] = _numbers(ordered)
        number = numbers.get(item, 1)
        kind = 0 < number <= _LARGEST_LETTERED and (item.attr("type") or ordered.attr("type"))
        return _letters(number, kind) if kind and kind in ("a", "A", "i", "I") else str(number)


def _numbers(ordered: Element) -> dict[Element, int]:
    """The number of each item of a list."""
    items = ordered.select("li")
    if ordered.select_one("ol, ul"):
        items = [item for item in items if item.closest("ol, ul") == ordered]
    step = 1 if ordered.attr("reversed") is None else -1
    number = _integer(ordered.attr("start"), 1 if step > 0 else len(items))
    numbers = {}
    for item in items:
        if value := item.attr("value"):
            number = _integer(value, number)
        numbers[item] = number
        number += step if number or step > 0 else 0
    return numbers


def _is_tight(nest: tuple[Element, ...], shared: int, markers: str) -> bool:
    """Whether a block that opens `nest[shared:]` goes on with a list, and needs no blank line."""
    if not 0 < shared < len(nest) or nest[shared - 1].tag == "blockquote":
        return False
    # Of a sublist's markers, only these may interrupt a paragraph.
    return nest[shared].tag == "li" or markers.lstrip().startswith(("- ", "1. "))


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
