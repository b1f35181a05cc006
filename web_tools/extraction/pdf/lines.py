"""Text as it lies on a page."""

import re
from typing import NamedTuple

# PDFium's mark for a hyphen that ends a line.
LINE_END_HYPHEN = "\ufffe"
RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")


class Line(NamedTuple):
    """A run of text on one baseline, with no wide gap in it. Points; `y` grows downward."""

    text: str
    left: float
    right: float
    y: float
    size: float
    monospaced: bool = False

    @property
    def width(self) -> float:
        return self.right - self.left

    def is_level_with(self, other: "Line") -> bool:
        return abs(self.y - other.y) < max(self.size, other.size) / 2
