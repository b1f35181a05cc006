"""Answers a query from parsed pages: as one excerpt, or as their best passages."""

from collections.abc import Sequence
from typing import NamedTuple

from web_tools._common.text import clip
from web_tools.reading.cutting import Cutter
from web_tools.reading.excerpt import Excerpt, ExcerptWriter, Passage
from web_tools.reading.index import Index
from web_tools.reading.layout import Layout
from web_tools.reading.reranking import Reranker, approved, judge, shifts
from web_tools.reading.scoring import Match, match_pages, score
from web_tools.reading.sections import Sections, write_outline

_NO_MATCH = "[Nothing on this page matches the query.{}]"
_OUTLINE_FOLLOWS = " These are its headings, by offset."
_START_FOLLOWS = " This is its start."
_ABSENT = "[Words not on this page: {}.]\n\n"
_ABSENT_CHARS = 100
_HALF = 0.5
_OUTLINE_CHARS = 800
_START_CHARS = 400
_WEAK_MATCH_CHARS = 1200
_FEWEST_HEADINGS = 2
# Where no word matches, we have no order to offer, so the reranker sees more.
_RERANKED, _RERANKED_ON_A_MISS = 20, 50
_APPROVED_ODDS = 12.0
_MOST_PARTS = 50
_LONGEST_HEADER = 2000


class Source(NamedTuple):
    """A text that is not blank, parsed and indexed."""

    layout: Layout
    sections: Sections
    page: Index

    def passage(self, passage: int, odds: float) -> Passage:
        pieces = self.page.pieces.passage_range(passage)
        start, end = (self.page.pieces.edges[edge] for edge in (pieces.start, pieces.stop))
        text = Cutter(self.layout, _LONGEST_HEADER).render(start, end).rstrip()
        return Passage(text, self.sections.path_at(end - 1), score(odds), start)


def whole_excerpt(source: Source, query: str) -> Excerpt:
    [match] = match_pages([source.page], query)
    text = source.layout.text
    return Excerpt(text, ((0, len(text)),), match.is_miss, match.strength)


def best_excerpt(source: Source, query: str, limit: int, reranker: Reranker | None) -> Excerpt:
    """The parts that are worth reading, in at most `limit` characters."""
    [match] = _matches([source], query, reranker, _RERANKED)
    if match.is_miss:
        return Excerpt(_miss(source, limit), (), True, 0.0)
    note = ""
    if match.is_weak:
        limit = min(limit, _WEAK_MATCH_CHARS)
    if match.absent and match.strength <= _HALF:
        note = _ABSENT.format(clip(", ".join(match.absent), _ABSENT_CHARS))
        note = note if 3 * len(note) <= limit else ""
    limit -= len(note)
    best_first = match.worth_reading()
    text, ranges = ExcerptWriter(source.layout, source.page.pieces, limit).write(best_first)
    if not text:
        text, ranges = _best_part(source, int(match.odds.argmax()), query, limit)
    return Excerpt(note + text, ranges, False, match.strength)


def best_passages(
    sources: Sequence[Source], query: str, limit: int, reranker: Reranker | None
) -> list[tuple[int, Passage]]:
    """Up to `limit` passages, best first, each with its source's index."""
    matches = _matches(sources, query, reranker, max(2 * limit, _RERANKED))
    best = _best(matches, limit)
    return [(at, sources[at].passage(passage, odds)) for odds, at, passage in best]


def _matches(
    sources: Sequence[Source], query: str, reranker: Reranker | None, reranked: int
) -> list[Match]:
    matches = match_pages([source.page for source in sources], query)
    if reranker is None:
        return matches
    is_miss = all(match.is_miss for match in matches)
    # It also sees passages that share no word with the query: it may know synonyms.
    best = _best(matches, max(reranked, _RERANKED_ON_A_MISS * is_miss), all_bear=True)
    passages = [sources[at].passage(passage, odds) for odds, at, passage in best]
    texts = [f"{' > '.join(each.headings)}\n\n{each.text}".lstrip() for each in passages]
    scores = judge(reranker, query, texts)
    if is_miss:
        moves = {at: _APPROVED_ODDS / (1 + place / 10) for place, at in enumerate(approved(scores))}
    else:
        moves = dict(enumerate(shifts([odds for odds, _, _ in best], scores)))
    for candidate, move in moves.items():
        _, at, passage = best[candidate]
        matches[at].shift(passage, move)
    return matches


def _best(
    matches: Sequence[Match], most: int, *, all_bear: bool = False
) -> list[tuple[float, int, int]]:
    """Up to `most` of (log odds, source, passage), best first."""
    found = [
        (odds, at, passage)
        for at, match in enumerate(matches)
        for odds, passage in match.best_passages(most, all_bear=all_bear)
    ]
    return sorted(found, key=lambda each: (-each[0], each[2]))[:most]


def _miss(source: Source, limit: int) -> str:
    """Says that nothing matches, and shows what the page is about, to help with the next query."""
    outline = source.sections.outline()
    has_outline = len(outline) >= _FEWEST_HEADINGS
    note = _NO_MATCH.format(_OUTLINE_FOLLOWS if has_outline else _START_FOLLOWS) + "\n\n"
    if (room := limit - len(note)) <= 0:
        shown = ""
    elif has_outline:
        shown = write_outline(outline, min(room, _OUTLINE_CHARS))
    else:
        cutter = Cutter(source.layout, min(room, _START_CHARS))
        shown = cutter.take(0, len(source.layout.text))[0].rstrip()
    return note + shown if shown else _NO_MATCH.format("")[:limit]


def _best_part(
    source: Source, piece: int, query: str, limit: int
) -> tuple[str, tuple[tuple[int, int]]]:
    """For a budget too small for the best piece and its headings: its best part alone."""
    start, stop = source.page.pieces.edges[piece : piece + 2]
    cutter = Cutter(source.layout, limit)
    parts: list[tuple[str, tuple[tuple[int, int]]]] = []
    while start < stop and len(parts) < _MOST_PARTS:
        text, end = cutter.take(start, stop)
        if text.strip():
            parts.append((text.strip(), ((start, end),)))
        start = end
    if not parts:
        return "", ((stop, stop),)
    best = _best(match_pages([Index(Layout(text)) for text, _ in parts], query), 1)
    return parts[best[0][1] if best else 0]
