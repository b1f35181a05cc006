"""The straight lines among a page's graphics, as liteparse lists them."""

import math
from typing import Any

from web_tools.extraction.pdf.spans import Rule

_THICKEST_RULE = 3.5
_SHORTEST_RULE = 5
_WHITE = "ffffffff"


def find_rules(graphics: Any) -> tuple[list[Rule], list[Rule], list[Rule]]:
    """Horizontal and vertical strokes and thin bars, and the horizontal edges of shaded areas.

    An edge is kept apart, since a cell is often shaded line by line.
    """
    across, down = [], []
    edges: dict[tuple[str, bool, int], list[tuple[bool, Rule]]] = {}
    for shape in graphics.shapes:
        box = shape.bbox
        x, y, width, height = box.x, box.y, box.width, box.height
        if shape.stroke or not math.isfinite(x + y + width + height):
            continue
        if height <= _THICKEST_RULE and height < width:
            across.append(Rule(y + height / 2, x, x + width))
        elif width <= _THICKEST_RULE:
            down.append(Rule(x + width / 2, y, y + height))
        else:
            colour = shape.fill_color
            for at in (x, x + width):
                edges.setdefault((colour, False, round(at)), [])
            for at in (y, y + height):
                edges.setdefault((colour, True, round(at)), []).append(
                    (at == y, Rule(at, x, x + width))
                )
    for line in graphics.lines:
        x, y, right, bottom = line.x1, line.y1, line.x2, line.y2
        is_across = right - x > bottom - y
        rule = Rule(y, x, right) if is_across else Rule(x, y, bottom)
        if math.isfinite(x + y + right + bottom) and (
            line.stroke
            or not (
                (colour := line.fill_color) == _WHITE
                or (colour, is_across, round(rule.at)) in edges
            )
        ):
            (across if is_across else down).append(rule)
    shades = [
        rule
        for (colour, _, _), level in edges.items()
        if colour != _WHITE and len({is_top for is_top, _ in level}) == 1  # else the shade goes on
        for _, rule in level
    ]
    return _merged(across), _merged(down), _merged(shades)


def _merged(rules: list[Rule]) -> list[Rule]:
    """Rules that are drawn piece by piece, or doubled, as one."""
    groups: list[list[Rule]] = []
    for rule in sorted(rules):
        if not groups or rule.at - groups[-1][0].at > _THICKEST_RULE:
            groups.append([])
        groups[-1].append(rule)
    merged = []
    for group in groups:
        at, start, end = group[len(group) // 2].at, -math.inf, -math.inf
        for rule in sorted(group, key=lambda rule: rule.start):
            if rule.start > end + _THICKEST_RULE:
                merged.append(Rule(at, start, end))
                start = rule.start
            end = max(end, rule.end)
        merged.append(Rule(at, start, end))
    return [rule for rule in merged if rule.end - rule.start >= _SHORTEST_RULE]
