"""An outline as a tree in arrays. Each block is a node, and so is each element's range of them."""

from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

Flags = NDArray[np.bool_]
Floats = NDArray[np.float32]
Indices = NDArray[np.intp]


@dataclass(frozen=True, slots=True)
class Tree:
    """The nodes' relations. The blocks come first. A node with no such relative points to itself.

    Attributes:
        start, end: Each node's range of blocks.
        look: For each block, a number that it shares with those of the same tag and nearest class.
        sizes: The amount of text in each block.
    """

    start: Indices
    end: Indices
    parent: Indices
    previous: Indices
    next: Indices
    root: Indices
    look: Indices
    sizes: Floats


def relate(spans: list[tuple[int, int]], look: Indices, sizes: Floats) -> Tree:
    """The tree of some blocks and of the `spans` of several of them, which come innermost first."""
    blocks = len(sizes)
    nodes = np.arange(blocks + len(spans))
    node = root = len(nodes) - 1
    holders, outer = [root] * blocks, []
    for first, last in reversed(spans):
        outer.append(holders[first])
        holders[first:last] = [node] * (last - first)
        node -= 1
    parent = np.array(holders + outer[::-1])
    start, end = nodes.copy(), nodes + 1
    bounds = np.fromiter(chain.from_iterable(spans), np.intp, 2 * len(spans))
    start[blocks:], end[blocks:] = bounds[::2], bounds[1::2]

    siblings = np.lexsort((start[:root], parent[:root]))
    parents = parent[siblings]
    adjacent = parents[1:] == parents[:-1]
    left, right = siblings[:-1][adjacent], siblings[1:][adjacent]
    previous, following = nodes.copy(), nodes.copy()
    previous[right], following[left] = left, right
    return Tree(start, end, parent, previous, following, np.full(len(nodes), root), look, sizes)
