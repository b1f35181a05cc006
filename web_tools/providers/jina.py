"""Jina Reader."""

import re
from dataclasses import dataclass

from web_tools._common.dates import parse_date
from web_tools.errors import BlockedError, UnreadableError, WebError
from web_tools.models.page import Page
from web_tools.models.request import PageRequest
from web_tools.net.http import Http
from web_tools.net.reply import Reply
from web_tools.providers.base import FetchProvider
from web_tools.providers.wire import bearer, reply_error

_TARGET_STATUS = re.compile(r"Target URL returned error (\d{3})")
# These statuses are about the page, not about the key or the request.
_PAGE_FAULTS: dict[int, type[WebError]] = {
    403: BlockedError,
    422: UnreadableError,
    451: BlockedError,
}


@dataclass(frozen=True, kw_only=True)
class Jina(FetchProvider):
    """Jina Reader, which renders JavaScript. It works with no key, at a lower rate."""

    name = "jina"
    default_url = "https://r.jina.ai"
    key_env = ("JINA_API_KEY",)

    async def fetch(self, request: PageRequest, http: Http) -> Page:
        reply = await http.post(
            self.url("/"),
            form={"url": request.url},
            headers={**bearer(http.key), "x-no-cache": "true" if request.fresh else None},
        )
        data = reply.json()["data"]
        warning = data.get("warning") or ""
        warned = _TARGET_STATUS.search(warning)
        status = int(warned[1]) if warned else data.get("httpStatus")
        page = Page(
            url=data.get("url") or request.url,
            markdown=data.get("content") or "",
            status=status,
            title=data.get("title"),
            description=data.get("description"),
            published=parse_date(data.get("publishedTime")),
            truncated="not yet fully loaded" in warning,
        )
        if "CAPTCHA" in warning and _is_challenge(page):
            raise reply_error(reply, BlockedError, said="it met a bot challenge")
        return page

    def diagnose(self, reply: Reply) -> WebError | None:
        if reply.ok:
            return None
        kind = _PAGE_FAULTS.get(reply.status)
        return reply_error(reply, kind, code=reply.find("name"), wait=reply.find("retryAfter"))


def _is_challenge(page: Page) -> bool:
    """Jina warns of any short page that holds the word, such as a contact form."""
    from web_tools.extraction.html.obstacles import reads_as_challenge

    if not page.ok:
        return page.status not in (404, 410)
    return not page.markdown.strip() or reads_as_challenge(page.title or "", page.markdown)
