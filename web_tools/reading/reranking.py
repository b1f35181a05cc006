"""A user's own judgement of passages, weighed with ours."""

import math
from collections.abc import Callable, Sequence

from web_tools.errors import ConfigError

Reranker = Callable[[str, Sequence[str]], Sequence[float]]
"""Given a query and passages, returns a score for each passage; higher is better."""

# Over half, so that it can swap any two passages. Given the whole say, a small model does worse.
_RERANKER_SHARE = 0.55


def judge(reranker: Reranker, query: str, texts: Sequence[str]) -> list[float]:
    """The reranker's scores, checked."""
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
    return scores


def shifts(odds: Sequence[float], scores: Sequence[float]) -> list[float]:
    """What to add to each passage's log odds, which come best first.

    Each moves toward the odds that we gave to the place where the reranker puts it. So the
    reranker's scale does not matter, and one that keeps our order changes nothing.
    """
    moves = [0.0] * len(odds)
    for place, passage in enumerate(_best_first(scores)):
        moves[passage] = _RERANKER_SHARE * (odds[place] - odds[passage])
    return moves


def approved(scores: Sequence[float]) -> list[int]:
    """The passages that the reranker holds to be answers, best first, where no word matches.

    Empty if it only kept our order. Scores from 0 to 1 are read as chances, and others as log odds.
    """
    order = _best_first(scores)
    least = 0.5 if all(0 <= score <= 1 for score in scores) else 0.0
    return [] if order == sorted(order) else [at for at in order if scores[at] > least]


def _best_first(scores: Sequence[float]) -> list[int]:
    return sorted(range(len(scores)), key=lambda at: -scores[at])
