"""Chooses the blocks that are a page's content."""

from web_tools.extraction.html.classifier import shipped
from web_tools.extraction.html.features import describe
from web_tools.extraction.html.metadata import Hints
from web_tools.extraction.html.outline import Outline, block_text

_MOST_BLOCKS_JUDGED = 20_000
_LINES_BEFORE, _LINES_AFTER, _LONGEST_BYLINE = 6, 4, 120
_FURNITURE = frozenset({"nav", "aside", "footer"})


def choose(outline: Outline, hints: Hints) -> list[bool]:
    """For each block, whether to keep it. A page with text always keeps some."""
    if not 1 < len(outline.blocks) <= _MOST_BLOCKS_JUDGED:
        return outside_furniture(outline)
    log_odds = shipped().log_odds(describe(outline, hints))
    if not (log_odds > 0).any():
        return outside_furniture(outline)
    kept: list[bool] = (log_odds > 0).tolist()
    if len(kept) < 60:
        lenient = zip(log_odds > -4, outside_furniture(outline), kept, strict=True)
        return [bool(keep or (fair and outside)) for fair, outside, keep in lenient]
    return kept


def outside_furniture(outline: Outline) -> list[bool]:
    """For each block, whether it is outside menus, sidebars and footers; all, if none is."""
    kept = [True] * len(outline.blocks)
    for start, end, element in outline.ranges:
        if element.tag in _FURNITURE:
            kept[start:end] = [False] * (end - start)
    return kept if any(kept) else [True] * len(kept)


def opening(outline: Outline, kept: list[bool]) -> list[str]:
    """The short lines around the start of the content, nearest first: where a byline would be."""
    start = kept.index(True) if kept else 0
    before = outline.blocks[max(start - _LINES_BEFORE, 0) : start]
    blocks = (*outline.blocks[start : start + _LINES_AFTER], *reversed(before))
    lines = (block_text(block) for block in blocks if block.whole is None)
    return [line for line in lines if len(line) <= _LONGEST_BYLINE]
