"""Fits the weights of `focus`: `python -m training.focus --data DIR --manuals DIR`.

It prints them, for `WEIGHTS` in web_tools/reading/scoring.py. It needs only NumPy.
"""

import argparse
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.quality.focus_data import Asked, letters, training_pages
from web_tools.reading.features import Hits, describe
from web_tools.reading.index import Index, Scores
from web_tools.reading.layout import Layout
from web_tools.reading.query import Question
from web_tools.reading.scoring import WEIGHTS

# The questions cannot set these. Few of them quote a phrase or a name with its punctuation, and
# none is in a language whose words change so much that only their n-grams match.
FIXED = {"exact": 4.0, "passage grams": 2.0}
PENALTY = 0.2
STEPS = 15
NAMES = list(WEIGHTS)


class Example(NamedTuple):
    """The features of each piece, and their mean over each run of pieces that holds the answer."""

    pieces: Scores
    answers: Scores


def examples(page: Asked) -> Iterator[Example]:
    index = Index(Layout(page.markdown))
    texts = [letters(page.markdown[start:end]) for start, end in pairwise(index.pieces.edges)]
    whole, ends = "".join(texts), np.cumsum([len(text) for text in texts])
    for question in page.questions:
        found = re.finditer(re.escape(letters(question["answer"])), whole)
        runs = {tuple(np.searchsorted(ends, (m.start(), m.end() - 1), "right")) for m in found}
        if runs:
            query = Question(question["question"])
            features = describe(query, [Hits.find(index, query)])
            pieces = np.stack([features[name] for name in NAMES], axis=1)
            yield Example(pieces, np.array([pieces[a : b + 1].mean(axis=0) for a, b in runs]))


def fit(data: list[Example]) -> dict[str, float]:
    """Newton's method on the likelihood that a softmax over the pieces picks an answer."""
    weights = np.array([FIXED.get(name, 0.0) for name in NAMES])
    free = np.array([name not in FIXED for name in NAMES])
    for _ in range(STEPS):
        gradient, curvature = PENALTY * weights, PENALTY * np.eye(len(NAMES))
        for pieces, answers in data:
            chances = _softmax(pieces @ weights)
            expected = chances @ pieces
            gradient += expected - _softmax(answers @ weights) @ answers
            curvature += (pieces.T * chances) @ pieces - np.outer(expected, expected)
        step = np.linalg.solve(curvature[np.ix_(free, free)], gradient[free])
        weights[free] -= step / max(np.abs(step).max(), 1)  # A full step from afar overshoots.
    return dict(zip(NAMES, weights.round(2).tolist(), strict=True))


def _softmax(odds: Scores) -> Scores:
    chances = np.exp(odds - odds.max())
    return chances / chances.sum()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--manuals", type=Path, required=True)
    arguments = parser.parse_args()
    pages = training_pages(arguments.data, arguments.manuals)
    print(fit([example for page in pages for example in examples(page)]))


if __name__ == "__main__":
    main()
