"""A page's blocks and elements, as the rules see them."""

from collections import Counter
from collections.abc import Callable, Iterable

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from web_tools.extraction.html.choose.features import Features
from web_tools.extraction.html.choose.names import TELLING, names_of
from web_tools.extraction.html.choose.tree import Flags, Floats, Indices

Blocks = int
"""A set of blocks, with bit `i` for block `i`. Its `&` and `|` take a tenth of NumPy's time.

`blocks >> 1` are the blocks right before these, and `blocks << 1` those right after.
"""


class Node(Struct, eq=False, gc=False):
    """A block or a span of several, with all the elements that hold just those.

    Attributes:
        count: The number of its blocks.
        parent: An index into `Layout.spans`.
        names: What its markup says that it is, as the bits of `names`.
        markup: A number that it shares with the nodes that have the same tags and classes.
        size, linked: Its text, and the share of that which is in links.
    """

    start: int
    end: int
    count: int
    parent: int
    names: int
    markup: int
    size: float
    linked: float
    blocks: Blocks

    def count_of(self, blocks: Blocks) -> int:
        """How many of `blocks` it holds."""
        return (self.blocks & blocks).bit_count()


class Layout:
    """A page's tree, with what its markup declares. The plural attributes are sets of blocks.

    Attributes:
        is_promoted: Whether the head is written for search engines, as few manuals' are.
        names: The bits of `Node.names`, for every node of the tree.
        spans: The nodes of several blocks, innermost first. The last is the whole page.
        headline: The block that is the page's title, as a set; empty if there is none.
        past_headline: The blocks after it, or all of them.
    """

    def __init__(self, features: Features) -> None:
        self.tree = tree = features.tree
        self.measures = measures = features.measures
        self.declares_article = features.declares_article
        self.declares_thread = features.declares_thread
        self.is_promoted = features.has_description or features.declares_article
        self.count = count = len(tree.sizes)
        self.everything: Blocks = (1 << count) - 1
        self._width = count // 8 + 1
        self._at = -1 if features.headline is None else features.headline
        self.headline: Blocks = 0 if features.headline is None else 1 << features.headline
        self.past_headline = self.near(1, count)

        self.links, self.prose = packed(measures.linked > 0.5), packed(measures.is_prose)
        self.headings, self.h1s = packed(measures.headings > 0), packed(measures.headings == 1)
        self.prices, self.figures = packed(measures.is_price), packed(measures.has_digit)
        self.set_out, self.code = packed(measures.is_set_out), packed(measures.has_code)
        self.sentences, self.repeats = packed(measures.is_sentence), packed(measures.is_repeated)

        self.names = names_of(features.labels).take(features.label_of)
        parent, counts, markup = tree.parent - count, tree.end - tree.start, features.label_of
        self._facts = np.array([tree.start, tree.end, counts, parent, self.names, markup])
        self._amounts = np.array([features.node_sizes, features.node_links])
        # Most blocks have no telling name, and no rule needs a node for them.
        is_wanted = self.names & TELLING != 0
        is_wanted[count:] = True
        nodes = self._nodes(is_wanted.nonzero()[0])
        self.spans = nodes[count - len(counts) :]
        self._named = [node for node in nodes if node.names & TELLING]
        self._alike = np.bincount(tree.look)[tree.look]
        self._all_names = int(np.bitwise_or.reduce(self.names))

    def named(self, names: int) -> list[Node]:
        """The nodes that have any of `names`."""
        if not self._all_names & names:
            return []
        return [node for node in self._named if node.names & names]

    def nodes_of(self, blocks: Blocks) -> list[Node]:
        """A node for each of `blocks`."""
        return self._nodes(members(blocks)) if blocks else []

    def near(self, first: int, last: int) -> Blocks:
        """The blocks from `first` to `last` places past the headline."""
        start, end = max(self._at + first, 0), max(self._at + last + 1, 0)
        return ((1 << end) - (1 << start)) & self.everything

    def shorter_than(self, size: int) -> Blocks:
        """The blocks with less text than that."""
        return packed(self.tree.sizes < size)

    def matching(self, test: Callable[[str], object], blocks: Blocks) -> Blocks:
        """Those of `blocks` whose text passes `test`."""
        texts = self.measures.texts
        return sum([1 << at for at in members(blocks) if test(texts[at])])

    def size_of(self, blocks: Blocks) -> float:
        """The amount of text in `blocks`."""
        return float(np.add.reduce(self.tree.sizes[self.flags(blocks)])) if blocks else 0

    def flags(self, blocks: Blocks) -> Flags:
        """For each block, whether it is one of `blocks`."""
        return self._unpacked(blocks.to_bytes(self._width, "little")).ravel()

    def weighted(self, sets: list[tuple[float, Blocks]]) -> Floats:
        """A row for each weight and set, with the weight at the set's blocks and 0 elsewhere."""
        data = b"".join([blocks.to_bytes(self._width, "little") for _, blocks in sets])
        weights = np.array([weight for weight, _ in sets], dtype=np.float32)
        return np.asarray(weights[:, None] * self._unpacked(data))

    def sum_of_alike(self, values: Floats | Flags) -> NDArray[np.float64]:
        """For each block, the sum over those that look like it."""
        return np.asarray(np.bincount(self.tree.look, values)[self.tree.look])

    def mean_of_alike(self, values: Floats | Flags) -> NDArray[np.float64]:
        """For each block, the mean over those that look like it, as a short reply does a long."""
        return self.sum_of_alike(values) / self._alike

    def _nodes(self, places: Indices | list[int]) -> list[Node]:
        facts = self._facts.take(places, 1).tolist()
        amounts = self._amounts.take(places, 1).tolist()
        blocks = [(1 << end) - (1 << start) for start, end in zip(*facts[:2], strict=True)]
        return list(map(Node, *facts, *amounts, blocks))

    def _unpacked(self, data: bytes) -> Flags:
        rows = np.frombuffer(data, np.uint8).reshape(-1, self._width)
        return np.unpackbits(rows, 1, self.count, "little").view(np.bool_)


def packed(flags: Flags) -> Blocks:
    """The blocks whose flag is set."""
    return int.from_bytes(np.packbits(flags, None, "little").tobytes(), "little")


def members(blocks: Blocks) -> list[int]:
    """The index of each block, from the last to the first."""
    places = []
    while blocks:
        places.append(at := blocks.bit_length() - 1)
        blocks ^= 1 << at
    return places


def first(blocks: Blocks, count: int = 1) -> Blocks:
    """The first `count` of `blocks`."""
    rest = blocks
    for _ in range(count):
        rest &= rest - 1
    return blocks ^ rest


def inside(nodes: Iterable[Node]) -> Blocks:
    """The blocks that any of `nodes` holds."""
    blocks = 0
    for node in nodes:
        blocks |= node.blocks
    return blocks


def in_series(nodes: list[Node], fewest: int) -> list[Node]:
    """Those of `nodes` whose parent has at least `fewest` of them."""
    if len(nodes) < fewest:
        return []
    siblings = Counter([node.parent for node in nodes])
    return [node for node in nodes if siblings[node.parent] >= fewest]
