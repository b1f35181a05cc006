"""A small graph network that gives each block its odds of being content.

Each node starts from its own numbers and tokens. In each round it hears from its descendants,
ancestors and siblings, and learns where the last round placed the content.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from web_tools.extraction.html.choose.tree import Tree

Array = Any
"""A NumPy array; in training, which replaces the primitives below, a PyTorch tensor."""

ROUNDS = 2
_ANCESTOR_DOUBLINGS = 4
# BLAS starts threads for larger products, which at this size cost more than they save.
_ROWS_PER_PRODUCT = 24


class GraphNetwork:
    """The forward pass, over named weights."""

    xp: Any = np

    def __init__(self, weights: Mapping[str, Array]) -> None:
        self.weights = weights

    def verdicts(self, tree: Tree, numbers: Array, tokens: list[Array]) -> list[Array]:
        """Each round's verdicts: a row for each block, log-odds first. The last is the best."""
        xp, take = self.xp, self.take
        state = self.relu(self.dense("input", xp.concatenate([numbers, *tokens], 1)))
        weight, blocks = xp.sqrt(tree.sizes)[:, None], len(tree.sizes)
        total_weight = self.range_sums(weight, tree.start, tree.end)
        verdicts: list[Array] = []
        for number in range(ROUNDS):
            message = self.dense(f"message{number}", state)
            below = self.range_sums(message[:blocks] * weight, tree.start, tree.end) / total_weight
            # After the last round only the blocks are read, and they have nothing below them.
            is_last = number == ROUNDS - 1
            own = slice(blocks if is_last else None)
            kin = [tree.parent[own], tree.previous[own], tree.next[own]]
            heard = [state[own], self._above(tree, message)[own], take(below, tree.root[own])]
            heard.append(take(below, kin[0]) if is_last else below)
            heard += [take(message, each) for each in kin]
            if verdicts:
                heard += self._whereabouts(tree, verdicts[-1][:, 0], own)
            state = heard[0] + self.relu(self.dense(f"update{number}", xp.concatenate(heard, 1)))
            verdicts.append(self.dense(f"verdict{number}", state[:blocks]))
        return verdicts

    def _above(self, tree: Tree, message: Array) -> Array:
        """The strongest signals on the path from each node towards the root."""
        ancestor = tree.parent
        for _ in range(_ANCESTOR_DOUBLINGS):
            message = self.xp.maximum(message, self.take(message, ancestor))
            ancestor = self.take(ancestor, ancestor)
        return message

    def _whereabouts(self, tree: Tree, log_odds: Array, own: slice) -> list[Array]:
        """How much of the likely content lies in and before each node, its kin and its like."""
        xp, take, sums = self.xp, self.take, self.range_sums
        likely = (1 + xp.tanh(log_odds / 2)) * tree.sizes
        content, size = sums(likely, tree.start, tree.end), sums(tree.sizes, tree.start, tree.end)
        page = take(content, tree.root) / 2 + 1
        alike = take(self.alike_sums(likely, tree.look), tree.start)
        columns = [
            content / (size + 1),
            content / page,
            sums(likely, take(tree.start, tree.root), tree.start) / page,
            alike / take(self.alike_sums(tree.sizes, tree.look), tree.start),
            alike / page,
        ]
        shares = xp.concatenate([column[:, None] for column in columns], 1)
        parent = tree.parent[own]
        kin = (parent, take(tree.parent, parent), tree.previous[own], tree.next[own])
        return [shares[own], *(take(shares, each) for each in kin)]

    def dense(self, name: str, rows: Array) -> Array:
        """One linear layer."""
        matrix = self.weights[name]
        result = np.empty((len(rows), matrix.shape[1]), dtype=np.float32)
        whole = len(rows) - len(rows) % _ROWS_PER_PRODUCT
        tiles = rows[:whole].reshape(-1, _ROWS_PER_PRODUCT, len(matrix))
        np.matmul(tiles, matrix, out=result[:whole].reshape(-1, _ROWS_PER_PRODUCT, matrix.shape[1]))
        np.matmul(rows[whole:], matrix, out=result[whole:])
        result += self.weights[f"{name}_bias"]
        return result

    def relu(self, rows: Array) -> Array:
        """The activation."""
        return np.maximum(rows, 0, out=rows)

    def take(self, rows: Array, indices: Array) -> Array:
        """The rows at `indices`."""
        return rows.take(indices, 0)

    def alike_sums(self, values: Array, groups: Array) -> Array:
        """For each of `values`, the sum of those in its group."""
        return np.bincount(groups, values).astype(np.float32).take(groups)

    def range_sums(self, rows: Array, start: Array, end: Array) -> Array:
        """The sum of `rows[start:end]` for each start and end."""
        totals = self.xp.concatenate([rows[:1] * 0, rows]).cumsum(0)
        return self.take(totals, end) - self.take(totals, start)
