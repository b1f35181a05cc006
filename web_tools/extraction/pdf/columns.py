"""The columns of a table, from its vertical rules or from the white space between its cells."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from statistics import median
from typing import NamedTuple

from web_tools.extraction.pdf.cells import is_marker, is_number, is_value, split_between
from web_tools.extraction.pdf.spans import LEFT, Line, Rule, Span


class Column(NamedTuple):
    left: float
    right: float


class Cell(NamedTuple):
    """Text on one line, with the first and the last column that it stands in."""

    span: Span
    first: int
    last: int


def by_rules(
    lines: list[Line], down: Sequence[Rule], header: int
) -> tuple[list[Column], list[list[Cell]]] | None:
    """None if the rules leave columns unparted. `header` is a count of lines."""
    edges = sorted({rule.at for rule in down})
    top, bottom = lines[0][0].middle, lines[-1][0].middle
    down = sorted([*down, *(Rule(x, top - 9, bottom + 9) for x in _unruled_gaps(lines, edges))])
    edges = sorted({rule.at for rule in down})
    bands = [[bisect(edges, _anchor(span)) for span in line] for line in lines]
    taken = sorted(set(chain(*bands)))
    bounds = [-1e9, *edges, 1e9]
    columns = [Column(bounds[at], bounds[at + 1]) for at in taken]
    placed, crowded = [], 0
    for number, line in enumerate(lines):
        places = list(map(taken.index, bands[number]))
        cells = list(map(Cell, line, places, places))
        crowded += len(set(places)) < len(places) and any(
            one.first == two.first and _is_far(one.span, two.span) for one, two in pairwise(cells)
        )
        if number < header:
            walls = [rule.at for rule in down if rule.covers(line[0].middle)]
            cells = [_between(walls, cell, line, columns) for cell in cells]
        placed.append(cells)
    return None if crowded >= max(2, 0.3 * len(lines)) else (columns, placed)


def _unruled_gaps(lines: list[Line], edges: list[float]) -> Iterator[float]:
    """Where white space runs from top to bottom between two cells, with no rule in it."""
    gaps = [
        (one.right, two.left)
        for line in lines
        for one, two in pairwise(line)
        if bisect(edges, one.centre) == bisect(edges, two.centre) and not is_marker(one)
    ]
    if not gaps:
        return
    cells = sorted(chain(*lines), key=LEFT)
    reach = cells[0].right
    for cell in cells:
        x = (reach + cell.left) / 2
        if cell.left > reach + cell.size and any(left < x < right for left, right in gaps):
            yield x
        reach = max(reach, cell.right)


def _anchor(span: Span) -> float:
    return min(span.centre, span.left + 2 * span.size)


def _is_far(one: Span, two: Span) -> bool:
    gap = (two.left - one.right) / two.size
    if not is_number(two):
        return gap > 3 and not is_marker(one)
    return gap > 1.5 or (is_number(one) and two.text[0] != "(")


def _between(walls: list[float], cell: Cell, line: Line, columns: list[Column]) -> Cell:
    """A name that is alone between two rules stands over all the columns between them."""
    at = bisect(walls, _anchor(cell.span))
    if sum(bisect(walls, _anchor(span)) == at for span in line) > 1:
        return cell
    left, right = [-1e9, *walls, 1e9][at : at + 2]
    under = [n for n, column in enumerate(columns) if left <= column.left and column.right <= right]
    return Cell(cell.span, under[0], under[-1]) if under else cell


def by_gaps(lines: list[Line], header: int) -> tuple[list[Column], list[list[Cell]]]:
    """The fullest lines of the body say most about the columns, so they come first."""
    columns: list[Column] = []
    for line in [*sorted(lines[header:], key=len, reverse=True), *reversed(lines[:header])]:
        for span in line:
            under = _under(span, columns)
            if not under and (len(line) > 1 or not columns):
                columns.insert(bisect(columns, (span.left,)), Column(span.left, span.right))
            elif len(under) == 1 and (len(line) > 1 or under == [0]):
                left, right = columns[under[0]]
                columns[under[0]] = Column(min(left, span.left), max(right, span.right))
    gaps = [(one.right, two.left) for one, two in pairwise(columns)]
    lines = [
        [
            part
            for span in line
            for part in (split_between(span, gaps) if len(_under(span, columns)) > 1 else [span])
        ]
        for line in lines
    ]
    while True:
        placed = [[_place(span, columns) for span in line] for line in lines]
        if (at := _false_gap(placed, columns, header)) is None:
            return columns, placed
        columns[at : at + 2] = [Column(columns[at].left, columns[at + 1].right)]


def _under(span: Span, columns: list[Column]) -> list[int]:
    return [
        at for at, (left, right) in enumerate(columns) if span.left < right and left < span.right
    ]


def _place(span: Span, columns: list[Column]) -> Cell:
    if under := _under(span, columns):
        return Cell(span, under[0], under[-1])
    after = bisect(columns, (span.left,))
    return Cell(span, max(after - 1, 0), min(after, len(columns) - 1))


def _false_gap(placed: list[list[Cell]], columns: list[Column], header: int) -> int | None:
    """A column that is one with the next, as where a name is set apart from its numbers."""
    filled: list[set[int]] = [set() for _ in columns]
    valued: list[set[int]] = [set() for _ in columns]
    bridged = [0] * len(columns)
    for number, line in enumerate(placed):
        for span, first, last in line if len(line) > 1 or is_value(line[0].span) else ():
            if first == last:
                filled[first].add(number)
                if number >= header and is_value(span):
                    valued[first].add(number)
            elif number >= header:
                for at in range(first, last):
                    bridged[at] += 1
    found = []
    for at, (one, two) in enumerate(pairwise(filled)):
        both = len(one & two)
        is_name_only = max(one, default=-1) < header or max(two, default=-1) < header
        is_text = not (valued[at] and valued[at + 1]) and bridged[at] > both
        if (is_name_only and not both) or is_text:
            found.append((columns[at + 1].left - columns[at].right, at))
    return min(found)[1] if found else None


def are_aligned(body: list[list[Cell]]) -> bool:
    """Whether most cells share an edge or a centre with their column, unlike a chart's labels."""
    columns: dict[int, list[Span]] = {}
    for line in body:
        for span, first, last in line:
            if first == last:
                columns.setdefault(first, []).append(span)
    aligned = 0
    for at, spans in columns.items():
        counts = []
        for places in zip(*((span.left, span.right, span.centre) for span in spans), strict=True):
            usual, leeway = median(places), spans[0].size * (0.8 if at else 2.5)
            counts.append(sum(abs(place - usual) < leeway for place in places))
        aligned += max(counts) if len(spans) > 1 or len(body) < 4 else 0
    return aligned >= 0.7 * sum(map(len, body))
