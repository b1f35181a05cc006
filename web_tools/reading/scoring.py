"""How likely each piece of a page is to answer a query, and how many are worth reading.

The model is linear in the features, with a softmax over the pieces. `python -m training.focus`
fits its weights.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from web_tools.reading.features import Hits, describe
from web_tools.reading.index import Index, Scores
from web_tools.reading.query import Question

Flags = NDArray[np.bool_]

WEIGHTS = {
    "grams": 0.43,
    "exact": 4.0,
    "key words": 1.43,
    "words so far": 4.14,
    "passage grams": 2.0,
    "title grams": 2.66,
    "lead-in": 2.58,
    "nearby": 1.15,
    "first mention": 1.11,
    "length": 1.21,
    "is title": -1.99,
    "place": -1.18,
}

_NO_ODDS = -8.0  # About what a piece gets that has nothing of the query in or near it.
# How fully a word is held: enough to bear on a piece, not to be called absent, and to be found.
_FAINTEST_WORD, _WORD_HINTED, _WORD_FOUND = 0.1, 0.4, 0.6
_WEAKEST_MATCH = 0.08
# Memory grows with pieces times words. On a huge page, later words count only by their n-grams.
_MOST_CELLS, _FEWEST_WORDS = 2_000_000, 4
# The share of a piece's chance that the next one gets too, and the one before.
_TO_NEXT, _TO_NEXT_FROM_LEAD_IN, _TO_PREVIOUS = 0.07, 0.7, 0.035
# Under 1, because a long piece spares the reader a gap.
_LENGTH_COST = 0.7
# The least worth of a piece that is shown: within the first `_SHORT_REPLY` characters, and later.
_SHORT_REPLY = 2000
_LEAST_WORTH, _LEAST_LATER_WORTH = 1e-6, 5.5e-5
# These spread a passage's log odds over 0 to 1.
_MIDDLE_ODDS, _ODDS_SCALE = 3.0, 5.0


@dataclass
class Match:
    """How one page matches a query.

    Attributes:
        odds: Each piece's log odds of holding the answer.
        bears: Whether each piece's passage has anything to do with the query.
        strength: How much of the query the best passage holds, from 0 to 1.
        absent: The query's words that the page lacks.
        is_weak: Whether those are most of its words.
    """

    page: Index
    odds: Scores
    bears: Flags
    strength: float
    absent: Sequence[str] = ()
    is_weak: bool = False

    @property
    def is_miss(self) -> bool:
        return not self.bears.any()

    def best_passages(self, most: int, *, all_bear: bool = False) -> list[tuple[float, int]]:
        """The best of those that bear on the query, each with the log odds of its best piece."""
        starts = self.page.pieces.passages
        odds = np.maximum.reduceat(self.odds, starts)
        passages = np.flatnonzero(self.bears[starts] | all_bear)
        best = passages[(-odds[passages]).argsort(kind="stable")[:most]]
        return list(zip(odds[best].tolist(), best.tolist(), strict=True))

    def shift(self, passage: int, by: float) -> None:
        """Add to a passage's log odds. One that is raised bears on the query."""
        pieces = self.page.pieces.passage_range(passage)
        self.odds[pieces.start : pieces.stop] += by
        self.bears[pieces.start : pieces.stop] |= by > 0

    def worth_reading(self) -> list[int]:
        """The pieces that are likely enough to repay their length, best first. Not for a miss."""
        page = self.page
        sections = page.parents + 1  # 0 stands for the text above the first title.
        is_near = self.bears | (np.bincount(sections, self.bears & ~page.is_title) > 0)[sections]
        chances = np.exp(self.odds - self.odds[is_near].max()) * is_near
        chances /= chances.sum()
        # An answer may run on, and "For example:" is of no use without the example.
        together = page.parents[1:] == page.parents[:-1]
        onward = np.where(
            (page.is_lead_in | page.is_title)[:-1], _TO_NEXT_FROM_LEAD_IN, _TO_NEXT * together
        )
        worth = chances + np.append(0.0, onward * chances[:-1])
        worth[:-1] += _TO_PREVIOUS * together * chances[1:]
        lengths = np.diff(page.edges)
        worth[page.parents[sections > 0]] = 0  # A title comes with the text under it.
        worth /= (lengths + 5) ** _LENGTH_COST
        order = (-worth).argsort(kind="stable")
        is_early = lengths[order].cumsum() - lengths[order] < _SHORT_REPLY
        # The chances suppose that the page has the answer, which a faint match puts in doubt.
        later = _LEAST_LATER_WORTH / max(self.strength, _WEAKEST_MATCH) ** 2
        least = np.where(is_early, _LEAST_WORTH, later)
        best_first: list[int] = order[worth[order] > least].tolist()
        return best_first


def match_pages(pages: Sequence[Index], text: str) -> list[Match]:
    """How each page matches, with log odds on one scale."""
    query = Question(text)
    del query.words[max(_MOST_CELLS // sum(len(page.pieces) for page in pages), _FEWEST_WORDS) :]
    found = [Hits.find(page, query) for page in pages]
    features = describe(query, found)
    odds = sum(weight * features[name] for name, weight in WEIGHTS.items())
    bears = features["bears"] > _FAINTEST_WORD
    edges = np.cumsum([len(page.pieces) for page in pages])[:-1]
    parts = zip(found, np.split(odds, edges), np.split(bears, edges), strict=True)
    return [_match(query, *part) for part in parts]


def score(odds: float) -> float:
    """Log odds as a number from 0 to 1."""
    return float(0.5 + np.tanh((odds - _MIDDLE_ODDS) / _ODDS_SCALE / 2) / 2)


def _match(query: Question, hits: Hits, odds: Scores, bears: Flags) -> Match:
    weights = np.array([word.weight for word in query.words])
    has_stem = np.array([hits.page.has_stem(word.folded) for word in query.words], np.bool_)
    best = np.maximum.reduceat(hits.words, hits.page.pieces.passages) * has_stem
    held = best * (best > _WORD_FOUND)
    strength = min(float((held @ weights).max() / (weights.sum() or 1)), 1.0)
    meant = [at for at, word in enumerate(query.words) if not word.is_filler]
    if not (hits.exact.any() or (held[:, meant].any() and strength >= _WEAKEST_MATCH)):
        return Match(hits.page, np.full_like(odds, _NO_ODDS), np.zeros_like(bears), 0.0)
    bears = np.maximum.reduceat(bears, hits.page.pieces.passages)[hits.page.passage_of]
    lacking = (query.words[at] for at in meant if best[:, at].max() < _WORD_HINTED)
    absent = [word.text for word in lacking if word.text]
    return Match(hits.page, odds, bears, strength, absent, 2 * len(absent) > len(meant))
