"""A batch or a crawl, put together: checked at the call, and begun on the loop."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterable, Callable, Iterable, Sized
from contextlib import AsyncExitStack, aclosing
from dataclasses import replace
from functools import partial

from web_tools.errors import ConfigError, InvalidRequestError
from web_tools.extraction.extractors import Extractors
from web_tools.fetch.context import FetchContext
from web_tools.fetch.hosts import Hosts
from web_tools.fetch.pipeline import Pipeline
from web_tools.fetch.revalidation import digest
from web_tools.ingest import iterables
from web_tools.ingest.batch import fetch_many
from web_tools.ingest.delivery import deliver
from web_tools.ingest.options import Batch, Crawl
from web_tools.ingest.pages import Pages, Resources
from web_tools.ingest.run import RunPlan, Urls
from web_tools.models.options import ocr_languages
from web_tools.models.outcome import Outcome, Summary
from web_tools.net.urls import route_of
from web_tools.settings.client import ClientSettings

CallersLoop = asyncio.AbstractEventLoop | None
Producer = Callable[[Resources, CallersLoop], AsyncGenerator[Outcome]]


def plan_batch(
    client: ClientSettings, pipeline: Callable[[], Pipeline], urls: Urls, settings: Batch
) -> RunPlan:
    client.require_fetching()
    if isinstance(urls, bytes) or not isinstance(urls, Iterable | AsyncIterable):
        raise InvalidRequestError(f"urls must be an iterable of URLs, not {type(urls).__name__}.")
    if hasattr(urls, "columns"):  # iterating a table gives the names of its columns
        raise InvalidRequestError('urls is a whole table. Give one column, such as table["url"].')
    given = [urls] if isinstance(urls, str) else urls
    total = len(given) if isinstance(given, Sized) else None

    def producer(run: Resources, home: CallersLoop) -> AsyncGenerator[Outcome]:
        if home and isinstance(given, AsyncIterable):
            source = iterables.from_async_iterable(given, home)
        elif isinstance(given, Iterable):
            source = iterables.from_iterable(given)
        else:
            raise InvalidRequestError("urls is an async iterable. Use afetch_many for it.")
        pages = Pages(run)
        return deliver(fetch_many(pages, source, settings, total), pages, client.max_chars)

    stream = partial(_run, producer, client, pipeline, settings, total or 0)
    return RunPlan(stream, settings.progress, total)


def plan_crawl(
    client: ClientSettings, pipeline: Callable[[], Pipeline], url: str, settings: Crawl
) -> RunPlan:
    from web_tools.ingest.crawl import Crawler  # a batch has no use for its imports

    if not (downloader := next((each for each in client.fetchers if each.downloads), None)):
        raise ConfigError(f'A crawl needs the "local" fetcher, and {client.fetch_reason} has none.')
    start = client.guard.check(url)
    if not (route_of(url) and any(each.renders_here for each in client.fetchers)):
        start = start.copy_with(fragment=None)

    def producer(run: Resources, _home: CallersLoop) -> AsyncGenerator[Outcome]:
        crawler = Crawler(run, start, settings, downloader.identity)
        return deliver(crawler.outcomes(), crawler.pages, client.max_chars)

    return RunPlan(partial(_run, producer, client, pipeline, settings, 0), settings.progress)


async def _run(
    producer: Producer,
    client: ClientSettings,
    pipeline: Callable[[], Pipeline],
    settings: Batch,
    pages_expected: int,
    summary: Summary,
    home: CallersLoop,
) -> AsyncGenerator[Outcome]:
    links = client.links if settings.links is None else settings.links
    options = replace(
        client.extraction,
        links=links,
        select=settings.select or client.select,
        drop=settings.drop or client.drop,
        ocr=ocr_languages(client.ocr if settings.ocr is None else settings.ocr),
        outlinks=isinstance(settings, Crawl),
    )
    async with AsyncExitStack() as stack:
        extractors = Extractors(settings.processes, pages_expected)
        stack.callback(extractors.close)
        if not settings.store:  # With one, there may be nothing new to read.
            extractors.start_early()
        store = None
        if settings.store:
            from web_tools.fetch.store import Store  # most runs have no use for its imports

            rules = digest(client.guard.opened, client.guard.domains, client.fetchers)
            store = Store(settings.store, options=digest(options, *options.ocr), rules=rules)
            stack.push_async_callback(store.aclose)
            await store.open()
        hosts = Hosts(settings.per_host)
        context = FetchContext(
            extractors=extractors, hosts=hosts, in_run=True, revalidates=bool(store)
        )
        run = Resources(pipeline(), context, store, options, summary)
        async with aclosing(producer(run, home)) as delivered:
            async for outcome in delivered:
                yield outcome
