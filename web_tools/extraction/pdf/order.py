"""A page's lines in the order in which a person reads them.

Most producers draw text in that order already, so it is kept unless the geometry is clear.
"""

import re
from collections import Counter
from itertools import groupby, pairwise
from statistics import median

from web_tools.extraction.pdf.lines import RIGHT_TO_LEFT, Line

Column = list[Line]

_FEWEST_COLUMN_LINES = 3
_SHORTEST_PROSE = 18  # Characters; shorter lines are table cells and labels.
_FILLED = 0.7  # Prose fills this much of its column's width.
_EVEN = 0.6  # The narrower of two columns, against the wider.
_MOST_COLUMNS = 6
_PAGE_NUMBER = re.compile(r"(?i)[-–— ]*(?:page )?(\d{1,4})(?: ?(?:/|of) ?\d{1,4})?[-–— ]*")
_FEWEST_REPEATS = 3
_MARGIN_GAP = 1.9  # In font sizes, between a running head and the body.


def in_reading_order(lines: list[Line], depth: int = 1) -> list[Column]:
    """Columns in order, with the text that spans them in its place between them."""
    gutter = _gutter(lines) if depth < _MOST_COLUMNS else None
    if gutter is None:
        return [_top_down(lines)] if lines else []
    right_to_left = sum(bool(RIGHT_TO_LEFT.match(line.text)) for line in lines) > len(lines) / 2

    def side(line: Line) -> int:
        """1 for the column that is read first, 2 for the other, 0 for what spans them."""
        if line.left < gutter < line.right:
            return 0
        return 1 if (line.right <= gutter) != right_to_left else 2

    if _drawn_in_turn([side(line) for line in lines if len(line.text) >= _SHORTEST_PROSE]):
        parts = [list(part) for _, part in groupby(_top_down(lines), side)]
    else:
        parts = []
        for band, is_spanning in _bands(lines, gutter):
            halves = ([line for line in band if side(line) == turn] for turn in (1, 2))
            parts += [band] if is_spanning else halves
    return [column for part in parts for column in in_reading_order(part, depth + 1)]


def _drawn_in_turn(sides: list[int]) -> bool:
    """Whether the first column was drawn first, and whole rather than row by row."""
    sides = list(filter(None, sides))
    switches = sum(one != other for one, other in pairwise(sides))
    return sides[0] == 1 and switches < min(sides.count(1), sides.count(2))


def without_running_heads(pages: list[list[Line]], body_size: float) -> list[list[Line]]:
    """Drop page numbers, and all but the first of a line that recurs in the margins."""

    def identity(line: Line, page: int) -> tuple[str | int, int]:
        number = _PAGE_NUMBER.fullmatch(line.text)
        return int(number[1]) - page if number else line.text, round(line.y)

    margins = [
        {line: identity(line, page) for line in _in_margins(lines) if line.size <= body_size * 1.15}
        for page, lines in enumerate(pages)
    ]
    repeats = Counter(key for margin in margins for key in set(margin.values()))
    seen: set[tuple[str | int, int]] = set()
    kept = []
    for lines, margin in zip(pages, margins, strict=True):
        dropped = {
            line
            for line, key in margin.items()
            if repeats[key] >= _FEWEST_REPEATS and (key in seen or isinstance(key[0], int))
        }
        seen.update(margin.values())
        kept.append([line for line in lines if line not in dropped] or lines)
    return kept


def _in_margins(lines: list[Line]) -> list[Line]:
    """The top and bottom rows, where they stand apart from the rest."""
    found = []
    for outermost in (min, max) if lines else ():
        edge = outermost(lines, key=lambda line: line.y)
        near = [line for line in lines if abs(line.y - edge.y) < _MARGIN_GAP * edge.size]
        if len(near) < len(lines) and all(map(edge.is_level_with, near)):
            found += near
    return found


def _gutter(lines: list[Line]) -> float | None:
    """The `x` just before the second column of prose, if there is one."""
    prose = [line for line in lines if len(line.text) >= _SHORTEST_PROSE]
    starts = Counter(round(line.left / 4) for line in prose)
    for step, _ in sorted(starts.most_common(_MOST_COLUMNS)):
        gutter = step * 4 - 4
        left = [line for line in prose if line.right <= gutter]
        right = [line for line in prose if gutter <= line.left <= gutter + 3 * line.size]
        if min(len(left), len(right)) >= _FEWEST_COLUMN_LINES and _are_columns(left, right):
            return gutter
    return None


def _are_columns(left: Column, right: Column) -> bool:
    """Prose side by side, as against the cells of a table, which seldom fill even widths."""
    top = max(min(line.y for line in side) for side in (left, right))
    bottom = min(max(line.y for line in side) for side in (left, right))
    pitch = min(line.left for line in right) - median(line.left for line in left)
    widths = sorted(median(line.width for line in side) for side in (left, right))
    if top >= bottom or widths[0] < _EVEN * widths[1]:
        return False
    # Where the left leaves room unused, lines that go on in mid-sentence still show prose.
    going_on = sum(line.text[0].islower() for line in left + right) / len(left + right)
    return widths[1] >= _FILLED * pitch or going_on >= 0.5


def _bands(lines: list[Line], gutter: float) -> list[tuple[list[Line], bool]]:
    """The page from top to bottom, split wherever text starts or stops crossing the gutter."""
    numbers: dict[Line, int] = {}
    kinds: list[bool] = []
    crossing: Line | None = None
    rows = sorted(lines, key=lambda line: (round(line.y), not line.left < gutter < line.right))
    for line in rows:
        if line.left < gutter < line.right:
            crossing = line
        # The short last line of a paragraph that spans the page belongs with that paragraph.
        is_spanning = crossing is not None and (
            line.is_level_with(crossing)
            or (line.y - crossing.y < 1.5 * line.size and line.text[0].islower())
        )
        if not kinds or kinds[-1] != is_spanning:
            kinds.append(is_spanning)
        numbers[line] = len(kinds) - 1
    bands: list[list[Line]] = [[] for _ in kinds]
    for line in lines:
        bands[numbers[line]].append(line)
    return list(zip(bands, kinds, strict=True))


def _top_down(lines: list[Line]) -> Column:
    """Sort the runs of lines drawn downward. Runs side by side, like cells, keep their order."""
    runs: list[Column] = []
    for line in lines:
        if not runs or line.y < runs[-1][-1].y - line.size:
            runs.append([])
        runs[-1].append(line)
    places, band, bottom = {}, 0, -float("inf")
    for index in sorted(range(len(runs)), key=lambda index: runs[index][0].y):
        run = runs[index]
        band += run[0].y > bottom + run[0].size / 2
        places[index], bottom = band, max(bottom, run[-1].y)
    return [
        line for index in sorted(range(len(runs)), key=places.__getitem__) for line in runs[index]
    ]
