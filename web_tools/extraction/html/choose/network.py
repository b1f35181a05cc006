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

ROUNDS = 3
_ANCESTOR_DOUBLINGS = 4
# BLAS starts threads for larger products, which at this size cost more than they save.
_ROWS_PER_PRODUCT = 16


class GraphNetwork:
    """The forward pass, over named weights."""

    xp: Any = np

    def __init__(self, weights: Mapping[str, Array]) -> None:
        self.weights = weights

    def verdicts(self, tree: Tree, numbers: Array, tokens: Array) -> list[Array]:
        """Each round's verdicts: a row for each block, log-odds first. The last is the best."""
        xp, take = self.xp, self.take
        state = self.relu(self.dense("input", xp.concatenate([numbers, tokens], 1)))
        weight, blocks = xp.sqrt(tree.sizes)[:, None], len(tree.sizes)
        total_weight = self.range_sums(weight, tree.start, tree.end)
        verdicts: list[Array] = []
        for number in range(ROUNDS):
            message = self.dense(f"message{number}", state)
            below = self.range_sums(message[:blocks] * weight, tree.start, tree.end)
            heard = [state, below / total_weight, self._above(tree, message)]
            heard += [take(message, kin) for kin in (tree.parent, tree.previous, tree.next)]
            heard.append(take(heard[1], tree.root))
            if verdicts:
                heard.append(self._whereabouts(tree, verdicts[-1][:, :1]))
            if number == ROUNDS - 1:  # Nothing reads the other nodes after this.
                state, heard = state[:blocks], [part[:blocks] for part in heard]
            state = state + self.relu(self.dense(f"update{number}", xp.concatenate(heard, 1)))
            verdicts.append(self.dense(f"verdict{number}", state[:blocks]))
        return verdicts

    def _above(self, tree: Tree, message: Array) -> Array:
        """The strongest signals on the path from each node towards the root."""
        ancestor = tree.parent
        for _ in range(_ANCESTOR_DOUBLINGS):
            message = self.xp.maximum(message, self.take(message, ancestor))
            ancestor = self.take(ancestor, ancestor)
        return message

    def _whereabouts(self, tree: Tree, log_odds: Array) -> Array:
        """How much of the likely content lies in, before and after each node and its parent."""
        xp, take, sums = self.xp, self.take, self.range_sums
        chance = (1 + xp.tanh(log_odds / 2)) / 2
        size = tree.sizes[:, None]
        amounts = xp.concatenate([chance * size, size], 1)
        inside = sums(amounts, tree.start, tree.end)
        before = sums(amounts, take(tree.start, tree.root), tree.start)[:, :1]
        alike = take(sums(take(amounts, tree.alike), tree.alike_start, tree.alike_end), tree.start)
        content, page = inside[:, :1], take(inside, tree.root)[:, :1] + 1
        own = xp.concatenate([content / (inside[:, 1:] + 1), content / page], 1)
        around = [
            before / page,
            (page - before - content) / page,
            alike[:, :1] / (alike[:, 1:] + 1),
        ]
        kin = [take(own, kin) for kin in (tree.parent, tree.previous, tree.next)]
        return xp.concatenate([own, *around, alike[:, :1] / page, *kin], 1) * 2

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

    def range_sums(self, rows: Array, start: Array, end: Array) -> Array:
        """The sum of `rows[start:end]` for each start and end."""
        totals = self.xp.concatenate([rows[:1] * 0, rows]).cumsum(0)
        return self.take(totals, end) - self.take(totals, start)
