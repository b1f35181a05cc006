"""Writes blocks as CommonMark with GFM tables."""

import re
from collections.abc import Iterable, Iterator
from itertools import repeat

from turbohtml import Element, Text

from web_tools.extraction.html.clean.icons import icon_beside, icon_text
from web_tools.extraction.html.clean.listings import fenced
from web_tools.extraction.html.elements import collapse
from web_tools.extraction.html.links import Addresses
from web_tools.extraction.html.outline import (
    STRONG,
    Style,
    TextBlock,
    TextRun,
    block_text,
    walk,
)
from web_tools.extraction.html.tables import table_to_markdown
from web_tools.extraction.html.write.escaping import (
    escape,
    escape_line_start,
    may_be_markup,
    pairable,
    printable,
)
from web_tools.extraction.html.write.inline import InlineWriter
from web_tools.extraction.html.write.margins import Margins
from web_tools.extraction.html.write.targets import Targets
from web_tools.models.options import ExtractOptions

_CLOSING_HASHES = re.compile(r" (?=#+$)")
_SPACE, _SEMICOLON = (" ", Style()), ("; ", Style())
_PARTING = re.compile(r"\A\n(?:[> ]*\n)?")
_LONGEST_TERM = 1000


def to_markdown(
    blocks: Iterable[TextBlock], kept: Iterable[bool], addresses: Addresses, options: ExtractOptions
) -> tuple[str, dict[str, int]]:
    """The Markdown of those `blocks` that are `kept`, and the offset in it of each of their ids."""
    writer, targets = _BlockWriter(addresses, options), Targets()
    parts: list[str] = []
    size = 0
    for lines in _paragraphs(blocks, kept, targets, images=options.images):
        if part := writer.write(lines):
            parts.append(part if parts else part.lstrip("\n"))
            size += len(parts[-1])
            if targets.are_due(lines):
                # Past the line that parts it from the block before, which in a quote is not empty.
                text = _PARTING.sub("", part)
                targets.place(lines, text, size - len(text))
    return "".join(parts), targets.offsets


def _paragraphs(
    blocks: Iterable[TextBlock], kept: Iterable[bool], targets: Targets, *, images: bool
) -> Iterator[list[TextBlock]]:
    """The kept blocks, with lines that only a `br` parts grouped together."""
    lines: list[TextBlock] = []
    for block, keep in zip(blocks, kept, strict=False):
        if lines and not block.follows_break:
            yield lines
            lines = []
        if not keep:
            if block.targets:
                targets.pass_over(block)
            continue
        if block.whole is not None and block.is_menu:
            targets.pass_over(block)
            menu = walk(block.whole, images=images, flat=True, place=block.place)
            yield from _paragraphs(menu, repeat(True), targets, images=images)
        else:
            lines.append(block)
    if lines:
        yield lines


class _BlockWriter:
    """Writes one paragraph, heading, listing or table at a time."""

    def __init__(self, addresses: Addresses, options: ExtractOptions) -> None:
        self._inline = InlineWriter(addresses, links=options.links)
        self._margins = Margins()
        self._images = options.images
        self._last_style: Style | None = None

    def write(self, lines: list[TextBlock]) -> str:
        first = lines[0]
        level, nest, is_term = first.place
        if first.whole is not None:
            text = self._table(first.whole) if first.whole.tag == "table" else fenced(first.whole)
            return text and self._margins.indent(text, nest)
        # One link may wrap a whole card. Its address is worth giving once.
        opening = first.runs[0][1]
        repeated = opening.href if opening is self._last_style else None
        self._last_style = lines[-1].runs[-1][1]
        if level:
            return (text := self._heading(lines)) and self._margins.heading(level, text, nest)
        if is_term and len(block_text(first)) <= _LONGEST_TERM:
            text = "\n\n".join(filter(None, [self._inline.term(line.runs) for line in lines]))
        elif len(lines) == 1:
            text = escape_line_start(self._inline.line(first.runs, repeated))
        else:
            written = self._inline.lines([line.runs for line in lines], repeated)
            text = "  \n".join([escape_line_start(line) for line in written if line])
        return text and self._margins.indent(text, nest)

    def _heading(self, lines: list[TextBlock]) -> str:
        runs = [
            (text, Style(style.marks & ~STRONG, style.href) if style.marks else style)
            for text, style in _one_line(lines)
        ]
        text = self._inline.line(runs)
        return _CLOSING_HASHES.sub(r" \\", text) if text.endswith("#") else text

    def _table(self, table: Element) -> str:
        captions = (node for node in table if isinstance(node, Element) and node.tag == "caption")
        parts = [escape_line_start(self._cell(caption)) for caption in captions]
        parts.append(table_to_markdown(table, self._cell))
        return "\n\n".join(filter(None, parts))

    def _cell(self, cell: Element) -> str:
        if len(cell) == 1 and type(only := cell[0]) is Text:
            text = collapse(only.data)
            return escape(text, pairable(text)) if may_be_markup(text) else printable(text)
        text = self._inline.line(_one_line(walk(cell, images=self._images, flat=True)))
        icon = escape(icon_beside(cell, text) if text else icon_text(cell), "*~_`")
        return f"{icon} {text}" if icon and text else icon or text


def _one_line(blocks: Iterable[TextBlock]) -> list[TextRun]:
    """The blocks' runs, with a semicolon between list items and a space between the rest."""
    runs: list[TextRun] = []
    nest: tuple[Element, ...] = ()
    for block in blocks:
        is_next_item = nest and block.place.nest and nest != block.place.nest
        runs += [_SEMICOLON if is_next_item else _SPACE, *block.runs]
        nest = block.place.nest
    return runs
