"""Pages and chunks as records for an index: what every framework's loader is made of."""

import asyncio
import logging
import uuid
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Generator, Iterator, Sequence
from contextlib import aclosing, closing
from dataclasses import dataclass, field
from typing import Any, Protocol, Unpack

from web_tools._common.checks import UNCHECKED, Count, Settings, reject_unknown
from web_tools._common.text import clip
from web_tools.errors import AllFailedError, ConfigError, InvalidRequestError
from web_tools.ingest.options import Batch, BatchOptions, Crawl, CrawlOptions
from web_tools.ingest.run import AsyncRun, Run, Urls
from web_tools.models.outcome import Outcome, Summary
from web_tools.models.page import Page
from web_tools.net.urls import without_anchor

Metadata = dict[str, str | int]

_TITLE_CHARS = 120
_FIELD_CHARS = 300


class LoadOptions(CrawlOptions, total=False):
    """A loader's keywords: these, and those of `WebClient.fetch_many` or `WebClient.crawl`.

    Attributes:
        crawl: Whether the one URL given is the start of a crawl.
        chunk_size: If given, the documents are chunks of at most this size, not whole pages.
        length: Measures a chunk; in characters by default.
        raise_on_failure: Whether the first URL that fails ends the run with its error.
    """

    crawl: bool
    chunk_size: int | None
    length: Callable[[str], int]
    raise_on_failure: bool


@dataclass(frozen=True)
class Record:
    """A page or a chunk. The same page gives the same `id` and `metadata` in every run."""

    id: str
    text: str
    metadata: Metadata


def to_records(
    page: Page, chunk_size: int | None = None, length: Callable[[str], int] = len
) -> list[Record]:
    """One record for `page`; or, given a `chunk_size`, one for each of its chunks."""
    source = without_anchor(page.url)
    page_id = uuid.uuid5(uuid.NAMESPACE_URL, source)
    about: Metadata = {"source": source} | _known(
        title=page.title and clip(page.title, _TITLE_CHARS),
        author=page.author,
        published=page.published.isoformat() if page.published else None,
        language=page.language,
        content_type=page.content_type,
        notes=" ".join(page.notes) or None,
    )
    if chunk_size is None:
        return [Record(str(page_id), page.markdown, about)]
    return [
        Record(
            str(uuid.uuid5(page_id, str(chunk.index))),
            chunk.text,
            about
            | _known(
                chunk=chunk.index,
                headings=" > ".join(chunk.headings),
                page_number=chunk.page_number,
            ),
        )
        for chunk in page.chunks(chunk_size, length)
    ]


def _known(**fields: str | int | None) -> Metadata:
    return {
        name: clip(value, _FIELD_CHARS) if isinstance(value, str) else value
        for name, value in fields.items()
        if value is not None and value != ""
    }


class Client(Protocol):
    """The part of `WebClient` that loading needs."""

    def fetch_many(self, urls: Any, **options: Unpack[BatchOptions]) -> Run: ...
    def afetch_many(self, urls: Any, **options: Unpack[BatchOptions]) -> AsyncRun: ...
    def crawl(self, url: str, **options: Unpack[CrawlOptions]) -> Run: ...
    def acrawl(self, url: str, **options: Unpack[CrawlOptions]) -> AsyncRun: ...


@dataclass(frozen=True, kw_only=True)
class _Shape(Settings):
    crawl: bool = False
    chunk_size: Count | None = None
    length: Callable[[str], int] = field(default=len, metadata=UNCHECKED)
    raise_on_failure: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.length is not len and not (callable(self.length) and self.chunk_size):
            raise ConfigError("length must be a function of a text, and needs chunk_size.")


class Loading:
    """Turns URLs into records, once for each final URL, and accounts for those that fail.

    Attributes:
        summary: Of the latest run.
    """

    def __init__(self, client: Client, options: LoadOptions, log: logging.Logger) -> None:
        reject_unknown("loader setting", options, LoadOptions.__optional_keys__)
        given: dict[str, Any] = {"links": False, **options}
        own = LoadOptions.__optional_keys__ - CrawlOptions.__optional_keys__
        self._shape = _Shape(**{name: given.pop(name) for name in own.intersection(given)})
        if not self._shape.crawl:
            for name in given.keys() - BatchOptions.__optional_keys__:
                raise ConfigError(f"{name} is a setting of crawls. Add crawl=True.")
        (Crawl if self._shape.crawl else Batch)(**given)
        self._client = client
        self._options = given
        self._log = log
        self._last_urls: object = None
        self.summary = Summary()

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_last_urls": None}

    def records(self, urls: Urls) -> Generator[Record]:
        """The records, as their pages arrive. A run in which every URL failed raises."""
        start = self._client.crawl if self._shape.crawl else self._client.fetch_many
        run = start(self._checked(urls), **self._options)
        self.summary, seen = run.summary, set[str]()
        with closing(run):
            for outcome in run:
                if page := self._new_page(outcome, seen):
                    yield from self._records(page)
        self._conclude(run.summary)

    async def arecords(self, urls: Urls) -> AsyncGenerator[Record]:
        """`records`, for async code."""
        start = self._client.acrawl if self._shape.crawl else self._client.afetch_many
        run = start(self._checked(urls), **self._options)
        self.summary, seen = run.summary, set[str]()
        async with aclosing(run):
            async for outcome in run:
                if not (page := self._new_page(outcome, seen)):
                    continue
                if self._shape.chunk_size:  # a tokenizer may be slow
                    records = await asyncio.to_thread(self._records, page)
                else:
                    records = self._records(page)
                for record in records:
                    yield record
        self._conclude(run.summary)

    def _checked(self, urls: Urls) -> Any:
        # A spent iterator gives nothing, and an index would take that for "every page is gone".
        if isinstance(urls, Iterator | AsyncIterator):
            if urls is self._last_urls:
                raise InvalidRequestError(
                    "These URLs came from an iterator, now spent. Give a list."
                )
            self._last_urls = urls
        if not self._shape.crawl or isinstance(urls, str):
            return urls
        if isinstance(urls, Sequence) and len(urls) == 1:
            return urls[0]
        raise InvalidRequestError("A crawl starts from one URL. Use a loader for each site.")

    def _new_page(self, outcome: Outcome, seen: set[str]) -> Page | None:
        if outcome.error and self._shape.raise_on_failure:
            outcome.error.add_note(f"The URL was {outcome.url}")
            raise outcome.error
        if not outcome.page or (source := without_anchor(outcome.page.url)) in seen:
            return None
        seen.add(source)
        return outcome.page

    def _records(self, page: Page) -> list[Record]:
        return to_records(page, self._shape.chunk_size, self._shape.length)

    def _conclude(self, summary: Summary) -> None:
        if not summary.pages and (summary.failures or summary.skipped):
            error = AllFailedError(f"No URL gave a page. {summary}")
            error.transient = any(f.error and f.error.transient for f in summary.failures)
            raise error
        if summary.failures or not summary.complete:
            self._log.warning("%s", summary)
