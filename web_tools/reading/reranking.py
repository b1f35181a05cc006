"""A user's own judgement of passages, put on the 0 to 1 scale."""

import math
from collections.abc import Callable, Sequence

from web_tools.errors import ConfigError

Reranker = Callable[[str, Sequence[str]], Sequence[float]]
"""Given a query and passages, returns a score for each passage; higher is better."""


def rerank(reranker: Reranker, query: str, texts: Sequence[str]) -> list[float]:
    """The reranker's scores, in their own order, squeezed into 0 to 1 if any lies outside it."""
    reply = reranker(query, texts)
    try:
        scores = [float(score) for score in reply]
    except (TypeError, ValueError):
        scores = []
    if len(scores) != len(texts) or not all(map(math.isfinite, scores)):
        raise ConfigError(
            f"The reranker must return one finite number for each of the {len(texts)} passages, "
            f"in their order; it returned {reply!r:.80}."
        )
    if all(0 <= score <= 1 for score in scores):
        return scores
    # Unlike the logistic function, this keeps large scores apart.
    return [0.5 + score / (2 + 2 * abs(score)) for score in scores]
