"""Finds what may outweigh the content without being it: a dialog, a huge menu, another story."""

import numpy as np

from web_tools.extraction.html.choose import names
from web_tools.extraction.html.choose.layout import Layout
from web_tools.extraction.html.choose.tree import Flags

_FEWEST_PARAGRAPHS = 2
_FEWEST_TEASERS, _LONGEST_TEASER = 4, 6


def dialogs(page: Layout) -> Flags:
    """The blocks of consent notices, and of dialogs that are no part of the main element."""
    is_over = ~page.has_headline & (page.counts < len(page.is_link))
    consent = page.named(names.CONSENT) & page.named(names.NOTICE | names.DIALOG)
    found = page.inside(page.named(names.DIALOG) & is_over)
    if found.any():
        found &= ~page.inside(page.named(names.MAIN)) & ~page.measures.is_set_out
    return found | page.inside(consent & is_over & ~page.named(names.SECTION))


def site_menus(page: Layout) -> Flags:
    """The blocks of `nav` elements that come before the headline, however much they hold."""
    before = page.tree.end <= (page.headline or 0)
    return page.inside(page.named(names.NAV) & before & (page.linked > 0.5))


def other_stories(page: Layout) -> Flags:
    """On the page of one story: the next story, a stream of teasers, and picture galleries."""
    tree, measures = page.tree, page.measures
    prose = measures.is_prose & (page.distance > 0)
    paragraphs = page.total(prose)
    is_told = paragraphs >= _FEWEST_PARAGRAPHS
    around = page.has_headline & is_told
    story = page.narrowest(around)
    later = tree.start >= tree.end[story]

    # The next story is built as this one is, and has a headline of its own.
    is_article = page.named(names.ARTICLE)
    is_alike = np.bincount(page.markup[around], minlength=len(page.markup))[page.markup] > 0
    headings = page.total(measures.headings > 0)
    next_story = is_alike & (page.total(measures.headings == 1) == 1) & page.declares_article
    past_article = tree.start >= tree.end[page.narrowest(around & is_article)]
    next_story |= is_article & past_article & (headings > 0)

    is_item = (paragraphs == 1) & (page.counts <= _LONGEST_TEASER)
    teasers = later & is_item & (page.total((measures.headings > 0) & page.is_link) == 1)
    found = page.inside(later & is_told & next_story | page.in_series(teasers, _FEWEST_TEASERS))

    # A gallery has a caption to each slide. A story that is told in slides says more.
    galleries = page.named(names.GALLERY) & ~page.has_headline & is_told
    if galleries.any():
        captions = page.total(page.inside(page.in_series(is_item, _FEWEST_TEASERS)) & prose)
        slides = page.inside(galleries & (captions == paragraphs))
        if (prose & ~slides & page.blocks_of(story)).sum() > _FEWEST_PARAGRAPHS:
            found |= slides
    return found
