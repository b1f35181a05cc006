"""Finds what a page exists for and a count of words makes nothing of: a price, a list of links."""

import re
from collections import Counter

from web_tools.extraction.html.choose import names
from web_tools.extraction.html.choose.layout import (
    Blocks,
    Layout,
    Node,
    first,
    in_series,
    inside,
    packed,
)

_STANDFIRST_REACH, _SHORTEST_STANDFIRST, _IN_DESCRIPTION = 6, 40, 0.6
_FACT_REACH, _MOST_FACTS, _LONGEST_FACT = 20, 4, 4
_LONGEST_FACT_BOX, _MOST_FACT_BOXES, _LONGEST_VALUE = 30, 3, 50
_FEWEST_LINES, _FEW_LINKS, _LONGEST_LABEL = 3, 0.25, 25
_BOX_REACH, _ROWS_REACH = 3, 20
_PAIR = re.compile(r"[^\d:：]{2,30}(?:: |：)\S")
_FEWEST_CARDS, _LONGEST_CARD = 3, 10
_FEWEST_ROWS = 4
_CONTENTS_REACH = 6
_LONGEST_NOTE = 4
_COMMENTS_PER_TEXT, _FEWEST_COMMENTS = 15, 5


def standfirst(page: Layout, allowed: Blocks) -> Blocks:
    """The summary under the headline."""
    looks_it = _in_short(page, names.STANDFIRST, 2) & page.near(1, _STANDFIRST_REACH)
    looks_it |= page.headline << 1 & (page.prose | page.headings)
    looks_it &= ~_in_short(page, names.CAPTION, 2)
    looks_it |= packed(page.measures.in_description > _IN_DESCRIPTION)
    near = allowed & page.near(1, _FACT_REACH) & ~page.links
    return first(near & looks_it & packed(page.measures.sizes > _SHORTEST_STANDFIRST))


def key_facts(page: Layout, allowed: Blocks) -> Blocks:
    """The first prices by the headline, and the lines there that are named as stock or place."""
    near = allowed & page.near(-2, _FACT_REACH) & ~page.links
    prices = first(near & page.prices, _MOST_FACTS)
    lines = _in_short(page, names.FACT, _LONGEST_FACT) & ~page.prices
    lines |= prices << 1  # As a rule, stock or delivery.
    if not page.declares_article:  # The day of an event stands over its name.
        lines |= page.headline >> 1 & page.figures
    return prices | first(near & lines & ~page.prose, _MOST_FACTS)


def fact_boxes(page: Layout, trusted: Blocks, clear: Blocks, *, is_story: bool) -> Blocks:
    """Short lines that stand together, in the content or beside it, as pay and place do.

    In a story such lines are its byline, so there each must be written as `Name: value`.
    """
    nodes = [node for node in page.named(names.DEFINITIONS) if node.count == 1] + page.spans
    boxes = [
        node
        for node in nodes
        if node.linked < 0.5
        and node.size < _LONGEST_VALUE * node.count
        and node.count <= _LONGEST_FACT_BOX
        and not (node.blocks & page.headline or node.names & names.CAPTION)
    ]
    colons = inside(boxes) & packed(page.measures.has_colon) & ~(page.prose | page.links)
    pairs = page.matching(_PAIR.match, colons and colons & ~_in_short(page, names.CAPTION, 2))
    lines = 0 if is_story else clear & page.shorter_than(_LONGEST_VALUE)
    boxes = [
        box
        for box in boxes
        if box.names & names.DEFINITIONS
        or box.count_of(pairs) >= max(2, box.count / 2)
        or (not box.blocks & ~lines and _has_values(page, box))
    ]
    if is_story or not trusted:
        return inside(_unless_on_each_post(boxes)) & trusted

    start, end = first(trusted).bit_length() - 1, trusted.bit_length() - 1
    tables = page.set_out & ~page.links
    boxes = [box for box in boxes if box.blocks & ~tables or box.count > 1] + page.nodes_of(tables)
    boxes = [box for box in boxes if max(box.start - end, start - box.end) <= _BOX_REACH]
    rows = [r for r in _labelled_rows(page) if max(r.start - end, start - r.end) <= _ROWS_REACH]
    return (
        inside(node for node in _unless_on_each_post(boxes) + rows if node.end < page.count) & clear
    )


def _has_values(page: Layout, box: Node) -> bool:
    """Whether some short lines give figures or one price, and are not found all over the page."""
    if box.linked >= _FEW_LINKS or 2 * box.count_of(page.repeats) >= box.count:
        return False
    has_figures = box.count >= _FEWEST_LINES and box.count_of(page.figures & ~page.links) > 0
    return has_figures or (box.count > 1 and box.count_of(page.prices) == 1)


def _labelled_rows(page: Layout) -> list[Node]:
    """Nodes of two lines, a label and its value, of which several stand together."""
    labels = page.shorter_than(_LONGEST_LABEL) & ~(page.links | page.figures | page.prose >> 1)
    rows = [
        span
        for span in page.spans
        if span.count == 2 and labels >> span.start & 1 and span.size < 2 * _LONGEST_VALUE
    ]
    rows = in_series(rows, _FEWEST_LINES)
    # Columns of a footer are such rows too, with nothing but links for values.
    with_text = {row.parent for row in in_series([row for row in rows if not row.linked], 2)}
    return [row for row in rows if row.parent in with_text]


def _unless_on_each_post(boxes: list[Node]) -> list[Node]:
    """Under each post of a thread is a box about its author."""
    if len(boxes) <= _MOST_FACT_BOXES:
        return boxes
    uses = Counter([box.markup for box in boxes])
    return [box for box in boxes if uses[box.markup] <= _MOST_FACT_BOXES]


def goods(page: Layout) -> Blocks:
    """The cards of a shop's grid: nodes in a series that each have a price and a link."""
    if page.prices.bit_count() < _FEWEST_CARDS:
        return 0
    cards = [
        node
        for node in page.nodes_of(page.prices) + page.spans
        if node.blocks & page.prices and node.linked and node.count <= _LONGEST_CARD
    ]
    return inside(in_series(cards, _FEWEST_CARDS))


def rows_after(page: Layout, content: Blocks) -> Blocks:
    """The list that an introduction leads to: like rows of short lines, with few links."""
    rows = [
        span
        for span in page.spans
        if span.count <= _LONGEST_CARD
        and span.linked < 0.5
        and span.blocks & ~page.links
        and not span.blocks & page.prose
    ]
    rows, end = in_series(rows, _FEWEST_ROWS), content.bit_length()
    lists = {row.parent for row in rows if end <= row.start < end + _BOX_REACH}
    return inside(row for row in rows if row.parent in lists)


def contents(page: Layout) -> Blocks:
    """The links that follow the headline and are most of the element that holds both."""
    near = page.near(1, _CONTENTS_REACH)
    if not page.headline or not page.links & page.past_headline:
        return 0
    found = 0
    for node in page.nodes_of(near & page.links) + page.spans:
        if node.linked > 0.7 and near >> node.start & 1:
            parent = page.spans[node.parent]
            is_most = 2 * node.size > parent.size and parent.count < page.count
            is_named = node.names & (names.BREADCRUMBS | names.FOOTER | names.ASIDE)
            if is_most and parent.blocks & page.headline and not is_named:
                found |= node.blocks
    return found & page.links


def named_contents(page: Layout) -> Blocks:
    """The links past the headline that are named as a table of contents."""
    lists = [node for node in page.named(names.CONTENTS) if node.linked > 0.7]
    return inside(lists) & page.past_headline


def notes(page: Layout) -> Blocks:
    """Footnotes, and short boxes that warn or advise."""
    footnotes = [node for node in page.named(names.FOOTNOTES) if not node.blocks & page.headline]
    return inside(footnotes) | _in_short(page, names.NOTE, _LONGEST_NOTE)


def replies(page: Layout, contained: Blocks, like_prose: Blocks) -> Blocks:
    """What a forum calls comments. Under an article they are not content."""
    nodes = page.named(names.COMMENTS)
    if not (comments := inside(nodes) & ~page.links):
        return 0
    if page.declares_thread or inside(page.named(names.THREAD)) & page.headline:
        return comments & contained & (like_prose | page.prose)
    # A link with its summary exists for the discussion, which is then nearly all of the text.
    comments &= inside(node for node in nodes if not node.blocks & page.headline)
    prose, other = page.prose & comments, page.prose & ~comments
    if prose.bit_count() < _FEWEST_COMMENTS or (page.declares_article and other):
        return 0
    if page.size_of(prose) < _COMMENTS_PER_TEXT * page.size_of(other):
        return 0
    return comments & packed(page.mean_of_alike(page.flags(prose)) > 0)


def _in_short(page: Layout, name: int, most: int) -> Blocks:
    """The blocks of the nodes that have that name, and no more than `most` blocks."""
    return inside([node for node in page.named(name) if node.count <= most])
