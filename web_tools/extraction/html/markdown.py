"""Writes blocks as CommonMark with GFM tables."""

import re
from collections.abc import Iterable, Iterator, Sequence

from turbohtml import Element, Text

from web_tools.extraction.html.escaping import escape, escape_line_start, pairable
from web_tools.extraction.html.inline import InlineWriter
from web_tools.extraction.html.links import Addresses
from web_tools.extraction.html.listings import fenced
from web_tools.extraction.html.outline import LISTS, STRONG, Block, Run, Style, outline
from web_tools.extraction.html.tables import pipe_table
from web_tools.extraction.options import ExtractOptions

_CLOSING_HASHES = re.compile(r" (?=#+$)")
_INTEGER = re.compile(r"\d{1,8}")


def to_markdown(
    blocks: Sequence[Block], kept: Iterable[bool], addresses: Addresses, options: ExtractOptions
) -> str:
    """The Markdown of those `blocks` that are `kept`."""
    writer, margins = _BlockWriter(addresses, options), _Margins()
    parts = [
        margins.indent(text, lines[0].place.nest)
        for lines in _paragraphs(blocks, kept)
        if (text := writer.write(lines))
    ]
    return "".join(parts).lstrip("\n")


def _paragraphs(blocks: Sequence[Block], kept: Iterable[bool]) -> Iterator[list[Block]]:
    """The kept blocks, with lines that only a `br` parts grouped together."""
    lines: list[Block] = []
    for block, keep in zip(blocks, kept, strict=False):
        if lines and not block.follows_break:
            yield lines
            lines = []
        if keep:
            lines.append(block)
    if lines:
        yield lines


class _BlockWriter:
    """Writes one paragraph, heading, listing or table at a time, flush left."""

    def __init__(self, addresses: Addresses, options: ExtractOptions) -> None:
        self._inline = InlineWriter(addresses, links=options.links)
        self._images = options.images
        self._last_style: Style | None = None

    def write(self, lines: list[Block]) -> str:
        first = lines[0]
        if first.whole is not None:
            return self._table(first.whole) if first.whole.tag == "table" else fenced(first.whole)
        if level := first.place.heading:
            runs = [(text, Style(s.marks & ~STRONG, s.href)) for text, s in _one_line(lines)]
            text = _CLOSING_HASHES.sub(r" \\", self._inline.lines([runs])[0])
            return f"{'#' * level} {text}" if text else ""
        # One link may wrap a whole card. Its address is worth giving once.
        opening = first.runs[0][1]
        repeated = opening.href if opening is self._last_style else None
        self._last_style = lines[-1].runs[-1][1]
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
        blocks = outline(cell, images=self._images, flat=True).blocks
        return self._inline.lines([_one_line(blocks)])[0]


def _one_line(blocks: list[Block]) -> list[Run]:
    return [run for block in blocks for run in (*block.runs, (" ", Style()))]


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
        shared = 0
        while shared < min(len(nest), len(self._nest)) and nest[shared] == self._nest[shared]:
            shared += 1
        outer = "".join(self._margins[:shared])
        markers = [self._marker(nest, depth) for depth in range(shared, len(nest))]
        self._margins[shared:] = [m if m == "> " else " " * len(m) for m in markers]
        opened = "".join(markers)
        in_same_list = any(element.tag in LISTS for element in nest[:shared])
        is_next_item = shared < len(nest) and nest[shared].tag == "li"
        # Only a bullet or a first item may interrupt a paragraph.
        is_tight = in_same_list and (is_next_item or opened.lstrip().startswith(("- ", "1. ")))
        self._nest = nest
        margin = "".join(self._margins)
        first, *rest = text.split("\n")
        lines = [outer + opened + first, *(margin + s if s else margin.rstrip() for s in rest)]
        return ("\n" if is_tight else f"\n{outer.rstrip()}\n") + "\n".join(lines)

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
        if item not in self._numbers:
            items = [li for li in ordered.iter_elements("li") if li.closest("ol, ul") == ordered]
            step = 1 if ordered.attr("reversed") is None else -1
            number = _integer(ordered.attr("start"), 1 if step > 0 else len(items))
            for each in items:
                self._numbers[each] = number = _integer(each.attr("value"), number)
                number = max(number + step, 0)
        return self._numbers.get(item, 1)


def _integer(value: str | None, default: int) -> int:
    return int(value) if value and _INTEGER.fullmatch(value) else default
