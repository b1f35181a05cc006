"""Finds the element that holds a page's content, and the parts that are named as something else."""

from dataclasses import dataclass

import numpy as np

from web_tools.extraction.html.choose import essentials, names
from web_tools.extraction.html.choose.layout import Layout
from web_tools.extraction.html.choose.tree import Flags, Floats

_CONFIDENT = 3
_CORE_SHARE, _CONTAINER_SHARE, _FEWEST_BLOCKS = 0.6, 0.9, 3
_FEW_LINKS, _SOME_LINKS, _MOSTLY_LINKS = 0.08, 0.25, 0.6
_SURELY_AN_ARTICLE = 0.9
_LONGEST_PREAMBLE, _FOOT_BLOCKS = 200, 3


@dataclass(frozen=True, slots=True)
class Regions:
    """Each field but `is_declared` has a flag for every block.

    Attributes:
        prose, like_prose: Paragraphs that are surely content, and blocks with their markup.
        core: In the narrowest element that holds most of the likely content.
        contained: In the main element; without one, in that of the headline and the content.
        margins: The short lines above the headline, and the links at the foot that repeat them.
        is_declared: Whether there is a main element, and it holds the content.
        clear: In nothing that is named as boilerplate.
        menus: In navigation, bar the `contents` of a contents page.
        replies: Comments, on a page that is a thread.
    """

    prose: Flags
    like_prose: Flags
    core: Flags
    contained: Flags
    margins: Flags
    is_declared: bool
    clear: Flags
    menus: Flags
    contents: Flags
    replies: Flags

    @property
    def trusted(self) -> Flags:
        """Inside the container, with no evidence against it."""
        return self.contained & self.clear


def find_regions(page: Layout, log_odds: Floats, article: float) -> Regions:
    """The regions, by each block's `log_odds` and the chance that the page is an article."""
    measures = page.measures
    prose = measures.is_prose & (log_odds > _CONFIDENT)
    like_prose = (page.mean_of_alike(prose) > 0) & ~page.is_link
    content = page.total(measures.sizes * (1 + np.tanh((log_odds - 1) / 2)))
    share = content / max(content.max(), 1e-9)
    is_wide = page.counts >= _FEWEST_BLOCKS
    mains = page.named(names.MAIN) & (share >= _CORE_SHARE)
    holders = is_wide if page.headline is None else page.has_headline & (page.counts > 1)
    holders = holders & (share >= _CONTAINER_SHARE)
    contained = page.blocks_of(page.narrowest(mains if mains.any() else holders))
    if not (mains.any() or page.declares_article):
        contained |= essentials.rows_after(page, contained)

    # Wrappers have names like `has-sidebar`, so a name counts only where no content is in sight.
    suspects = (share < 0.5) & ~page.has_headline & (page.total(prose) == 0)
    clutter, menus = _named_as_boilerplate(page, suspects, contained)
    contents = (
        essentials.contents(page)
        & ~clutter
        & (article < _SURELY_AN_ARTICLE or not page.is_promoted)
    )
    menus &= ~contents
    replies = essentials.replies(page) & contained & (like_prose | measures.is_prose)
    return Regions(
        prose=prose,
        like_prose=like_prose,
        core=page.blocks_of(page.narrowest(is_wide & (share >= _CORE_SHARE))),
        contained=contained,
        margins=_margins(page, contained),
        is_declared=bool(mains.any()),
        clear=~(clutter | menus) | replies,
        menus=menus,
        contents=contents,
        replies=replies,
    )


def _margins(page: Layout, contained: Flags) -> Flags:
    measures = page.measures
    above = page.distance < 0
    if measures.sizes @ (above & contained & measures.is_prose) > _LONGEST_PREAMBLE:
        above[:] = False  # That is no headline, but a heading within the content.
    foot = page.distance > page.distance[-1] - _FOOT_BLOCKS
    is_line = page.is_link | ~(measures.is_prose | measures.is_set_out)
    return np.asarray(above & is_line | foot & page.is_link & measures.is_repeated)


def _named_as_boilerplate(page: Layout, suspects: Flags, contained: Flags) -> tuple[Flags, Flags]:
    """The blocks in clutter, and those in menus."""
    measures, tree = page.measures, page.tree
    suspects = suspects & ~page.named(names.NOTE | names.FOOTNOTES | names.TERM)
    footers = suspects & page.named(names.FOOTER)
    clutter = page.named(names.CLUTTER | names.COMMENTS)
    # Layout classes such as `nav-offset` make no menu of terms that are each explained.
    is_plain = ~_defines(page)
    sharing = page.named(names.SHARING) & is_plain
    clutter |= sharing & ((page.linked > 0) | ~measures.is_sentence[tree.start])
    clutter |= page.named(names.MORE_LINKS) & (page.linked > _SOME_LINKS)
    clutter |= page.named(names.ASIDE) & (page.linked > _MOSTLY_LINKS)
    menus = page.named(names.MENU | names.BREADCRUMBS) & (page.linked > _FEW_LINKS) & is_plain
    suspects &= clutter | menus
    # A section's id is its subject, which may well be cookies or menus. It looks like the others.
    sections = suspects & (measures.headings[tree.start] > 0)
    if sections.any():
        is_usual = page.mean_of_alike(contained & ~page.inside(suspects)) > 0
        suspects &= ~sections | (
            page.total(is_usual & ~page.is_link & (measures.headings == 0)) == 0
        )
    return page.inside(suspects & clutter | footers), page.inside(suspects & menus)


def _defines(page: Layout) -> Flags:
    """The nodes that are mostly terms, each with a sentence after it."""
    terms = page.inside(page.named(names.TERM)) if page.has(names.TERM) else page.no_blocks()
    terms[:-1] &= (page.measures.is_sentence & ~page.is_link)[1:]
    terms[-1] = False
    return np.asarray(4 * page.total(terms) > page.counts)
