"""Finds what a page exists for and a count of words makes nothing of: a price, a list of links."""

import re

import numpy as np

from web_tools.extraction.html.choose import names
from web_tools.extraction.html.choose.layout import Layout
from web_tools.extraction.html.choose.measures import matching
from web_tools.extraction.html.choose.tree import Flags

_STANDFIRST_REACH, _SHORTEST_STANDFIRST, _IN_DESCRIPTION = 6, 40, 0.6
_FACT_REACH, _MOST_FACTS, _LONGEST_FACT = 20, 4, 4
_LONGEST_FACT_BOX, _MOST_FACT_BOXES, _LONGEST_VALUE = 30, 3, 50
_FEWEST_LINES, _FEW_LINKS, _LONGEST_LABEL = 3, 0.25, 25
_BOX_REACH, _ROWS_REACH = 3, 20
_PAIR = re.compile(r"^[^\d:：]{2,30}(?:: |：)\S")
_FEWEST_CARDS, _LONGEST_CARD = 3, 10
_FEWEST_ROWS = 4
_CONTENTS_REACH = 6
_LONGEST_NOTE = 4


def standfirst(page: Layout, allowed: Flags) -> Flags:
    """The summary under the headline."""
    measures, is_short = page.measures, page.counts <= 2
    near = allowed & (page.distance > 0) & (page.distance <= _FACT_REACH) & ~page.is_link
    looks_it = page.inside(page.named(names.STANDFIRST) & is_short)
    looks_it &= page.distance <= _STANDFIRST_REACH
    looks_it |= (page.distance == 1) & (measures.is_prose | (measures.headings > 0))
    looks_it &= ~page.inside(page.named(names.CAPTION) & is_short)
    looks_it |= measures.in_description > _IN_DESCRIPTION
    return _first(near & looks_it & (measures.sizes > _SHORTEST_STANDFIRST), 1)


def key_facts(page: Layout, allowed: Flags) -> Flags:
    """The first prices by the headline, and the lines there that are named as stock or place."""
    measures = page.measures
    near = allowed & ~page.is_link & (page.distance >= -2) & (page.distance <= _FACT_REACH)
    named = page.inside(page.named(names.FACT) & (page.counts <= _LONGEST_FACT))
    named &= ~measures.is_prose & ~measures.is_price
    prices = _first(near & measures.is_price, _MOST_FACTS)
    named[1:] |= prices[:-1] & ~measures.is_prose[1:]  # As a rule, stock or delivery.
    if not page.declares_article:  # The day of an event stands over its name.
        named |= (page.distance == -1) & measures.has_digit & ~measures.is_prose
    return prices | _first(near & named, _MOST_FACTS)


def fact_boxes(page: Layout, trusted: Flags, clear: Flags, *, is_story: bool) -> Flags:
    """Short lines that stand together, in the content or beside it, as pay and place do.

    In a story such lines are its byline, so there each must be written as `Name: value`.
    """
    measures, tree = page.measures, page.tree
    boxes = (page.counts <= _LONGEST_FACT_BOX) & (page.linked < 0.5) & ~page.has_headline
    boxes &= (page.sizes < _LONGEST_VALUE * page.counts) & ~page.named(names.CAPTION)
    pairs = page.total(matching(_PAIR, measures.texts, measures.has_colon & ~measures.is_prose))
    are_facts = page.named(names.DEFINITIONS) | (pairs >= 2) & (2 * pairs >= page.counts)
    if not is_story:
        figures = page.total(measures.has_digit & ~page.is_link)
        has_values = (page.counts >= _FEWEST_LINES) & (figures > 0)
        has_values |= (page.counts > 1) & (page.total(measures.is_price) == 1)
        are_lines = page.total(clear & (measures.sizes < _LONGEST_VALUE)) == page.counts
        are_lines &= 2 * page.total(measures.is_repeated) < page.counts
        are_facts |= has_values & are_lines & (page.linked < _FEW_LINKS)
    boxes &= are_facts
    places = trusted.nonzero()[0]
    if is_story or not len(places):
        return page.inside(_unless_on_each_post(page, boxes)) & trusted
    boxes[: len(trusted)] |= measures.is_set_out & ~page.is_link
    gap = np.maximum(tree.start - places[-1], places[0] - tree.end)
    boxes &= gap <= _BOX_REACH
    rows = _labelled_rows(page) & (gap <= _ROWS_REACH)
    boxes = _unless_on_each_post(page, boxes) | rows
    return page.inside(boxes & (tree.end < len(trusted))) & clear


def _labelled_rows(page: Layout) -> Flags:
    """Nodes of two lines, a label and its value, of which several stand together."""
    measures, tree = page.measures, page.tree
    is_label = (measures.sizes < _LONGEST_LABEL) & ~(page.is_link | measures.has_digit)
    rows = (page.counts == 2) & is_label[tree.start] & ~measures.is_prose[tree.end - 1]
    rows = page.in_series(rows & (page.sizes < 2 * _LONGEST_VALUE), _FEWEST_LINES)
    # Columns of a footer are such rows too, with nothing but links for values.
    has_text = np.bincount(tree.parent[rows & (page.linked == 0)], minlength=len(rows)) > 1
    return np.asarray(rows & has_text[tree.parent])


def _unless_on_each_post(page: Layout, boxes: Flags) -> Flags:
    """Under each post of a thread is a box about its author."""
    uses = np.bincount(page.markup[boxes], minlength=len(boxes))
    return np.asarray(boxes & (uses[page.markup] <= _MOST_FACT_BOXES))


def goods(page: Layout) -> Flags:
    """The cards of a shop's grid: nodes in a series that each have a price and a link."""
    cards = (page.total(page.measures.is_price) > 0) & (page.linked > 0)
    cards = page.in_series(cards & (page.counts <= _LONGEST_CARD), _FEWEST_CARDS)
    return page.inside(cards)


def rows_after(page: Layout, content: Flags) -> Flags:
    """The list that an introduction leads to: like rows of short lines, with few links."""
    tree, measures = page.tree, page.measures
    rows = (page.counts > 1) & (page.counts <= _LONGEST_CARD) & (page.linked < 0.5)
    rows &= (page.total(measures.is_prose) == 0) & (page.total(~page.is_link) > 0)
    rows = page.in_series(rows, _FEWEST_ROWS)
    gap = tree.start - np.flatnonzero(content)[-1]
    lists = tree.parent[rows & (gap > 0) & (gap <= _BOX_REACH)]
    return page.inside(rows & np.isin(tree.parent, lists))


def contents(page: Layout) -> Flags:
    """The links that follow the headline and are most of the element that holds both."""
    if page.headline is None:
        return page.no_blocks()
    tree = page.tree
    near = (tree.start > page.headline) & (tree.start <= page.headline + _CONTENTS_REACH)
    lists = near & (page.linked > 0.7) & page.has_headline[tree.parent]
    lists &= (2 * page.sizes > page.sizes[tree.parent]) & (tree.parent != tree.root)
    lists &= ~page.named(names.BREADCRUMBS | names.FOOTER | names.ASIDE)
    return page.inside(lists) & page.is_link


def named_contents(page: Layout) -> Flags:
    """The links past the headline that are named as a table of contents."""
    return page.inside(page.named(names.CONTENTS) & (page.linked > 0.7)) & (page.distance > 0)


def notes(page: Layout) -> Flags:
    """Footnotes, and short boxes that warn or advise."""
    is_box = page.named(names.NOTE) & (page.counts <= _LONGEST_NOTE)
    return page.inside(is_box | page.named(names.FOOTNOTES) & ~page.has_headline)


def replies(page: Layout) -> Flags:
    """What a forum calls comments. Under an article they are not content."""
    if page.has(names.COMMENTS) and (
        page.declares_thread or (page.has_headline & page.named(names.THREAD)).any()
    ):
        return page.inside(page.named(names.COMMENTS)) & ~page.is_link
    return page.no_blocks()


def _first(blocks: Flags, count: int) -> Flags:
    blocks[blocks.nonzero()[0][count:]] = False
    return blocks
