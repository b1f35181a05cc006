"""Hands a run's outcomes over, and keeps track of which the caller has really had."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace

from web_tools.fetch.revalidation import digest
from web_tools.ingest.batch import cancel_all
from web_tools.ingest.pages import Pages
from web_tools.models.outcome import Outcome
from web_tools.models.page import Page

# How long an outcome waits to learn whether it is the last. It never waits behind a ready one.
_SECONDS_TO_LOOK_AHEAD = 0.01


async def deliver(
    outcomes: AsyncGenerator[Outcome], pages: Pages, max_chars: int | None
) -> AsyncGenerator[Outcome]:
    """`outcomes`, read one ahead: `next()` and `zip()` take the last and never ask again.

    A page counts as delivered once the caller asks for the next, since a caller that fails
    on a page has not dealt with it.
    """
    ended, store = False, pages.store

    async def following() -> Outcome | None:
        nonlocal ended
        if outcome := await anext(outcomes, None):
            return outcome
        ended = True
        if store:
            await store.finish()
        return None

    async with aclosing(outcomes):
        upcoming = asyncio.create_task(following())
        try:
            while outcome := await upcoming:
                upcoming = asyncio.create_task(following())
                page = outcome.page.cut(max_chars) if outcome.page else None
                now = _digest_of(page) if store and page else None
                before = store.last_delivered(outcome.url) if store else None
                if store and before and now != before:
                    await store.set_delivered(outcome.url, None)
                await asyncio.wait([upcoming], timeout=_SECONDS_TO_LOOK_AHEAD)
                is_last = ended and not await upcoming
                if store and now and now != before and is_last:
                    await store.set_delivered(outcome.url, now)
                pages.settle()
                if store and pages.may_be_done and not is_last:
                    await store.finish()  # the next page to be stored undoes this
                pages.summary.finished = is_last
                yield replace(outcome, page=page, unchanged=now is not None and now == before)
                if store and now and now != before and not is_last:
                    await store.set_delivered(outcome.url, now)
        finally:
            await (asyncio.wait([upcoming]) if ended else cancel_all(upcoming))


def _digest_of(page: Page) -> str:
    """Of what the page says, and not of its menus or how it was fetched."""
    facts = Outcome(page.url, page).to_dict()
    body = facts.pop("markdown").encode(errors="replace")
    return digest(facts, page.description, body=body)
