"""The one way to a page: the cache, then for each fetcher download, revalidate and extract.

Single fetches, tools, batches, crawls, robots.txt and sitemaps all come through here.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from web_tools._runtime import progress, tracing
from web_tools._runtime.loop import compute
from web_tools.errors import (
    USE_A_BROWSER,
    BlockedError,
    NeedsJavaScriptError,
    PageError,
    RefusedError,
)
from web_tools.extraction import Refresh
from web_tools.extraction.extractors import Extractors, prepare_for
from web_tools.fetch.context import FetchContext
from web_tools.fetch.escalation import FetchChain
from web_tools.fetch.normalise import normalise
from web_tools.fetch.revalidation import Entry, Validators, revalidate
from web_tools.fetch.visit import Visit
from web_tools.models.links import pack_links, without_credentials
from web_tools.models.page import GONE_STATUSES, Page, says_noindex
from web_tools.models.request import PageRequest
from web_tools.net.body import Watch
from web_tools.net.connections import Connections
from web_tools.net.download import Download
from web_tools.net.links import join
from web_tools.net.secrets import hide, hide_in_fields, url_for_logs
from web_tools.net.urls import URL, as_url, host_of, parse_url, route_of
from web_tools.providers import Fetcher
from web_tools.routing.cache import Cache, Kept, SingleFlight, TenantCache, page_size
from web_tools.routing.report import as_reused, log_refusal, span_attributes
from web_tools.routing.turn import Member, Turn

_CACHED_CHARS = 10_000_000
# With no more text than this, a page is only there to be left.
_STUB_CHARS = 200
_PROBE_SECONDS = 5
_IS_A_SHELL = "The error page is empty until its JavaScript runs."
_TAG = re.compile(r"<[^<>]*>")


def page_cache(seconds: float) -> Cache[Kept[Entry]]:
    return Cache(_CACHED_CHARS, seconds, getsizeof=lambda kept: page_size(kept.answer.page))


class Pipeline:
    """A client's fetchers, with their connections and their cache."""

    def __init__(
        self,
        members: Sequence[Member[Fetcher]],
        connections: Connections,
        cache: TenantCache[Entry],
    ) -> None:
        self.guard = connections.guard
        self._chain = FetchChain(members, connections)
        self._direct = FetchChain([m for m in members if m.provider.downloads][:1], connections)
        self._extractors = Extractors(None)
        # Only a service's pages are kept: they cost quota, and a local fetch should be current.
        remote = {member.provider.name for member in members if not member.provider.runs_here}
        self._shared: SingleFlight[Entry] = SingleFlight(
            cache,
            worth_keeping=lambda entry: entry.page.ok and entry.page.provider in remote,
            as_reused=lambda entry, how: replace(entry, page=as_reused("fetch", entry.page, how)),
        )

    async def fetch(self, request: PageRequest) -> Page:
        """The page at `request.url`, for a caller who is waiting."""
        return (await self.fetch_entry(request, FetchContext(extractors=self._extractors))).page

    async def fetch_entry(
        self, request: PageRequest, context: FetchContext, known: Entry | None = None
    ) -> Entry:
        """The page from the first fetcher that can read it; `known`, if the site vouches for it."""
        with tracing.span("web_tools.fetch") as span:
            try:
                url = self.guard.check(request.url)
            except RefusedError as error:
                log_refusal(parse_url(request.url), error)
                raise
            span.set(lambda: {"url.full": url_for_logs(url)})
            entry = await self._fetch_entry(url, request, context, known)
            span.set(partial(span_attributes, entry.page))
            return entry

    async def _fetch_entry(
        self, url: URL, request: PageRequest, context: FetchContext, known: Entry | None
    ) -> Entry:
        read = partial(self._read, replace(request, url=str(url)), context, known)
        return await self._shared.get(
            (str(url), request.options),
            partial(self._chain.escalate, url, read, in_run=context.in_run),
            fresh=request.fresh,
            # A run's URL may queue for minutes, and is held to that run's rules.
            group=context.in_run and (context.hosts, context.admit),
        )

    def signs_in_to(self, url: URL) -> bool:
        return self._chain.signs_in_to(url)

    async def probe(self, request: PageRequest, context: FetchContext) -> Page:
        """The site's first answer, soon or not at all, past the cache and every service."""
        if not self._direct.members:
            raise PageError("No fetcher asks the site itself.")
        members = [replace(m, timeout=min(m.timeout, _PROBE_SECONDS)) for m in self._direct.members]
        read = partial(self._read, request, replace(context, is_probe=True), None)
        chain = replace(self._direct, members=members)
        return (await chain.escalate(as_url(request.url), read, in_run=True)).page

    async def page_in(
        self, reply: Download, request: PageRequest, context: FetchContext
    ) -> Page | None:
        """The page in a reply from `download`. None if it sends its reader on."""
        found = await _extract(reply, request, context, _PROBE_SECONDS)
        if isinstance(found, Refresh):
            return None
        return replace(found, redirected=None if reply.url == request.url else "temporary")

    async def download(
        self, url: URL, context: FetchContext, max_bytes: int, watch: Watch | None = None
    ) -> Download:
        """The reply at the end of the redirects from `url`, as it came."""
        request = PageRequest(str(self.guard.check(str(url))), max_bytes=max_bytes, watch=watch)
        turn = await self._direct.start_turn(self._direct.members[0], is_last=True, in_run=True)
        reply = await turn.record(Visit(request, turn, self.guard, context).download())
        if not isinstance(reply, Download):
            raise turn.error or PageError("The fetcher gave a page in place of the file.")
        return reply

    async def _read(
        self, request: PageRequest, context: FetchContext, known: Entry | None, turn: Turn[Fetcher]
    ) -> Entry:
        """One fetcher's try at the page."""
        fetcher = turn.member.provider
        visit = Visit(request, turn, self.guard, context, known)
        if fetcher.downloads and not known:
            prepare_for(request.url)
        while True:
            answer = await visit.download()
            if isinstance(answer, Page):
                page = await compute(partial(normalise, answer, request))
                self.guard.domains.check(host_of(as_url(page.url)))
                return Entry(replace(page, provider=fetcher.name), fetcher.signs_in_to(visit.url))
            if fetcher.renders(answer) and (answer := await visit.render()).location is not None:
                await visit.follow(answer.location, "refresh")
                continue
            stored, validators = (
                revalidate(known, answer) if context.revalidates else (None, Validators())
            )
            seconds = turn.member.timeout if context.in_run else turn.time_left()
            try:
                found = stored or await _extract(answer, request, context, seconds)
            except (BlockedError, NeedsJavaScriptError) as error:
                if self._chain.renders_here:  # the usual cure has been taken
                    rendered = " ".join(["The browser got no further.", *answer.notes.values()])
                    cure = f"{rendered} Use another source." if fetcher.renders_here else ""
                    error.args = (str(error).replace(USE_A_BROWSER, cure),)
                raise
            if isinstance(found, Page):
                page = replace(found, provider=fetcher.name, redirected=visit.redirected)
                if request.options.outlinks and self._chain.renders_here:
                    page = await compute(partial(_with_routes, page))
                return Entry(page, fetcher.signs_in_to(visit.url), *validators)
            # A stub that names its target as canonical is how static sites say 301.
            is_alias = found.page.canonical_url == found.url
            await visit.follow(found.url, "permanent" if is_alias else "refresh")


async def _extract(
    reply: Download, request: PageRequest, context: FetchContext, seconds: float
) -> Page | Refresh:
    """The page in `reply`, or where it sends its reader instead."""
    content_type = reply.headers.get("content-type")
    try:
        with (
            tracing.span("web_tools.extract", lambda: {"web_tools.bytes": len(reply.body)}),
            progress.step("Extracting the text"),
        ):
            found = await context.extractors.read(
                reply.body,
                url=reply.url,
                content_type=content_type,
                options=request.options,
                seconds=seconds,
                is_urgent=context.is_probe,
            )
    except PageError as error:
        error.status = reply.status
        is_obstacle = isinstance(error, BlockedError | NeedsJavaScriptError)
        if reply.ok or (is_obstacle and reply.status not in GONE_STATUSES):
            raise
        # A 404 is a 404, though its body be a picture. Static hosts send apps that way too.
        shell = {"shell": _IS_A_SHELL} if isinstance(error, NeedsJavaScriptError) else {}
        found = Page(url=reply.url, markdown="", notes=shell)
    if isinstance(found, Page) and reply.refresh and len(found.markdown) <= _STUB_CHARS:
        target = join(reply.url, reply.refresh)
        found = Refresh(target, found) if target and target != reply.url else found
    if isinstance(found, Refresh):
        if reply.ok:
            return found
        found = found.page
    if reply.secrets:
        found = await compute(partial(_masked, found, reply.secrets))
    outlinks = tuple(url for url in found.outlinks if without_credentials(url) == url)
    noindex = found.noindex or says_noindex(reply.headers.get("x-robots-tag"))
    notes = {**found.notes, **reply.notes}
    return replace(found, status=reply.status, outlinks=outlinks, noindex=noindex, notes=notes)


def _with_routes(page: Page) -> Page:
    """`page`, with an app's `#/` routes among its outlinks. To a browser, each is a page."""
    routes = (url for url, _ in page.links if route_of(url))
    return replace(page, outlinks=tuple(dict.fromkeys((*page.outlinks, *routes))))


def _masked(page: Page, secrets: tuple[str, ...]) -> Page:
    """`page` without secrets that its bytes did not show: in a PDF, or split by markup."""
    links = [(hide(url, secrets), hide(text, secrets)) for url, text in page.links]
    masked = hide_in_fields(page, secrets)
    bare = _TAG.sub("", masked.html or "")
    return replace(
        masked,
        html=masked.html if hide(bare, secrets) == bare else None,
        notes={code: hide(note, secrets) for code, note in page.notes.items()},
        # Masking moves the text, and its offsets with it.
        anchors={
            name: at
            for name, at in page.anchors.items()
            if masked.markdown == page.markdown and hide(name, secrets) == name
        },
        packed_links=page.packed_links and pack_links(page.url, links),
    )
