"""Search and read in one call: the top results' pages, and their passages that answer the query."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated, Any, TypedDict
from uuid import NAMESPACE_URL, uuid5

import msgspec

from web_tools._common.checks import Count, checked, reject_unknown
from web_tools._common.text import clip
from web_tools._runtime.loop import compute
from web_tools.errors import ConfigError, InvalidRequestError, WebError
from web_tools.models.page import Page
from web_tools.models.request import MAX_RESULTS, Query, SafeSearch, TimeRange
from web_tools.models.results import SearchResult, SearchResults
from web_tools.net.http import present
from web_tools.reading import Document, Reranker, deep_link, rank

Fetch = Callable[[str], Awaitable[Page]]

_PARTIAL_MATCH = 0.5


class Filters(TypedDict, total=False):
    """What narrows a search. `WebClient.search` explains each."""

    time_range: TimeRange | None
    include_domains: Sequence[str] | None
    exclude_domains: Sequence[str] | None
    language: str | None
    region: str | None
    safesearch: SafeSearch | None
    news: bool


def check_filters(filters: Mapping[str, Any]) -> None:
    """Fail now, as a setting, on filters that are kept for later searches."""
    reject_unknown("setting", filters, Filters.__optional_keys__)
    try:
        Query(text="any", **present(filters))
    except InvalidRequestError as error:
        raise ConfigError(str(error)) from None


def check_reranker(reranker: object) -> None:
    if reranker is not None and not callable(reranker):
        raise ConfigError("reranker must be a function from a query and texts to scores.")


def check_retrieval(k: int, read: int, reranker: object, filters: Mapping[str, Any]) -> None:
    """Fail now on a retriever's settings, and not at its first query."""
    checked("k", k, Count)
    checked("read", read, Annotated[int, msgspec.Meta(ge=1, le=MAX_RESULTS)])
    check_reranker(reranker)
    check_filters(filters)


@dataclass(frozen=True, kw_only=True)
class SourcedPassage:
    """A passage that bears on a query, and where it is from.

    Attributes:
        score: How well it matches, from 0 to 1.
        headings: The headings that it stands under, outermost first.
        anchor: The id of its section or definition on the page.
        start: Its offset in the page's Markdown; None where it is a search snippet.
        read_error: Why the page could not be read, so that its snippet stands in.
    """

    text: str
    score: float
    url: str
    title: str | None
    headings: tuple[str, ...] = ()
    anchor: str | None = None
    start: int | None = None
    read_error: str | None = None

    @property
    def id(self) -> str:
        """A UUID that is the same whenever this passage of this page is found."""
        return str(uuid5(NAMESPACE_URL, f"{self.url} passage {self.start} {self.text}"))

    @property
    def metadata(self) -> dict[str, str]:
        """Its source, flat and with no empty value, as vector stores want it."""
        facts = {
            "source": self.url,
            "link": deep_link(self.url, self.anchor),
            "title": self.title,
            "headings": " > ".join(self.headings),
            "read_error": self.read_error,
        }
        return {name: fact for name, fact in facts.items() if fact}

    def __repr__(self) -> str:
        return f"<SourcedPassage {self.score:.2f} {clip(self.url, 100)!r} {clip(self.text, 60)!r}>"


async def attach_passages(
    fetch: Fetch,
    results: SearchResults,
    *,
    count: int,
    max_chars: int,
    reranker: Reranker | None,
) -> SearchResults:
    """`results`, with the best passages of each of the first `count` pages."""

    def with_passages(result: SearchResult, page: Page) -> SearchResult:
        found = page.document.excerpt(results.query, max_chars, reranker)
        text, ranges = found.text, found.ranges
        if result.passages and (
            found.is_miss or (found.strength <= _PARTIAL_MATCH and not reranker)
        ):
            # The provider chose these by meaning, and the missing words may be on the page.
            start = page.document.window(0, max_chars)
            text, ranges = start.text.rstrip(), ((0, start.end),)
        return replace(result, passages=text, citations=page.cite(ranges))

    async def attach(result: SearchResult) -> SearchResult:
        if result.passages:  # the provider's excerpts
            page: Page | WebError = Page(url=result.url, markdown=result.passages)
        else:
            page = await _read(fetch, result)
        if isinstance(page, WebError):
            return replace(result, read_error=str(page))
        return await compute(partial(with_passages, result, page), calls_user=reranker is not None)

    read = await asyncio.gather(*map(attach, results[:count]))
    unread = (replace(result, passages=None) for result in results[count:])
    return replace(results, items=(*read, *unread))


async def best_passages(
    fetch: Fetch, results: SearchResults, *, limit: int, reranker: Reranker | None
) -> list[SourcedPassage]:
    """The best passages over all the pages of `results`."""
    pages = await asyncio.gather(*(_read(fetch, result) for result in results))
    # Results that redirect to one page would give each of its passages twice.
    by_url: dict[str, tuple[SearchResult, Page | WebError]] = {}
    for result, page in zip(results, pages, strict=True):
        by_url.setdefault(page.url if isinstance(page, Page) else result.url, (result, page))
    sources = list(by_url.values())
    documents = [
        page.document if isinstance(page, Page) else Document(result.snippet or "")
        for result, page in sources
    ]
    passages = []
    ranking = partial(rank, results.query, documents, limit, reranker)
    for index, passage in await compute(ranking, calls_user=reranker is not None):
        result, page = sources[index]
        found = SourcedPassage(
            text=passage.text, score=passage.score, url=result.url, title=result.title
        )
        if isinstance(page, Page):
            title = page.title or result.title
            found = replace(
                found,
                url=page.url,
                title=title,
                headings=passage.headings,
                anchor=page.document.anchor_at(passage.start),
                start=passage.start,
            )
        else:
            found = replace(found, read_error=str(page))
        passages.append(found)
    return passages


async def _read(fetch: Fetch, result: SearchResult) -> Page | WebError:
    try:
        return (await fetch(result.url)).require_content()
    except WebError as error:
        return error
