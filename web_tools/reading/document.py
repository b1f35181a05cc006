"""A Markdown text, read by offset, by query or in chunks."""

from __future__ import annotations

import os
from _thread import RLock  # gevent does not patch it; its own locks keep to one thread
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import TYPE_CHECKING, Any, TypeVar

from web_tools._common.checks import check_count
from web_tools.errors import InvalidRequestError
from web_tools.reading.anchors import Anchors
from web_tools.reading.chunks import Chunk, Chunker
from web_tools.reading.cutting import Cutter
from web_tools.reading.excerpt import Excerpt, ExcerptWriter
from web_tools.reading.layout import Layout
from web_tools.reading.reranking import Reranker, rerank
from web_tools.reading.sections import Heading, Sections

if TYPE_CHECKING:
    from web_tools.reading.index import Index, Scores

T = TypeVar("T")

NO_MATCH = "[Nothing on this page matches the query. This is its start.]\n\n"
# Pieces that score under this share of the best are not worth their tokens.
_WEAKEST_SHARE = 0.1
_RERANKED_PASSAGES = 50
_CHARS_PER_CANDIDATE = 250
_LONGEST_HEADER = 2000


@dataclass(frozen=True, slots=True)
class Window:
    """The source from `start` to `end`, as `text` with any split fence or table made whole."""

    text: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Passage:
    """A paragraph or so that bears on a query.

    Attributes:
        text: Markdown that is valid on its own.
        headings: The headings that it stands under, outermost first.
        score: How well it matches, from 0 to 1.
        start: Its offset in the page's Markdown.
    """

    text: str
    headings: tuple[str, ...]
    score: float
    start: int


class Document:
    """Markdown that is parsed and indexed once, on first need. Threads may share it.

    `anchors` are the page's own ids, each with its offset in `markdown`. Every heading path
    starts with `title`, if one is given.
    """

    def __init__(
        self, markdown: str, anchors: Mapping[str, int] | None = None, title: str | None = None
    ) -> None:
        self._title = title
        self.markdown = markdown
        self._ids = anchors or {}
        self._locks: dict[int, RLock] = {}  # by process: a fork may inherit one held
        self._parts: dict[str, Any] = {}

    def __reduce__(self) -> tuple[type[Document], tuple[object, ...]]:
        return Document, (self.markdown, self._ids, self._title)

    @property
    def outline(self) -> Sequence[Heading]:
        """The headings, in order."""
        return self._sections.outline

    def anchor_at(self, offset: int) -> str | None:
        """The id of the section or definition that `offset` is in, or `page=7` in a PDF."""
        return self._anchors.at(offset, self._sections.starts_at(offset))

    def offset_of(self, fragment: str) -> int | None:
        """Where a URL's fragment, without its `#`, opens this text. None if it names no place."""
        return self._anchors.find(fragment, ((each.text, each.offset) for each in self.outline))

    def by_anchor(self, start: int, end: int) -> list[tuple[str | None, str]]:
        """The text from `start` to `end`, in one part for each `anchor_at` that it passes."""
        edges = [start, *self._anchors.places_between(start, end), end]
        parts = []
        for anchor, group in groupby(pairwise(edges), key=lambda part: self.anchor_at(part[0])):
            ranges = list(group)
            if text := self.markdown[ranges[0][0] : ranges[-1][1]].strip():
                parts.append((anchor, text))
        return parts

    def section_end(self, offset: int) -> int:
        """Where the section, definition or PDF page that `offset` is in ends."""
        end = self._sections.end_at(offset) or len(self.markdown)
        is_start = offset in self._sections.starts_at(offset)
        return self._anchors.end_at(offset, end, starts_section=is_start)

    def window(self, offset: int = 0, max_chars: int = 12_000, stop: int | None = None) -> Window:
        """At most `max_chars` from `offset`, cut between blocks. Go on from the result's `end`.

        It goes no further than `stop`. An offset outside the text is taken as its nearer end.
        """
        size = len(self.markdown[:stop]) if stop is not None else len(self.markdown)
        start = min(max(offset, 0), size)
        if size - start <= check_count("max_chars", max_chars) and start in (0, size):
            return Window(self.markdown[start:size], start, size)
        text, end = Cutter(self._layout, max_chars).take(start, size)
        return Window(text, start, end)

    def focus(self, query: str, max_chars: int = 2000, reranker: Reranker | None = None) -> str:
        """The parts that best answer `query`, in page order under their headings, gaps marked.

        A page that fits in `max_chars` comes whole. If nothing matches, the text says so and
        gives the page's start.
        """
        _check_query(query)
        if len(self.markdown) <= check_count("max_chars", max_chars):
            return self.markdown
        return self.excerpt(query, max_chars, reranker).text

    def excerpt(
        self, query: str, max_chars: int = 2000, reranker: Reranker | None = None
    ) -> Excerpt:
        """The text of `focus`, with the ranges that it shows and how well it matches."""
        from web_tools.reading.index import strength

        _check_query(query)
        size = len(self.markdown)
        fits = size <= check_count("max_chars", max_chars)
        best_first = self._best_pieces(query, max_chars, None if fits else reranker)
        best = strength(self._index, query) if best_first else 0.0
        if fits:
            return Excerpt(self.markdown, ((0, size),), not best_first, best)
        if not best_first:
            room = max_chars - len(NO_MATCH)
            text = NO_MATCH + self.window(0, room).text if room > 0 else NO_MATCH[:max_chars]
            return Excerpt(text, (), True, best)
        text, ranges = ExcerptWriter(self._layout, self._index.pieces, max_chars).write(best_first)
        if not text:
            part = self._part_of_piece(best_first[0], query, max_chars)
            text, ranges = part.text, ((part.start, part.end),)
        return Excerpt(text, ranges, False, best)

    def passages(
        self, query: str, limit: int = 5, reranker: Reranker | None = None
    ) -> list[Passage]:
        """Up to `limit` passages that bear on `query`, best first; none if nothing matches."""
        return [passage for _, passage in rank(query, [self], limit, reranker)]

    def chunks(
        self, max_chars: int = 1500, length: Callable[[str], int] = len, overlap: int = 0
    ) -> list[Chunk]:
        """The whole text, split at headings and terms, and then between blocks.

        Args:
            max_chars: The largest chunk, as measured by `length`.
            length: Measures a text. To size chunks in tokens, pass a function that counts them.
            overlap: Where a section is split, how much of one chunk the next may repeat.
        """
        if not callable(length) or not hasattr(length("a"), "__index__"):
            raise InvalidRequestError(
                "length must be a function from a text to its size as an int, such as "
                "`lambda text: len(tokenizer.encode(text))`."
            )
        limit = check_count("max_chars", max_chars)
        if type(overlap) is not int or not 0 <= overlap <= limit // 2:
            raise InvalidRequestError(
                f"overlap must be an int from 0 to half the chunk's size ({limit // 2}), "
                f"not {overlap!r:.40}."
            )
        return Chunker(self._layout, self._sections, limit, length, overlap).chunks(self.anchor_at)

    @property
    def _layout(self) -> Layout:
        return self._once("layout", lambda: Layout(self.markdown))

    @property
    def _sections(self) -> Sections:
        return self._once("sections", lambda: Sections(self._layout, self._title))

    @property
    def _anchors(self) -> Anchors:
        return self._once("anchors", lambda: Anchors(self._layout, self._ids))

    @property
    def _index(self) -> Index:
        from web_tools.reading.index import Index

        return self._once("index", lambda: Index(self._layout))

    def _once(self, name: str, build: Callable[[], T]) -> T:
        if name not in self._parts:
            with self._locks.setdefault(os.getpid(), RLock()):
                if name not in self._parts:
                    self._parts[name] = build()
        part: T = self._parts[name]
        return part

    def _best_pieces(self, query: str, most: int, reranker: Reranker | None) -> list[int]:
        if not self.markdown.strip():
            return []
        [scores] = _score([self], query)
        if reranker is None:
            return _best_first(scores, most, above=scores.max() * _WEAKEST_SHARE)
        passages = max(_RERANKED_PASSAGES, most // _CHARS_PER_CANDIDATE)
        return [
            piece
            for _, passage, _ in _best_passages(query, [self], [scores], passages, reranker)
            for piece in sorted(self._index.pieces.passage_range(passage), key=lambda p: -scores[p])
        ]

    def _part_of_piece(self, piece: int, query: str, max_chars: int) -> Window:
        """For a budget too small for the best piece and its headings: its best part alone."""
        start, stop = self._index.pieces.edges[piece : piece + 2]
        cutter = Cutter(self._layout, max_chars)
        parts = []
        while start < stop:
            text, end = cutter.take(start, stop)
            parts.append(Window(text.strip(), start, end))
            start = end
        best = rank(query, [Document(part.text) for part in parts[:_RERANKED_PASSAGES]], 1)
        return parts[best[0][0] if best else 0]

    def _passage(self, passage: int, score: float) -> Passage:
        pieces = self._index.pieces.passage_range(passage)
        start, end = (self._index.pieces.edges[edge] for edge in (pieces.start, pieces.stop))
        text = Cutter(self._layout, _LONGEST_HEADER).render(start, end).rstrip()
        return Passage(text, self._sections.path_at(end - 1), score, start)


def rank(
    query: str, documents: Sequence[Document], limit: int = 5, reranker: Reranker | None = None
) -> list[tuple[int, Passage]]:
    """The best passages of several documents, each with its document's index, on one scale."""
    _check_query(query)
    limit = check_count("limit", limit)
    numbers = [number for number, document in enumerate(documents) if document.markdown.strip()]
    if not numbers:
        return []
    readable = [documents[number] for number in numbers]
    best = _best_passages(query, readable, _score(readable, query), limit, reranker)
    return [(numbers[at], readable[at]._passage(passage, score)) for at, passage, score in best]


def _score(documents: Sequence[Document], query: str) -> list[Scores]:
    from web_tools.reading.index import score_pages

    return score_pages([document._index for document in documents], query)


def _best_passages(
    query: str,
    documents: Sequence[Document],
    piece_scores: Sequence[Scores],
    limit: int,
    reranker: Reranker | None,
) -> list[tuple[int, int, float]]:
    """Up to `limit` of (document, passage, score), best first."""
    # A reranker also sees passages that share no word with the query: it may know synonyms.
    most, above = (max(limit, _RERANKED_PASSAGES), -1) if reranker else (limit, 0)
    found: list[tuple[int, int, float]] = []
    for at, (document, scores) in enumerate(zip(documents, piece_scores, strict=True)):
        best = document._index.best_in_passages(scores)
        found += [(at, passage, float(best[passage])) for passage in _best_first(best, most, above)]
    found = sorted(found, key=lambda item: (-item[2], item[1]))[:most]
    if reranker:
        passages = [documents[at]._passage(passage, score) for at, passage, score in found]
        texts = [f"{' > '.join(each.headings)}\n\n{each.text}".lstrip() for each in passages]
        judged = zip(found, rerank(reranker, query, texts), strict=True)
        found = [(at, passage, score) for (at, passage, _), score in judged if score > 0]
        found.sort(key=lambda item: -item[2])
    return found[:limit]


def _best_first(scores: Scores, most: int, above: float) -> list[int]:
    order = (-scores).argsort(kind="stable")[:most]
    best: list[int] = order[scores[order] > above].tolist()
    return best


def _check_query(query: object) -> None:
    if not isinstance(query, str):
        raise InvalidRequestError(f"query must be a str, not {type(query).__name__}.")
