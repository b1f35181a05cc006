"""A page's lines and tables in reading order: liteparse's, or the file's own where that is better.

Most files draw their text in the order in which it is read. liteparse goes by geometry alone, and
now and then cuts a page into columns through the middle of its lines.
"""

from collections import defaultdict
from itertools import chain, pairwise
from operator import attrgetter
from typing import NamedTuple

from web_tools.extraction.pdf.parts import Paragraph
from web_tools.extraction.pdf.spans import LEFT, TURNED, Line, Span, by_block, in_lines

# In font sizes:
_WORD_GAP = 0.8
_NARROWEST_COLUMN = 10

_MOST_PAIRS = 50_000


class Table(NamedTuple):
    """Its text, and a span that stands for its place: on its first line, and as wide as it is."""

    paragraph: Paragraph
    place: Span


def in_order(tables: list[Table], spans: list[Span]) -> list[Table | Line]:
    blocks = by_block(spans)
    turned = [[span] for span in sorted(blocks.pop(TURNED, []), key=LEFT)]
    by_place = {id(table.place): table for table in tables}
    places = [[table.place] for table in tables]
    lines = [line for members in blocks.values() for line in in_lines(members)] + places
    lines.sort(key=lambda line: (line[0].block, line[0].y))
    if faults := _faults(lines):
        drawn = _as_drawn(list(chain(*lines)), set(by_place))
        if drawn and drawn != lines and _faults(drawn) < faults:
            lines = drawn
    return [by_place.get(id(line[0]), line) for line in lines + turned]


def _as_drawn(spans: list[Span], alone: set[int]) -> list[Line]:
    known = [span for span in spans if span.drawn >= 0]
    unknown = [span for span in spans if span.drawn < 0]
    if (
        not known
        or len(known) * len(unknown) > _MOST_PAIRS
        or _width(unknown) > 0.3 * _width(known)
    ):
        return []
    known.sort(key=attrgetter("drawn"))
    line_of = {id(span): line for line in _runs(known, alone) for span in line} if unknown else {}

    def place(span: Span) -> tuple[int, float]:
        if span.drawn >= 0:
            return span.drawn, 0
        near = span.nearest(known)  # It goes just before or after that, or else its whole line.
        if abs(drop := span.y - near.y) < span.size / 2:
            return near.drawn, (span.left - near.left) / 1e4
        return line_of[id(near)][-1 if drop > 0 else 0].drawn, drop

    lines = _runs(sorted(spans, key=place), alone)
    return [sorted(line, key=LEFT) if len(line) > 1 else line for line in lines]


def _runs(spans: list[Span], alone: set[int]) -> list[Line]:
    """Neighbours that are level."""
    lines = [spans[:1]]
    for last, span in pairwise(spans):
        drop = abs(span.y - last.y)
        is_level = drop < 0.6 * span.size or drop < 0.6 * last.size
        if is_level and id(span) not in alone and id(last) not in alone:
            lines[-1].append(span)
        else:
            lines.append([span])
    return lines


def _width(spans: list[Span]) -> float:
    return sum([span.right - span.left for span in spans])


def _faults(lines: list[Line]) -> float:
    """How often the eye would have to jump: within a line, to another column, or back up."""
    faults = 0.0
    for above, below in pairwise(lines):
        one, two = above[0], below[0]
        is_beside = two.left > above[-1].right - 1
        if two.y <= one.y:
            faults += 1 if is_beside else 3
        elif is_beside or below[-1].right < one.left:
            is_near = abs(two.left - one.left) < _NARROWEST_COLUMN * one.size
            is_indent = is_near and one.monospaced and two.monospaced
            faults += 0 if is_indent else 0.75
    ends = defaultdict(list)
    for line in lines:
        ends[round(line[-1].y)].append(line[-1].right)
        for one, two in pairwise(line):
            if two.left - one.right > _WORD_GAP * one.size and _are_columns(one, two):
                faults += 0.25
    for line in lines:
        first = line[0]
        for end in ends[round(first.y)]:
            if first.left - _WORD_GAP * first.size < end < first.left + 1:
                faults += 1  # It is the second half of a line that was cut.
                break
    return faults


def _are_columns(one: Span, two: Span) -> bool:
    narrow, wide = sorted((one.width, two.width))
    return narrow > max(_NARROWEST_COLUMN * one.size, wide / 2)


def gutter_as_drawn(lines: list[Line]) -> float | None:
    """Where the lines part, if what is left of there was drawn before what is right of it."""
    cells = sorted(chain(*lines), key=LEFT)
    reach = cells[0].right
    for at, cell in enumerate(cells):
        if cell.left > reach:
            left, right = (
                sorted([cell.drawn for cell in side if cell.drawn >= 0])
                for side in (cells[:at], cells[at:])
            )
            # A tenth on each side may have been found in the wrong place.
            is_known = len(left) > max(1, at / 2) and len(right) > max(1, (len(cells) - at) / 2)
            if is_known and left[-1 - len(left) // 10] < right[len(right) // 10]:
                return (reach + cell.left) / 2
        if cell.right > reach:
            reach = cell.right
    return None
