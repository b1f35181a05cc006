"""Every rule about URLs. They are read as a browser reads them, by the WHATWG standard."""

import re
from contextlib import suppress
from functools import lru_cache
from urllib.parse import unquote

import httpx

from web_tools._common.text import ROUTE_MARKS
from web_tools.errors import InvalidURLError
from web_tools.net.addresses import literal_address
from web_tools.net.links import MAX_URL_LENGTH, ORIGIN, SCHEME, WEB_SCHEMES, join, without_controls

URL = httpx.URL

_HOST = re.compile(r"([a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}\.?|[0-9a-f:]+")
_TRACKING = re.compile(r"(utm_\w+|gclid|fbclid|msclkid|mc_cid|mc_eid|srsltid)=")
_INDEX_FILE = re.compile(r"(/(index|default)\.(html?|php|aspx?)|\.html?)\Z")
# docsify writes an anchor as `?id=`. Elsewhere, an id that is not a word names a record.
_ROUTE = re.compile(r"([/!][^#]*?)(?:\?id=(?:_?\d+-)?[^\d&#][^&#\d]*(?:-[^&#]*)?)?(?:#|\Z)")
_MARKDOWN_LINK = re.compile(r"\[[^\]]*\]\((.+)\)")


@lru_cache(maxsize=256)
def as_url(valid: str) -> URL:
    """A URL that has passed `parse_url`. Parsing is slow, and each step of a fetch needs it."""
    return URL(valid)


def parse_url(text: str, *, base: URL | None = None, credentials: bool = False) -> URL:
    """`text` as an http(s) URL. Errors never quote it, since it may hold a password.

    It comes back in the standard spelling, on which all parsers agree. Check, dial and hand on
    that one, never `text`: a proxy may read `010.1` as 10.0.0.1, where the standard has 8.0.0.1.
    """
    if not isinstance(text, str):
        raise InvalidURLError(f"A URL must be a string, not {type(text).__name__}.")
    text = text.strip()
    _check_length(text)
    if without_controls(text) != text:
        raise InvalidURLError("The URL holds control characters.")
    href = join(str(base) if base else None, text)
    # With no base it must be written out: a browser takes the path of http:///tmp for a host.
    if not (base or ORIGIN.match(text.lower())) or (href and not href.startswith(WEB_SCHEMES)):
        raise InvalidURLError("The URL must start with http:// or https://, and a host name.")
    url = None
    if href:
        _check_length(href)
        with suppress(httpx.InvalidURL):  # not chained: it would quote the URL
            # A bare origin gains no slash: callers look their pages up by the URL that they gave.
            href = href.removesuffix("/") if ORIGIN.fullmatch(text) else href
            url = URL(href) if "@" in href else as_url(href)  # no password is cached
    if url is None or url.port == 0:
        raise InvalidURLError("The URL is malformed: check its host, port and spelling.")
    if url.userinfo and not credentials:
        raise InvalidURLError("The URL holds a user name or password. Remove them.")
    if not _HOST.fullmatch(url.raw_host.decode()):
        raise InvalidURLError("The URL has no valid host name.")
    return url


def _check_length(text: str) -> None:
    if len(text) > MAX_URL_LENGTH:
        raise InvalidURLError(f"The URL is longer than {MAX_URL_LENGTH:,} characters.")


def complete_url(text: str) -> str:
    """A URL as it was meant: out of its brackets or quotes, and https if it has no scheme."""
    url = text.strip()
    if link := _MARKDOWN_LINK.fullmatch(url):
        url = link[1]
    if url[:1] + url[-1:] in ("<>", '""', "''", "``"):
        url = url[1:-1].strip()
    return url if SCHEME.match(url) else f"https://{url.removeprefix('//')}"


def host_of(url: URL) -> str:
    """The one spelling of the host: lower case, punycode, no final dot, an address as usual."""
    return _normal_host(url.raw_host)


@lru_cache(maxsize=256)
def _normal_host(raw: bytes) -> str:
    host = raw.decode().lower().rstrip(".")
    return str(literal_address(host) or host)


def origin_of(url: URL) -> str:
    """Scheme, host and port, with no default port."""
    return f"{url.scheme}://{url.netloc.decode().lower()}"


def site_of(url: URL) -> str:
    """The name that one server goes by, whatever the scheme, with or without `www.`."""
    host = host_of(url).removeprefix("www.")
    return f"{host}:{url.port}" if url.port else host


def anchor_of(url: str) -> str:
    """The fragment that `without_anchor` leaves out, less any text to highlight."""
    fragment = url.partition("#")[2].partition(":~:")[0]
    return "" if fragment.startswith(ROUTE_MARKS) or fragment.lower() == "top" else fragment


def without_anchor(url: str) -> str:
    """The address of the document: no fragment that only scrolls, and at least a `/` as path.

    A single-page app's route stays.
    """
    address, _, fragment = url.partition("#")
    route = f"#{fragment}" if fragment.startswith(ROUTE_MARKS) else ""
    return address + "/" * bool(ORIGIN.fullmatch(address)) + route


def route_of(url: str) -> str:
    """The fragment that names a page of a single-page app, less its anchor. Else nothing."""
    route = _ROUTE.match(url.partition("#")[2])
    return f"#{route[1]}" if route and route[1].strip("!/") else ""


def url_key(url: URL) -> str:
    """What spellings of one URL share: scheme, `www.`, tracking and query order do not count."""
    return _key(url, url.path)


def page_key(url: URL) -> str:
    """`url_key`, less a final slash, `index.html` or `.html`. Nearly always one page."""
    return _key(url, _INDEX_FILE.sub("", url.path).rstrip("/"))


def _key(url: URL, path: str) -> str:
    pairs = sorted(p for p in url.query.decode().split("&") if p and not _TRACKING.match(p))
    return f"{site_of(url)}{path}?{unquote('&'.join(pairs))}{route_of(f'#{url.fragment}')}"
