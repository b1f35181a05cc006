"""Sheets as people lay them out, to Markdown: titles, one table or several, and footnotes.

Only rows and columns that are wholly empty are dropped, so a value keeps its row and column.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from web_tools.errors import TooLargeError
from web_tools.extraction.html.write.escaping import escape_line_start
from web_tools.extraction.office.contents import Contents, comment, headed_list, inline
from web_tools.extraction.office.sheets.sheet import MAX_CELLS, Sheet, cell_name, check_cells
from web_tools.extraction.office.tables import (
    MOST_HEADER_ROWS,
    Row,
    amount_columns,
    holds_names,
    is_amount,
    is_data,
    write_table,
)

_MOST_CHARS = 100_000_000
_MOST_POSITIONS = 1_000_000_000
_MOST_TABLE_CELLS = 4 * MAX_CELLS
_ROWS_ABOVE_A_HEADER = 10
_MOST_YEARS_APART = 10
_LONGEST_REPEATED_CELL = 200
# Merges may add this many cells for each real one, so output stays linear in input.
_FILLER_PER_CELL, _FILLER_ALLOWANCE = 8, 1000
_WORD = re.compile(r"[^\W\d]{3}|[^\W\x00-\xff]{2}|^[^\W\d]\w$")


def write_sheets(sheets: Iterable[Sheet], contents: Contents) -> None:
    """Write each sheet that holds anything, under its name."""
    sections, cells, chars = [], 0, 0
    for sheet in sheets:
        cells += sum(map(len, sheet.rows.values()))
        check_cells(cells)
        # A text is stored once, however many cells show it.
        chars += sum(map(len, chain.from_iterable(map(dict.values, sheet.rows.values()))))
        if chars > _MOST_CHARS:
            raise TooLargeError(
                f"The workbook has over {_MOST_CHARS:,} characters. Split it first."
            )
        comments = [
            comment(author, text, f"{cell_name(*at)} ({sheet.cell(*at) or 'empty'})")
            for *at, author, text in sheet.comments
        ]
        blocks = [*_blocks(sheet), *(escape_line_start(box) for box in sheet.text_boxes if box)]
        if blocks := [*blocks, *headed_list("### Comments", comments)]:
            sections += [f"## {inline(sheet.name)}{' (hidden)' * sheet.is_hidden}", *blocks]
        if sheet.hides_cells:
            contents.note("hidden_cells")
        if sheet.uncalculated:
            contents.note("uncalculated")
    contents.markdown = "\n\n".join(sections)


def _blocks(sheet: Sheet) -> Iterator[str]:
    numbers = sorted(number for number, row in sheet.rows.items() if row)
    if not numbers:
        return
    _check_spread(sheet, numbers)
    groups = _fill_merged(sheet)
    rows = [sheet.rows[number] for number in numbers]
    after_gap = {at for at in range(1, len(rows)) if numbers[at] > numbers[at - 1] + 1}
    for start, end in pairwise([*_table_starts(rows, after_gap), len(rows)]):
        first, last = _without_captions(rows, start, end, after_gap)
        yield from map(_caption, rows[start:first])
        heading = {
            at
            for at in range(MOST_HEADER_ROWS)
            if first + at < last and numbers[first + at] in groups
        }
        yield write_table(rows[first:last], heading)
        yield from map(_caption, rows[last:end])


def _check_spread(sheet: Sheet, numbers: list[int]) -> None:
    columns: set[int] = set().union(*sheet.rows.values())
    positions = (numbers[-1] - numbers[0] + 1) * (max(columns) - min(columns) + 1)
    if positions > _MOST_POSITIONS or len(numbers) * len(columns) > _MOST_TABLE_CELLS:
        corner = cell_name(numbers[-1], max(columns))
        raise TooLargeError(
            f"A sheet is too large and sparse to be a table: its cells reach to {corner}. "
            "Delete the stray cells, or split the sheet."
        )


def _fill_merged(sheet: Sheet) -> set[int]:
    """Repeat a merged label on each of its rows, and over each column that it heads.

    An amount is never repeated, since it would be counted twice. Returns the rows that head groups.
    """
    rows, groups = sheet.rows, set()
    filler = _FILLER_ALLOWANCE + _FILLER_PER_CELL * sum(map(len, rows.values()))
    tall = {down.start for down, _ in sheet.merged if len(down) > 1}
    # From the bottom up, so that a group finds all the columns of the groups under it.
    for down, across in sorted(sheet.merged, key=lambda area: -area.rows.start):
        text = sheet.cell(down.start, across.start)
        top, below = rows.get(down.start, {}), rows.get(down.stop, {})
        work = len(down) + len(across) + len(top) + len(below) + len(rows.get(down.stop + 1, ()))
        if not text or len(text) > _LONGEST_REPEATED_CELL or work > filler or is_amount(text):
            continue
        filler -= work
        if not text.isdigit() or across.start == min(top):  # further right, 2000 is no year
            for row in filter(None, map(rows.get, down[1:])):
                row.setdefault(across.start, text)
        heads = [column for column in across if column in below]
        after = rows.get(down.stop + 1, {})
        is_title = len(top) == 1 and across.start <= min([*below, *after], default=0)
        if len(heads) < 2 or is_title or not holds_names(top):
            continue
        is_in_tall_header = len(down) == 1 and down.start in tall
        if is_in_tall_header or holds_names(below):
            top.update({column: top.get(column, text) for column in heads})
            has_own_label = min(top) not in across and min(top) in below
            if is_in_tall_header or not has_own_label or amount_columns(after).intersection(heads):
                groups.add(down.start)
    return groups


def _table_starts(rows: list[Row], after_gap: set[int]) -> list[int]:
    """Where a row of names, with any titles above it, opens a table."""
    starts = [0]
    for at in range(1, min(len(rows) - 1, _ROWS_ABOVE_A_HEADER)):
        if _follows_details(rows[:at], rows[at], rows[at + 1]):
            starts.append(at)
            break
    for start in sorted(after_gap):
        at = start
        while at < min(len(rows) - 1, start + _ROWS_ABOVE_A_HEADER) and _is_caption(rows[at]):
            at += 1
        has_table = any(len(rows[above]) > 1 for above in range(start - 1, starts[-1] - 1, -1))
        row, below = rows[at], rows[at + 1 : at + MOST_HEADER_ROWS]
        above = rows[starts[-1] : min(start, starts[-1] + _ROWS_ABOVE_A_HEADER)]
        is_titled_and_wider = at > start and below and len(row) > max(map(len, above), default=0)
        if has_table and holds_names(row) and (is_titled_and_wider or _heads_amounts(row, below)):
            starts.append(start)
    return starts


def _follows_details(above: list[Row], row: Row, below: Row) -> bool:
    """Whether `row` is a header under lines such as `Date: | 1 May`, or `Title | | | in euros`."""
    widest, corners = max(map(len, above)), {min(row), max(row)}
    return (
        widest == 2 < min(len(row), len(below))
        and all(
            min(row) <= min(each) and (max(each) <= min(row) + 1 or each.keys() == corners)
            for each in above
        )
        and holds_names(row)
        and not all(map(holds_names, [below, *above]))
    )


def _heads_amounts(row: Row, below: list[Row]) -> bool:
    """Whether `row` is a header, and not data that happens to have no amounts."""
    names = [
        name
        for column, name in row.items()
        if any(is_amount(each.get(column, "")) for each in below)
    ]
    years = sorted({int(name) for name in names if name.isdecimal()})
    has_years = len(years) > 1 and all(b - a <= _MOST_YEARS_APART for a, b in pairwise(years))
    return has_years or any(map(_WORD.search, names))


def _without_captions(rows: list[Row], start: int, end: int, gaps: set[int]) -> tuple[int, int]:
    """The table's own rows, less the lines of text above it and those that stand apart below."""
    first = next((at for at in range(start, end) if not _is_caption(rows[at])), None)
    if first is None or all(len(rows[at]) == 1 for at in range(first, end)):
        return start, end
    left = min(min(row) for row in rows[first : min(end, first + MOST_HEADER_ROWS)])
    is_under_a_name = first > start and first not in gaps and min(rows[first - 1]) > left
    if is_under_a_name and is_data(rows[first], rows[min(first + 1, end - 1)]):
        first -= 1
    last = end
    for at in range(end - 1, first, -1):
        if not _is_caption(rows[at]) or min(rows[at]) > left:
            break
        if at in gaps:
            last = at
    return first, last


def _caption(row: Row) -> str:
    return escape_line_start(*row.values())


def _is_caption(row: Row) -> bool:
    return len(row) == 1 and not is_amount(*row.values())
