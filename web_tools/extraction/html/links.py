"""The addresses of links and images: absolute, and safe to put in Markdown."""

import re
from contextlib import suppress
from itertools import islice
from urllib.parse import quote, urljoin

from turbohtml import Document, Element

from web_tools._common.text import visible

_WEB = ("http://", "https://")
_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*):", re.IGNORECASE)
_USEFUL_SCHEMES = frozenset({"http", "https", "ftp", "mailto", "tel"})
_ORIGIN = re.compile(r"https?://[^/?#]+")
_IGNORED_BY_BROWSERS = re.compile(r"[\t\n\r]")
_BREAKS_MARKDOWN = re.compile(r'[\s<>"\\`|]')
_NEEDS_CARE = re.compile(r'[\s<>"\\`|()]')
_BALANCED = re.compile(r"[^()]*+(?:\([^()]*+\)[^()]*+)*+")
_LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-url")
_LAZY_SETS = ("data-srcset", "data-lazy-srcset")
_SIBLINGS_SEARCHED = 4
_LONGEST_ADDRESS = 2048


class Addresses:
    """Resolves a page's addresses against its base, which may be unknown."""

    def __init__(self, base: str) -> None:
        self._base = base
        origin = _ORIGIN.match(base)
        self._origin = origin[0] if origin else ""

    def resolve(self, address: str) -> str | None:
        """The absolute form; None for `data:`, `javascript:` and whatever else leads nowhere."""
        address = address.strip()
        if not address.isprintable():
            address = visible(_IGNORED_BY_BROWSERS.sub("", address)).strip()
        if not address or len(address) > _LONGEST_ADDRESS:
            return None
        # urljoin is slow, and most links take one of these two forms.
        if address.startswith(_WEB):
            return address
        if address[0] == "/" and address[1:2] != "/" and "/." not in address:
            return self._origin + address
        with suppress(ValueError):
            address = urljoin(self._base, address)
            scheme = _SCHEME.match(address)
            if not scheme or scheme[1].lower() in _USEFUL_SCHEMES:
                return scheme[1].lower() + address[scheme.end(1) :] if scheme else address
        return None

    def of_image(self, image: Element) -> str | None:
        """The real picture, which lazy loaders keep anywhere but in `src`."""
        if image.attr("width") in ("0", "1") or image.attr("height") in ("0", "1"):
            return None
        candidates = [image.attr(name) or "" for name in _LAZY_SOURCES]
        candidates += [*_first_of_sets(image, _LAZY_SETS), image.attr("src") or ""]
        before = islice(image.previous_siblings, _SIBLINGS_SEARCHED)
        for source in (image, *(e for e in before if isinstance(e, Element) and e.tag == "source")):
            candidates += _first_of_sets(source, (*_LAZY_SETS, "srcset"))
        return next(filter(None, map(self.resolve, candidates)), None)

    def outlinks(self, document: Document) -> tuple[str, ...]:
        """Every http(s) address that the page links to, once each, without fragments."""
        hrefs = dict.fromkeys(link.attr("href") or "" for link in document.select("a, area"))
        found = (self.resolve(href.partition("#")[0]) for href in hrefs)
        return tuple(dict.fromkeys(url for url in found if url and url.startswith(_WEB)))


def _first_of_sets(element: Element, names: tuple[str, ...]) -> list[str]:
    return [(element.attr(name) or "").strip().split(" ")[0] for name in names]


def destination(url: str) -> str:
    """`url` as it can stand between a Markdown link's parentheses."""
    if not _NEEDS_CARE.search(url):
        return url
    url = _BREAKS_MARKDOWN.sub(lambda match: quote(match[0]), url)
    return url if _BALANCED.fullmatch(url) else url.replace("(", "%28").replace(")", "%29")
