"""Writes blocks as CommonMark with GFM tables."""

import re
from collections.abc import Iterable, Iterator
from itertools import repeat

from turbohtml import Element, Text

from web_tools.extraction.html.clean.icons import icon_beside, icon_text
from web_tools.extraction.html.clean.listings import fenced
from web_tools.extraction.html.elements import collapse
from web_tools.extraction.html.links import Addresses
from web_tools.extraction.html.outline import TextBlock, block_text, walk
from web_tools.extraction.html.runs import PLAIN, STRONG, Style, TextRun, without
from web_tools.extraction.html.tables import table_to_markdown
from web_tools.extraction.html.write.escaping import (
    escape,
    escape_line_start,
    escape_paragraph,
    may_be_markup,
    printable,
)
from web_tools.extraction.html.write.inline import InlineWriter
from web_tools.extraction.html.write.margins import Margins
from web_tools.extraction.html.write.targets import Targets
from web_tools.models.options import ExtractOptions

_CLOSING_HASHES = re.compile(r" (?=#+$)")
_SPACE, _SEMICOLON = (" ", PLAIN), ("; ", PLAIN)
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
            part = part if size else part.lstrip("\n")
            parts.append(part)
            size += len(part)
            first = lines[0]
            if first.targets or targets.passed or first is not lines[-1] or first.whole is not None:
                targets.place(lines, part, size)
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
        if keep and (block.whole is None or not block.is_menu):
            lines.append(block)
            continue
        if block.targets:
            targets.passed += block.targets
        if keep and block.whole is not None:
            menu = walk(block.whole, images=images, flat=True, place=block.place)
            yield from _paragraphs(menu, repeat(True), targets, images=images)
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
        place = first.place
        if first.whole is not None:
            text = self._table(first.whole) if first.whole.tag == "table" else fenced(first.whole)
            return text and self._margins.indent(text, place.nest)
        # One link may wrap a whole card. Its address is worth giving once.
        opening = first.runs[0][1]
        repeated = opening.href if opening is self._last_style else None
        self._last_style = lines[-1].runs[-1][1]
        if place.heading:
            text = self._heading(lines)
            return text and self._margins.heading(place.heading, text, place.nest)
        if place.is_term and len(block_text(first)) <= _LONGEST_TERM:
            text = "\n\n".join(filter(None, map(self._term, lines)))
        elif len(lines) > 1:
            written = self._inline.lines([line.runs for line in lines], repeated)
            text = "  \n".join([escape_line_start(line) for line in written if line])
        else:
            text = escape_line_start(_bare(first) or self._inline.line(first.runs, repeated))
        return text and self._margins.indent(text, place.nest)

    def _heading(self, lines: list[TextBlock]) -> str:
        if len(lines) > 1:
            text = self._inline.line(without(STRONG, _one_line(lines)))
        else:
            text = _bare(lines[0]) or self._inline.line(without(STRONG, lines[0].runs))
        return _CLOSING_HASHES.sub(r" \\", text) if text.endswith("#") else text

    def _term(self, line: TextBlock) -> str:
        text = _bare(line)
        return f"**{text}**" if text and not may_be_markup(text) else self._inline.term(line.runs)

    def _table(self, table: Element) -> str:
        parts = []
        for part in table:
            if type(part) is Element and part.tag == "caption":
                parts.append(escape_line_start(self._cell(part)))
        parts.append(table_to_markdown(table, self._cell))
        return "\n\n".join(filter(None, parts))

    def _cell(self, cell: Element) -> str:
        if len(cell) == 1 and type(only := cell[0]) is Text:
            return escape_paragraph(printable(collapse(only.text)))
        text = self._inline.line(_one_line(walk(cell, images=self._images, flat=True)))
        icon = escape(icon_beside(cell, text) if text else icon_text(cell), "*~_`")
        return f"{icon} {text}" if icon and text else icon or text


def _bare(block: TextBlock) -> str:
    """The quick way to write a block that is one text with no style; empty for any other."""
    if len(block.runs) > 1 or block.runs[0][1] is not PLAIN:
        return ""
    text = block_text(block)
    return escape_paragraph(text) if text.isprintable() else ""


def _one_line(blocks: Iterable[TextBlock]) -> list[TextRun]:
    """The blocks' runs, with a semicolon between list items and a space between the rest."""
    runs: list[TextRun] = []
    nest: tuple[Element, ...] = ()
    for block in blocks:
        is_next_item = nest and block.place.nest and nest != block.place.nest
        runs += [_SEMICOLON if is_next_item else _SPACE, *block.runs]
        nest = block.place.nest
    return runs
