"""The rows of a table: which of its lines belong together."""

from bisect import bisect
from collections.abc import Sequence
from itertools import chain, groupby, pairwise

from web_tools.extraction.pdf.cells import is_number, is_value
from web_tools.extraction.pdf.columns import Cell
from web_tools.extraction.pdf.spans import Rule, Span

# The lines of text in each column that has any.
Row = dict[int, list[Span]]


def is_continuation(span: Span) -> bool:
    """Whether it starts as the second line of a cell does."""
    return span.text[0].islower() or span.text[0] == "("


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
        goes_on = all(is_continuation(line[at][0]) for at in shared)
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
