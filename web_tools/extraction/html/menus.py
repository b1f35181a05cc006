"""Recognises a menu before it is walked. Menus are half of most pages, and one verdict does."""

import re

from turbohtml import Element

from web_tools.extraction.html.elements import collapse, names_of

LINK_LISTS = frozenset({"ul", "nav"})
PANELS = frozenset({"aside", "div", "footer", "header", "section"})
"""The tags of what may be a site's header, footer or sidebar."""

_NEVER_IN_MENUS = ("h1", "main", "article", "pre", "table")
_NEVER_IN_PANELS = (*_NEVER_IN_MENUS, "ol")  # It may be a list of footnotes.
_SITE_HEADER = re.compile("(?:^|site.?|main.?| )header")
_FEWEST_IN_A_LIST, _FEWEST_IN_A_PANEL, _MOST_LINKS = 3, 6, 3000
_LONGEST_LABEL = 35
_LONGEST_IN_A_FOOTER = 60
_LINKED_IN_A_LIST, _LINKED_IN_A_PANEL = 0.9, 0.7


def menu_text(element: Element, tag: str) -> str | None:
    """The text of short links and little else, in a list or in a panel that is named for them."""
    if tag in ("div", "section") and not _names_a_panel(
        element.attr("class") or element.attr("id") or ""
    ):
        return None
    is_list = tag in LINK_LISTS
    if any(element.iter_elements(_NEVER_IN_MENUS if is_list else _NEVER_IN_PANELS)):
        return None
    links = element.select("a")
    if not (_FEWEST_IN_A_LIST if is_list else _FEWEST_IN_A_PANEL) <= len(links) < _MOST_LINKS:
        return None
    labels = list(element.stripped_strings)
    text = " ".join(labels)
    length = len(text) - len(labels) + 1 if labels else 0
    if length > (_LONGEST_IN_A_FOOTER if tag == "footer" else _LONGEST_LABEL) * len(links):
        return None
    if tag != "nav" and (tag != "footer" or _may_hold_notes(element)):
        linked = sum([len(link.text.strip()) for link in links])
        if linked <= (_LINKED_IN_A_LIST if is_list else _LINKED_IN_A_PANEL) * length:
            return None
    return collapse(text)


def _names_a_panel(names: str) -> bool:
    # One regular expression for all of these takes four times as long.
    return (
        "ooter" in names
        or "nav" in names
        or "Nav" in names
        or "menu" in names
        or "Menu" in names
        or "idebar" in names
        or ("header" in names and _SITE_HEADER.search(names) is not None)
    )


def _may_hold_notes(footer: Element) -> bool:
    return "note" in names_of(footer) or footer.closest("main, article") is not None
