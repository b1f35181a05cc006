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
_LARGEST_PRODUCT = 1 << 18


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
        total_weight = self._within(tree, self.running_totals(weight))
        ancestors = [tree.parent]
        for _ in range(_ANCESTOR_DOUBLINGS - 1):
            ancestors.append(ancestors[-1][ancestors[-1]])
        kin = [tree.parent, tree.previous, tree.next]
        verdicts: list[Array] = []
        for number in range(ROUNDS):
            above = message = self.dense(f"message{number}", state)
            below = self._within(tree, self.running_totals(message[:blocks] * weight))
            below = below / total_weight
            # The strongest signals on the path from each node towards the root.
            for ancestor in ancestors:
                above = xp.maximum(above, take(above, ancestor))
            heard = [state, above, take(below, tree.root), below]
            if number == ROUNDS - 1:  # Only blocks are read now, and they have nothing below them.
                kin = [each[:blocks] for each in kin]
                heard = [*(each[:blocks] for each in heard[:3]), take(below, kin[0])]
            heard += [take(message, each) for each in kin]
            if verdicts:
                shares = self._whereabouts(tree, verdicts[-1][:, 0])
                places = (kin[0], tree.parent[kin[0]], *kin[1:])
                heard += [shares[: len(kin[0])], *[take(shares, each) for each in places]]
            state = heard[0] + self.relu(self.dense(f"update{number}", xp.concatenate(heard, 1)))
            verdicts.append(self.dense(f"verdict{number}", state[:blocks]))
        return verdicts

    def _whereabouts(self, tree: Tree, log_odds: Array) -> Array:
        """How much of the likely content lies in and before each node, and in its like."""
        likely = (1 + self.xp.tanh(log_odds / 2)) * tree.sizes
        totals = self.running_totals(likely)
        before = totals[tree.start]
        content = totals[tree.end] - before
        page = content[tree.root] / 2 + 1
        alike = self.alike_sums(likely, tree.look)
        columns = [
            content / (self._within(tree, self.running_totals(tree.sizes)) + 1),
            content / page,
            (before - before[tree.root]) / page,
            (alike / self.alike_sums(tree.sizes, tree.look))[tree.start],
            alike[tree.start] / page,
        ]
        return self.xp.concatenate([column[:, None] for column in columns], 1)

    def _within(self, tree: Tree, totals: Array) -> Array:
        return self.take(totals, tree.end) - self.take(totals, tree.start)

    def dense(self, name: str, rows: Array) -> Array:
        """One linear layer."""
        matrix = self.weights[name]
        step = _LARGEST_PRODUCT // matrix.size
        if len(rows) <= step:
            result = rows.dot(matrix)
        else:
            result = np.empty((len(rows), matrix.shape[1]), dtype=np.float32)
            step -= step % 8
            for at in range(0, len(rows), step):
                rows[at : at + step].dot(matrix, result[at : at + step])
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
        return np.bincount(groups, values).astype(np.float32)[groups]

    def running_totals(self, rows: Array) -> Array:
        """The sum of the rows before each row, and then that of all."""
        totals = np.zeros((len(rows) + 1, *rows.shape[1:]), dtype=np.float32)
        np.add.accumulate(rows, 0, None, totals[1:])
        return totals
