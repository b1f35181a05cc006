"""The rows of a table: which lines belong together, and which names stand over which columns."""

import re
from bisect import bisect
from collections.abc import Sequence
from itertools import chain, groupby, pairwise, takewhile

from web_tools.extraction.pdf.cells import is_number, is_value
from web_tools.extraction.pdf.columns import Cell, Column
from web_tools.extraction.pdf.spans import Line, Rule, Span

# The lines of text in each column that has any.
Row = dict[int, list[Span]]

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
        if len(line) > 1 and _is_label(line[0], left) and not _goes_on(line[0])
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
        is_wrapped = len(line) == 1 and _goes_on(rest) and abs(rest.left - line[0].left) < 1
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
        for cut in cuts[
            1:
        ]:  # A lower tier has more names than the top one, or none over the labels.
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


def _goes_on(span: Span) -> bool:
    return span.text[0].islower() or span.text[0] == "("


def _is_figure(span: Span) -> bool:
    """Whether it starts with a number, as `12 kg` and `71.2 ± 0.3` do."""
    return span.text[0].isdigit() and not _YEAR.match(span.text)


def _has_data(line: Line, left: float) -> bool:
    values = line[1:] if _is_label(line[0], left) else line
    return any(is_number(span) and not _YEAR.fullmatch(span.text) for span in values)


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


def body_rows(lines: list[list[Cell]], across: Sequence[Rule], *, ruled: bool) -> list[Row]:
    """Rules part the rows where there are enough of them; else the spacing and the wording do."""
    heights = [rule.at for rule in across]
    bands = [
        [_as_row(line) for line in band]
        for _, band in groupby(lines, key=lambda line: bisect(heights, line[0].span.middle))
    ]
    if len(bands) == len(lines):
        return [row for (row,) in bands]
    spacing = _Spacing(list(chain(*bands)))
    are_rows = len(bands) > (1 if ruled else 2) and len(lines) <= 8 * len(bands) * (1 + 2 * ruled)
    rows: list[Row] = []
    for band in bands:
        is_one_row = are_rows and not _holds_rows(band)
        rows.append(band[0])
        for above, line in pairwise(band):
            if _is_subheading(rows[-1], above, line):
                goes_on = False
            elif is_one_row:
                is_sure = ruled and (len(bands) > 3 or len(line) < len(rows[-1]))
                goes_on = is_sure or not spacing.starts_row(rows[-1], line)
            else:
                goes_on = spacing.continues(rows[-1], above, line)
            if goes_on:
                rows[-1] = {at: rows[-1].get(at, []) + line.get(at, []) for at in rows[-1] | line}
            else:
                rows.append(line)
    return rows


def _as_row(line: list[Cell]) -> Row:
    row: Row = {}
    for cell in line:
        row.setdefault(cell.first, []).append(cell.span)
    return row


def _is_subheading(row: Row, above: Row, line: Row) -> bool:
    """Whether it is one bold text, set well apart from a row that has no bold."""
    if len(line) > 1 or _drop(above, line) < 2:
        return False
    return all(spans[0].bold for spans in line.values()) > any(s[-1].bold for s in row.values())


def _holds_rows(band: list[Row]) -> bool:
    """Whether two of the lines between two rules each have a value in the same column."""
    if len(band) == 1:
        return False
    valued = [at for line in band for at, spans in line.items() if is_value(spans[0])]
    twice = {at for at in valued if valued.count(at) > 1}
    lines = [line for line in band if any(at in line and is_value(line[at][0]) for at in twice)]
    is_note = all(spans[0].text[0] in "([" for line in lines[1:] for spans in line.values())
    return bool(twice) and not is_note


def with_tall_cells(rows: list[Row], across: Sequence[Rule]) -> list[Row]:
    """A cell that no rule parts from the rows beside it labels each of them."""
    heights = [[span.middle for span in chain(*row.values())] for row in rows]
    tops, bottoms = list(map(min, heights)), list(map(max, heights))
    between = [
        [rule for rule in across if bottom < rule.at < top]
        for bottom, top in zip(bottoms, tops[1:], strict=False)
    ]
    for at in {at for row in rows for at in row} if all(between) else ():
        x = next(row[at][0].centre for row in rows if at in row)
        cuts = [n for n, rules in enumerate(between, 1) if any(rule.covers(x) for rule in rules)]
        for start, end in pairwise([0, *cuts, len(rows)]) if len(cuts) < len(between) else ():
            spans = [span for row in rows[start:end] for span in row.get(at, ())]
            if end - start < 2 or not spans or (at and any(map(is_number, spans))):
                continue
            is_one_text = all(two.y - one.y < 1.35 * two.size for one, two in pairwise(spans))
            is_one_each = all(len(row.get(at, ())) == 1 for row in rows[start:end])
            if is_one_text and not is_one_each and sum(map(is_number, spans)) < 2:
                for row in rows[start:end]:
                    row[at] = spans
    return rows


class _Spacing:
    """How the lines of a table with no rules between its rows are set."""

    def __init__(self, lines: list[Row]) -> None:
        drops = sorted(d for one, two in pairwise(lines) if (d := _drop(one, two)) > 0.9)
        self._tight = drops[0] * 1.12 if drops else 0
        # Then a row stands further from the next than the lines of one cell do from each other.
        self._is_telling = sum(drop > self._tight for drop in drops) > 0.15 * len(drops) > 0
        self._is_telling &= self._tight < 1.6
        self._rights: dict[int, float] = {}
        for line in lines:
            for at, spans in line.items():
                self._rights[at] = max(self._rights.get(at, 0), spans[-1].right)

    def continues(self, row: Row, above: Row, line: Row) -> bool:
        shared = [at for at in line if at in row]
        is_clash = all if self._is_telling and len(line) == 1 else any
        if any(is_clash((is_value(row[at][-1]), is_value(line[at][0]))) for at in shared):
            return False
        drop = _drop(above, line)
        if drop < 0.9:  # beside a cell of two lines, and level with neither
            return True
        if drop > max(self._tight, 1.3) or drop > 1.75:
            return False
        has_values = any(at and is_value(spans[0]) for at, spans in line.items())
        if has_values and any(at and is_value(spans[0]) for at, spans in row.items()):
            return False
        goes_on = all(_goes_on(line[at][0]) for at in shared)
        is_wrapped = all(self._is_full(at, row[at][-1], line[at][0]) for at in shared)
        is_wrapped |= goes_on and list(row) == [0] and row[0][-1].text.count(" ") > 2
        if 0 not in line:
            return goes_on or is_wrapped or self._is_telling
        if 0 not in row:  # The label stands at the middle or the foot of its row.
            return self._is_telling and goes_on and is_wrapped
        if row[0][-1].text.endswith(":") or row[0][-1].bold != line[0][0].bold:
            return False
        is_partial = len(shared) < len(row | line) or len(row) == 1
        if self._is_telling:
            return is_wrapped and (is_partial or goes_on)
        return is_wrapped and is_partial and goes_on

    def starts_row(self, row: Row, line: Row) -> bool:
        """Whether it has a label and more, under cells that were plainly complete."""
        shared = [at for at in line if at in row]
        ended = [at for at in shared if not self._is_full(at, row[at][-1], line[at][0])]
        return 0 in ended and len(shared) > 1 and not line[0][0].text[0].islower()

    def _is_full(self, at: int, above: Span, below: Span) -> bool:
        """Whether the next word would not have fitted on the line above."""
        word = below.width * (len(below.text.partition(" ")[0]) + 1) / len(below.text)
        has_words = self._is_telling or " " in above.text or "-" in above.text
        return has_words and above.right + word + below.size > self._rights[at]


def _drop(above: Row, below: Row) -> float:
    """The distance between two lines, in font sizes."""
    one, two = next(iter(above.values()))[0], next(iter(below.values()))[0]
    return (two.y - one.y) / max(one.size, two.size)
