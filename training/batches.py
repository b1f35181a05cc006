"""Joins examples into one batch of tensors, with some of their tokens hidden."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import chain

import numpy as np
import torch

from training.examples import Example
from web_tools.extraction.html.choose.tokens import Tokens, rows_in, token, vocabulary
from web_tools.extraction.html.choose.tree import Tree

FEWEST_SITES = 20
TOKEN_DROPOUT, TAG_DROPOUT = 0.3, 0.4
# The shares of pages shown without each kind of token, as old and foreign pages come.
WITHOUT_CLASSES, WITHOUT_LANDMARKS = 0.25, 0.25
LANDMARKS = (
    "article",
    "aside",
    "figcaption",
    "figure",
    "footer",
    "header",
    "main",
    "nav",
    "section",
)


@dataclass
class Batch:
    """Several pages as one forest.

    Attributes:
        tokens, bag_sizes: The rows of all tokens in the vocabulary, and how many are in each bag.
        label_of, kind_of: For each node, its own bag of labels and its page's.
    """

    tree: Tree
    numbers: torch.Tensor
    tokens: torch.Tensor
    bag_sizes: torch.Tensor
    label_of: torch.Tensor
    kind_of: torch.Tensor


def common_tokens(examples: list[Example]) -> Tokens:
    """The tokens that many sites share, so that no site can be learned by heart."""
    used = defaultdict(set)
    for example in examples:
        used[example.site].update(example.features.labels.tolist())
    sites = Counter(chain.from_iterable(used.values()))
    common = sorted(each for each, count in sites.items() if count >= FEWEST_SITES)
    return np.array(common, dtype=np.uint64)


class Batcher:
    """Hides tokens at random as it goes, so that the network leans on none too hard."""

    def __init__(self, known: Tokens, rng: np.random.Generator) -> None:
        self._known = known
        self._rng = rng
        self._is_tag = known & 0xFFFF == token("<<")
        is_landmark = np.isin(known, vocabulary(f"<<{tag}" for tag in LANDMARKS))
        div = known.tolist().index(token("<<div"))
        self._without_landmarks = np.where(is_landmark, div, range(len(known)))

    def batch(self, examples: list[Example]) -> Batch:
        """The examples' features, joined."""
        pages = [example.features for example in examples]
        rows = np.concatenate([self._shown(page.labels) for page in pages])
        last_bags = [np.full_like(page.label_of, page.label_of.max() + 1) for page in pages]
        bag_counts = [last[0] + 1 for last in last_bags]
        order = _blocks_first([page.tree for page in pages])
        return Batch(
            tree=_forest([page.tree for page in pages], order),
            numbers=torch.from_numpy(np.concatenate([page.numbers for page in pages]))[order],
            tokens=torch.from_numpy(rows),
            bag_sizes=torch.from_numpy(np.diff(np.flatnonzero(rows == 0), append=len(rows))),
            label_of=_shifted([page.label_of for page in pages], bag_counts)[order],
            kind_of=_shifted(last_bags, bag_counts)[order],
        )

    def _shown(self, tokens: Tokens) -> np.ndarray:
        chance = self._rng.random
        rows = rows_in(self._known, tokens)
        shown = chance(len(self._known)) > TOKEN_DROPOUT
        shown = shown & (chance() > WITHOUT_CLASSES) | self._is_tag
        if chance() < WITHOUT_LANDMARKS:
            rows = self._without_landmarks[rows]
            shown &= ~self._is_tag | (chance(len(shown)) > TAG_DROPOUT)
        shown[0] = True
        return rows[shown[rows]]


def _blocks_first(trees: list[Tree]) -> torch.Tensor:
    """An order for the nodes of several trees in which, as in one, the blocks lead."""
    is_range = np.concatenate([np.arange(len(tree.start)) >= len(tree.sizes) for tree in trees])
    return torch.from_numpy(np.argsort(is_range, kind="stable"))


def _forest(trees: list[Tree], order: torch.Tensor) -> Tree:
    def joined(name: str, counts: list[int]) -> torch.Tensor:
        return _shifted([getattr(tree, name) for tree in trees], counts)

    nodes, blocks = [len(tree.start) for tree in trees], [len(tree.sizes) for tree in trees]
    moved = order.argsort()
    return Tree(
        **{name: joined(name, blocks)[order] for name in ("start", "end")},
        **{n: moved[joined(n, nodes)[order]] for n in ("parent", "previous", "next", "root")},
        look=joined("look", blocks),
        sizes=joined("sizes", [0] * len(trees)),
    )


def _shifted(arrays: list[np.ndarray], counts: list[int]) -> torch.Tensor:
    offsets = np.cumsum([0, *counts[:-1]]).tolist()
    return torch.from_numpy(np.concatenate([a + o for a, o in zip(arrays, offsets, strict=True)]))
