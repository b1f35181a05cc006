"""Every link of a page as it is written, for `Page.links` to resolve if it is ever asked."""

from typing import NamedTuple

from turbohtml import Element

from web_tools.extraction.html.elements import by_tag
from web_tools.models.links import pack_links

_LONGEST_TEXT, _LABEL = 200, 35
_LONG_HREF = 2048
_LABELLED = "[aria-label], [title], [alt]"
_NEXT_STARTS = frozenset({"2", "Next", "next", "NEXT", "Cont", "Read", "Näch", "näch"})


class PageLinks(NamedTuple):
    """A page's links, hidden or not.

    Attributes:
        packed: All of them, for `Page`.
        onward: The `href` and text of the few that may lead to a next page.
        declared_next: Those with `rel=next`.
    """

    packed: bytes
    onward: list[tuple[str, str]]
    declared_next: list[Element]


def read_links(body: Element, base: str) -> PageLinks:
    """The links in `body`. One with no text goes by its label, or by its picture's."""
    hrefs, texts, onward = [], [], []
    # The parser opens an unclosed link again in each block, so a long one is kept only once.
    long_hrefs: set[str] = set()
    for link in body.select("a, area") if by_tag(body, "area") else by_tag(body, "a"):
        if not (href := link.attr("href")):
            continue
        if len(href) > _LONG_HREF:
            if href in long_hrefs:
                continue
            long_hrefs.add(href)
        text = (" ".join(link.stripped_strings) or _label(link))[:_LONGEST_TEXT]
        hrefs.append(href)
        texts.append(text)
        if text[:4] in _NEXT_STARTS or (len(text) < _LABEL and ("page" in href or "seite" in href)):
            onward.append((href, text))
    packed = pack_links(base, zip(hrefs, texts, strict=True))
    return PageLinks(packed, onward, by_tag(body, "a[rel~=next]"))


def _label(link: Element) -> str:
    label = link.attr("aria-label") or link.attr("title") or link.attr("alt")
    if not label and (inner := link.select_one(_LABELLED)):
        label = inner.attr("aria-label") or inner.attr("title") or inner.attr("alt")
    return label or ""
