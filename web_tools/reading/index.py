"""Finds where a query's n-grams, words and exact strings are in a page."""

import re
from collections.abc import Iterator
from itertools import islice
from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from web_tools.reading.layout import Layout
from web_tools.reading.links import mask_targets
from web_tools.reading.pieces import Pieces
from web_tools.reading.query import Question
from web_tools.reading.terms import Hashes, Places, fold, grams

Scores = NDArray[np.float64]

_MOST_EXACT_HITS = 2000
# A piece starts to hold a word at the first share of its n-grams, and holds it whole at the second.
_WORD_BEGINS, _WORD_WHOLE = 0.2, 0.85
_STEM_SHARE, _SHORTEST_STEM = 0.6, 4
_ACRONYM = re.compile(r"\(([A-Z][\w-]{0,8}[A-Z][\w-]{0,6}?)s?\)")
_MOST_ACRONYMS, _MOST_ACRONYMS_ASKED = 200, 4
_LONG_FORM_CHARS = 80
_LONG_FORM_SHARE = 0.6
_LEAD_IN = re.compile(r"[:?：？][* \r]*+\n")
_FILTER_BITS = 16
_SLAB = 250_000  # Characters indexed at a time; the arrays in between take 60 bytes for each.


class Counts(NamedTuple):
    """How often each of a query's terms occurs in each place that has it."""

    places: Places
    terms: Places
    times: Places


class Index:
    """The n-grams of one page, unsorted: scanning them for each query costs less than a sort.

    Its arrays have an item for each piece.

    Attributes:
        sizes: How many n-grams it has.
        is_lead_in: Whether it ends a line with a colon or a question, so that the next answers it.
    """

    def __init__(self, layout: Layout) -> None:
        self._visible = mask_targets(layout, "\0")
        self.pieces = pieces = Pieces(layout, self._visible)
        self.edges = np.array(pieces.edges)
        texts, starts, hashes, owners = zip(*self._read_in_slabs(), strict=True)
        self._folded = "".join(texts) + " "
        self._folded_edges = np.concatenate([*starts, [len(self._folded)]])
        self._hashes, self._owners = np.concatenate(hashes), np.concatenate(owners)
        self._acronyms = self._find_acronyms()
        self.sizes = np.bincount(self._owners, minlength=len(pieces))
        self.passage_of = np.searchsorted(pieces.passages, np.arange(len(pieces)), "right") - 1
        self.parents = np.array(pieces.parents, np.intp)
        self.is_title = np.zeros(len(pieces), np.bool_)
        self.is_title[pieces.titles] = True
        self.is_lead_in = np.zeros(len(pieces), np.bool_)
        self.is_lead_in[self._pieces_with(_LEAD_IN)] = True

    def _read_in_slabs(self) -> Iterator[tuple[str, Places, Hashes, NDArray[np.int32]]]:
        """Folded text, where pieces start in it, n-grams, and the piece that holds each."""
        first = done = 0
        while first < len(self.pieces):
            start = self.edges[first]
            last = int(np.searchsorted(self.edges[:-1], start + _SLAB))
            folded = fold(self._visible[start : self.edges[last]])
            starts = np.searchsorted(folded.offsets, self.edges[first:last] - start)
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
        return _tally(pieces, terms), _tally(self.passage_of[pieces], terms)

    def words(self, query: Question, counts: Counts) -> Scores:
        """A row for each piece, with how fully it holds each of the query's words, from 0 to 1."""
        held = np.zeros((len(self.pieces), len(query.words)))
        for column, word in enumerate(query.words):
            held[:, column] = np.bincount(counts.places, word.shares[counts.terms], len(held))
        held = ((held - _WORD_BEGINS) / (_WORD_WHOLE - _WORD_BEGINS)).clip(0, 1)
        # After "red blood cell (RBC)", the page says only "RBC".
        for acronym, asked in islice(self._spelled_out(query), _MOST_ACRONYMS_ASKED):
            held[self._pieces_with(re.compile(re.escape(acronym)))[:, None], asked] = 1
        return held

    def has_stem(self, word: str) -> bool:
        """A long sentence may hold most of a word's n-grams by chance, in other words.

        Only the Latin script is tested: Arabic and others also change the start of a word.
        """
        stem = word[: max(ceil(len(word) * _STEM_SHARE), _SHORTEST_STEM)]
        return not stem.isascii() or stem in self._folded

    def exact(self, query: Question) -> Scores:
        """For each piece, how much of the query it holds verbatim; common strings count less."""
        total = np.zeros(len(self.pieces))
        searches = [
            (_occurrences(self._folded, phrase), self._folded_edges, weight)
            for phrase, weight in query.phrases.items()
        ]
        if query.literals:
            # U+0130 alone grows when lowered, which would shift the offsets.
            lowered = self._visible.replace("İ", "i").lower()
            for name, weight in query.literals.items():
                searches.append((_literal_ends(lowered, name), self.edges, weight))
        for offsets, edges, weight in searches:
            if found := list(islice(offsets, _MOST_EXACT_HITS)):
                pieces = np.unique(np.searchsorted(edges[:-1], found, "right") - 1)
                total[pieces] += weight * len(pieces) ** -0.5
        return total

    def _spelled_out(self, query: Question) -> Iterator[tuple[str, list[int]]]:
        """Each acronym whose long form is in the query, and which of its words those are."""
        for acronym, long_form in self._acronyms.items():
            asked = [at for at, word in enumerate(query.words) if word.folded in long_form]
            if len(asked) >= max(2, _LONG_FORM_SHARE * len(long_form)):
                yield acronym, asked

    def _find_acronyms(self) -> dict[str, list[str]]:
        """Each that the page gives in brackets, with as many words before it as it has capitals."""
        found: dict[str, list[str]] = {}
        for match in islice(_ACRONYM.finditer(self._visible), _MOST_ACRONYMS):
            if match[1] not in found:
                before = self._visible[max(match.start() - _LONG_FORM_CHARS, 0) : match.start()]
                capitals = sum(letter.isupper() or letter.isdigit() for letter in match[1])
                found[match[1]] = re.findall(r"[^\W_]+", before.lower())[-capitals:]
        return found

    def _pieces_with(self, pattern: re.Pattern[str]) -> Places:
        offsets = [match.start() for match in pattern.finditer(self._visible)]
        return np.searchsorted(self.edges[1:-1], offsets, "right")


def _tally(places: Places, terms: Places) -> Counts:
    keys, times = np.unique(places << 16 | terms, return_counts=True)
    return Counts(keys >> 16, keys & 0xFFFF, times)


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
