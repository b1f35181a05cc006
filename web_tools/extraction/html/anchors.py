"""Every link of a page as it is written, for `Page.links` to resolve if it is ever asked."""

from typing import NamedTuple

from turbohtml import Element

_LONGEST_TEXT = 200
_LONG_HREF = 2048
_LABELLED = "[aria-label], [title], [alt]"


class Anchors(NamedTuple):
    """Each link's `href` and text, and the links that call themselves the next page."""

    pairs: list[tuple[str, str]]
    next_links: list[Element]


def read_anchors(body: Element) -> Anchors:
    """The links in `body`. One with no text goes by its label, or by its picture's."""
    found = Anchors([], [])
    # The parser opens an unclosed link again in each block, so a long one is kept only once.
    long_hrefs: set[str] = set()
    for link in body.iter_elements(("a", "area")):
        if (href := link.attr("href")) and href not in long_hrefs:
            if len(href) > _LONG_HREF:
                long_hrefs.add(href)
            text = " ".join(link.stripped_strings)
            found.pairs.append((href, text[:_LONGEST_TEXT] or _label(link)))
            if (rel := link.attr("rel")) and "next" in rel.split():
                found.next_links.append(link)
    return found


def _label(link: Element) -> str:
    for each in filter(None, (link, link.select_one(_LABELLED))):
        if label := each.attr("aria-label") or each.attr("title") or each.attr("alt"):
            return label[:_LONGEST_TEXT]
    return ""
