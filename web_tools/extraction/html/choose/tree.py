"""An outline as a tree in arrays. Each block is a node, and so is each element's range of them."""

from dataclasses import dataclass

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
        alike: The blocks, ordered so that those with the same markup stand together.
        alike_start, alike_end: Each block's group, as a range of `alike`.
        sizes: The amount of text in each block.
    """

    start: Indices
    end: Indices
    parent: Indices
    previous: Indices
    next: Indices
    root: Indices
    alike: Indices
    alike_start: Indices
    alike_end: Indices
    sizes: Floats


def relate(start: Indices, end: Indices, looks: Indices, sizes: Floats) -> Tree:
    """The tree of some nested ranges, of which the first are the blocks themselves."""
    nodes = np.arange(len(start))
    # In reading order, with the outer of two ranges first, a parent is the last range still open.
    order = np.lexsort((-end, start))
    parents, ends = nodes.tolist(), end.tolist()
    open_nodes = [int(order[0])]
    for node in order[1:].tolist():
        while ends[open_nodes[-1]] < ends[node]:
            open_nodes.pop()
        parents[node] = open_nodes[-1]
        open_nodes.append(node)
    parent = np.array(parents)

    siblings = order[1:][np.argsort(parent[order[1:]], kind="stable")]
    adjacent = parent[siblings[1:]] == parent[siblings[:-1]]
    left, right = siblings[:-1][adjacent], siblings[1:][adjacent]
    previous, following = nodes.copy(), nodes.copy()
    previous[right], following[left] = left, right

    alike = np.argsort(looks, kind="stable")
    return Tree(
        start=start,
        end=end,
        parent=parent,
        previous=previous,
        next=following,
        root=np.full_like(nodes, order[0]),
        alike=alike,
        alike_start=np.searchsorted(looks[alike], looks),
        alike_end=np.searchsorted(looks[alike], looks, side="right"),
        sizes=sizes,
    )
