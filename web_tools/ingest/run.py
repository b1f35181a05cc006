"""A batch or a crawl as its caller holds it: an iterator of outcomes, with a summary."""

from __future__ import annotations

import asyncio
import sys
import time
from collections.abc import AsyncGenerator, AsyncIterable, Callable, Generator, Iterable, Sized
from contextlib import aclosing, closing, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from web_tools._common.plain import to_dataframe
from web_tools._runtime import loop
from web_tools.display.views import ProgressBar, in_notebook
from web_tools.errors import ConfigError, InvalidRequestError
from web_tools.ingest.options import Batch, Crawl
from web_tools.models.outcome import Outcome, Summary

if TYPE_CHECKING:
    from web_tools.engine import Engine
    from web_tools.settings.client import ClientSettings

Urls = str | Iterable[str] | AsyncIterable[str]


@dataclass(frozen=True)
class Job:
    """A run that has been checked but not begun.

    Attributes:
        stream: Gives the outcomes, from the engine, the summary and an async caller's own loop.
        total: How many outcomes there will be, if that is known.
    """

    stream: Callable[[Engine, Summary, asyncio.AbstractEventLoop | None], AsyncGenerator[Outcome]]
    progress: bool | None
    total: int | None = None


def batch_job(plan: ClientSettings, urls: Urls, settings: Batch) -> Job:
    from web_tools.ingest import batch, iterables

    plan.require_fetching()
    if isinstance(urls, bytes) or not isinstance(urls, Iterable | AsyncIterable):
        raise InvalidRequestError(f"urls must be an iterable of URLs, not {type(urls).__name__}.")
    if hasattr(urls, "columns"):  # iterating a table gives the names of its columns
        raise InvalidRequestError('urls is a whole table. Give one column, such as table["url"].')
    source = [urls] if isinstance(urls, str) else urls
    total = len(source) if isinstance(source, Sized) else None

    def stream(
        engine: Engine, _summary: Summary, home: asyncio.AbstractEventLoop | None
    ) -> AsyncGenerator[Outcome]:
        if home and isinstance(source, AsyncIterable):
            given = iterables.from_async_iterable(source, home)
        elif isinstance(source, Iterable):
            given = iterables.from_iterable(source)
        else:
            raise InvalidRequestError("urls is an async iterable. Use afetch_many for it.")
        return batch.fetch_many(engine, given, settings, total)

    return Job(stream, settings.progress, total)


def crawl_job(plan: ClientSettings, url: str, settings: Crawl) -> Job:
    from web_tools.ingest.crawl import crawl

    if (local := plan.local) is None:
        raise ConfigError(f'A crawl needs the "local" fetcher, and {plan.fetch_reason} has none.')
    start = plan.guard.check(url).copy_with(fragment=None)
    return Job(
        lambda engine, summary, _home: crawl(engine, local, start, settings, summary),
        settings.progress,
    )


class _Run:
    def __init__(self) -> None:
        self.summary = Summary()
        self._left = False

    def _check_not_left(self) -> None:
        if self._left and not self.summary.finished:
            raise InvalidRequestError(
                "This run ended when its loop was left. Start another, or step through it with "
                "next() or anext() to take outcomes a few at a time."
            )

    @property
    def _begun(self) -> bool:
        return self._left or self.summary != Summary()

    def _repr_html_(self) -> str | None:
        return self.summary._repr_html_() if self._begun else None

    def __repr__(self) -> str:
        state = self.summary.headlines()[0] if self._begun else "it starts when you loop over it"
        return f"<{type(self).__name__}: {state}>"


class Run(_Run):
    """An iterator of `Outcome`s. Work starts with the first step; leaving the loop ends it.

    Attributes:
        summary: The counts and the failures so far.
    """

    def __init__(self, job: Job, engine: Callable[[], Engine]) -> None:
        super().__init__()
        self._outcomes = _counted(job, engine, self.summary)

    def __next__(self) -> Outcome:
        self._check_not_left()
        return next(self._outcomes)

    def __iter__(self) -> Generator[Outcome]:
        # Not `self`: a generator learns that its loop was left, though the run is still held.
        self._check_not_left()
        with closing(self):
            yield from self._outcomes

    def to_dataframe(self) -> Any:
        """Run to the end, and return a pandas DataFrame with a row for each outcome."""
        return to_dataframe(self)

    def close(self) -> None:
        """Cancel what is under way."""
        self._left = True
        self._outcomes.close()


class AsyncRun(_Run):
    """`Run`, for `async for`."""

    def __init__(self, job: Job, engine: Callable[[], Engine]) -> None:
        super().__init__()
        self._outcomes = _acounted(job, engine, self.summary)

    async def __anext__(self) -> Outcome:
        self._check_not_left()
        return await anext(self._outcomes)

    async def __aiter__(self) -> AsyncGenerator[Outcome]:
        self._check_not_left()
        async with aclosing(self):
            async for outcome in self._outcomes:
                yield outcome

    async def aclose(self) -> None:
        """Cancel what is under way."""
        self._left = True
        await self._outcomes.aclose()


# These two are not methods, so that a run is in no cycle and ends as soon as it is dropped.


def _counted(job: Job, engine: Callable[[], Engine], summary: Summary) -> Generator[Outcome]:
    outcomes = loop.iterate(_on_the_loop(job, engine, summary, None))
    with closing(outcomes), _counting(job, summary) as count:
        yield from map(count, outcomes)


async def _acounted(
    job: Job, engine: Callable[[], Engine], summary: Summary
) -> AsyncGenerator[Outcome]:
    outcomes = loop.aiterate(_on_the_loop(job, engine, summary, asyncio.get_running_loop()))
    async with aclosing(outcomes):
        with _counting(job, summary) as count:
            async for outcome in outcomes:
                yield count(outcome)


async def _on_the_loop(
    job: Job, engine: Callable[[], Engine], summary: Summary, home: asyncio.AbstractEventLoop | None
) -> AsyncGenerator[Outcome]:
    async with aclosing(job.stream(engine(), summary, home)) as outcomes:
        async for outcome in outcomes:
            yield outcome


@contextmanager
def _counting(job: Job, summary: Summary) -> Generator[Callable[[Outcome], Outcome]]:
    """Keeps the summary and the progress bar up to date."""
    started = time.monotonic()
    bar = _bar(job.total) if job.progress or (job.progress is None and _is_watched()) else None

    def count(outcome: Outcome) -> Outcome:
        summary.add(outcome)
        summary.seconds = time.monotonic() - started
        if bar is not None:
            bar.set_postfix_str(f"{summary.failed} failed", refresh=False)
            bar.update()
        return outcome

    try:
        yield count
        summary.finished = True
    finally:
        if bar is not None:
            bar.close()


def _bar(total: int | None) -> Any:
    if in_notebook():
        return ProgressBar(total)
    from tqdm import tqdm

    return tqdm(total=total, unit=" pages", leave=False)


def _is_watched() -> bool:
    return in_notebook() or bool(sys.stderr and sys.stderr.isatty())
