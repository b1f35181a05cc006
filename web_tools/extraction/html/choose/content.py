"""Chooses the blocks that are a page's content."""

from itertools import groupby

from web_tools.extraction.html.choose.classifier import Classifier, Verdict
from web_tools.extraction.html.choose.evidence import weigh
from web_tools.extraction.html.choose.features import Features, describe
from web_tools.extraction.html.choose.layout import Layout
from web_tools.extraction.html.choose.plain import outside_boilerplate, plain_content
from web_tools.extraction.html.metadata import Hints
from web_tools.extraction.html.outline import Outline, TextBlock, block_text

_FEWEST_BLOCKS_JUDGED = 4
_HEADLINE_REACH = 12
_LINES_BEFORE, _LINES_AFTER, _LONGEST_BYLINE = 6, 4, 120
_MOST_LINES = 30


def choose(outline: Outline, hints: Hints, classifier: Classifier) -> list[bool]:
    """For each block, whether to keep it. A page with text always keeps some."""
    if len(outline.blocks) < _FEWEST_BLOCKS_JUDGED:
        return outside_boilerplate(outline)
    if plain := plain_content(outline):
        return plain
    features = describe(outline, hints)
    return decide(classifier.judge(features), features) or outside_boilerplate(outline)


def decide(verdict: Verdict, features: Features) -> list[bool] | None:
    """For each block, whether to keep it; `None` if that is true of a headline at most."""
    page = Layout(features)
    kept = weigh(verdict, page)
    if not kept & ~page.headline:
        return None
    if kept & page.near(0, _HEADLINE_REACH - 1):
        kept |= page.headline
    # A heading, listing or table that is all that is missing between two kept blocks.
    kept |= kept << 1 & kept >> 1 & (page.headings & ~page.h1s | page.set_out)
    flags: list[bool] = page.flags(kept).tolist()
    return flags


def choose_with_images(outline: Outline, hints: Hints, classifier: Classifier) -> list[bool]:
    """As `choose`. An image stays if kept text is next to it, and brings its figure's caption."""
    has_text = list(map(_has_text, outline.blocks))
    verdicts = choose(outline.only(has_text), hints, classifier)
    if not verdicts:
        return outside_boilerplate(outline)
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


def opening(outline: Outline, kept: list[bool]) -> list[str]:
    """The short lines around the start of the content, nearest first: where a byline would be."""
    start = kept.index(True) if kept else 0
    before = outline.blocks[max(start - _LINES_BEFORE, 0) : start]
    after = [block_text(b) for b in outline.blocks[start : start + _MOST_LINES] if b.whole is None]
    # A standfirst may come between the headline and the byline.
    long_lines = [at for at, line in enumerate(after) if len(line) > _LONGEST_BYLINE]
    end = max(long_lines[1] if len(long_lines) > 1 else 0, _LINES_AFTER)
    earlier = [block_text(block) for block in reversed(before) if block.whole is None]
    lines = (*after[:_LINES_AFTER], *earlier, *after[_LINES_AFTER:end])
    return [line for line in lines if len(line) <= _LONGEST_BYLINE]
