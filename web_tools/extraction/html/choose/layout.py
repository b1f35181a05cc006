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
        self._names = names_of(features.labels).take(features.label_of)
        self._all_names = int(np.bitwise_or.reduce(self._names))
        self._alike = np.bincount(tree.look)

    def has(self, names: int) -> bool:
        """Whether any node has any of `names`. Most rules end here, on most pages."""
        return bool(self._all_names & names)

    def named(self, names: int) -> Flags:
        """The nodes that have any of `names`."""
        return (self._names & names).astype(bool)

    def no_blocks(self) -> Flags:
        """A flag for each block, with none set."""
        return np.zeros(len(self.is_link), dtype=bool)

    def inside(self, nodes: Flags) -> Flags:
        """The blocks that any of `nodes` holds."""
        count, start, end = len(self.is_link), self.tree.start, self.tree.end
        blocks = nodes[:count].copy()
        for node in nodes[count:].nonzero()[0].tolist():
            blocks[start[count + node] : end[count + node]] = True
        return blocks

    def blocks_of(self, node: int) -> Flags:
        """The blocks that one node holds."""
        blocks = self.no_blocks()
        blocks[self.tree.start[node] : self.tree.end[node]] = True
        return blocks

    def total(self, amounts: Floats | Flags) -> Amounts:
        """The sum of the blocks' `amounts` in each node."""
        totals = np.zeros(len(amounts) + 1)
        totals[1:] = amounts
        np.add.accumulate(totals, out=totals)
        return totals.take(self.tree.end) - totals.take(self.tree.start)

    def narrowest(self, nodes: Flags) -> int:
        """The one of `nodes` with the fewest blocks; the root, if there are none."""
        found = nodes.nonzero()[0]
        return int(found[self.counts[found].argmin()] if len(found) else self.tree.root[0])

    def mean_of_alike(self, values: Floats | Flags) -> Amounts:
        """For each block, the mean over those that look like it, as a short reply does a long."""
        look = self.tree.look
        return np.asarray((np.bincount(look, values) / self._alike).take(look))

    def in_series(self, nodes: Flags, fewest: int) -> Flags:
        """Those of `nodes` whose parent has at least `fewest` of them."""
        parent = self.tree.parent
        siblings = np.bincount(parent[nodes], minlength=len(parent))
        return np.asarray(nodes & (siblings >= fewest)[parent])
