"""Decides which blocks of a page are its content. `training/` makes the weights."""

from collections.abc import Mapping
from functools import cache
from itertools import repeat
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from web_tools.extraction.html.features import Features, Floats
from web_tools.extraction.html.network import Network

WEIGHTS = Path(__file__).with_name("weights.npz")


class Classifier:
    """The network with its vocabularies."""

    def __init__(self, arrays: Mapping[str, NDArray[np.generic]]) -> None:
        self._weights = {name: array.astype(np.float32) for name, array in arrays.items()}
        self._rows: dict[str, dict[str, int]] = {}
        for kind in ("labels", "words"):
            tokens = arrays[f"{kind}_tokens"].tobytes().decode().split(" ")
            self._rows[kind] = {token: row for row, token in enumerate(tokens)}

    def log_odds(self, features: Features) -> Floats:
        """For each block, the log of the odds that it is content."""
        bags = self._embed("labels", features.labels)
        labels = bags.take(features.label_of, 0)
        openings = np.zeros_like(labels)
        openings[features.tree.leaves] = self._embed("words", features.words)
        tokens = np.concatenate([labels, openings, np.broadcast_to(bags[-1], labels.shape)], 1)
        verdict: Floats = Network(self._weights).log_odds(features.tree, features.numbers, tokens)[
            -1
        ]
        return verdict[:, 0]

    def _embed(self, kind: str, tokens: list[str]) -> Floats:
        """A vector for each bag of tokens. Row 0 is the newline that closes a bag."""
        rows = np.fromiter(map(self._rows[kind].get, tokens, repeat(-1)), np.intp, len(tokens))
        rows = rows[rows >= 0]
        counts = np.diff(np.flatnonzero(rows == 0), prepend=-1)
        sums: Floats = np.add.reduceat(self._weights[kind].take(rows, 0), counts.cumsum() - counts)
        sums /= np.sqrt(counts, dtype=np.float32)[:, None]
        return sums


@cache
def shipped() -> Classifier:
    """The classifier in the package, loaded on first use."""
    with np.load(WEIGHTS) as arrays:
        return Classifier(dict(arrays))
