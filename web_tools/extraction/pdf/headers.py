"""The header of a table: how many lines it has, and which names stand over which columns."""

import re
from bisect import bisect
from collections.abc import Sequence
from itertools import pairwise, takewhile

from web_tools.extraction.pdf.cells import is_number, is_value
from web_tools.extraction.pdf.columns import Cell, Column
from web_tools.extraction.pdf.rows import Row, is_continuation
from web_tools.extraction.pdf.spans import Line, Rule, Span

_YEAR = re.compile(r"(?:19|20)\d\d(?:\^\S+|\*+)?|\(\d{1,2}\)|\(?'?000\)?")
_MOST_HEADER_LINES = 8
_WIDEST_LEADING = 1.4  # In font sizes, between the lines of one cell.


def header_lines(lines: list[Line], across: Sequence[Rule]) -> int:
    """How many lines at the top name the columns."""
    left = min(line[0].left for line in lines)
    count = _likely_header_lines(lines, across, left)
    # The first rule may be the one over a total. Rows above it must not be run together as names.
    labelled = [
        at
        for at, line in enumerate(lines[:count])
        if len(line) > 1 and _is_label(line[0], left) and not is_continuation(line[0])
    ]
    figures = [at for at in labelled if any(map(_is_figure, lines[at]))]
    if len(figures) > 1:
        return max(figures[0], 1)
    if len(labelled) > 2 and 2 * count > len(lines):
        return labelled[1]
    return count - _lines_of_first_row(lines[: count + 1], across, left)


def _lines_of_first_row(lines: list[Line], across: Sequence[Rule], left: float) -> int:
    """How many lone lines above the last are the top of a wrapped cell in its row."""
    for count, (below, line) in enumerate(pairwise(reversed(lines))):
        if (below[0].y - line[0].y) > _WIDEST_LEADING * line[0].size:
            return count
        rest = below[-1]
        is_wrapped = len(line) == 1 and is_continuation(rest) and abs(rest.left - line[0].left) < 1
        if not is_wrapped or _is_label(line[0], left) or _has_rule_between(line[0], rest, across):
            break
    return 0


def _likely_header_lines(lines: list[Line], across: Sequence[Rule], left: float) -> int:
    right = max(line[-1].right for line in lines)
    heights = [line[0].middle for line in lines]
    wide = [r for r in across if min(r.end, right) - max(r.start, left) > 0.8 * (right - left)]
    cuts = sorted({bisect(heights, rule.at) for rule in wide} - {0, len(lines)})
    cuts = [cut for cut in cuts if cut <= _MOST_HEADER_LINES]
    cuts = [cut for cut in cuts if any(len(line) > 1 for line in lines[:cut])]
    data = next((at for at, line in enumerate(lines) if _has_data(line, left)), len(lines))
    if not cuts and (bold := _bold_lines(lines)):
        return min(bold, max(data, 1))
    is_in_header = cuts and data < cuts[0] and (data or cuts[0] <= 2)
    is_in_header = is_in_header and sum(_has_data(line, left) for line in lines[: cuts[0]]) == 1
    if data > _MOST_HEADER_LINES or data == len(lines) or is_in_header:
        return cuts[0] if cuts else _close_lines(lines)
    while data > 1 and len(lines[data - 1]) == 1 and _is_label(lines[data - 1][0], left):
        data -= 1
    if cuts and cuts[0] <= data:
        end = cuts[0]
        # A lower tier has more names than the top one, or none over the labels.
        for cut in cuts[1:]:
            tier = lines[end:cut]
            is_tier = max(map(len, tier)) > len(lines[0]) or not _is_label(tier[0][0], left)
            if cut > data or not is_tier:
                break
            end = cut
        return end
    labelled = [at for at, line in enumerate(lines[:data]) if _is_label(line[0], left)]
    return labelled[1] if len(labelled) > 2 else data


def _bold_lines(lines: list[Line]) -> int:
    """How many lines at the top are bold, where not all are. A bold label below them is none."""
    count = sum(1 for _ in takewhile(lambda line: all(span.bold for span in line), lines))
    while (
        count and len(lines[count - 1]) == 1 and lines[count - 1][0].left <= lines[-1][0].left + 9
    ):
        count -= 1
    is_whole = any(len(line) > 1 for line in lines[:count]) and count < len(lines)
    return count if is_whole and count <= _MOST_HEADER_LINES else 0


def _close_lines(lines: list[Line]) -> int:
    """How many lines at the top stand as close as those of one cell, where rows stand apart."""
    drops = [(two[0].y - one[0].y) / two[0].size for one, two in pairwise(lines[:6])]
    return next((count for count, drop in enumerate(drops, 1) if drop > _WIDEST_LEADING), 1)


def _is_label(span: Span, left: float) -> bool:
    return span.left < left + 2 * span.size


def _is_figure(span: Span) -> bool:
    """Whether it starts with a number, as `12 kg` and `71.2 ± 0.3` do."""
    return span.text[0].isdigit() and not _YEAR.match(span.text)


def _has_data(line: Line, left: float) -> bool:
    values = line[1:] if _is_label(line[0], left) else line
    return any(map(_is_amount, values))


def is_plainly_header(names: list[Row], body: list[Row]) -> bool:
    """Whether `names` differ from the rows: they are bold, or are words above numbers."""
    cells = [spans[0] for row in names for spans in row.values()]
    if all(cell.bold for cell in cells) > all(spans[0].bold for spans in body[0].values()):
        return True
    named = {at for at, spans in names[-1].items() if is_number(spans[0]) or not is_value(spans[0])}
    below = [spans[0] for row in body[:3] for at, spans in row.items() if at in named]
    return any(map(_is_amount, below)) and not any(map(_is_amount, cells))


def _is_amount(span: Span) -> bool:
    return is_number(span) and not _YEAR.fullmatch(span.text)


def header_rows(
    lines: list[list[Cell]], columns: list[Column], across: Sequence[Rule], *, ruled: bool
) -> list[Row]:
    """A row for each tier of names. A name over several columns is repeated in each."""
    if not ruled:
        lines = list(lines)
        for at in reversed(range(len(lines) - 1)):
            lines[at] = _widened(lines[at], lines[at + 1], columns, across)
    stacks: list[list[tuple[tuple[int, int], list[Span]]]] = [[] for _ in columns]
    for line in lines:
        for span, first, last in line:
            for stack in stacks[first : last + 1]:
                if not stack or stack[-1][0] != (first, last) or _is_cut(stack, span, across):
                    stack.append(((first, last), []))
                stack[-1][1].append(span)
    tallest = max(stacks, key=len)
    for stack in filter(None, stacks):  # A name goes below each rule that cuts its column.
        upper = tallest[: len(tallest) - len(stack)]
        cuts = sum(_has_rule_between(spans[0], stack[0][1][0], across) for _, spans in upper)
        stack[:0] = [((0, 0), [])] * cuts
    return [
        {at: stack[tier][1] for at, stack in enumerate(stacks) if stack[tier:] and stack[tier][1]}
        for tier in range(max(map(len, stacks)))
    ]


def _is_cut(
    stack: list[tuple[tuple[int, int], list[Span]]], span: Span, across: Sequence[Rule]
) -> bool:
    return _has_rule_between(stack[-1][1][-1], span, across)


def _has_rule_between(above: Span, below: Span, across: Sequence[Rule]) -> bool:
    top, bottom, x = above.middle, below.middle, below.centre
    return any(top < rule.at < bottom and rule.covers(x) for rule in across)


def _widened(
    line: list[Cell], below: list[Cell], columns: list[Column], across: Sequence[Rule]
) -> list[Cell]:
    """A name covers the columns of the rule under it, or an equal share that it is centred on."""
    names = [cell for cell in line if cell.first]
    share, odd = divmod(len(columns) - 1, len(names) or 1)
    shares = [(1 + at * share, (at + 1) * share) for at in range(len(names))]
    is_even = share > 1 and not odd
    is_even = is_even and all(
        abs(columns[first].left + columns[last].right - 2 * cell.span.centre)
        < max(4 * cell.span.size, (columns[last].right - columns[first].left) / 3)
        for cell, (first, last) in zip(names, shares, strict=True)
    )
    if is_even and (len(names) > 1 or any(cell.last > cell.first for cell in names + below)):
        even = [Cell(cell.span, *share) for cell, share in zip(names, shares, strict=True)]
        return [cell for cell in line if not cell.first] + even
    cells = []
    for cell in line:
        for rule in across:
            is_under = cell.span.middle < rule.at < below[0].span.middle
            if is_under and [c for c in line if rule.covers(c.span.centre)] == [cell]:
                under = [at for at, column in enumerate(columns) if rule.covers(sum(column) / 2)]
                if under and under[0]:
                    cell = Cell(cell.span, under[0], under[-1])
                    break
        cells.append(cell)
    return cells
