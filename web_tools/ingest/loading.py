"""What every framework's loader is made of: URLs to records, or into an index."""

import asyncio
import logging
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Generator, Iterator, Sequence
from contextlib import aclosing, closing
from typing import Any, Protocol, Unpack

from web_tools._common.checks import checked, reject_unknown
from web_tools.errors import AllFailedError, ConfigError, InvalidRequestError
from web_tools.ingest.options import (
    Batch,
    BatchOptions,
    Crawl,
    CrawlOptions,
    Known,
    SyncOptions,
    SyncSettings,
)
from web_tools.ingest.records import Chunking, Record
from web_tools.ingest.run import AsyncRun, Run, Urls
from web_tools.ingest.sync.calls import Caller, run_blocking
from web_tools.ingest.sync.index import Index
from web_tools.models.outcome import Outcome, Summary
from web_tools.models.page import Page
from web_tools.models.sync_report import SyncReport
from web_tools.net.urls import without_anchor

OpenIndex = Callable[[Caller], Index]


class LoadOptions(CrawlOptions, total=False):
    """A loader's keywords: these, and those of `WebClient.fetch_many` or `WebClient.crawl`.

    Attributes:
        crawl: Whether the one URL given is the start of a crawl.
        chunk_size: If given, the documents are chunks of at most this size, not whole pages.
        length: Measures a chunk; in characters by default.
        overlap: Where a section is split, how much of one chunk the next repeats.
        raise_on_failure: Whether the first URL that fails ends the run with its error.
    """

    crawl: bool
    chunk_size: int | None
    length: Callable[[str], int]
    overlap: int
    raise_on_failure: bool


class Client(Protocol):
    """The part of `WebClient` that loading needs."""

    def fetch_many(self, urls: Any, **options: Unpack[BatchOptions]) -> Run: ...
    def afetch_many(self, urls: Any, **options: Unpack[BatchOptions]) -> AsyncRun: ...
    def crawl(self, url: str, **options: Unpack[CrawlOptions]) -> Run: ...
    def acrawl(self, url: str, **options: Unpack[CrawlOptions]) -> AsyncRun: ...


class Loading:
    """Turns URLs into records, once for each final URL, and accounts for those that fail.

    Attributes:
        summary: Of the latest run.
    """

    def __init__(self, client: Client, options: LoadOptions, log: logging.Logger) -> None:
        reject_unknown("loader setting", options, LoadOptions.__optional_keys__)
        given: dict[str, Any] = {"links": False, **options}
        self._is_crawl = checked("crawl", given.pop("crawl", False), bool)
        self._raises = checked("raise_on_failure", given.pop("raise_on_failure", False), bool)
        chunking = given.keys() - CrawlOptions.__optional_keys__
        self._chunking = Chunking(**{name: given.pop(name) for name in chunking})
        if not self._is_crawl:
            for name in given.keys() - BatchOptions.__optional_keys__:
                raise ConfigError(f"{name} is a setting of crawls. Add crawl=True.")
        (Crawl if self._is_crawl else Batch)(**given)
        self._client = client
        self._options = given
        self._log = log
        self._last_urls: object = None
        self.summary = Summary()

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_last_urls": None}

    def records(self, urls: Urls) -> Generator[Record]:
        """The records, as their pages arrive. A run in which every URL failed raises."""
        start = self._client.crawl if self._is_crawl else self._client.fetch_many
        run = start(self._checked(urls), **self._options)
        self.summary, seen = run.summary, set[str]()
        with closing(run):
            for outcome in run:
                if page := self._new_page(outcome, seen):
                    yield from self._chunking.to_load(page)
        self._conclude(run.summary)

    async def arecords(self, urls: Urls) -> AsyncGenerator[Record]:
        """`records`, for async code."""
        start = self._client.acrawl if self._is_crawl else self._client.afetch_many
        run = start(self._checked(urls), **self._options)
        self.summary, seen = run.summary, set[str]()
        async with aclosing(run):
            async for outcome in run:
                if not (page := self._new_page(outcome, seen)):
                    continue
                if self._chunking.chunk_size:  # a tokenizer may be slow
                    records = await asyncio.to_thread(self._chunking.to_load, page)
                else:
                    records = self._chunking.to_load(page)
                for record in records:
                    yield record
        self._conclude(run.summary)

    def sync(self, urls: Urls, open_index: OpenIndex, options: SyncOptions) -> SyncReport:
        """Bring an index in step with the pages."""
        return run_blocking(self._sync(urls, open_index, options, Caller(is_async=False)))

    async def async_sync(
        self, urls: Urls, open_index: OpenIndex, options: SyncOptions
    ) -> SyncReport:
        """`sync`, for async code."""
        return await self._sync(urls, open_index, options, Caller(is_async=True))

    async def _sync(
        self, urls: Urls, open_index: OpenIndex, options: SyncOptions, call: Caller
    ) -> SyncReport:
        from web_tools.ingest.sync.rules import Sync, Target  # it brings in the crawler

        reject_unknown("sync option", options, SyncOptions.__optional_keys__)
        settings = SyncSettings(**options)
        target = Target(open_index(call), self._chunking.to_embed)
        client, given = self._client, self._checked(urls)

        def begin(known: Known) -> Run | AsyncRun:
            run: Run | AsyncRun
            if self._is_crawl:
                more: dict[str, Any] = {**self._options, "known": known}
                run = (client.acrawl if call.is_async else client.crawl)(given, **more)
            else:
                start = client.afetch_many if call.is_async else client.fetch_many
                run = start(given, **self._options)
            self.summary = run.summary
            return run

        sync = Sync(target, given if self._is_crawl else None, settings, call)
        report = await sync.run(begin, self._watch)
        if not report.removed:
            _require_a_page(report.summary)
        if report.doubts or not report.summary.complete:
            self._log.warning("%s", report)
        return report

    def _checked(self, urls: Urls) -> Any:
        # A spent iterator gives nothing, and an index would take that for "every page is gone".
        if isinstance(urls, Iterator | AsyncIterator):
            if urls is self._last_urls:
                raise InvalidRequestError(
                    "These URLs came from an iterator, now spent. Give a list."
                )
            self._last_urls = urls
        if not self._is_crawl or isinstance(urls, str):
            return urls
        if isinstance(urls, Sequence) and len(urls) == 1:
            return urls[0]
        raise InvalidRequestError("A crawl starts from one URL. Use a loader for each site.")

    def _watch(self, outcome: Outcome) -> None:
        if outcome.error and self._raises:
            outcome.error.add_note(f"The URL was {outcome.url}")
            raise outcome.error

    def _new_page(self, outcome: Outcome, seen: set[str]) -> Page | None:
        self._watch(outcome)
        if not outcome.page or (source := without_anchor(outcome.page.url)) in seen:
            return None
        seen.add(source)
        return outcome.page

    def _conclude(self, summary: Summary) -> None:
        _require_a_page(summary)
        if summary.failures or not summary.complete:
            self._log.warning("%s", summary)


def _require_a_page(summary: Summary) -> None:
    if not summary.pages and (summary.failures or summary.skipped):
        error = AllFailedError(f"No URL gave a page. {summary}")
        error.transient = any(f.error and f.error.transient for f in summary.failures)
        raise error
