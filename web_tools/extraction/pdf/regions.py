"""The parts of a page that may be tables: grids of rules, and lines of cells outside the prose."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from web_tools.extraction.pdf.cells import is_number, is_value
from web_tools.extraction.pdf.order import gutter_as_drawn
from web_tools.extraction.pdf.spans import LEFT, TURNED, Line, Rule, Span, by_block, in_lines

Extent = tuple[float, float]

CAPTION = re.compile(
    r"(?i)(?:table|tab\.|figure|fig\.|chart|exhibit|diagram|graph|tabelle|abbildung|tableau|tabla"
    r"|figura)(?: ?[A-Z]{0,2}[-.]?\d| [IVX]+\b|:)|(?:sources?|notes?) ?:"
)
_OPENING = re.compile(r"[A-ZÀ-ÞΑ-ΩА-Я•●]|\d+(?:\.\d*)+(?: |$)")
_TOUCHING, _WIDEST_BREAK = 3, 40  # Points.
# More crossings than these are a map or a drawing.
_MOST_CROSSINGS = 250_000
_SHORTEST_PROSE = 22  # Characters on a line.
# In font sizes, from one line of a table to the next; and where a rule lies between them.
_WIDEST_DROP, _WIDEST_RULED_DROP = 3.1, 4.5


class Grid(NamedTuple):
    """Rules that touch each other, and the box around them."""

    across: list[Rule]
    down: list[Rule]
    left: float
    right: float
    top: float
    bottom: float

    def split(self, spans: list[Span]) -> tuple[list[Span], list[Span]]:
        """Those inside it, and the others."""
        left, right, top, bottom = self.left, self.right, self.top, self.bottom
        inside: list[Span] = []
        outside: list[Span] = []
        for span in spans:
            is_inside = top < span.y and top < span.middle < bottom and left < span.centre < right
            (inside if is_inside else outside).append(span)
        return inside, outside

    def lacks_labels(self, lines: list[Line], spans: list[Span]) -> bool:
        """Whether it rules only a table's numbers, whose labels stand to its left."""
        if sum(is_number(line[0]) and is_number(line[-1]) for line in lines) < 0.6 * len(lines):
            return False
        beside = [s for s in spans if self.top < s.middle < self.bottom and s.right < self.left]
        labels = [span.y for span in beside if span.right > self.left - 15 * span.size]
        level = sum(any(abs(y - line[0].y) < 1 for y in labels) for line in lines)
        return level >= 0.7 * len(lines)


def grids(across: Sequence[Rule], down: Sequence[Rule]) -> list[Grid]:
    """Smallest first, so that a frame around a table does not take its text."""
    if len(across) * len(down) > _MOST_CROSSINGS:
        return []
    groups: list[tuple[set[Rule], list[Rule]]] = []
    for uprights in _chains(across, down):
        met = _met(across, uprights[0].at, uprights[0].start, uprights[-1].end)
        for group in [group for group in groups if not met.isdisjoint(group[0])]:
            groups.remove(group)
            met, uprights = met | group[0], uprights + group[1]
        if met:
            groups.append((met, uprights))
    found = []
    for met, uprights in groups:
        xs = [x for rule in met for x in (rule.start, rule.end)]
        ys = [y for rule in uprights for y in (rule.start, rule.end)]
        found.append(Grid(sorted(met), sorted(uprights), min(xs), max(xs), min(ys), max(ys)))
    return sorted(found, key=lambda grid: (grid.right - grid.left) * (grid.bottom - grid.top))


def _chains(across: Sequence[Rule], down: Sequence[Rule]) -> list[list[Rule]]:
    """The pieces of each vertical rule, which may break off at a row that has only a label."""
    chains = [[rule] for rule in down[:1]]
    for one, two in pairwise(down):
        goes_on = one.at == two.at and two.start - one.end < _WIDEST_BREAK
        if not goes_on or all(_met(across, one.at, y, y) for y in (one.end, two.start)):
            chains.append([])
        chains[-1].append(two)
    return chains


def _met(across: Sequence[Rule], x: float, top: float, bottom: float) -> set[Rule]:
    top, bottom, left, right = top - _TOUCHING, bottom + _TOUCHING, x - _TOUCHING, x + _TOUCHING
    return {r for r in across if top <= r.at <= bottom and r.start <= right and left <= r.end}


def without_prose(spans: list[Span]) -> tuple[list[Span], list[Span], list[Extent]]:
    """What may be in a table, what is prose beyond doubt, and how far each paragraph reaches."""
    blocks = by_block(spans)
    prose = blocks.pop(TURNED, [])
    lines_of = {block: in_lines(members) for block, members in blocks.items() if len(members) > 2}
    lines_of = {block: lines for block, lines in lines_of.items() if is_prose(lines)}
    free = [span for block, members in blocks.items() if block not in lines_of for span in members]
    extents, others = [], free.copy()
    for block, lines in lines_of.items():
        left, right = min([line[0].left for line in lines]), max([line[-1].right for line in lines])
        if _are_labels(lines, right, others):
            free += blocks[block]
            continue
        extents.append((left - 2, right + 2))
        for line in lines:  # The top of a table may have been taken for a paragraph's end.
            is_own = line[0].left < left + 4 * line[0].size and _is_solid(line)
            (prose if is_own else free).extend(line)
    return free, prose, extents


def _are_labels(lines: list[Line], right: float, others: list[Span]) -> bool:
    """Whether many of the lines have a value as the next text beyond `right`."""
    beyond = sorted([span for span in others if span.left > right], key=LEFT, reverse=True)
    nearest = {round(span.y): span for span in beyond}
    beside = filter(None, [nearest.get(round(line[0].y)) for line in lines])
    return sum(map(is_value, beside)) >= max(2, 0.4 * len(lines))


def gutters_of(extents: list[Extent]) -> list[float]:
    """Where the page's columns may part: the edges of paragraphs that most others do not cross."""
    edges = sorted({float(round(x)) for extent in extents for x in extent})
    return [
        x
        for x in edges
        if 2 * sum(left + 3 < x < right - 3 for left, right in extents) < len(extents)
    ]


def is_prose(lines: list[Line], *, ragged: bool = False) -> bool:
    """Whether they are three or more long, even lines that go on in mid-sentence.

    With `ragged`, they may be less even.
    """
    if len(lines) < 3:
        return False
    width = max([line[-1].right for line in lines]) - min([line[0].left for line in lines])
    solid = [line for line in lines if _is_solid(line)]
    shortest = (0.5 if ragged else 0.8) * width
    full = [line for line in solid if line[-1].right - line[0].left > shortest]
    if len(solid) < 0.85 * len(lines) or len(full) < 0.55 * len(lines):
        return False
    is_long = sum([len(span.text) for line in full for span in line]) > _SHORTEST_PROSE * len(full)
    going_on = sum([not _OPENING.match(line[0].text) for line in lines[1:]])
    return is_long and going_on >= 0.4 * (len(lines) - 1)


def _is_solid(line: Line) -> bool:
    """Whether its gaps are no wider than those of justified text, and part no numbers."""
    for one, two in pairwise(line):
        gap = (two.left - one.right) / two.size
        if gap > 0.8 and len(one.text) > 1 and (gap > 2 or is_number(two)):
            return False
    return True


def clusters(
    lines: list[Line], gutters: list[float], across: Sequence[Rule]
) -> Iterator[list[Line]]:
    """Each run of close lines in which two or more have several cells."""
    if sum([len(line) > 1 for line in lines]) < 2:
        return
    start = 0
    for end in range(1, len(lines) + 1):
        if end == len(lines) or _are_apart(lines[end - 1], lines[end], across):
            yield from _tables_in(lines[start:end], gutters, across)
            start = end


def _are_apart(above: Line, below: Line, across: Sequence[Rule]) -> bool:
    one, two = above[0], below[0]
    drop = (two.y - one.y) / max(one.size, two.size)
    if drop <= _WIDEST_DROP:
        return False
    is_ruled = any(one.y < rule.at < two.y and rule.covers(two.centre) for rule in across)
    return drop > _WIDEST_RULED_DROP or not (is_ruled and len(above) > 1 < len(below))


def _tables_in(
    lines: list[Line], gutters: list[float], across: Sequence[Rule]
) -> Iterator[list[Line]]:
    full = [at for at, line in enumerate(lines) if len(line) > 1]
    if len(full) < 2:
        return
    drawn = gutter_as_drawn(lines)
    within = [rule for rule in across if lines[0][0].y < rule.at < lines[-1][0].y]
    for gutter in [*gutters, drawn] if drawn else gutters:
        if sum(rule.covers(gutter) for rule in within) > 1:
            continue
        if sides := _either_side(lines, gutter, were_drawn_apart=gutter == drawn):
            for side in sides:
                yield from clusters(side, [g for g in gutters if g != gutter], across)
            return
    left, right = min(lines[at][0].left for at in full), max(lines[at][-1].right for at in full)
    size = sorted(lines[at][0].size for at in full)[len(full) // 2]
    cuts = [at for at, line in enumerate(lines) if _is_outside(line, right - left, size, left)]
    if cuts:
        for start, end in pairwise([-1, *cuts, len(lines)]):
            yield from _tables_in(lines[start + 1 : end], gutters, across)
        return
    start, end = full[0], full[-1] + 1
    while (
        start
        and lines[start - 1][0].left < right
        and _is_name(lines[start - 1][0], lines[start], left, across)
    ):
        start -= 1
    end += _lines_within_rules(lines[end - 1 :], left, right, across)
    while end < len(lines) and _is_wrapped(lines[end][0], lines[end - 1], across):
        end += 1
    yield lines[start:end]


def _lines_within_rules(
    lines: list[Line], left: float, right: float, across: Sequence[Rule]
) -> int:
    """How many lone cells follow the table's last full line, above a rule that closes it."""
    wide = [rule for rule in across if rule.start < left + 9 and right - 9 < rule.end]
    opening = [rule for rule in wide if rule.at < lines[0][0].y]
    for count in range(min(len(lines) - 1, 6), 0, -1):
        last = lines[count][0]
        closing = [rule for rule in wide if last.middle < rule.at < last.y + 1.5 * last.size]
        if opening and closing and abs(closing[0].end - opening[-1].end) < 2:
            return count
    return 0


def _either_side(
    lines: list[Line], gutter: float, *, were_drawn_apart: bool
) -> tuple[list[Line], list[Line]] | None:
    """The lines of two columns of the page, unless they are level as the rows of one table are."""
    if any(cell.left < gutter < cell.right for line in lines for cell in line):
        return None
    halves = [
        ([cell for cell in line if cell.left < gutter], [c for c in line if c.left >= gutter])
        for line in lines
    ]
    level = sum(abs(one[-1].y - two[0].y) < 1 for one, two in halves if one and two)
    sides = [one for one, _ in halves if one], [two for _, two in halves if two]
    if were_drawn_apart:  # So are the columns of a few tables, but values do not stand alone.
        is_text = sum(is_value(line[0]) for line in sides[1]) < len(sides[1]) / 2
        has_halves = all(max(map(len, side)) > 1 for side in sides)
        is_level = level >= 0.9 * len(lines) and max(map(len, lines)) > 2
        return sides if is_text and (has_halves or not is_level) else None
    return sides if all(sides) and level < 0.6 * len(lines) else None


def _is_outside(line: Line, width: float, size: float, left: float) -> bool:
    """Whether it is a caption, a heading or a sentence."""
    first = line[0]
    if len(line) <= 2 and CAPTION.match(first.text) and not is_number(line[-1]):
        return True
    is_long = first.width > 0.65 * width and first.left < left + 0.15 * width
    return (len(line) == 1 and is_long) or (len(line) <= 2 and first.size > 1.25 * size)


def _is_name(span: Span, below: Line, left: float, across: Sequence[Rule]) -> bool:
    """Whether a lone cell above a table is the start of its header."""
    if below[0].y - span.y > 2.2 * span.size or span.left < left + 2 * span.size:
        return False
    under = [rule for rule in across if span.middle < rule.at < below[0].middle]
    return not any(rule.start < left + span.size for rule in under)


def _is_wrapped(span: Span, above: Line, across: Sequence[Rule]) -> bool:
    """Whether a lone cell below a table is the end of its last row."""
    if span.y - above[0].y > 1.45 * span.size or abs(span.size - above[0].size) > 0.5:
        return False
    if any(above[0].middle < rule.at < span.middle for rule in across):
        return False
    return sum(span.overlaps(cell.left, cell.right) for cell in above) <= 1
