"""Writes blocks as CommonMark with GFM tables."""

import re
from collections.abc import Iterable, Iterator
from itertools import repeat

from turbohtml import Element, Node, Text

from web_tools.extraction.html.clean.listings import fenced
from web_tools.extraction.html.links import Addresses
from web_tools.extraction.html.outline import LISTS, STRONG, Style, TextBlock, TextRun, walk
from web_tools.extraction.html.tables import pipe_table
from web_tools.extraction.html.write.escaping import escape, escape_line_start, pairable
from web_tools.extraction.html.write.inline import InlineWriter
from web_tools.models.options import ExtractOptions

_CLOSING_HASHES = re.compile(r" (?=#+$)")
_INTEGER = re.compile(r"\d{1,8}")


def to_markdown(
    blocks: Iterable[TextBlock], kept: Iterable[bool], addresses: Addresses, options: ExtractOptions
) -> str:
    """The Markdown of those `blocks` that are `kept`."""
    writer, margins = _BlockWriter(addresses, options), _Margins()
    parts = [
        margins.indent(text, lines[0].place.nest)
        for lines in _paragraphs(blocks, kept, images=options.images)
        if (text := writer.write(lines))
    ]
    return "".join(parts).lstrip("\n")


def _paragraphs(
    blocks: Iterable[TextBlock], kept: Iterable[bool], *, images: bool
) -> Iterator[list[TextBlock]]:
    """The kept blocks, with lines that only a `br` parts grouped together."""
    lines: list[TextBlock] = []
    for block, keep in zip(blocks, kept, strict=False):
        if lines and not block.follows_break:
            yield lines
            lines = []
        if not keep:
            continue
        if block.whole and block.is_menu:
            menu = walk(block.whole, images=images, flat=True, place=block.place)
            yield from _paragraphs(menu, repeat(True), images=images)
        else:
            lines.append(block)
    if lines:
        yield lines


class _BlockWriter:
    """Writes one paragraph, heading, listing or table at a time, flush left."""

    def __init__(self, addresses: Addresses, options: ExtractOptions) -> None:
        self._inline = InlineWriter(addresses, links=options.links)
        self._images = options.images
        self._last_style: Style | None = None

    def write(self, lines: list[TextBlock]) -> str:
        first = lines[0]
        if first.whole is not None:
            return self._table(first.whole) if first.whole.tag == "table" else fenced(first.whole)
        # One link may wrap a whole card. Its address is worth giving once.
        opening = first.runs[0][1]
        repeated = opening.href if opening is self._last_style else None
        self._last_style = lines[-1].runs[-1][1]
        if level := first.place.heading:
            runs = [(text, Style(s.marks & ~STRONG, s.href)) for text, s in _one_line(lines)]
            text = _CLOSING_HASHES.sub(r" \\", self._inline.lines([runs])[0])
            return f"{'#' * level} {text}" if text else ""
        written = self._inline.lines([line.runs for line in lines], repeated)
        return "  \n".join([escape_line_start(line) for line in written if line])

    def _table(self, table: Element) -> str:
        captions = (node for node in table if isinstance(node, Element) and node.tag == "caption")
        parts = [*map(escape_line_start, map(self._cell, captions)), pipe_table(table, self._cell)]
        return "\n\n".join(filter(None, parts))

    def _cell(self, cell: Element) -> str:
        if len(cell) == 1 and isinstance(only := cell[0], Text):
            text = " ".join(only.data.split())
            return escape(text, pairable(text))
        blocks = walk(cell, images=self._images, flat=True)
        return self._inline.lines([_one_line(blocks)])[0]


def _one_line(blocks: Iterable[TextBlock]) -> list[TextRun]:
    """The blocks' runs, with a semicolon between list items and a space between the rest."""
    runs: list[TextRun] = []
    nest: tuple[Element, ...] = ()
    for block in blocks:
        is_next_item = nest and block.place.nest and nest != block.place.nest
        runs += [("; " if is_next_item else " ", Style()), *block.runs]
        nest = block.place.nest
    return runs


class _Margins:
    """Puts each block inside its lists and quotes, and parts it from the block before."""

    def __init__(self) -> None:
        self._nest: tuple[Element, ...] = ()
        self._margins: list[str] = []
        self._numbers: dict[Element, int] = {}
        self._item_widths: dict[Element, int] = {}

    def indent(self, text: str, nest: tuple[Element, ...]) -> str:
        if not nest and not self._nest:
            return "\n\n" + text
        shared = min(len(nest), len(self._nest))
        while nest[:shared] != self._nest[:shared]:
            shared -= 1
        self._nest = nest
        del self._margins[shared:]
        outer, opened = "".join(self._margins), ""
        for depth in range(shared, len(nest)):
            opened += (marker := self._marker(nest, depth))
            self._margins.append(marker if marker == "> " else " " * len(marker))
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

    def _marker(self, nest: tuple[Element, ...], depth: int) -> str:
        element = nest[depth]
        holder = nest[depth - 1] if depth and nest[depth - 1].tag in LISTS else None
        if element.tag == "blockquote":
            return "> "
        if element.tag in LISTS:
            # Editors put a sublist beside its parent item, and browsers indent it all the same.
            return " " * self._item_widths.get(holder, 0) if holder else ""
        marker = f"{self._number(element, holder)}. " if holder and holder.tag == "ol" else "- "
        if holder:
            self._item_widths[holder] = len(marker)
        return marker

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
