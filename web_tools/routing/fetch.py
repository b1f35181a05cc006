"""One fetch over a chain of fetchers: a page that one cannot read goes to the next."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from web_tools.errors import (
    AddressRefusedError,
    BadReplyError,
    DeadlineError,
    InvalidURLError,
    NetworkError,
    PageError,
    RefusedError,
    TooLargeError,
    TooManyRedirectsError,
    WebError,
)
from web_tools.net.connections import Connections
from web_tools.net.http import Http
from web_tools.net.loop import compute
from web_tools.net.urls import URL, host_of, parse_url
from web_tools.page import Page
from web_tools.providers import FetchProvider, Local, PageRequest
from web_tools.reading import without_images, without_links
from web_tools.routing.report import log_trail, total_failure
from web_tools.routing.turn import Member, Turn
from web_tools.text import one_line, visible
from web_tools.trail import Attempt

Fetcher = Member[Local | FetchProvider]

# Statuses that turn this visitor away, and say nothing about the page itself.
_WALL_STATUSES = (403, 429, 503, 999)
_FINAL_ERRORS = (RefusedError, InvalidURLError, TooLargeError, TooManyRedirectsError)
_METADATA_CHARS = 1000


@dataclass(frozen=True)
class FetchChain:
    """A client's fetchers, in order. Each has a deadline of its own."""

    members: Sequence[Fetcher]
    connections: Connections

    @property
    def local(self) -> Local | None:
        return next((m.provider for m in self.members if isinstance(m.provider, Local)), None)

    async def fetch(self, request: PageRequest) -> Page:
        url = self.connections.guard.check(request.url)
        request = replace(request, url=str(url))
        started = time.monotonic()
        waiting = sorted(self.members, key=lambda member: member.health.rest_left)
        attempts: dict[Fetcher, Attempt] = {}
        errors: list[WebError] = []
        page = kept_here = None
        while waiting:
            member = waiting.pop(0)
            if not isinstance(member.provider, Local) and (
                kept_here := kept_here or await self._why_kept_here(url, member.timeout)
            ):
                attempts[member] = member.passed_over(str(kept_here))
                continue
            turn, read = await self._take_turn(member, request, last_hope=not waiting)
            shortcoming = _shortcoming(read) if read else None
            attempts[member] = turn.attempt(started, shortcoming)
            page = (page or read) if shortcoming else (read or page)
            errors += filter(None, [turn.error])
            if request.errand.comes_back or not (shortcoming if read else _worth_another(turn)):
                break
        for member in waiting:
            if member.resting and member.position < max(m.position for m in attempts):
                attempts[member] = member.passed_over(member.resting)
        trail = tuple(sorted(attempts.values(), key=lambda attempt: attempt.position))
        log_trail("fetch", trail)
        if page is None:
            raise total_failure("fetch", errors or list(filter(None, [kept_here])), trail)
        return replace(page, attempts=trail)

    async def _take_turn(
        self, member: Fetcher, request: PageRequest, *, last_hope: bool
    ) -> tuple[Turn[Local | FetchProvider], Page | None]:
        deadline = time.monotonic() + member.timeout
        turn = Turn(member, self.connections, deadline, last_hope=last_hope)
        page = await turn.take(partial(self._ask, member.provider, request))
        if page:
            member.health.succeeded()
            if _shortcoming(page):
                turn.outcome = "empty" if page.ok else "blocked"
        # One site's faults must not rest the fetcher that every other site needs.
        elif turn.error and turn.tries and _is_about_the_service(member, turn.error):
            member.health.failed(turn.error)
        return turn, page

    async def _ask(self, provider: Local | FetchProvider, request: PageRequest, http: Http) -> Page:
        page = await provider.fetch(request, http)
        if not isinstance(provider, Local):
            page = await compute(partial(_tidy_remote, page, request))
            self.connections.guard.domains.check(host_of(URL(page.url)))
        return replace(page, provider=provider.name)

    async def _why_kept_here(self, url: URL, seconds: float) -> WebError | None:
        """The reason, if there is one, why no service may be told of `url`."""
        try:
            async with asyncio.timeout(seconds):
                public = await self.connections.guard.check_from_afar(url)
        except RefusedError as error:
            return error
        except TimeoutError:
            return DeadlineError(f"The name {host_of(url)} was not resolved in {seconds:g} s.")
        if public and not (self.local and self.local.signs_in_to(url)):
            return None
        return AddressRefusedError(
            f"{host_of(url)} is private, so it is not handed to a service. Only the local "
            "fetcher reads it."
        )


def _shortcoming(page: Page) -> str | None:
    """Why another fetcher might do better with this page."""
    if page.status in _WALL_STATUSES:
        return f"the site answered HTTP {page.status}"
    return "the page has no text" if page.ok and not page.markdown.strip() else None


def _worth_another(turn: Turn[Local | FetchProvider]) -> bool:
    error = turn.error
    if not isinstance(turn.member.provider, Local):
        return not isinstance(error, RefusedError)
    # An unknown name or an untrusted certificate may well be an intranet's.
    if isinstance(error, NetworkError) and not error.transient:
        return False
    return not isinstance(error, _FINAL_ERRORS) and getattr(error, "status", None) not in (404, 410)


def _is_about_the_service(member: Fetcher, error: WebError) -> bool:
    return not isinstance(member.provider, Local) and not isinstance(
        error, PageError | RefusedError
    )


def _tidy_remote(page: Page, request: PageRequest) -> Page:
    """A service's page, held to the same standard as a local one."""
    markdown = visible(page.markdown)
    if not request.options.images:
        markdown = without_images(markdown)
    if not request.options.links:
        markdown = without_links(markdown)
    try:
        url = parse_url(page.url)
    except InvalidURLError:
        raise BadReplyError("The service reported a final URL that is not valid.") from None
    return replace(
        page,
        url=str(url),
        markdown=markdown,
        status=None if page.status is None else int(page.status),
        title=one_line(page.title, _METADATA_CHARS),
        author=one_line(page.author, _METADATA_CHARS),
        language=one_line(page.language, _METADATA_CHARS),
        description=one_line(page.description, _METADATA_CHARS),
    )
