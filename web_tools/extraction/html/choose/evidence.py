"""What a page's structure adds to the classifier's verdicts, in log-odds.

The classifier guesses from other sites. Where a page declares its content, that is trusted: inside
the element that holds the content, it takes evidence to drop a table, a note or a price.
"""

from functools import reduce

import numpy as np

from web_tools.extraction.html.choose import essentials, intruders, names
from web_tools.extraction.html.choose.classifier import Verdict
from web_tools.extraction.html.choose.layout import Amounts, Layout
from web_tools.extraction.html.choose.regions import Regions, find_regions
from web_tools.extraction.html.choose.tree import Flags, Floats

_IN_CORE, _OUTSIDE_CORE = 0.4, -2
_AMID_PROSE, _LIKE_PROSE, _IN_A_RUN_OF_PROSE = 2.5, 3, 5
_NOTE, _SET_OUT, _STANDFIRST, _FACT, _GOODS, _CONTENTS, _REPLY = 8, 5, 10, 12, 6, 12, 15
_FACT_BOX = 14
_IN_A_MANUAL, _LINK_IN_A_MANUAL, _BESIDE_A_MANUAL, _MENU_IN_A_MANUAL = 10, 6, 2, -4
_ON_A_PLAIN_PAGE, _BOILERPLATE_ON_A_PLAIN_PAGE = 10, -8
_BOILERPLATE, _INTRUDER = -2, -15
_IN_DOUBT, _SURELY = 0.7, 0.9

_OVERCONFIDENCE = 1.5
# A manual in an unknown design is easily taken for an article, so a small chance counts for more.
_MANUAL_POWER = 0.6
_UNPROMOTED, _UNPROMOTED_WITH_CODE = 0.3, 0.9
_KNOWN, _LESS_KNOWN, _SURER_OF_BOILERPLATE = 0.5, 0.1, 0.6
_PLAIN_PAGE_BOILERPLATE = 600
_BARE_LEVELS = 3
_SHORTEST_RUN = 5


def weigh(verdict: Verdict, page: Layout) -> Floats:
    """The verdict's log-odds, with the evidence added."""
    log_odds, kind = verdict
    article = kind["article"]
    unrelated = intruders.dialogs(page)
    intruding = intruders.advert_labels(page)
    if page.headline is not None:
        unrelated |= intruders.other_stories(page, kind)
        intruding |= intruders.site_header(page)
    intruding |= unrelated
    log_odds = np.where(intruding, _INTRUDER, log_odds)
    regions = find_regions(page, log_odds, article)

    # With next to no boilerplate there is little to lose, and little for the classifier to go on.
    boilerplate = float(page.measures.sizes @ ((log_odds < 0) & ~unrelated))
    plainness = min(max(2 - boilerplate / _PLAIN_PAGE_BOILERPLATE, 0), 1)
    manual = kind["documentation"] ** (1 if page.declares_article else _MANUAL_POWER)
    # The classifier knows links best, and articles that are written for search engines.
    doubt = 1 - article * np.where(page.is_link | page.is_promoted, _KNOWN, _LESS_KNOWN)
    if not page.is_promoted:
        manual = max(manual, _UNPROMOTED_WITH_CODE if page.measures.has_code.any() else _UNPROMOTED)
    trusted, is_link = regions.trusted & ~regions.margins, page.is_link
    essential = reduce(np.maximum, _for_essentials(page, regions, kind))
    reasons = [
        plainness * doubt * _ON_A_PLAIN_PAGE * trusted,
        manual * np.where(is_link, _LINK_IN_A_MANUAL, _IN_A_MANUAL) * trusted,
        manual * _BESIDE_A_MANUAL * (regions.clear & ~is_link & ~regions.margins),
        essential,
    ]
    added = reduce(np.maximum, reasons) + _from_other_blocks(page, regions, log_odds, article)
    added += (_BOILERPLATE * article + plainness * _BOILERPLATE_ON_A_PLAIN_PAGE) * ~regions.clear
    if page.is_promoted:
        added += _SURER_OF_BOILERPLATE * article * np.minimum(log_odds, 0) * (essential == 0)
    added += manual * _MENU_IN_A_MANUAL * regions.menus
    return np.asarray(np.where(intruding, _INTRUDER, log_odds + added), dtype=np.float32)


def _for_essentials(page: Layout, regions: Regions, kind: dict[str, float]) -> list[Floats]:
    """A reason to keep each sort of block that is worth more than its words."""
    measures, trusted, article = page.measures, regions.trusted, kind["article"]
    # An article's own tables stand in its text.
    own = trusted if regions.is_declared or article < 0.5 else trusted & regions.core
    found = [
        (_SET_OUT, measures.is_set_out & ~page.is_link & own),
        (_CONTENTS, regions.contents),
        (_REPLY, regions.replies),
    ]
    if kind["forum"] < 0.5:  # There such lines tell of each post's author.
        is_story = page.declares_article and article > 0.5
        boxes = essentials.fact_boxes(page, trusted, regions.clear, is_story=is_story)
        found.append((_FACT_BOX, boxes))
    if page.has(names.NOTE | names.FOOTNOTES):
        found.append((_NOTE, essentials.notes(page) & trusted))
    if page.has(names.CONTENTS) and not page.declares_article:
        found.append((_CONTENTS, essentials.named_contents(page) & trusted))
    beside_goods = regions.clear
    if measures.is_price.any():
        goods = essentials.goods(page)
        beside_goods = beside_goods & ~goods
        if kind["collection"] + kind["listing"] > kind["product"] + article / 2:
            found.append((_GOODS, goods & trusted & (measures.is_price | page.is_link)))
    if page.headline is not None:
        found.append((_STANDFIRST, essentials.standfirst(page, regions.clear)))
        found.append((_FACT, essentials.key_facts(page, beside_goods)))
    return [np.float32(weight) * blocks for weight, blocks in found]


def _from_other_blocks(page: Layout, regions: Regions, log_odds: Floats, article: float) -> Amounts:
    """What the verdicts on a block's neighbours, and on blocks that look like it, say of it."""
    # An article is one piece of text. Other pages scatter theirs over items that look alike.
    added = article * np.where(regions.core, _IN_CORE, _OUTSIDE_CORE)
    if article < _SURELY:
        like_others = np.maximum(page.mean_of_alike(log_odds) - log_odds, 0)
        doubt = _benefit_of_doubt(page.measures.sizes, log_odds)
        added += (1 - article) * (like_others / 2 + _IN_DOUBT * doubt)

    likely = page.measures.is_prose & (log_odds > 0)
    parent = page.tree.parent[: len(likely)]
    in_run = np.bincount(parent[likely], minlength=len(page.counts))[parent] >= _SHORTEST_RUN
    in_run &= (page.mean_of_alike(likely) > 0.25) & regions.trusted & ~page.is_link
    beside = np.maximum(_AMID_PROSE * _amid(page, regions.prose), _LIKE_PROSE * regions.like_prose)
    return np.asarray(added + np.maximum(beside, _IN_A_RUN_OF_PROSE * in_run))


def _benefit_of_doubt(sizes: Floats, log_odds: Floats) -> float:
    """How far to lower the bar where the whole page is in doubt, as a listing often is.

    The expected F1 is highest when every block whose chance is over half that F1 is kept.
    """
    chance = (1 + np.tanh(log_odds / _OVERCONFIDENCE / 2)) / 2
    order = (-chance).argsort()
    hits = (chance * sizes).take(order).cumsum()
    bar = max((hits / (sizes.take(order).cumsum() + hits[-1])).max(), 1e-6)
    return float(_OVERCONFIDENCE * np.log((1 - bar) / bar))


def _amid(page: Layout, prose: Flags) -> Flags:
    """The blocks that stand beside prose in bare text markup, as an author's own writing does."""
    parent = page.tree.parent
    bare = ~page.named(names.STYLED)
    holds_prose = np.zeros(len(bare), dtype=bool)
    holds_prose[parent[: len(prose)][prose]] = True
    amid = bare & holds_prose[parent]
    for _ in range(_BARE_LEVELS - 1):
        amid = bare & (holds_prose | amid)[parent]
    return np.asarray(amid[: len(prose)])
