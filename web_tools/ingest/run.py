"""A batch or a crawl as its caller holds it: an iterator of outcomes, with a summary."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncGenerator, AsyncIterable, Callable, Generator, Iterable
from contextlib import aclosing, closing, contextmanager
from dataclasses import dataclass
from typing import Any

from web_tools._common.plain import to_dataframe
from web_tools._runtime import loop
from web_tools.display.progress import progress_bar
from web_tools.errors import InvalidRequestError
from web_tools.models.outcome import Outcome, Summary

Urls = str | Iterable[str] | AsyncIterable[str]


@dataclass(frozen=True)
class RunPlan:
    """A run that has been checked but not begun.

    Attributes:
        stream: Gives the outcomes, from the summary and an async caller's own loop.
        total: How many outcomes there will be, if that is known.
    """

    stream: Callable[[Summary, asyncio.AbstractEventLoop | None], AsyncGenerator[Outcome]]
    progress: bool | None
    total: int | None = None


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

    def __init__(self, plan: RunPlan) -> None:
        super().__init__()
        self._outcomes = _counted(plan, self.summary)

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

    def __init__(self, plan: RunPlan) -> None:
        super().__init__()
        self._outcomes = _acounted(plan, self.summary)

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


def _counted(plan: RunPlan, summary: Summary) -> Generator[Outcome]:
    outcomes = loop.iterate(plan.stream(summary, None))
    with closing(outcomes), _counting(plan, summary) as count:
        yield from map(count, outcomes)


async def _acounted(plan: RunPlan, summary: Summary) -> AsyncGenerator[Outcome]:
    outcomes = loop.aiterate(plan.stream(summary, asyncio.get_running_loop()))
    async with aclosing(outcomes):
        with _counting(plan, summary) as count:
            async for outcome in outcomes:
                yield count(outcome)


@contextmanager
def _counting(plan: RunPlan, summary: Summary) -> Generator[Callable[[Outcome], Outcome]]:
    """Keeps the summary and the progress bar up to date."""
    started = time.monotonic()
    bar = progress_bar(plan.total, plan.progress)

    def count(outcome: Outcome) -> Outcome:
        summary.add(outcome)
        summary.seconds = time.monotonic() - started
        if bar is not None:
            bar.set_postfix_str(summary.progress(), refresh=False)
            bar.update()
        return outcome

    try:
        yield count
        summary.finished = True
    finally:
        if bar is not None:
            bar.close()
