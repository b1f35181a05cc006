"""One fetch over a chain of fetchers: a page that one cannot read goes to the next."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from web_tools._common.text import one_line, visible
from web_tools._runtime.loop import compute
from web_tools.errors import (
    AddressRefusedError,
    BadReplyError,
    DeadlineError,
    InvalidURLError,
    NetworkError,
    PageError,
    ProtocolError,
    RefusedError,
    TooLargeError,
    TooManyRedirectsError,
    UnreadableError,
    WebError,
)
from web_tools.extraction.text import web_links
from web_tools.models.page import Page
from web_tools.models.trail import Attempt
from web_tools.net.connections import Connections
from web_tools.net.http import Http
from web_tools.net.urls import URL, host_of, parse_url
from web_tools.providers import FetchProvider, Local, PageRequest
from web_tools.reading import link_targets, without_images, without_links
from web_tools.routing.report import finish_trail, total_failure
from web_tools.routing.turn import Member, Turn

Fetcher = Member[Local | FetchProvider]

# Statuses that turn this visitor away, and say nothing about the page itself.
_WALL_STATUSES = (403, 429, 503, 999)
_GONE_STATUSES = (404, 410)
_FINAL_ERRORS = (RefusedError, InvalidURLError, TooLargeError, TooManyRedirectsError)
_METADATA_CHARS = 1000


@dataclass(frozen=True)
class FetchChain:
    """A client's fetchers, in order. Each has a deadline of its own."""

    members: Sequence[Fetcher]
    connections: Connections
    local: Local | None

    async def fetch(self, request: PageRequest) -> Page:
        url = self.connections.guard.check(request.url)
        request = replace(request, url=str(url))
        started = time.monotonic()
        cooldown_reason = {
            m: m.skipped_because(reason) for m in self.members if (reason := m.cooldown_reason)
        }
        line = sorted(self.members, key=lambda member: member.health.cooldown_left)
        attempts: dict[Fetcher, Attempt] = {}
        errors: list[WebError] = []
        page = kept_here = None
        for member in line:
            if not isinstance(member.provider, Local):
                kept_here = kept_here or await self._why_kept_here(url, member.timeout)
                if kept_here:
                    attempts[member] = member.skipped_because(str(kept_here))
                    continue
            turn, read = await self._take_turn(member, request, is_last=member is line[-1])
            attempts[member] = turn.attempt(started)
            if turn.error:
                errors.append(turn.error)
            elif turn.outcome == "ok" or not page:  # the first poor page stands until a good one
                page = read
            if request.errand.comes_back or not _worth_another(turn):
                break
        ahead = {
            m: skipped for m, skipped in cooldown_reason.items() if m.position < member.position
        }
        trail = finish_trail("fetch", (ahead | attempts).values())
        if page is None:
            raise total_failure("fetch", errors or list(filter(None, [kept_here])), trail)
        return replace(page, attempts=trail)

    async def _take_turn(
        self, member: Fetcher, request: PageRequest, *, is_last: bool
    ) -> tuple[Turn[Local | FetchProvider], Page | None]:
        deadline = time.monotonic() + member.timeout
        turn = Turn(member, self.connections, deadline, is_last=is_last)
        page = await turn.take(partial(self._ask, member.provider, request))
        if page and page.status in _WALL_STATUSES:
            turn.outcome, turn.detail = "blocked", f"the site answered HTTP {page.status}"
        elif page and _is_blank(page):
            turn.outcome, turn.detail = "empty", "the page has no text"
        # One site's faults must not rest the fetcher that every other site needs.
        elif turn.error and not (
            isinstance(member.provider, Local) or isinstance(turn.error, PageError)
        ):
            turn.record_failure(turn.error)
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


def _is_blank(page: Page) -> bool:
    return page.ok and not page.markdown.strip()


def _worth_another(turn: Turn[Local | FetchProvider]) -> bool:
    """Whether the next fetcher might do better, and may be told the URL."""
    error = turn.error
    if error is None:
        return turn.outcome != "ok"
    if isinstance(error, PageError):
        return error.status not in _GONE_STATUSES
    if not isinstance(turn.member.provider, Local):
        return not isinstance(error, RefusedError)
    # An unknown name or an untrusted certificate may well be an intranet's.
    if isinstance(error, NetworkError):
        return error.transient or isinstance(error, ProtocolError)
    return not isinstance(error, _FINAL_ERRORS)


def _tidy_remote(page: Page, request: PageRequest) -> Page:
    """A service's page, held to the same standard as a local one."""
    if _is_blank(page):
        raise UnreadableError("The service found no text on the page. Use another source.")
    if page.status is not None and page.status not in range(100, 1000):
        raise BadReplyError("The service reported a status that is not valid.")
    markdown = visible(page.markdown)
    if request.options.outlinks:
        page = replace(page, outlinks=web_links(link_targets(markdown), page.url))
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
        html=page.html if isinstance(page.html, str) else None,
        content_type=one_line(page.content_type, _METADATA_CHARS),
        title=one_line(page.title, _METADATA_CHARS),
        author=one_line(page.author, _METADATA_CHARS),
        language=one_line(page.language, _METADATA_CHARS),
        description=one_line(page.description, _METADATA_CHARS),
    )
