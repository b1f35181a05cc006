"""Finds what may outweigh the content without being it: a dialog, a huge menu, another story."""

import re

import numpy as np

from web_tools.extraction.html.choose import names
from web_tools.extraction.html.choose.layout import Layout
from web_tools.extraction.html.choose.measures import matching
from web_tools.extraction.html.choose.tree import Flags

_FEWEST_PARAGRAPHS = 2
_FEWEST_TEASERS, _LONGEST_TEASER = 4, 6
_SHORTEST_SUMMARY = 80
_PHRASE = re.compile(r" \S+ |[\u3040-\u9fff]{6}")
_SURE = 0.5
_MOTTO_REACH = 2
_LONGEST_MASTHEAD, _LONGEST_LABEL = 200, 45
_ADVERT = re.compile(
    r"""^\W*(?:(?:(?:story|article|content)\ continues\ (?:below|after)\ (?:this\ )?)?
    (?:ad|advert|advertisement) | sponsored | anzeige | werbung | publicité | publicidade?
    | pubblicità | advertentie | annonse? | reklama? | реклама | διαφήμιση
    | 广告 | 廣告 | 広告 | 광고)\W*$""",
    re.IGNORECASE | re.VERBOSE,
)


def dialogs(page: Layout) -> Flags:
    """The blocks of consent notices, and of dialogs that are no part of the main element."""
    if not page.has(names.DIALOG | names.CONSENT):
        return page.no_blocks()
    is_over = ~page.has_headline & (page.counts < len(page.is_link))
    consent = page.named(names.CONSENT) & page.named(names.NOTICE | names.DIALOG)
    found = page.inside(page.named(names.DIALOG) & is_over)
    if found.any():
        found &= ~page.inside(page.named(names.MAIN)) & ~page.measures.is_set_out
    return found | page.inside(consent & is_over & ~page.named(names.SECTION))


def site_header(page: Layout) -> Flags:
    """Before the headline: each `nav`, however much it holds, and the site's name and motto."""
    before = page.tree.end <= (page.headline or 0)
    found = page.inside(page.named(names.NAV) & before & (page.linked > 0.5))
    mastheads = page.named(names.HEADER | names.TAGLINE) & before
    mastheads &= page.sizes * (1 - page.linked) < _LONGEST_MASTHEAD
    if page.has(names.SUBTITLE):  # A wiki's motto comes right under the headline.
        mottos = (page.named(names.SITE) & page.named(names.SUBTITLE))[: len(found)]
        found |= mottos & (page.distance <= _MOTTO_REACH) & (page.distance != 0)
    return found | page.inside(mastheads) & ~page.inside(page.named(names.MAIN | names.ARTICLE))


def advert_labels(page: Layout) -> Flags:
    """The word over an advert's slot, which is all that shows without scripts."""
    measures = page.measures
    lines = (measures.sizes < _LONGEST_LABEL) & (measures.headings == 0) & ~page.is_link
    lines &= ~page.named(names.TERM | names.ITEM)[: len(lines)] & ~measures.has_code
    return matching(_ADVERT, measures.texts, lines)


def other_stories(page: Layout, kind: dict[str, float]) -> Flags:
    """On the page of one story: the next story, a stream of teasers, and picture galleries."""
    story = _Story(page)
    # What intrudes may be so long that the classifier cannot tell the kind of page.
    may_be_story = max(kind.values()) < _SURE and not page.declares_thread
    is_story = kind["article"] > _SURE or (page.declares_article and kind["documentation"] < 0.95)
    is_story = is_story or (may_be_story and story.is_in_an_article)

    found = story.next_stories(is_story=is_story)
    if is_story:
        found |= story.teasers(any_heading=page.declares_article)
    elif may_be_story and story.paragraphs[story.node] > _FEWEST_PARAGRAPHS:
        # A listing's items follow its introduction with no heading of their own.
        teasers = story.teasers(any_heading=False)
        first = int(teasers.argmax())
        found |= teasers & (first > page.tree.end[story.node] and story.is_heading[first - 1])
    if page.has(names.GALLERY) and (is_story or story.is_in_an_article):
        found |= story.galleries()
    # The heading right above goes too.
    found[:-1] |= found[1:] & (page.measures.headings[:-1] > 1) & (page.distance[:-1] > 0)
    return found


class _Story:
    """The narrowest `node` that holds the headline and some paragraphs, and what comes with it."""

    def __init__(self, page: Layout) -> None:
        self._page, tree = page, page.tree
        self._prose = page.measures.is_prose & (page.distance > 0)
        self.is_heading = page.measures.headings > 0
        self.paragraphs = page.total(self._prose)
        self._is_told = self.paragraphs >= _FEWEST_PARAGRAPHS
        self._around = page.has_headline & self._is_told
        self.node = page.narrowest(self._around)
        articles = self._around & page.named(names.ARTICLE)
        self.is_in_an_article = bool(articles.any())
        self._later = tree.start >= tree.end[self.node]
        self._past_article = tree.start >= tree.end[page.narrowest(articles)]

    def next_stories(self, *, is_story: bool) -> Flags:
        """The next story is built as this one is, and has a headline of its own."""
        page, markup = self._page, self._page.markup
        candidates = self._later & self._is_told
        if not candidates.any() or (not is_story and page.measures.has_code.any()):
            return page.no_blocks()
        is_named = page.named(names.STORY)
        found = np.bincount(markup[self._around], minlength=len(markup))[markup] > 0
        found &= page.total(page.measures.headings == 1) == 1
        found &= is_named | (is_story and page.declares_article)
        if is_story:
            found |= (markup == markup[self.node]) & is_named & self.is_heading[page.tree.start]
            is_next = page.named(names.ARTICLE | names.NEXT) & self._past_article
            found |= is_next & (page.total(self.is_heading) > 0)
        return page.inside(candidates & found)

    def teasers(self, *, any_heading: bool) -> Flags:
        """A series of items, each with a title, a link and a paragraph or two."""
        page, measures, tree = self._page, self._page.measures, self._page.tree
        items = self._later & (page.counts > 1) & (page.counts <= _LONGEST_TEASER)
        items &= (self.paragraphs <= 2) & (page.total(measures.sizes > _SHORTEST_SUMMARY) > 0)
        if not page.in_series(items, _FEWEST_TEASERS).any():
            return page.no_blocks()
        leads_away = page.is_link & ~measures.links_within
        # A reply's link is its author's name, or the same words on every reply.
        is_title = matching(_PHRASE, measures.texts, leads_away & ~measures.is_repeated)
        is_title |= leads_away & self.is_heading & any_heading
        has_title = page.total(is_title) > is_title[tree.end - 1]
        # With the link at its end, it could be one of the picks that the story is made of.
        has_title |= self._past_article & self.is_heading[tree.start] & leads_away[tree.end - 1]
        return page.inside(page.in_series(items & has_title, _FEWEST_TEASERS))

    def galleries(self) -> Flags:
        """A gallery has a caption to each slide. A story that is told in slides says more."""
        page = self._page
        is_slide = (self.paragraphs == 1) & (page.counts <= _LONGEST_TEASER)
        captions = page.total(page.inside(page.in_series(is_slide, _FEWEST_TEASERS)) & self._prose)
        galleries = page.named(names.GALLERY) & ~page.has_headline & self._is_told
        slides = page.inside(galleries & (captions == self.paragraphs))
        own = self._prose & ~slides & page.blocks_of(self.node)
        return slides if own.sum() >= _FEWEST_PARAGRAPHS else page.no_blocks()
