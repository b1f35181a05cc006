"""The one writer of Markdown tables, for every format."""

from collections.abc import Sequence

# Padding may add this many cells for each real one, so that one wide row cannot multiply the size.
_PADDING_PER_CELL = 8
_PADDING_ALLOWANCE = 1000


def pipe_table(rows: Sequence[Sequence[str]]) -> str:
    """A GFM table whose header is the first row. Each cell is one line of Markdown."""
    width = max(map(len, rows))
    pads = width * len(rows) <= _PADDING_ALLOWANCE + _PADDING_PER_CELL * sum(map(len, rows))
    lines = [_line(row, width if pads or not at else 0) for at, row in enumerate(rows)]
    lines.insert(1, "| --- " * width + "|")
    return "\n".join(lines)


def _line(cells: Sequence[str], width: int) -> str:
    line = " | ".join(cells)
    if line.count("|") >= len(cells):
        line = " | ".join([cell.replace("|", r"\|") for cell in cells])
    return f"| {line}{' | ' * (width - (len(cells) or 1))} |"
