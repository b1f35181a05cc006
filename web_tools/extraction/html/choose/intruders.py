"""Finds what may outweigh the content without being it: a dialog, a huge menu, another story."""

import re

from web_tools.extraction.html.choose import names
from web_tools.extraction.html.choose.layout import Blocks, Layout, first, in_series, inside, packed

_FEWEST_PARAGRAPHS = 2
_FEWEST_TEASERS, _LONGEST_TEASER = 4, 6
_SHORTEST_SUMMARY = 80
_PHRASE = re.compile(r" \S+ |[\u3040-\u9fff]{6}")
_SURE = 0.5
_MOTTO_REACH = 2
_LONGEST_MASTHEAD, _LONGEST_LABEL = 200, 45
_ADVERT = re.compile(
    r"""\W*(?:(?:(?:story|article|content)\ continues\ (?:below|after)\ (?:this\ )?)?
    (?:ad|advert|advertisement) | sponsored | anzeige | werbung | publicité | publicidade?
    | pubblicità | advertentie | annonse? | reklama? | реклама | διαφήμιση
    | 广告 | 廣告 | 広告 | 광고)\W*""",
    re.IGNORECASE | re.VERBOSE,
)


def dialogs(page: Layout) -> Blocks:
    """The blocks of consent notices, and of dialogs that are no part of the main element."""
    found = notices = 0
    for node in page.named(names.DIALOG | names.CONSENT):
        if node.blocks & page.headline or node.count == page.count:
            continue
        if node.names & names.DIALOG:
            found |= node.blocks
        is_notice = node.names & names.CONSENT and node.names & (names.NOTICE | names.DIALOG)
        if is_notice and not node.names & names.SECTION:
            notices |= node.blocks
    return notices | (found and found & ~inside(page.named(names.MAIN)) & ~page.set_out)


def site_header(page: Layout) -> Blocks:
    """Before the headline: each `nav`, however much it holds, and the site's name and motto."""
    found = mastheads = 0
    for node in page.named(names.NAV | names.HEADER | names.TAGLINE):
        if node.blocks >= page.headline:
            continue
        if node.names & names.NAV and node.linked > 0.5:
            found |= node.blocks
        is_short = node.size * (1 - node.linked) < _LONGEST_MASTHEAD
        if is_short and node.names & (names.HEADER | names.TAGLINE):
            mastheads |= node.blocks
    # A wiki's motto comes right under the headline.
    mottos = [n for n in page.named(names.SUBTITLE) if n.names & names.SITE and n.count == 1]
    found |= inside(mottos) & page.near(-page.count, _MOTTO_REACH) & ~page.headline
    return found | (mastheads and mastheads & ~inside(page.named(names.MAIN | names.ARTICLE)))


def advert_labels(page: Layout) -> Blocks:
    """The word over an advert's slot, which is all that shows without scripts."""
    items = packed(page.names[: page.count] & (names.TERM | names.ITEM) > 0)
    lines = page.shorter_than(_LONGEST_LABEL) & ~(page.headings | page.links | page.code | items)
    return page.matching(_ADVERT.fullmatch, lines)


def other_stories(page: Layout, kind: dict[str, float]) -> Blocks:
    """On the page of one story: the next story, a stream of teasers, and picture galleries."""
    story = _Story(page)
    # What intrudes may be so long that the classifier cannot tell the kind of page.
    may_be_story = max(kind.values()) < _SURE and not page.declares_thread
    is_story = kind["article"] > _SURE or (page.declares_article and kind["documentation"] < 0.95)
    is_story = is_story or (may_be_story and story.article is not None)

    found = story.next_stories(is_story=is_story)
    if is_story:
        found |= story.teasers(any_heading=page.declares_article)
    elif may_be_story and story.node.count_of(story.prose) > _FEWEST_PARAGRAPHS:
        # A listing's items follow its introduction with no heading of their own.
        teasers = story.teasers(any_heading=False)
        if first(teasers) >> 1 & page.headings & ~story.node.blocks:
            found |= teasers
    if is_story or story.article:
        found |= story.galleries()
    # The heading right above goes too.
    return found | found >> 1 & page.headings & ~page.h1s & page.past_headline


class _Story:
    """The narrowest `node` that holds the headline and some paragraphs, and what comes with it."""

    def __init__(self, page: Layout) -> None:
        self._page, root = page, page.spans[-1]
        self.prose = prose = page.prose & page.past_headline
        self._told = [s for s in page.spans if (s.blocks & prose).bit_count() >= _FEWEST_PARAGRAPHS]
        self._around = [span for span in self._told if span.blocks & page.headline]
        self.node = self._around[0] if self._around else root
        self.article = next((span for span in self._around if span.names & names.ARTICLE), None)
        self._article_end = (self.article or root).end

    def next_stories(self, *, is_story: bool) -> Blocks:
        """The next story is built as this one is, and has a headline of its own."""
        page, found = self._page, 0
        if page.code and not is_story:
            return 0
        around = {span.markup for span in self._around}
        for span in self._told:
            if span.start < self.node.end:
                continue
            is_named = span.names & names.STORY
            is_like = span.markup in around and span.count_of(page.h1s) == 1
            is_twin = span.markup == self.node.markup and page.headings >> span.start & 1
            is_next = span.names & (names.ARTICLE | names.NEXT) and span.start >= self._article_end
            if (is_like and (is_named or (is_story and page.declares_article))) or (
                is_story and ((is_twin and is_named) or (is_next and span.blocks & page.headings))
            ):
                found |= span.blocks
        return found

    def teasers(self, *, any_heading: bool) -> Blocks:
        """A series of items, each with a title, a link and a paragraph or two."""
        page, start = self._page, self.node.end
        summaries = packed(page.measures.sizes > _SHORTEST_SUMMARY)
        items = [
            span
            for span in page.spans
            if span.start >= start
            and span.count <= _LONGEST_TEASER
            and span.blocks & summaries
            and span.count_of(self.prose) <= 2
        ]
        if not (items := in_series(items, _FEWEST_TEASERS)):
            return 0
        away = inside(items) & page.links & ~packed(page.measures.links_within)
        # A reply's link is its author's name, or the same words on every reply.
        titles = page.matching(_PHRASE.search, away & ~page.repeats)
        titles |= away & page.headings if any_heading else 0
        titled = []
        for item in items:
            last = 1 << item.end - 1
            # With the link at its end, it could be one of the picks that the story is made of.
            is_headed = item.start >= self._article_end and page.headings >> item.start & 1
            if item.blocks & titles & ~last or (is_headed and away & last):
                titled.append(item)
        return inside(in_series(titled, _FEWEST_TEASERS))

    def galleries(self) -> Blocks:
        """A gallery has a caption to each slide. A story that is told in slides says more."""
        page, prose = self._page, self.prose
        galleries = [
            span for span in self._told if span.names & names.GALLERY and span not in self._around
        ]
        if not galleries:
            return 0
        slides = [s for s in page.spans if s.count <= _LONGEST_TEASER and s.count_of(prose) == 1]
        captions = inside(in_series(slides + page.nodes_of(prose), _FEWEST_TEASERS))
        found = inside(each for each in galleries if not each.blocks & prose & ~captions)
        return found if self.node.count_of(prose & ~found) >= _FEWEST_PARAGRAPHS else 0
