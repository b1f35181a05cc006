"""Puts blocks inside their lists and quotes."""

from turbohtml import Element

from web_tools.extraction.html.outline import LISTS
from web_tools.extraction.html.write.counters import ItemCounter

_OPENS_A_BLOCK = ("```", "| ")


class Margins:
    """Puts each block inside its lists and quotes, and parts it from the block before."""

    def __init__(self) -> None:
        self._nest: tuple[Element, ...] = ()
        self._margins = [""]  # At each depth of that nest.
        # The list whose item has just been opened, and its counter if it has one.
        self._list: Element | None = None
        self._counter: ItemCounter | None = None
        self._counters: dict[Element, ItemCounter] = {}
        self._item_widths: dict[Element, int] = {}
        self._sections: set[Element] = set()

    def heading(self, level: int, text: str, nest: tuple[Element, ...]) -> str:
        """A heading, flush left. The list items around it are sections, and lose their margins."""
        if nest:
            is_step = len(nest) > 1 and nest[-2].tag == "ol" and nest[-1].tag == "li"
            if is_step and nest[-1] not in self._sections and not text[0].isdigit():
                text = self._counter_of(nest[-2]).label(nest[-1]) + text
            self._sections.update([element for element in nest if element.tag == "li"])
        return self.indent(f"{'#' * level} {text}", nest)

    def indent(self, text: str, nest: tuple[Element, ...]) -> str:
        """`text` with its markers and margins, and the line breaks that come before it."""
        if self._sections and not self._sections.isdisjoint(nest):
            nest = self._unlisted(nest)
        last, margins, self._nest = self._nest, self._margins, nest
        if not nest:
            return "\n\n" + text
        # The quick way to open an item that follows another, with a marker as wide.
        is_sibling = len(nest) == len(last) > 1 and nest[-2] is self._list
        if is_sibling and nest[-1] is not last[-1] and nest[-1].tag == "li" and "\n" not in text:
            marker = self._counter.label(nest[-1]) if self._counter else "- "
            opening = margins[-2] + marker
            if len(opening) == len(margins[-1]) and not marker[0].isalpha():
                return f"\n{opening}{text}"

        shared = 0
        for element, before in zip(nest, last, strict=False):
            if element is not before:
                break
            shared += 1
        del margins[shared + 1 :]
        outer = margin = margins[shared]
        opened, self._list = "", None
        for depth in range(shared, len(nest)):
            marker, letters = self._marker(nest, depth)
            margin += marker if marker == "> " else " " * len(marker)
            margins.append(margin)
            opened += marker + letters
            if letters and (depth + 1 < len(nest) or text.startswith(_OPENS_A_BLOCK)):
                opened = f"{opened.rstrip()}\n{margin.rstrip()}\n{margin}"
        if "\n" in text:
            lines = text.split("\n")
            text = "\n".join([lines[0], *(margin + s if s else margin.rstrip() for s in lines[1:])])
        parting = "" if _is_tight(nest, shared, opened) else f"\n{outer.rstrip()}"
        return f"{parting}\n{outer}{opened}{text}"

    def _unlisted(self, nest: tuple[Element, ...]) -> tuple[Element, ...]:
        """`nest` without the lists around its innermost section."""
        depth = len(nest)
        while nest[depth - 1] not in self._sections:
            depth -= 1
        return (*[each for each in nest[:depth] if each.tag == "blockquote"], *nest[depth:])

    def _marker(self, nest: tuple[Element, ...], depth: int) -> tuple[str, str]:
        """What opens `nest[depth]`. Markdown counts only in digits, so letters follow a bullet."""
        element, self._list = nest[depth], None
        if (tag := element.tag) == "blockquote":
            return "> ", ""
        holder = nest[depth - 1]
        if not depth or (kind := holder.tag) not in LISTS:
            return "- " if tag == "li" else "", ""
        if tag != "li":
            # Editors put a sublist beside its parent item, and browsers indent it all the same.
            return " " * self._item_widths.get(holder, 0), ""
        self._counter = self._counter_of(holder) if kind == "ol" else None
        label = self._counter.label(element) if self._counter else ""
        marker, letters = (label, "") if label[:1].isdigit() else ("- ", label)
        self._list, self._item_widths[holder] = holder, len(marker)
        return marker, letters

    def _counter_of(self, ordered: Element) -> ItemCounter:
        if (counter := self._counters.get(ordered)) is None:
            counter = self._counters[ordered] = ItemCounter(ordered)
        return counter


def _is_tight(nest: tuple[Element, ...], shared: int, markers: str) -> bool:
    """Whether a block that opens `nest[shared:]` goes on with a list, and needs no blank line."""
    if not 0 < shared < len(nest) or nest[shared - 1].tag == "blockquote":
        return False
    # Of a sublist's markers, only these may interrupt a paragraph.
    return nest[shared].tag == "li" or markers.lstrip().startswith(("- ", "1. "))
