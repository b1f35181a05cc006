"""Finds the element that holds a page's content, and the parts that are named as something else."""

from dataclasses import dataclass

import numpy as np

from web_tools.extraction.html.choose import essentials, names
from web_tools.extraction.html.choose.layout import Blocks, Layout, Node, inside, packed
from web_tools.extraction.html.choose.tree import Floats

_CONFIDENT = 3
_CORE_SHARE, _CONTAINER_SHARE, _FEWEST_BLOCKS = 0.6, 0.9, 3
_FEW_LINKS, _SOME_LINKS, _MOSTLY_LINKS = 0.08, 0.25, 0.6
_SURELY_AN_ARTICLE = 0.9
_LONGEST_PREAMBLE, _FOOT_BLOCKS = 200, 3
_CLUTTER, _MENUS = names.CLUTTER | names.COMMENTS, names.MENU | names.BREADCRUMBS
_BOILERPLATE = _CLUTTER | _MENUS | names.FOOTER | names.SHARING | names.MORE_LINKS | names.ASIDE
_OWN_TEXT = names.NOTE | names.FOOTNOTES | names.TERM


@dataclass(slots=True)
class Regions:
    """Each field but `is_declared` is a set of blocks.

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

    prose: Blocks
    like_prose: Blocks
    core: Blocks
    contained: Blocks
    margins: Blocks
    is_declared: bool
    clear: Blocks
    menus: Blocks
    contents: Blocks
    replies: Blocks

    @property
    def trusted(self) -> Blocks:
        """Inside the container, with no evidence against it."""
        return self.contained & self.clear


def find_regions(page: Layout, log_odds: Floats, article: float) -> Regions:
    """The regions, by each block's `log_odds` and the chance that the page is an article."""
    is_sure = page.measures.is_prose & (log_odds > _CONFIDENT)
    prose, like_prose = packed(is_sure), packed(page.mean_of_alike(is_sure) > 0) & ~page.links
    content = page.measures.sizes * (1 + np.tanh((log_odds - 1) / 2))
    totals = [0, *np.add.accumulate(content, dtype=float).tolist()]
    whole = max(totals[-1], 1e-9)

    def share(node: Node) -> float:
        return float(totals[node.end] - totals[node.start]) / whole

    # These lie one inside the other, so the first is the narrowest.
    bar = _CORE_SHARE * whole
    holders = [span for span in page.spans if totals[span.end] - totals[span.start] >= bar]
    wide = [span for span in holders if span.count >= _FEWEST_BLOCKS]
    holders = [span for span in holders if span.blocks & page.headline] if page.headline else wide
    mains = [node for node in page.named(names.MAIN) if share(node) >= _CORE_SHARE]
    containers = mains or [span for span in holders if share(span) >= _CONTAINER_SHARE]
    contained = containers[0].blocks if containers else page.everything
    if not (mains or page.declares_article):
        contained |= essentials.rows_after(page, contained)

    # Wrappers have names like `has-sidebar`, so a name counts only where no content is in sight.
    in_sight = prose | page.headline
    suspects = [n for n in page.named(_BOILERPLATE) if not n.blocks & in_sight and share(n) < 0.5]
    clutter, menus = _named_as_boilerplate(page, suspects, contained)
    may_list = article < _SURELY_AN_ARTICLE or not page.is_promoted
    contents = essentials.contents(page) & ~clutter if may_list else 0
    menus &= ~contents
    replies = essentials.replies(page, contained, like_prose)
    return Regions(
        prose=prose,
        like_prose=like_prose,
        core=wide[0].blocks if wide else page.everything,
        contained=contained,
        margins=_margins(page, contained),
        is_declared=bool(mains),
        clear=page.everything & ~(clutter | menus) | replies,
        menus=menus,
        contents=contents,
        replies=replies,
    )


def _margins(page: Layout, contained: Blocks) -> Blocks:
    above = page.near(-page.count, -1)
    if page.size_of(above & contained & page.prose) > _LONGEST_PREAMBLE:
        above = 0  # That is no headline, but a heading within the content.
    foot = ~(page.everything >> _FOOT_BLOCKS)
    lines = page.links | ~(page.prose | page.set_out)
    return above & lines | foot & page.links & page.repeats


def _named_as_boilerplate(
    page: Layout, suspects: list[Node], contained: Blocks
) -> tuple[Blocks, Blocks]:
    """The blocks in clutter, and those in menus."""
    terms = inside(page.named(names.TERM)) & (page.sentences & ~page.links) >> 1
    footers, clutter, menus = 0, [], []
    for node in suspects:
        bits, linked = node.names, node.linked
        if bits & _OWN_TEXT:
            continue
        if bits & names.FOOTER:
            footers |= node.blocks
        # Layout classes such as `nav-offset` make no menu of terms that are each explained.
        is_plain = not terms or 4 * node.count_of(terms) <= node.count
        if (
            bits & _CLUTTER
            or (bits & names.SHARING and is_plain and (linked or ~page.sentences >> node.start & 1))
            or (bits & names.MORE_LINKS and linked > _SOME_LINKS)
            or (bits & names.ASIDE and linked > _MOSTLY_LINKS)
        ):
            clutter.append(node)
        if bits & _MENUS and linked > _FEW_LINKS and is_plain:
            menus.append(node)

    # A section's id is its subject, which may well be cookies or menus. It looks like the others.
    text = ~(page.links | page.headings)
    sections = [n for n in clutter + menus if page.headings >> n.start & 1 and n.blocks & text]
    if sections:
        others = page.flags(contained & ~inside(clutter + menus))
        usual = packed(page.mean_of_alike(others) > 0) & text
        own = {section for section in sections if section.blocks & usual}
        return inside(set(clutter) - own) | footers, inside(set(menus) - own)
    return inside(clutter) | footers, inside(menus)
