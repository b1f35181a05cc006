"""Scores each piece of a page for a query.

A piece's score is BM25 over its own n-grams, plus that of its passage, its headings and its
neighbours: an answer often shares no word with the question, but stands beside one that does.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from web_tools.reading.layout import Layout
from web_tools.reading.links import mask_targets
from web_tools.reading.pieces import NO_PARENT, Pieces
from web_tools.reading.query import Question
from web_tools.reading.terms import Hashes, Places, fold, grams

Scores = NDArray[np.float64]

_SATURATION = 1.2  # BM25's k1
_LENGTH_EFFECT = 0.75  # BM25's b
# Fixed, not each page's own average, so that scores compare across pages.
_USUAL_PIECE = 100
_USUAL_PASSAGE = 400

_PASSAGE_SHARE = 1.0
_TITLE_SHARE = 0.5
_TITLE_DECAY = 0.5
_TITLE_DEPTH = 3
# What a piece gets from a match this far before it (an answer follows its question) or after it.
_FROM_BEFORE = (0.4, 0.25, 0.15, 0.1)
_FROM_AFTER = (0.2, 0.1)
_EXACT_SHARE = 1.0
_MOST_EXACT_HITS = 2000

# A page matches if a word has this share of its grams in one piece, or a passage of the query.
_WORD_FOUND = 0.6
_QUERY_FOUND = 0.15
_FILTER_BITS = 16
_SLAB = 250_000  # Characters indexed at a time; the arrays in between take 60 bytes for each.


class Counts(NamedTuple):
    """How often each of a query's terms occurs in each place that has it."""

    places: Places
    terms: Places
    times: Places


class Index:
    """The n-grams of one page, unsorted: scanning them for each query costs less than a sort."""

    def __init__(self, layout: Layout) -> None:
        self._visible = mask_targets(layout, "\0")
        self.pieces = pieces = Pieces(layout, self._visible)
        self._edges = np.array(pieces.edges)
        texts, starts, hashes, owners = zip(*self._read_in_slabs(), strict=True)
        self._folded = "".join(texts) + " "
        self._folded_edges = np.concatenate([*starts, [len(self._folded)]])
        self._hashes, self._owners = np.concatenate(hashes), np.concatenate(owners)
        self._sizes = np.bincount(self._owners, minlength=len(pieces))
        self._passage_of = np.searchsorted(pieces.passages, np.arange(len(pieces)), "right") - 1
        self._passage_sizes = np.bincount(self._passage_of, self._sizes)
        self._parents = np.array(pieces.parents, np.intp)

    def _read_in_slabs(self) -> Iterator[tuple[str, Places, Hashes, NDArray[np.int32]]]:
        """Folded text, where pieces start in it, n-grams, and the piece that holds each."""
        first = done = 0
        while first < len(self.pieces):
            start = self._edges[first]
            last = int(np.searchsorted(self._edges[:-1], start + _SLAB))
            folded = fold(self._visible[start : self._edges[last]])
            starts = np.searchsorted(folded.offsets, self._edges[first:last] - start)
            starts[0] = 0
            hashes, places = grams(folded.codes)
            spans = np.diff(starts, append=len(folded.codes))
            owners = np.repeat(np.arange(first, last, dtype=np.int32), spans)[places]
            yield folded.text[:-1], starts + done, hashes, owners
            first, done = last, done + len(folded.codes) - 1

    def count(self, query: Question) -> tuple[Counts, Counts]:
        """The query's n-grams in each piece, and in each passage."""
        wanted = np.zeros(1 << _FILTER_BITS, np.bool_)
        wanted[query.hashes.astype(np.uint16)] = True
        near = np.flatnonzero(wanted.take(self._hashes.astype(np.uint16)))
        hashes = self._hashes[near]
        terms = np.searchsorted(query.hashes, hashes).clip(max=len(query.hashes) - 1)
        found = query.hashes[terms] == hashes
        pieces, terms = self._owners[near[found]].astype(np.intp), terms[found]
        return _tally(pieces, terms), _tally(self._passage_of[pieces], terms)

    def score(self, query: Question, counts: tuple[Counts, Counts], weights: Scores) -> Scores:
        """Each piece's score from 0 to 1, given term `weights` that sum to 1."""
        in_pieces, in_passages = counts
        own = _bm25(in_pieces, weights, self._sizes / _USUAL_PIECE)
        passages = _bm25(in_passages, weights, self._passage_sizes / _USUAL_PASSAGE)
        exact = self._exact(query)
        if not (exact.any() or passages.max() >= _QUERY_FOUND or self._has_word(query, in_pieces)):
            return np.zeros(len(own))
        own += _EXACT_SHARE * exact
        total = own + _PASSAGE_SHARE * passages[self._passage_of]
        total += self._from_neighbours(own) + self._from_titles(own)
        total += _EXACT_SHARE * exact  # Once more, so that no neighbour outranks the match itself.
        return total / (1 + total)

    def best_in_passages(self, scores: Scores) -> Scores:
        return np.maximum.reduceat(scores, self.pieces.passages)

    def _from_neighbours(self, own: Scores) -> Scores:
        best = np.zeros(len(own))
        for distance, share in enumerate(_FROM_BEFORE, 1):
            np.maximum(best[distance:], share * own[:-distance], out=best[distance:])
        for distance, share in enumerate(_FROM_AFTER, 1):
            together = self._passage_of[distance:] == self._passage_of[:-distance]
            np.maximum(best[:-distance], share * own[distance:] * together, out=best[:-distance])
        return best

    def _from_titles(self, own: Scores) -> Scores:
        total = np.zeros(len(own))
        # NO_PARENT indexes the added last item.
        scores, parents = np.append(own, 0.0), np.append(self._parents, NO_PARENT)
        above = self._parents
        for depth in range(_TITLE_DEPTH):
            total += _TITLE_SHARE * _TITLE_DECAY**depth * scores[above]
            above = parents[above]
        return total

    def _exact(self, query: Question) -> Scores:
        """For each piece, how much of the query it holds verbatim; common strings count less."""
        total = np.zeros(len(self.pieces))
        searches = [(_occurrences(self._folded, p), self._folded_edges) for p in query.phrases]
        if query.literals:
            # U+0130 alone grows when lowered, which would shift the offsets.
            lowered = self._visible.replace("İ", "i").lower()
            searches += [(_literal_ends(lowered, name), self._edges) for name in query.literals]
        for offsets, edges in searches:
            if found := list(islice(offsets, _MOST_EXACT_HITS)):
                pieces = np.unique(np.searchsorted(edges[:-1], found, "right") - 1)
                total[pieces] += len(pieces) ** -0.5
        return total

    def _has_word(self, query: Question, counts: Counts) -> bool:
        for terms in query.words:
            places = counts.places[np.isin(counts.terms, terms)]
            needed = _WORD_FOUND * len(set(terms.tolist()))
            if len(places) and np.bincount(places).max() >= needed:
                return True
        return False


def score_pages(indexes: Sequence[Index], text: str) -> list[Scores]:
    """The scores of every page's pieces, on one scale. All are 0 where nothing matches."""
    query = Question(text)
    counts = [index.count(query) for index in indexes]
    passages = sum(len(index.pieces.passages) for index in indexes)
    holders = sum(np.bincount(found.terms, minlength=len(query.hashes)) for _, found in counts)
    weights = query.weights * np.log(1 + (passages - holders + 0.5) / (holders + 0.5))
    weights /= weights.sum() or 1
    return [
        index.score(query, found, weights) for index, found in zip(indexes, counts, strict=True)
    ]


def strength(index: Index, text: str) -> float:
    query = Question(text)
    _, found = index.count(query)
    held = np.bincount(found.places, query.weights[found.terms], 1).max()
    return min(float(held / (query.weights.sum() or 1)), 1.0)


def _tally(places: Places, terms: Places) -> Counts:
    keys, times = np.unique(places << 16 | terms, return_counts=True)
    return Counts(keys >> 16, keys & 0xFFFF, times)


def _bm25(counts: Counts, weights: Scores, lengths: Scores) -> Scores:
    damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * lengths[counts.places])
    gains = weights[counts.terms] * counts.times * (1 + _SATURATION) / (counts.times + damping)
    return np.bincount(counts.places, gains, len(lengths)).astype(np.float64)


def _occurrences(text: str, phrase: str) -> Iterator[int]:
    """The offsets of the first and last letters of each occurrence, which may span two pieces."""
    start = text.find(phrase)
    while start >= 0:
        yield start + phrase.startswith(" ")
        start += max(len(phrase) - 1 - phrase.endswith(" "), 0)
        yield start
        start = text.find(phrase, start + 1)


def _literal_ends(text: str, literal: str) -> Iterator[int]:
    escaped = re.escape(literal)
    pattern = rf"{escaped}(?<![a-z0-9_-]{escaped})(?![a-z0-9_]|-\w)"
    return (match.end() - 1 for match in re.finditer(pattern, text))
