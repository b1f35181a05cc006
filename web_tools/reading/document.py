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
from web_tools.reading.excerpt import Excerpt, Passage
from web_tools.reading.layout import Layout
from web_tools.reading.reranking import Reranker
from web_tools.reading.sections import Heading, Sections

if TYPE_CHECKING:
    from web_tools.reading.focusing import Source

T = TypeVar("T")

# Up to this size, picking parts would save little.
SHORT_PAGE = 4000


@dataclass(frozen=True, slots=True)
class Window:
    """The source from `start` to `end`, as `text` with any split fence or table made whole."""

    text: str
    start: int
    end: int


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
        return self._once("outline", self._sections.outline)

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

        It stops where the evidence does, so it may be far shorter than `max_chars`. A short page
        comes whole. If nothing matches, the text says so and gives the page's outline.
        """
        _check_query(query)
        if self._comes_whole(max_chars):
            return self.markdown
        return self.excerpt(query, max_chars, reranker).text

    def excerpt(
        self, query: str, max_chars: int = 2000, reranker: Reranker | None = None
    ) -> Excerpt:
        """The text of `focus`, with the ranges that it shows and how well it matches."""
        from web_tools.reading.focusing import best_excerpt, whole_excerpt

        _check_query(query)
        comes_whole = self._comes_whole(max_chars)
        if not self.markdown.strip():
            return Excerpt(self.markdown if comes_whole else "", (), True, 0.0)
        if comes_whole:
            return whole_excerpt(self._source, query)
        return best_excerpt(self._source, query, max_chars, reranker)

    def passages(
        self, query: str, limit: int = 5, reranker: Reranker | None = None
    ) -> list[Passage]:
        """Up to `limit` passages that bear on `query`, best first; none if nothing matches."""
        return [passage for _, passage in rank(query, [self], limit, reranker)]

    def chunks(
        self,
        max_chars: int = 1500,
        length: Callable[[str], int] = len,
        overlap: int = 0,
        *,
        soft_max: int | None = None,
    ) -> list[Chunk]:
        """The whole text, split at headings and terms, and then between blocks.

        Args:
            max_chars: The largest chunk, as measured by `length`.
            length: Measures a text. To size chunks in tokens, pass a function that counts them.
            overlap: Where a section is split, how much of one chunk the next may repeat.
            soft_max: A chunk of this size ends at the next paragraph that can stand alone.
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
        if soft_max is not None:
            check_count("soft_max", soft_max)
        chunker = Chunker(self._layout, self._sections, limit, length, overlap, soft_max)
        return chunker.chunks(self._anchors)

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
    def _source(self) -> Source:
        from web_tools.reading.focusing import Source
        from web_tools.reading.index import Index

        return self._once(
            "source", lambda: Source(self._layout, self._sections, Index(self._layout))
        )

    def _comes_whole(self, max_chars: int) -> bool:
        return len(self.markdown) <= min(check_count("max_chars", max_chars), SHORT_PAGE)

    def _once(self, name: str, build: Callable[[], T]) -> T:
        if name not in self._parts:
            with self._locks.setdefault(os.getpid(), RLock()):
                if name not in self._parts:
                    self._parts[name] = build()
        part: T = self._parts[name]
        return part


def rank(
    query: str, documents: Sequence[Document], limit: int = 5, reranker: Reranker | None = None
) -> list[tuple[int, Passage]]:
    """The best passages of several documents, each with its document's index, on one scale."""
    _check_query(query)
    limit = check_count("limit", limit)
    numbers = [number for number, document in enumerate(documents) if document.markdown.strip()]
    if not numbers:
        return []
    from web_tools.reading.focusing import best_passages

    best = best_passages([documents[number]._source for number in numbers], query, limit, reranker)
    return [(numbers[at], passage) for at, passage in best]


def _check_query(query: object) -> None:
    if not isinstance(query, str):
        raise InvalidRequestError(f"query must be a str, not {type(query).__name__}.")
