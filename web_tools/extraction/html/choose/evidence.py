"""What a page's structure adds to the classifier's verdicts, in log-odds.

The classifier guesses from other sites. Where a page declares its content, that is trusted: inside
the element that holds the content, it takes evidence to drop a table, a note or a price.
"""

import numpy as np

from web_tools.extraction.html.choose import essentials, intruders, names
from web_tools.extraction.html.choose.classifier import Verdict
from web_tools.extraction.html.choose.gaps import without_gaps
from web_tools.extraction.html.choose.layout import Blocks, Layout, packed
from web_tools.extraction.html.choose.regions import Regions, find_regions
from web_tools.extraction.html.choose.tree import Floats

_IN_CORE, _OUTSIDE_CORE = 0.4, -2
_AMID_PROSE, _LIKE_PROSE, _IN_A_RUN_OF_PROSE = 2.5, 3, 5
_NOTE, _SET_OUT, _STANDFIRST, _FACT, _GOODS, _CONTENTS, _REPLY = 8, 5, 10, 12, 6, 12, 15
_FACT_BOX, _FACT_BOX_IN_A_STORY = 14, 5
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


def weigh(verdict: Verdict, page: Layout) -> Blocks:
    """The blocks that are content, by the verdict with the evidence added."""
    log_odds, kind = verdict
    article = kind["article"]
    unrelated = intruders.dialogs(page)
    intruding = intruders.advert_labels(page)
    if page.headline:
        unrelated |= intruders.other_stories(page, kind)
        intruding |= intruders.site_header(page)
    is_intruder = page.flags(intruding | unrelated)
    log_odds = log_odds.copy()
    log_odds[is_intruder] = _INTRUDER
    regions = find_regions(page, log_odds, article)

    # With next to no boilerplate there is little to lose, and little for the classifier to go on.
    boilerplate = page.size_of(packed(log_odds < 0) & ~unrelated)
    plainness = min(max(2 - boilerplate / _PLAIN_PAGE_BOILERPLATE, 0), 1)
    manual = kind["documentation"] ** (1 if page.declares_article else _MANUAL_POWER)
    if not page.is_promoted:
        manual = max(manual, _UNPROMOTED_WITH_CODE if page.code else _UNPROMOTED)
    # The classifier knows links best, and articles that are written for search engines.
    known = _KNOWN if page.is_promoted else _LESS_KNOWN
    trusted, text = regions.trusted & ~regions.margins, ~page.links
    essential = _for_essentials(page, regions, kind)
    reasons = [
        (plainness * (1 - article * _KNOWN) * _ON_A_PLAIN_PAGE, trusted),
        (plainness * (1 - article * known) * _ON_A_PLAIN_PAGE, trusted & text),
        (manual * _LINK_IN_A_MANUAL, trusted),
        (manual * _IN_A_MANUAL, trusted & text),
        (manual * _BESIDE_A_MANUAL, regions.clear & ~regions.margins & text),
        *essential,
    ]
    named_as_boilerplate = _BOILERPLATE * article + plainness * _BOILERPLATE_ON_A_PLAIN_PAGE
    places = [
        # An article is one piece of text.
        (article * _IN_CORE, regions.core),
        (article * _OUTSIDE_CORE, page.everything & ~regions.core),
        (named_as_boilerplate, page.everything & ~regions.clear),
        (manual * _MENU_IN_A_MANUAL, regions.menus),
    ]
    beside = [
        (_AMID_PROSE, _amid(page, regions.prose)),
        (_LIKE_PROSE, regions.like_prose),
        (_IN_A_RUN_OF_PROSE, _in_a_run(page, log_odds) & regions.trusted & text),
    ]
    # Places add up. Of each other group, the strongest counts.
    rows, split = page.weighted(places + beside + reasons), len(places) + len(beside)
    added = np.add.reduce(rows[: len(places)]) + np.maximum.reduce(rows[len(places) : split])
    added += np.maximum.reduce(rows[split:])
    if article < _SURELY:
        added += (1 - article) * _on_a_scattered_page(page, log_odds)
    if page.is_promoted:
        is_ordinary = np.add.reduce(rows[-len(essential) :]) == 0
        added += _SURER_OF_BOILERPLATE * article * np.minimum(log_odds, 0) * is_ordinary
    added[is_intruder] = 0
    log_odds += added
    return without_gaps(page, log_odds, regions.clear)


def _for_essentials(
    page: Layout, regions: Regions, kind: dict[str, float]
) -> list[tuple[float, Blocks]]:
    """A reason to keep each sort of block that is worth more than its words."""
    trusted, article, goods = regions.trusted, kind["article"], essentials.goods(page)
    # An article's own tables stand in its text.
    own = trusted if regions.is_declared or article < 0.5 else trusted & regions.core
    found: list[tuple[float, Blocks]] = [
        (_SET_OUT, page.set_out & ~page.links & own),
        (_CONTENTS, regions.contents),
        (_REPLY, regions.replies),
        (_NOTE, essentials.notes(page) & trusted),
    ]
    if kind["forum"] < 0.5:  # There such lines tell of each post's author.
        is_story = page.declares_article and article > 0.5
        boxes = essentials.fact_boxes(page, trusted, regions.clear, is_story=is_story)
        found.append((_FACT_BOX_IN_A_STORY if is_story else _FACT_BOX, boxes))
    if not page.declares_article:
        found.append((_CONTENTS, essentials.named_contents(page) & trusted))
    if kind["collection"] + kind["listing"] > kind["product"] + article / 2:
        found.append((_GOODS, goods & trusted & (page.prices | page.links)))
    if page.headline:
        found.append((_STANDFIRST, essentials.standfirst(page, regions.clear)))
        found.append((_FACT, essentials.key_facts(page, regions.clear & ~goods)))
    return found


def _in_a_run(page: Layout, log_odds: Floats) -> Blocks:
    """The blocks among many likely paragraphs, whose look is that of such paragraphs."""
    parent = page.tree.parent[: page.count]
    likely = page.measures.is_prose & (log_odds > 0)
    in_run = np.bincount(parent, likely)[parent] >= _SHORTEST_RUN
    return packed(in_run & (page.mean_of_alike(likely) > 0.25))


def _on_a_scattered_page(page: Layout, log_odds: Floats) -> Floats:
    """What to add where the text is spread over items that look alike, as it is in a shop."""
    like_others = np.maximum(page.mean_of_alike(log_odds) - log_odds, 0)
    return np.asarray(like_others / 2 + _IN_DOUBT * _benefit_of_doubt(page.tree.sizes, log_odds))


def _benefit_of_doubt(sizes: Floats, log_odds: Floats) -> float:
    """How far to lower the bar where the whole page is in doubt, as a listing often is.

    The expected F1 is highest when every block whose chance is over half that F1 is kept.
    """
    chance = (1 + np.tanh(log_odds / _OVERCONFIDENCE / 2)) / 2
    order = (-chance).argsort()
    hits = (chance * sizes).take(order).cumsum()
    bar = max((hits / (sizes.take(order).cumsum() + hits[-1])).max(), 1e-6)
    return float(_OVERCONFIDENCE * np.log((1 - bar) / bar))


def _amid(page: Layout, prose: Blocks) -> Blocks:
    """The blocks that stand beside prose in bare text markup, as an author's own writing does."""
    parent = page.tree.parent
    bare = page.names & names.STYLED == 0
    holds_prose = np.zeros(len(bare), dtype=bool)
    holds_prose[parent[: page.count][page.flags(prose)]] = True
    amid = bare & holds_prose[parent]
    for _ in range(_BARE_LEVELS - 1):
        amid = bare & (holds_prose | amid)[parent]
    return packed(amid[: page.count])
