"""Finds a page's reference text, or its snippets, among its blocks."""

from collections import defaultdict
from itertools import accumulate

import numpy as np

from benchmarks.quality.extraction_measures import words

SEED_WORDS = 3
MOST_SEED_USES = 20


def align(texts: list[str], reference: str) -> np.ndarray:
    """The share of each block's words that the reference took from it.

    Each word of the reference is credited once, so that a heading's copy in a table of contents
    gets nothing. The longest shared passages are matched first; short lines go last, each to the
    equal block that lies nearest to the text around it.
    """
    blocks = [words(text) for text in texts]
    lines = [words(line) for line in reference.splitlines()]
    page = [word for block in blocks for word in block]
    wanted = [word for line in lines for word in line]
    source = np.full(len(wanted), -1)
    taken = np.zeros(len(page), dtype=bool)
    for length, at, start in sorted(_shared_passages(page, wanted), key=lambda m: (-m[0], m[1])):
        free = (source[start : start + length] < 0) & ~taken[at : at + length]
        if free.sum() >= SEED_WORDS:
            source[start : start + length][free] = np.arange(at, at + length)[free]
            taken[at : at + length] |= free

    bounds = [0, *accumulate(map(len, blocks))]
    starts_of = defaultdict(list)
    for block, at in zip(blocks, bounds, strict=False):
        starts_of[tuple(block)].append(at)
    for line, start in zip(lines, accumulate(map(len, lines), initial=0), strict=False):
        if not line or (source[start : start + len(line)] >= 0).any():
            continue
        if free := [at for at in starts_of[tuple(line)] if not taken[at]]:
            placed = np.flatnonzero(source >= 0)
            near = source[placed[np.abs(placed - start).argmin()]] if len(placed) else 0
            at = min(free, key=lambda at: abs(at - near))
            source[start : start + len(line)] = np.arange(at, at + len(line))
            taken[at : at + len(line)] = True
    totals = np.concatenate([[0], taken.cumsum()])
    return np.diff(totals[bounds]) / np.maximum(np.diff(bounds), 1)


def _shared_passages(page: list[str], wanted: list[str]) -> list[tuple[int, int, int]]:
    """The length, place in `page` and place in `wanted` of each longest common stretch."""
    seeds = defaultdict(list)
    for at in range(len(page) - SEED_WORDS + 1):
        seeds[tuple(page[at : at + SEED_WORDS])].append(at)
    passages = []
    for start in range(len(wanted) - SEED_WORDS + 1):
        for at in seeds.get(tuple(wanted[start : start + SEED_WORDS]), [])[:MOST_SEED_USES]:
            if at and start and page[at - 1] == wanted[start - 1]:
                continue
            length, longest = SEED_WORDS, min(len(page) - at, len(wanted) - start)
            while length < longest and page[at + length] == wanted[start + length]:
                length += 1
            passages.append((length, at, start))
    return passages


def find_snippets(texts: list[str], snippets: list[str]) -> list[list[int]]:
    """For each snippet, the blocks that hold it."""
    flat = (" ".join(snippet.split()) for snippet in snippets)
    return [[index for index, text in enumerate(texts) if snippet in text] for snippet in flat]
