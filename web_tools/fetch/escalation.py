"""A page that one fetcher cannot read goes to the next, if that one may be told of it."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace

from web_tools.errors import (
    AddressRefusedError,
    BlockedError,
    DeadlineError,
    InvalidURLError,
    NeedsJavaScriptError,
    NetworkError,
    PageError,
    ProtocolError,
    RedirectError,
    RefusedError,
    TooLargeError,
    TooManyRedirectsError,
    WebError,
)
from web_tools.fetch.revalidation import Entry
from web_tools.models.page import GONE_STATUSES, Page
from web_tools.models.trail import Attempt
from web_tools.net.connections import Connections
from web_tools.net.urls import URL, host_of, route_of
from web_tools.providers import Fetcher
from web_tools.routing.report import finish_trail, total_failure
from web_tools.routing.turn import Member, Turn

# These turn this visitor away, and say nothing about the page itself.
_BLOCKING_STATUSES = (403, 429, 503, 999)
_CHARS_AROUND_FRAMES = 500
_FINAL_ERRORS = (RefusedError, InvalidURLError, TooLargeError, TooManyRedirectsError)


@dataclass(frozen=True)
class FetchChain:
    """A client's fetchers, in order. Each has a deadline of its own."""

    members: Sequence[Member[Fetcher]]
    connections: Connections

    def signs_in_to(self, url: URL) -> bool:
        return any(member.provider.signs_in_to(url) for member in self.members)

    @property
    def renders_here(self) -> bool:
        return any(member.provider.renders_here for member in self.members)

    async def escalate(
        self, url: URL, read: Callable[[Turn[Fetcher]], Awaitable[Entry]], *, in_run: bool
    ) -> Entry:
        """The first good page that `read` gets from a fetcher; else the first poor one."""
        started = time.monotonic()
        cooling = {m: why for m in self.members if (why := m.cooldown_reason)}
        order = sorted(self.members, key=lambda member: member.health.cooldown_left)
        attempts: dict[Member[Fetcher], Attempt] = {}
        turns: list[Turn[Fetcher]] = []
        entry = withheld = None
        # Every route of an app has the same HTML, which says nothing of the page.
        is_route = self.renders_here and bool(route_of(str(url)))
        for member in order:
            refusal = await self._why_withheld(url, member)
            withheld = withheld or refusal
            if reason := refusal or _why_skipped(member.provider, turns, is_route):
                attempts[member] = member.skipped_because(str(reason))
                continue
            turns.append(
                turn := await self.start_turn(member, is_last=member is order[-1], in_run=in_run)
            )
            found = await turn.record(read(turn))
            _assess(turn, found.page if found else None, self.renders_here)
            attempts[member] = turn.attempt(started)
            if turn.outcome == "ok" or not entry:
                entry = found
            is_gone = entry and entry.page.status in GONE_STATUSES
            if not _worth_another(turn) or (is_gone and member.provider.runs_scripts):
                break
        ahead = {
            m: m.skipped_because(why) for m, why in cooling.items() if m.position < member.position
        }
        trail = finish_trail("fetch", (ahead | attempts).values(), url)
        if entry is None:
            errors = _causes(turns) or list(filter(None, [withheld]))
            here = [member.position for member in self.members if member.provider.runs_here]
            raise total_failure("fetch", errors, trail, unnamed=here)
        return replace(entry, page=replace(entry.page, attempts=trail))

    async def start_turn(
        self, member: Member[Fetcher], *, is_last: bool, in_run: bool
    ) -> Turn[Fetcher]:
        # A run books no place far ahead, which would shut single calls out.
        while in_run and (wait := member.health.wait_to_keep(member.provider.pace(is_last=True))):
            await asyncio.sleep(wait)
        deadline = time.monotonic() + member.timeout
        return Turn(member, self.connections, deadline, is_last=is_last, in_run=in_run)

    async def _why_withheld(self, url: URL, member: Member[Fetcher]) -> WebError | None:
        """The reason, if there is one, why this fetcher may not be given `url`."""
        fetcher, seconds = member.provider, member.timeout
        if fetcher.route().guarded:  # its own connections are checked
            return None
        try:
            async with asyncio.timeout(seconds):
                public = await self.connections.guard.check_unpinned(url)
        except RefusedError as error:
            return error
        except TimeoutError:
            return DeadlineError(f"The name {host_of(url)} was not resolved in {seconds:g} s.")
        if fetcher.runs_here or (public and not self.signs_in_to(url)):
            return None
        return AddressRefusedError(
            f"{host_of(url)} is private, so it is not handed to a service. Only a fetcher that "
            "runs here reads it."
        )


def _causes(turns: Sequence[Turn[Fetcher]]) -> list[WebError]:
    """Why each failed. A browser's error replaces the one that it was asked to cure."""
    is_rendered = any(turn.member.provider.renders_here for turn in turns)
    return [
        turn.error
        for turn in turns
        if turn.error
        and (turn.member.provider.runs_scripts or not (is_rendered and _is_obstacle(turn.error)))
    ]


def _is_obstacle(error: WebError | None) -> bool:
    return isinstance(error, BlockedError | NeedsJavaScriptError)


def _why_skipped(fetcher: Fetcher, earlier: Sequence[Turn[Fetcher]], is_route: bool) -> str | None:
    if fetcher.charges and any(not turn.tries for turn in earlier):
        return "it charges, and a fetcher before it was only held back by pacing"
    for turn in earlier if fetcher.renders_here and fetcher.downloads else ():
        other = turn.member.provider
        is_alike = other.downloads and (other.route(), other.identity) == (
            fetcher.route(),
            fetcher.identity,
        )
        if is_alike and not other.runs_scripts and turn.error and not _is_obstacle(turn.error):
            return "scripts would not help"
    needs_scripts = is_route or any(
        isinstance(turn.error, NeedsJavaScriptError) for turn in earlier
    )
    return "it runs no JavaScript" if needs_scripts and not fetcher.runs_scripts else None


def _assess(turn: Turn[Fetcher], page: Page | None, can_render: bool) -> None:
    """Mark a poor page as such in the trail, and count a service's own fault against it."""
    if page and page.status in _BLOCKING_STATUSES:
        turn.outcome, turn.detail = "blocked", f"the site answered HTTP {page.status}"
    elif page and page.ok and not page.markdown.strip():
        turn.outcome, turn.detail = "empty", "the page has no text"
    elif can_render and page and not turn.member.provider.runs_scripts and (why := _lack(page)):
        turn.outcome, turn.detail = "empty", why
    # One site's faults must not put a fetcher that every other site needs into cooldown.
    elif turn.error and not (turn.member.provider.runs_here or isinstance(turn.error, PageError)):
        turn.record_failure(turn.error)


def _lack(page: Page) -> str | None:
    """Why a browser would show more of a page that was read, if it would."""
    if page.ok and "framed" in page.notes and len(page.markdown) < _CHARS_AROUND_FRAMES:
        return "the page has little but frames"
    return "the error page is an empty shell" if "shell" in page.notes else None


def _worth_another(turn: Turn[Fetcher]) -> bool:
    """Whether the next fetcher might do better, and may be told the URL."""
    error = turn.error
    if error is None:
        return turn.outcome != "ok"
    if isinstance(error, PageError):
        return error.status not in GONE_STATUSES and not isinstance(error, RedirectError)
    if not turn.member.provider.runs_here:
        return not isinstance(error, RefusedError)
    # An unknown name or an untrusted certificate may well be an intranet's.
    if isinstance(error, NetworkError):
        return error.transient or isinstance(error, ProtocolError)
    return not isinstance(error, _FINAL_ERRORS)
