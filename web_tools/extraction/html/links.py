"""The addresses of links and images, made absolute."""

import re
from itertools import islice

from turbohtml import Document, Element

from web_tools.extraction.markdown_links import destination
from web_tools.net.links import MAX_MODEL_URL_LENGTH, WEB_SCHEMES, LinkResolver

_USELESS_SCHEME = re.compile(r"(?!(?:https?|ftp|mailto|tel):)[a-z][a-z0-9+.-]*:", re.IGNORECASE)
# Absolute or from the root, in characters that neither a URL nor Markdown changes.
_READY = re.compile(r"(?:https?://|/(?!/))[!#-'*-;=?-\[\]-_a-z~]{0,2000}+")
_LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-url")
_LAZY_SETS = ("data-srcset", "data-lazy-srcset")
_SIBLINGS_SEARCHED = 4


class Addresses:
    """Resolves a page's addresses against its base, which may be unknown."""

    def __init__(self, base: str) -> None:
        self._links = LinkResolver(base)
        self._origin = destination(self.resolve("/") or "").removesuffix("/")

    def resolve(self, address: str) -> str | None:
        """The absolute form; None for `data:`, `javascript:` and whatever else leads nowhere."""
        url = self._links.resolve(address) if len(address) <= MAX_MODEL_URL_LENGTH else None
        return (
            url if url and (url.startswith(WEB_SCHEMES) or not _USELESS_SCHEME.match(url)) else None
        )

    def destination(self, address: str) -> str | None:
        """The absolute form, as it can stand in a Markdown link."""
        if _READY.fullmatch(address) and "/." not in address:
            return self._origin + address if address[0] == "/" else address
        url = self.resolve(address)
        return url and destination(url)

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
        """Every http(s) address that the page links to or frames, once, without fragments."""
        links = document.select("a, area, frame, iframe")
        return self._links.web_links(each.attr("href") or each.attr("src") or "" for each in links)


def _first_of_sets(element: Element, names: tuple[str, ...]) -> list[str]:
    return [(element.attr(name) or "").strip().split(" ")[0] for name in names]
