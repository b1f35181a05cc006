"""What a page's structure adds to the classifier's verdicts, in log-odds.

The classifier learned from word counts, in which a short reply or a last list item weighs next to
nothing. To a reader it may be the answer.
"""

import numpy as np
from numpy.typing import NDArray

from web_tools.extraction.html.choose.classifier import Verdict
from web_tools.extraction.html.choose.features import Features
from web_tools.extraction.html.choose.tokens import END_OF_BAG, Tokens, vocabulary
from web_tools.extraction.html.choose.tree import Flags, Floats, Tree

_IN_CORE, _OUTSIDE_CORE = 0.3, -0.7
_AMID_PROSE = 2.5
_LIKE_PROSE = 3
_NAMED_AS_NOTE = 4
_ON_A_PLAIN_PAGE = 5
_NAMED_AS_CLUTTER = -8

_CONFIDENT = 3
_OVERCONFIDENCE = 1.5
_CORE_SHARE, _FEWEST_CORE_BLOCKS = 0.6, 3
_SMALL_PAGE_BLOCKS, _SMALL_PAGE_SIZE = 40, 2500
_PLAIN_LEVELS = 3
_LONGEST_NOTE = 4
_PLAIN_TAGS = vocabulary(
    f"<<{tag}"
    for tag in """a b blockquote code dd details dl dt em h2 h3 h4 h5 h6 i li math ol p pre strong
    sub summary sup table ul""".split()  # noqa: SIM905
)
_NOTE_NAMES = vocabulary(("admonition", "footnote", "note", "tip", "warning"))
_CLUTTER_NAMES = vocabulary(
    """<<footer <<nav ads advert advertisement comments commentlist cookie newsletter
    footer menu promo related share sidebar sponsor subscribe""".split()  # noqa: SIM905
)


def weigh(verdict: Verdict, features: Features) -> Floats:
    """The verdict's log-odds, with the evidence added."""
    log_odds, article = verdict
    tree = features.tree
    prose = features.is_prose & (log_odds > _CONFIDENT)
    in_core = _in_core(tree, log_odds)
    # An article is one piece of text. Other pages scatter theirs over items that look alike.
    added = article * np.where(in_core, _IN_CORE, _OUTSIDE_CORE)
    added += (1 - article) / 2 * np.maximum(_mean_of_alike(tree, log_odds) - log_odds, 0)
    added += (1 - article / 2) * _benefit_of_doubt(tree, log_odds)
    like_prose = (_mean_of_alike(tree, prose) > 0) & ~features.is_link
    added += np.maximum(_AMID_PROSE * _amid(features, prose), _LIKE_PROSE * like_prose)
    notes = _named(features, _NOTE_NAMES) & (tree.end - tree.start <= _LONGEST_NOTE)
    added += _NAMED_AS_NOTE * (in_core & _inside(tree, notes))
    is_small = len(log_odds) <= _SMALL_PAGE_BLOCKS and tree.sizes.sum() <= _SMALL_PAGE_SIZE
    if is_small or not features.is_link.any():
        # Such a page has little furniture to lose, and little for the classifier to go on.
        added += _ON_A_PLAIN_PAGE * (in_core | ~features.is_link)
        clutter = _named(features, _CLUTTER_NAMES) & (_within(tree, prose) == 0)
        added += _NAMED_AS_CLUTTER * _inside(tree, clutter)
    return np.asarray(log_odds + added, dtype=np.float32)


def _benefit_of_doubt(tree: Tree, log_odds: Floats) -> float:
    """How far to lower the bar where the whole page is in doubt, as a listing often is.

    The expected F1 is highest when every block whose chance is over half that F1 is kept.
    """
    chance = (1 + np.tanh(log_odds / _OVERCONFIDENCE / 2)) / 2
    order = np.argsort(-chance)
    hits = np.cumsum((chance * tree.sizes)[order])
    bar = max((hits / (np.cumsum(tree.sizes[order]) + hits[-1])).max(), 1e-6)
    return float(_OVERCONFIDENCE * np.log((1 - bar) / bar))


def _in_core(tree: Tree, log_odds: Floats) -> Flags:
    """The blocks of the narrowest element that holds most of the likely content."""
    content = _within(tree, tree.sizes * (1 + np.tanh((log_odds - 1) / 2)))
    counts = tree.end - tree.start
    fits = (content >= _CORE_SHARE * content.max()) & (counts >= _FEWEST_CORE_BLOCKS)
    node = np.where(fits, counts, len(counts)).argmin() if fits.any() else tree.root[0]
    return np.asarray((tree.start[node] <= tree.leaves) & (tree.leaves < tree.end[node]))


def _amid(features: Features, prose: Flags) -> Flags:
    """The blocks that stand beside prose in bare text markup, as an author's own writing does."""
    tree = features.tree
    tokens = features.labels
    bare = ~_any_in_bag(features, ~_among(_PLAIN_TAGS, tokens) & (tokens != END_OF_BAG))
    holds_prose = np.zeros_like(bare)
    holds_prose[tree.parent[tree.leaves[prose]]] = True
    amid = np.zeros_like(bare)
    for _ in range(_PLAIN_LEVELS):
        amid = bare & (holds_prose | amid)[tree.parent]
    return np.asarray(amid[tree.leaves])


def _mean_of_alike(tree: Tree, values: Floats | Flags) -> NDArray[np.float64]:
    """For each block, the mean over blocks that look like it, as a short reply does a long one."""
    totals = np.concatenate([[0], values[tree.alike].cumsum(dtype=np.float64)])
    counts = tree.alike_end - tree.alike_start
    return np.asarray((totals[tree.alike_end] - totals[tree.alike_start]) / counts)


def _named(features: Features, names: Tokens) -> Flags:
    """The nodes whose markup has any of `names`."""
    return _any_in_bag(features, _among(names, features.labels))


def _inside(tree: Tree, nodes: Flags) -> Flags:
    """The blocks that any of `nodes` holds."""
    inside = np.zeros(len(tree.leaves), dtype=bool)
    for start, end in zip(tree.start[nodes], tree.end[nodes], strict=True):
        inside[start:end] = True
    return inside


def _within(tree: Tree, amounts: Floats | Flags) -> NDArray[np.float64]:
    """The sum of the blocks' `amounts` in each node."""
    totals = np.concatenate([[0], amounts.cumsum(dtype=np.float64)])
    return np.asarray(totals[tree.end] - totals[tree.start])


def _among(known: Tokens, tokens: Tokens) -> Flags:
    return np.asarray(known.take(known.searchsorted(tokens), mode="clip") == tokens)


def _any_in_bag(features: Features, flags: Flags) -> Flags:
    """For each node, whether any token of its markup is flagged."""
    totals = flags.cumsum()[features.labels == END_OF_BAG]
    return np.asarray(np.diff(totals, prepend=0)[features.label_of] > 0)
