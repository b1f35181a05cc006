"""Decides which blocks of a page are its content. `training/` makes the weights."""

from collections.abc import Mapping
from functools import cache
from math import exp
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from web_tools.extraction.html.choose.features import Features
from web_tools.extraction.html.choose.network import GraphNetwork
from web_tools.extraction.html.choose.tokens import Tokens, rows_in
from web_tools.extraction.html.choose.tree import Floats

WEIGHTS = Path(__file__).with_name("weights.npz")
KINDS = ("article", "collection", "documentation", "forum", "listing", "product", "service")


class Verdict(NamedTuple):
    """Each block's log-odds of being content, and the chance of each of `KINDS` of page."""

    log_odds: Floats
    kind: dict[str, float]


class Classifier:
    """The network with its vocabulary."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        weights = {name: array.astype(np.float32) for name, array in arrays.items()}
        self._network = GraphNetwork(weights)
        # With a 1 after each, a sum of vectors also counts them.
        self._vectors = np.insert(weights["tokens"], weights["tokens"].shape[1], 1, axis=1)
        self._vocabulary = arrays["vocabulary"]

    def judge(self, features: Features) -> Verdict:
        """What the network makes of a page."""
        bags, nodes = self._embed(features.labels), features.label_of
        tokens = [bags.take(nodes, 0), bags[-1:].repeat(len(nodes), 0)]
        outputs = self._network.verdicts(features.tree, features.numbers, tokens)[-1]
        # The other outputs are the logits of each kind of page.
        logits = (np.add.reduce(outputs) / len(outputs)).tolist()[1:]
        top = max(logits)
        odds = [exp(logit - top) for logit in logits]
        total = sum(odds)
        chances = {kind: each / total for kind, each in zip(KINDS, odds, strict=True)}
        return Verdict(outputs[:, 0], chances)

    def _embed(self, tokens: Tokens) -> Floats:
        """A vector for each bag of tokens. Row 0 is the token that opens a bag."""
        rows = rows_in(self._vocabulary, tokens)
        sums = np.add.reduceat(self._vectors.take(rows, 0), (rows == 0).nonzero()[0])
        return np.asarray(sums[:, :-1] / np.sqrt(sums[:, -1:]))


@cache
def shipped() -> Classifier:
    """The classifier in the package, loaded on first use."""
    with np.load(WEIGHTS) as arrays:
        return Classifier(dict(arrays))
