"""Finds the close calls that would leave a hole in the content, which no reader could see."""

import re

from web_tools.extraction.html.choose.layout import Blocks, Layout, first, packed
from web_tools.extraction.html.choose.tree import Flags, Floats

_CLOSE_CALL, _FEWEST_ALIKE = 4, 3
_QUESTION = re.compile(r".{10,200}[?？؟]")


def without_gaps(page: Layout, log_odds: Floats, clear: Blocks) -> Blocks:
    """The likely blocks, the replies or products amid them, and the question over an answer."""
    is_kept = log_odds > 0
    kept = packed(is_kept)
    close = packed(log_odds > -_CLOSE_CALL) & -first(kept) & clear & ~(kept | page.repeats)
    if page.declares_thread:  # Later replies are as much the page as the first few.
        kept |= close & _like_many(page, is_kept & page.measures.is_prose) & ~page.links
    if not (close := close & (1 << kept.bit_length()) - 1):
        return kept
    # The more of its like are kept, the less close the call needs to be.
    is_near = log_odds > -_CLOSE_CALL * page.mean_of_alike(is_kept)
    kept |= close & packed(is_near) & _like_many(page, is_kept)
    answered = (kept & page.prose) >> 1
    return kept | page.matching(_QUESTION.fullmatch, close & answered & ~page.links)


def _like_many(page: Layout, flags: Flags) -> Blocks:
    """The blocks that look like several of those whose flag is set."""
    return packed(page.sum_of_alike(flags) >= _FEWEST_ALIKE)
