"""A page's lines and tables in reading order: liteparse's, or the file's own where that is better.

Most files draw their text in the order in which it is read. liteparse goes by geometry alone, and
now and then cuts a page into columns through the middle of its lines.
"""

from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from web_tools.extraction.pdf.spans import TURNED, Span, by_block, in_lines

Line = list[Span]

# In font sizes:
_WORD_GAP = 0.8
_NARROWEST_COLUMN = 10

_MOST_PAIRS = 50_000


class Table(NamedTuple):
    """Markdown, and a span that stands for its place: on its first line, and as wide as it is."""

    markdown: str
    place: Span


def in_order(tables: list[Table], spans: list[Span]) -> list[Table | Line]:
    blocks = by_block(spans)
    turned = [[span] for span in sorted(blocks.pop(TURNED, []), key=attrgetter("left"))]
    by_place = {id(table.place): table for table in tables}
    places = [[table.place] for table in tables]
    lines = [line for members in blocks.values() for line in in_lines(members)] + places
    lines.sort(key=lambda line: (line[0].block, line[0].y))
    if faults := _faults(lines):
        drawn = _as_drawn([span for line in lines for span in line], set(by_place))
        if drawn and _faults(drawn) < faults:
            lines = drawn
    return [by_place.get(id(line[0]), line) for line in lines + turned]


def _as_drawn(spans: list[Span], alone: set[int]) -> list[Line]:
    known = [span for span in spans if span.drawn >= 0]
    unknown = [span for span in spans if span.drawn < 0]
    if len(known) * len(unknown) > _MOST_PAIRS or (
        sum(span.width for span in unknown) > 0.3 * sum(span.width for span in known)
    ):
        return []
    places = {id(span): (span.drawn, 0.0) for span in known}
    for span in unknown:  # It goes just before or after the span that is nearest to it.
        near = min(known, key=span.distance_to, default=span)
        is_level = abs(span.y - near.y) < span.size / 2
        places[id(span)] = (
            near.drawn,
            (span.left - near.left) / 1e4 if is_level else span.y - near.y,
        )
    lines: list[Line] = []
    for span in sorted(spans, key=lambda span: places[id(span)]):
        last = lines[-1][-1] if lines else span
        is_level = abs(span.y - last.y) < 0.6 * max(span.size, last.size)
        if not lines or not is_level or id(span) in alone or id(last) in alone:
            lines.append([])
        lines[-1].append(span)
    return [sorted(line, key=attrgetter("left")) for line in lines]


def _faults(lines: list[Line]) -> float:
    """How often the eye would have to jump: within a line, to another column, or back up."""
    faults = 0.0
    for above, below in pairwise(lines):
        one, two = above[0], below[0]
        is_beside = two.left > above[-1].right - 1
        if two.y <= one.y:
            faults += 1 if is_beside else 3
        elif is_beside or below[-1].right < one.left:
            faults += 0.75
    ends: dict[int, list[float]] = {}
    for line in lines:
        ends.setdefault(round(line[-1].y), []).append(line[-1].right)
        if len(line) > 1:
            faults += 0.25 * sum(_is_gutter(one, two) for one, two in pairwise(line))
    for first, *_ in lines:  # the second half of a line that was cut
        reach = first.left - _WORD_GAP * first.size
        faults += any(reach < end < first.left + 1 for end in ends.get(round(first.y), ()))
    return faults


def _is_gutter(one: Span, two: Span) -> bool:
    narrow, wide = sorted((one.width, two.width))
    is_even = narrow > max(_NARROWEST_COLUMN * one.size, wide / 2)
    return is_even and two.left - one.right > _WORD_GAP * one.size


def gutter_as_drawn(lines: list[Line]) -> float | None:
    """Where the lines part, if what is left of there was drawn before what is right of it."""
    cells = sorted((cell for line in lines for cell in line), key=attrgetter("left"))
    reach = cells[0].right
    for at, cell in enumerate(cells):
        if cell.left > reach:
            left, right = (
                sorted(cell.drawn for cell in side if cell.drawn >= 0)
                for side in (cells[:at], cells[at:])
            )
            # A tenth on each side may have been found in the wrong place.
            is_known = len(left) > max(1, at / 2) and len(right) > max(1, (len(cells) - at) / 2)
            if is_known and left[-1 - len(left) // 10] < right[len(right) // 10]:
                return (reach + cell.left) / 2
        reach = max(reach, cell.right)
    return None
