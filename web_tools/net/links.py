"""Resolves links as a browser does, by the WHATWG standard: the text half of `urls`.

It is apart so that extraction, and so each worker process, need not import httpx.
"""

import re
from collections.abc import Iterable
from urllib.parse import unquote

import ada_url

from web_tools._common.text import visible

# Signed download links run to several thousand characters. Few servers take more than this.
MAX_URL_LENGTH = 32_768
# The most that a model may write, and so the longest link that is worth showing to one.
MAX_MODEL_URL_LENGTH = 2048
WEB_SCHEMES = ("http://", "https://")
ORIGIN = re.compile(r"https?://[^/\\?#]+")
SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d)", re.IGNORECASE)  # but not host:8080
_TABS_AND_NEWLINES = re.compile(r"[\t\n\r]")
_PLAIN_PATH = re.compile(r"[\w-][\w./#-]*", re.ASCII)
_ESCAPED_LETTERS = re.compile(r"(?:%[89A-F][0-9A-F])+")


class LinkResolver:
    """Makes a page's links absolute. Each leads where `parse_url` would go from that page."""

    def __init__(self, base: str) -> None:
        # Every link repeats the base, so a page may not make it long.
        if len(base) > MAX_MODEL_URL_LENGTH:
            base = base.partition("?")[0]
        href = join(None, base) if len(base) <= MAX_MODEL_URL_LENGTH else None
        origin = ORIGIN.match(href or "")
        self._base = href if origin else None
        self._origin = origin[0] if origin else None
        path = (self._base or "").partition("#")[0].partition("?")[0]
        self._folder = path[: path.rfind("/") + 1]

    def resolve(self, link: str) -> str | None:
        """The absolute form, of any scheme, or None. With no base, a relative link stays so."""
        link = link.strip()
        if not link.isprintable():
            link = without_controls(link).strip()
        if not link or len(link) > MAX_URL_LENGTH:
            return None
        # Most links take one of three forms that need no parsing.
        if "\\" not in link and "/." not in link:
            if link.startswith(WEB_SCHEMES):
                return link
            if self._origin and link[0] == "/" and link[1:2] != "/":
                return self._origin + link
            if self._folder and _PLAIN_PATH.fullmatch(link):
                return self._folder + link
        if (url := join(self._base, link)) is None:
            return None if self._base or SCHEME.match(link) else link
        return url if link.isascii() else _unescape_letters(url, link)

    def web_link(self, link: str) -> str | None:
        """The http(s) URL that `link` names, if it names one."""
        url = self.resolve(link)
        return url if url and url.startswith(WEB_SCHEMES) else None

    def web_links(self, links: Iterable[str]) -> tuple[str, ...]:
        """The distinct http(s) URLs among `links`, without fragments."""
        distinct = dict.fromkeys(link.partition("#")[0] for link in links)
        return tuple(dict.fromkeys(filter(None, map(self.web_link, distinct))))


def join(base: str | None, text: str) -> str | None:
    """The URL that `text` names, in the standard spelling; None if it names none."""
    try:
        return ada_url.join_url(base, text) if base else ada_url.normalize_url(text)
    except ValueError:
        return None


def without_controls(text: str) -> str:
    """`text` without what no URL may hold."""
    return visible(_TABS_AND_NEWLINES.sub("", text))


def _unescape_letters(url: str, link: str) -> str:
    """`url` with the letters that `link` spelled out, which are shorter and can be read."""

    def as_written(escapes: re.Match[str]) -> str:
        letters = unquote(escapes[0], errors="surrogateescape")
        return letters if letters in link else escapes[0]

    return _ESCAPED_LETTERS.sub(as_written, url)
