"""Finds the short lines that a page exists for, which a count of words makes nothing of."""

import numpy as np

from web_tools.extraction.html.choose import names
from web_tools.extraction.html.choose.layout import Layout
from web_tools.extraction.html.choose.tree import Flags

_STANDFIRST_REACH, _SHORTEST_STANDFIRST, _IN_DESCRIPTION = 6, 40, 0.6
_FACT_REACH, _MOST_FACTS, _LONGEST_FACT_BOX = 20, 4, 4
_FEWEST_CARDS, _LONGEST_CARD = 3, 10


def standfirst(page: Layout) -> Flags:
    """The summary under the headline."""
    measures = page.measures
    found = np.zeros_like(page.is_link)
    if page.headline is not None:
        near = (page.distance > 0) & ~page.is_link & (measures.sizes > _SHORTEST_STANDFIRST)
        small = page.counts <= _LONGEST_FACT_BOX
        named = page.inside(page.named(names.STANDFIRST) & (page.counts <= 2))
        caption = page.inside(page.named(names.CAPTION) & small & ~page.has_headline)
        summary = (measures.in_description > _IN_DESCRIPTION) & (page.distance <= _FACT_REACH)
        summary |= named & ~caption & (page.distance <= _STANDFIRST_REACH)
        summary |= (page.distance == 1) & ~caption & (measures.is_prose | (measures.headings > 0))
        found[np.flatnonzero(near & summary)[:1]] = True
    return found


def key_facts(page: Layout, allowed: Flags) -> Flags:
    """The first prices, and lines named as stock, pay or place, that follow the headline."""
    found = np.zeros_like(allowed)
    if page.headline is not None:
        measures = page.measures
        near = allowed & ~page.is_link & (page.distance >= -2) & (page.distance <= _FACT_REACH)
        named = page.inside(page.named(names.FACT) & (page.counts <= _LONGEST_FACT_BOX))
        for kind in (measures.is_price, named & ~measures.is_prose & ~measures.is_price):
            found[np.flatnonzero(near & kind)[:_MOST_FACTS]] = True
    return found


def goods(page: Layout) -> Flags:
    """The cards of a shop's grid: nodes in a series that each have a price and a link."""
    cards = (page.total(page.measures.is_price) > 0) & (page.total(page.measures.linked > 0) > 0)
    return page.in_series(cards & (page.counts <= _LONGEST_CARD), _FEWEST_CARDS)
