"""Mends liteparse's reading order where it mixes the columns of a page."""

import math
from itertools import pairwise, takewhile
from operator import attrgetter
from typing import NamedTuple

from web_tools.extraction.pdf.bidi import RIGHT_TO_LEFT
from web_tools.extraction.pdf.regions import is_prose
from web_tools.extraction.pdf.spans import TURNED, Span, by_block, in_lines

# In font sizes:
_NARROWEST_COLUMN = 9
_WIDEST_DROP = 4
_MOST_BLOCKS_PASSED = 8


class _Block(NamedTuple):
    spans: list[Span]
    kind: str
    left: float
    right: float
    top: float
    bottom: float


def put_in_order(spans: list[Span], kinds: list[str]) -> list[str]:
    """Number the blocks of `spans` anew, and return the kind of each."""
    blocks = [
        _block(column, kinds[number] if kinds else "")
        for number, members in sorted(by_block(spans).items())
        if number != TURNED
        for column in _columns(members)
    ]
    for at in range(len(blocks)):
        if passed := _blocks_in_the_way(blocks[at], blocks[at + 1 : at + _MOST_BLOCKS_PASSED]):
            blocks.insert(at + 1, blocks.pop(at + 1 + passed))
        for span in blocks[at].spans:
            span.block = at
    return [block.kind for block in blocks]


def _block(spans: list[Span], kind: str) -> _Block:
    ys = [span.y for span in spans]
    right = max([span.right for span in spans])
    return _Block(spans, kind, min([span.left for span in spans]), right, min(ys), max(ys))


def _blocks_in_the_way(block: _Block, following: list[_Block]) -> int:
    """How many blocks of a column to the right come between `block` and the text under it."""
    passed = list(takewhile(lambda other: other.left > block.right, following))
    if not passed or len(passed) == len(following) or RIGHT_TO_LEFT.match(block.spans[0].text):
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


def _columns(spans: list[Span]) -> list[list[Span]]:
    """A paragraph that runs on into the next column is one block to liteparse."""
    if len(spans) == 1:
        return [spans]
    columns: list[list[Span]] = []
    reach = -math.inf
    for span in sorted(spans, key=attrgetter("left")):
        if span.left > reach + 0.7 * span.size:
            columns.append([])
        columns[-1].append(span)
        reach = max(reach, span.right)
    if len(columns) == 1:
        return columns
    if any(RIGHT_TO_LEFT.match(span.text) for span in columns[0]):
        columns.reverse()
    parted = columns[:1]
    for one, two in pairwise(columns):
        rise = min(span.y for span in one) - min(span.y for span in two)
        if rise > 3 * two[0].size or (is_prose(in_lines(one)) and is_prose(in_lines(two))):
            parted.append([])
        parted[-1] = parted[-1] + two
    return parted
