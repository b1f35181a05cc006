"""Slices of a page that keep to a size and are valid Markdown on their own."""

import re
from collections.abc import Callable
from typing import NamedTuple

from web_tools.reading.layout import TITLES, Block, Kind, Layout

SENTENCE_END = r"""[.!?;؟।]["'”’)\]*]{0,3}[ \n]|[。！？；][”’」』）]?"""

# A header or fence that takes more of a slice than this is not repeated.
_LARGEST_FRAME = 0.75
# A slice this full is not worth another call to the tokenizer.
_FULL_ENOUGH = 0.9
# How far, in slices, to look for the end of a line or paragraph before calling it too long.
_LOOK_AHEAD = 8
_LONGEST_ALIGNED_ROW = 10_000
_LINE_OR_SENTENCE = re.compile(rf"\n|{SENTENCE_END}")
# Not after a lead-in, and not before what goes on from it: a list, a listing, a table or a clause.
_NEW_TOPIC = re.compile(r"\n(?<![:：]\n)\n(?=[^\sa-z|]|[a-z]++[_.]\w)(?![-*+] |\d+[.)] |```|~~~)")
_CELL_EDGE = re.compile(r"(?<!\\)\|")


class Boundary(NamedTuple):
    """Patterns that end at the next, and at the last, place of one kind to cut."""

    next: re.Pattern[str]
    last: re.Pattern[str]

    @classmethod
    def after(cls, pattern: str) -> "Boundary":
        return cls(re.compile(pattern), re.compile(rf"(?s:.*)(?:{pattern})"))


PARAGRAPH = Boundary.after(r"\n[ \t\r]*+\n")
LINE = Boundary.after(r"\n")
SENTENCE = Boundary.after(SENTENCE_END)
WORD = Boundary.after(r"[ \t，、]|,(?!\d)")


class Cutter:
    """Cuts one text into slices whose `length` is at most `limit`. Not for sharing."""

    def __init__(self, layout: Layout, limit: int, length: Callable[[str], int] = len) -> None:
        self._layout = layout
        self._text = layout.text
        self._limit = limit
        self._length = length
        self._span = limit  # The characters that a slice is expected to hold.
        self._framed: dict[int, bool] = {}

    def take(self, start: int, stop: int) -> tuple[str, int]:
        """The best slice from `start` that ends by `stop`, and where it ends in the source."""
        while True:
            text, reach = self._reach(start, stop)
            if reach == stop:
                return text, stop
            end = self._choose_end(start, reach, stop)
            text = self.render(start, end)
            if self._fits(text):
                return text, end
            # A whole row matters more than the header above it.
            if end > reach or end == start + 1:
                return self._text[start:end], end
            stop = end - 1  # A closing fence, or a tokenizer, made the shorter text the longer.

    def render(self, start: int, end: int) -> str:
        """The source from `start` to `end`, with any fence or table that it splits made whole."""
        text = self._text[start:end]
        if (block := self._layout.block_around(start)) and self._is_framed(block):
            text = self._lead(block, start) + text
        if not (block and block.body_end == end):  # Else we reopened a fence that never closes.
            block = self._layout.block_around(end)
        if block and block.closing and self._is_framed(block):
            text += block.closing if text.endswith("\n") else f"\n{block.closing}"
        return text

    def reach_back(self, floor: int, start: int, end: int, size: int) -> str | None:
        """The slice from `start` to `end`, begun at most `size` sooner and not before `floor`."""
        before = self._text[floor:start].rstrip()
        stop = floor + len(before)
        floor = max(floor, stop - size * len(before) // max(self._length(before), 1))
        for boundary in (_LINE_OR_SENTENCE, WORD.next):
            for found in boundary.finditer(self._text, floor, stop):
                block = self._layout.block_around(cut := found.end())
                if block and not (found[0] == "\n" and block.body < cut < block.body_end):
                    continue
                if self._fits(text := self.render(cut, end)):
                    return text
                break
        return None

    def is_clean_cut(self, offset: int) -> bool:
        """Whether a cut at `offset` splits no row or line of code, and no block that would fit."""
        block = self._layout.block_around(offset)
        return block is None or (
            self._text[offset - 1] == "\n" and not self._fits(self._text[block.start : block.end])
        )

    def topic_starts(self, start: int, stop: int) -> list[int]:
        """Where the paragraphs start that can be read without the text before them."""
        cuts = (found.end() for found in _NEW_TOPIC.finditer(self._text, start, stop))
        return [
            cut
            for cut in cuts
            if not self._layout.block_around(cut) and self._before_headings(start, cut) == cut
        ]

    def _lead(self, block: Block, start: int) -> str:
        if start < block.body:
            return self._text[block.start : start]
        if block.kind is Kind.CODE:
            return block.opening + self._text[block.body_end : start]
        # Empty cells keep the rest of a split row under the right columns.
        row = self._text.rfind("\n", max(0, start - _LONGEST_ALIGNED_ROW), start) + 1
        cells = len(_CELL_EDGE.findall(self._text, row, start)) if row else 1
        return block.opening + "|" * min(cells, block.opening.count("|"))

    def _is_framed(self, block: Block) -> bool:
        if block.start not in self._framed:
            frame = block.opening + block.closing
            size = self._length(frame) if frame else self._limit
            self._framed[block.start] = size <= self._limit * _LARGEST_FRAME
        return self._framed[block.start]

    def _fits(self, text: str) -> bool:
        return self._length(text) <= self._limit

    def _reach(self, start: int, stop: int) -> tuple[str, int]:
        """Nearly the longest slice that fits, wherever it ends; never less than one character."""
        span, may_grow = self._span, True
        while True:
            end = min(start + span, stop)
            span = end - start
            text = self.render(start, end)
            size = self._length(text)
            if size > self._limit:
                if span == 1:
                    return self._text[start:end], end
                span, may_grow = max(1, span * self._limit // size), False
            elif end == stop:
                return text, end
            elif may_grow and size < self._limit * _FULL_ENOUGH:
                span = min(span * 4, span * self._limit // max(size, 1) + 1)
            else:
                self._span = max(span, self._limit)
                return text, end

    def _choose_end(self, start: int, reach: int, stop: int) -> int:
        """The coarsest boundary near `reach`. Only what is too long alone is ever split."""
        block = self._layout.last_block(reach)
        if block is None or block.end <= reach:
            floor = max(start, block.end) if block else start
            return self._descend(start, floor, reach, stop, (PARAGRAPH, LINE, SENTENCE, WORD))
        if block.start >= start:
            before = self._before_headings(start, block.start)
            if block.end <= stop and self._fits(self._text[block.start : block.end]):
                if before or block.start == start:
                    return before or block.end
                # Code or a table is split sooner than leave its heading alone.
                if reach <= block.body or block.kind in TITLES:
                    return block.start
            if before and (before > (start + reach) // 2 or reach <= block.body):
                return before
        floor = max(start, block.body) if block.body < reach else start
        if (
            block.closing and reach > block.body_end > floor + 1
        ):  # Leave the closing fence a line to close.
            reach = block.body_end - 1
        return self._descend(start, floor, reach, min(stop, block.end), (LINE, SENTENCE, WORD))

    def _descend(
        self, start: int, floor: int, reach: int, stop: int, boundaries: tuple[Boundary, ...]
    ) -> int:
        horizon = min(stop, reach + _LOOK_AHEAD * self._span)
        for boundary in boundaries:
            if last := boundary.last.match(self._text, floor, reach):
                floor = last.end()
            end = self._before_headings(start, floor)
            if end and end > (start + reach) // 2:
                return end
            following = boundary.next.search(self._text, floor, horizon)
            part_end = following.end() if following else horizon
            if (following or horizon == stop) and self._fits(self._text[floor:part_end]):
                if end:
                    return end
                if self._is_row(floor, boundary):
                    return floor if floor > start else part_end
        return reach

    def _is_row(self, offset: int, boundary: Boundary) -> bool:
        block = self._layout.block_around(offset)
        return bool(boundary is LINE and block and block.kind is Kind.TABLE)

    def _before_headings(self, start: int, end: int) -> int | None:
        """`end`, moved back so that no heading, term or header is last. None if nothing remains."""
        while end > start:
            block = self._layout.last_block(end)
            if block is None or block.start < start:
                break
            if block.kind in (*TITLES, Kind.PAGE):
                if end > block.end + 2 or self._text[block.end : end].strip():
                    break
            elif end != block.body or end == block.end:
                break
            end = block.start
        return end if end > start else None
