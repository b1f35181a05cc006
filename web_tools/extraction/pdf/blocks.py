"""Mends liteparse's reading order where it mixes the columns of a page."""

from itertools import pairwise, takewhile

from msgspec import Struct

from web_tools.extraction.pdf.bidi import RIGHT_TO_LEFT
from web_tools.extraction.pdf.regions import is_prose
from web_tools.extraction.pdf.spans import LEFT, TURNED, Span, by_block, in_lines

# In font sizes:
_NARROWEST_COLUMN = 9
_WIDEST_DROP = 4
_MOST_BLOCKS_PASSED = 8
_FEWEST_RAGGED_LINES = 8  # Fewer may well be the cells of a table.


class _Block(Struct, gc=False):
    spans: list[Span]
    kind: str
    left: float
    right: float

    @property
    def top(self) -> float:
        return min([span.y for span in self.spans])

    @property
    def bottom(self) -> float:
        return max([span.y for span in self.spans])


def put_in_order(spans: list[Span], kinds: list[str]) -> list[str]:
    """Number the blocks of `spans` anew, and return the kind of each."""
    blocks = [
        column
        for number, members in sorted(by_block(spans).items())
        if number != TURNED
        for column in _columns(members, kinds[number] if kinds else "")
    ]
    for at, block in enumerate(blocks):
        if passed := _blocks_in_the_way(block, blocks[at + 1 : at + _MOST_BLOCKS_PASSED]):
            blocks.insert(at + 1, blocks.pop(at + 1 + passed))
        for span in block.spans:
            span.block = at
    return [block.kind for block in blocks]


def _blocks_in_the_way(block: _Block, following: list[_Block]) -> int:
    """How many blocks of a column to the right come between `block` and the text under it."""
    if not following or following[0].left <= block.right:
        return 0
    passed = list(takewhile(lambda other: other.left > block.right, following))
    if len(passed) == len(following) or RIGHT_TO_LEFT.match(block.spans[0].text):
        return 0
    under, size = following[len(passed)], block.spans[0].size
    if (
        not 0 < under.top - block.bottom < _WIDEST_DROP * size
        or abs(under.left - block.left) > 2 * size
    ):
        return 0
    if under.right > min(other.left for other in passed):
        return 0
    is_wide = min(block.right - block.left, under.right - under.left) > _NARROWEST_COLUMN * size
    # Side by side and level, they may be the rows of a table.
    is_row = abs(passed[0].top - block.top) < 1 and block.bottom - block.top < 2 * size
    return len(passed) if is_wide and not is_row else 0


def _columns(spans: list[Span], kind: str) -> list[_Block]:
    """A paragraph that runs on into the next column is one block to liteparse."""
    columns: list[_Block] = []
    for span in sorted(spans, key=LEFT):
        if not columns or span.left > columns[-1].right + 0.7 * span.size:
            columns.append(column := _Block([], kind, span.left, span.right))
        column.spans.append(span)
        if span.right > column.right:
            column.right = span.right
    if len(columns) == 1:
        return columns
    if any(RIGHT_TO_LEFT.match(span.text) for span in columns[0].spans):
        columns.reverse()
    parted = columns[:1]
    for one, two in pairwise(columns):
        rises = one.top - two.top > 3 * two.spans[0].size
        if rises or (_is_prose(one) and _is_prose(two)):
            parted.append(two)
        else:
            last = parted[-1]
            edges = min(last.left, two.left), max(last.right, two.right)
            parted[-1] = _Block(last.spans + two.spans, kind, *edges)
    return parted


def _is_prose(block: _Block) -> bool:
    count = len(block.spans)
    return count > 2 and is_prose(in_lines(block.spans), ragged=count >= _FEWEST_RAGGED_LINES)
