"""One fetcher's requests for one URL: each in its host's slot, each redirect checked."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from dataclasses import replace
from typing import get_args

from web_tools._runtime import progress
from web_tools.errors import InvalidURLError
from web_tools.fetch.context import FetchContext
from web_tools.fetch.hosts import BUSY_STATUSES
from web_tools.fetch.revalidation import Entry, conditional_headers
from web_tools.models.page import Page, Redirect, redirect_kind
from web_tools.models.request import PageRequest, RenderRequest
from web_tools.net.cookies import CookieJar
from web_tools.net.download import Download
from web_tools.net.guard import Guard
from web_tools.net.http import Http
from web_tools.net.urls import as_url
from web_tools.providers import Fetcher
from web_tools.routing.retry import SiteBusyError
from web_tools.routing.turn import Turn


class Visit:
    """Its cookies last as long as it does.

    Attributes:
        url: Where it stands now.
        redirected: How it got there.
    """

    def __init__(
        self,
        request: PageRequest,
        turn: Turn[Fetcher],
        guard: Guard,
        context: FetchContext,
        known: Entry | None = None,
    ) -> None:
        self.url = as_url(request.url)
        self.redirected: Redirect | None = None
        self._request = request
        self._cookies = CookieJar()
        self._turn = turn
        self._guard = guard
        self._context = context
        self._known = known
        self._redirects = 0
        self._replies: list[Download] = []

    async def download(self) -> Page | Download:
        """What the fetcher gives at the end of the redirects from `url`."""
        self._replies = []
        while isinstance(answer := await self._send(), Download):
            self._replies.append(answer)
            if answer.location is None:
                break
            await self.follow(answer.location, redirect_kind(answer.status))
        return answer

    async def render(self) -> Download:
        """What was downloaded last, once its scripts have run."""
        fetcher, context = self._turn.member.provider, self._context
        start = self.url, self.redirected, self._redirects

        @asynccontextmanager
        async def slot() -> AsyncIterator[None]:
            async with context.hosts.get(self.url).rendering, fetcher.render_slot():
                yield

        # Only a run waits for the slot outside its deadline.
        outer, inner = (slot, nullcontext) if context.in_run else (nullcontext, slot)

        async def send(http: Http) -> Download:
            self.url, self.redirected, self._redirects = start  # for a second try
            async with inner():
                request = RenderRequest(
                    replies=self._replies,
                    headers=context.headers,
                    seconds=self._turn.time_left(),
                    follow=self.follow,
                    is_closed=context.is_closed,
                )
                return await fetcher.render(request, http)

        with progress.step("Running the page's scripts"):
            return await self._turn.ask(send, outer)

    async def follow(self, location: str, kind: Redirect) -> None:
        """Move to where a redirect or a refresh points."""
        try:
            self.url = self._guard.check(location, base=self.url)
        except InvalidURLError as error:
            raise InvalidURLError(f"The page redirects to a URL that is refused. {error}") from None
        self._redirects += 1
        self._turn.member.provider.check_redirect(self.url, self._redirects)
        self.redirected = max(self.redirected or kind, kind, key=get_args(Redirect).index)
        if self._context.admit:
            await self._context.admit(self.url, self.redirected)

    async def _send(self) -> Page | Download:
        """One request, with its retries. If the site stays busy, its last reply is the answer."""
        fetcher, host = self._turn.member.provider, self._context.hosts.get(self.url)
        headers = {**self._context.headers, **conditional_headers(self._known, str(self.url))}
        request = replace(self._request, url=str(self.url), headers=headers, cookies=self._cookies)
        refusals: list[Download] = []

        async def send(http: Http) -> Page | Download:
            if fetcher.runs_here:
                host.require_open()
            answer = await fetcher.fetch(request, http)
            if self._context.is_probe:
                return answer
            if isinstance(answer, Download) and answer.status in BUSY_STATUSES:
                refusals.append(answer)
                wait = host.refused(answer.retry_after, len(refusals))
                raise SiteBusyError("The site is busy.", status=answer.status, retry_after=wait)
            if fetcher.runs_here:
                host.answered()
            return answer

        def slot() -> AbstractAsyncContextManager[None]:
            # In a single call, a service need not sit out a pause that the site asked of us.
            if not (fetcher.runs_here or self._context.in_run):
                return nullcontext()
            return host.retry_slot() if refusals else host.slot()

        try:
            return await self._turn.ask(send, slot)
        except SiteBusyError:
            if not refusals:
                raise
            return refusals[-1]
