"""URLs, read by the same parser that connects."""

import re
from contextlib import suppress
from urllib.parse import unquote

import httpx

from web_tools._common.text import visible
from web_tools.errors import InvalidURLError
from web_tools.net.addresses import literal_address

URL = httpx.URL

MAX_URL_LENGTH = 2048
_HOST = re.compile(r"([a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}\.?|[0-9a-f:.]*:[0-9a-f:.]*(%.+)?")
_TRACKING = re.compile(r"(utm_\w+|gclid|fbclid|msclkid|mc_cid|mc_eid|srsltid)=")
_MARKDOWN_LINK = re.compile(r"\[[^\]]*\]\((.+)\)")
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d)", re.IGNORECASE)  # but not host:8080
_PARSE_ERRORS = (httpx.InvalidURL, ValueError)


def parse_url(text: str, *, base: URL | None = None, credentials: bool = False) -> URL:
    """`text` as an http(s) URL. Errors never quote it, since it may hold a password."""
    if not isinstance(text, str):
        raise InvalidURLError(f"A URL must be a string, not {type(text).__name__}.")
    text = text.strip()
    if len(text) > MAX_URL_LENGTH:
        raise InvalidURLError(f"The URL is longer than {MAX_URL_LENGTH:,} characters.")
    if visible(text) != text:
        raise InvalidURLError("The URL holds control characters.")
    has_host = None
    with suppress(*_PARSE_ERRORS):  # not chained: it would quote the URL
        url = base.join(text) if base else URL(text)
        has_host = bool(url.host and _HOST.fullmatch(url.raw_host.decode().lower()))
    if has_host is None:
        raise InvalidURLError("The URL is malformed: check its host, port and spelling.")
    if url.scheme not in ("http", "https"):
        raise InvalidURLError("The URL must start with http:// or https://.")
    if url.userinfo and not credentials:
        raise InvalidURLError("The URL holds a user name or password. Remove them.")
    if not has_host:
        raise InvalidURLError("The URL has no valid host name.")
    if url.port is not None and not 0 < url.port < 2**16:
        raise InvalidURLError("The URL's port must be from 1 to 65535.")
    return url


def complete_url(text: str) -> str:
    """A URL as it was meant: out of its brackets or quotes, and https if it has no scheme."""
    url = text.strip()
    if link := _MARKDOWN_LINK.fullmatch(url):
        url = link[1]
    if url[:1] + url[-1:] in ("<>", '""', "''", "``"):
        url = url[1:-1].strip()
    return url if _SCHEME.match(url) else f"https://{url.removeprefix('//')}"


def host_of(url: URL) -> str:
    """The one spelling of the host: lower case, punycode, no final dot, an address as usual."""
    host = url.raw_host.decode().lower().rstrip(".")
    return str(literal_address(host) or host)


def origin_of(url: URL) -> str:
    """Scheme, host and port, with no default port."""
    return f"{url.scheme}://{url.netloc.decode().lower()}"


def site_of(url: URL) -> str:
    """The name that one server goes by, whatever the scheme, with or without `www.`."""
    host = host_of(url).removeprefix("www.")
    return f"{host}:{url.port}" if url.port else host


def without_anchor(url: str) -> str:
    """`url` less a fragment that only scrolls. A single-page app's route stays."""
    address, _, fragment = url.partition("#")
    return url if fragment.startswith(("/", "!")) else address


def result_key(url: URL) -> str:
    """What two search results share when they are the same page."""
    pairs = sorted(p for p in url.query.decode().split("&") if p and not _TRACKING.match(p))
    route = without_anchor(f"#{url.fragment}")
    return f"{site_of(url)}{url.path.rstrip('/')}?{unquote('&'.join(pairs))}{route}"
