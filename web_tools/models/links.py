"""A page's links, and the small form in which a page holds them until they are asked for."""

import re
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from web_tools._common.text import ROUTE_MARKS, one_line
from web_tools.net.links import LinkResolver

# Browsers take any run of slashes or backslashes before the host, and skip tabs and newlines.
_CREDENTIALS = re.compile(r"\A([\x00- ]*+(?:[\w+.\t\r\n-]++:)?[/\\\t\r\n]*+)[^/\\?#]*@")
_LEADS_NOWHERE = ("javascript:", "data:", "about:", "blob:", "vbscript:")


class Link(NamedTuple):
    """An absolute address, and the text that links to it. The text may be empty."""

    url: str
    text: str


def without_credentials(url: str) -> str:
    """`url` less any user name and password before its host."""
    found = _CREDENTIALS.match(url) if "@" in url else None
    has_host = found and re.search(r"[/\\]\s*[/\\]|^\s*(?:https?|ftp):", found[1], re.IGNORECASE)
    return found[1] + url[found.end() :] if found and has_host else url


def pack_links(base: str, pairs: Iterable[tuple[str, str]]) -> bytes:
    """Links as a page wrote them, in one string of bytes."""
    parts = [without_credentials(base), *chain.from_iterable(pairs)]
    if "@" in "".join(parts[1::2]):
        for at in [at for at in range(1, len(parts), 2) if "@" in parts[at]]:
            if (bare := without_credentials(parts[at])) != parts[at]:
                parts[at : at + 2] = bare, "" if "@" in parts[at + 1] else parts[at + 1]
    packed = "\0".join(parts)
    if packed.count("\0") >= len(parts):
        packed = "\0".join([part.replace("\0", "") for part in parts])
    return packed.encode(errors="replace")


def unpack_links(packed: bytes) -> tuple[Link, ...]:
    """The links that `pack_links` was given."""
    base, *parts = packed.decode().split("\0")
    return resolve_links(base, zip(parts[::2], parts[1::2], strict=True))


def texts_of_anchor_links(packed: bytes) -> list[str]:
    """The texts of the links that `unpack_links` leaves out, which lead to places on the page."""
    _, *parts = packed.decode().split("\0")
    return [text for href, text in zip(parts[::2], parts[1::2], strict=True) if href[:1] == "#"]


def resolve_links(base: str, pairs: Iterable[tuple[str, str]]) -> tuple[Link, ...]:
    """Each address once, in order, with its first text. Places on the page itself are left out."""
    resolver = LinkResolver(without_credentials(base))
    texts: dict[str, str] = {}
    for href, text in pairs:
        is_anchor = href.startswith("#") and not href.startswith(ROUTE_MARKS, 1)
        url = None if is_anchor else resolver.resolve(href)
        if url and not url.lower().startswith(_LEADS_NOWHERE):
            bare = without_credentials(url)
            label = "" if bare != url and "@" in text else one_line(text)
            texts[bare] = texts.get(bare) or label or ""
    return tuple(Link(url, text) for url, text in texts.items())
