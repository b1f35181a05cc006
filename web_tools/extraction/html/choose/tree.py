"""An outline as a tree in arrays. Each block is a node, and so is each element's range of them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Flags = NDArray[np.bool_]
Floats = NDArray[np.float32]
Indices = NDArray[np.intp]


@dataclass(slots=True)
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


def relate(spans: list[int], parent: Indices, look: Indices, sizes: Floats) -> Tree:
    """The tree of some blocks and of `spans`: a start and an end for each, innermost first."""
    blocks, nodes = len(sizes), np.arange(len(parent))
    start, end = nodes.copy(), nodes + 1
    start[blocks:], end[blocks:] = spans[::2], spans[1::2]
    # A node's neighbours are the outermost nodes that end where it starts, and start where it ends.
    ending, starting = np.zeros((2, blocks + 1), dtype=np.intp)
    ending[end] = starting[start] = nodes
    previous = np.where(start > start[parent], ending[start], nodes)
    following = np.where(end < end[parent], starting[end], nodes)
    return Tree(start, end, parent, previous, following, nodes[-1:].repeat(len(nodes)), look, sizes)
