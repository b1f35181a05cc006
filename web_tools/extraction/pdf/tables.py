"""Where a page has tables, and whether each is sure enough to write as one.

A doubtful table comes in a code fence, spaced as it is printed, so no number changes its place.
"""

import re
from bisect import bisect
from collections.abc import Callable, Sequence
from itertools import pairwise
from statistics import median_low

from msgspec.structs import replace

from web_tools.extraction.pdf.bidi import RIGHT_TO_LEFT
from web_tools.extraction.pdf.cells import in_cells, is_marker, is_number, is_value
from web_tools.extraction.pdf.columns import Cell, are_aligned, by_gaps, by_rules
from web_tools.extraction.pdf.headers import header_lines, header_rows, is_plainly_header
from web_tools.extraction.pdf.order import Table
from web_tools.extraction.pdf.parts import Paragraph
from web_tools.extraction.pdf.regions import Extent, clusters, grids, gutters_of, without_prose
from web_tools.extraction.pdf.rows import Row, body_rows, with_tall_cells
from web_tools.extraction.pdf.spans import (
    TURNED,
    Layout,
    Line,
    Rule,
    Span,
    escaped,
    in_lines,
    linked,
)
from web_tools.extraction.pipe_table import pipe_table
from web_tools.reading import fenced

Unwrap = Callable[[Sequence[str]], str]

_PAGE_NUMBER = re.compile(r"\d{1,4}|[ivxlc]{1,6}")
_LONGEST_NUMBERING = 12  # as in "Chapter 12."
_LONGEST_VALUE = 12
_MOST_COLUMNS = 60
_MOST_TIERS = 3  # More rows of names than these are the text above a table.
_WIDEST_PRINT = 200


def find_tables(layout: Layout, unwrap: Unwrap) -> tuple[list[Table], list[Span]]:
    """A page's tables, and the spans that are in none. `unwrap` joins the lines of a cell."""
    tables, rest = [], layout.spans
    for grid in grids(layout.across, layout.down):
        inside, outside = grid.split(rest)
        lines = in_lines(inside)
        if len(lines) < 2 or len(lines := in_cells(lines, grid.down)) < 2:
            continue
        if not grid.lacks_labels(lines, outside):
            is_named = _is_named_table(layout, lines)
            if found := _ruled(lines, grid.across, grid.down, unwrap, is_named=is_named):
                tables.append(_table(found, lines, layout))
                rest = outside
    loose, prose, extents = without_prose(rest)
    if not _has_gaps(free := in_lines(loose)):
        return tables, rest
    free = in_cells(free, layout.down)
    taken: set[int] = set()
    edges = sorted([*layout.across, *layout.shades])
    for lines in clusters(_without_framed_code(free, layout.down), gutters_of(extents), edges):
        across = _rules_near(lines, edges)
        if found := _unruled(lines, across, unwrap, is_named=_is_named_table(layout, lines)):
            tables.append(_table(found, lines, layout))
            taken.update(id(cell) for line in lines for cell in line)
    if taken:
        free = [kept for line in free if (kept := [cell for cell in line if id(cell) not in taken])]
    if sum([_keep_together(line, extents) for line in free if len(line) > 1]) or taken:
        rest = prose + [cell for line in free for cell in line]
    return tables, rest


def _without_framed_code(lines: list[Line], down: Sequence[Rule]) -> list[Line]:
    """The top and bottom of its frame would make a table of it and of the text around it."""
    heights, framed = [line[0].middle for line in lines], set[int]()
    for rule in down:
        beside = range(bisect(heights, rule.start), bisect(heights, rule.end))
        if all(rule.at < cell.left and cell.monospaced for at in beside for cell in lines[at]):
            framed.update(beside)
    return [line for at, line in enumerate(lines) if at not in framed]


def _has_gaps(lines: list[Line]) -> bool:
    """Whether any line may have several cells. Most pages have none, and this is quick."""
    return any(
        two.left - one.right > 0.4 * one.size
        and not (one.monospaced and two.monospaced and one.block == two.block)
        for line in lines
        for one, two in pairwise(line)
    )


def _keep_together(line: Line, extents: list[Extent]) -> bool:
    """Put a list's marker in the block of its text, and a value in that of its label."""
    is_changed = False
    for one, two in pairwise(line):
        if one.block == two.block:
            continue
        if one is line[0] and is_marker(one) and two.left - one.right < 5 * two.size:
            one.block, is_changed = two.block, True
        elif abs(one.y - two.y) < 1 and _is_value_of(one, two, extents):
            two.block, is_changed = one.block, True
    return is_changed


def _is_value_of(label: Span, cell: Span, extents: list[Extent]) -> bool:
    starts = [left for left, right in extents if left < cell.centre < right]
    is_in_one_column = bool(starts) and max(starts) < label.right
    if not is_in_one_column and (starts or any(right < cell.left for _, right in extents)):
        return False
    if label.text[-1] == ":":
        return abs(label.size - cell.size) < 1.5
    is_short = len(cell.text) <= _LONGEST_VALUE or (label.monospaced and cell.monospaced)
    return (is_in_one_column and is_short) or is_number(cell) > is_number(label)


def _table(paragraph: Paragraph, lines: list[Line], layout: Layout) -> Table:
    cells = [cell for line in lines for cell in line]
    place = replace(
        lines[0][0],
        left=min(cell.left for cell in cells),
        right=max(cell.right for cell in cells),
        block=min(cell.block for cell in cells) % TURNED,
        drawn=median_low([cell.drawn for cell in cells if cell.drawn >= 0] or [-1]),
    )
    return Table(replace(paragraph, y=place.y, fills_page=lines[-1][0].y > layout.foot), place)


def _rules_near(lines: list[Line], across: Sequence[Rule]) -> list[Rule]:
    first, last = lines[0][0], lines[-1][0]
    top, bottom = first.y - 3 * first.size, last.y + 2 * last.size
    left, right = min(line[0].left for line in lines), max(line[-1].right for line in lines)
    return [r for r in across if top < r.at < bottom and r.start < right and r.end > left]


def _is_named_table(layout: Layout, lines: list[Line]) -> bool:
    kinds = [layout.kind_of(cell) for line in lines for cell in line]
    return sum("table" in kind for kind in kinds) > len(kinds) / 2


def _ruled(
    lines: list[Line], across: list[Rule], down: list[Rule], unwrap: Unwrap, *, is_named: bool
) -> Paragraph | None:
    if max(map(len, lines)) > _MOST_COLUMNS or (len(down) < 3 and _is_code(lines)):
        return None
    if (full := [line for line in lines if len(line) > 1]) and _is_contents(full):
        return None
    header = header_lines(lines, across)
    if not (found := by_rules(lines, down, header)):
        return None
    columns, placed = found
    names = header_rows(placed[:header], columns, across, ruled=True)
    body = body_rows(placed[header:], across, ruled=True)
    rows = names + body
    if len(columns) == 1:
        is_table = is_named and len(across) > len(rows) > 3
    else:
        is_parted = any(lines[0][0].middle < rule.at < lines[-1][0].middle for rule in across)
        is_table = is_parted and sum(len(row) > 1 for row in rows) >= max(2, 0.3 * len(rows))
        # A chart's grid has mostly empty bands.
        is_table = is_table and len(rows) >= 0.6 * (len({rule.at for rule in across}) - 1)
        is_table = is_table and sum(map(len, rows)) >= 0.35 * len(rows) * len(columns)
    if not (is_table and body):
        return None
    return _written(names, with_tall_cells(body, across), len(columns), unwrap)


def _unruled(
    lines: list[Line], across: list[Rule], unwrap: Unwrap, *, is_named: bool
) -> Paragraph | None:
    full = [line for line in lines if len(line) > 1]
    if _is_code(full):
        return None
    if _is_contents(full):
        return Paragraph("\n".join([escaped(_contents_line(line)) for line in lines]))
    if all(len(line) == 2 and is_marker(line[0]) for line in full) and not all(
        is_value(line[1]) for line in full
    ):
        return None  # a list, notes or numbered headings
    has_numbers = sum(any(map(is_number, line[1:])) for line in full) >= max(2, 0.4 * len(full))
    if max(map(len, lines)) > _MOST_COLUMNS:
        return _as_printed(lines) if has_numbers else None
    header = header_lines(lines, across)
    columns, placed = by_gaps(lines, header)
    width = columns[-1].right - columns[0].left
    wide = [rule for rule in across if rule.end - rule.start > 0.6 * width]  # not underlines
    is_ruled = len(wide) > 1
    is_likely = has_numbers or is_ruled or is_named or _are_pairs(lines)
    if len(columns) <= 2 and not is_likely:
        return None
    if len(columns) == 2 and 2 * len(full) < len(lines) and not (is_ruled or is_named):
        return None  # prose with numbered formulas
    body = body_rows(placed[header:], wide, ruled=False)
    names = header_rows(placed[:header], columns, across, ruled=False)
    rows = names + body
    is_filled = sum(map(len, rows)) >= 0.8 * len(rows) * len(columns)
    fewest = 2 if len(columns) > 2 and (is_ruled or (is_named and has_numbers)) else 3
    if fewest == 2 and not is_filled:
        fewest = 3
    if sum(len(row) > 1 for row in rows) < fewest and not (has_numbers and len(full) > 2):
        return None
    if not (is_likely or is_filled):
        return None
    is_shaped = len(columns) > 1 and body and len(names) <= _MOST_TIERS
    if is_shaped and _is_sure(placed[header:], body, len(columns)):
        return _written(names, body, len(columns), unwrap)
    return _as_printed(lines) if has_numbers or (is_filled and len(columns) > 2) else None


def _is_code(lines: list[Line]) -> bool:
    cells = [cell for line in lines for cell in line]
    return sum(not cell.monospaced for cell in cells) < 0.12 * len(cells)


def _are_pairs(lines: list[Line]) -> bool:
    """Whether each line holds two texts of their own, as two columns of prose or lists do not."""
    return len(lines) > 3 and all(
        len(line) == 2 and line[0].y == line[1].y and line[0].text[0].isupper() for line in lines
    )


def _is_sure(lines: list[list[Cell]], rows: list[Row], width: int) -> bool:
    """Whether each number has a column to itself, and the columns are straight and in use."""
    cells = [cell for line in lines if len(line) > 1 for cell in line]
    if any(cell.first != cell.last and is_number(cell.span) for cell in cells):
        return False
    for line in lines:
        for one, two in pairwise(line):
            if one.last >= two.first and (is_number(one.span) and is_number(two.span)):
                return False
    is_parted = sum(cell.first != cell.last for cell in cells) <= 0.1 * len(cells)
    is_in_use = sum(map(len, rows)) >= 0.4 * len(rows) * width
    return is_parted and is_in_use and are_aligned([line for line in lines if len(line) > 1])


def _is_contents(lines: list[Line]) -> bool:
    """Titles, each with a page number no lower than the last."""
    entries = [line for line in lines if _PAGE_NUMBER.fullmatch(line[-1].text)]
    first, last = lines[0][-1], lines[-1][-1]
    is_headed = first.left > last.left - 4 * last.size and not _PAGE_NUMBER.fullmatch(first.text)
    if is_headed or any(len(line) == 3 and is_value(line[1]) for line in lines):
        return False
    if len(entries) < max(2, 0.7 * len(lines)) or any(
        len(line) > 3 or (len(line) == 3 and len(line[0].text) > _LONGEST_NUMBERING)
        for line in lines
    ):
        return False
    pages = [int(line[-1].text) for line in entries if line[-1].text.isdigit()]
    has_titles = not any(is_value(line[-2]) for line in entries)
    return has_titles and sum(one > two for one, two in pairwise(pages)) <= len(pages) // 10


def _contents_line(line: Line) -> str:
    *title, last = (cell.text for cell in line)
    return (" | " if _PAGE_NUMBER.fullmatch(last) else " ").join(
        filter(None, [" ".join(title), last])
    )


def _written(names: list[Row], body: list[Row], width: int, unwrap: Unwrap) -> Paragraph:
    texts = [
        [unwrap([linked(span.text, span.url) for span in row.get(at, ())]) for at in range(width)]
        for row in names + body
    ]
    if sum(bool(RIGHT_TO_LEFT.match(text)) for text in texts[0]) > width / 2:
        texts = [row[::-1] for row in texts]
    tiers = len(names) if names and is_plainly_header(names, body) else 0
    return Paragraph(pipe_table(texts), columns=_extents(body, names, width), header_rows=tiers)


def _extents(body: list[Row], names: list[Row], width: int) -> tuple[Extent, ...]:
    """Of each column, by its last cell; or none, if a column has no cell of its own."""
    rows = body[::-1] + names[::-1]
    cells = [next((row[at][0] for row in rows if at in row), None) for at in range(width)]
    extents = [(cell.left - cell.size, cell.right + cell.size) for cell in cells if cell]
    return tuple(extents) if len(extents) == width else ()


def _as_printed(lines: list[Line]) -> Paragraph:
    """Lines in a code fence, each cell as far from the margin as it is in print."""
    margin = min(line[0].left for line in lines)
    cells = [cell for line in lines for cell in line]
    pitch = sum(cell.width for cell in cells) / sum(len(cell.text) for cell in cells)
    for line in lines:  # Narrow enough that no cell pushes the next one aside.
        for one, two in pairwise(line):
            pitch = min(pitch, (two.left - one.left) / (len(one.text) + 2))
    pitch = max(pitch, (max(cell.right for cell in cells) - margin) / _WIDEST_PRINT, 0.1)
    texts = []
    for line in lines:
        text = ""
        for cell in line:
            text = (text and f"{text}  ").ljust(round((cell.left - margin) / pitch)) + cell.text
        texts.append(text)
    return Paragraph(fenced("\n".join(texts)))
