"""Questions about a page's elements, answered for all of them at once."""

import numpy as np
from numpy.typing import NDArray

from web_tools.extraction.html.choose.features import Features
from web_tools.extraction.html.choose.names import names_of
from web_tools.extraction.html.choose.tree import Flags, Floats

Amounts = NDArray[np.float64]


class Layout:
    """A page's tree, with what its markup declares.

    Attributes:
        is_promoted: Whether the head is written for search engines, as few manuals' are.
        counts: The blocks in each node.
        sizes, linked: The text in each node, and the share of it that is in links.
        distance: For each block, how many blocks past the headline it is.
        has_headline: For each node, whether it holds the headline.
    """

    def __init__(self, features: Features) -> None:
        self.tree = tree = features.tree
        self.measures = measures = features.measures
        self.headline = features.headline
        self.declares_article = features.declares_article
        self.declares_thread = features.declares_thread
        self.is_promoted = features.has_description or features.declares_article
        self.markup = features.label_of
        self.counts = tree.end - tree.start
        self.sizes = self.total(measures.sizes)
        self.linked = self.total(measures.sizes * measures.linked) / self.sizes
        self.is_link = measures.linked > 0.5
        at = -1 if self.headline is None else self.headline
        self.distance = np.arange(len(tree.sizes)) - at
        self.has_headline = (tree.start <= at) & (at < tree.end)
        self._names = names_of(features.labels)[features.label_of]

    def named(self, names: int) -> Flags:
        """The nodes that have any of `names`."""
        return np.asarray(self._names & names != 0)

    def inside(self, nodes: Flags) -> Flags:
        """The blocks that any of `nodes` holds."""
        size = len(self.is_link) + 1
        found = nodes.nonzero()[0]
        if not len(found):
            return np.zeros(size - 1, dtype=bool)
        opened = np.bincount(self.tree.start[found], minlength=size)
        opened -= np.bincount(self.tree.end[found], minlength=size)
        return np.asarray(opened.cumsum()[:-1] > 0)

    def blocks_of(self, node: int) -> Flags:
        """The blocks that one node holds."""
        blocks = np.zeros(len(self.is_link), dtype=bool)
        blocks[self.tree.start[node] : self.tree.end[node]] = True
        return blocks

    def total(self, amounts: Floats | Flags) -> Amounts:
        """The sum of the blocks' `amounts` in each node."""
        totals = _running(amounts)
        return totals.take(self.tree.end) - totals.take(self.tree.start)

    def narrowest(self, nodes: Flags) -> int:
        """The one of `nodes` with the fewest blocks; the root, if there are none."""
        found = nodes.nonzero()[0]
        return int(found[self.counts[found].argmin()] if len(found) else self.tree.root[0])

    def mean_of_alike(self, values: Floats | Flags) -> Amounts:
        """For each block, the mean over those that look like it, as a short reply does a long."""
        tree = self.tree
        totals = _running(values[tree.alike])
        sums = totals[tree.alike_end] - totals[tree.alike_start]
        return np.asarray(sums / (tree.alike_end - tree.alike_start))

    def in_series(self, nodes: Flags, fewest: int) -> Flags:
        """Those of `nodes` whose parent has at least `fewest` of them."""
        parent = self.tree.parent
        siblings = np.bincount(parent[nodes], minlength=len(parent))
        return np.asarray(nodes & (siblings >= fewest)[parent])


def _running(amounts: Floats | Flags) -> Amounts:
    totals = np.zeros(len(amounts) + 1)
    np.add.accumulate(amounts, out=totals[1:], dtype=np.float64)
    return totals
