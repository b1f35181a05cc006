"""`WebClient`: settings, and the sync and async doors to the same coroutines."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Self, Unpack

from web_tools._common.checks import Count, Whole, check_count, checked, reject_unknown
from web_tools._common.signatures import with_keywords_of
from web_tools._runtime import loop, tracing
from web_tools.client.family import Family
from web_tools.errors import ConfigError, InvalidRequestError
from web_tools.ingest.options import Batch, BatchOptions, Crawl, CrawlOptions
from web_tools.ingest.run import AsyncRun, Run, RunPlan, Urls
from web_tools.models.page import Page
from web_tools.models.request import PageRequest, Query
from web_tools.models.results import SearchResults
from web_tools.reading import Reranker
from web_tools.routing.report import span_attributes
from web_tools.search.read import (
    Filters,
    SourcedPassage,
    attach_passages,
    best_passages,
    check_retrieval,
)
from web_tools.settings.client import ClientSettings

if TYPE_CHECKING:
    from web_tools.client.engine import Engine
    from web_tools.settings.chains import ApiKeys


class SearchOptions(Filters, total=False):
    """The keywords of `WebClient.search`, which explains each."""

    max_results: int
    read: int
    read_chars: int
    reranker: Reranker | None
    fuse: bool
    fresh: bool


class WebClient:
    """Searches and reads the web. It works with no key and no setting.

    Share one client between threads and event loops: it holds the connections, the caches and
    what is known of each provider's health. It can be pickled. Times are in seconds.

    Args:
        search: Providers, by name or instance, in order. Else `WEB_TOOLS_SEARCH`; else SearXNG
            alone, if `SEARXNG_URL` is set; else exa, keenable, duckduckgo, anysearch.
        fetch: Fetchers, likewise. Else `WEB_TOOLS_FETCH`; else local. `[]` turns fetching off.
        allow_networks: Private ranges that fetches may reach, such as `["10.0.0.0/8"]`. Else
            `WEB_TOOLS_ALLOW_NETWORKS`.
        allow_domains: If given, the only domains (with their subdomains) in results and fetches.
        block_domains: Domains kept out of results and fetches.
        language: The language of searches that name none.
        max_paid_calls: The most requests that this client ever sends to providers that charge.
        links: Whether pages keep their link targets.
        images: Whether pages keep their images.
        extractor: `auto` picks the main content, `readability` an article, `full` the whole body.
        select: A CSS selector for the content, in place of `extractor` where it matches.
        drop: A CSS selector for what to leave out of pages.
        ocr: Read scanned PDF pages with Tesseract: True for English, or languages as `"deu+eng"`.
        max_chars: Cuts each page and sets `truncated`. Pages are whole where it is None.
        max_snippet_chars: Cuts each search snippet.
        search_timeout: The time for one try of a provider that has no timeout of its own.
        search_budget: The time for a whole search: 15, or more where the providers need it.
        fetch_timeout: The time for a fetcher that has no timeout of its own.
        hedge: Whether to start the next free provider when one is slower than usual. `all`
            starts one that charges too.
        cache_seconds: How long searches, and pages from services, are reused. 0 keeps nothing.
        network: Another resolver and dialer, beneath the address guard.
    """

    @with_keywords_of(ClientSettings)
    def __init__(self, **settings: Any) -> None:
        reject_unknown("WebClient setting", settings, ClientSettings.keywords())
        self._settings = ClientSettings(**settings)
        self._family = Family()

    def with_options(self, *, api_keys: ApiKeys | None = None, **settings: Any) -> Self:
        """A client for one tenant, which shares this one's connections, pacing and health.

        Cached answers are shared only where keys, cookies and domain lists are the same. A
        tenant's bad key or spent quota starts no cooldown for the others.

        Args:
            api_keys: Keys, or key functions, by provider name. Each provider must be in a chain.
            settings: Those of `WebClient`, except `allow_networks`, `network` and
                `cache_seconds`. This client's domain lists and `max_paid_calls` hold as well.
        """
        derived = object.__new__(type(self))
        vars(derived).update(vars(self), _is_derived=True, _live=None)
        derived._settings = self._settings.derive(api_keys, settings)
        return derived

    @classmethod
    def from_file(cls, path: str | os.PathLike[str], **overrides: Any) -> Self:
        """A client as a TOML file describes it. `overrides` are `WebClient`'s keywords."""
        from web_tools.settings.file import read_config

        return cls(**read_config(path, **overrides).client)

    @property
    def settings(self) -> ClientSettings:
        """The settings in force, with the providers chosen: `searchers` and `fetchers`."""
        return self._settings

    @property
    def can_search(self) -> bool:
        """False where `search=[]` turned searching off."""
        return bool(self._settings.searchers)

    @property
    def can_fetch(self) -> bool:
        """False where `fetch=[]` turned fetching off."""
        return bool(self._settings.fetchers)

    def search(self, query: str, **options: Unpack[SearchOptions]) -> SearchResults:
        """Search the web. Nothing found is an empty result; total failure is a `WebError`.

        Args:
            query: The words to search for.
            max_results: From 1 to 100; 8 by default.
            time_range: `day`, `week`, `month` or `year`.
            include_domains: Only these domains and their subdomains.
            exclude_domains: Not these.
            language: Such as `de` or `pt-BR`.
            region: A two-letter country code.
            safesearch: `off`, `moderate` or `strict`.
            news: Whether to search news.
            read: How many of the top pages to read, for their best `passages`. Where the
                provider sends excerpts, those are used, and the page is not fetched.
            read_chars: The most characters of passages from each page; 2,000 by default.
            reranker: Scores passages, as in `Page.focus`.
            fuse: Whether to ask every provider at once and merge their results.
            fresh: Whether to go past every cache.

        A filter that the provider lacks is named in the result's `ignored_filters`.
        """
        return loop.run(self._search(query, **options))

    async def asearch(self, query: str, **options: Unpack[SearchOptions]) -> SearchResults:
        """`search`, for async code."""
        return await loop.arun(self._search(query, **options))

    def fetch(
        self, url: str, *, max_chars: int | None = None, fresh: bool = False, html: bool = False
    ) -> Page:
        """Read a page, PDF, Office file or feed as Markdown. A 404 is a `Page` with that status.

        Args:
            url: An http(s) URL. Private addresses are refused, outside `allow_networks`.
            max_chars: Cuts the page and sets `truncated`.
            fresh: Whether to go past every cache, a service's included.
            html: Whether to keep `page.html`, which `extract` can read again in another way.
        """
        return loop.run(self._fetch(url, max_chars, fresh, html))

    async def afetch(
        self, url: str, *, max_chars: int | None = None, fresh: bool = False, html: bool = False
    ) -> Page:
        """`fetch`, for async code."""
        return await loop.arun(self._fetch(url, max_chars, fresh, html))

    def fetch_many(self, urls: str | Iterable[str], **options: Unpack[BatchOptions]) -> Run:
        """Fetch many URLs at once: one `Outcome` for each, as they finish, and a `summary`.

        A status other than 2xx is a failure. A 429 or 503 slows its host and is retried.

        Args:
            urls: Any iterable. It is read as the work goes on, on another thread.
            concurrency: The most URLs under way; 64 by default.
            per_host: The most on one host; 6 by default.
            processes: How many extract a large run's pages; about one a core unless set.
            store: A file in which to keep pages, so that a later run resumes or revalidates.
            links: Whether pages keep their link targets, in place of the client's setting.
            select: A CSS selector for the content, in place of the client's.
            drop: A CSS selector for what to leave out, in place of the client's.
            ocr: Whether scanned pages are read, and in which languages, in place of the client's.
            progress: Whether to show a bar; by default, in a terminal or a notebook.
        """
        return Run(self._batch(urls, options))

    def afetch_many(self, urls: Urls, **options: Unpack[BatchOptions]) -> AsyncRun:
        """`fetch_many`, for `async for`. `urls` may be an async iterable."""
        return AsyncRun(self._batch(urls, options))

    def crawl(self, url: str, **options: Unpack[CrawlOptions]) -> Run:
        """Read a site, breadth first: one `Outcome` for each distinct page, and a `summary`.

        Args:
            url: A page, whose site and folder the crawl keeps to; or a sitemap or `llms.txt`.
            include: Patterns such as `/blog/*`, which take the place of the folder.
            exclude: Patterns such as `*.pdf`, to leave out.
            max_depth: The most links to follow from the start. From a sitemap, 0 by default.
            max_pages: 1,000 by default. `summary.limit` says whether it was reached.
            robots: Whether to obey robots.txt and its crawl-delay; True by default.
            sitemaps: Whether to add the pages in the site's sitemaps, unless `max_depth` is set.
            copies: Whether to give print views, source listings and `noindex` pages too.

        The options of `fetch_many` apply too.
        """
        return Run(self._crawl(url, options))

    def acrawl(self, url: str, **options: Unpack[CrawlOptions]) -> AsyncRun:
        """`crawl`, for `async for`."""
        return AsyncRun(self._crawl(url, options))

    def retrieve(
        self,
        query: str,
        *,
        k: int = 4,
        read: int = 3,
        reranker: Reranker | None = None,
        **filters: Unpack[Filters],
    ) -> list[SourcedPassage]:
        """Search, fetch the top `read` pages, and return their `k` best passages, best first.

        The snippet stands in for a page that cannot be read. The filters are those of `search`.
        """
        return loop.run(self._retrieve(query, k, read, reranker, filters))

    async def aretrieve(
        self,
        query: str,
        *,
        k: int = 4,
        read: int = 3,
        reranker: Reranker | None = None,
        **filters: Unpack[Filters],
    ) -> list[SourcedPassage]:
        """`retrieve`, for async code."""
        return await loop.arun(self._retrieve(query, k, read, reranker, filters))

    def close(self) -> None:
        """Close connections and an idle browser. Forgetting to is harmless, as is later use.

        A derived client leaves them open, for the others that share them.
        """
        loop.run(self._close())

    async def aclose(self) -> None:
        """`close`, for async code."""
        await loop.arun(self._close())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    def __getstate__(self) -> dict[str, Any]:
        return {"_settings": self._settings, "_family": Family()}

    def __repr__(self) -> str:
        search, fetch = (
            [p.name for p in c] for c in (self._settings.searchers, self._settings.fetchers)
        )
        return f"WebClient(search={search}, fetch={fetch})"

    _is_derived = False
    _live: Engine | None = None

    @property
    def _engine(self) -> Engine:
        shared = self._family.shared(self._settings)
        if self._live is None or self._live.shared is not shared:
            from web_tools.client.engine import Engine

            self._live = Engine(self._settings, shared)
        return self._live

    async def _search(
        self,
        text: str,
        *,
        read: int = 0,
        read_chars: int = 2000,
        reranker: Reranker | None = None,
        fuse: bool = False,
        fresh: bool = False,
        **fields: Any,
    ) -> SearchResults:
        reject_unknown("option", fields, SearchOptions.__optional_keys__, InvalidRequestError)
        if read := checked("read", read, Whole, InvalidRequestError):
            checked("read_chars", read_chars, Count, InvalidRequestError)
            self._settings.require_fetching()
        given = {name: value for name, value in fields.items() if value is not None}
        given.setdefault("language", self._settings.language)
        query = Query(
            text=text,
            max_snippet_chars=self._settings.max_snippet_chars,
            excerpt_chars=read_chars if read and not fresh else 0,  # an index's copy is not fresh
            **given,
        )
        if not self._settings.searchers:
            raise ConfigError(f"Searching is turned off by {self._settings.search_reason}.")
        call = partial(self._engine.search_chain.search, query, fused=bool(fuse))
        with tracing.span("web_tools.search") as span:
            results = await self._engine.searches.get((query, bool(fuse)), call, fresh=fresh)
            span.set(partial(span_attributes, results))
            if not read:
                return results
            fetch = partial(self._fetch_for_passages, fresh=fresh)
            return await attach_passages(
                fetch, results, count=read, max_chars=read_chars, reranker=reranker
            )

    async def _fetch(self, url: str, max_chars: int | None, fresh: bool, html: bool) -> Page:
        if max_chars is not None:
            check_count("max_chars", max_chars)
        self._settings.require_fetching()
        return await self._page(url, max_chars, fresh, html=html)

    async def _fetch_for_passages(self, url: str, *, fresh: bool = False) -> Page:
        # Link targets would spend the budget of a few passages on addresses.
        return await self._page(url, None, fresh, links=False, images=False)

    async def _page(self, url: str, max_chars: int | None, fresh: bool, **changes: Any) -> Page:
        options = replace(self._settings.extraction, **changes)
        page = await self._engine.pipeline.fetch(PageRequest(url, options, fresh))
        return page.cut(max_chars or self._settings.max_chars)

    def _batch(self, urls: Urls, options: BatchOptions) -> RunPlan:
        from web_tools.ingest.plans import plan_batch

        return plan_batch(self._settings, lambda: self._engine.pipeline, urls, Batch(**options))

    def _crawl(self, url: str, options: CrawlOptions) -> RunPlan:
        from web_tools.ingest.plans import plan_crawl

        return plan_crawl(self._settings, lambda: self._engine.pipeline, url, Crawl(**options))

    async def _retrieve(
        self, query: str, k: int, read: int, reranker: Reranker | None, filters: Filters
    ) -> list[SourcedPassage]:
        check_retrieval(k, read, reranker, filters)
        self._settings.require_fetching()
        results = await self._search(query, max_results=read, **filters)
        return await best_passages(self._fetch_for_passages, results, limit=k, reranker=reranker)

    async def _close(self) -> None:
        if not self._is_derived:
            await self._engine.shared.connections.aclose()
            for fetcher in self._settings.fetchers:
                await fetcher.stop()


def client_or_default(client: object) -> WebClient:
    """The `client` that an adapter was given, or a default one for None."""
    if not isinstance(client, WebClient | None):
        raise ConfigError(f"client must be a WebClient, not {type(client).__name__}.")
    return client or WebClient()
