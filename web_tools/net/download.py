"""One request to a site. A redirect is not followed: httpx would forward secret headers."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import httpx

from web_tools.net.body import Limit, Watch, read_capped
from web_tools.net.connections import Connections, Route, build_request
from web_tools.net.cookies import CookieJar
from web_tools.net.reply import Reply
from web_tools.net.urls import URL

BROWSER_AGENT = (
    "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/537.36 "
    "(KHTML, like Gecko) Chrome/156.0.0.0 Safari/537.36"
)
_REFRESH = re.compile(r"""[\d.\s]*+[;,]\s*+(?:url\s*+=\s*+)?(["']?)(.+?)\1?""", re.IGNORECASE)
_NOT_UTF8 = re.compile("[\udc80-\udcff]")


@dataclass(frozen=True)
class Download(Reply):
    """A site's reply, not yet extracted.

    Attributes:
        url: Where it came from.
        location: Where it redirects to. Its body is then left unread.
        refresh: Where its `Refresh` header points.
        secrets: What it may echo, to be masked in the page that is made of it.
        unmasked: The reply as it came, if secrets have been masked in this one.
        notes: For `Page.notes`, from a fetcher that has rendered it.
    """

    url: str
    location: str | None = None
    refresh: str | None = None
    secrets: tuple[str, ...] = field(default=(), repr=False)
    unmasked: "Download | None" = field(default=None, repr=False)
    notes: Mapping[str, str] = field(default_factory=dict)

    def header_lines(self) -> list[tuple[str, str]]:
        """Each header in lower case, and apart from others of its name."""
        return httpx.Headers(self.headers).multi_items()


async def download(
    url: URL,
    connections: Connections,
    route: Route,
    *,
    headers: Mapping[str, str],
    cookies: CookieJar,
    limit_for: Limit,
    watch: Watch | None = None,
    method: str = "GET",
    content: bytes = b"",
) -> Download:
    """Send one request, and keep the cookies of its reply in `cookies`."""
    request = build_request(method, url, headers=headers, content=content or None)
    cookies.add_to(request)
    async with connections.send(request, route) as response:
        cookies.keep(response)
        location = _address_in(response, b"location") if response.has_redirect_location else None
        body = await read_capped(response, limit_for, watch) if location is None else b""
    refresh = _REFRESH.fullmatch(_address_in(response, b"refresh") or "")
    target = refresh[2] if refresh else None
    return Download(response.status_code, response.headers, body, str(url), location, target)


def _address_in(response: httpx.Response, name: bytes) -> str | None:
    """The first such header. httpx would join them, and pick one encoding for all headers."""
    for key, value in response.headers.raw:
        if key.lower() == name:
            text = value.decode(errors="surrogateescape")
            return _NOT_UTF8.sub(lambda byte: f"%{ord(byte[0]) & 0xFF:X}", text)
    return None
