"""Every link of a page as it is written, for `Page.links` to resolve if it is ever asked."""

from turbohtml import Element

_LONGEST_TEXT = 200
_LONG_HREF = 2048
_LABELLED = "[aria-label], [title], [alt]"

PageLinks = list[tuple[str, str]]
"""Each link's `href`, and its text."""


def read_links(body: Element) -> PageLinks:
    """The links in `body`. One with no text goes by its label, or by its picture's."""
    found: PageLinks = []
    # The parser opens an unclosed link again in each block, so a long one is kept only once.
    long_hrefs: set[str] = set()
    for link in body.iter_elements(("a", "area")):
        if href := link.attr("href"):
            if len(href) > _LONG_HREF:
                if href in long_hrefs:
                    continue
                long_hrefs.add(href)
            found.append((href, (" ".join(link.stripped_strings) or _label(link))[:_LONGEST_TEXT]))
    return found


def _label(link: Element) -> str:
    label = link.attr("aria-label") or link.attr("title") or link.attr("alt")
    if not label and (inner := link.select_one(_LABELLED)):
        label = inner.attr("aria-label") or inner.attr("title") or inner.attr("alt")
    return label or ""
