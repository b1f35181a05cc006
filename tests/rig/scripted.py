"""Providers of a user's own making, which do as a test says."""

import asyncio
import time

from web_tools import SearchResult, SearchResults, WebClient
from web_tools.providers import SearchProvider

HANG = 3600.0


def provider(name, *script, hedge_after=None, **settings):
    """A provider that takes one step of `script` a try, and the last for ever.

    A step is an error to raise, a list of URLs or rows, `SearchResults`, or the seconds to take
    over one result. `.queries` and `.times` tell of each try, and `.cancelled` of those cut off.
    """
    steps = list(script) or [0]

    async def search(self, query, http):
        self.queries.append(query)
        self.times.append(time.monotonic())
        step = steps.pop(0) if len(steps) > 1 else steps[0]
        if isinstance(step, int | float):
            try:
                await asyncio.sleep(step)
            except asyncio.CancelledError:
                self.cancelled.append(query)
                raise
            step = [f"https://{name}.example/"]
        if callable(step):
            step = await step()
        if isinstance(step, Exception):
            raise step
        if isinstance(step, list):
            return SearchResults([SearchResult(r) if isinstance(r, str) else r for r in step])
        return step

    facts = {"name": name, "hedge_after": hedge_after, "queries": [], "times": [], "cancelled": []}
    return type(name, (SearchProvider,), facts | {"search": search})(**settings)


def after(seconds, step):
    async def delayed():
        await asyncio.sleep(seconds)
        return step

    return delayed


def outcomes(answer):
    return [attempt.outcome for attempt in answer.attempts]


def client(*chain, **settings):
    return WebClient(search=chain, cache_seconds=0, **settings)


async def together(web, count):
    """The results or the error of each of `count` searches made at once."""
    calls = (web.asearch(f"query {number}") for number in range(count))
    return await asyncio.gather(*calls, return_exceptions=True)
