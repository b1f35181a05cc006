"""Chooses the blocks that are a page's content."""

from itertools import groupby

from turbohtml import Element

from web_tools.extraction.html.choose.classifier import Classifier
from web_tools.extraction.html.choose.evidence import weigh
from web_tools.extraction.html.choose.features import describe
from web_tools.extraction.html.elements import has_more_text
from web_tools.extraction.html.metadata import Hints
from web_tools.extraction.html.outline import Outline, TextBlock, block_text

_FEWEST_BLOCKS_JUDGED = 4
_HEADLINE_REACH = 12
_FURNITURE = frozenset({"nav", "aside", "footer"})
_LONGEST_FURNITURE = 5000
_LINES_BEFORE, _LINES_AFTER, _LONGEST_BYLINE = 6, 4, 120


def choose(outline: Outline, hints: Hints, classifier: Classifier) -> list[bool]:
    """For each block, whether to keep it. A page with text always keeps some."""
    if len(outline.blocks) < _FEWEST_BLOCKS_JUDGED:
        return outside_furniture(outline)
    features = describe(outline, hints)
    kept: list[bool] = (weigh(classifier.judge(features), features) > 0).tolist()
    headline = features.headline
    if sum(kept) == (headline is not None and kept[headline]):
        return outside_furniture(outline)
    # Where the head does not state the headline, `Page.title` is a guess, and cannot replace it.
    if headline is not None and not hints.states_headline:
        kept[headline] = any(kept[headline : headline + _HEADLINE_REACH])
    _fill_holes(outline.blocks, kept)
    return kept


def _fill_holes(blocks: list[TextBlock], kept: list[bool]) -> None:
    """Keep a heading, listing or table that is all that is missing between two kept blocks."""
    for index in range(1, len(kept) - 1):
        if not kept[index] and kept[index - 1] and kept[index + 1]:
            block = blocks[index]
            kept[index] = block.place.heading > 1 or not (block.whole is None or block.is_menu)


def choose_with_images(outline: Outline, hints: Hints, classifier: Classifier) -> list[bool]:
    """As `choose`. An image stays if kept text is next to it, and brings its figure's caption."""
    has_text = list(map(_has_text, outline.blocks))
    verdicts = choose(outline.only(has_text), hints, classifier)
    if not verdicts:
        return outside_furniture(outline)
    remaining = iter(verdicts)
    kept = [flag and next(remaining) for flag in has_text]
    figures = [slice(start, end) for start, end, e in outline.ranges if e.tag == "figure"]
    is_picture = [not flag for flag in has_text]
    for figure in figures:
        if not all(has_text[figure]):
            is_picture[figure] = [True] * (figure.stop - figure.start)
    # A run of pictures between two kept blocks, or sharing a parent with the one beside it.
    reach = _sibling_reach(outline)
    for pictured, group in groupby(range(len(kept)), is_picture.__getitem__):
        run = list(group)
        if pictured:
            before, after = run[0] - 1, run[-1] + 1
            sides = [side for side in (before, after) if 0 <= side < len(kept) and kept[side]]
            for index in run:
                kept[index] |= len(sides) == 2 or any(index in reach[side] for side in sides)
    return kept


def _sibling_reach(outline: Outline) -> list[range]:
    """For each block, the blocks of the narrowest element that holds it and some other."""
    reach = [range(0)] * len(outline.blocks)
    for start, end, element in reversed(outline.ranges):
        if end - start > 1 and element.tag != "body":
            reach[start:end] = [range(start, end)] * (end - start)
    return reach


def _has_text(block: TextBlock) -> bool:
    return block.whole is not None or bool(block_text(block))


def outside_furniture(outline: Outline) -> list[bool]:
    """For each block, whether it is outside menus, sidebars and footers; all, if none is."""
    kept = [True] * len(outline.blocks)
    for start, end, element in outline.ranges:
        if element.tag in _FURNITURE:
            kept[start:end] = [False] * (end - start)
    return kept if any(kept) else [True] * len(kept)


def drop_furniture(body: Element) -> None:
    """Remove menus, sidebars and footers, bar any so long that it may be the content."""
    for element in list(body.iter_elements(_FURNITURE)):
        if not has_more_text(element, _LONGEST_FURNITURE):
            element.extract()


def opening(outline: Outline, kept: list[bool]) -> list[str]:
    """The short lines around the start of the content, nearest first: where a byline would be."""
    start = kept.index(True) if kept else 0
    before = outline.blocks[max(start - _LINES_BEFORE, 0) : start]
    blocks = (*outline.blocks[start : start + _LINES_AFTER], *reversed(before))
    lines = (block_text(block) for block in blocks if block.whole is None)
    return [line for line in lines if len(line) <= _LONGEST_BYLINE]
