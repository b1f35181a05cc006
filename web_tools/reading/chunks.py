"""Chunks that follow a text's sections: long ones are split, and short ones joined."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from math import inf
from operator import itemgetter
from typing import NamedTuple
from zlib import crc32

from web_tools._common.text import clip
from web_tools.reading.anchors import Anchors
from web_tools.reading.cutting import Cutter
from web_tools.reading.layout import FIELD, TITLES, Kind, Layout
from web_tools.reading.sections import Sections

# Shares of the largest chunk.
_SHORT = 0.2
_BALANCED = 0.7
# Tokens are shorter than this on average. A section past it is left for the cutter to measure.
_MOST_CHARS_PER_UNIT = 6
_HASHED_CHARS = 200
_FEW_WORDS = 100


@dataclass(frozen=True, slots=True)
class Chunk:
    """A part of a page, sized for an index.

    Attributes:
        text: Markdown that is valid on its own.
        headings: The page's title, then the headings and terms that it stands under. If it holds
            several short sections, the last item names them all.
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


class _Span(NamedTuple):
    """One or more whole sections. `level` is that of the heading or term that opens it."""

    start: int
    end: int
    level: int
    size: int


class Chunker:
    """Splits one text into chunks whose `length` is at most `limit`. Not for sharing."""

    def __init__(
        self,
        layout: Layout,
        sections: Sections,
        limit: int,
        length: Callable[[str], int],
        overlap: int,
        soft_max: int | None,
    ) -> None:
        self._layout = layout
        self._text = layout.text
        self._sections = sections
        self._limit = limit
        self._length = length
        self._overlap = overlap
        self._soft_max = soft_max or inf
        self._short = limit * _SHORT
        self._whole = Cutter(layout, limit, length)
        self._cutter = Cutter(layout, limit - overlap, length)
        self._balancer = Cutter(layout, max(int((limit - overlap) * _BALANCED), 1), length)

    def chunks(self, anchors: Anchors) -> list[Chunk]:
        chunks: list[Chunk] = []
        for page_number, spans in self._pages():
            for span in self._joined(spans):
                for text, start, end in self._split(span):
                    if text := text.lstrip("\r\n").rstrip():
                        path = self._sections.path_of(start, end)
                        anchor = self._anchor(anchors, start, end) if anchors else None
                        chunks.append(Chunk(text, path, page_number, len(chunks), anchor))
        return chunks

    def _anchor(self, anchors: Anchors, start: int, end: int) -> str | None:
        first = self._sections.first_text(start, end) or start
        # The top of a page often has no id, where a section joined to it has.
        for place in (first, *self._sections.starts_within(first, end)):
            if anchor := anchors.at(place, self._sections.starts_at(place)):
                return anchor
        return None

    def _pages(self) -> Iterator[tuple[int | None, list[_Span]]]:
        """Each page's sections. A heading with no text of its own joins the next, on any page."""
        spans: list[_Span] = []
        start = body = level = 0
        page_number = None
        for block in self._layout.blocks:
            if block.kind in TITLES:
                if block.number != FIELD and self._text[body : block.start].strip():
                    spans.append(self._span(start, block.start, level))
                    start, level = block.start, block.number
                body = block.end
            elif block.kind is Kind.PAGE:
                if not self._is_heading_alone(start, block.start):
                    spans.append(self._span(start, block.start, level))
                    start, level = block.end, 0
                yield page_number, spans
                spans, page_number, body = [], block.number, block.end
        yield page_number, [*spans, self._span(start, len(self._text), level)]

    def _is_heading_alone(self, start: int, end: int) -> bool:
        last = self._layout.last_block(end)
        is_heading = last is not None and last.kind is Kind.HEADING and last.start >= start
        return is_heading and self._sections.first_text(start, end) is None

    def _span(self, start: int, end: int, level: int) -> _Span:
        is_long = end - start > self._limit * _MOST_CHARS_PER_UNIT
        size = self._limit + 1 if is_long else self._length(self._text[start:end])
        return _Span(start, end, level, size)

    def _joined(self, spans: list[_Span]) -> list[_Span]:
        """`spans`, with each short one joined to a neighbour: one that it fits with, if any."""
        if len(spans) > 1 and self._sections.first_text(*spans[-1][:2]) is None:
            spans[-2:] = [self._span(spans[-2].start, spans[-1].end, spans[-2].level)]
        if sum(span.size for span in spans) < min(self._short, _FEW_WORDS):
            return spans  # joined, they would still be short, and would lose their own paths
        # Joining from the top down would let one new section move every boundary below it. The
        # order here depends only on each section's own depth and words.
        edges = sorted(
            (-after.level, self._hash(after), after.start)
            for before, after in pairwise(spans)
            if before.size < self._short or after.size < self._short
        )
        if not edges:
            return spans
        levels = [list(peers) for _, peers in groupby(edges, itemgetter(0))]
        # The largest neighbour to join in each round: another short one first, and last a long one.
        rounds = [(peers, most) for peers in levels for most in (self._short, self._limit)]
        starting = {span.start: span for span in spans}
        ending = {span.end: span for span in spans}
        for peers, most in [*rounds, (edges, inf)]:
            for _, _, edge in peers:
                if edge not in starting:
                    continue
                before, after = ending[edge], starting[edge]
                smaller, larger = before.size, after.size
                if smaller > larger:
                    smaller, larger = larger, smaller
                spills = larger <= self._limit < smaller + larger
                if smaller < self._short and larger <= most and not spills:
                    del starting[edge], ending[edge]
                    both = _Span(before.start, after.end, before.level, smaller + larger)
                    starting[both.start] = ending[both.end] = both
        # A tokenizer may count the whole as more than the sum of its sections.
        measured = set(spans)
        return [span if span in measured else self._span(*span[:3]) for span in starting.values()]

    def _hash(self, span: _Span) -> int:
        opening = self._text[span.start : min(span.end, span.start + _HASHED_CHARS)]
        return crc32(opening.encode(errors="replace"))

    def _split(self, span: _Span) -> Iterator[tuple[str, int, int]]:
        """The span's slices, each with its range before any overlap is added."""
        start = previous = span.start
        stops = self._soft_stops(span) if span.size > self._soft_max else []
        if span.size <= self._limit and not stops:
            yield self._text[start : span.end], start, span.end
            return
        for stop in (*stops, span.end):
            while start < stop:
                text, end = self._take(start, stop)
                if self._overlap and previous < start and not self._opens_section(start):
                    text = self._whole.reach_back(previous, start, end, self._overlap) or text
                yield text, start, end
                previous, start = start, end

    def _soft_stops(self, span: _Span) -> list[int]:
        """The first new topic past each `soft_max`, unless the rest would be short."""
        edges = [span.start, *self._cutter.topic_starts(span.start, span.end), span.end]
        sizes = [self._span(start, end, 0).size for start, end in pairwise(edges)]
        stops, held, rest = [], 0, sum(sizes)
        for edge, size in zip(edges[1:], sizes, strict=True):
            held, rest = held + size, rest - size
            if held >= self._soft_max and rest >= self._short:
                stops.append(edge)
                held = 0
        if stops and self._sections.first_text(stops[-1], span.end) is None:
            stops.pop()  # headings alone
        return stops

    def _take(self, start: int, stop: int) -> tuple[str, int]:
        """The next slice; a shorter one, if the longest would leave a scrap."""
        text, end = self._cutter.take(start, stop)
        if 0 < stop - end < (end - start) * _SHORT:
            shorter, sooner = self._balancer.take(start, stop)
            if sooner - start > stop - end and self._cutter.is_clean_cut(sooner):
                return shorter, sooner
        return text, end

    def _opens_section(self, offset: int) -> bool:
        return self._sections.starts_at(offset)[-1:] == (offset,)
