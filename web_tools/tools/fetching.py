"""What `web_fetch` does with a model's arguments: which view of a page, and which part of it."""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from web_tools._common.plain import as_dict
from web_tools._runtime.loop import compute
from web_tools.client import WebClient
from web_tools.errors import PageError
from web_tools.models.page import Page
from web_tools.net.urls import anchor_of
from web_tools.reading import Reranker
from web_tools.tools.arguments import FetchArguments
from web_tools.tools.copies import Copies, Copy
from web_tools.tools.dropped import Dropped
from web_tools.tools.page_text import PageText, Shown
from web_tools.tools.result import ToolResult
from web_tools.tools.views import dropped_from, full_view, links_view

_CHANGED = "The page has changed since you read it, so earlier offsets may be wrong."
_QUERY_UNUSED = "The query was not used. To search the page, leave out the offset."
_NO_SUCH_PLACE = "The page has no place named by the URL's #fragment, so this is its start."
_NO_FULLER_VIEW = "There is no fuller view of this page."
_NO_LINKS = "The page has no links."
_ALL_LINKS = "No link matches the query. These are all of them."
_NO_MATCHING_LINKS = "No link matches the query. Leave it out to list all {}."
# A model may doubt so short a page, and it costs little to find out what else there is.
_SHORT_PAGE_CHARS = 2000
_PAGE_FACTS = (
    "url",
    "status",
    "title",
    "author",
    "published",
    "language",
    "truncated",
    "next_url",
    "notes",
    "provider",
)


@dataclass(frozen=True)
class PageReader:
    """Downloads a page once, for all the calls that read it."""

    client: WebClient
    copies: Copies
    reranker: Reranker | None
    conversation: Hashable

    async def read(self, url: str, arguments: FetchArguments, max_chars: int) -> ToolResult:
        """The page at `url`. A fragment is taken from the model's own spelling, and never sent."""
        view: str = arguments.view or "main"
        anchor, query = anchor_of(arguments.url), arguments.query
        offset = max(arguments.offset or 0, 0)
        anew = arguments.offset is None and not (query or anchor) and view == "main"
        copy = None if anew else await self.copies.get(self.client, url)
        copy = copy or await self.copies.download(self.client, url, fresh=anew)
        notes: list[str] = []
        narrowed_by = None
        if view == "links":
            page, narrowed_by = await compute(partial(_links, copy, query, notes))
            query, anchor = None, ""
        else:
            page = await self._view(copy, view, notes)
        # Models keep sending their query when they follow an offset, so the offset wins.
        notes += [_QUERY_UNUSED] * bool(query and offset)
        start = None
        if anchor and page.ok and not (query or offset):
            view, page, start = await self._find(anchor, copy, view, page)
            notes += [_NO_SUCH_PLACE] * (start is None)
        version = self.client.settings.cache_scope, view, narrowed_by
        changed = self.copies.show(url, page, version, self.conversation, at_offset=offset > 0)
        notes[:0] = [_CHANGED] * (changed and not anew)
        wants_more = (
            view == "main" and not offset and (query or len(page.markdown) < _SHORT_PAGE_CHARS)
        )
        dropped = await self._dropped(copy) if wants_more else None

        text = PageText(
            page, max_chars, view=view, notes=notes, dropped=dropped, is_narrowed=bool(narrowed_by)
        )
        if query and not offset:
            write = partial(text.focused, query, self.reranker)
        else:
            write = partial(text.section, start) if start else partial(text.from_offset, offset)

        def result() -> ToolResult:
            shown = write()
            return ToolResult(shown.text, _data(page, view, shown))

        return await compute(result, calls_user=bool(query and self.reranker))

    async def _view(self, copy: Copy, view: str, notes: list[str]) -> Page:
        if view == "main":
            return copy.page
        page = await full_view(copy, self.client.settings)
        notes += [_NO_FULLER_VIEW] * (page.markdown == copy.page.markdown)
        return page

    async def _find(
        self, anchor: str, copy: Copy, view: str, page: Page
    ) -> tuple[str, Page, int | None]:
        """The view that has `anchor`, and its offset there. A comment is only in the full one."""
        start = await compute(partial(page.document.offset_of, anchor))
        if start is None and view == "main":
            with suppress(PageError):
                full = await full_view(copy, self.client.settings)
                if (start := await compute(partial(full.document.offset_of, anchor))) is not None:
                    return "full", full, start
        return view, page, start

    async def _dropped(self, copy: Copy) -> Dropped | None:
        with suppress(PageError):  # the main content is still worth having
            return await dropped_from(copy, self.client.settings)
        return None


def _links(copy: Copy, query: str | None, notes: list[str]) -> tuple[Page, str | None]:
    """The view of links, and the query if it chose them."""
    if (listed := links_view(copy, query)).markdown:
        return listed, query
    listed = links_view(copy, None)
    if len(listed.markdown) > _SHORT_PAGE_CHARS:
        notes.append(_NO_MATCHING_LINKS.format(len(copy.links or ())))
        return replace(listed, markdown=""), query
    notes.append(_ALL_LINKS if listed.markdown else _NO_LINKS)
    return listed, None


def _data(page: Page, view: str, shown: Shown) -> dict[str, Any]:
    size, facts = len(page.markdown), page.to_dict()
    return {name: facts[name] for name in _PAGE_FACTS} | {
        "view": view,
        "total_chars": size,
        "offset": shown.start,
        "next_offset": None if shown.end == size else shown.end,
        "passages": list(map(as_dict, shown.citations)),
    }
