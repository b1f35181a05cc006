"""Describes how each piece of a page matches a query.

An answer often shares few words with the question. So a piece is also described by what stands
around it: its passage, its headings, and the sentences before it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from web_tools.reading.index import Counts, Index, Scores
from web_tools.reading.pieces import NO_PARENT
from web_tools.reading.query import Question

_SATURATION = 1.2  # BM25's k1
_LENGTH_EFFECT = 0.75  # BM25's b
# Fixed, not each page's own average, so that scores compare across pages.
_USUAL_PIECE = 100
_USUAL_PASSAGE = 400
# What a word is worth to a piece from each title above it, and from each piece before it.
_FROM_TITLES = (1.0, 0.7, 0.5)
_FROM_BEFORE = (0.8, 0.64, 0.5)
_NEARBY = np.exp(-np.abs(np.arange(-12, 13)) / 5)
# A word of the page's title goes without saying in the rest of it.
_TOPIC_DISCOUNT = 0.7
_FAINTEST_WORD = 0.2


class Hits(NamedTuple):
    """Where one page has a query's n-grams, its words and its exact strings."""

    page: Index
    in_pieces: Counts
    in_passages: Counts
    words: Scores
    exact: Scores

    @classmethod
    def find(cls, page: Index, query: Question) -> "Hits":
        in_pieces, in_passages = page.count(query)
        return cls(page, in_pieces, in_passages, page.words(query, in_pieces), page.exact(query))


def describe(query: Question, pages: Sequence[Hits]) -> dict[str, Scores]:
    """Each feature, for the pieces of all `pages` in a row. Rarity is counted over all of them.

    "bears" has no weight. It counts the words near a piece that are not mere question words.
    """
    passages = sum(len(hits.page.pieces.passages) for hits in pages)
    holders = sum(np.bincount(hits.in_passages.terms, None, len(query.hashes)) for hits in pages)
    grams = _shares(query.weights * _rarity(np.asarray(holders, np.float64), passages))
    held = np.concatenate([hits.words for hits in pages])
    rarity = _rarity(held.sum(axis=0), len(held))
    words = rarity * [word.weight for word in query.words] * (held.max(axis=0) > _FAINTEST_WORD)
    topic = np.min([hits.words[0] for hits in pages], axis=0)
    keys = words * rarity * (1 - _TOPIC_DISCOUNT * topic)

    meant = np.array([not word.is_filler for word in query.words], np.float64)
    described = [_describe(hits, grams, _shares(words), _shares(keys), meant) for hits in pages]
    features = {name: np.concatenate([each[name] for each in described]) for name in described[0]}
    features["key words"] /= features["key words"].max() or 1
    total = -(features["grams"] + features["passage grams"])
    features["place"] = np.log1p(np.searchsorted(np.sort(total), total)) / 5
    return features


def _describe(
    hits: Hits, grams: Scores, words: Scores, keys: Scores, meant: Scores
) -> dict[str, Scores]:
    page = hits.page
    own = _bm25(hits.in_pieces, grams, page.sizes / _USUAL_PIECE)
    passage_sizes = np.bincount(page.passage_of, page.sizes)
    passages = _bm25(hits.in_passages, grams, passage_sizes / _USUAL_PASSAGE)

    titled, from_titles, above = hits.words, np.zeros(len(own)), page.parents
    for share in _FROM_TITLES:
        if not (shares := share * (above != NO_PARENT)).any():
            break
        titled = np.maximum(titled, hits.words[above] * shares[:, None])
        from_titles += shares**2 * (own + hits.exact)[above]
        above = np.where(above == NO_PARENT, NO_PARENT, page.parents[above])
    so_far = titled.copy()
    for distance, share in enumerate(_FROM_BEFORE, 1):
        shares = share * (page.parents[distance:] == page.parents[:-distance])
        before = hits.words[:-distance] * shares[:, None]
        np.maximum(so_far[distance:], before, out=so_far[distance:])
    nearby = np.convolve(own, _shares(_NEARBY))[len(_NEARBY) // 2 :][: len(own)]
    return {
        "grams": own,
        "exact": hits.exact,
        "key words": titled @ keys,
        "words so far": so_far @ words,
        "passage grams": passages[page.passage_of],
        "title grams": from_titles,
        "lead-in": np.append(0.0, (page.is_lead_in * (hits.words @ words))[:-1]),
        "nearby": np.log(0.01 + nearby),
        "first mention": hits.words / hits.words.cumsum(axis=0).clip(min=1) @ words,
        "length": np.log(5 + page.sizes) / 3,
        "is title": page.is_title.astype(np.float64),
        "bears": so_far @ meant + hits.exact,
    }


def _rarity(holders: Scores, places: int) -> Scores:
    return np.log(1 + (places - holders + 0.5) / (holders + 0.5))


def _shares(weights: Scores) -> Scores:
    return weights / (weights.sum() or 1)


def _bm25(counts: Counts, weights: Scores, lengths: Scores) -> Scores:
    damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * lengths[counts.places])
    gains = weights[counts.terms] * counts.times * (1 + _SATURATION) / (counts.times + damping)
    return np.bincount(counts.places, gains, len(lengths)).astype(np.float64)
