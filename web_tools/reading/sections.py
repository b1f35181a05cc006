"""Headings, the paths that they form, and chunks that follow them."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from web_tools._common.text import clip
from web_tools.reading.cutting import Cutter
from web_tools.reading.layout import Block, Kind, Layout
from web_tools.reading.links import label_text

_NOT_BLANK = re.compile(r"\S")


@dataclass(frozen=True, slots=True)
class Heading:
    """A heading of `level` 1 to 6, whose line starts at `offset` in the Markdown."""

    level: int
    text: str
    offset: int


@dataclass(frozen=True, slots=True)
class Chunk:
    """A part of a page, sized for an index.

    Attributes:
        text: Markdown that is valid on its own.
        headings: The headings that it stands under, outermost first.
        page_number: Its page in a PDF, from 1; else None.
        index: Its place among the page's chunks, from 0.
        anchor: The id of its section or definition on the page, or `page=7` in a PDF; else None.
    """

    text: str
    headings: tuple[str, ...]
    page_number: int | None
    index: int
    anchor: str | None = None

    def __repr__(self) -> str:
        return f"<Chunk {self.index} {clip(self.text, 60)!r}, {len(self.text):,} chars>"


class Sections:
    """A text's outline, and the heading path at any offset."""

    def __init__(self, layout: Layout) -> None:
        self.outline = tuple(
            Heading(block.number, _title(layout.text, block), block.start)
            for block in layout.blocks
            if block.kind is Kind.HEADING
        )
        self._offsets = [heading.offset for heading in self.outline]
        self._paths: list[tuple[str, ...]] = [()]
        self._starts: list[tuple[int, ...]] = [()]
        levels: list[int] = []
        for heading in self.outline:
            while levels and levels[-1] >= heading.level:
                levels.pop()
            self._paths.append((*self._paths[-1][: len(levels)], heading.text))
            self._starts.append((*self._starts[-1][: len(levels)], heading.offset))
            levels.append(heading.level)

    def path_at(self, offset: int) -> tuple[str, ...]:
        return self._paths[bisect_right(self._offsets, offset)]

    def starts_at(self, offset: int) -> tuple[int, ...]:
        """Where each of the sections around `offset` starts, outermost first."""
        return self._starts[bisect_right(self._offsets, offset)]


def split_into_chunks(
    layout: Layout,
    sections: Sections,
    limit: int,
    length: Callable[[str], int],
    anchor_at: Callable[[int], str | None],
) -> list[Chunk]:
    """Chunks that never span two sections or two pages."""
    cutter = Cutter(layout, limit, length)
    chunks: list[Chunk] = []
    for start, stop, page_number in _stretches(layout):
        while start < stop:
            if length is len and stop - start <= limit and not layout.block_around(start):
                text, start = layout.text[start:stop], stop
            else:
                text, start = cutter.take(start, stop)
            if text := text.lstrip("\r\n").rstrip():
                path, anchor = sections.path_at(start - 1), anchor_at(start - 1)
                chunks.append(Chunk(text, path, page_number, len(chunks), anchor))
    return chunks


def _stretches(layout: Layout) -> Iterator[tuple[int, int, int | None]]:
    """Each section's range and page. A heading with no text of its own joins the next."""
    start = body = 0
    page_number = None
    for block in layout.blocks:
        if block.kind is Kind.PAGE:
            yield start, block.start, page_number
            start = body = block.end
            page_number = block.number
        elif block.kind is Kind.HEADING:
            if _NOT_BLANK.search(layout.text, body, block.start):
                yield start, block.start, page_number
                start = block.start
            body = block.end
    yield start, len(layout.text), page_number


def _title(text: str, heading: Block) -> str:
    line = text[heading.start : heading.body_end].strip()
    if heading.body_end == heading.end:
        line = line[heading.number :]
        if (unclosed := line.rstrip("#")).endswith(" "):
            line = unclosed
    return label_text(line).strip()
