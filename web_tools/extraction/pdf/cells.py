"""A line of a table as cells: its text, parted at wide gaps and at vertical rules."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from web_tools.extraction.pdf.spans import LEFT, Line, Rule, Span, joined

# In font sizes. A space between words is about 0.3, and 0.6 in a monospaced font.
_CELL_GAP = 0.85
_GAP_BETWEEN_NUMBERS = 0.45
_NUMBER = re.compile(
    r"[-+±<>≤≥~∼≈($€£¥\[ ]*[.,]?\d[\d.,' ]*(?:[eE][-+]?\d+)?"
    r"[)\]%‰*†‡$€£ ]*(?:[kKMB]|bn)?(?:\^\S+)?"
)
_NO_VALUE = re.compile(r"-+|\.{2,3}|…|[nN][./]?[aA]\.?|[*#†‡:]+")
_MARKER = re.compile(r"\(?(?:\d{1,3}|[a-zA-Z]|[ivxIVX]{1,5})(?:\.\d+)*[.)]?|\[\w+\]|[^\w\s]")
_LEADER = re.compile(r"[ .·…_]{4,}")
_TRAILING_LEADER = re.compile(r" ?[.·…](?: ?[.·…]){3,}$")
_DIGIT = re.compile(r"\d")
_PREFIX = re.compile(r"[$€£¥(<>~∼≈±•◦▪▫‣●○■□∙·\uf0a7\uf0b7]")
_SUFFIX = re.compile(r"[%)*]+")


class _Word(Struct, gc=False):
    text: str
    x: float
    y: float
    width: float
    height: float


def is_number(cell: Span) -> bool:
    return bool(_NUMBER.fullmatch(cell.text))


def is_marker(cell: Span) -> bool:
    """Whether it may be the bullet or number of a list's item."""
    return bool(_MARKER.fullmatch(cell.text))


def is_value(cell: Span) -> bool:
    """Whether it is a number, or a sign that stands where one is missing."""
    return bool(_NUMBER.fullmatch(cell.text) or _NO_VALUE.fullmatch(cell.text))


def in_cells(lines: list[Line], down: Sequence[Rule]) -> list[Line]:
    """Each line as cells. Dot leaders are left out."""
    return [cells for line in lines if (cells := _cells(line, down))]


def _cells(line: Line, down: Sequence[Rule]) -> Line:
    y = line[0].middle
    walls = [rule.at for rule in down if rule.start <= y <= rule.end]
    pieces = [piece for span in _without_dots(line) for piece in _pieces(span, walls)]
    groups = [pieces[:1]] if pieces else []
    for before, piece in pairwise(pieces):
        if _are_apart(groups[-1], before, piece, walls):
            groups.append([piece])
        else:
            groups[-1].append(piece)
    return list(map(_cell, groups))


def _without_dots(line: Line) -> Line:
    """A leader may be drawn dot by dot. A dot that stands alone is a cell with no value."""
    if len(line) < 4:
        return line
    close = [
        (one, two)
        for one, two in pairwise(line)
        if not (one.text + two.text).strip(". ") and two.left - one.right < _CELL_GAP * two.size
    ]
    dots = {id(dot) for pair in close for dot in pair}
    return [span for span in line if id(span) not in dots] if len(dots) > 3 else line


def _cell(pieces: list[Span]) -> Span:
    """It keeps its words' boxes, in case it turns out to be several cells."""
    cell = joined(pieces)
    if len(pieces) > 1:
        cell.words = [word for piece in pieces for word in piece.words or [_word(piece)]]
    return cell


def _word(span: Span) -> _Word:
    return _Word(span.text.strip(), span.left, span.y - span.size, span.width, span.size)


def split_between(cell: Span, gaps: Iterable[tuple[float, float]]) -> list[Span]:
    """Part names that stand close, where more than a space lies near a gap between columns."""
    words = cell.by_word()
    spaces = [(one.right, two.left) for one, two in pairwise(words)]
    cuts = set()
    for left, right in gaps:
        near = [at for at, (start, end) in enumerate(spaces) if start < right and left < end]
        at = max(near, key=lambda at: spaces[at][1] - spaces[at][0], default=None)
        if at is not None and spaces[at][1] - spaces[at][0] > _GAP_BETWEEN_NUMBERS * cell.size:
            cuts.add(at + 1)
    return (
        [joined(words[start:end]) for start, end in pairwise([0, *sorted(cuts), len(words)])]
        if cuts
        else [cell]
    )


def _pieces(span: Span, walls: list[float]) -> list[Span]:
    pieces = sorted(span.by_word(), key=LEFT) if _may_be_several(span, walls) else [span]
    if ".." not in span.text and ". ." not in span.text and "…" not in span.text:
        return pieces
    if _LEADER.fullmatch(span.text):
        return []
    if ". . . ." in span.text:
        pieces = [piece for piece in pieces if piece.text.strip() != "."]
    return [shorter for piece in pieces if (shorter := _without_leader(piece)).text.strip()]


def _may_be_several(span: Span, walls: list[float]) -> bool:
    if len(span.words) < 2:
        return False
    if _has_wall(walls, span.left, span.right) or "...." in span.text or ". . . ." in span.text:
        return True
    widest = max([two.x - one.x - one.width for one, two in pairwise(span.words)]) / span.size
    return widest > _CELL_GAP or (widest > _GAP_BETWEEN_NUMBERS and bool(_DIGIT.search(span.text)))


def _has_wall(walls: list[float], left: float, right: float) -> bool:
    return bisect_right(walls, left) < bisect_left(walls, right)


def _without_leader(span: Span) -> Span:
    if not (leader := _TRAILING_LEADER.search(span.text)):
        return span
    right = min(span.right, span.left + 0.5 * span.size * leader.start())
    return replace(span, text=span.text[: leader.start()], right=right)


def _are_apart(cell: list[Span], before: Span, piece: Span, walls: list[float]) -> bool:
    if walls and _has_wall(walls, before.centre, piece.centre):
        return True
    gap = (piece.left - before.right) / max(before.size, piece.size)
    if gap <= _GAP_BETWEEN_NUMBERS:
        return False
    one, two = before.text.strip(), piece.text.strip()
    if len(cell) == 1 and _PREFIX.fullmatch(one) and (gap < 2.5 or one in "$€£¥"):
        return False
    if _SUFFIX.fullmatch(two) and gap < 1.5:
        return False
    if _NUMBER.fullmatch(one) and (_NUMBER.fullmatch(two) or _PREFIX.fullmatch(two)):
        return len(cell) <= 2 or gap > _CELL_GAP
    return gap > _CELL_GAP
