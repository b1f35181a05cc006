"""One URL of a run to one outcome: the pipeline's page, if it is fit to index and to store."""

import re
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from web_tools.errors import PlaceholderError, RedirectError, StoreError, WebError
from web_tools.fetch.context import Admit, FetchContext
from web_tools.fetch.pipeline import Pipeline
from web_tools.fetch.revalidation import Entry
from web_tools.ingest.notices import notice_at
from web_tools.ingest.placeholders import (
    Answer,
    Placeholders,
    Sighting,
    leads_into_folder,
    moved_temporarily,
)
from web_tools.models.options import ExtractOptions
from web_tools.models.outcome import Outcome, Summary, failure, is_gone
from web_tools.models.page import GONE_STATUSES
from web_tools.models.request import PageRequest
from web_tools.net.download import Download
from web_tools.net.urls import URL, as_url

if TYPE_CHECKING:
    from web_tools.fetch.store import Store

# A crawl's last URLs may all turn out to be duplicates, after the caller has stopped asking.
_POSSIBLE_DUPLICATES = 2


@dataclass(frozen=True)
class Candidate:
    """A page that has come, and may yet prove to be a placeholder."""

    entry: Entry
    is_resumed: bool
    sighting: Sighting


@dataclass(frozen=True)
class Resources:
    """What a run works with, from its start to its end."""

    pipeline: Pipeline
    context: FetchContext
    store: "Store | None"
    options: ExtractOptions
    summary: Summary


class Pages:
    """Fetches a run's URLs. Only a fault of the store is raised.

    Args:
        admit_probe: Takes the place of the context's `admit` for a made-up URL.
    """

    def __init__(self, run: Resources, admit_probe: Admit | None = None) -> None:
        self.pipeline = run.pipeline
        self.context = run.context
        self.store = run.store
        self.summary = run.summary
        self._options = run.options
        self._is_crawl = run.options.outlinks
        self._admit_probe = admit_probe
        self._pending = 0
        self.placeholders = Placeholders(self._probe, always_probe=self._is_crawl)

    def expect(self, url: URL) -> None:
        """Count a URL that the run will fetch."""
        self._pending += 1
        self.context.extractors.expect_page()
        self.placeholders.expect(url)

    def settle(self) -> None:
        """Count a URL that has been delivered or skipped."""
        self._pending -= 1

    @property
    def may_be_done(self) -> bool:
        """Whether the URLs that are still expected may give no more outcomes."""
        return self._pending <= _POSSIBLE_DUPLICATES * self._is_crawl

    async def fetch(
        self, given: str, url: URL, context: FetchContext | None = None
    ) -> Candidate | WebError:
        """The page at `url`, which was `given` so, or why there is none."""
        try:
            entry, is_resumed = await self._entry(given, url, context or self.context)
            page = entry.page
            if page.status in GONE_STATUSES and (
                moved_temporarily(url, page) or notice_at(as_url(page.url), url)
            ):
                raise RedirectError(
                    f"The page redirects for now to {without_tokens(page.url)}, "
                    f"which answered HTTP {page.status}."
                )
            sighting = self.placeholders.observe(url, page.require_content())
        except StoreError:
            raise
        except WebError as error:
            return error
        if sighting.notice:
            self.summary.doubts[given] = f"It reads like a {sighting.notice.kind} page."
        elif moved_temporarily(url, page) and not leads_into_folder(url, page):
            self.summary.doubts[given] = f"It redirects for now to {without_tokens(page.url)}"
        return Candidate(entry, is_resumed, sighting)

    async def outcome(
        self, given: str, found: Candidate | WebError, *, is_start: bool = False
    ) -> Outcome:
        """What `fetch` found, once it has been compared with the site's other answers."""
        if isinstance(found, WebError):
            if self.store and is_gone(found):
                await self.store.remove(given)
            return failure(given, found)
        try:
            await self.placeholders.confirm(found.sighting, is_start=is_start)
        except PlaceholderError as error:
            return failure(given, error)
        if self.store and found.is_resumed:
            await self.store.adopt(given)
        elif self.store:
            await self.store.put(given, found.entry)
        return Outcome(given, found.entry.page)

    async def _entry(self, given: str, url: URL, context: FetchContext) -> tuple[Entry, bool]:
        """The page, and whether an interrupted run's copy of it stands in."""
        if context.admit:
            await context.admit(url, None)
        known, is_resumable = await self.store.get(given) if self.store else (None, False)
        # Only the site can tell whether a signed-in page is this user's view.
        if known and self.pipeline.signs_in_to(as_url(known.page.url)):
            known = replace(known, private=True)
        if known and is_resumable and not known.private:
            return known, True
        request = PageRequest(str(url), self._options)
        return await self.pipeline.fetch_entry(request, context, known), False

    async def is_missing(self, url: URL, reply: Download) -> bool:
        """Whether `reply`, a 200 for the file at `url`, is the site's page for unknown URLs."""
        return await self.placeholders.is_missing(url, await self._probe(url, reply))

    async def _probe(self, url: URL, reply: Download | None = None) -> Answer:
        context = replace(self.context, admit=self._admit_probe)
        request = PageRequest(str(url), self._options)
        try:
            if self._admit_probe:
                await self._admit_probe(url, None)
            page = await self.pipeline.page_in(reply, request, context) if reply else None
            page = page or await self.pipeline.probe(request, context)
            return page.require_content()
        except WebError as error:
            return error.with_traceback(None)


def without_tokens(url: object) -> str:
    """For messages: the address of a sign-in carries tokens after its path."""
    return re.split("[?#;]", str(url))[0]
